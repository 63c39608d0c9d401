//! Rotations as users give them: degrees about X, then Y, then Z.

use glam::{DAffine3, DQuat, DVec3, EulerRot};

/// Scales, then turns about X, Y and Z by these degrees, then moves.
pub(crate) fn placement(scale: f64, rotation: DVec3, position: DVec3) -> DAffine3 {
    let radians = rotation.map(f64::to_radians);
    let turn = DAffine3::from_rotation_z(radians.z)
        * DAffine3::from_rotation_y(radians.y)
        * DAffine3::from_rotation_x(radians.x);
    DAffine3::from_translation(position) * turn * DAffine3::from_scale(DVec3::splat(scale))
}

/// The rotation about X, Y and then Z by these degrees.
pub(crate) fn turn(rotation: DVec3) -> DQuat {
    DQuat::from_mat3(&placement(1.0, rotation, DVec3::ZERO).matrix3)
}

/// The inverse of [`turn`].
pub(crate) fn degrees_of(rotation: DQuat) -> DVec3 {
    let (z, y, x) = rotation.to_euler(EulerRot::ZYX);
    // Adding zero turns -0 into 0, which reads better in a file or a panel.
    DVec3::new(x, y, z).map(f64::to_degrees) + 0.0
}
