//! Telling whether a dataset is a tet mesh or a surface model.

use super::cell_types::CellType;
use super::piece::Piece;
use super::{surface, tets};
use crate::error::{Error, Result};
use crate::io::contents::Contents;
use crate::io::text::quoted;
use crate::mesh::TagName;

/// Both of Slicer's spaces, LPS and RAS, are right-handed and have Z toward the head.
pub(crate) const SLICER_HINT: &str = "3D Slicer saves in millimetres, with Z toward the head: \
    give its body `scale = 0.001` and `up = \"z\"` in a scene file";

/// What either of VTK's formats holds.
#[derive(Default)]
pub(super) struct Dataset {
    pub pieces: Vec<Piece>,
    pub tag_names: Vec<TagName>,
    /// Whether it names its `SPACE`, as 3D Slicer's files do.
    pub is_from_slicer: bool,
}

impl Dataset {
    pub fn into_contents(self) -> Result<Contents> {
        let of_pieces = self
            .pieces
            .iter()
            .flat_map(|piece| &piece.attributes.warnings);
        let mut warnings: Vec<_> = of_pieces.cloned().collect();
        let mut kinds = self.pieces.iter().flat_map(Piece::cell_types);
        let has_faces = kinds.clone().any(|kind| kind != CellType::PointsOrLine);
        if kinds.clone().any(CellType::is_solid) {
            let mut mesh = tets::mesh_of(&self.pieces)?;
            mesh.tag_names = self.tag_names;
            mesh.remarks.warnings = warnings;
            return Ok(mesh.into());
        }
        if !has_faces {
            let points: usize = self.pieces.iter().map(|piece| piece.points.len()).sum();
            let cells = if kinds.next().is_some() {
                "only points and lines"
            } else {
                "no cells"
            };
            return Err(Error::invalid(format_args!(
                "there are no tetrahedra or polygons in it: it has {points} points, and {cells}. \
                 ParaView's Delaunay 3D fills points with tets"
            )));
        }
        let mut model = surface::model_of(&self.pieces)?;
        if self.is_from_slicer {
            warnings.push(SLICER_HINT.into());
        }
        for warning in warnings {
            model.warn(warning);
        }
        Ok(Contents::Surface(model))
    }
}

/// The error for an image, a structured grid, or a file that only lists others.
pub(super) fn unknown_kind(kind: &str) -> Error {
    Error::invalid(format_args!(
        "it is a VTK file of type {}, which is not an unstructured grid or polydata. In ParaView, \
         apply Threshold or Merge Blocks, and save a .vtu",
        quoted(kind)
    ))
}
