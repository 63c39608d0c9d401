//! From a material's `hold` to the springs that it stands for.

use glam::DVec3;

use super::oscillator::{Oscillator, limited};
use crate::sim::elements::Model;

/// The `hold` of a body that is given a clip or a pose, and has none.
pub(crate) const DEFAULT_HOLD: f64 = 0.5;

/// In radians a second: that at which flesh jiggles on its bones, at the default hold.
const JIGGLE_FREQUENCY: f64 = 24.0;
/// As a share of the body's size: flesh this far from a bone has half of the jiggle.
const BONE_REACH: f64 = 0.06;
/// Flesh strays by less than this share of its distance from the bone, so that it never folds over.
const MAX_JIGGLE_STRAIN: f64 = 0.4;
/// The spring to a goal is this much softer far from a bone.
const FAR_FIRMNESS: f64 = 0.4;
/// In radians a second: on a bone, that spring is at least this quick, so that it adds little lag of its own.
const LEAST_TRACKING_FREQUENCY: f64 = 150.0;
/// As a share of the body's size: at the default hold, the flesh's own stiffness smooths a pose over about
/// this length.
const SMOOTHING_LENGTH: f64 = 0.025;
/// That spring only tracks, and must not ring.
const TRACKING_DAMPING_RATIO: f64 = 0.7;
/// With less hold than this, the rig bears only a part of the flesh's weight.
const BEARING_HOLD: f64 = 0.2;
/// What stands for an endless firmness, at a hold of 1.
const MAX_FIRMNESS: f64 = 1e5;

/// How many times the frequencies at the default hold this one has.
pub(in crate::sim) fn firmness_of(hold: f64) -> f64 {
    (hold / (1.0 - hold)).min(MAX_FIRMNESS)
}

/// The share of the flesh's weight that a rig bears.
pub(super) fn bearing_of(hold: f64) -> f64 {
    (hold / BEARING_HOLD).min(1.0)
}

/// What the tets around a particle make of it. The firmest and the stiffest count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ParticleHold {
    pub hold: f64,
    /// In metres a second.
    wave_speed: f64,
}

/// A particle's spring to its goal, for each kilogram.
pub(super) struct Tracking {
    pub stiffness: f64,
    pub damping: f64,
}

impl ParticleHold {
    /// One for each particle, or none if no flesh has any hold.
    pub fn all_of(model: &Model) -> Vec<Self> {
        let mesh = model.mesh;
        if !model.materials.has_hold() {
            return Vec::new();
        }
        let mut all = vec![Self::default(); mesh.positions().len()];
        for tet in mesh.tets() {
            let material = model.materials.of(mesh.tet_tag(tet));
            let wave_speed = (material.young / material.density).sqrt();
            for corner in mesh.corners(tet) {
                all[corner].hold = all[corner].hold.max(material.hold);
                all[corner].wave_speed = all[corner].wave_speed.max(wave_speed);
            }
        }
        all
    }

    /// Whether a rig puts it just where the pose is.
    pub fn is_full(self) -> bool {
        self.hold >= 1.0
    }

    /// `None` if it has no hold.
    pub(super) fn oscillator(self, time_step: f64) -> Option<Oscillator> {
        let frequency = JIGGLE_FREQUENCY * firmness_of(self.hold);
        (frequency > 0.0).then(|| Oscillator::new(frequency, time_step))
    }

    pub(super) fn tracking(self, bone_distance: f64, size: f64) -> Tracking {
        let for_shape = self.wave_speed / (SMOOTHING_LENGTH * size);
        let at_default = (LEAST_TRACKING_FREQUENCY.powi(2) + for_shape.powi(2)).sqrt();
        let softening = 1.0 - (1.0 - FAR_FIRMNESS) * farness(bone_distance, size);
        let frequency = firmness_of(self.hold) * softening * at_default;
        Tracking {
            stiffness: frequency * frequency,
            damping: 2.0 * TRACKING_DAMPING_RATIO * frequency,
        }
    }
}

/// From a particle's target to its goal, given the offset of its follower.
pub(super) fn lag_of(offset: DVec3, bone_distance: f64, size: f64) -> DVec3 {
    limited(
        offset * farness(bone_distance, size),
        MAX_JIGGLE_STRAIN * bone_distance,
    )
}

/// From 0 on a bone to 1 far from all.
fn farness(bone_distance: f64, size: f64) -> f64 {
    let squared = bone_distance.powi(2);
    squared / (squared + (BONE_REACH * size).powi(2))
}
