//! Stage 5, edge length preservation: position-based constraints, all solved at once (Müller et al. 2007).

use glam::Vec3A;

use super::patch::{Link, Node};

/// The groove is held: the harder the ring grips a point, the less that gives way.
#[inline]
pub(super) fn preserve(
    index: usize,
    node: &Node,
    links: &[Link],
    [before, at]: [&[Vec3A]; 2],
    settings: [f32; 2],
) -> Vec3A {
    let ([stiffness, tolerance], mut pull) = (settings, Vec3A::ZERO);
    let (shortest, longest) = ((1.0 - tolerance).powi(2), (1.0 + tolerance).powi(2));
    for link in links {
        let edge = at[link.node as usize] - at[index];
        let (squared, was) = (
            edge.length_squared(),
            before[link.node as usize].distance_squared(before[index]),
        );
        let allowed = squared.max(was * shortest).min(was * longest);
        if allowed != squared {
            pull += edge * (1.0 - (allowed / squared.max(1e-30)).sqrt());
        }
    }
    at[index] + pull * (stiffness * node.weight * (1.0 - node.grip) / links.len().max(2) as f32)
}
