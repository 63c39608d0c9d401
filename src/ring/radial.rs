//! Stage 3, radial smoothing: points at one height along the axis come nearer to one radius.
//!
//! Each point is shared between the two slices beside it, or a slope would turn into steps.

use glam::{FloatExt, Vec3A};

use super::math::radius_and_direction;
use super::node::{Link, Node};
use super::settings::Ring;

/// Slices are made thicker than the setting asks if there would be more than about this many.
const MAX_SLICES: f64 = 1024.0;

/// Gives each node its place among the slices, and each slice the links that average it.
pub(super) fn slices(
    ring: &Ring,
    nodes: &mut [Node],
    height_of: impl Fn(&Node) -> f64,
) -> Vec<Vec<Link>> {
    let thickness = ring
        .refine
        .slice_height
        .max(2.0 * ring.extent() / MAX_SLICES);
    let middle = (ring.extent() / thickness).ceil();
    let mut slices = vec![Vec::new(); 2 * middle as usize + 2];
    for (index, node) in nodes.iter_mut().enumerate() {
        if node.roundness > 0.0 {
            node.slice = (middle + height_of(node) / thickness) as f32;
            let link = |share: f32| Link {
                node: index as u32,
                weight: share * node.inset,
            };
            let below = node.slice as usize;
            slices[below].push(link(1.0 - node.slice.fract()));
            slices[below + 1].push(link(node.slice.fract()));
        }
    }
    for links in &mut slices {
        let total: f32 = links.iter().map(|link| link.weight).sum();
        let total = total.max(f32::MIN_POSITIVE);
        // Dividing by the inset scales the radius of a point under the skin up to that of the skin beyond it.
        for link in links {
            link.weight /= total * nodes[link.node as usize].inset;
        }
    }
    slices
}

/// The mean radius of the skin in the slice that has these links.
pub(super) fn mean_radius(links: &[Link], at: &[Vec3A]) -> f32 {
    let term = |link: &Link| {
        let (radius, _) = radius_and_direction(at[link.node as usize]);
        radius * link.weight
    };
    links.iter().map(term).sum()
}

/// Moves a node toward the mean radius at its height. `means` has that of each slice.
pub(super) fn even_out(node: &Node, at: Vec3A, means: &[f32], blend: f32) -> Vec3A {
    let (radius, outward) = radius_and_direction(at);
    let below = node.slice as usize;
    let mean = means[below].lerp(means[below + 1], node.slice.fract()) * node.inset;
    at + outward * ((mean - radius) * blend * node.weight * node.roundness)
}
