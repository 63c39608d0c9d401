//! Painting a texel, from what its point of the skin sees of the original.

use glam::{DVec2, Vec3A, dvec2};

use super::face::{Face, texel_center};
use super::occlusion::{Sky, Visibility};
use super::original::Original;
use super::per_face;
use super::tracer::{Layer, Sight, Tracer};
use crate::mesh::geometry::{blend, mix};
use crate::surface::{Encoding, Nearest};

/// Where a texel's colour is sampled. A rotated grid aliases less than a square one on lines along the axes.
const SUBSAMPLES: [DVec2; 4] = [
    dvec2(-0.125, -0.375),
    dvec2(0.375, -0.125),
    dvec2(0.125, 0.375),
    dvec2(-0.375, 0.125),
];
/// Where a ray missed, the closest point's normal is used only if its cosine to the skin's is above this.
const MIN_MISSED_COSINE: f32 = 0.7;
/// A baked normal has at least this much along the skin's normal, so that it never points into the skin.
const MIN_NORMAL_Z: f32 = 0.05;

/// One texel of each of the images.
#[derive(Clone, Copy, Default)]
pub(super) struct Texel {
    pub albedo: [u8; 4],
    pub normal: [u8; 4],
    /// Its occlusion is only what the original's own maps give.
    pub orm: [u8; 4],
    pub visibility: Visibility,
    /// Whether its ray missed, so that it shows the closest point instead.
    pub is_missed: bool,
}

/// Paints texels one after another, on one thread.
pub(super) struct Painter<'a> {
    original: &'a Original<'a>,
    tracer: Tracer<'a>,
    /// `None` if no ambient occlusion is baked.
    sky: Option<&'a Sky>,
    /// Scratch space for what a ray to the sky meets.
    hits: Vec<Nearest>,
}

impl<'a> Painter<'a> {
    pub fn new(original: &'a Original, tracer: Tracer<'a>, sky: Option<&'a Sky>) -> Self {
        Self {
            original,
            tracer,
            sky,
            hits: Vec::new(),
        }
    }

    /// Paints the texel in column `x` and row `y`, which shows `face`.
    pub fn paint(&mut self, face: &Face, x: usize, y: usize) -> Texel {
        // Find what is under the texel's centre.
        let center = texel_center(x, y);
        let weights = face.weights(center);
        let outward = Vec3A::from(mix(face.frames.normals, weights)).normalize_or(Vec3A::Y);
        let sight = Sight {
            point: blend(face.corners, weights),
            outward: outward.as_dvec3(),
            area: face.footprint,
        };
        let is_hit = self.tracer.trace(sight);

        // Blend the layers' normals and materials.
        let mut normal = Vec3A::ZERO;
        let mut orm = Vec3A::ZERO;
        let mut main_layer = self.tracer.layers()[0];
        for &layer in self.tracer.layers() {
            normal += self.normal_of(layer, outward, sight.area) * layer.weight;
            orm += self.original.orm(&layer.at, sight.area) * layer.weight;
            if layer.weight > main_layer.weight {
                main_layer = layer;
            }
        }
        let local = match face.own_tangent {
            Some(tangent) => per_face::frame(outward, tangent).transpose() * normal,
            None => face.frames.encode(normal, weights),
        };
        let local = local.with_z(local.z.max(MIN_NORMAL_Z)).normalize();

        let visibility = self.sky.map(|sky| {
            let normal = normal.normalize_or(outward);
            sky.seen_from(
                self.original,
                &main_layer.at,
                normal,
                [x, y],
                &mut self.hits,
            )
        });
        Texel {
            albedo: Encoding::Srgb.encode(self.albedo(face, center, sight, main_layer)),
            normal: Encoding::Linear.encode(0.5 + 0.5 * local),
            orm: Encoding::Linear.encode(orm),
            visibility: visibility.unwrap_or_default(),
            is_missed: !is_hit,
        }
    }

    /// The original's normal, unless the layer is only a closest point that faces some other way. The
    /// cap of a hole is near nothing that faces its way, and keeps its own normal.
    fn normal_of(&self, layer: Layer, outward: Vec3A, area: f32) -> Vec3A {
        let normal = self.original.normal(&layer.at, area);
        if layer.is_on_ray || normal.dot(outward) > MIN_MISSED_COSINE {
            normal
        } else {
            outward
        }
    }

    /// The colour, averaged over the texel whose centre's ray found `main_layer`.
    fn albedo(&mut self, face: &Face, center: DVec2, middle: Sight, main_layer: Layer) -> Vec3A {
        let samples = SUBSAMPLES.len() as f32;
        let mut albedo = Vec3A::ZERO;
        for offset in SUBSAMPLES {
            let sight = Sight {
                point: blend(face.corners, face.weights(center + offset)),
                area: middle.area / samples,
                ..middle
            };
            self.tracer.trace_beside(sight, main_layer);
            for layer in self.tracer.layers() {
                albedo += self.original.albedo(&layer.at, sight.area) * layer.weight / samples;
            }
        }
        albedo
    }
}
