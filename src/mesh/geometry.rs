//! Measures of tets, triangles and boxes, over plain points.

use std::ops::{Add, Mul};

use glam::{DAffine3, DMat3, DVec3, Mat3A, Vec2, Vec3, Vec3A};

/// The corners at the ends of a tet's six edges.
pub(crate) const TET_EDGES: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];

/// Turning by this between directions spreads them evenly, however many there are.
pub(crate) const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
/// Below this [`quality`], single precision cannot tell a tet's volume from zero.
const FLAT_QUALITY: f64 = 1e-5;

/// An axis-aligned box.
///
/// ```
/// use tetskin::{glam::DVec3, mesh::Bounds};
///
/// let bounds = Bounds::around([DVec3::ZERO, DVec3::new(2.0, 4.0, 6.0)]);
/// assert_eq!(bounds.center(), DVec3::new(1.0, 2.0, 3.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The smallest box around the points. With none, it contains nothing and has no size.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        let empty = Self {
            min: DVec3::INFINITY,
            max: DVec3::NEG_INFINITY,
        };
        points.into_iter().fold(empty, |b, p| Self {
            min: b.min.min(p),
            max: b.max.max(p),
        })
    }

    /// The lengths of its sides.
    pub fn size(&self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }

    /// Its middle, or the origin if it is empty.
    pub fn center(&self) -> DVec3 {
        if self.min.x <= self.max.x {
            self.min.midpoint(self.max)
        } else {
            DVec3::ZERO
        }
    }

    /// Whether the point is inside or on a side.
    pub fn contains(&self, point: DVec3) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    /// The box around this one, once that has been moved.
    pub(crate) fn transformed(&self, transform: DAffine3) -> Self {
        let corner = |bits: u8| {
            DVec3::select(
                [1, 2, 4].map(|bit| bits & bit == 0).into(),
                self.min,
                self.max,
            )
        };
        Self::around((0..8).map(|bits| transform.transform_point3(corner(bits))))
    }

    /// Whether the boxes overlap or touch.
    pub(crate) fn meets(&self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub(crate) fn grown(&self, margin: f64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }
}

/// A box about the origin, anticlockwise from outside.
pub(crate) fn box_triangles(size: DVec3) -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::with_capacity(12);
    for axis in 0..3 {
        let half_side = |turn: usize| DVec3::AXES[(axis + turn) % 3] * size / 2.0;
        for sign in [1.0, -1.0] {
            let out = half_side(0) * sign;
            let u = half_side(1) * sign;
            let v = half_side(2);
            triangles.push([out - u - v, out + u - v, out + u + v]);
            triangles.push([out - u - v, out + u + v, out - u + v]);
        }
    }
    triangles
}

/// The corners' weights at a point, or `None` if the tet has no volume.
pub(crate) fn tet_weights(point: DVec3, tet: [DVec3; 4]) -> Option<[f64; 4]> {
    let local = edge_matrix(tet).try_inverse()? * (point - tet[0]);
    let [x, y, z] = local.to_array();
    Some([1.0 - x - y - z, x, y, z])
}

#[inline]
pub(crate) fn trace(matrix: DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// The edges from the first corner, as columns.
#[inline]
pub(crate) fn edge_matrix([a, b, c, d]: [DVec3; 4]) -> DMat3 {
    DMat3::from_cols(b - a, c - a, d - a)
}

#[inline]
pub(crate) fn signed_volume(tet: [DVec3; 4]) -> f64 {
    edge_matrix(tet).determinant() / 6.0
}

pub(crate) fn mean<const N: usize>(points: [DVec3; N]) -> DVec3 {
    points.into_iter().sum::<DVec3>() / N as f64
}

/// The root mean square of the six edges' lengths.
#[inline]
pub(crate) fn rms_edge(tet: [DVec3; 4]) -> f64 {
    mean_square_edge(tet).sqrt()
}

#[inline]
fn mean_square_edge([a, b, c, d]: [DVec3; 4]) -> f64 {
    let edges = [b - a, c - a, d - a, c - b, d - b, d - c];
    edges.iter().map(|edge| edge.length_squared()).sum::<f64>() / 6.0
}

/// Volume over that of the regular tet with the same RMS edge: 1 at best, negative if inverted.
#[inline]
pub(crate) fn quality(tet: [DVec3; 4]) -> f64 {
    let edge = rms_edge(tet);
    if edge > 0.0 {
        signed_volume(tet) * 72f64.sqrt() / (edge * edge * edge)
    } else {
        0.0
    }
}

/// Three times the volume over the root of the faces' squared areas: half the height of a regular tet,
/// and negative if inverted. A tet's fastest vibration goes as its inverse.
#[inline]
pub(crate) fn thickness([a, b, c, d]: [DVec3; 4]) -> f64 {
    let areas = [[a, c, d], [a, d, b], [a, b, c]].map(area_vector);
    let last = areas[0] + areas[1] + areas[2];
    let squares: f64 = areas.iter().map(|area| area.length_squared()).sum();
    let norm = (squares + last.length_squared()).sqrt();
    (b - a).dot(areas[0]) / norm.max(f64::MIN_POSITIVE)
}

/// Whether the tet is too thin for single precision to tell its volume from zero.
#[inline]
pub(crate) fn is_flat(tet: [DVec3; 4]) -> bool {
    // This compares the square of its quality, which needs no root.
    let volume = signed_volume(tet);
    72.0 * volume * volume <= FLAT_QUALITY * FLAT_QUALITY * mean_square_edge(tet).powi(3)
}

/// Twice the triangle's area, along its normal.
#[inline]
pub(crate) fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The smallest angle between two faces, in degrees.
pub(crate) fn min_dihedral(tet: [DVec3; 4]) -> f64 {
    let angle = |edge: usize| {
        let [i, j] = TET_EDGES[edge];
        // Opposite edges are at mirrored places in the list.
        let [k, l] = TET_EDGES[5 - edge];
        let m = area_vector([tet[i], tet[j], tet[k]]);
        let n = area_vector([tet[i], tet[j], tet[l]]);
        m.cross(n).length().atan2(m.dot(n))
    };
    (0..TET_EDGES.len())
        .map(angle)
        .fold(f64::INFINITY, f64::min)
        .to_degrees()
}

/// How many times `direction` it is from `origin` to the triangle, from either side
/// (Möller and Trumbore 1997), and the corners' weights there.
pub(crate) fn ray_triangle(
    origin: DVec3,
    direction: DVec3,
    [a, b, c]: [DVec3; 3],
) -> Option<(f64, [f64; 3])> {
    // Without slack, a ray along an edge can miss both of its triangles.
    const SLACK: f64 = 1e-9;
    let across = direction.cross(c - a);
    let offset = origin - a;
    let scale = (b - a).dot(across).recip();
    let up = offset.cross(b - a);
    let v = offset.dot(across) * scale;
    let w = direction.dot(up) * scale;
    let distance = (c - a).dot(up) * scale;
    let weights = [1.0 - v - w, v, w];
    // A ray in the triangle's plane gives weights made of rounding.
    let is_parallel =
        SLACK * direction.length() * b.distance(a) * c.distance(a) * scale.abs() > 1.0;
    (!is_parallel && distance >= 0.0 && weights.iter().all(|&w| w >= -SLACK))
        .then_some((distance, weights))
}

/// The corners' weights at the foot of `point` on the triangle's plane.
pub(crate) fn triangle_weights(point: DVec3, [a, b, c]: [DVec3; 3]) -> [f64; 3] {
    let normal = area_vector([a, b, c]);
    [[b, c], [c, a], [a, b]]
        .map(|[p, q]| area_vector([point, p, q]).dot(normal) / normal.length_squared())
}

#[inline]
pub(crate) fn closest_on_segment(point: DVec3, [a, b]: [DVec3; 2]) -> DVec3 {
    let share = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
    a.lerp(b, share.clamp(0.0, 1.0))
}

pub(crate) fn closest_on_triangle(point: DVec3, triangle: [DVec3; 3]) -> DVec3 {
    blend(triangle, closest_weights(point, triangle))
}

/// The corners' weights at the triangle's closest point. It may have no area.
#[inline]
pub(crate) fn closest_weights(point: DVec3, [a, b, c]: [DVec3; 3]) -> [f64; 3] {
    /// Below this squared sine of the angle at `a`, the triangle is treated as its three edges.
    const MIN_SINE_SQUARED: f64 = 1e-14;
    let to_b = b - a;
    let to_c = c - a;
    let to_point = point - a;
    // Each of these is the dot product of two of those vectors.
    let bb = to_b.length_squared();
    let bc = to_b.dot(to_c);
    let cc = to_c.length_squared();
    let pb = to_point.dot(to_b);
    let pc = to_point.dot(to_c);

    // Project onto the plane. `v` and `w` are the weights of `b` and `c`, times `area`.
    let area = bb * cc - bc * bc;
    let v = pb * cc - pc * bc;
    let w = pc * bb - pb * bc;
    if v >= 0.0 && w >= 0.0 && v + w <= area && area > MIN_SINE_SQUARED * bb * cc {
        return [1.0 - (v + w) / area, v / area, w / area];
    }

    // The projection is outside, so take the nearest of the closest points on the three edges.
    let share = |foot: f64, length: f64| {
        if foot <= 0.0 {
            0.0
        } else if foot >= length {
            1.0
        } else {
            foot / length
        }
    };
    let on_ab = [share(pb, bb), 0.0];
    let on_ac = [0.0, share(pc, cc)];
    let t = share(pc - pb + bb - bc, bb - 2.0 * bc + cc);
    let on_bc = [1.0 - t, t];
    // This is the squared distance from the point, less that of `a`.
    let cost = |[v, w]: [f64; 2]| v * (v * bb + 2.0 * (w * bc - pb)) + w * (w * cc - 2.0 * pc);
    let nearer = |p, q| if cost(p) <= cost(q) { p } else { q };
    let [v, w] = nearer(nearer(on_ab, on_ac), on_bc);
    [1.0 - v - w, v, w]
}

/// The point of a triangle at which its corners have these weights.
#[inline]
pub(crate) fn blend([a, b, c]: [DVec3; 3], [u, v, w]: [f64; 3]) -> DVec3 {
    a * u + b * v + c * w
}

/// [`blend`], for UVs, normals and colours.
#[inline]
pub(crate) fn mix<T: Mul<f32, Output = T> + Add<Output = T>>(
    [a, b, c]: [T; 3],
    [u, v, w]: [f64; 3],
) -> T {
    a * u as f32 + b * v as f32 + c * w as f32
}

/// How to make a triangle's tangent, the direction in which u grows. x and y are the weights of the
/// two edges from its first corner. z is the sign that makes normal × tangent point along v.
pub(crate) fn tangent_mix([a, b, c]: [Vec2; 3]) -> Vec3 {
    let area = (b - a).perp_dot(c - a);
    if area == 0.0 {
        Vec3::new(1.0, 0.0, 1.0)
    } else {
        Vec3::new((c - a).y, -(b - a).y, area.abs()) / area
    }
}

/// How a texture lies on a triangle.
pub(crate) struct Tangent {
    /// The unit direction in which u grows.
    pub direction: Vec3A,
    /// 1 if v grows along normal × direction, and -1 if it grows the other way.
    pub handedness: f32,
}

/// The tangent of a triangle with these corners and UVs.
pub(crate) fn tangent([a, b, c]: [DVec3; 3], uvs: [Vec2; 3]) -> Tangent {
    let mix = tangent_mix(uvs).as_dvec3();
    let along_u = (b - a) * mix.x + (c - a) * mix.y;
    Tangent {
        direction: along_u.normalize_or(DVec3::X).as_vec3a(),
        handedness: mix.z as f32,
    }
}

/// A triangle's own orthonormal axes, as columns: its tangent, normal × tangent, and its normal.
pub(crate) fn face_axes(corners: [DVec3; 3], uvs: [Vec2; 3]) -> Mat3A {
    let along = tangent(corners, uvs).direction;
    let normal = area_vector(corners).normalize_or(DVec3::Y).as_vec3a();
    Mat3A::from_cols(along, normal.cross(along), normal)
}

/// The unit direction that a symmetric, positive matrix stretches most, by repeated squaring.
pub(crate) fn largest_eigenvector(mut m: DMat3) -> DVec3 {
    /// This gives the 1024th power, in which a lead of 1% has become a factor of over 20,000.
    const SQUARINGS: usize = 10;
    for _ in 0..SQUARINGS {
        // Dividing by the trace keeps the entries in range.
        m = m * m / trace(m).powi(2);
    }
    m.col(DVec3::new(m.x_axis.x, m.y_axis.y, m.z_axis.z).max_position())
        .normalize_or(DVec3::X)
}

/// The largest eigenvalue of a symmetric matrix, in closed form (Smith 1961).
pub(crate) fn largest_eigenvalue(m: DMat3) -> f64 {
    let third = trace(m) / 3.0;
    let deviator = m - DMat3::IDENTITY * third;
    let spread = (deviator.to_cols_array().iter().map(|e| e * e).sum::<f64>() / 6.0).sqrt();
    // A multiple of the identity has no deviator to divide by.
    if spread <= 1e-12 * third.abs() {
        return third;
    }
    let cosine = ((deviator / spread).determinant() / 2.0).clamp(-1.0, 1.0);
    third + 2.0 * spread * (cosine.acos() / 3.0).cos()
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::dvec3;

    #[test]
    fn a_regular_tet_has_the_textbook_measures() {
        let tet = [
            dvec3(1., 1., 1.),
            dvec3(1., -1., -1.),
            dvec3(-1., -1., 1.),
            dvec3(-1., 1., -1.),
        ];
        assert!((signed_volume(tet) - 8.0 / 3.0).abs() < 1e-12);
        assert!((quality(tet) - 1.0).abs() < 1e-12);
        assert!((min_dihedral(tet) - (1f64 / 3.0).acos().to_degrees()).abs() < 1e-9);
    }

    #[test]
    fn the_largest_eigenvalue_survives_a_rotation() {
        let turn = DMat3::from_axis_angle(dvec3(1., 2., 3.).normalize(), 0.7);
        for values in [
            dvec3(5., 2., 1.),
            dvec3(3., 3., 3.),
            dvec3(0., 4., 4.),
            DVec3::ZERO,
        ] {
            let m = turn * DMat3::from_diagonal(values) * turn.transpose();
            assert!((largest_eigenvalue(m) - values.max_element()).abs() < 1e-6);
        }
    }
}
