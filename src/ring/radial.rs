//! Stage 3, radial smoothing: points at one height along the axis come nearer to one radius.
//!
//! Each point is shared between the two slices beside it, or a slope would turn into steps.

use glam::{FloatExt, Vec3A};

use super::Ring;
use super::grip::outward;
use super::patch::{Link, Node};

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
    for (index, node) in nodes
        .iter_mut()
        .enumerate()
        .filter(|(_, node)| node.roundness > 0.0)
    {
        node.slice = (middle + height_of(node) / thickness) as f32;
        for (step, share) in [1.0 - node.slice.fract(), node.slice.fract()]
            .into_iter()
            .enumerate()
        {
            slices[node.slice as usize + step].push(Link {
                node: index as u32,
                weight: share * node.inset,
            });
        }
    }
    for links in &mut slices {
        let total = links
            .iter()
            .map(|link| link.weight)
            .sum::<f32>()
            .max(f32::MIN_POSITIVE);
        // What is inside the skin stands for the skin beyond it.
        links
            .iter_mut()
            .for_each(|link| link.weight /= total * nodes[link.node as usize].inset);
    }
    slices
}

pub(super) fn mean_radius(links: &[Link], at: &[Vec3A]) -> f32 {
    links
        .iter()
        .map(|link| outward(at[link.node as usize]).0 * link.weight)
        .sum()
}

pub(super) fn even_out(node: &Node, at: Vec3A, means: &[f32], blend: f32) -> Vec3A {
    let ((radius, out), slice) = (outward(at), node.slice as usize);
    let mean = means[slice].lerp(means[slice + 1], node.slice.fract()) * node.inset;
    at + out * ((mean - radius) * blend * node.weight * node.roundness)
}
