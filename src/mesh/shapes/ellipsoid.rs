//! An ellipsoid with a map of longitude and latitude.

use std::f64::consts::{FRAC_PI_4, PI};

use glam::{DVec3, UVec3};

use super::lattice::{check_size, lattice, wrapped_uvs};
use crate::error::Result;
use crate::mesh::tet_mesh::TetMesh;

/// Builds a ball or an ellipsoid. u goes once around Y from a seam at -Z, and v from pole to pole.
///
/// ```
/// let melon = tetskin::mesh::EllipsoidBuilder::new([0.2, 0.15, 0.15]).cells(8).build()?;
/// assert_eq!(melon.piece_count(), 1);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct EllipsoidBuilder {
    radii: DVec3,
    cells: u32,
}

impl EllipsoidBuilder {
    /// An ellipsoid with these radii, and ten cells across.
    pub fn new(radii: impl Into<DVec3>) -> Self {
        Self {
            radii: radii.into(),
            cells: 10,
        }
    }

    /// How many cells there are across it, rounded up to even.
    pub fn cells(self, across: u32) -> Self {
        Self {
            cells: across.saturating_add(across % 2),
            ..self
        }
    }

    /// Makes the mesh. Fails if a radius or the number of cells is not positive.
    pub fn build(&self) -> Result<TetMesh> {
        check_size(self.radii)?;
        let mut mesh = lattice(UVec3::splat(self.cells), true, |p| {
            cube_to_ball(p) * self.radii
        })?;
        for face in mesh.boundary().collect::<Vec<_>>() {
            let points = mesh
                .face_corners(face)
                .map(|p| mesh.positions[p] / self.radii);
            mesh.set_wedge_uvs(
                face,
                wrapped_uvs(points, |p| 0.5 + p.y.clamp(-1.0, 1.0).asin() / PI),
            );
        }
        Ok(mesh)
    }
}

/// Takes nested cubes to layers that grow rounder outward, with even steps of angle on the last.
fn cube_to_ball(p: DVec3) -> DVec3 {
    /// The inner cubes shrink by this, to leave room for their corners inside the rounder layers.
    const CORE_SCALE: f64 = 0.8;
    let radius = p.abs().max_element();
    if radius == 0.0 {
        return p;
    }
    let round = (p / radius).map(|c| (c * FRAC_PI_4).tan()).normalize() * radius;
    (p * CORE_SCALE).lerp(round, radius)
}
