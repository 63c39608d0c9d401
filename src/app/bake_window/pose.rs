//! Where a body has got to, as if it were rigid.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::Body;

/// The rigid motion that best takes the rest shape to the present one. The turn is refined from the last
/// frame's (Müller et al. 2016).
pub(super) fn of(body: &Body, turn: &mut DQuat) -> DAffine3 {
    let (center, rest) = (body.center_of_mass(), body.mesh().positions());
    let (mut rest_center, mut fit) = (DVec3::ZERO, DMat3::ZERO);
    for particle in body.mesh().particles() {
        let (mass, rest) = (body.masses()[particle], rest[particle]);
        let arm = (body.positions()[particle] - center) * mass;
        rest_center += rest * mass;
        fit += DMat3::from_cols(arm * rest.x, arm * rest.y, arm * rest.z);
    }
    for _ in 0..30 {
        let axes = DMat3::from_quat(*turn);
        let torque: DVec3 = (0..3).map(|i| axes.col(i).cross(fit.col(i))).sum();
        let weight: f64 = (0..3).map(|i| axes.col(i).dot(fit.col(i))).sum();
        *turn = (DQuat::from_scaled_axis((torque / (weight.abs() + 1e-30)).clamp_length_max(1.0))
            * *turn)
            .normalize();
    }
    DAffine3::from_rotation_translation(
        *turn,
        center - *turn * rest_center / body.mass().max(f64::MIN_POSITIVE),
    )
}
