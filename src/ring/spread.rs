//! Stage 2, deformation spread: the displacement of the groove diffuses into the skin around it.

use glam::Vec3A;

use super::node::{Link, Node};

/// How much further a node moves in one iteration. `own` is its displacement so far, and `moved` gives that
/// of any node.
pub(super) fn spread(
    node: &Node,
    links: &[Link],
    own: Vec3A,
    moved: impl Fn(usize) -> Vec3A,
    strength: f32,
) -> Vec3A {
    if node.is_source != 0 {
        return Vec3A::ZERO;
    }
    let toward: Vec3A = links
        .iter()
        .map(|link| (moved(link.node as usize) - own) * link.weight)
        .sum();
    toward * strength
}
