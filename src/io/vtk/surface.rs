//! From a dataset's polygons and strips to a surface model.

use super::cell_types::CellType;
use super::piece::{Cell, Piece};
use crate::error::Result;
use crate::surface::{Corner, Surface};

pub(super) fn model_of(pieces: &[Piece]) -> Result<Surface> {
    let mut model = Surface::empty();

    // Too many triangles are refused before any memory is spent on them.
    let mut triangles = 0;
    let mut lines = 0;
    for piece in pieces {
        piece.each_cell(|cell| {
            triangles += cell.corners.len().saturating_sub(2);
            lines += usize::from(cell.kind == CellType::PointsOrLine);
            Ok(())
        })?;
    }
    model.check_room(triangles)?;
    if lines > 0 {
        model.warn(format!("points and lines left out: {lines}"));
    }

    for piece in pieces {
        piece.each_cell(|cell| {
            let corners = corners_of(&cell, piece);
            if cell.kind == CellType::Strip {
                model.add_strip(&corners, 0);
            } else {
                model.add_polygon(&corners, 0);
            }
            Ok(())
        })?;
    }
    model.checked()
}

fn corners_of(cell: &Cell, piece: &Piece) -> Vec<Corner> {
    let attributes = &piece.attributes;
    let cell_color = attributes.cell_colors.get(cell.index);
    let corner = |&point: &u32| {
        let point = point as usize;
        let mut corner = Corner::at(piece.points[point]);
        corner.uv = attributes.uvs.get(point).copied();
        corner.normal = attributes.normals.get(point).copied();
        corner.color = attributes.point_colors.get(point).or(cell_color).copied();
        corner
    };
    cell.corners.iter().map(corner).collect()
}
