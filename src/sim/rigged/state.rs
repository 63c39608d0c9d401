//! A body's rig: what drives it, the pose that it is in, and the pieces that it has lost.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use super::bones::Bone;
use crate::mesh::{MAX_COORDINATE, Pieces, TetMesh};
use crate::rig::{Influences, Pose, Rig, Sampler};
use crate::sim::particles::Particles;

/// A pose in which a joint stretches flesh by more than this factor is taken for damage.
const MAX_STRETCH: f64 = 100.0;
/// In deciding which part of a cut piece has the root, a joint counts for this share of its parent.
const CHILD_SHARE: f64 = 1.0 / 16.0;

#[derive(Clone, Debug)]
pub(crate) struct BodyRig {
    pub rig: Arc<Rig>,
    /// From the rig's coordinates to the rest shape's.
    pub(super) binding: DAffine3,
    /// From the rig's coordinates to the world's.
    pub(super) placement: DAffine3,
    pub(super) driver: Driver,
    pub pose: Pose,
    /// For each piece, whether it has been cut off from the root.
    pub(super) is_limp: Vec<bool>,
    pub(super) bones: Vec<Bone>,

    // These follow from the rest.
    /// Whether the flesh could follow all of the pose.
    pub is_in_range: bool,
    /// For each joint, from the model's vertices to the world, with its bone's swing.
    pub placed_joints: Vec<DAffine3>,
    rest_pose: Pose,
    skinning: Skinning,
    sampler: Sampler,
}

/// What says where the joints go. The order of these is a saved body's.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) enum Driver {
    Nothing,
    Clip { index: usize, seconds: f64 },
    Program,
}

/// A pose, as what it does to the rest shape.
#[derive(Clone, Debug, Default)]
struct Skinning {
    /// For each joint, from the rest shape to the world: by the pose alone, what the bones add, and both.
    posed: Vec<DAffine3>,
    swings: Vec<DAffine3>,
    matrices: Vec<DAffine3>,
    /// For each morph target, what its weight has gained.
    morph_changes: Vec<f64>,
}

impl BodyRig {
    pub(super) fn new(rig: Arc<Rig>, binding: DAffine3, bones: Vec<Bone>, pieces: usize) -> Self {
        let rest_pose = rig.rest_pose();
        let unmoved = vec![DAffine3::IDENTITY; rest_pose.joints.len()];
        Self {
            rig,
            binding,
            placement: binding,
            driver: Driver::Nothing,
            pose: rest_pose.clone(),
            is_limp: vec![false; pieces],
            bones,
            is_in_range: true,
            placed_joints: unmoved.clone(),
            skinning: Skinning {
                posed: unmoved.clone(),
                swings: unmoved.clone(),
                matrices: unmoved,
                morph_changes: vec![0.0; rest_pose.morphs.len()],
            },
            rest_pose,
            sampler: Sampler::default(),
        }
    }

    pub fn is_driving(&self) -> bool {
        self.driver != Driver::Nothing
    }

    pub fn drives(&self, piece: usize) -> bool {
        self.is_driving() && !self.is_limp[piece]
    }

    pub(super) fn sample(&mut self, clip: usize, seconds: f64) {
        let clip = Some(&self.rig.clips[clip]);
        self.sampler
            .sample(&self.rig, clip, seconds, &mut self.pose);
    }

    /// Gets ready to give the targets of the present pose. `advance` may first take each bone on by a step, given
    /// its joint's transform from the rest shape, and the swings of those over it.
    pub(super) fn follow_pose(&mut self, advance: impl Fn(&mut Bone, DAffine3, &[DAffine3])) {
        self.pose_joints();
        let Skinning {
            posed,
            swings,
            matrices,
            ..
        } = &mut self.skinning;
        for bone in &mut self.bones {
            let joint = bone.joint();
            advance(bone, posed[joint], swings);
            swings[joint] = bone.swing(posed[joint], swings);
            matrices[joint] = swings[joint] * posed[joint];
            self.placed_joints[joint] = swings[joint] * self.placement * self.pose.joints[joint];
        }
    }

    /// A joint that is out of range stays as it was.
    fn pose_joints(&mut self) {
        let is_small = |entry: &f64| entry.abs() <= MAX_STRETCH;
        self.is_in_range = self.pose.morphs.iter().all(is_small);
        let joints = self.pose.joints.iter().zip(&self.rest_pose.joints);
        for (matrix, (&now, &rest)) in self.skinning.posed.iter_mut().zip(joints) {
            let moved = self.placement * now * (self.binding * rest).inverse();
            if moved.matrix3.to_cols_array().iter().all(is_small)
                && moved.translation.length() <= MAX_COORDINATE
            {
                *matrix = moved;
            } else if rest.matrix3.determinant().is_normal() {
                self.is_in_range = false;
            }
        }
        let weights = self.pose.morphs.iter().zip(&self.rest_pose.morphs);
        for (change, (now, rest)) in self.skinning.morph_changes.iter_mut().zip(weights) {
            *change = (now - rest).clamp(-MAX_STRETCH, MAX_STRETCH);
        }
    }

    /// Where the pose puts a point of the rest shape.
    #[inline]
    pub(super) fn target(&self, rest: DVec3, influences: &Influences) -> DVec3 {
        let morphed = rest + influences.morph_offset(&self.skinning.morph_changes);
        influences
            .matrix(&self.skinning.matrices)
            .transform_point3(morphed)
    }

    /// Follows an edit. `origins` has, for each piece, the one that it was part of. Of the parts of one piece,
    /// that which has the most flesh of the topmost joints plays on.
    pub fn follow_pieces(
        &mut self,
        origins: &[usize],
        pieces: &Pieces,
        mesh: &TetMesh,
        particles: &Particles,
    ) {
        let was_limp = std::mem::take(&mut self.is_limp);
        let mut parts = vec![0; was_limp.len()];
        for &origin in origins {
            parts[origin] += 1;
        }
        let mut claims = vec![0.0; origins.len()];
        if parts.iter().any(|&count| count > 1) {
            let shares = self.shares_of_root();
            for particle in mesh.particles() {
                for each in &particles.rigged[particle].influences.joints {
                    let share = shares[self.rig.joints[each.joint as usize].node];
                    let mass = particles.masses[particle] * f64::from(each.weight);
                    claims[pieces.of_particle(particle)] += mass * share;
                }
            }
        }

        let mut heirs: Vec<Option<usize>> = vec![None; was_limp.len()];
        for (piece, &origin) in origins.iter().enumerate() {
            if heirs[origin].is_none_or(|heir| claims[piece] > claims[heir]) {
                heirs[origin] = Some(piece);
            }
        }
        let is_limp =
            |(piece, &origin): (usize, &usize)| was_limp[origin] || heirs[origin] != Some(piece);
        self.is_limp = origins.iter().enumerate().map(is_limp).collect();
    }

    /// For each node, how much its flesh counts as the root's.
    fn shares_of_root(&self) -> Vec<f64> {
        let mut shares: Vec<f64> = Vec::new();
        for node in &self.rig.nodes {
            shares.push(
                node.parent
                    .map_or(1.0, |parent| CHILD_SHARE * shares[parent]),
            );
        }
        shares
    }
}
