//! Stage 1, the smoothing volume: which points the later stages may move, and how much.

use std::collections::VecDeque;

use glam::DVec3;

use super::limb::Limb;
use super::patch::Node;
use super::smooth::Neighbors;
use super::{Curve, Volume, ease};

/// A weight for each node.
pub(super) fn weights(
    limb: &Limb,
    nodes: &[Node],
    rest: &[DVec3],
    neighbors: &Neighbors,
) -> Vec<f32> {
    let refine = &limb.ring.refine;
    match if refine.enabled {
        refine.volume
    } else {
        Volume::Off
    } {
        Volume::Off => nodes.iter().map(|node| node.is_moved().into()).collect(),
        Volume::Bounds => {
            let heights =
                -limb.ring.extent() - refine.expand_bottom..=limb.ring.extent() + refine.expand_top;
            let is_inside =
                |at: DVec3| heights.contains(&at.y) && at.x.abs().max(at.z.abs()) <= limb.reach();
            let is_in_use = |point: usize| neighbors.all(point).next().is_some();
            (0..rest.len())
                .map(|p| (is_in_use(p) && is_inside(limb.to_ring.transform_point3(rest[p]))).into())
                .collect()
        }
        Volume::Depth => {
            let weight = |hops: u32| {
                let left = 1.0 - f64::from(hops) / f64::from(refine.depth);
                match refine.curve {
                    Curve::Linear => left,
                    Curve::Quadratic => left * left,
                    Curve::Hermite => ease(0.0, 1.0, left),
                }
            };
            hops(nodes, neighbors, refine.depth)
                .into_iter()
                .map(|hops| weight(hops) as f32)
                .collect()
        }
    }
}

/// From the nearest point that the ring moved, up to `most`.
fn hops(nodes: &[Node], neighbors: &Neighbors, most: u32) -> Vec<u32> {
    let mut hops: Vec<_> = nodes
        .iter()
        .map(|node| if node.is_moved() { 0 } else { most })
        .collect();
    let mut waiting: VecDeque<_> = (0..nodes.len()).filter(|&point| hops[point] == 0).collect();
    while let Some(point) = waiting.pop_front() {
        for next in neighbors.all(point) {
            if hops[next] > hops[point] + 1 {
                hops[next] = hops[point] + 1;
                waiting.push_back(next);
            }
        }
    }
    hops
}
