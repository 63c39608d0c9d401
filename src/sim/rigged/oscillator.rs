//! A point that trails a moving target on a damped spring.

use glam::{DMat2, DVec3, dvec2};
use serde::{Deserialize, Serialize};

/// It overshoots by a quarter, and has settled after two swings.
const DAMPING_RATIO: f64 = 0.4;

/// The order of these fields is a saved body's.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Follower {
    /// From its target to it.
    pub offset: DVec3,
    pub velocity: DVec3,
}

/// What a step does to a follower. It is the exact solution, so the length of a step does not matter.
#[derive(Clone, Copy)]
pub(super) struct Oscillator {
    /// From the offset and its rate before the step, to those after it.
    transition: DMat2,
}

impl Oscillator {
    /// The frequency is in radians a second, and is above 0.
    pub fn new(frequency: f64, seconds: f64) -> Self {
        let decay_rate = DAMPING_RATIO * frequency;
        let damped = frequency * (1.0 - DAMPING_RATIO.powi(2)).sqrt();
        let (sin, cos) = (damped * seconds).sin_cos();
        let sinc = sin / damped;
        let of_offset = dvec2(cos + decay_rate * sinc, -frequency.powi(2) * sinc);
        let of_rate = dvec2(sinc, cos - decay_rate * sinc);
        Self {
            transition: DMat2::from_cols(of_offset, of_rate) * (-decay_rate * seconds).exp(),
        }
    }

    /// The target moves steadily through the step.
    #[inline]
    pub fn advance(&self, follower: &mut Follower, target_velocity: DVec3) {
        let DMat2 { x_axis, y_axis } = self.transition;
        let rate = follower.velocity - target_velocity;
        *follower = Follower {
            offset: follower.offset * x_axis.x + rate * y_axis.x,
            velocity: follower.offset * x_axis.y + rate * y_axis.y + target_velocity,
        };
    }
}

/// Leaves a short vector nearly as it is, and shortens a long one smoothly to under the limit.
#[inline]
pub(super) fn limited(vector: DVec3, limit: f64) -> DVec3 {
    vector
        * (limit
            / (limit * limit + vector.length_squared())
                .sqrt()
                .max(f64::MIN_POSITIVE))
}
