//! The rigid motion that best takes some points from rest to where they are (Horn 1987).

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4, dvec4};

/// Each point is a weight, its place at rest, and its place now.
pub(crate) fn rigid_fit(points: impl Iterator<Item = (f64, DVec3, DVec3)> + Clone) -> DAffine3 {
    let sums =
        |sum: (f64, DVec3, DVec3), (w, rest, now)| (sum.0 + w, sum.1 + rest * w, sum.2 + now * w);
    let (total, rest_sum, now_sum) = points.clone().fold((0.0, DVec3::ZERO, DVec3::ZERO), sums);
    let (from, to) = (rest_sum / total, now_sum / total);
    let moment = |(weight, rest, now): (f64, DVec3, DVec3)| {
        let (rest, now) = ((rest - from) * weight, now - to);
        DMat3::from_cols(now * rest.x, now * rest.y, now * rest.z)
    };
    let DMat3 {
        x_axis: x,
        y_axis: y,
        z_axis: z,
    } = points.map(moment).sum();

    // The rotation is this matrix's top eigenvector. A shift makes that the largest, and squaring finds it.
    let mut matrix = DMat4::from_cols(
        dvec4(x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y),
        dvec4(x.y + y.x, y.y - x.x - z.z, y.z + z.y, z.x - x.z),
        dvec4(z.x + x.z, y.z + z.y, z.z - x.x - y.y, x.y - y.x),
        dvec4(y.z - z.y, z.x - x.z, x.y - y.x, x.x + y.y + z.z),
    );
    let diagonal = |m: DMat4| DVec4::new(m.x_axis.x, m.y_axis.y, m.z_axis.z, m.w_axis.w);
    matrix += DMat4::IDENTITY * (x.length() + y.length() + z.length());
    for _ in 0..20 {
        matrix /= diagonal(matrix).element_sum();
        matrix *= matrix;
    }
    let rotation = matrix
        .col(diagonal(matrix).max_position())
        .try_normalize()
        .map_or(DQuat::IDENTITY, DQuat::from_vec4);
    Some(DAffine3::from_rotation_translation(
        rotation,
        to - rotation * from,
    ))
    .filter(DAffine3::is_finite)
    .unwrap_or_default()
}
