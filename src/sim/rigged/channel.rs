//! What each particle of a rigged body keeps.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::mesh::Blend;
use crate::rig::Influences;

/// The most joints that move one particle. Blending through cuts would otherwise gather ever more.
pub(super) const MOST_JOINTS: usize = 8;

/// The order of these fields is a saved body's.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct RiggedParticle {
    /// Its morph offsets are in the rest shape.
    pub influences: Influences,
    /// To the nearest bone that moves it, in the rest shape.
    pub bone_distance: f64,
    /// Where its goal is once the present step is over.
    pub goal: DVec3,
    pub goal_velocity: DVec3,
    /// How far the goal goes in the present step.
    pub stride: DVec3,
}

impl RiggedParticle {
    pub fn blend(all: &[Self], from: &Blend) -> Self {
        let parents = from.parents().iter();
        let parts = parents.map(|&(parent, share)| (&all[parent].influences, share as f32));
        Self {
            influences: Influences::blend(parts, MOST_JOINTS),
            bone_distance: from.mix(|parent, share| all[parent].bone_distance * share),
            goal: from.mix(|parent, share| all[parent].goal * share),
            goal_velocity: from.mix(|parent, share| all[parent].goal_velocity * share),
            stride: DVec3::ZERO,
        }
    }
}
