//! The legacy `.vtk`, up to version 5.1: keywords in text, and arrays in text or big-endian binary.
//!
//! Points and cells are read strictly. Any line outside them that is not understood is passed
//! over, so that metadata and arrays of unknown types do no harm.

use super::attributes::{Array, Association, Attributes, Counts};
use super::cell_types::{CellType, POLY_LINE, POLY_VERTEX, POLYGON, STRIP};
use super::dataset::{Dataset, unknown_kind};
use super::legacy_arrays::{ArrayHeader, scalar};
use super::piece::{Lists, Piece};
use crate::error::Result;
use crate::io::contents::Contents;
use crate::io::fields::{ByteOrder, Fields, INT, Scalar, unmarked};
use crate::io::text::{opening, parse_number, quoted};
use crate::limits::CELLS;

/// Polydata's lists of cells, in the order of its cell data, and the type of each one's cells.
const POLYDATA_SECTIONS: [(&str, u8); 4] = [
    ("vertices", POLY_VERTEX),
    ("lines", POLY_LINE),
    ("polygons", POLYGON),
    ("triangle_strips", STRIP),
];
/// The other keywords that a count follows.
const SECTIONS: [&str; 5] = ["points", "cells", "cell_types", "point_data", "cell_data"];

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    opening(bytes)
        .lines()
        .any(|line| line.split_whitespace().take(3).eq(["#", "vtk", "datafile"]))
}

struct Reader<'a> {
    fields: Fields<'a>,
    piece: Piece,
    /// One for each of [`POLYDATA_SECTIONS`].
    polydata: [Lists; 4],
    arrays: Vec<Array<'a>>,
    /// What the arrays that follow belong to. It is `None` for those of the whole dataset.
    association: Option<Association>,
    /// How many tuples the arrays that follow have, unless they say otherwise.
    tuples: usize,
    is_from_slicer: bool,
}

pub(in crate::io) fn read(bytes: &[u8]) -> Result<Contents> {
    let bytes = unmarked(bytes);
    let mut reader = Reader {
        fields: Fields::new(&bytes, None),
        piece: Piece::default(),
        polydata: Default::default(),
        arrays: Vec::new(),
        association: None,
        tuples: 0,
        is_from_slicer: false,
    };
    reader.read_header()?;
    while let Some(word) = reader.fields.word() {
        reader.read_section(word)?;
    }
    reader.finish()
}

impl Reader<'_> {
    /// Checks the kind of dataset, and sets the encoding.
    fn read_header(&mut self) -> Result<()> {
        // The title may say anything, so the encoding is the word that comes before `DATASET`.
        let encoding = loop {
            let word = self
                .fields
                .expect_word("ASCII or BINARY, and then DATASET")?
                .to_ascii_lowercase();
            self.is_from_slicer |= matches!(&*word, "space=lps" | "space=ras");
            if matches!(&*word, "ascii" | "binary") && self.fields.accept("dataset") {
                break word;
            }
        };
        let kind = self.fields.expect_word("the kind of dataset")?;
        if !matches!(
            &*kind.to_ascii_lowercase(),
            "unstructured_grid" | "polydata"
        ) {
            return Err(self.fields.error(unknown_kind(kind)));
        }
        self.fields.binary = (encoding == "binary").then_some(ByteOrder::Big);
        Ok(())
    }

    fn read_section(&mut self, word: &str) -> Result<()> {
        let keyword = word.to_ascii_lowercase();
        let polydata_section = POLYDATA_SECTIONS
            .iter()
            .position(|&(name, _)| name == keyword);
        let is_keyword = polydata_section.is_some() || SECTIONS.contains(&&*keyword);
        let is_section = is_keyword && self.is_count_next(word);
        if !is_section {
            self.read_array(word);
            return Ok(());
        }
        if let Some(section) = polydata_section {
            self.polydata[section] = self.read_cells()?;
            return self.check_end(word);
        }
        match &*keyword {
            "point_data" => return self.start_data(Association::Points),
            "cell_data" => return self.start_data(Association::Cells),
            "cells" => self.piece.nodes = self.read_cells()?,
            "cell_types" => {
                let count = self.fields.text_count("cell types")?;
                self.piece.kinds = self.values(INT, count)?;
            }
            _ => self.read_points()?,
        }
        self.check_end(word)
    }

    /// Tells a keyword from an array, a component or a string that is spelt as one.
    fn is_count_next(&self, word: &str) -> bool {
        let line = String::from_utf8_lossy(self.fields.clone().line_bytes());
        // Among the data, a word that is alone on its line is a string.
        let is_string = line.is_empty() && self.association.is_some();
        let is_array = ArrayHeader::of_field(word, &line).is_some();
        !is_string && !is_array && self.fields.peek().and_then(parse_number).is_some()
    }

    /// Fails if a number follows a section of the geometry, since that would be lost.
    fn check_end(&mut self, section: &str) -> Result<()> {
        let mut ahead = self.fields.clone();
        match ahead.word().and_then(parse_number) {
            Some(_) => Err(ahead.error(format_args!("{section} has more than it declares"))),
            None => Ok(()),
        }
    }

    fn start_data(&mut self, association: Association) -> Result<()> {
        self.association = Some(association);
        self.tuples = self.fields.number("a count")? as usize;
        Ok(())
    }

    fn read_points(&mut self) -> Result<()> {
        let count = self.fields.text_count("points")?;
        let kind = self.scalar()?;
        self.fields.line();
        self.piece.points = (0..count)
            .map(|_| self.fields.point(kind))
            .collect::<Result<_>>()?;
        Ok(())
    }

    fn read_cells(&mut self) -> Result<Lists> {
        let count = self.fields.text_count("cells")?;
        let size = self.fields.text_count("indices")?;
        CELLS.check(count)?;
        let mut cells = Lists::default();
        // Version 5 has an array of offsets, which starts with 0, and then an array of indices.
        if self.fields.accept("offsets") {
            let kind = self.scalar()?;
            cells.ends = self.values(kind, count)?.into_iter().skip(1).collect();
            if self.fields.accept("metadata") {
                self.fields.skip_past(b"connectivity");
            } else {
                self.fields.expect_word("CONNECTIVITY")?;
            }
            let kind = self.scalar()?;
            cells.values = self.values(kind, size)?;
            return Ok(cells);
        }
        // Earlier versions have each cell's number of points, followed by its indices.
        self.fields.line();
        for _ in 0..count {
            let nodes = self.fields.count(INT, "points in a cell")?;
            cells
                .values
                .extend(self.fields.values(INT, nodes, "a point's index")?);
            cells.end_list();
        }
        Ok(cells)
    }

    /// Passes over the line that starts with this word, and over the array that it starts, if any.
    fn read_array(&mut self, word: &str) {
        let line = String::from_utf8_lossy(self.fields.line_bytes());
        let header = ArrayHeader::of_field(word, &line)
            .or_else(|| ArrayHeader::of_attribute(word, &line, self.tuples));
        let Some(header) = header else {
            return;
        };
        self.is_from_slicer |= header.name == "SPACE";
        let start = header.pass_values(&mut self.fields);
        if let Some(association) = self.association {
            self.arrays.extend(header.into_array(association, start));
        }
    }

    /// Reads an array's numbers, which start on the line after its header.
    fn values(&mut self, kind: Scalar, count: usize) -> Result<Vec<f64>> {
        self.fields.line();
        self.fields.values(kind, count, "a number")
    }

    /// Reads the name of a type of number.
    fn scalar(&mut self) -> Result<Scalar> {
        let name = self.fields.expect_word("a type")?;
        scalar(name).ok_or_else(|| {
            self.fields.error(format_args!(
                "{} is not a known type of number",
                quoted(name)
            ))
        })
    }

    fn finish(self) -> Result<Contents> {
        let mut piece = self.piece;
        for ((_, kind), cells) in POLYDATA_SECTIONS.into_iter().zip(self.polydata) {
            piece.append_cells(kind, cells);
        }
        if piece.kinds.len() != piece.nodes.ends.len() {
            return Err(self.fields.error(format_args!(
                "it has {} cells and {} types: it is damaged or cut short",
                piece.nodes.ends.len(),
                piece.kinds.len()
            )));
        }
        let counts = Counts {
            points: piece.points.len(),
            cells: piece.kinds.len(),
        };
        let has_solids = piece.cell_types().any(CellType::is_solid);
        piece.attributes = Attributes::choose(&self.arrays, counts, has_solids);
        let dataset = Dataset {
            pieces: vec![piece],
            tag_names: Vec::new(),
            is_from_slicer: self.is_from_slicer,
        };
        dataset.into_contents()
    }
}
