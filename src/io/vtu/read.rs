//! From a `.vtu`'s arrays to points, tets and tags.

use glam::{DVec3, Vec2};

use super::document::{DataArray, Document, Piece};
use super::{LAGRANGE_TET, OTHER_SOLIDS, QUADRATIC_TET, QUADRATIC_TRIANGLE, TET, TRIANGLE};
use crate::error::ensure;
use crate::mesh::{RawMesh, Tag};
use crate::{Error, Result};

/// What this crate, meshio, Gmsh, Mmg, TetGen and others call a cell's region, best first.
const TAG_NAMES: [&str; 9] =
    ["tag", "gmsh:physical", "medit:ref", "tetgen:ref", "CellEntityIds", "MaterialIDs", "region", "material", "label"];

pub(in crate::io) fn read(bytes: &[u8]) -> Result<RawMesh> {
    let document = Document::parse(bytes)?;
    let mut mesh = RawMesh::default();
    let mut uvs = Vec::new();
    for piece in &document.pieces {
        let count = |name| piece.attributes.count(name).map_err(|error| error.at_line(piece.line));
        let (points, cells) = (count("NumberOfPoints")?, count("NumberOfCells")?);
        if cells == 0 {
            continue;
        }
        let first_point = mesh.points.len();
        read_points(&document, piece.require("Points", None)?, points, &mut mesh)?;
        read_cells(&document, piece, cells, first_point, &mut mesh)?;
        if let Some(array) = piece.find("PointData", "uv", "2") {
            let values = document.values(array, 2 * points)?;
            uvs.extend(values.chunks_exact(2).map(|uv| Vec2::new(uv[0] as f32, uv[1] as f32)));
        }
    }
    mesh.point_uvs = (uvs.len() == mesh.points.len()).then_some(uvs);
    Ok(mesh)
}

fn read_points(document: &Document, array: &DataArray, count: usize, mesh: &mut RawMesh) -> Result<()> {
    let values = document.values(array, count.saturating_mul(3))?;
    for (i, point) in values.chunks_exact(3).map(DVec3::from_slice).enumerate() {
        if !point.is_finite() {
            return Err(array.locate(Error::invalid(format_args!("point {i} is at {point}, which is not finite"))));
        }
        mesh.points.push(point);
    }
    Ok(())
}

fn read_cells(document: &Document, piece: &Piece, count: usize, first_point: usize, mesh: &mut RawMesh) -> Result<()> {
    let kinds = document.values(piece.require("Cells", Some("types"))?, count)?;
    let ends = document.values(piece.require("Cells", Some("offsets"))?, count)?;
    let connectivity = piece.require("Cells", Some("connectivity"))?;
    let indices = document.values(connectivity, ends[count - 1] as usize)?;
    let tags = TAG_NAMES.iter().find_map(|name| piece.find("CellData", name, "1"));
    let tags = tags.map(|array| document.values(array, count)).transpose()?;

    let points = mesh.points.len() - first_point;
    let mut start = 0;
    for cell in 0..count {
        let end = ends[cell] as usize;
        let nodes = indices.get(start..end).unwrap_or_default();
        start = end;
        let tag = tags.as_ref().map_or(0, |tags| tags[cell] as Tag);
        let locate = |error: Error| connectivity.locate(error.at(format_args!("cell {cell}")));
        match kinds[cell] as u8 {
            TET | QUADRATIC_TET | LAGRANGE_TET => {
                mesh.tets.push(corners(nodes, first_point, points).map_err(locate)?);
                mesh.tet_tags.push(tag);
            }
            TRIANGLE | QUADRATIC_TRIANGLE => {
                mesh.tagged_triangles.push((corners(nodes, first_point, points).map_err(locate)?, tag));
            }
            other => mesh.skipped_solids += usize::from(OTHER_SOLIDS.contains(&other)),
        }
    }
    Ok(())
}

fn corners<const N: usize>(nodes: &[f64], first_point: usize, points: usize) -> Result<[u32; N]> {
    ensure!(nodes.len() >= N, "its offsets give it {} points where {N} are needed", nodes.len());
    for &index in &nodes[..N] {
        ensure!(
            index.fract() == 0.0 && (0.0..points as f64).contains(&index),
            "index {index} is out of range for {points} points"
        );
    }
    Ok(std::array::from_fn(|i| (first_point + nodes[i] as usize) as u32))
}

impl Piece {
    fn find(&self, section: &str, name: &str, components: &str) -> Option<&DataArray> {
        self.arrays.iter().find(|array| {
            let has = Some(array.attributes.get("NumberOfComponents")).filter(|n| !n.is_empty()).unwrap_or("1");
            array.section == section && array.attributes.get("Name").eq_ignore_ascii_case(name) && has == components
        })
    }

    fn require(&self, section: &str, name: Option<&str>) -> Result<&DataArray> {
        let found = match name {
            Some(name) => self.find(section, name, "1"),
            None => self.arrays.iter().find(|array| array.section == section),
        };
        let missing = || Error::invalid(format_args!("the piece has no {} array", name.unwrap_or(section)));
        found.ok_or_else(|| missing().at_line(self.line))
    }
}
