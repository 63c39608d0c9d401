//! A tree of boxes over any items. Once they have moved, it can be fitted to them again.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec3, Vec3A};

const LEAF_SIZE: usize = 4;
/// Halving by count keeps the tree shallower than this.
const MAX_DEPTH: usize = 36;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self {
        min: Vec3A::INFINITY,
        max: Vec3A::NEG_INFINITY,
    };

    #[inline]
    pub fn around(points: impl IntoIterator<Item = Vec3A>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| {
            all.with(Self {
                min: point,
                max: point,
            })
        })
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn distance_squared(self, point: Vec3A) -> f32 {
        point.distance_squared(point.max(self.min).min(self.max))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct BoxTree {
    /// The items, leaf by leaf.
    order: Arc<[u32]>,
    /// Each node is followed by its first child.
    nodes: Arc<[Node]>,
    boxes: Vec<Aabb>,
}

#[derive(Debug)]
struct Node {
    items: Range<u32>,
    /// 0 for a leaf.
    second_child: u32,
}

/// A node, for those who walk the tree themselves. The root is 0.
pub(crate) struct Subtree<'a> {
    pub items: &'a [u32],
    pub children: Option<[usize; 2]>,
}

impl BoxTree {
    pub fn new(count: usize, box_of: impl Fn(usize) -> Aabb) -> Self {
        let middle = |item: usize| (Vec3::from(box_of(item).min + box_of(item).max), item as u32);
        let (mut middles, mut nodes): (Vec<_>, _) = ((0..count).map(middle).collect(), Vec::new());
        grow(&mut middles, 0, &mut nodes);
        let mut tree = Self {
            order: middles.iter().map(|item| item.1).collect(),
            nodes: nodes.into(),
            boxes: Vec::new(),
        };
        tree.fit(box_of);
        tree
    }

    /// Becomes a tree of the same branches as another, around the items as they are now.
    pub fn refit(&mut self, like: &Self, box_of: impl Fn(usize) -> Aabb) {
        (self.order, self.nodes) = (like.order.clone(), like.nodes.clone());
        self.fit(box_of);
    }

    fn fit(&mut self, box_of: impl Fn(usize) -> Aabb) {
        let mut boxes = std::mem::take(&mut self.boxes);
        boxes.resize(self.nodes.len(), Aabb::EMPTY);
        for node in (0..boxes.len()).rev() {
            boxes[node] = match self.subtree(node) {
                Subtree {
                    children: Some([a, b]),
                    ..
                } => boxes[a].with(boxes[b]),
                Subtree { items, .. } => items
                    .iter()
                    .fold(Aabb::EMPTY, |all, &item| all.with(box_of(item as usize))),
            };
        }
        self.boxes = boxes;
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn subtree(&self, node: usize) -> Subtree<'_> {
        let Node {
            items,
            second_child,
        } = &self.nodes[node];
        let children = (*second_child != 0).then_some([node + 1, *second_child as usize]);
        Subtree {
            items: &self.order[items.start as usize..items.end as usize],
            children,
        }
    }

    /// Visits the items of every leaf whose box passes.
    #[inline]
    pub fn visit(&self, passes: impl Fn(Aabb) -> bool, mut visit: impl FnMut(usize)) {
        let mut node = 0;
        let (mut stack, mut depth) = ([0u32; MAX_DEPTH], 0);
        loop {
            if passes(self.boxes[node]) {
                let Node {
                    items,
                    second_child,
                } = &self.nodes[node];
                if *second_child != 0 {
                    (stack[depth], depth, node) = (*second_child, depth + 1, node + 1);
                    continue;
                }
                self.order[items.start as usize..items.end as usize]
                    .iter()
                    .for_each(|&item| visit(item as usize));
            }
            let Some(top) = depth.checked_sub(1) else {
                return;
            };
            (node, depth) = (stack[top] as usize, top);
        }
    }

    /// Visits those that a segment may cross.
    #[inline]
    pub fn visit_along(&self, from: Vec3A, travel: Vec3A, visit: impl FnMut(usize)) {
        // An exact zero would meet a box's side as zero times infinity.
        let inverse = (travel + 1e-20).recip();
        let is_crossed = |bounds: Aabb| {
            let [low, high] = [bounds.min, bounds.max].map(|side| (side - from) * inverse);
            low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(1.0)
        };
        self.visit(is_crossed, visit);
    }

    /// Visits those within a squared distance, nearer ones first. Each visit gives the distance to go on with.
    #[inline]
    pub fn visit_nearest(
        &self,
        point: Vec3A,
        mut squared: f32,
        mut visit: impl FnMut(usize) -> f32,
    ) {
        let gap = |node: usize| (node as u32, self.boxes[node].distance_squared(point));
        let (mut stack, mut depth) = ([(0, 0.0); MAX_DEPTH], 1);
        stack[0] = gap(0);
        while depth > 0 {
            depth -= 1;
            let (node, node_gap) = stack[depth];
            if node_gap > squared {
                continue;
            }
            let Subtree { items, children } = self.subtree(node as usize);
            if let Some([a, b]) = children.map(|children| children.map(gap)) {
                [stack[depth], stack[depth + 1]] = if a.1 < b.1 { [b, a] } else { [a, b] };
                depth += 2;
            } else {
                items
                    .iter()
                    .for_each(|&item| squared = visit(item as usize));
            }
        }
    }
}

fn grow(middles: &mut [(Vec3, u32)], first: u32, nodes: &mut Vec<Node>) {
    let (node, half) = (nodes.len(), middles.len() / 2);
    nodes.push(Node {
        items: first..first + middles.len() as u32,
        second_child: 0,
    });
    if middles.len() > LEAF_SIZE {
        let spread = Aabb::around(middles.iter().map(|item| item.0.into()));
        let axis = (spread.max - spread.min).max_position();
        middles.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (left, right) = middles.split_at_mut(half);
        grow(left, first, nodes);
        nodes[node].second_child = nodes.len() as u32;
        grow(right, first + half as u32, nodes);
    }
}
