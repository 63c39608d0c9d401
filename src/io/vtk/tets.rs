//! From a dataset's solid cells to a mesh with its tags.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::cell_types::CellType;
use super::piece::{Cell, Piece};
use crate::error::Result;
use crate::io::entities::{Membership, entities_are_regions};
use crate::mesh::{RawMesh, Tag};

pub(super) fn mesh_of(pieces: &[Piece]) -> Result<RawMesh> {
    let mut mesh = RawMesh::default();
    let by_entity = entities_are_regions(pieces.iter().flat_map(solid_memberships));
    mesh.remarks.regions_are_entities = by_entity;
    let mut uvs = Vec::new();
    let mut earlier_points = FxHashMap::default();
    for (number, piece) in pieces.iter().enumerate() {
        // The pieces of a file are one mesh, but each repeats the points that it shares with others.
        let first = mesh.points.len();
        let welded =
            |(point, index): (&DVec3, u32)| *earlier_points.get(&key(*point)).unwrap_or(&index);
        let indices: Vec<u32> = piece
            .points
            .iter()
            .zip(first as u32..)
            .map(welded)
            .collect();
        if number + 1 < pieces.len() {
            for (&point, &index) in piece.points.iter().zip(&indices) {
                earlier_points.entry(key(point)).or_insert(index);
            }
        }

        mesh.points.extend(&piece.points);
        uvs.extend(&piece.attributes.uvs);
        // Earlier pieces may have had no tags.
        mesh.point_tags.resize(first, 0);
        mesh.point_tags.extend(&piece.attributes.point_tags);
        piece.each_cell(|cell| {
            let Membership { group, entity } = membership(piece, cell.index);
            let tag = match cell.kind.is_solid() {
                true if by_entity => entity,
                true => group,
                // Gmsh marks a cell that is in no group with -1.
                false => group.max(0),
            };
            add_cell(&cell, tag, piece, &indices, &mut mesh);
            Ok(())
        })?;
    }
    // UVs are of use only if every piece has them.
    mesh.point_uvs = (uvs.len() == mesh.points.len()).then_some(uvs);
    Ok(mesh)
}

fn key(point: DVec3) -> [u64; 3] {
    // Adding 0 turns -0 into 0.
    (point + 0.0).to_array().map(f64::to_bits)
}

fn membership(piece: &Piece, cell: usize) -> Membership {
    Membership {
        group: piece.attributes.tags.get(cell).copied().unwrap_or(0),
        entity: piece.attributes.entities.get(cell).copied().unwrap_or(0),
    }
}

fn solid_memberships(piece: &Piece) -> impl Iterator<Item = Membership> + Clone {
    let solids = piece
        .cell_types()
        .enumerate()
        .filter(|(_, kind)| kind.is_solid());
    solids.map(|(cell, _)| membership(piece, cell))
}

/// `indices` has the place in the mesh of each of the piece's points.
fn add_cell(cell: &Cell, tag: Tag, piece: &Piece, indices: &[u32], mesh: &mut RawMesh) {
    let in_mesh =
        |corners: &[u32]| -> Vec<u32> { corners.iter().map(|&i| indices[i as usize]).collect() };
    let corners = in_mesh(cell.corners);
    match cell.kind {
        CellType::PointsOrLine => {}
        CellType::Standard(shape) | CellType::Aligned(shape) => mesh.add_cell(shape, &corners, tag),
        CellType::Polygon | CellType::QuadraticPolygon => mesh.add_face(&corners, tag),
        CellType::Strip => {
            for triangle in corners.windows(3) {
                mesh.add_face(triangle, tag);
            }
        }
        CellType::Prism(sides) => {
            let (base, top) = corners.split_at(sides);
            let mut faces = vec![base.to_vec(), top.to_vec()];
            for i in 0..sides {
                let next = (i + 1) % sides;
                faces.push(vec![base[i], base[next], top[next], top[i]]);
            }
            mesh.add_polyhedron(&faces, tag);
        }
        CellType::Polyhedron => match piece.polyhedron(cell.index) {
            Some(faces) => {
                let faces: Vec<_> = faces.iter().map(|face| in_mesh(face)).collect();
                mesh.add_polyhedron(&faces, tag);
            }
            None => mesh.skipped_solids += 1,
        },
        CellType::Other => mesh.skipped_solids += 1,
    }
}
