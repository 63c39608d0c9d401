//! From a `.vtu`'s arrays to points, tets and tags.

use glam::{DVec3, Vec2};
use rustc_hash::FxHashMap;

use super::cells::{CellArrays, POINT_TAG_NAMES, TAG_NAMES};
use super::document::{DataArray, Document, Piece};
use crate::io::text::opening;
use crate::limits::CELLS;
use crate::mesh::{RawMesh, Tag, TagName};
use crate::{Error, Result};

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    opening(bytes).contains("<vtkfile")
}

pub(in crate::io) fn read(bytes: &[u8]) -> Result<RawMesh> {
    let document = Document::parse(bytes)?;
    let mut mesh = RawMesh::default();
    let (mut uvs, mut earlier_points) = (Vec::new(), FxHashMap::default());
    for piece in &document.pieces {
        let count = |name| {
            piece
                .attributes
                .count(name)
                .map_err(|error| error.at_line(piece.line))
        };
        let (points, cells) = (count("NumberOfPoints")?, count("NumberOfCells")?);
        if cells == 0 {
            continue;
        }
        CELLS.check(cells.saturating_add(mesh.tets.len()))?;
        let first_point = mesh.points.len();
        read_points(&document, piece.require("Points", None)?, points, &mut mesh)?;
        let first_cells = [mesh.tets.len(), mesh.tagged_triangles.len()];
        read_cells(&document, piece, cells, first_point, &mut mesh)?;
        if document.pieces.len() > 1 {
            weld(&mut mesh, first_point, first_cells, &mut earlier_points);
        }
        if let Some(array) = POINT_TAG_NAMES
            .iter()
            .find_map(|name| piece.find("PointData", name, "1"))
        {
            mesh.point_tags.resize(first_point, 0);
            mesh.point_tags.extend(
                document
                    .values(array, points)?
                    .into_iter()
                    .map(|tag| tag as Tag),
            );
        }
        if let Some(array) = piece.find("PointData", "uv", "2") {
            let values = document.values(array, 2 * points)?;
            uvs.extend(
                values
                    .chunks_exact(2)
                    .map(|uv| Vec2::new(uv[0] as f32, uv[1] as f32)),
            );
        }
    }
    mesh.point_uvs = (uvs.len() == mesh.points.len()).then_some(uvs);
    mesh.tag_names = document
        .fields
        .iter()
        .filter_map(|array| tag_name(&document, array))
        .collect();
    Ok(mesh)
}

/// The pieces of a file are one mesh, and each repeats the points that it shares with earlier ones.
fn weld(
    mesh: &mut RawMesh,
    first_point: usize,
    [first_tet, first_triangle]: [usize; 2],
    earlier: &mut FxHashMap<[u64; 3], u32>,
) {
    let key = |point: DVec3| (point + 0.0).to_array().map(f64::to_bits);
    let on_triangles = mesh.tagged_triangles[first_triangle..]
        .iter_mut()
        .flat_map(|triangle| &mut triangle.0);
    for corner in mesh.tets[first_tet..]
        .iter_mut()
        .flatten()
        .chain(on_triangles)
    {
        *corner = earlier
            .get(&key(mesh.points[*corner as usize]))
            .copied()
            .unwrap_or(*corner);
    }
    (first_point..mesh.points.len()).for_each(|point| {
        _ = earlier
            .entry(key(mesh.points[point]))
            .or_insert(point as u32)
    });
}

/// As meshio has them: an array with the name, which holds the tag and its dimension.
fn tag_name(document: &Document, array: &DataArray) -> Option<TagName> {
    let values = document
        .values(array, 2)
        .ok()
        .filter(|_| array.attributes.get("type").contains("Int"))?;
    let name = quick_xml::escape::unescape(array.attributes.get("Name")).ok()?;
    (0.0..=3.0)
        .contains(&values[1])
        .then(|| TagName::new(&name, values[1] as u8, values[0] as Tag))
}

fn read_points(
    document: &Document,
    array: &DataArray,
    count: usize,
    mesh: &mut RawMesh,
) -> Result<()> {
    let values = document.values(array, count.saturating_mul(3))?;
    for (i, point) in values.chunks_exact(3).map(DVec3::from_slice).enumerate() {
        if !point.is_finite() {
            return Err(array.locate(Error::invalid(format_args!(
                "point {i} is at {point}, which is not finite"
            ))));
        }
        mesh.points.push(point);
    }
    Ok(())
}

fn read_cells(
    document: &Document,
    piece: &Piece,
    count: usize,
    first_point: usize,
    mesh: &mut RawMesh,
) -> Result<()> {
    let kinds = document.values(piece.require("Cells", Some("types"))?, count)?;
    let ends = document.values(piece.require("Cells", Some("offsets"))?, count)?;
    let connectivity = piece.require("Cells", Some("connectivity"))?;
    let indices = document.values(connectivity, ends[count - 1] as usize)?;
    let tags = TAG_NAMES
        .iter()
        .find_map(|name| piece.find("CellData", name, "1"));
    let tags = tags
        .map(|array| document.values(array, count))
        .transpose()?
        .unwrap_or_default();
    let ghost_types = piece
        .find("CellData", "vtkGhostType", "1")
        .map(|array| document.values(array, count));
    let ghost_types = ghost_types.transpose()?.unwrap_or_default();
    CellArrays {
        kinds,
        ends,
        indices,
        tags,
        ghost_types,
    }
    .add_to(mesh, first_point)
    .map_err(|error| connectivity.locate(error))
}

impl Piece {
    fn find(&self, section: &str, name: &str, components: &str) -> Option<&DataArray> {
        self.arrays.iter().find(|array| {
            let has = Some(array.attributes.get("NumberOfComponents"))
                .filter(|n| !n.is_empty())
                .unwrap_or("1");
            array.section == section
                && array.attributes.get("Name").eq_ignore_ascii_case(name)
                && has == components
        })
    }

    fn require(&self, section: &str, name: Option<&str>) -> Result<&DataArray> {
        let found = match name {
            Some(name) => self.find(section, name, "1"),
            None => self.arrays.iter().find(|array| array.section == section),
        };
        let missing = || {
            Error::invalid(format_args!(
                "the piece has no {} array",
                name.unwrap_or(section)
            ))
        };
        found.ok_or_else(|| missing().at_line(self.line))
    }
}
