//! The solid that some triangles stand for, in their own coordinates.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::solid::{Divide, Solid};
use crate::mesh::geometry::{TET_EDGES, mean};
use crate::mesh::{Bounds, TetId, TetMesh};

pub(crate) struct SolidModel {
    /// It is about the origin, and its diagonal is 1.
    pub(super) solid: Solid,
    pub bounds: Bounds,
    center: DVec3,
    diagonal: f64,
}

impl std::fmt::Debug for SolidModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "SolidModel({} triangles)", self.solid.normals.len())
    }
}

impl SolidModel {
    pub fn new(mut triangles: Vec<[DVec3; 3]>) -> Self {
        let bounds = Bounds::around(triangles.as_flattened().iter().copied());
        let center = bounds.center();
        let diagonal = bounds.size().length().max(f64::MIN_POSITIVE);
        for corner in triangles.as_flattened_mut() {
            *corner = (*corner - center) / diagonal;
        }
        Self {
            solid: Solid::new(triangles),
            bounds,
            center,
            diagonal,
        }
    }

    /// The same solid, with its corners moved from the first list to the second. A part that this
    /// squashes is not taken to be inside out.
    pub fn moved(&self, from: &[DVec3], to: &[DVec3]) -> Self {
        let key = |local: DVec3| local.to_array().map(f64::to_bits);
        let pairs = from.iter().zip(to);
        let places: FxHashMap<_, _> = pairs
            .map(|(&from, &to)| (key(self.local(from)), self.local(to)))
            .collect();
        Self {
            solid: self
                .solid
                .moved(|at| places.get(&key(at)).copied().unwrap_or(at)),
            ..*self
        }
    }

    fn local(&self, point: DVec3) -> DVec3 {
        (point - self.center) / self.diagonal
    }

    fn placed(&self, local: DVec3) -> DVec3 {
        local * self.diagonal + self.center
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.solid.contains(self.local(point))
    }

    /// The closest point of any triangle. With none, it is the point itself.
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        let near = self.solid.bvh.nearest(self.local(point));
        near.map_or(point, |near| self.placed(self.solid.bvh.point(&near)))
    }

    /// Whether it is one closed surface, which as a rule has nothing buried in it.
    fn is_simple(&self) -> bool {
        matches!(&self.solid.parts[..], [only] if only.is_closed)
    }

    /// The triangles that are not buried in the solid.
    pub fn outer_triangles(&self) -> Vec<[DVec3; 3]> {
        let is_outer = |&(&triangle, &normal): &(&[DVec3; 3], &DVec3)| {
            let middle = mean(triangle);
            self.is_simple() || self.solid.divide_at(middle, normal) != Divide::Buried
        };
        let triangles = self.solid.bvh.triangles().par_iter();
        let outer = triangles.zip(&self.solid.normals).filter(is_outer);
        outer
            .map(|(corners, _)| corners.map(|at| self.placed(at)))
            .collect()
    }

    /// Its volume. Where parts are open or overlap, that is found by sampling a mesh that is around it.
    pub fn volume_within(&self, mesh: &TetMesh) -> f64 {
        /// So many samples are right to a few parts in a thousand.
        const SAMPLES: usize = 40_000;
        if self.is_simple() {
            return self.solid.volume_of(&self.solid.parts[0]) * self.diagonal.powi(3);
        }
        let halvings = (SAMPLES / mesh.tet_count()).max(1).ilog2();
        let inside = |tet: &TetId| {
            mesh.tet_volume(*tet) * self.share_inside(mesh.tet_points(*tet), halvings, tet.index())
        };
        let tets: Vec<_> = mesh.tets().collect();
        // They are summed in order, so that the result is the same on any number of threads.
        let volumes: Vec<_> = tets.par_iter().map(inside).collect();
        volumes.iter().sum()
    }

    /// Halves a tet at its longest edge so many times, and tests a point of each part. The seed
    /// chooses the points.
    fn share_inside(&self, tet: [DVec3; 4], halvings: u32, seed: usize) -> f64 {
        if halvings == 0 {
            return self.contains(scattered_in(tet, seed)).into();
        }
        let length = |&[a, b]: &[usize; 2]| tet[a].distance_squared(tet[b]);
        let longest = (TET_EDGES.iter()).max_by(|a, b| length(a).total_cmp(&length(b)));
        let ends = longest.copied().unwrap_or_default();
        let [first, second] = [0, 1].map(|side| {
            let mut half = tet;
            half[ends[side]] = mean(ends.map(|end| tet[end]));
            self.share_inside(half, halvings - 1, 2 * seed + side)
        });
        first.midpoint(second)
    }
}

/// One of a sequence of points that spread evenly over a tet. Its middle would never be in the thin gap
/// between a cage and its model.
fn scattered_in([a, b, c, d]: [DVec3; 4], index: usize) -> DVec3 {
    /// The steps of the R3 sequence (Roberts 2018).
    const STEPS: DVec3 = DVec3::new(0.819_172_513_396, 0.671_043_606_704, 0.549_700_477_902);
    // Three even shares, sorted, divide 1 into four even weights.
    let mut shares = (STEPS * (index + 1) as f64).fract().to_array();
    shares.sort_by(f64::total_cmp);
    let [low, middle, high] = shares;
    a * low + b * (middle - low) + c * (high - middle) + d * (1.0 - high)
}
