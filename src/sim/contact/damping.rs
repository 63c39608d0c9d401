//! Contact damping: what damping does where a piece rests on something.
//!
//! A bounce, a rock or a twist is nearly rigid, so damping the wobble hardly touches it. Its strain is in
//! the flesh about the contact patch, and that flesh's losses reach the piece through the contact.

use glam::{DMat3, DVec3};

use crate::mesh::geometry::trace;
use crate::sim::rigid::{Moments, Response, RigidProxy};
use crate::sim::settings::Settings;
use crate::sim::wrench::Wrench;

/// Rolling resistance acts once a step. To hold a piece still, it must undo this many times the roll
/// gained in that step: merely stopping it would let it creep, and topple after many seconds.
const HOLDING_FACTOR: f64 = 1.6;

/// The losses at one contact.
#[derive(Clone, Copy)]
pub(crate) struct ContactDamping {
    /// The material's `damping`.
    loss_factor: f64,
    /// The share of motion that this takes in one step.
    share: f64,
    friction: f64,
}

impl ContactDamping {
    pub fn new(damping: f64, friction: f64, settings: &Settings) -> Self {
        Self {
            loss_factor: damping,
            share: settings.share_per_step(damping),
            friction,
        }
    }

    /// Applies one step of losses to both, and gives the impulse on the first, about the middle of the patch.
    /// Steady sliding is left alone.
    ///
    /// `patch` has the touching points with their relative velocities, each weighed by its impulse
    /// along `normal`, which points toward the first.
    pub fn apply(
        self,
        first: &mut RigidProxy,
        second: &mut RigidProxy,
        patch: &Moments,
        normal: DVec3,
    ) -> Wrench {
        let load = patch.mass;
        let patch_motion = patch.motion();
        let point = patch_motion.center;
        let relative_response = |impulse: DVec3, angular_impulse: DVec3| {
            let ours = first.response(point, impulse, angular_impulse);
            let theirs = second.response(point, impulse, angular_impulse);
            Response {
                velocity: ours.velocity + theirs.velocity,
                spin: ours.spin + theirs.spin,
            }
        };
        let [x, y, z] = DVec3::AXES.map(|axis| relative_response(axis, DVec3::ZERO).velocity);
        let Some(effective_mass) = DMat3::from_cols(x, y, z)
            .try_inverse()
            .filter(DMat3::is_finite)
        else {
            return Wrench::default();
        };
        let within_friction = |impulse: DVec3| {
            impulse
                .reject_from_normalized(normal)
                .clamp_length_max(self.friction * load)
        };

        // Oppose the motion of the pieces against the patch, as far as the contact can push back.
        let lag = patch_motion.velocity - first.motion.velocity_at(point)
            + second.motion.velocity_at(point);
        let wanted = effective_mass * lag * self.share;
        let mut impulse = within_friction(wanted) + normal * wanted.dot(normal).max(-load);

        // Rolling resistance is the load times the patch's length times a loss factor (Tabor 1955).
        let spin =
            first.motion.spin - second.motion.spin + relative_response(impulse, DVec3::ZERO).spin;
        let roll = spin.reject_from_normalized(normal);
        let mut angular_impulse = DVec3::ZERO;
        if let Some(axis) = roll.try_normalize() {
            let heading = axis.cross(normal);
            let length = (heading.dot(patch.spread() * heading) / load)
                .max(0.0)
                .sqrt();
            // Friction makes them turn about the patch, which is harder than about their centres.
            let slip = relative_response(DVec3::ZERO, axis).velocity;
            let traction = (effective_mass * -slip).reject_from_normalized(normal);
            let inverse_inertia = relative_response(traction, axis)
                .spin
                .dot(axis)
                .max(f64::MIN_POSITIVE);
            let resistance = (self.loss_factor * length * load)
                .min(HOLDING_FACTOR * roll.length() / inverse_inertia);
            impulse -= within_friction(traction * resistance);
            angular_impulse = -axis * resistance;
        }

        // Oppose twisting against the patch too. A patch that spins with them is sliding, and is left alone.
        let twist_lag = (patch_motion.spin - spin).dot(normal);
        let inverse_twist_inertia = relative_response(DVec3::ZERO, normal).spin.dot(normal);
        let radius_squared = trace(patch.spread()) / load;
        let grip = self.friction * load * radius_squared.max(0.0).sqrt();
        if inverse_twist_inertia > 0.0 {
            let wanted = twist_lag * self.share / inverse_twist_inertia;
            angular_impulse += normal * wanted.min(grip).max(-grip);
        }

        first.apply(point, impulse, angular_impulse);
        second.apply(point, -impulse, -angular_impulse);
        Wrench {
            force: impulse,
            torque: angular_impulse,
        }
    }
}
