//! A skin made ready for its rings. Only a cut or a change to a ring calls for a new one.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::limb::Limb;
use super::patch::{Patch, Places};
use super::smooth::Neighbors;
use super::subdivide::Subdivided;
use super::{Ring, Sheet};
use crate::surface::Adjacency;

#[derive(Debug)]
pub(crate) struct Deformer {
    pub skin: Subdivided,
    /// For the rings that touch something, each with its place among those given.
    pub patches: Vec<(usize, Patch)>,
}

/// What changes with every frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workspace {
    pub points: Vec<DVec3>,
    /// For each patch: its pose on each piece, and how far its ring has closed.
    pub poses: Vec<Vec<DAffine3>>,
    pub progress: Vec<f64>,
    places: Places,
}

impl Deformer {
    /// `None` if no ring touches anything. The triangles from `first_exposed` on are those that cuts made.
    pub fn new(
        sheet: Sheet,
        first_exposed: usize,
        piece_of: impl Fn(usize) -> u32,
        rings: &[&Ring],
    ) -> Option<Self> {
        rings.first()?;
        let adjacency = Adjacency::of_vertices(sheet.triangles.to_vec(), sheet.points.len());
        let limb =
            |(number, &ring)| Some((number, Limb::of(ring, sheet, first_exposed, &adjacency)?));
        let limbs: Vec<_> = rings.iter().enumerate().filter_map(limb).collect();
        limbs.first()?;
        let skin = Subdivided::of(sheet, |face, corners| {
            limbs
                .iter()
                .map(|(_, limb)| limb.longest_edge(face, corners))
                .fold(f64::INFINITY, f64::min)
        });
        let neighbors = Neighbors::of(&skin, first_exposed);
        let parents =
            (0..sheet.points.len()).chain(skin.lifts.iter().map(|lift| lift.corners[0] as usize));
        let pieces: Vec<_> = parents.map(piece_of).collect();
        let patches = limbs.iter().map(|(number, limb)| {
            (
                *number,
                Patch::new(limb, &skin, first_exposed, &neighbors, &pieces),
            )
        });
        let patches = patches
            .filter(|(_, patch)| !patch.nodes.is_empty())
            .collect();
        Some(Self { skin, patches })
    }

    /// Places the new points among the given ones, and the rings on them all.
    pub fn follow(&self, given: &[DVec3], progress: impl Fn(usize) -> f64, work: &mut Workspace) {
        work.points.clear();
        work.points.extend(given);
        work.points.par_extend(
            self.skin
                .lifts
                .par_iter()
                .with_min_len(2048)
                .map(|lift| lift.place(given)),
        );
        work.poses.resize(self.patches.len(), Vec::new());
        work.progress.clear();
        for ((number, patch), poses) in self.patches.iter().zip(&mut work.poses) {
            poses.clear();
            poses.extend(patch.poses(&work.points));
            work.progress.push(progress(*number));
        }
    }

    /// Each ring in turn, on what the last one left.
    pub fn deform(&self, work: &mut Workspace) {
        let Workspace {
            points,
            poses,
            progress,
            places,
        } = work;
        // From inside the pool, a pass costs no wake-up.
        rayon::scope(|_| {
            for (((_, patch), poses), &progress) in self.patches.iter().zip(&*poses).zip(&*progress)
            {
                places.before.clear();
                places.before.extend(patch.nodes.iter().map(|node| {
                    let pose = &poses[node.pose as usize];
                    pose.matrix3
                        .mul_transpose_vec3(points[node.point as usize] - pose.translation)
                        .as_vec3a()
                }));
                patch.run(places, progress);
                for ((node, before), now) in patch.nodes.iter().zip(&places.before).zip(&places.now)
                {
                    points[node.point as usize] +=
                        poses[node.pose as usize].matrix3 * (now - before).as_dvec3();
                }
            }
        });
    }

    /// Each point's greatest weight in any smoothing volume.
    pub fn weigh(&self, weights: &mut [f32]) {
        for node in self.patches.iter().flat_map(|(_, patch)| &patch.nodes) {
            weights[node.point as usize] = weights[node.point as usize].max(node.weight);
        }
    }
}
