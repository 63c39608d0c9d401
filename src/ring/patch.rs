//! The points that one ring may move, and the passes over them. `ring.wgsl` runs the same passes on the GPU.

use std::iter::repeat_n;
use std::ops::Range;

use glam::{DAffine3, DVec3, Vec3A};
use rayon::prelude::*;

use super::limb::Limb;
use super::neighbors::Neighbors;
use super::node::{Link, Node};
use super::refinement::{Smoothing, Volume};
use super::settings::Ring;
use super::subdivide::Subdivided;
use super::{edges, grip, radial, smooth, spread, volume};
use crate::mesh::distinct;
use crate::mesh::rigid_fit::{Correspondence, rigid_fit};

/// A pass gives a thread this many nodes at a time.
const NODES_PER_TASK: usize = 512;
/// A piece's pose is fitted to at most this many points, since more would cost time and hardly change it.
const MAX_ANCHORS: usize = 512;
/// Nodes are sorted by their heights, rounded to this many steps for each radius of the ring.
const SORT_STEPS_PER_RADIUS: f64 = 1e3;

/// One sweep over the nodes. It reads only positions from the pass before, so the nodes may go in any order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pass {
    /// Pulls the skin in under the ring.
    Tighten,
    /// Pushes it out beside the ring.
    Bulge,
    /// Diffuses the displacement by one edge.
    Spread,
    /// Evens out the radii at each height.
    Radial,
    /// Steps toward the neighbours, by `lambda`.
    SmoothIn,
    /// Steps away from them, by `mu`.
    SmoothOut,
    /// Draws edges back toward their lengths without the ring.
    Edges,
}

/// The part of the skin that one ring may move.
#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub ring: Ring,
    /// The points in the smoothing volume, and their neighbours.
    pub nodes: Vec<Node>,
    /// The links of the nodes, and then those of the slices.
    pub links: Vec<Link>,
    /// Where the links of each slice of radial smoothing begin and end.
    pub slices: Vec<[u32; 2]>,
    /// For each task, the lengths of its runs. A run is a row of nodes that have the same number of links.
    runs: Vec<Vec<usize>>,
    /// For each piece, the points that the ring's pose on it is fitted to.
    anchors: Vec<Vec<Anchor>>,
}

/// A point that a pose is fitted to.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    point: u32,
    weight: f64,
    /// Its position at rest, in ring space.
    rest: DVec3,
}

/// Scratch space for the passes. Positions are in ring space, and there is one for each node.
#[derive(Clone, Debug, Default)]
pub(super) struct PassBuffers {
    /// The positions before the first pass.
    before: Vec<Vec3A>,
    /// The positions that a pass reads.
    now: Vec<Vec3A>,
    /// The positions that a pass writes.
    next: Vec<Vec3A>,
    /// The mean radius of each slice.
    mean_radii: Vec<f32>,
}

/// A node whose links still name points of the skin, because the nodes are not yet in their final order.
struct LinkedNode {
    node: Node,
    links: Vec<Link>,
}

impl Patch {
    /// `pieces` says which piece of the body each point of the skin is on.
    pub(super) fn new(
        limb: &Limb,
        skin: &Subdivided,
        first_exposed: usize,
        neighbors: &Neighbors,
        pieces: &[u32],
    ) -> Self {
        debug_assert_eq!(pieces.len(), skin.rest.len());
        let ring = limb.ring;
        let local = |node: &Node| {
            limb.to_ring
                .transform_point3(skin.rest[node.point as usize])
        };

        // Choose the nodes. Sorting them by height puts neighbours near each other in memory.
        let mut nodes = needed_nodes(limb, skin, first_exposed, neighbors);
        nodes.sort_by_cached_key(|node| {
            (SORT_STEPS_PER_RADIUS * local(node).y / ring.radius) as i64
        });

        // Link each to its neighbours.
        let with_links = |node: Node| LinkedNode {
            node,
            links: neighbors.links(node.point as usize, node.weight, &skin.rest),
        };
        let mut linked: Vec<_> = nodes.into_par_iter().map(with_links).collect();
        let runs = linked
            .chunks_mut(NODES_PER_TASK)
            .map(sort_into_runs)
            .collect();
        let (mut nodes, mut links) = flatten_links(linked, skin.rest.len());

        // Put each in its slices, and on its piece.
        let mut slices = Vec::new();
        for members in radial::slices(ring, &mut nodes, |node| local(node).y) {
            slices.push(append_links(&mut links, members));
        }
        let anchors = assign_poses(&mut nodes, pieces, ring.radius, local);
        Self {
            ring: ring.clone(),
            nodes,
            links,
            slices,
            runs,
            anchors,
        }
    }

    /// For each piece, the transform from ring space to the world.
    pub fn poses<'a>(&'a self, points: &'a [DVec3]) -> impl Iterator<Item = DAffine3> + 'a {
        let placed = |anchor: &Anchor| Correspondence {
            weight: anchor.weight,
            rest: anchor.rest,
            now: points[anchor.point as usize],
        };
        self.anchors
            .iter()
            .map(move |anchors| rigid_fit(anchors.iter().map(placed)))
    }

    /// The passes that the ring's settings call for, in order.
    pub fn passes(&self) -> impl Iterator<Item = Pass> + use<> {
        let refine = self.ring.refine;
        let count_if = |is_on: bool, count: u32| {
            if refine.enabled && is_on {
                count as usize
            } else {
                0
            }
        };
        let spreads = count_if(
            refine.spread && refine.volume == Volume::Depth,
            refine.spread_iterations,
        );
        let smooths = count_if(
            refine.smoothing != Smoothing::Off,
            refine.smoothing_iterations,
        );
        let edges = count_if(refine.edge_length, refine.edge_iterations);
        let smoothing_steps: &[Pass] = match refine.smoothing {
            Smoothing::Taubin => &[Pass::SmoothIn, Pass::SmoothOut],
            _ => &[Pass::SmoothIn],
        };
        // The bulge comes before the spread only if it is to spread too.
        std::iter::once(Pass::Tighten)
            .chain(refine.spread_bulge.then_some(Pass::Bulge))
            .chain(repeat_n(Pass::Spread, spreads))
            .chain((!refine.spread_bulge).then_some(Pass::Bulge))
            .chain(repeat_n(Pass::Radial, count_if(refine.radial, 1)))
            .chain(repeat_n(smoothing_steps, smooths).flatten().copied())
            .chain(repeat_n(Pass::Edges, edges))
    }

    /// Presses the groove into the skin's `points`. `progress` is how far the ring has closed, from 0 to 1.
    pub(super) fn deform(
        &self,
        points: &mut [DVec3],
        poses: &[DAffine3],
        progress: f64,
        buffers: &mut PassBuffers,
    ) {
        debug_assert_eq!(poses.len(), self.anchors.len());
        let in_ring_space = |node: &Node| {
            let pose = &poses[node.pose as usize];
            let offset = points[node.point as usize] - pose.translation;
            pose.matrix3.mul_transpose_vec3(offset).as_vec3a()
        };
        buffers.before.clear();
        buffers.before.extend(self.nodes.iter().map(in_ring_space));
        buffers.now.clone_from(&buffers.before);
        buffers.next.resize(self.nodes.len(), Vec3A::ZERO);

        let tightness = (self.ring.tightness * progress) as f32;
        for pass in self.passes() {
            self.run_pass(pass, tightness, buffers);
            std::mem::swap(&mut buffers.now, &mut buffers.next);
        }

        // Only the displacement goes back, so a point that did not move keeps its double precision.
        for ((node, before), now) in self.nodes.iter().zip(&buffers.before).zip(&buffers.now) {
            points[node.point as usize] +=
                poses[node.pose as usize].matrix3 * (now - before).as_dvec3();
        }
    }

    /// Fills `buffers.next` from `buffers.now`.
    fn run_pass(&self, pass: Pass, tightness: f32, buffers: &mut PassBuffers) {
        let refine = &self.ring.refine;
        let before = &buffers.before[..];
        let at = &buffers.now[..];
        let next = &mut buffers.next[..];
        match pass {
            Pass::Tighten => self.sweep(next, |i, node| grip::tighten(node, at[i], tightness)),
            Pass::Bulge => self.sweep(next, |i, node| grip::bulge(node, at[i], tightness)),
            Pass::Spread => {
                let strength = refine.spread_strength as f32;
                let moved = |i: usize| at[i] - before[i];
                self.sweep(next, |i, node| {
                    let links = self.links_in(node.links);
                    at[i] + spread::spread(node, links, moved(i), moved, strength)
                });
            }
            Pass::Radial => {
                let blend = refine.radial_blend as f32;
                let mean_radius = |&slice| radial::mean_radius(self.links_in(slice), at);
                let means = &mut buffers.mean_radii;
                means.clear();
                means.extend(self.slices.iter().map(mean_radius));
                self.sweep(next, |i, node| radial::even_out(node, at[i], means, blend));
            }
            Pass::SmoothIn => self.smooth(at, refine.lambda as f32, next),
            Pass::SmoothOut => self.smooth(at, refine.mu as f32, next),
            Pass::Edges => {
                let stiffness = refine.edge_stiffness as f32;
                let tolerance = refine.edge_tolerance as f32;
                self.sweep(next, |i, node| {
                    let links = self.links_in(node.links);
                    edges::preserve(i, node, links, before, at, stiffness, tolerance)
                });
            }
        }
    }

    fn smooth(&self, at: &[Vec3A], step: f32, next: &mut [Vec3A]) {
        self.sweep_runs(next, |run, next| {
            let [start, _] = self.nodes[run.start].links;
            let [_, end] = self.nodes[run.end - 1].links;
            smooth::smooth(self.links_in([start, end]), &at[run], at, step, next);
        });
    }

    #[inline]
    fn links_in(&self, [start, end]: [u32; 2]) -> &[Link] {
        &self.links[start as usize..end as usize]
    }

    /// Fills `next` in parallel. `place` is given a node and its index, and gives its new position.
    fn sweep(&self, next: &mut [Vec3A], place: impl Fn(usize, &Node) -> Vec3A + Sync) {
        self.sweep_runs(next, |run, next| {
            for (i, next) in run.zip(next) {
                *next = place(i, &self.nodes[i]);
            }
        });
    }

    /// Fills `next` in parallel. `place` is given the indices of one run of nodes, and their part of `next`.
    fn sweep_runs(&self, next: &mut [Vec3A], place: impl Fn(Range<usize>, &mut [Vec3A]) + Sync) {
        let tasks = next.par_chunks_mut(NODES_PER_TASK).zip(&self.runs);
        tasks.enumerate().for_each(|(task, (next, runs))| {
            let first = task * NODES_PER_TASK;
            let mut start = 0;
            for &count in runs {
                let end = start + count;
                place(first + start..first + end, &mut next[start..end]);
                start = end;
            }
            debug_assert_eq!(start, next.len());
        });
    }
}

/// The nodes in the smoothing volume, and their neighbours, which the passes read.
fn needed_nodes(
    limb: &Limb,
    skin: &Subdivided,
    first_exposed: usize,
    neighbors: &Neighbors,
) -> Vec<Node> {
    let mut nodes = grip::nodes(limb, skin, first_exposed);
    let weights = volume::weights(limb, &nodes, &skin.rest, neighbors);
    for (node, &weight) in nodes.iter_mut().zip(&weights) {
        node.weight = weight;
    }
    let is_in_volume = |point: usize| weights[point] > 0.0;
    nodes.retain(|node| {
        let point = node.point as usize;
        is_in_volume(point) || neighbors.all(point).any(is_in_volume)
    });
    nodes
}

/// Sorts one task's nodes by their number of links, and gives the lengths of the runs. Within a run, every
/// loop over links is equally long, so the processor predicts its branch.
fn sort_into_runs(task: &mut [LinkedNode]) -> Vec<usize> {
    task.sort_by_key(|linked| linked.links.len());
    task.chunk_by(|a, b| a.links.len() == b.links.len())
        .map(<[_]>::len)
        .collect()
}

/// Gathers all the links in one list, and makes them name nodes rather than points of the skin.
fn flatten_links(linked: Vec<LinkedNode>, point_count: usize) -> (Vec<Node>, Vec<Link>) {
    let mut node_of_point = vec![0; point_count];
    for (index, LinkedNode { node, .. }) in linked.iter().enumerate() {
        node_of_point[node.point as usize] = index as u32;
    }
    let mut nodes = Vec::with_capacity(linked.len());
    let mut all_links = Vec::new();
    for LinkedNode {
        mut node,
        mut links,
    } in linked
    {
        for link in &mut links {
            link.node = node_of_point[link.node as usize];
        }
        node.links = append_links(&mut all_links, links);
        nodes.push(node);
    }
    (nodes, all_links)
}

/// Adds links to a list, and gives where they begin and end in it.
fn append_links(all: &mut Vec<Link>, more: Vec<Link>) -> [u32; 2] {
    let start = all.len() as u32;
    all.extend(more);
    [start, all.len() as u32]
}

/// Makes a pose for each piece that has nodes, sets each node's pose, and gives the anchors of each pose.
/// `local` gives a node's position at rest, in ring space.
fn assign_poses(
    nodes: &mut [Node],
    pieces: &[u32],
    ring_radius: f64,
    local: impl Fn(&Node) -> DVec3,
) -> Vec<Vec<Anchor>> {
    let touched = distinct(nodes.iter().map(|node| pieces[node.point as usize]));
    let mut anchors = vec![Vec::new(); touched.len()];
    for node in nodes {
        let pose = touched.partition_point(|&piece| piece < pieces[node.point as usize]);
        node.pose = pose as u32;
        let rest = local(node);
        // The flesh under the ring counts most, so that the ring stays in its place on a limb that bends.
        let weight = (1.0 + (rest.y / ring_radius).powi(4)).recip();
        anchors[pose].push(Anchor {
            point: node.point,
            weight,
            rest,
        });
    }
    let thinned = |all: Vec<Anchor>| {
        let stride = all.len().div_ceil(MAX_ANCHORS);
        all.iter().copied().step_by(stride).collect()
    };
    anchors.into_iter().map(thinned).collect()
}
