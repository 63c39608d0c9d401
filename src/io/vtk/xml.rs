//! From a `.vtu`'s arrays to points, tets and tags.

use glam::{DVec3, Vec2};
use rustc_hash::FxHashMap;

use super::cells::{CellArrays, POINT_TAG_NAMES, TAG_NAMES};
use super::document::{DataArray, Document, Piece};
use crate::error::{Error, Result};
use crate::io::text::opening;
use crate::limits::CELLS;
use crate::mesh::{RawMesh, Tag, TagName};

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    opening(bytes).contains("<vtkfile")
}

/// Where a piece's points and cells start in the mesh's lists.
struct PieceStart {
    point: usize,
    tet: usize,
    triangle: usize,
}

pub(in crate::io) fn read(bytes: &[u8]) -> Result<RawMesh> {
    let document = Document::parse(bytes)?;
    let mut mesh = RawMesh::default();
    let mut uvs = Vec::new();
    let mut earlier_points = FxHashMap::default();
    for piece in &document.pieces {
        let points = piece.count("NumberOfPoints")?;
        let cells = piece.count("NumberOfCells")?;
        if cells == 0 {
            continue;
        }
        CELLS.check(cells.saturating_add(mesh.tets.len()))?;

        // The geometry.
        let start = PieceStart {
            point: mesh.points.len(),
            tet: mesh.tets.len(),
            triangle: mesh.tagged_triangles.len(),
        };
        read_points(&document, piece.require("Points", None)?, points, &mut mesh)?;
        read_cells(&document, piece, cells, start.point, &mut mesh)?;
        if document.pieces.len() > 1 {
            weld(&mut mesh, &start, &mut earlier_points);
        }

        // The data on the points.
        let tags = POINT_TAG_NAMES
            .iter()
            .find_map(|name| piece.find("PointData", name, "1"));
        if let Some(array) = tags {
            let tags = document.values(array, points)?;
            // Earlier pieces may have had no tags.
            mesh.point_tags.resize(start.point, 0);
            mesh.point_tags
                .extend(tags.into_iter().map(|tag| tag as Tag));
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
    // UVs are of use only if every piece has them.
    mesh.point_uvs = (uvs.len() == mesh.points.len()).then_some(uvs);
    mesh.tag_names = document
        .fields
        .iter()
        .filter_map(|array| tag_name(&document, array))
        .collect();
    Ok(mesh)
}

/// Joins the latest piece to the earlier ones. The pieces of a file are one mesh, but each repeats the points that it
/// shares with others. `earlier` has the first point at each position, and gains this piece's.
fn weld(mesh: &mut RawMesh, start: &PieceStart, earlier: &mut FxHashMap<[u64; 3], u32>) {
    // Adding 0 turns -0 into 0.
    let key = |point: DVec3| (point + 0.0).to_array().map(f64::to_bits);
    let on_tets = mesh.tets[start.tet..].iter_mut().flatten();
    let on_triangles = mesh.tagged_triangles[start.triangle..]
        .iter_mut()
        .flat_map(|triangle| &mut triangle.corners);
    for corner in on_tets.chain(on_triangles) {
        if let Some(&first) = earlier.get(&key(mesh.points[*corner as usize])) {
            *corner = first;
        }
    }
    for point in start.point..mesh.points.len() {
        earlier
            .entry(key(mesh.points[point]))
            .or_insert(point as u32);
    }
}

/// Reads a tag's name as meshio writes it: an array of that name, whose two integers are the tag and its dimension.
fn tag_name(document: &Document, array: &DataArray) -> Option<TagName> {
    let [tag, dimension] = *document.values(array, 2).ok()?.first_chunk()?;
    if !array.attributes.get("type").contains("Int") || !(0.0..=3.0).contains(&dimension) {
        return None;
    }
    let name = quick_xml::escape::unescape(array.attributes.get("Name")).ok()?;
    Some(TagName::new(&name, dimension as u8, tag as Tag))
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
    debug_assert!(count > 0, "an empty piece has no last offset");
    let kinds = document.values(piece.require("Cells", Some("types"))?, count)?;
    let ends = document.values(piece.require("Cells", Some("offsets"))?, count)?;
    let connectivity = piece.require("Cells", Some("connectivity"))?;
    let indices = document.values(connectivity, ends[count - 1] as usize)?;
    let optional = |array: Option<&DataArray>| match array {
        Some(array) => document.values(array, count),
        None => Ok(Vec::new()),
    };
    let tags = optional(
        TAG_NAMES
            .iter()
            .find_map(|name| piece.find("CellData", name, "1")),
    )?;
    let ghost_types = optional(piece.find("CellData", "vtkGhostType", "1"))?;
    let cells = CellArrays {
        kinds,
        ends,
        indices,
        tags,
        ghost_types,
    };
    cells
        .add_to(mesh, first_point)
        .map_err(|error| connectivity.locate(error))
}

impl Piece {
    fn count(&self, attribute: &str) -> Result<usize> {
        self.attributes
            .count(attribute)
            .map_err(|error| error.at_line(self.line))
    }

    /// The array in a section that has this name, in any case, and this many components.
    fn find(&self, section: &str, name: &str, components: &str) -> Option<&DataArray> {
        self.arrays.iter().find(|array| {
            let has = match array.attributes.get("NumberOfComponents") {
                "" => "1",
                given => given,
            };
            array.section == section
                && array.attributes.get("Name").eq_ignore_ascii_case(name)
                && has == components
        })
    }

    /// The named array of single numbers, or with no name the section's first array. It is an error if there is none.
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
