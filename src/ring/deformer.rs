//! A skin made ready for its rings. Only a cut or a change to a ring calls for a new one.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::limb::Limb;
use super::neighbors::Neighbors;
use super::patch::{PassBuffers, Patch};
use super::section::WeldedSurface;
use super::settings::Ring;
use super::subdivide::Subdivided;
use crate::surface::Adjacency;

/// Fewer new points than this are not worth handing to another thread.
const MIN_POINTS_PER_TASK: usize = 2048;

/// All that is worked out once, at rest, to press the grooves of some rings into a skin.
#[derive(Debug)]
pub(crate) struct Deformer {
    /// The skin, finely divided near the rings.
    pub skin: Subdivided,
    /// A patch for each ring that touches something.
    pub patches: Vec<RingPatch>,
}

/// A patch, and which ring it is for.
#[derive(Debug)]
pub(crate) struct RingPatch {
    /// The ring's index among those given to [`Deformer::new`].
    pub ring_index: usize,
    pub patch: Patch,
}

/// What changes with every frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workspace {
    /// The points of the subdivided skin.
    pub points: Vec<DVec3>,
    /// For each patch, the ring's pose on each piece.
    pub poses: Vec<Vec<DAffine3>>,
    /// For each patch, how far its ring has closed, from 0 to 1.
    pub progress: Vec<f64>,
    buffers: PassBuffers,
}

impl Deformer {
    /// `None` if no ring touches anything. The triangles from `first_exposed` on are those that cuts made, and
    /// `piece_of` says which piece of the body a point is on.
    pub fn new(
        surface: WeldedSurface,
        first_exposed: usize,
        piece_of: impl Fn(usize) -> u32,
        rings: &[&Ring],
    ) -> Option<Self> {
        debug_assert!(first_exposed <= surface.triangles.len());
        if rings.is_empty() {
            return None;
        }

        // Find the faces that each ring holds.
        let adjacency = Adjacency::of_vertices(surface.triangles.to_vec(), surface.points.len());
        let limbs: Vec<_> = rings
            .iter()
            .map(|ring| Limb::of(ring, surface, first_exposed, &adjacency))
            .collect();
        if limbs.iter().all(Option::is_none) {
            return None;
        }

        // Divide them as finely as any ring needs. A new point is on the same piece as its face.
        let skin = Subdivided::of(surface, |face, corners| {
            let limits = limbs
                .iter()
                .flatten()
                .map(|limb| limb.longest_edge(face, corners));
            limits.fold(f64::INFINITY, f64::min)
        });
        let neighbors = Neighbors::of(&skin, first_exposed);
        let parents = skin.lifts.iter().map(|lift| lift.corners[0] as usize);
        let pieces: Vec<_> = (0..surface.points.len())
            .chain(parents)
            .map(piece_of)
            .collect();

        // Gather the points that each ring may move.
        let mut patches = Vec::new();
        for (ring_index, limb) in limbs.iter().enumerate() {
            let Some(limb) = limb else { continue };
            let patch = Patch::new(limb, &skin, first_exposed, &neighbors, &pieces);
            if !patch.nodes.is_empty() {
                patches.push(RingPatch { ring_index, patch });
            }
        }
        Some(Self { skin, patches })
    }

    /// Starts a frame from the `given` positions of the undivided skin: places the new points, and then poses
    /// the rings. `progress` says how far the ring with an index has closed.
    pub fn follow(&self, given: &[DVec3], progress: impl Fn(usize) -> f64, work: &mut Workspace) {
        let lifts = self.skin.lifts.par_iter().with_min_len(MIN_POINTS_PER_TASK);
        work.points.clear();
        work.points.extend(given);
        work.points.par_extend(lifts.map(|lift| lift.place(given)));

        work.poses.resize(self.patches.len(), Vec::new());
        work.progress.clear();
        for (RingPatch { ring_index, patch }, poses) in self.patches.iter().zip(&mut work.poses) {
            poses.clear();
            poses.extend(patch.poses(&work.points));
            work.progress.push(progress(*ring_index));
        }
    }

    /// Presses the grooves into the points that [`Self::follow`] placed. Each ring acts on what the last one left.
    pub fn deform(&self, work: &mut Workspace) {
        debug_assert_eq!(work.poses.len(), self.patches.len());
        // Entering the thread pool once here saves waking it for every pass.
        rayon::scope(|_| {
            for (index, RingPatch { patch, .. }) in self.patches.iter().enumerate() {
                let poses = &work.poses[index];
                let progress = work.progress[index];
                patch.deform(&mut work.points, poses, progress, &mut work.buffers);
            }
        });
    }

    /// Raises each point's entry in `weights` to its greatest weight in any smoothing volume.
    pub fn weigh(&self, weights: &mut [f32]) {
        for node in self.patches.iter().flat_map(|each| &each.patch.nodes) {
            weights[node.point as usize] = weights[node.point as usize].max(node.weight);
        }
    }
}
