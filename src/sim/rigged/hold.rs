//! From a material's `hold` to the springs that it stands for.

use glam::DVec3;

use crate::sim::elements::Model;

/// The `hold` of a body that is given a clip or a pose, and has none.
pub(crate) const DEFAULT_HOLD: f64 = 0.5;

/// In radians a second: that of a goal on a bone, at the default hold.
const GOAL_FREQUENCY: f64 = 36.0;
/// A goal overshoots by a third, and has settled after three swings.
const GOAL_DAMPING_RATIO: f64 = 0.3;
/// Flesh that is far from every bone has this share of the frequencies.
const LEAST_NEARNESS: f64 = 0.4;
/// As a share of the body's size: flesh this far from a bone is half way to that.
const BONE_REACH: f64 = 0.045;
/// The spring to a goal is at least this many times as quick as the goal, so that it adds little lag.
const LEAST_FREQUENCY_RATIO: f64 = 4.0;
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

    /// `bone_distance` is a share of the body's size.
    fn firmness(self, bone_distance: f64) -> f64 {
        let nearness = 1.0 / (1.0 + (bone_distance / BONE_REACH).powi(2));
        firmness_of(self.hold) * (LEAST_NEARNESS + (1.0 - LEAST_NEARNESS) * nearness)
    }

    pub(super) fn tracking(self, bone_distance: f64, size: f64) -> Tracking {
        let for_lag = LEAST_FREQUENCY_RATIO * GOAL_FREQUENCY;
        let for_shape = self.wave_speed / (SMOOTHING_LENGTH * size);
        let frequency = self.firmness(bone_distance / size) * for_lag.hypot(for_shape);
        Tracking {
            stiffness: frequency * frequency,
            damping: 2.0 * TRACKING_DAMPING_RATIO * frequency,
        }
    }

    /// Takes a goal's offset from a steadily moving target, and the rate of that, on by so many seconds. It
    /// is the exact solution, so the length of a step does not matter.
    pub(super) fn swing(self, bone_distance: f64, size: f64, swing: Swing, seconds: f64) -> Swing {
        let frequency = GOAL_FREQUENCY * self.firmness(bone_distance / size);
        let decay_rate = GOAL_DAMPING_RATIO * frequency;
        let damped = frequency * (1.0 - GOAL_DAMPING_RATIO.powi(2)).sqrt();
        let (sin, cos) = (damped * seconds).sin_cos();
        let decay = (-decay_rate * seconds).exp();
        let Swing { offset, rate } = swing;
        let pull = offset * frequency.powi(2) + rate * decay_rate;
        Swing {
            offset: (offset * cos + (rate + offset * decay_rate) * (sin / damped)) * decay,
            rate: (rate * cos - pull * (sin / damped)) * decay,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Swing {
    pub offset: DVec3,
    pub rate: DVec3,
}
