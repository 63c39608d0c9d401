//! What each particle of a rigged body keeps.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::oscillator::Follower;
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
    /// It trails the particle's target, and the goal goes part of the way with it.
    pub follower: Follower,
    /// From its target to its goal, once the present step is over.
    pub lag: DVec3,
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
            follower: Follower {
                offset: from.mix(|parent, share| all[parent].follower.offset * share),
                velocity: from.mix(|parent, share| all[parent].follower.velocity * share),
            },
            lag: from.mix(|parent, share| all[parent].lag * share),
            stride: DVec3::ZERO,
        }
    }
}
