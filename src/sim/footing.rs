//! What damping does where a piece rests on something.
//!
//! A bounce or a rock is nearly rigid, so damping the wobble hardly touches it. Its strain is in
//! the flesh about the contact patch, and that flesh's losses reach the piece through the contact.

use glam::{DMat3, DVec3};

use super::rigid::{Moments, RigidMotion};

/// Resistance acts once a frame. To hold a piece still, it must undo more than the roll gained
/// in that frame: merely stopping it would let it creep, and topple after many seconds.
const HOLD: f64 = 1.6;

/// A rigid motion that impulses can change.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mover {
    pub motion: RigidMotion,
    inverse_mass: f64,
    inverse_inertia: DMat3,
}

impl Mover {
    pub fn free(piece: &Moments) -> Self {
        Self {
            motion: piece.motion(),
            inverse_mass: piece.mass.recip(),
            inverse_inertia: piece.inverse_inertia(),
        }
    }

    pub fn driven(motion: RigidMotion) -> Self {
        Self {
            motion,
            inverse_mass: 0.0,
            inverse_inertia: DMat3::ZERO,
        }
    }

    /// The change of velocity at a point, and of spin.
    fn response(&self, point: DVec3, push: DVec3, twist: DVec3) -> [DVec3; 2] {
        let arm = point - self.motion.center;
        let spin = self.inverse_inertia * (arm.cross(push) + twist);
        [push * self.inverse_mass + spin.cross(arm), spin]
    }

    fn apply(&mut self, point: DVec3, push: DVec3, twist: DVec3) {
        self.motion.spin += self.response(point, push, twist)[1];
        self.motion.velocity += push * self.inverse_mass;
    }
}

/// Applies one frame of those losses to both, and gives the impulse on the first. Steady sliding is left alone.
///
/// `patch` has the touching points with their relative velocities, each weighed by its impulse along `up`.
pub(super) fn settle(
    movers: &mut [Mover; 2],
    patch: &Moments,
    up: DVec3,
    damping: f64,
    friction: f64,
) -> DVec3 {
    let (load, foot, both) = (patch.mass, patch.motion(), *movers);
    let response = |push: DVec3, twist: DVec3| {
        let [ours, theirs] = both.map(|mover| mover.response(foot.center, push, twist));
        [ours[0] + theirs[0], ours[1] + theirs[1]]
    };
    let [x, y, z] = DVec3::AXES.map(|axis| response(axis, DVec3::ZERO)[0]);
    let Some(mass) = DMat3::from_cols(x, y, z)
        .try_inverse()
        .filter(DMat3::is_finite)
    else {
        return DVec3::ZERO;
    };
    let within_grip = |push: DVec3| {
        push.reject_from_normalized(up)
            .clamp_length_max(friction * load)
    };

    // Oppose the motion of the pieces against their own feet, as far as the contact can push back.
    let [ours, theirs] = both.map(|mover| mover.motion);
    let wanted = mass
        * (foot.velocity - ours.velocity_at(foot.center) + theirs.velocity_at(foot.center))
        * damping;
    let mut push = within_grip(wanted) + up * wanted.dot(up).max(-load);

    // Rolling resistance is the load times the patch's length times a loss factor (Tabor 1955).
    let roll =
        (ours.spin - theirs.spin + response(push, DVec3::ZERO)[1]).reject_from_normalized(up);
    let mut twist = DVec3::ZERO;
    if let Some(axis) = roll.try_normalize() {
        let length = (axis.cross(up).dot(patch.spread() * axis.cross(up)) / load)
            .max(0.0)
            .sqrt();
        // Friction makes them turn about the foot, which is harder than about their centres.
        let traction = (mass * -response(DVec3::ZERO, axis)[0]).reject_from_normalized(up);
        let ease = response(traction, axis)[1].dot(axis).max(f64::MIN_POSITIVE);
        let grip = (damping * length * load).min(HOLD * roll.length() / ease);
        (push, twist) = (push - within_grip(traction * grip), -axis * grip);
    }
    movers[0].apply(foot.center, push, twist);
    movers[1].apply(foot.center, -push, -twist);
    push
}
