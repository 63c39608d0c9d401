//! Small functions that several stages share. Positions are in ring space, where the axis is Y.

use glam::{DVec3, Vec3A};

/// Keeps the division finite for a point on the axis.
const MIN_RADIUS: f32 = 1e-20;

/// Hermite's curve: 0 up to `from`, 1 beyond `to`, and level at both.
pub(super) fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let share = if value >= to {
        1.0
    } else {
        ((value - from) / (to - from)).max(0.0)
    };
    share * share * (3.0 - 2.0 * share)
}

/// The distance from the axis.
pub(super) fn radius_of(local: DVec3) -> f64 {
    local.with_y(0.0).length()
}

/// The distance from the axis, and the direction away from it. On the axis, the direction is zero.
#[inline]
pub(super) fn radius_and_direction(at: Vec3A) -> (f32, Vec3A) {
    let flat = at.with_y(0.0);
    let radius = flat.length();
    (radius, flat / radius.max(MIN_RADIUS))
}
