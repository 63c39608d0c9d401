//! Casting a ray at a body's skin as it is now.

use glam::DVec3;

use super::state::Body;
use crate::mesh::FaceId;
use crate::mesh::geometry::{area_vector, ray_triangle};

/// A half-line.
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut body = Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?;
/// let hit = body.raycast(Ray { origin: DVec3::new(0.01, 1.0, 0.02), direction: -DVec3::Y }).unwrap();
/// assert!((hit.distance - 0.9).abs() < 1e-9);
/// body.apply_impulse(hit.point, 0.05, -hit.normal);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Where it goes. Its length does not matter.
    pub direction: DVec3,
}

/// Where a [`Ray`] first meets a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// From the ray's origin, in metres.
    pub distance: f64,
    /// The point on the skin.
    pub point: DVec3,
    /// The face's outward normal.
    pub normal: DVec3,
    /// The face that was hit.
    pub face: FaceId,
    /// The point's weights on [`TetMesh::face_corners`](crate::TetMesh::face_corners).
    pub weights: [f64; 3],
}

impl Body {
    /// The nearest point of the skin along a ray, from either side.
    pub fn raycast(&self, ray: Ray) -> Option<Hit> {
        let direction = ray.direction.try_normalize()?;
        let hit = |face| {
            let triangle = self
                .mesh
                .face_corners(face)
                .map(|particle| self.positions()[particle]);
            let (distance, weights) = ray_triangle(ray.origin, direction, triangle)?;
            let point = ray.origin + direction * distance;
            let normal = area_vector(triangle).normalize_or_zero();
            Some(Hit {
                distance,
                point,
                normal,
                face,
                weights,
            })
        };
        self.mesh
            .boundary()
            .filter_map(hit)
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}
