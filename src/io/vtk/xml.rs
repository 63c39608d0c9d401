//! From a `.vtu`'s arrays to points, tets and tags.

use glam::{DVec3, Vec2};

use super::cells::{CellArrays, POINT_TAG_NAMES, TAG_NAMES};
use super::document::{DataArray, Document, Piece};
use crate::io::text::opening;
use crate::mesh::{RawMesh, Tag, TagName};
use crate::{Error, Result};

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    opening(bytes).contains("<vtkfile")
}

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
        if let Some(array) = POINT_TAG_NAMES.iter().find_map(|name| piece.find("PointData", name, "1")) {
            mesh.point_tags.resize(first_point, 0);
            mesh.point_tags.extend(document.values(array, points)?.into_iter().map(|tag| tag as Tag));
        }
        if let Some(array) = piece.find("PointData", "uv", "2") {
            let values = document.values(array, 2 * points)?;
            uvs.extend(values.chunks_exact(2).map(|uv| Vec2::new(uv[0] as f32, uv[1] as f32)));
        }
    }
    mesh.point_uvs = (uvs.len() == mesh.points.len()).then_some(uvs);
    mesh.tag_names = document.fields.iter().filter_map(|array| tag_name(&document, array)).collect();
    Ok(mesh)
}

/// As meshio has them: an array with the name, which holds the tag and its dimension.
fn tag_name(document: &Document, array: &DataArray) -> Option<TagName> {
    let values = document.values(array, 2).ok().filter(|_| array.attributes.get("type").contains("Int"))?;
    let name = quick_xml::escape::unescape(array.attributes.get("Name")).ok()?;
    (0.0..=3.0).contains(&values[1]).then(|| TagName::new(&name, values[1] as u8, values[0] as Tag))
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
    let tags = tags.map(|array| document.values(array, count)).transpose()?.unwrap_or_default();
    CellArrays { kinds, ends, indices, tags }.add_to(mesh, first_point).map_err(|error| connectivity.locate(error))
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
