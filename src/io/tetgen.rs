//! TetGen's `.node`, `.ele` and `.face` files: a header, then one numbered record a line.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::files::{extension, read_file};
use super::find::in_any_case;
use super::grid::{Grid, numbered_from_1};
use super::text::{Words, decode_text};
use super::whole_file::FileTransaction;
use crate::error::Result;
use crate::limits::{Limit, TETS};
use crate::mesh::{Cell, RawMesh, Tag};

/// TetGen's three files, if the path names one of them, or else only the path.
pub(super) fn files(path: &Path) -> Vec<PathBuf> {
    if matches!(extension(path).as_str(), "node" | "ele" | "face") {
        siblings(path).into()
    } else {
        vec![path.into()]
    }
}

/// The `.node`, `.ele` and `.face` paths that go with any one of them, in whichever letter case they have on disk.
fn siblings(path: &Path) -> [PathBuf; 3] {
    ["node", "ele", "face"].map(|wanted| {
        if extension(path) == wanted {
            return path.to_owned();
        }
        let sibling = path.with_extension(wanted);
        in_any_case(&sibling).unwrap_or(sibling)
    })
}

/// Loads a mesh by the name of any of its files. The `.face` is optional.
pub(super) fn load(path: &Path) -> Result<RawMesh> {
    let [node, ele, face] = siblings(path);
    let mut reader = Reader::from_nodes(&read_file(&node)?).map_err(|e| e.in_file(&node))?;
    reader
        .read_tets(&read_file(&ele)?)
        .map_err(|e| e.in_file(&ele))?;
    if face.is_file() {
        reader
            .read_faces(&read_file(&face)?)
            .map_err(|e| e.in_file(&face))?;
    }
    Ok(reader.finish())
}

pub(super) fn stage(grid: &Grid, path: &Path, transaction: &mut FileTransaction) -> Result<()> {
    let [node, ele, face] = siblings(path);
    for companion in [&node, &ele, &face] {
        FileTransaction::check_companion(companion, path, || path.exists())?;
    }
    transaction.add(&node, |out| write_points(out, grid))?;
    transaction.add(&ele, |out| write_cells(out, "4 1", &grid.tets))?;
    // An old `.face` is replaced even by an empty one, or else it would be read with the new points.
    if !grid.triangles.is_empty() || face.exists() {
        transaction.add(&face, |out| write_cells(out, "1", &grid.triangles))?;
    }
    Ok(())
}

fn write_points(out: &mut dyn Write, grid: &Grid) -> io::Result<()> {
    // The points have three dimensions, no attributes and one marker.
    writeln!(out, "{} 3 0 1", grid.points.len())?;
    for (point, number) in grid.points.iter().zip(1..) {
        let [x, y, z] = point.position.to_array();
        writeln!(out, "{number} {x:?} {y:?} {z:?} {}", point.tag)?;
    }
    Ok(())
}

/// `header` is what follows the count on the first line.
fn write_cells<const N: usize>(
    out: &mut dyn Write,
    header: &str,
    cells: &[Cell<N>],
) -> io::Result<()> {
    writeln!(out, "{} {header}", cells.len())?;
    for (Cell { corners, tag }, number) in cells.iter().zip(1..) {
        writeln!(out, "{number} {} {tag}", numbered_from_1(corners))?;
    }
    Ok(())
}

/// Builds a mesh from its files, of which the `.node` comes first.
pub(super) struct Reader {
    mesh: RawMesh,
    /// Each point's index by the number that the file gives it. Numbers may start at 0 or 1, and may have gaps.
    index_of_number: HashMap<i64, u32>,
}

impl Reader {
    pub fn from_nodes(bytes: &[u8]) -> Result<Self> {
        let mut reader = Self {
            mesh: RawMesh::default(),
            index_of_number: HashMap::new(),
        };
        read_records(bytes, "points", None, [3, 0, 0], |words, number, header| {
            reader.read_point(words, number, header)
        })?;
        Ok(reader)
    }

    pub fn read_tets(&mut self, bytes: &[u8]) -> Result<()> {
        read_records(bytes, "tets", Some(&TETS), [4, 0], |words, _, header| {
            self.read_tet(words, header)
        })
    }

    pub fn read_faces(&mut self, bytes: &[u8]) -> Result<()> {
        read_records(bytes, "faces", None, [0], |words, _, header| {
            self.read_face(words, header)
        })
    }

    fn read_point(&mut self, words: &mut Words, number: i64, header: [usize; 3]) -> Result<()> {
        let [dimension, attributes, markers] = header;
        if dimension != 3 {
            return Err(words.error(format_args!(
                "the header says that points have {dimension} dimensions, not 3"
            )));
        }
        let index = self.mesh.points.len() as u32;
        if self.index_of_number.insert(number, index).is_some() {
            return Err(words.error(format_args!("a second point has the number {number}")));
        }
        self.mesh.points.push(words.point()?);
        for _ in 0..attributes {
            words.number("a point's attribute")?;
        }
        let has_marker = markers > 0 && words.peek().is_some();
        let tag = if has_marker { words.tag()? } else { 0 };
        self.mesh.point_tags.push(tag);
        Ok(())
    }

    fn read_tet(&mut self, words: &mut Words, header: [usize; 2]) -> Result<()> {
        let [nodes, attributes] = header;
        if nodes != 4 && nodes != 10 {
            return Err(words.error(format_args!(
                "the header says that a tet has {nodes} nodes, not 4 or 10"
            )));
        }
        let corners = words.corners(|number| self.resolve(number))?;
        for _ in 4..nodes {
            words.number("a mid-edge node")?;
        }
        // The region is the last attribute. Attributes may be any real number, and only whole ones are tags.
        let mut region = 0.0;
        for _ in 0..attributes {
            region = words.number("a region attribute")?;
        }
        let tag = if region.fract() == 0.0 {
            region as Tag
        } else {
            0
        };
        self.mesh.tets.push(corners);
        self.mesh.tet_tags.push(tag);
        Ok(())
    }

    fn read_face(&mut self, words: &mut Words, header: [usize; 1]) -> Result<()> {
        let [markers] = header;
        let corners = words.corners(|number| self.resolve(number))?;
        if markers > 0 {
            // A second-order face has three mid-edge nodes before its marker.
            if words.left_on_line() > 3 {
                words.corners::<3>(|number| self.resolve(number))?;
            }
            let tag = words.tag()?;
            self.mesh.tagged_triangles.push(Cell { corners, tag });
        }
        Ok(())
    }

    pub fn finish(self) -> RawMesh {
        self.mesh
    }

    /// The index of the point with this number, or the reason that there is none.
    fn resolve(&self, number: i64) -> Result<u32, String> {
        self.index_of_number.get(&number).copied().ok_or_else(|| {
            let numbers = || self.index_of_number.keys();
            match numbers().min().zip(numbers().max()) {
                Some((low, high)) => format!(
                    "index {number} is out of range: the points are numbered {low} to {high}"
                ),
                None => format!("index {number} is out of range: there are no points"),
            }
        })
    }
}

/// Reads the header, and calls `record` with each record's words, its number and the header's fields after the count.
///
/// `header` holds the defaults of those fields, since a file may leave them out.
fn read_records<const N: usize>(
    bytes: &[u8],
    what: &str,
    limit: Option<&Limit>,
    mut header: [usize; N],
    mut record: impl FnMut(&mut Words, i64, [usize; N]) -> Result<()>,
) -> Result<()> {
    let text = decode_text(bytes);
    let mut words = Words::by_line(&text);
    words.next_line();
    let count: usize = words.integer(&format!("the number of {what}"))?;
    if let Some(limit) = limit {
        limit.check(count)?;
    }
    for field in &mut header {
        if words.peek().is_some() {
            *field = words.integer("a count in the header")?;
        }
    }
    for done in 0..count {
        if !words.next_line() {
            return Err(words.error(format_args!(
                "the file is cut short after {done} of its {count} {what}"
            )));
        }
        let number = words.integer("the record's number")?;
        record(&mut words, number, header)?;
    }
    if words.next_line() && words.number("").is_ok() {
        return Err(words.error(format_args!(
            "there are more than the {count} {what} that the header declares"
        )));
    }
    Ok(())
}
