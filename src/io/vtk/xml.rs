//! From the arrays of a `.vtu` or a `.vtp` to its points, cells and attributes.

use glam::DVec3;

use super::attributes::{Array, Association, Attributes, Counts, Numbers, Role};
use super::cell_types::{CellType, POLY_LINE, POLY_VERTEX, POLYGON, STRIP};
use super::dataset::{Dataset, unknown_kind};
use super::document::{DataArray, Document, PieceElement};
use super::piece::{Lists, Piece};
use crate::error::{Error, Result, ensure};
use crate::io::contents::Contents;
use crate::io::fields::unmarked;
use crate::io::text::opening;
use crate::limits::{CELLS, TRIANGLES};
use crate::mesh::{Tag, TagName};

/// Polydata's lists of cells, in the order of its cell data, and the type of each one's cells.
const POLYDATA_SECTIONS: [(&str, u8); 4] = [
    ("Verts", POLY_VERTEX),
    ("Lines", POLY_LINE),
    ("Polys", POLYGON),
    ("Strips", STRIP),
];

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    opening(bytes).contains("<vtkfile")
}

pub(in crate::io) fn read(bytes: &[u8]) -> Result<Contents> {
    let bytes = unmarked(bytes);
    let document = Document::parse(&bytes)?;
    let is_polydata = match document.root.get("type") {
        "UnstructuredGrid" => false,
        "PolyData" => true,
        other => return Err(unknown_kind(other)),
    };
    let mut dataset = Dataset::default();
    let mut all_cells: usize = 0;
    for element in &document.pieces {
        let reader = PieceReader {
            document: &document,
            element,
        };
        let counts = reader.counts(is_polydata)?;
        all_cells = all_cells.saturating_add(counts.cells);
        CELLS.check(all_cells)?;
        if counts.cells > 0 {
            dataset.pieces.push(reader.read(counts, is_polydata)?);
        }
    }
    for array in &document.fields {
        dataset.tag_names.extend(tag_name(&document, array));
        dataset.is_from_slicer |= array.attributes.get("Name") == "SPACE";
    }
    dataset.into_contents()
}

/// Reads a tag's name as meshio writes it: an array of that name, whose two integers are the tag and its dimension.
fn tag_name(document: &Document, array: &DataArray) -> Option<TagName> {
    if !array.attributes.get("type").contains("Int") {
        return None;
    }
    let [tag, dimension] = *document.values(array, 2).ok()?.first_chunk()?;
    let name = quick_xml::escape::unescape(array.attributes.get("Name")).ok()?;
    (0.0..=3.0)
        .contains(&dimension)
        .then(|| TagName::new(&name, dimension as u8, tag as Tag))
}

#[derive(Clone, Copy)]
struct PieceReader<'a> {
    document: &'a Document<'a>,
    element: &'a PieceElement,
}

impl<'a> PieceReader<'a> {
    fn counts(self, is_polydata: bool) -> Result<Counts> {
        let points = self.count("Points")?;
        let mut cells: usize = 0;
        if is_polydata {
            for (section, _) in POLYDATA_SECTIONS {
                cells = cells.saturating_add(self.count_or_zero(section)?);
            }
        } else {
            cells = self.count("Cells")?;
        }
        Ok(Counts { points, cells })
    }

    fn count(self, things: &str) -> Result<usize> {
        let count = self.element.attributes.count(&format!("NumberOf{things}"));
        count.map_err(|error| error.at_line(self.element.line))
    }

    fn count_or_zero(self, things: &str) -> Result<usize> {
        match self.element.attributes.get(&format!("NumberOf{things}")) {
            "" => Ok(0),
            _ => self.count(things),
        }
    }

    fn read(self, counts: Counts, is_polydata: bool) -> Result<Piece> {
        let mut piece = Piece {
            points: self.points(counts.points)?,
            ..Piece::default()
        };
        if is_polydata {
            self.read_polydata_cells(&mut piece)?;
        } else {
            self.read_grid_cells(counts.cells, &mut piece)?;
        }
        let has_solids = piece.cell_types().any(CellType::is_solid);
        let arrays: Vec<_> = self
            .element
            .arrays
            .iter()
            .filter_map(|array| self.describe(array))
            .collect();
        // A piece of a tet mesh may have only its faces, and those have tags too.
        let has_tags = has_solids || (!is_polydata && self.document.pieces.len() > 1);
        piece.attributes = Attributes::choose(&arrays, counts, has_tags);
        Ok(piece)
    }

    fn points(self, count: usize) -> Result<Vec<DVec3>> {
        let array = self.require("Points", None)?;
        let values = self.document.values(array, count.saturating_mul(3))?;
        let points: Vec<_> = values.chunks_exact(3).map(DVec3::from_slice).collect();
        match points.iter().position(|point| !point.is_finite()) {
            Some(i) => Err(array.locate(Error::invalid(format_args!(
                "point {i} is at {}, which is not finite",
                points[i]
            )))),
            None => Ok(points),
        }
    }

    fn read_polydata_cells(self, piece: &mut Piece) -> Result<()> {
        for (section, kind) in POLYDATA_SECTIONS {
            let count = self.count_or_zero(section)?;
            if count == 0 {
                continue;
            }
            let ends = self.values(section, "offsets", count)?;
            let size = ends[count - 1] as usize;
            if matches!(kind, POLYGON | STRIP) {
                // Each has two triangles fewer than it has corners.
                TRIANGLES.check(size.saturating_sub(2 * count))?;
            }
            let values = self.values(section, "connectivity", size)?;
            piece.append_cells(kind, Lists { ends, values });
        }
        Ok(())
    }

    fn read_grid_cells(self, count: usize, piece: &mut Piece) -> Result<()> {
        piece.kinds = self.values("Cells", "types", count)?;
        piece.nodes = self.lists("offsets", "connectivity", count)?;
        piece.place = Some(self.require("Cells", Some("connectivity"))?.place());
        if piece.cell_types().any(|kind| kind == CellType::Polyhedron) {
            // From version 2.3 on, polyhedra name their faces, which are listed apart.
            piece.faces = Some(
                if self.find("Cells", Some("polyhedron_offsets")).is_some() {
                    self.shared_faces(count)?
                } else if self.find("Cells", Some("faceoffsets")).is_some() {
                    self.lists("faceoffsets", "faces", count)?
                } else {
                    Lists::default()
                },
            );
        }
        Ok(())
    }

    /// Reads so many lists from two arrays of the cells.
    fn lists(self, ends_name: &str, values_name: &str, count: usize) -> Result<Lists> {
        let mut ends = self.values("Cells", ends_name, count)?;
        // A cell that has no list may have -1 for its end.
        let mut size: f64 = 0.0;
        for end in &mut ends {
            size = size.max(*end);
            *end = size;
        }
        let values = self.values("Cells", values_name, size as usize)?;
        Ok(Lists { ends, values })
    }

    /// Writes out each polyhedron's faces, as [`Piece::faces`] has them.
    fn shared_faces(self, cells: usize) -> Result<Lists> {
        let polyhedra = self.lists("polyhedron_offsets", "polyhedron_to_faces", cells)?;
        let last_face = polyhedra.values.iter().copied().fold(-1.0, f64::max);
        let faces = self.lists(
            "face_offsets",
            "face_connectivity",
            (last_face + 1.0) as usize,
        )?;
        let mut streams = Lists::default();
        let mut corners_used = 0;
        for cell in 0..cells {
            let named = polyhedra.get(cell).unwrap_or_default();
            streams.values.push(named.len() as f64);
            for &face in named {
                let corners = faces.get(face as usize).unwrap_or_default();
                corners_used += corners.len();
                ensure!(
                    corners_used <= 2 * faces.values.len(),
                    "a face is in more than two polyhedra"
                );
                streams.values.push(corners.len() as f64);
                streams.values.extend(corners);
            }
            streams.end_list();
        }
        Ok(streams)
    }

    /// An array of point or cell data, if it holds numbers.
    fn describe(self, array: &'a DataArray) -> Option<Array<'a>> {
        let association = match array.section.as_str() {
            "PointData" => Association::Points,
            "CellData" => Association::Cells,
            _ => return None,
        };
        let numbers = match array.attributes.get("type") {
            "String" | "Bit" | "Variant" => return None,
            "UInt8" => Numbers::Bytes,
            "Float32" | "Float64" => Numbers::Reals,
            _ => Numbers::Integers,
        };
        let components = match array.attributes.get("NumberOfComponents") {
            "" => 1,
            given => given.parse().ok()?,
        };
        // The section names the array that has each role.
        let name = array.attributes.get("Name");
        let section = self.element.sections.get(&array.section)?;
        let roles = [
            ("Normals", Role::Normals),
            ("TCoords", Role::Uvs),
            ("Scalars", Role::Scalars),
        ];
        let role = roles
            .into_iter()
            .find(|(key, _)| !name.is_empty() && section.get(key) == name);
        Some(Array {
            association,
            name: name.to_owned(),
            role: role.map_or(Role::Other, |(_, role)| role),
            numbers,
            components,
            decode: Box::new(move |count| self.document.values(array, count)),
        })
    }

    fn values(self, section: &str, name: &str, count: usize) -> Result<Vec<f64>> {
        self.document
            .values(self.require(section, Some(name))?, count)
    }

    /// The array in a section that has this name, in any case, or with no name the section's first.
    fn find(self, section: &str, name: Option<&str>) -> Option<&'a DataArray> {
        self.element.arrays.iter().find(|array| {
            let has_name = |name: &str| array.attributes.get("Name").eq_ignore_ascii_case(name);
            array.section == section && name.is_none_or(has_name)
        })
    }

    fn require(self, section: &str, name: Option<&str>) -> Result<&'a DataArray> {
        self.find(section, name).ok_or_else(|| {
            let name = name.unwrap_or(section);
            Error::invalid(format_args!("the piece has no {name} array")).at_line(self.element.line)
        })
    }
}
