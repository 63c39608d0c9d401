//! The points that one ring may move, and the passes over them. `shaders/ring.wgsl` is the twin of the passes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, Vec3A};
use rayon::prelude::*;

use super::limb::Limb;
use super::smooth::Neighbors;
use super::subdivide::Subdivided;
use super::{Ring, Smoothing, Volume, edges, grip, radial, rigid_fit, smooth, spread, volume};

const NODES_PER_TASK: usize = 512;
/// A piece's pose is fitted to about so many points at most.
const MAX_ANCHORS: usize = 512;

/// All that a pass knows of a point, which is settled at rest.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    /// Where its links begin and end.
    pub links: [u32; 2],
    /// In the smoothing volume.
    pub weight: f32,
    /// How much of the way to the radius `limit` it is pulled.
    pub grip: f32,
    pub limit: f32,
    /// How far it bulges.
    pub push: f32,
    /// Its radius over that of the skin beyond it.
    pub inset: f32,
    /// How much radial smoothing moves it, and where it lies among the slices.
    pub roundness: f32,
    pub slice: f32,
    /// Whether displacement spreads from it, rather than to it.
    pub is_source: u32,
    pub point: u32,
    /// Each piece carries its own part of the ring.
    pub pose: u32,
}

impl Node {
    pub(super) fn idle(point: usize) -> Self {
        Self {
            point: point as u32,
            inset: 1.0,
            ..Self::default()
        }
    }

    pub(super) fn is_moved(&self) -> bool {
        self.grip > 0.0 || self.push > 0.0
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub node: u32,
    /// A node's add up to its own weight, and a slice's make a mean.
    pub weight: f32,
}

/// Each reads every node's place from the pass before, so the nodes may go in any order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pass {
    Tighten,
    Bulge,
    Spread,
    Radial,
    SmoothIn,
    SmoothOut,
    Edges,
}

#[derive(Clone, Debug)]
pub(crate) struct Patch {
    pub ring: Ring,
    /// Those in the smoothing volume, and their neighbours.
    pub nodes: Vec<Node>,
    /// Those of the nodes, and then those of the slices.
    pub links: Vec<Link>,
    pub slices: Vec<[u32; 2]>,
    /// For each task: how many nodes in a row have the same number of links.
    runs: Vec<Vec<usize>>,
    /// For each pose: points, with their weights and their places at rest in the ring's terms.
    anchors: Vec<Vec<(u32, f64, DVec3)>>,
}

/// The nodes' places in the ring's terms.
#[derive(Clone, Debug, Default)]
pub(super) struct Places {
    pub before: Vec<Vec3A>,
    pub now: Vec<Vec3A>,
    next: Vec<Vec3A>,
    means: Vec<f32>,
}

impl Patch {
    pub(super) fn new(
        limb: &Limb,
        skin: &Subdivided,
        first_exposed: usize,
        neighbors: &Neighbors,
        pieces: &[u32],
    ) -> Self {
        let mut all = grip::nodes(limb, skin, first_exposed);
        let weights = volume::weights(limb, &all, &skin.rest, neighbors);
        all.iter_mut()
            .zip(&weights)
            .for_each(|(node, &weight)| node.weight = weight);
        let is_needed = |point: usize| {
            weights[point] > 0.0 || neighbors.all(point).any(|next| weights[next] > 0.0)
        };
        all.retain(|node| is_needed(node.point as usize));
        let local = |node: &Node| {
            limb.to_ring
                .transform_point3(skin.rest[node.point as usize])
        };
        // By height, neighbours are near in memory. By their number of links, loops over those are foreseen.
        all.sort_by_cached_key(|node| (1e3 * local(node).y / limb.ring.radius) as i64);
        let links_of = |node: &Node| neighbors.links(node.point as usize, node.weight, &skin.rest);
        let mut linked: Vec<_> = all
            .into_par_iter()
            .map(|node| (node, links_of(&node)))
            .collect();
        let sort = |task: &mut [(Node, Vec<Link>)]| {
            task.sort_by_key(|(_, links)| links.len());
            task.chunk_by(|a, b| a.1.len() == b.1.len())
                .map(<[_]>::len)
                .collect()
        };
        let runs = linked.chunks_mut(NODES_PER_TASK).map(sort).collect();
        let mut numbers = vec![0; skin.rest.len()];
        linked
            .iter()
            .zip(0..)
            .for_each(|((node, _), number)| numbers[node.point as usize] = number);

        let mut links = Vec::new();
        let mut append = |more: Vec<Link>| {
            [links.len(), (links.extend(more), links.len()).1].map(|at| at as u32)
        };
        let number = |(node, mut own): (Node, Vec<Link>)| {
            own.iter_mut()
                .for_each(|link| link.node = numbers[link.node as usize]);
            Node {
                links: append(own),
                ..node
            }
        };
        let mut nodes: Vec<_> = linked.into_iter().map(number).collect();
        let slices = radial::slices(limb.ring, &mut nodes, |node| local(node).y)
            .into_iter()
            .map(append)
            .collect();

        let touched = crate::mesh::distinct(nodes.iter().map(|node| pieces[node.point as usize]));
        let mut anchors = vec![Vec::new(); touched.len()];
        for node in &mut nodes {
            node.pose =
                touched.partition_point(|&piece| piece < pieces[node.point as usize]) as u32;
            // The flesh under the ring has the most say, so the ring keeps its seat on a limb that bends.
            let weight = (1.0 + (local(node).y / limb.ring.radius).powi(4)).recip();
            anchors[node.pose as usize].push((node.point, weight, local(node)));
        }
        let thinned = |all: Vec<_>| {
            all.iter()
                .copied()
                .step_by(all.len().div_ceil(MAX_ANCHORS))
                .collect()
        };
        let anchors = anchors.into_iter().map(thinned).collect();
        Self {
            ring: limb.ring.clone(),
            nodes,
            links,
            slices,
            runs,
            anchors,
        }
    }

    /// From the ring's terms to the world's, for each piece.
    pub fn poses<'a>(&'a self, points: &'a [DVec3]) -> impl Iterator<Item = DAffine3> + 'a {
        let placed =
            |&(point, weight, rest): &(u32, f64, DVec3)| (weight, rest, points[point as usize]);
        self.anchors
            .iter()
            .map(move |anchors| rigid_fit(anchors.iter().map(placed)))
    }

    pub fn passes(&self) -> impl Iterator<Item = Pass> + use<> {
        let refine = self.ring.refine;
        let times = |is_on: bool, count: u32| {
            if refine.enabled && is_on {
                count as usize
            } else {
                0
            }
        };
        let spreads = times(
            refine.spread && refine.volume == Volume::Depth,
            refine.spread_iterations,
        );
        let smooths = times(
            refine.smoothing != Smoothing::Off,
            refine.smoothing_iterations,
        );
        let pair = [Pass::SmoothIn, Pass::SmoothOut];
        let runs = [
            (Pass::Tighten, 1),
            (Pass::Bulge, usize::from(refine.spread_bulge)),
            (Pass::Spread, spreads),
            (Pass::Bulge, usize::from(!refine.spread_bulge)),
            (Pass::Radial, times(refine.radial, 1)),
        ];
        (runs
            .into_iter()
            .flat_map(|(pass, count)| std::iter::repeat_n(pass, count)))
        .chain((0..smooths).flat_map(move |_| {
            pair.into_iter()
                .take(1 + usize::from(refine.smoothing == Smoothing::Taubin))
        }))
        .chain(std::iter::repeat_n(
            Pass::Edges,
            times(refine.edge_length, refine.edge_iterations),
        ))
    }

    /// Runs the passes. `progress` is how far the ring has closed, from 0 to 1.
    pub(super) fn run(&self, places: &mut Places, progress: f64) {
        let Places {
            before,
            now,
            next,
            means,
        } = places;
        let (refine, tightness) = (&self.ring.refine, (self.ring.tightness * progress) as f32);
        let links = |[start, end]: [u32; 2]| &self.links[start as usize..end as usize];
        now.clone_from(before);
        next.resize(now.len(), Vec3A::ZERO);
        for pass in self.passes() {
            let (before, at) = (&before[..], &now[..]);
            match pass {
                Pass::Tighten => self.sweep(next, |i, node| grip::tighten(node, at[i], tightness)),
                Pass::Bulge => self.sweep(next, |i, node| grip::bulge(node, at[i], tightness)),
                Pass::Spread => self.sweep(next, |i, node| {
                    let moved = |i: usize| at[i] - before[i];
                    at[i]
                        + spread::spread(
                            node,
                            links(node.links),
                            moved(i),
                            moved,
                            refine.spread_strength as f32,
                        )
                }),
                Pass::Radial => {
                    means.clear();
                    means.extend(
                        self.slices
                            .iter()
                            .map(|&slice| radial::mean_radius(links(slice), at)),
                    );
                    self.sweep(next, |i, node| {
                        radial::even_out(node, at[i], means, refine.radial_blend as f32)
                    });
                }
                Pass::SmoothIn | Pass::SmoothOut => {
                    let step = if pass == Pass::SmoothIn {
                        refine.lambda
                    } else {
                        refine.mu
                    } as f32;
                    self.sweep_runs(next, |run, next| {
                        let ends = [
                            self.nodes[run.start].links[0],
                            self.nodes[run.end - 1].links[1],
                        ];
                        smooth::smooth(links(ends), &at[run], at, step, next);
                    });
                }
                Pass::Edges => {
                    let settings = [refine.edge_stiffness as f32, refine.edge_tolerance as f32];
                    self.sweep(next, |i, node| {
                        edges::preserve(i, node, links(node.links), [before, at], settings)
                    });
                }
            }
            std::mem::swap(now, next);
        }
    }

    fn sweep(&self, next: &mut [Vec3A], place: impl Fn(usize, &Node) -> Vec3A + Sync) {
        self.sweep_runs(next, |run, next| {
            run.zip(next)
                .for_each(|(i, next)| *next = place(i, &self.nodes[i]))
        });
    }

    fn sweep_runs(&self, next: &mut [Vec3A], place: impl Fn(Range<usize>, &mut [Vec3A]) + Sync) {
        next.par_chunks_mut(NODES_PER_TASK)
            .zip(&self.runs)
            .enumerate()
            .for_each(|(task, (next, runs))| {
                let (first, mut done) = (task * NODES_PER_TASK, 0);
                for &count in runs {
                    place(
                        first + done..first + done + count,
                        &mut next[done..done + count],
                    );
                    done += count;
                }
            });
    }
}
