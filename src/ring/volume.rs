//! Stage 1, the smoothing volume: which points the later stages may move, and how much.

use std::collections::VecDeque;

use glam::DVec3;

use super::limb::Limb;
use super::math::smoothstep;
use super::neighbors::Neighbors;
use super::node::Node;
use super::refinement::{Curve, Volume};

/// A weight from 0 to 1 for each point. `nodes` must have a node for every point, in order.
pub(super) fn weights(
    limb: &Limb,
    nodes: &[Node],
    rest: &[DVec3],
    neighbors: &Neighbors,
) -> Vec<f32> {
    debug_assert_eq!(nodes.len(), rest.len());
    let refine = &limb.ring.refine;
    let volume = if refine.enabled {
        refine.volume
    } else {
        Volume::Off
    };
    match volume {
        Volume::Off => nodes.iter().map(|node| node.is_moved().into()).collect(),
        Volume::Bounds => weights_in_box(limb, rest, neighbors),
        Volume::Depth => weights_by_depth(limb, nodes, rest, neighbors),
    }
}

/// 1 for the points in the ring's box, and 0 for the others.
fn weights_in_box(limb: &Limb, rest: &[DVec3], neighbors: &Neighbors) -> Vec<f32> {
    let ring = limb.ring;
    let bottom = -ring.extent() - ring.refine.expand_bottom;
    let top = ring.extent() + ring.refine.expand_top;
    let is_inside = |point: usize| {
        let at = limb.to_ring.transform_point3(rest[point]);
        (bottom..=top).contains(&at.y) && at.x.abs().max(at.z.abs()) <= limb.reach()
    };
    let is_on_skin = |point: usize| neighbors.all(point).next().is_some();
    (0..rest.len())
        .map(|point| (is_on_skin(point) && is_inside(point)).into())
        .collect()
}

/// 1 for the points that the ring moves, falling to 0 at `refine.depth` edges from them.
fn weights_by_depth(
    limb: &Limb,
    nodes: &[Node],
    rest: &[DVec3],
    neighbors: &Neighbors,
) -> Vec<f32> {
    let refine = &limb.ring.refine;
    let weight = |hops: u32| {
        let left = 1.0 - f64::from(hops) / f64::from(refine.depth);
        match refine.curve {
            Curve::Linear => left,
            Curve::Quadratic => left * left,
            Curve::Hermite => smoothstep(0.0, 1.0, left),
        }
    };
    hops(limb, nodes, rest, neighbors)
        .into_iter()
        .map(|hops| weight(hops) as f32)
        .collect()
}

/// The number of edges from each point to the nearest that the ring moves, up to the depth.
///
/// A long edge counts as several, or a few hops would cross all of a coarse model. No hop leaves the limb.
fn hops(limb: &Limb, nodes: &[Node], rest: &[DVec3], neighbors: &Neighbors) -> Vec<u32> {
    let most = limb.ring.refine.depth;
    let is_on_limb = |point: usize| limb.fade(limb.to_ring.transform_point3(rest[point])) > 0.0;
    let mut hops: Vec<_> = nodes
        .iter()
        .map(|node| if node.is_moved() { 0 } else { most })
        .collect();
    let mut waiting: VecDeque<_> = (0..nodes.len()).filter(|&point| hops[point] == 0).collect();
    while let Some(point) = waiting.pop_front() {
        for next in neighbors.all(point) {
            let length = rest[point].distance(rest[next]) / limb.ring.finest_edge();
            let further = hops[point].saturating_add((length as u32).max(1));
            if hops[next] > further && is_on_limb(next) {
                hops[next] = further;
                waiting.push_back(next);
            }
        }
    }
    hops
}
