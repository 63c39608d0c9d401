//! A cylinder with an image wrapped once around it.

use std::f64::consts::FRAC_PI_4;

use glam::{DVec3, UVec3, Vec2, dvec3};

use super::lattice::{check_size, lattice, wrapped_uvs};
use crate::error::Result;
use crate::mesh::geometry::area_vector;
use crate::mesh::tags::Tag;
use crate::mesh::tet_mesh::TetMesh;

const SIDE_TAG: Tag = 1;
const TOP_TAG: Tag = 2;
const BOTTOM_TAG: Tag = 3;

/// Builds a cylinder along Y. Its side, top and bottom have tags 1, 2 and 3.
///
/// The image's middle faces +Z. At -Z, the same particles have wedges with u = 0 and with u = 1.
/// Each cap shows the disc in the middle of the image.
///
/// ```
/// let limb = tetskin::mesh::CylinderBuilder::new(0.05, 0.3).cells(6, 18).build()?;
/// assert!((limb.bounds().size().y - 0.3).abs() < 1e-9);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct CylinderBuilder {
    radius: f64,
    height: f64,
    cells: UVec3,
}

impl CylinderBuilder {
    /// A cylinder with eight cells across, and about as tall as they are wide.
    pub fn new(radius: f64, height: f64) -> Self {
        let along = (4.0 * height / radius).round().clamp(1.0, 256.0) as u32;
        Self {
            radius,
            height,
            cells: UVec3::ONE,
        }
        .cells(8, along)
    }

    /// How many cells there are across its diameter (rounded up to even) and along its axis.
    pub fn cells(self, across: u32, along: u32) -> Self {
        let across = across.saturating_add(across % 2);
        Self {
            cells: UVec3::new(across, along, across),
            ..self
        }
    }

    /// Makes the mesh. Fails if a size or a number of cells is not positive.
    pub fn build(&self) -> Result<TetMesh> {
        let half = dvec3(self.radius, self.height / 2.0, self.radius);
        check_size(half * 2.0)?;
        let mut mesh = lattice(self.cells, true, |p| square_to_disc(p) * half)?;
        for face in mesh.boundary().collect::<Vec<_>>() {
            let points = mesh.face_corners(face).map(|p| mesh.positions[p] / half);
            let up = area_vector(points).normalize().y;
            let data = mesh.face_data_mut(face);
            if up.abs() < 0.5 {
                data.uvs = Some(wrapped_uvs(points, |p| 0.5 + p.y / 2.0));
                data.tag = SIDE_TAG;
            } else {
                let on_disc = |p: DVec3| Vec2::new(p.x as f32, (-p.z * up) as f32) / 2.0 + 0.5;
                data.uvs = Some(points.map(on_disc));
                data.tag = if up > 0.0 { TOP_TAG } else { BOTTOM_TAG };
            }
        }
        Ok(mesh)
    }
}

/// Takes squares about the Y axis to circles, with even steps of angle (Shirley and Chiu 1997).
fn square_to_disc(p: DVec3) -> DVec3 {
    let ring = |major: f64, minor: f64| {
        let angle = if major == 0.0 {
            0.0
        } else {
            FRAC_PI_4 * minor / major
        };
        (major * angle.cos(), major * angle.sin())
    };
    if p.x.abs() > p.z.abs() {
        let (x, z) = ring(p.x, p.z);
        dvec3(x, p.y, z)
    } else {
        let (z, x) = ring(p.z, p.x);
        dvec3(x, p.y, z)
    }
}
