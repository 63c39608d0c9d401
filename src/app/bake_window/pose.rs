//! Where a body has got to, as if it were rigid.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::sim::Body;

/// Later frames start from a good guess, but the first may have a long way to turn.
const ITERATIONS: usize = 30;

/// The rigid motion that best takes the rest shape to the present one. `turn` is the last frame's
/// rotation, and is updated.
pub(super) fn of(body: &Body, turn: &mut DQuat) -> DAffine3 {
    let center = body.center_of_mass();
    let mut rest_moment = DVec3::ZERO;
    let mut covariance = DMat3::ZERO;
    for particle in body.mesh().particles() {
        let mass = body.masses()[particle];
        let rest = body.mesh().positions()[particle];
        let arm = (body.positions()[particle] - center) * mass;
        rest_moment += rest * mass;
        covariance += DMat3::from_cols(arm * rest.x, arm * rest.y, arm * rest.z);
    }
    *turn = extract_rotation(covariance, *turn);
    let translation = center - *turn * rest_moment / body.mass().max(f64::MIN_POSITIVE);
    DAffine3::from_rotation_translation(*turn, translation)
}

/// The rotational part of a matrix, refined from a guess (Müller et al. 2016).
fn extract_rotation(matrix: DMat3, mut turn: DQuat) -> DQuat {
    for _ in 0..ITERATIONS {
        let axes = DMat3::from_quat(turn);
        let torque: DVec3 = (0..3).map(|i| axes.col(i).cross(matrix.col(i))).sum();
        let weight: f64 = (0..3).map(|i| axes.col(i).dot(matrix.col(i))).sum();
        let step = (torque / (weight.abs() + 1e-30)).clamp_length_max(1.0);
        turn = (DQuat::from_scaled_axis(step) * turn).normalize();
    }
    turn
}
