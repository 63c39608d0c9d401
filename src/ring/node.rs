//! What the passes know of each point. The GPU reads both types as they are, so they must match `ring.wgsl`.

use bytemuck::{Pod, Zeroable};

/// A point of the skin that a ring may move. All of this is worked out once, at rest.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    /// Where its links begin and end among those of its patch.
    pub links: [u32; 2],
    /// Its weight in the smoothing volume, from 0 to 1.
    pub weight: f32,
    /// How much of the way to the radius `limit` it is pulled.
    pub grip: f32,
    /// The distance from the axis that it is pulled toward.
    pub limit: f32,
    /// How far it bulges.
    pub push: f32,
    /// Its distance from the axis, as a share of that of the outermost skin beyond it.
    pub inset: f32,
    /// How much radial smoothing moves it, from 0 to 1.
    pub roundness: f32,
    /// Its height in slices. The fraction is how far it lies toward the next slice.
    pub slice: f32,
    /// 1 if displacement spreads from it, and 0 if displacement spreads to it.
    pub is_source: u32,
    /// Its point in the subdivided skin.
    pub point: u32,
    /// Which of its patch's poses it follows. Each piece of a cut body carries its own part of the ring.
    pub pose: u32,
}

impl Node {
    /// A node that the ring neither pulls in nor pushes out.
    pub(super) fn idle(point: usize) -> Self {
        Self {
            point: point as u32,
            inset: 1.0,
            ..Self::default()
        }
    }

    /// Whether the ring moves it before any refinement.
    pub(super) fn is_moved(&self) -> bool {
        self.grip > 0.0 || self.push > 0.0
    }
}

/// One term of a weighted sum over nodes: a neighbour of a node, or a member of a slice.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub node: u32,
    /// The weights of a node's links add up to the node's own weight. Those of a slice give a mean.
    pub weight: f32,
}
