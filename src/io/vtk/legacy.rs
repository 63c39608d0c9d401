//! The legacy `.vtk`, up to version 5.1: keywords in text, and arrays in text or big-endian binary.

use glam::Vec2;

use super::cells::{CellArrays, POINT_TAG_NAMES, TAG_NAMES};
use crate::error::Result;
use crate::io::fields::{ByteOrder, DOUBLE, FLOAT, Fields, INT, Scalar, unmarked};
use crate::io::text::{opening, quoted};
use crate::limits::CELLS;
use crate::mesh::{RawMesh, Tag};

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    opening(bytes)
        .lines()
        .any(|line| line.split_whitespace().take(3).eq(["#", "vtk", "datafile"]))
}

/// What an array has a tuple for.
#[derive(Clone, Copy, PartialEq)]
enum Association {
    Points,
    Cells,
}

/// An array of data. All are kept until the end, when the best ones for tags and UVs are chosen.
struct Array {
    association: Association,
    name: String,
    components: usize,
    values: Vec<f64>,
}

struct Reader<'a> {
    fields: Fields<'a>,
    mesh: RawMesh,
    cells: CellArrays,
    arrays: Vec<Array>,
    /// What the arrays that follow belong to.
    association: Association,
    /// How many tuples the arrays that follow have, unless they say otherwise.
    tuples: usize,
}

pub(in crate::io) fn read(bytes: &[u8]) -> Result<RawMesh> {
    let bytes = unmarked(bytes);
    let mut fields = Fields::new(&bytes, None);
    read_header(&mut fields)?;
    let mut reader = Reader {
        fields,
        mesh: RawMesh::default(),
        cells: CellArrays::default(),
        arrays: Vec::new(),
        association: Association::Points,
        tuples: 0,
    };
    while let Some(keyword) = reader.fields.word() {
        reader.read_section(&keyword.to_ascii_lowercase())?;
    }
    reader.finish()
}

/// Checks the kind of dataset, and sets `fields` to the file's encoding.
fn read_header(fields: &mut Fields) -> Result<()> {
    // The title may say anything, so the encoding is the word that comes before `DATASET`.
    let encoding = loop {
        let word = fields
            .expect_word("ASCII or BINARY, and then DATASET")?
            .to_ascii_lowercase();
        if matches!(&*word, "ascii" | "binary") && fields.accept("dataset") {
            break word;
        }
    };
    let kind = fields.expect_word("the kind of dataset")?;
    if !kind.eq_ignore_ascii_case("unstructured_grid") {
        return Err(fields.error(format_args!(
            "it holds {}; tets need an UNSTRUCTURED_GRID",
            quoted(kind)
        )));
    }
    fields.binary = (encoding == "binary").then_some(ByteOrder::Big);
    Ok(())
}

impl Reader<'_> {
    fn read_section(&mut self, keyword: &str) -> Result<()> {
        match keyword {
            "points" => {
                let count = self.fields.text_count("points")?;
                let kind = self.scalar()?;
                self.fields.line();
                self.mesh.points = (0..count)
                    .map(|_| self.fields.point(kind))
                    .collect::<Result<_>>()?;
            }
            "cells" => self.read_cells()?,
            "cell_types" => {
                let count = self.fields.text_count("cell types")?;
                self.cells.kinds = self.values(INT, count)?;
            }
            "cell_data" => self.start_data(Association::Cells)?,
            "point_data" => self.start_data(Association::Points)?,
            "field" => {
                self.fields.expect_word("the field's name")?;
                for _ in 0..self.fields.text_count("arrays")? {
                    self.read_field_array()?;
                }
            }
            "metadata" => self.skip_metadata(),
            _ => self.read_attribute(keyword)?,
        }
        Ok(())
    }

    fn start_data(&mut self, association: Association) -> Result<()> {
        self.association = association;
        self.tuples = self.fields.number("a count")? as usize;
        Ok(())
    }

    fn read_cells(&mut self) -> Result<()> {
        let count = self.fields.text_count("cells")?;
        let size = self.fields.text_count("indices")?;
        CELLS.check(count)?;
        // Version 5 has an array of offsets, which starts with 0, and then an array of indices.
        if self.fields.accept("offsets") {
            let kind = self.scalar()?;
            self.cells.ends = self.values(kind, count)?.into_iter().skip(1).collect();
            if self.fields.accept("metadata") {
                self.skip_metadata();
            }
            self.fields.expect_word("CONNECTIVITY")?;
            let kind = self.scalar()?;
            self.cells.indices = self.values(kind, size)?;
            return Ok(());
        }
        // Earlier versions have each cell's number of points, followed by its indices.
        self.fields.line();
        for _ in 0..count {
            let nodes = self.fields.count(INT, "points in a cell")?;
            self.cells
                .indices
                .extend(self.fields.values(INT, nodes, "a point's index")?);
            self.cells.ends.push(self.cells.indices.len() as f64);
        }
        Ok(())
    }

    /// Reads an array that has a keyword of its own, such as `SCALARS` or `VECTORS`.
    fn read_attribute(&mut self, keyword: &str) -> Result<()> {
        // Where the keyword does not fix the number of components, it follows the name.
        let components = match keyword {
            "scalars" | "global_ids" | "pedigree_ids" | "edge_flags" => Some(1),
            "vectors" | "normals" => Some(3),
            "tensors" => Some(9),
            "tensors6" => Some(6),
            "texture_coordinates" | "color_scalars" | "lookup_table" => None,
            _ => {
                return Err(self.fields.error(format_args!(
                    "expected a keyword, found {}",
                    quoted(keyword)
                )));
            }
        };
        let mut name = self.fields.expect_word("an array's name")?;
        let mut components = match components {
            Some(fixed) => fixed,
            None => self.fields.text_count("components")?,
        };
        let is_color = matches!(keyword, "color_scalars" | "lookup_table");
        let kind = if is_color {
            Scalar::Unsigned(1)
        } else {
            self.scalar()?
        };
        if keyword == "scalars" {
            components = self.read_scalars_options();
        } else if keyword == "texture_coordinates" {
            name = "uv";
        }
        // A lookup table gives its number of colours where others give their components, and each colour has four values.
        let tuples = if keyword == "lookup_table" {
            4
        } else {
            self.tuples
        };
        self.read_array(name, kind, components, tuples)
    }

    /// Reads the optional end of a `SCALARS` header, and returns the number of components.
    fn read_scalars_options(&mut self) -> usize {
        let mut ahead = self.fields.clone();
        let line = ahead.line();
        let components = line
            .split_whitespace()
            .next()
            .and_then(|word| word.parse().ok());
        // The cursor must stay on the header's last line, since `values` skips the rest of that.
        if ahead.accept("lookup_table") && ahead.word().is_some() {
            self.fields = ahead;
        }
        components.unwrap_or(1)
    }

    fn read_field_array(&mut self) -> Result<()> {
        if self.fields.accept("metadata") {
            self.skip_metadata();
        }
        if self.fields.accept("null_array") {
            return Ok(());
        }
        let name = self.fields.expect_word("an array's name")?;
        let components = self.fields.number("a count")? as usize;
        let tuples = self.fields.text_count("values")?;
        if self.fields.accept("string") || self.fields.accept("utf8_string") {
            return self.skip_strings(components.saturating_mul(tuples));
        }
        if self.fields.accept("bit") {
            return self.skip_bits(components.saturating_mul(tuples));
        }
        let kind = self.scalar()?;
        self.read_array(name, kind, components, tuples)
    }

    fn skip_bits(&mut self, count: usize) -> Result<()> {
        // In binary, eight bits share a byte.
        let is_binary = self.fields.binary.is_some();
        let stored = if is_binary { count.div_ceil(8) } else { count };
        self.values(Scalar::Unsigned(1), stored)?;
        Ok(())
    }

    fn read_array(
        &mut self,
        name: &str,
        kind: Scalar,
        components: usize,
        tuples: usize,
    ) -> Result<()> {
        let values = self.values(kind, components.saturating_mul(tuples))?;
        let name = percent_encoding::percent_decode_str(name)
            .decode_utf8_lossy()
            .into_owned();
        self.arrays.push(Array {
            association: self.association,
            name,
            components,
            values,
        });
        Ok(())
    }

    /// In text, each string has a line. In binary, each follows its length, whose top two bits say how wide the length is.
    fn skip_strings(&mut self, count: usize) -> Result<()> {
        self.fields.line();
        for _ in 0..count {
            let first = self.fields.clone().take(1, "a string")?[0];
            if self.fields.binary.is_some() {
                let size = 8 >> (first >> 6);
                let bytes = self.fields.take(size, "a string")?;
                let length = bytes[1..]
                    .iter()
                    .fold(usize::from(first & 0b0011_1111), |n, &byte| {
                        n << 8 | usize::from(byte)
                    });
                self.fields.take(length, "a string")?;
            } else {
                self.fields.line();
            }
        }
        Ok(())
    }

    /// Metadata ends at a blank line that no more of it follows, or else at the next section.
    fn skip_metadata(&mut self) {
        const SECTIONS: [&str; 5] = [
            "cells",
            "cell_types",
            "cell_data",
            "point_data",
            "connectivity",
        ];
        let is_section = |word: &str| SECTIONS.iter().any(|name| name.eq_ignore_ascii_case(word));
        let is_metadata =
            |word: &str| matches!(word, "INFORMATION" | "COMPONENT_NAMES" | "NAME" | "DATA");
        self.fields.line();
        while self.fields.peek().is_some_and(|word| !is_section(word)) {
            let is_blank = self.fields.line().is_empty();
            if is_blank && !self.fields.peek().is_some_and(is_metadata) {
                break;
            }
        }
    }

    /// Reads an array's numbers, which start on the line after its header.
    fn values(&mut self, kind: Scalar, count: usize) -> Result<Vec<f64>> {
        self.fields.line();
        self.fields.values(kind, count, "a number")
    }

    /// Reads the name of a type of number.
    fn scalar(&mut self) -> Result<Scalar> {
        let name = self.fields.expect_word("a type")?.to_ascii_lowercase();
        let unsigned = name
            .strip_prefix("unsigned_")
            .or_else(|| name.strip_prefix("vtktypeu"));
        let size = match unsigned
            .or_else(|| name.strip_prefix("vtktype"))
            .unwrap_or(&name)
        {
            "float" | "float32" => return Ok(FLOAT),
            "double" | "float64" => return Ok(DOUBLE),
            "char" | "signed_char" | "int8" => 1,
            "short" | "int16" => 2,
            "int" | "int32" | "vtkidtype" => 4,
            "long" | "int64" => 8,
            _ => {
                return Err(self.fields.error(format_args!(
                    "{} is not a known type of number",
                    quoted(&name)
                )));
            }
        };
        Ok(if unsigned.is_some() {
            Scalar::Unsigned(size)
        } else {
            Scalar::Signed(size)
        })
    }

    /// The values of the array with the best of these names that has a full tuple for each point or cell.
    fn find_array(
        &self,
        names: &[&str],
        association: Association,
        components: usize,
    ) -> Option<&[f64]> {
        let tuples = match association {
            Association::Points => self.mesh.points.len(),
            Association::Cells => self.cells.kinds.len(),
        };
        let fits = |array: &&Array| {
            array.association == association
                && array.components == components
                && array.values.len() == components * tuples
        };
        let named = |name: &&str| {
            self.arrays
                .iter()
                .filter(fits)
                .find(|array| array.name.eq_ignore_ascii_case(name))
        };
        names.iter().find_map(named).map(|array| &array.values[..])
    }

    fn finish(mut self) -> Result<RawMesh> {
        if let Some(tags) = self.find_array(&TAG_NAMES, Association::Cells, 1) {
            self.cells.tags = tags.to_vec();
        }
        if let Some(tags) = self.find_array(&POINT_TAG_NAMES, Association::Points, 1) {
            self.mesh.point_tags = tags.iter().map(|&tag| tag as Tag).collect();
        }
        if let Some(uvs) = self.find_array(&["uv"], Association::Points, 2) {
            let uv = |uv: &[f64]| Vec2::new(uv[0] as f32, uv[1] as f32);
            self.mesh.point_uvs = Some(uvs.chunks_exact(2).map(uv).collect());
        }
        self.cells.add_to(&mut self.mesh, 0)?;
        Ok(self.mesh)
    }
}
