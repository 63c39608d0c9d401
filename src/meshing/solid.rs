//! The solid that an untidy model stands for.

use std::sync::Arc;

use glam::DVec3;

use super::tidy::{wind_alike, without_repeats};
use super::winding::Winding;
use crate::mesh::geometry::{area_vector, mean};

use crate::surface::{Bvh, Nearest};

/// The winding number above which a point is inside. Beside a flat sheet it is a half, which is outside.
const INSIDE: f64 = 0.55;
/// Between this and [`INSIDE`], rays decide.
const DOUBTFUL: f64 = 0.3;
/// A step off the surface that rounding cannot undo.
const NUDGE: f64 = 1e-6;
/// A ray with this much on each axis is just longer than the model's diagonal.
const DIAGONAL_RAY: f64 = 0.6;
/// A triangle is the far wall of a gap if the cosine of its normal and the near wall's is below this.
const FACING_COSINE: f64 = -0.5;

pub(super) struct Solid {
    pub bvh: Arc<Bvh>,
    pub normals: Vec<DVec3>,
    winding: Winding,
}

/// What a triangle divides, at some point of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Divide {
    /// It divides inside from outside.
    Skin,
    /// It has the inside in front of it.
    Buried,
    /// It has the outside on both sides.
    Sheet,
}

impl Solid {
    pub fn new(mut triangles: Vec<[DVec3; 3]>) -> Self {
        triangles.retain(|&triangle| area_vector(triangle).try_normalize().is_some());
        let mut triangles = without_repeats(triangles);
        let parts = wind_alike(&mut triangles);
        let solid = Self::of(triangles.clone());
        let inverted: Vec<_> = parts
            .iter()
            .filter(|part| solid.is_inside_out(part))
            .collect();
        if inverted.is_empty() {
            return solid;
        }
        for &triangle in inverted.into_iter().flatten() {
            triangles[triangle].swap(1, 2);
        }
        Self::of(triangles)
    }

    /// Whether a part faces inward and is no cavity. In a cavity the winding number is 0, since the
    /// other parts lie around it, but in a part that is only inside out it is -1.
    fn is_inside_out(&self, part: &[usize]) -> bool {
        const MAX_PROBES: usize = 16;
        /// Beside a flat sheet the number may be minus a half, so it must be clearly less.
        const NEGATIVE: f64 = -0.6;
        /// Other parts may cover most of this one, so more than one probe in so many is enough.
        const PROBES_PER_NEGATIVE: usize = 8;
        let probes = part.iter().step_by(part.len().div_ceil(MAX_PROBES));
        let is_negative = |triangle: usize| {
            let in_front = mean(self.bvh.triangles()[triangle]) + self.normals[triangle] * NUDGE;
            self.winding_at(in_front) < NEGATIVE
        };
        let negatives = probes
            .clone()
            .filter(|&&triangle| is_negative(triangle))
            .count();
        PROBES_PER_NEGATIVE * negatives > probes.count()
    }

    fn of(triangles: Vec<[DVec3; 3]>) -> Self {
        let normals = triangles
            .iter()
            .map(|&triangle| area_vector(triangle).normalize())
            .collect();
        let bvh = Arc::new(Bvh::new(triangles));
        Self {
            winding: Winding::new(&bvh),
            bvh,
            normals,
        }
    }

    fn winding_at(&self, point: DVec3) -> f64 {
        self.winding.at(point, &self.bvh)
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.is_inside(point, self.winding_at(point))
    }

    /// Where an open part stands on another, the number is near a half. It is inside if no way leads out.
    fn is_inside(&self, point: DVec3, winding: f64) -> bool {
        winding > INSIDE || (winding > DOUBTFUL && self.is_enclosed(point))
    }

    /// Whether rays along the axes and the diagonals all hit the model.
    fn is_enclosed(&self, point: DVec3) -> bool {
        let is_blocked = |direction: DVec3| {
            let mut hits = Vec::new();
            self.bvh.crossings([point, point + direction], &mut hits);
            !hits.is_empty()
        };
        let axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let diagonals = (0..8).map(|bits| {
            let signs = [1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 });
            DVec3::from(signs) * DIAGONAL_RAY
        });
        axes.chain(diagonals).all(is_blocked)
    }

    pub fn divide_at(&self, point: DVec3, normal: DVec3) -> Divide {
        let in_front = point + normal * NUDGE;
        let winding = self.winding_at(in_front);
        // The winding number steps by one across a triangle.
        let winding_behind = winding + 1.0;
        if self.is_inside(in_front, winding) {
            Divide::Buried
        } else if winding_behind > INSIDE {
            Divide::Skin
        } else {
            Divide::Sheet
        }
    }

    /// How far it is from a point of the skin, straight in, to the outside. Infinite beyond `reach`.
    pub fn thickness(
        &self,
        point: DVec3,
        normal: DVec3,
        reach: f64,
        hits: &mut Vec<Nearest>,
    ) -> f64 {
        self.bvh
            .crossings([point - normal * NUDGE, point - normal * reach], hits);
        // Parts may overlap, so count how many the ray is in.
        let mut layers = 1;
        for hit in &*hits {
            let is_entering = self.normals[hit.triangle].dot(normal) > 0.0;
            layers += if is_entering { 1 } else { -1 };
            if layers == 0 {
                return hit.distance * reach;
            }
        }
        f64::INFINITY
    }

    /// How far it is from a point of the skin, straight out, to more of the solid. Infinite beyond `reach`.
    pub fn clearance(
        &self,
        point: DVec3,
        normal: DVec3,
        reach: f64,
        hits: &mut Vec<Nearest>,
    ) -> f64 {
        self.bvh
            .crossings([point + normal * NUDGE, point + normal * reach], hits);
        let facing = hits
            .iter()
            .find(|hit| self.normals[hit.triangle].dot(normal) < FACING_COSINE);
        facing.map_or(f64::INFINITY, |hit| hit.distance * reach)
    }
}
