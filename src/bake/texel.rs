//! From a texel to its point of the skin, and along a ray to the original.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3A, dvec2};

use super::original::Original;
use crate::mesh::geometry::{area_vector, blend, closest_weights, mix, tangent};
use crate::surface::{Encoding, Nearest};

/// A rotated grid, which is kinder than a square one to lines along the axes.
const SUBSAMPLES: [DVec2; 4] = [
    dvec2(-0.125, -0.375),
    dvec2(0.375, -0.125),
    dvec2(0.125, 0.375),
    dvec2(-0.375, 0.125),
];

pub(super) struct Face {
    pub corners: [DVec3; 3],
    pub normals: [Vec3A; 3],
    pub tangent: (Vec3A, f32),
    /// Its corners in the image, whose rows run down.
    pub texels: [DVec2; 3],
    /// How each corner's weight changes across the image, and the distance over which it changes by 1.
    slopes: [DVec2; 3],
    heights: [f64; 3],
    /// The area of skin under one texel.
    pub footprint: f32,
}

impl Face {
    pub fn new(corners: [DVec3; 3], normals: [Vec3; 3], uvs: [Vec2; 3], size: usize) -> Self {
        let texels @ [a, b, c] =
            uvs.map(|uv| dvec2(uv.x.into(), 1.0 - f64::from(uv.y)) * size as f64);
        let area = (b - a).perp_dot(c - a);
        let slopes = [c - b, a - c, b - a].map(|edge| edge.perp() / area);
        let (heights, footprint) = (
            slopes.map(DVec2::length_recip),
            (area_vector(corners).length() / area.abs()) as f32,
        );
        Self {
            corners,
            normals: normals.map(Vec3A::from),
            tangent: tangent(corners, uvs),
            texels,
            slopes,
            heights,
            footprint,
        }
    }

    pub fn has_texels(&self) -> bool {
        self.footprint.is_finite()
    }

    /// In texels, if it is less than `most`.
    pub fn distance_under(&self, at: DVec2, most: f64) -> Option<f64> {
        let weights = self.unbounded_weights(at);
        let past_edge = (0..3)
            .map(|i| -weights[i] * self.heights[i])
            .fold(0.0, |a, b| if b > a { b } else { a });
        let exact = || {
            blend(self.flat(), closest_weights(at.extend(0.0), self.flat()))
                .distance(at.extend(0.0))
        };
        (past_edge < most)
            .then(|| if past_edge > 0.0 { exact() } else { 0.0 })
            .filter(|&distance| distance < most)
    }

    fn flat(&self) -> [DVec3; 3] {
        self.texels.map(|at| at.extend(0.0))
    }

    fn unbounded_weights(&self, at: DVec2) -> [f64; 3] {
        [0, 1, 2].map(|i| self.slopes[i].dot(at - self.texels[(i + 1) % 3]))
    }

    /// A little past its edges it carries on, as filtering expects; further out it stops at them.
    pub fn weights(&self, at: DVec2) -> [f64; 3] {
        let weights = self.unbounded_weights(at);
        if weights.iter().all(|&weight| weight > -0.1) {
            weights
        } else {
            closest_weights(at.extend(0.0), self.flat())
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Texel {
    pub albedo: [u8; 4],
    pub normal: [u8; 4],
    pub orm: [u8; 4],
    pub is_missed: bool,
}

pub(super) struct Painter<'a> {
    original: &'a Original<'a>,
    extrusion: f64,
    reach: f64,
    hits: Vec<Nearest>,
    /// The triangle of the last closest point, which bounds the search for the next.
    last: usize,
}

impl<'a> Painter<'a> {
    pub fn new(original: &'a Original, [extrusion, reach]: [f64; 2]) -> Self {
        Self {
            original,
            extrusion,
            reach,
            hits: Vec::new(),
            last: 0,
        }
    }

    pub fn paint(&mut self, face: &Face, [x, y]: [usize; 2]) -> Texel {
        let middle = dvec2(x as f64, y as f64) + 0.5;
        let weights = face.weights(middle);
        let (point, normal) = (
            blend(face.corners, weights),
            mix(face.normals, weights).normalize_or(Vec3A::Y),
        );
        let outward = normal.as_dvec3();
        let hit = self.cast(point, outward);
        let found = hit.unwrap_or_else(|| self.closest(point));

        let mut albedo = Vec3A::ZERO;
        for offset in SUBSAMPLES {
            let point = blend(face.corners, face.weights(middle + offset));
            // Nearly all of a texel's rays meet the same triangle.
            let same = |hit: Nearest| {
                self.original
                    .bvh
                    .crossing(self.ray(point, outward), hit.triangle)
            };
            let at = hit
                .and_then(same)
                .or_else(|| hit.and_then(|_| self.cast(point, outward)));
            let at = at.unwrap_or_else(|| self.original.closest_on(found.triangle, point));
            albedo += self.original.albedo(&at, face.footprint / 4.0) / 4.0;
        }

        let detail = self.original.normal(&found, face.footprint);
        let across = face
            .tangent
            .0
            .reject_from_normalized(normal)
            .normalize_or_zero();
        let local = Vec3A::new(
            detail.dot(across),
            detail.dot(normal.cross(across)) * face.tangent.1,
            detail.dot(normal),
        );
        // The cap of a hole is near nothing that faces its way, and keeps its own normal.
        let local = if hit.is_some() || local.z > 0.7 {
            local.with_z(local.z.max(0.05)).normalize()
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

    fn ray(&self, point: DVec3, outward: DVec3) -> [DVec3; 2] {
        // The slack keeps a hit that is exactly on the skin when there is no extrusion.
        let start = point + outward * (self.extrusion + 1e-6 * self.reach);
        [start, start - outward * self.reach]
    }

    /// The outermost hit that faces the skin's way, but for parts that the ray leaves again on its way there.
    fn cast(&mut self, point: DVec3, outward: DVec3) -> Option<Nearest> {
        self.original
            .bvh
            .crossings(self.ray(point, outward), &mut self.hits);
        let faces_alike =
            |hit: &&Nearest| self.original.face_normals[hit.triangle].dot(outward) > 0.0;
        let is_exit =
            |hit: &Nearest| hit.distance * self.reach < self.extrusion && !faces_alike(&hit);
        let (passed, ahead) = self
            .hits
            .split_at(self.hits.iter().rposition(is_exit).unwrap_or(0));
        ahead
            .iter()
            .find(faces_alike)
            .or_else(|| passed.iter().rfind(faces_alike))
            .copied()
    }

    fn closest(&mut self, point: DVec3) -> Nearest {
        let guess = self.original.closest_on(self.last, point);
        let found = self
            .original
            .bvh
            .closest(point, guess.distance, |_| true)
            .unwrap_or(guess);
        self.last = found.triangle;
        found
    }
}
