//! The solid that an untidy model stands for.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::plan::NO_VOLUME;
use super::tidy::{Part, wind_alike, without_repeats};
use super::winding::Winding;
use crate::error::{Result, ensure};
use crate::mesh::distinct;
use crate::mesh::geometry::{area_vector, mean};
use crate::surface::{Bvh, Nearest, Surface};

/// The winding number above which a point is inside. Beside a flat sheet it is a half, which is outside.
const INSIDE: f64 = 0.55;
/// Between this and [`INSIDE`], rays decide.
const DOUBTFUL: f64 = 0.3;
/// A step off the surface that rounding cannot undo.
pub(super) const NUDGE: f64 = 1e-6;
/// A ray with this much on each axis is just longer than the model's diagonal.
const DIAGONAL_RAY: f64 = 0.6;
/// A triangle is the far wall of a gap if the cosine of its normal and the near wall's is below this.
const FACING_COSINE: f64 = -0.5;
/// One surface follows another if the cosine of their normals is above this.
pub(super) const PARALLEL_COSINE: f64 = 0.9;
/// A surface that follows a cavity's wall within this distance is its lining.
const LINING_GAP: f64 = 0.02;

pub(super) struct Solid {
    pub bvh: Arc<Bvh>,
    pub normals: Vec<DVec3>,
    pub parts: Vec<Part>,
    winding: Winding,
    /// For each triangle, whether its middle is buried. It is empty unless the model has a close coat.
    buried: Vec<bool>,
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
    /// Of a model that is moved to the origin, and scaled so that its diagonal is 1.
    pub fn normalized(model: &Surface) -> Result<Self> {
        let bounds = model.bounds();
        let diagonal = bounds.size().length();
        ensure!(diagonal > 0.0, "{NO_VOLUME}");
        let normalize = |corners: &[DVec3; 3]| corners.map(|at| (at - bounds.center()) / diagonal);
        Ok(Self::new(model.triangles().iter().map(normalize).collect()))
    }

    pub fn new(mut triangles: Vec<[DVec3; 3]>) -> Self {
        triangles.retain(|&triangle| area_vector(triangle).try_normalize().is_some());
        let mut triangles = without_repeats(triangles);
        let parts = wind_alike(&mut triangles);
        let solid = Self::of(triangles.clone(), parts);
        let inverted: Vec<_> = solid
            .parts
            .iter()
            .filter(|part| solid.is_inside_out(part))
            .collect();
        if inverted.is_empty() {
            return solid;
        }
        let mut is_inverted = vec![false; triangles.len()];
        for &triangle in inverted.iter().flat_map(|part| &part.triangles) {
            is_inverted[triangle] = true;
        }

        // Turned round, a lining would fill its cavity.
        let linings = inverted
            .iter()
            .filter(|part| solid.is_lining(part, &is_inverted));
        let dropped = distinct(linings.flat_map(|part| part.triangles.iter().copied()));
        for (triangle, is_inverted) in triangles.iter_mut().zip(is_inverted) {
            if is_inverted {
                triangle.swap(1, 2);
            }
        }
        if dropped.is_empty() {
            return Self::of(triangles, solid.parts);
        }
        let kept = (0..triangles.len()).filter(|triangle| dropped.binary_search(triangle).is_err());
        let mut triangles: Vec<_> = kept.map(|triangle| triangles[triangle]).collect();
        let parts = wind_alike(&mut triangles);
        Self::of(triangles, parts)
    }

    /// Whether a part that seems inside out has the wall of a cavity close behind it.
    fn is_lining(&self, part: &Part, is_inverted: &[bool]) -> bool {
        let has_wall_behind = |&triangle: &usize| {
            let point = mean(self.bvh.triangles()[triangle]);
            let normal = self.normals[triangle];
            let mut hits = Vec::new();
            self.bvh.crossings(
                [point - normal * NUDGE, point - normal * LINING_GAP],
                &mut hits,
            );
            hits.iter().any(|hit| {
                !is_inverted[hit.triangle]
                    && self.normals[hit.triangle].dot(normal) > PARALLEL_COSINE
            })
        };
        part.is_closed && 2 * part.probes().filter(has_wall_behind).count() > part.probes().count()
    }

    /// Whether a part faces inward and is no cavity. In a cavity the winding number is 0, since the
    /// other parts lie around it, but in a part that is only inside out it is -1.
    fn is_inside_out(&self, part: &Part) -> bool {
        /// Beside a flat sheet the number may be minus a half, so it must be clearly less.
        const NEGATIVE: f64 = -0.6;
        /// Other parts may cover most of this one, so more than one probe in so many is enough.
        const PROBES_PER_NEGATIVE: usize = 8;
        let probes = part.probes();
        let is_negative = |triangle: usize| {
            let in_front = mean(self.bvh.triangles()[triangle]) + self.normals[triangle] * NUDGE;
            self.winding_at(in_front) < NEGATIVE
        };
        let negatives = probes
            .clone()
            .filter(|&triangle| is_negative(triangle))
            .count();
        PROBES_PER_NEGATIVE * negatives > probes.count()
    }

    fn of(triangles: Vec<[DVec3; 3]>, parts: Vec<Part>) -> Self {
        let normals = triangles
            .iter()
            .map(|&triangle| area_vector(triangle).normalize_or_zero())
            .collect();
        let bvh = Arc::new(Bvh::new(triangles));
        Self {
            winding: Winding::new(&bvh),
            bvh,
            normals,
            parts,
            buried: Vec::new(),
        }
    }

    /// The same triangles, wound as they are here, with their corners moved.
    pub fn moved(&self, place: impl Fn(DVec3) -> DVec3) -> Self {
        let triangles = self.bvh.triangles().iter();
        Self::of(
            triangles.map(|corners| corners.map(&place)).collect(),
            self.parts.clone(),
        )
    }

    /// The volume inside a closed part. It is negative if the part faces inward.
    pub fn volume_of(&self, part: &Part) -> f64 {
        let cone = |&triangle: &usize| {
            let [a, b, c] = self.bvh.triangles()[triangle];
            a.dot(b.cross(c)) / 6.0
        };
        part.triangles.iter().map(cone).sum()
    }

    /// From here on, what is buried gets no samples. It costs a winding number for every triangle.
    pub fn hide_buried_triangles(&mut self) {
        let triangles = self.bvh.triangles().par_iter().zip(&self.normals);
        let is_buried =
            |(&triangle, &normal)| self.divide_at(mean(triangle), normal) == Divide::Buried;
        self.buried = triangles.map(is_buried).collect();
    }

    pub fn is_layered(&self) -> bool {
        !self.buried.is_empty()
    }

    /// Whether a piece of a triangle is to get no sample.
    pub fn is_hidden(&self, triangle: usize, piece: [DVec3; 3]) -> bool {
        match self.buried.get(triangle) {
            None => false,
            Some(&is_buried) if piece == self.bvh.triangles()[triangle] => is_buried,
            Some(_) => self.divide_at(mean(piece), self.normals[triangle]) == Divide::Buried,
        }
    }

    pub fn winding_at(&self, point: DVec3) -> f64 {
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
