//! A tree of boxes over items that are given in double precision, wherever in space they lie.

use glam::DVec3;

use super::box_tree::{Aabb, BoxTree};
use crate::mesh::Bounds;

/// Boxes are in single precision, on items of size 1 in all, so they need this much room for rounding.
pub(super) const SLACK: f32 = 2e-6;
/// Items that span less than this are scaled as if they spanned it, which keeps the scale finite.
pub(super) const MIN_SIZE: f64 = 1e-30;

#[derive(Debug)]
pub(crate) struct PlacedTree {
    tree: BoxTree,
    frame: Frame,
}

/// The tree is built on the items moved by `-center` and then scaled by `scale`.
#[derive(Clone, Copy, Debug)]
struct Frame {
    center: DVec3,
    scale: f64,
}

impl Frame {
    fn box_of<const N: usize>(self, points: [DVec3; N]) -> Aabb {
        Aabb::around(points.map(|at| ((at - self.center) * self.scale).as_vec3a())).grown(SLACK)
    }
}

impl PlacedTree {
    pub fn new<const N: usize>(count: usize, corners: impl Fn(usize) -> [DVec3; N]) -> Self {
        let bounds = Bounds::around((0..count).flat_map(&corners));
        let frame = Frame {
            center: bounds.center(),
            scale: bounds.size().max_element().max(MIN_SIZE).recip(),
        };
        Self {
            tree: BoxTree::new(count, |item| frame.box_of(corners(item))),
            frame,
        }
    }

    /// Follows items that have moved a little.
    pub fn refit<const N: usize>(&mut self, corners: impl Fn(usize) -> [DVec3; N]) {
        self.tree.fit(|item| self.frame.box_of(corners(item)));
    }

    /// Visits every item whose box meets the box around these points, and a few more.
    #[inline]
    pub fn visit_near<const N: usize>(&self, points: [DVec3; N], visit: impl FnMut(usize)) {
        let near = self.frame.box_of(points);
        self.tree.visit(|bounds| bounds.meets(near), visit);
    }
}
