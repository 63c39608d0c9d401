//! How well shaped a tet is.

use glam::DVec3;

/// A flip or a move must multiply the worst quality by this, or changes could go round in circles.
pub(super) const MIN_GAIN: f64 = 1.01;

/// The least sine of its six dihedral angles, so angles near 180 degrees count as those near 0 do.
/// A needle has good angles, so it is also held to its volume over its edges cubed. Negative if inverted.
#[inline]
pub(super) fn quality([a, b, c, d]: [DVec3; 4]) -> f64 {
    /// A regular tet scores this on volume, which is more than it can on angles.
    const VOLUME_WEIGHT: f64 = 1.4;
    let ab = b - a;
    let ac = c - a;
    let ad = d - a;
    // These are twice the area vectors of the faces opposite b, c and d. `volume` is six times the tet's.
    let nb = ac.cross(ad);
    let nc = ad.cross(ab);
    let nd = ab.cross(ac);
    let volume = ab.dot(nb);
    if volume <= 0.0 {
        return -1.0;
    }
    // At an edge between faces of areas A and B, sin = 6 V × edge / (2 A × 2 B). All is squared here, and
    // put over the product of all four faces, so each edge is multiplied by the two that it is not on.
    let [fa, fb, fc, fd] = [nb + nc + nd, nb, nc, nd].map(DVec3::length_squared);
    let edges = [ab, ac, ad, ac - ab, ad - ab, ad - ac].map(DVec3::length_squared);
    let others = [fa * fb, fa * fc, fa * fd, fb * fc, fb * fd, fc * fd];
    let least = (0..6)
        .map(|i| edges[i] * others[i])
        .fold(f64::INFINITY, |a, b| if b < a { b } else { a });
    let mean_edge = edges.iter().sum::<f64>() / 6.0;
    let by_volume = 2.0 * VOLUME_WEIGHT * VOLUME_WEIGHT / (mean_edge * mean_edge * mean_edge);
    volume * (least / (fa * fb * fc * fd)).min(by_volume).sqrt()
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::mesh::geometry::min_dihedral;

    #[test]
    fn a_flat_tet_scores_the_sine_of_its_worst_angle() {
        let tet = [
            dvec3(0.0, 0.0, 0.0),
            dvec3(1.0, 0.0, 0.0),
            dvec3(0.4, 1.0, 0.0),
            dvec3(0.5, 0.9, 0.1),
        ];
        assert!((quality(tet) - min_dihedral(tet).to_radians().sin()).abs() < 1e-12);
    }
}
