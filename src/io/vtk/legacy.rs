//! The legacy `.vtk`, up to version 5.1: keywords in text, and arrays in text or big-endian binary.

use glam::Vec2;

use super::cells::{CellArrays, POINT_TAG_NAMES, TAG_NAMES};
use crate::Result;
use crate::io::fields::{ByteOrder, DOUBLE, FLOAT, Fields, INT, Scalar, unmarked};
use crate::io::text::{opening, quoted};
use crate::limits::CELLS;
use crate::mesh::{RawMesh, Tag};

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    opening(bytes)
        .lines()
        .any(|line| line.split_whitespace().take(3).eq(["#", "vtk", "datafile"]))
}

struct Array {
    on_cells: bool,
    name: String,
    components: usize,
    values: Vec<f64>,
}

struct Reader<'a> {
    fields: Fields<'a>,
    mesh: RawMesh,
    cells: CellArrays,
    arrays: Vec<Array>,
    /// What the data that follows belongs to, and how many of them there are.
    on_cells: bool,
    tuples: usize,
}

pub(in crate::io) fn read(bytes: &[u8]) -> Result<RawMesh> {
    let bytes = unmarked(bytes);
    let mut fields = Fields::new(&bytes, None);
    // The title may say anything, so the encoding is the word that comes before `DATASET`.
    loop {
        let binary = fields
            .expect_word("ASCII or BINARY, and then DATASET")?
            .to_ascii_lowercase();
        if matches!(&*binary, "ascii" | "binary") && fields.accept("dataset") {
            let kind = fields.expect_word("the kind of dataset")?;
            if !kind.eq_ignore_ascii_case("unstructured_grid") {
                return Err(fields.error(format_args!(
                    "it holds {}; tets need an UNSTRUCTURED_GRID",
                    quoted(kind)
                )));
            }
            fields.binary = (binary == "binary").then_some(ByteOrder::Big);
            break;
        }
    }
    let (mesh, cells) = Default::default();
    let mut reader = Reader {
        fields,
        mesh,
        cells,
        arrays: Vec::new(),
        on_cells: false,
        tuples: 0,
    };
    while let Some(keyword) = reader.fields.word() {
        reader.read_section(&keyword.to_ascii_lowercase())?;
    }
    reader.finish()
}

impl Reader<'_> {
    fn read_section(&mut self, keyword: &str) -> Result<()> {
        match keyword {
            "points" => {
                let (count, kind) = (self.fields.text_count("points")?, self.scalar()?);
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
            "cell_data" | "point_data" => {
                (self.on_cells, self.tuples) = (
                    keyword == "cell_data",
                    self.fields.number("a count")? as usize,
                );
            }
            "field" => {
                self.fields.expect_word("the field's name")?;
                (0..self.fields.text_count("arrays")?).try_for_each(|_| self.read_field_array())?;
            }
            "metadata" => self.skip_metadata(),
            _ => self.read_attribute(keyword)?,
        }
        Ok(())
    }

    fn read_cells(&mut self) -> Result<()> {
        let (count, size) = (
            self.fields.text_count("cells")?,
            self.fields.text_count("indices")?,
        );
        CELLS.check(count)?;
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

    fn read_attribute(&mut self, keyword: &str) -> Result<()> {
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
        let mut components = components.map_or_else(|| self.fields.text_count("components"), Ok)?;
        let is_color = matches!(keyword, "color_scalars" | "lookup_table");
        let kind = if is_color {
            Scalar::Unsigned(1)
        } else {
            self.scalar()?
        };
        if keyword == "scalars" {
            let mut after = self.fields.clone();
            let given = after
                .line()
                .split_whitespace()
                .next()
                .and_then(|word| word.parse().ok());
            components = given.unwrap_or(1);
            if after.accept("lookup_table") && after.word().is_some() {
                self.fields = after;
            }
        } else if keyword == "texture_coordinates" {
            name = "uv";
        }
        self.read_array(
            name,
            kind,
            components,
            if keyword == "lookup_table" {
                4
            } else {
                self.tuples
            },
        )
    }

    fn read_field_array(&mut self) -> Result<()> {
        if self.fields.accept("metadata") {
            self.skip_metadata();
        }
        if self.fields.accept("null_array") {
            return Ok(());
        }
        let name = self.fields.expect_word("an array's name")?;
        let (components, tuples) = (
            self.fields.number("a count")? as usize,
            self.fields.text_count("values")?,
        );
        if self.fields.accept("string") || self.fields.accept("utf8_string") {
            return self.skip_strings(components.saturating_mul(tuples));
        }
        if self.fields.accept("bit") {
            return self.skip_bits(components.saturating_mul(tuples));
        }
        let kind = self.scalar()?;
        self.read_array(name, kind, components, tuples)
    }

    /// In binary, eight share a byte.
    fn skip_bits(&mut self, count: usize) -> Result<()> {
        self.values(
            Scalar::Unsigned(1),
            if self.fields.binary.is_some() {
                count.div_ceil(8)
            } else {
                count
            },
        )
        .map(drop)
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
            on_cells: self.on_cells,
            name,
            components,
            values,
        });
        Ok(())
    }

    /// In binary, the first two bits of a string's length say how many bytes the length has.
    fn skip_strings(&mut self, count: usize) -> Result<()> {
        self.fields.line();
        for _ in 0..count {
            let first = self.fields.clone().take(1, "a string")?[0];
            if self.fields.binary.is_some() {
                let size = 8 >> (first >> 6);
                let bytes = self.fields.take(size, "a string")?;
                let length = bytes[1..].iter().fold(usize::from(first & 63), |n, &byte| {
                    n << 8 | usize::from(byte)
                });
                self.fields.take(length, "a string")?;
            } else {
                self.fields.line();
            }
        }
        Ok(())
    }

    /// It ends at a blank line.
    fn skip_metadata(&mut self) {
        const NEXT: [&str; 5] = [
            "cells",
            "cell_types",
            "cell_data",
            "point_data",
            "connectivity",
        ];
        self.fields.line();
        let is_next = |word: &str| NEXT.iter().any(|next| next.eq_ignore_ascii_case(word));
        while self.fields.peek().is_some_and(|word| !is_next(word)) {
            let is_blank = self.fields.line().is_empty();
            let continues =
                |word: &str| matches!(word, "INFORMATION" | "COMPONENT_NAMES" | "NAME" | "DATA");
            if is_blank && !self.fields.peek().is_some_and(continues) {
                break;
            }
        }
    }

    fn values(&mut self, kind: Scalar, count: usize) -> Result<Vec<f64>> {
        self.fields.line();
        self.fields.values(kind, count, "a number")
    }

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

    fn finish(mut self) -> Result<RawMesh> {
        let (points, cells) = (self.mesh.points.len(), self.cells.kinds.len());
        let find = |names: &[&str], on_cells: bool, components: usize| {
            let fits = |array: &&Array| {
                let length = components * if on_cells { cells } else { points };
                (array.on_cells, array.components, array.values.len())
                    == (on_cells, components, length)
            };
            let named = |name: &&str| {
                self.arrays
                    .iter()
                    .filter(fits)
                    .find(|array| array.name.eq_ignore_ascii_case(name))
            };
            names.iter().find_map(named).map(|array| &array.values)
        };
        self.cells.tags = find(&TAG_NAMES, true, 1).cloned().unwrap_or_default();
        self.mesh.point_tags = find(&POINT_TAG_NAMES, false, 1)
            .into_iter()
            .flatten()
            .map(|&tag| tag as Tag)
            .collect();
        let uv = |uv: &[f64]| Vec2::new(uv[0] as f32, uv[1] as f32);
        self.mesh.point_uvs =
            find(&["uv"], false, 2).map(|values| values.chunks_exact(2).map(uv).collect());
        self.cells.add_to(&mut self.mesh, 0)?;
        Ok(self.mesh)
    }
}
