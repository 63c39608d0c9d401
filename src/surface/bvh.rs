//! A tree of boxes over triangles, for closest points and rays.
//!
//! It is our own because the winding number needs sums over its subtrees.

use std::cell::RefCell;
use std::ops::Range;

use glam::{DVec3, Vec3, Vec3A};

use crate::mesh::Bounds;
use crate::mesh::geometry::{blend, closest_on_triangle, closest_weights, ray_triangle};

const LEAF_SIZE: usize = 4;
/// Halving by count keeps the tree shallower than this.
const MAX_DEPTH: usize = 40;
/// Boxes are in single precision, on a model of size 1, so they need this much room for rounding.
const SLACK: f32 = 2e-6;

pub(crate) struct Bvh {
    triangles: Vec<[DVec3; 3]>,
    /// The triangles, leaf by leaf.
    order: Vec<u32>,
    /// Each node is followed by its first child.
    nodes: Vec<Node>,
    center: DVec3,
    scale: f64,
}

#[derive(Clone)]
struct Node {
    min: Vec3A,
    max: Vec3A,
    triangles: Range<u32>,
    /// 0 for a leaf.
    second_child: u32,
}

/// A point on a triangle, and how far it is from where the search began.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    pub triangle: usize,
    pub weights: [f64; 3],
    pub distance: f64,
}

/// A node, for those who walk the tree themselves. The root is 0.
pub(crate) struct Subtree<'a> {
    pub triangles: &'a [u32],
    pub children: Option<[usize; 2]>,
}

impl Bvh {
    pub fn new(triangles: Vec<[DVec3; 3]>) -> Self {
        let bounds = Bounds::around(triangles.as_flattened().iter().copied());
        let (center, scale) = (bounds.center(), bounds.size().max_element().max(1e-30).recip());
        let mut bvh = Self { triangles, order: Vec::new(), nodes: Vec::new(), center, scale };
        let item = |(triangle, index): (&[DVec3; 3], u32)| {
            let [a, b, c] = triangle.map(|corner| bvh.local(corner));
            (a.min(b).min(c).into(), a.max(b).max(c).into(), index)
        };
        let mut items: Vec<_> = bvh.triangles.iter().zip(0..).map(item).collect();
        bvh.grow(&mut items, 0);
        bvh.order = items.iter().map(|item| item.2).collect();
        bvh
    }

    fn grow(&mut self, items: &mut [(Vec3, Vec3, u32)], first: u32) {
        let around = |(low, high): (Vec3, Vec3), (min, max): (Vec3, Vec3)| (low.min(min), high.max(max));
        let nothing = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let (min, max) = items.iter().map(|item| (item.0, item.1)).fold(nothing, around);
        let (node, triangles) = (self.nodes.len(), first..first + items.len() as u32);
        self.nodes.push(Node { min: (min - SLACK).into(), max: (max + SLACK).into(), triangles, second_child: 0 });
        if items.len() > LEAF_SIZE {
            let (low, high) = items.iter().map(|item| (item.0 + item.1, item.0 + item.1)).fold(nothing, around);
            let (axis, half) = ((high - low).max_position(), items.len() / 2);
            items.select_nth_unstable_by(half, |a, b| (a.0[axis] + a.1[axis]).total_cmp(&(b.0[axis] + b.1[axis])));
            let (left, right) = items.split_at_mut(half);
            self.grow(left, first);
            self.nodes[node].second_child = self.nodes.len() as u32;
            self.grow(right, first + half as u32);
        }
    }

    pub fn triangles(&self) -> &[[DVec3; 3]] {
        &self.triangles
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn subtree(&self, node: usize) -> Subtree<'_> {
        let Node { triangles, second_child, .. } = &self.nodes[node];
        let children = (*second_child != 0).then_some([node + 1, *second_child as usize]);
        Subtree { triangles: &self.order[triangles.start as usize..triangles.end as usize], children }
    }

    pub fn point(&self, at: &Nearest) -> DVec3 {
        blend(self.triangles[at.triangle], at.weights)
    }

    /// The closest point within `reach`, on the triangles that `accept` takes.
    pub fn closest(&self, point: DVec3, reach: f64, accept: impl Fn(usize) -> bool) -> Option<Nearest> {
        let local = self.local(point);
        let gap = |node: usize| local.distance_squared(local.max(self.nodes[node].min).min(self.nodes[node].max));
        let (mut best, mut least) = (None, reach * reach);
        let (mut stack, mut depth) = ([(0, 0.0); MAX_DEPTH], 1);
        while depth > 0 {
            depth -= 1;
            let (node, node_gap) = stack[depth];
            if f64::from(node_gap) > least * self.scale * self.scale * 1.0001 {
                continue;
            }
            let Subtree { triangles, children } = self.subtree(node);
            if let Some(children) = children {
                let [a, b] = children.map(|child| (child, gap(child)));
                [stack[depth], stack[depth + 1]] = if a.1 < b.1 { [b, a] } else { [a, b] };
                depth += 2;
                continue;
            }
            for triangle in triangles.iter().map(|&triangle| triangle as usize).filter(|&triangle| accept(triangle)) {
                let weights = closest_weights(point, self.triangles[triangle]);
                let squared = blend(self.triangles[triangle], weights).distance_squared(point);
                if squared < least {
                    (best, least) = (Some((triangle, weights)), squared);
                }
            }
        }
        best.map(|(triangle, weights)| Nearest { triangle, weights, distance: least.sqrt() })
    }

    /// The closest point of all. There is one unless there are no triangles.
    pub fn nearest(&self, point: DVec3) -> Option<Nearest> {
        self.closest(point, f64::INFINITY, |_| true)
    }

    /// Every triangle that comes within `reach`.
    pub fn all_within(&self, point: DVec3, reach: f64) -> Vec<usize> {
        let found = RefCell::new(Vec::new());
        // A search that accepts nothing never narrows.
        self.closest(point, reach, |triangle| {
            if closest_on_triangle(point, self.triangles[triangle]).distance(point) <= reach {
                found.borrow_mut().push(triangle);
            }
            false
        });
        found.into_inner()
    }

    /// Fills `hits` with every crossing of the segment, in order. Distances are shares of its length.
    pub fn crossings(&self, [from, to]: [DVec3; 2], hits: &mut Vec<Nearest>) {
        hits.clear();
        let origin = self.local(from);
        // An exact zero would meet a box's side as zero times infinity.
        let inverse = (self.local(to) - origin + 1e-20).recip();
        let (mut stack, mut depth) = ([0; MAX_DEPTH], 1);
        while depth > 0 {
            depth -= 1;
            let node = stack[depth];
            let [low, high] = [self.nodes[node].min, self.nodes[node].max].map(|side| (side - origin) * inverse);
            if low.min(high).max_element().max(0.0) > low.max(high).min_element().min(1.0) {
                continue;
            }
            let Subtree { triangles, children } = self.subtree(node);
            if let Some(children) = children {
                [stack[depth], stack[depth + 1]] = children;
                depth += 2;
            } else {
                hits.extend(triangles.iter().filter_map(|&triangle| self.crossing([from, to], triangle as usize)));
            }
        }
        hits.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
    }

    pub fn crossing(&self, [from, to]: [DVec3; 2], triangle: usize) -> Option<Nearest> {
        let (distance, weights) = ray_triangle(from, to - from, self.triangles[triangle])?;
        (distance <= 1.0).then_some(Nearest { triangle, weights, distance })
    }

    fn local(&self, point: DVec3) -> Vec3A {
        ((point - self.center) * self.scale).as_vec3a()
    }
}
