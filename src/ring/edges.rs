//! Stage 5, edge length preservation: position-based constraints, all solved at once (Müller et al. 2007).

use glam::Vec3A;

use super::node::{Link, Node};

/// Keeps the division finite for an edge that has collapsed.
const MIN_LENGTH_SQUARED: f32 = 1e-30;

/// The new position of the node at `index`, with its edges drawn back toward the lengths that they had in
/// `before`. The harder the ring grips a node, the less it moves, so the groove keeps its depth.
#[inline]
pub(super) fn preserve(
    index: usize,
    node: &Node,
    links: &[Link],
    before: &[Vec3A],
    at: &[Vec3A],
    stiffness: f32,
    tolerance: f32,
) -> Vec3A {
    // Lengths are compared squared, so that an edge within the tolerance costs no square root.
    let least_ratio = (1.0 - tolerance).powi(2);
    let greatest_ratio = (1.0 + tolerance).powi(2);
    let mut pull = Vec3A::ZERO;
    for link in links {
        let edge = at[link.node as usize] - at[index];
        let current = edge.length_squared();
        let original = before[link.node as usize].distance_squared(before[index]);
        let allowed = current
            .max(original * least_ratio)
            .min(original * greatest_ratio);
        if allowed != current {
            pull += edge * (1.0 - (allowed / current.max(MIN_LENGTH_SQUARED)).sqrt());
        }
    }
    at[index] + pull * (stiffness * node.weight * (1.0 - node.grip) / links.len().max(2) as f32)
}
