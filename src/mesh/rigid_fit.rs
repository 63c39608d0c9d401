//! The rigid motion that best takes some points from rest to where they are (Horn 1987).

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4, dvec4};

/// Squaring the matrix this often raises it to a power of about a million, which leaves only its top eigenvector.
const SQUARINGS: usize = 20;

/// One point's positions at rest and now, and how much it counts in the fit.
pub(crate) struct Correspondence {
    pub weight: f64,
    pub rest: DVec3,
    pub now: DVec3,
}

/// The rigid motion with the least weighted, squared error. Gives the identity if the fit is not finite.
pub(crate) fn rigid_fit(points: impl Iterator<Item = Correspondence> + Clone) -> DAffine3 {
    let mut total_weight = 0.0;
    let mut rest_sum = DVec3::ZERO;
    let mut now_sum = DVec3::ZERO;
    for Correspondence { weight, rest, now } in points.clone() {
        total_weight += weight;
        rest_sum += rest * weight;
        now_sum += now * weight;
    }
    let rest_center = rest_sum / total_weight;
    let now_center = now_sum / total_weight;

    let outer_product = |point: Correspondence| {
        let rest = (point.rest - rest_center) * point.weight;
        let now = point.now - now_center;
        DMat3::from_cols(now * rest.x, now * rest.y, now * rest.z)
    };
    let rotation = best_rotation(points.map(outer_product).sum());
    let motion = DAffine3::from_rotation_translation(rotation, now_center - rotation * rest_center);
    if motion.is_finite() {
        motion
    } else {
        DAffine3::IDENTITY
    }
}

/// The rotation that best aligns two sets of points, given their cross-covariance.
pub(crate) fn best_rotation(covariance: DMat3) -> DQuat {
    let DMat3 {
        x_axis: x,
        y_axis: y,
        z_axis: z,
    } = covariance;

    // The quaternion is the eigenvector of this matrix's greatest eigenvalue. Shifting the eigenvalues up makes
    // that one the largest in magnitude too, so that repeated squaring finds it.
    let mut matrix = DMat4::from_cols(
        dvec4(x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y),
        dvec4(x.y + y.x, y.y - x.x - z.z, y.z + z.y, z.x - x.z),
        dvec4(z.x + x.z, y.z + z.y, z.z - x.x - y.y, x.y - y.x),
        dvec4(y.z - z.y, z.x - x.z, x.y - y.x, x.x + y.y + z.z),
    );
    let diagonal = |m: DMat4| DVec4::new(m.x_axis.x, m.y_axis.y, m.z_axis.z, m.w_axis.w);
    matrix += DMat4::IDENTITY * (x.length() + y.length() + z.length());
    for _ in 0..SQUARINGS {
        matrix /= diagonal(matrix).element_sum();
        matrix *= matrix;
    }
    matrix
        .col(diagonal(matrix).max_position())
        .try_normalize()
        .map_or(DQuat::IDENTITY, DQuat::from_vec4)
}
