//! What a reader finds in a file, before a mesh is built from it.

use crate::error::Result;
use crate::mesh::RawMesh;
use crate::surface::{Corner, Surface};

#[expect(clippy::large_enum_variant, reason = "there is one for a whole file")]
pub(super) enum Contents {
    Cells(Box<RawMesh>),
    Surface(Surface),
}

impl From<RawMesh> for Contents {
    fn from(mesh: RawMesh) -> Self {
        Self::Cells(Box::new(mesh))
    }
}

/// Whether a mesh has faces and no solid cells, as one has that was meshed in two dimensions.
pub(super) fn has_only_faces(mesh: &RawMesh) -> bool {
    !mesh.has_solids() && mesh.skipped_solids == 0 && mesh.faces().next().is_some()
}

/// The faces of a mesh as a model.
pub(super) fn surface_of_faces(mesh: &RawMesh) -> Result<Surface> {
    mesh.check()?;
    let mut surface = Surface::empty();
    surface.check_room(mesh.faces().map(|face| face.len().saturating_sub(2)).sum())?;
    for face in mesh.faces() {
        let corner = |&point: &u32| Corner::at(mesh.points[point as usize]);
        surface.add_polygon(&face.iter().map(corner).collect::<Vec<_>>(), 0);
    }
    surface.warnings.clone_from(&mesh.remarks.warnings);
    surface.checked()
}
