//! Closest points and rays on a list of triangles.
//!
//! The tree is our own because the winding number needs sums over its subtrees, and contact refits it.

use glam::{DVec3, Vec3A};

use super::box_tree::{Aabb, BoxTree};
use super::placed_tree::{MIN_SIZE, SLACK};
use crate::mesh::Bounds;
use crate::mesh::geometry::{blend, closest_on_triangle, closest_weights, ray_triangle};

/// A squared distance grows by this on its way to single precision, so that rounding never shrinks it.
const ROUND_UP: f64 = 1.0001;

#[derive(Debug)]
pub(crate) struct Bvh {
    pub tree: BoxTree,
    triangles: Vec<[DVec3; 3]>,
    /// The tree is built on the triangles moved by `-center` and then scaled by `scale`.
    center: DVec3,
    scale: f64,
}

/// A point on a triangle, and how far it is from where the search began.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    pub triangle: usize,
    pub weights: [f64; 3],
    pub distance: f64,
}

impl Bvh {
    pub fn new(triangles: Vec<[DVec3; 3]>) -> Self {
        let bounds = Bounds::around(triangles.as_flattened().iter().copied());
        let center = bounds.center();
        let scale = bounds.size().max_element().max(MIN_SIZE).recip();
        let box_of = |i: usize| {
            Aabb::around(triangles[i].map(|at| ((at - center) * scale).as_vec3a())).grown(SLACK)
        };
        Self {
            tree: BoxTree::new(triangles.len(), box_of),
            triangles,
            center,
            scale,
        }
    }

    pub fn triangles(&self) -> &[[DVec3; 3]] {
        &self.triangles
    }

    pub fn point(&self, at: &Nearest) -> DVec3 {
        blend(self.triangles[at.triangle], at.weights)
    }

    /// The closest point within `reach`, on the triangles that `accept` takes.
    pub fn closest(
        &self,
        point: DVec3,
        reach: f64,
        accept: impl Fn(usize) -> bool,
    ) -> Option<Nearest> {
        let mut best = None;
        let mut least = reach * reach;
        self.tree
            .visit_nearest(self.local(point), self.local_squared(least), |triangle| {
                if accept(triangle) {
                    let weights = closest_weights(point, self.triangles[triangle]);
                    let squared = blend(self.triangles[triangle], weights).distance_squared(point);
                    if squared < least {
                        best = Some((triangle, weights));
                        least = squared;
                    }
                }
                self.local_squared(least)
            });
        best.map(|(triangle, weights)| Nearest {
            triangle,
            weights,
            distance: least.sqrt(),
        })
    }

    /// The closest point of all. There is one unless there are no triangles.
    pub fn nearest(&self, point: DVec3) -> Option<Nearest> {
        self.closest(point, f64::INFINITY, |_| true)
    }

    /// Every triangle that comes within `reach`.
    pub fn all_within(&self, point: DVec3, reach: f64) -> Vec<usize> {
        let local = self.local(point);
        let squared = self.local_squared(reach * reach);
        let mut found = Vec::new();
        self.tree.visit(
            |bounds| bounds.distance_squared(local) <= squared,
            |triangle| found.push(triangle),
        );
        found.retain(|&triangle| {
            closest_on_triangle(point, self.triangles[triangle]).distance(point) <= reach
        });
        found
    }

    /// Fills `hits` with every crossing of the segment, in order. Distances are shares of its length.
    pub fn crossings(&self, [from, to]: [DVec3; 2], hits: &mut Vec<Nearest>) {
        hits.clear();
        let origin = self.local(from);
        self.tree
            .visit_along(origin, self.local(to) - origin, |triangle| {
                hits.extend(self.crossing([from, to], triangle));
            });
        hits.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
    }

    /// Where the segment crosses one triangle, if it does.
    pub fn crossing(&self, [from, to]: [DVec3; 2], triangle: usize) -> Option<Nearest> {
        let (distance, weights) = ray_triangle(from, to - from, self.triangles[triangle])?;
        (distance <= 1.0).then_some(Nearest {
            triangle,
            weights,
            distance,
        })
    }

    /// A point in the tree's coordinates.
    fn local(&self, point: DVec3) -> Vec3A {
        ((point - self.center) * self.scale).as_vec3a()
    }

    /// A squared distance in the tree's coordinates.
    fn local_squared(&self, squared: f64) -> f32 {
        (squared * self.scale * self.scale * ROUND_UP) as f32
    }
}
