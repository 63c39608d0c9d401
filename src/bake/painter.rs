//! Painting a texel, by casting rays from its point of the skin at the original.

use glam::{DVec2, DVec3, Vec3A, dvec2};

use super::face::{Face, texel_center};
use super::original::Original;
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
/// Rays start this share of their length further out, so that with no extrusion they meet what is on the skin.
const RAY_SLACK: f64 = 1e-6;

/// One texel of each of the images.
#[derive(Clone, Copy, Default)]
pub(super) struct Texel {
    pub albedo: [u8; 4],
    pub normal: [u8; 4],
    pub orm: [u8; 4],
    /// Whether its ray missed, so that it shows the closest point instead.
    pub is_missed: bool,
}

/// Paints texels one after another, on one thread.
pub(super) struct Painter<'a> {
    original: &'a Original<'a>,
    /// How far outside the skin rays start.
    extrusion: f64,
    ray_length: f64,
    /// Scratch space for what a ray meets.
    hits: Vec<Nearest>,
    /// The triangle of the last closest point, which bounds the search for the next.
    last_closest: usize,
}

impl<'a> Painter<'a> {
    pub fn new(original: &'a Original, extrusion: f64, ray_length: f64) -> Self {
        Self {
            original,
            extrusion,
            ray_length,
            hits: Vec::new(),
            last_closest: 0,
        }
    }

    /// Paints the texel in column `x` and row `y`, which shows `face`.
    pub fn paint(&mut self, face: &Face, x: usize, y: usize) -> Texel {
        // Find the point of the original under the texel's centre.
        let center = texel_center(x, y);
        let weights = face.weights(center);
        let point = blend(face.corners, weights);
        let normal = mix(face.normals, weights).normalize_or(Vec3A::Y);
        let outward = normal.as_dvec3();
        let hit = self.cast(point, outward);
        let found = hit.unwrap_or_else(|| self.closest(point));

        // Average the colour over the texel.
        let samples = SUBSAMPLES.len() as f32;
        let mut albedo = Vec3A::ZERO;
        for offset in SUBSAMPLES {
            let point = blend(face.corners, face.weights(center + offset));
            let at = hit
                .and_then(|hit| self.cast_near(point, outward, hit.triangle))
                .unwrap_or_else(|| self.original.closest_on(found.triangle, point));
            albedo += self.original.albedo(&at, face.footprint / samples) / samples;
        }

        // The cap of a hole is near nothing that faces its way, and keeps its own normal.
        let local = to_tangent_space(self.original.normal(&found, face.footprint), face, normal);
        let local = if hit.is_some() || local.z > MIN_MISSED_COSINE {
            local.with_z(local.z.max(MIN_NORMAL_Z)).normalize()
        } else {
            Vec3A::Z
        };
        Texel {
            albedo: Encoding::Srgb.encode(albedo),
            normal: Encoding::Linear.encode(0.5 + 0.5 * local),
            orm: Encoding::Linear.encode(self.original.orm(&found, face.footprint)),
            is_missed: hit.is_none(),
        }
    }

    /// The ends of the ray that goes in through a point of the skin.
    fn ray(&self, point: DVec3, outward: DVec3) -> [DVec3; 2] {
        let start = point + outward * (self.extrusion + RAY_SLACK * self.ray_length);
        [start, start - outward * self.ray_length]
    }

    /// The outermost hit that faces the same way as the skin.
    ///
    /// A ray may go into some other part of the original, and out again, before it reaches the skin. Such hits
    /// count only if there is no other.
    fn cast(&mut self, point: DVec3, outward: DVec3) -> Option<Nearest> {
        self.original
            .bvh
            .crossings(self.ray(point, outward), &mut self.hits);
        let faces_alike =
            |hit: &&Nearest| self.original.face_normals[hit.triangle].dot(outward) > 0.0;
        let is_early_exit =
            |hit: &Nearest| hit.distance * self.ray_length < self.extrusion && !faces_alike(&hit);
        let last_exit = self.hits.iter().rposition(is_early_exit).unwrap_or(0);
        let (passed, ahead) = self.hits.split_at(last_exit);
        ahead
            .iter()
            .find(faces_alike)
            .or_else(|| passed.iter().rfind(faces_alike))
            .copied()
    }

    /// As [`Self::cast`], but it tries one triangle first, since nearly all of a texel's rays meet the same one.
    fn cast_near(&mut self, point: DVec3, outward: DVec3, triangle: usize) -> Option<Nearest> {
        let hit = self
            .original
            .bvh
            .crossing(self.ray(point, outward), triangle);
        hit.or_else(|| self.cast(point, outward))
    }

    /// The closest point of the original.
    fn closest(&mut self, point: DVec3) -> Nearest {
        let guess = self.original.closest_on(self.last_closest, point);
        let found = self
            .original
            .bvh
            .closest(point, guess.distance, |_| true)
            .unwrap_or(guess);
        self.last_closest = found.triangle;
        found
    }
}

/// A direction in the tangent space of a face, at a point where the skin has this `normal`.
fn to_tangent_space(direction: Vec3A, face: &Face, normal: Vec3A) -> Vec3A {
    let tangent = face
        .tangent
        .reject_from_normalized(normal)
        .normalize_or_zero();
    Vec3A::new(
        direction.dot(tangent),
        direction.dot(normal.cross(tangent)) * face.handedness,
        direction.dot(normal),
    )
}
