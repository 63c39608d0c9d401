//! A box with a rectangle of the texture, and a colour, for each face.

use glam::{DVec3, UVec3, Vec2, Vec4};

use super::lattice::{check_size, lattice};
use crate::error::Result;
use crate::mesh::geometry::area_vector;
use crate::mesh::tet_mesh::TetMesh;

/// The directions of right and up on each side, seen from outside, in the order +Z, -Z, +X, -X, +Y, -Y.
const SIDES: [(DVec3, DVec3); 6] = [
    (DVec3::X, DVec3::Y),
    (DVec3::NEG_X, DVec3::Y),
    (DVec3::NEG_Z, DVec3::Y),
    (DVec3::Z, DVec3::Y),
    (DVec3::X, DVec3::NEG_Z),
    (DVec3::X, DVec3::Z),
];

/// Builds a box. Its sides come in the order +Z, -Z, +X, -X, +Y, -Y, and have tags 1 to 6.
///
/// ```
/// let mesh = tetskin::mesh::BoxBuilder::new([0.4, 0.1, 0.1]).cells([8, 2, 2]).build()?;
/// assert_eq!(mesh.tet_count(), 6 * 8 * 2 * 2);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct BoxBuilder {
    size: DVec3,
    cells: UVec3,
    face_uv: [[f32; 4]; 6],
    face_colors: Option<[Vec4; 6]>,
}

impl BoxBuilder {
    /// A box of this size, with eight cells along its longest side.
    pub fn new(size: impl Into<DVec3>) -> Self {
        let size = size.into();
        let cells = (size / size.max_element() * 8.0)
            .round()
            .as_uvec3()
            .max(UVec3::ONE);
        Self {
            size,
            cells,
            face_uv: [[0.0, 0.0, 1.0, 1.0]; 6],
            face_colors: None,
        }
    }

    /// How many cells there are along each axis. A cell is six tets.
    pub fn cells(self, cells: impl Into<UVec3>) -> Self {
        Self {
            cells: cells.into(),
            ..self
        }
    }

    /// Each side's part of the texture, as `[left, bottom, right, top]`. The default is all of it.
    pub fn face_uv(self, face_uv: [[f32; 4]; 6]) -> Self {
        Self { face_uv, ..self }
    }

    /// Each side's colour, in linear RGBA. It multiplies the texture.
    pub fn face_colors(self, colors: [impl Into<Vec4>; 6]) -> Self {
        Self {
            face_colors: Some(colors.map(Into::into)),
            ..self
        }
    }

    /// Makes the mesh. Fails if a size or a number of cells is not positive.
    pub fn build(&self) -> Result<TetMesh> {
        check_size(self.size)?;
        let mut mesh = lattice(self.cells, false, |p| p * self.size / 2.0)?;
        for face in mesh.boundary().collect::<Vec<_>>() {
            let points = mesh
                .face_corners(face)
                .map(|p| mesh.positions[p] / self.size);
            let normal = area_vector(points).normalize();
            let Some(side) = SIDES
                .iter()
                .position(|(right, up)| right.cross(*up).dot(normal) > 0.5)
            else {
                continue;
            };
            let (right, up) = SIDES[side];
            let [left, bottom, right_edge, top] = self.face_uv[side];
            let low = Vec2::new(left, bottom);
            let high = Vec2::new(right_edge, top);
            let on_side = |p: DVec3| Vec2::new(p.dot(right) as f32, p.dot(up) as f32) + 0.5;
            let data = mesh.face_data_mut(face);
            data.uvs = Some(points.map(|p| low + (high - low) * on_side(p)));
            data.colors = self.face_colors.map(|colors| [colors[side]; 3]);
            data.tag = side as i32 + 1;
        }
        Ok(mesh)
    }
}
