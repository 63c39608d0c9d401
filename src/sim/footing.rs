//! What damping does where a piece rests on the floor.
//!
//! A bounce or a rock is nearly rigid, so damping the wobble hardly touches it. Its strain is in
//! the flesh above the contact patch, and that flesh's losses reach the piece through the floor.

use glam::{DMat3, DVec3};

use super::rigid::{Moments, RigidMotion};

/// Resistance acts once a frame. To hold a piece still, it must undo more than the roll gained
/// in that frame: merely stopping it would let it creep, and topple after many seconds.
const HOLD: f64 = 1.6;

/// A piece's rigid motion after one frame of those losses. Steady sliding is left alone.
///
/// `patch` has the touching particles, each weighed by the floor's impulse on it in that frame.
pub(super) fn settled(piece: &Moments, patch: &Moments, damping: f64, friction: f64) -> RigidMotion {
    let (motion, foot) = (piece.motion(), patch.motion());
    let (load, arm, inverse_inertia) = (patch.mass, foot.center - motion.center, piece.inverse_inertia());

    // Oppose the motion of the piece against its own foot, as far as the floor can push back.
    let response = |push: DVec3| push / piece.mass + (inverse_inertia * arm.cross(push)).cross(arm);
    let response = DMat3::from_cols(response(DVec3::X), response(DVec3::Y), response(DVec3::Z));
    let wanted = response.try_inverse().unwrap_or(DMat3::ZERO) * (foot.velocity - motion.velocity_at(foot.center));
    let push = (wanted * damping).with_y(0.0).clamp_length_max(friction * load).with_y((wanted.y * damping).max(-load));
    let (velocity, spin) = (motion.velocity + push / piece.mass, motion.spin + inverse_inertia * arm.cross(push));

    // Rolling resistance is the load times the patch's length times a loss factor (Tabor 1955).
    let roll = spin.with_y(0.0);
    let along = |matrix: DMat3, direction: DVec3| direction.dot(matrix * direction);
    let slowing = roll.try_normalize().map_or(DVec3::ZERO, |axis| {
        let length = (along(patch.spread(), axis.cross(DVec3::Y)) / load).max(0.0).sqrt();
        let turn = inverse_inertia * axis;
        // Friction makes it turn about its foot, which is harder than about its centre.
        let torque_share = 1.0 / (1.0 + axis.dot(turn) * piece.mass * arm.y * arm.y);
        let grip = (damping * length * load * torque_share).min(HOLD * roll.length() / axis.dot(turn));
        turn * grip
    });
    let traction = (slowing.cross(DVec3::Y * arm.y)).clamp_length_max(friction * load / piece.mass);
    RigidMotion { velocity: velocity + traction, spin: spin - slowing, ..motion }
}
