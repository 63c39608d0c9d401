//! TetGen's `.node`, `.ele` and `.face` files: a header, then one numbered record a line.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::grid::{Grid, numbered_from_1};
use super::text::{Words, decode_text};
use super::{FileTransaction, extension, read_file};
use crate::Result;
use crate::limits::{Limit, TETS};
use crate::mesh::{RawMesh, Tag};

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
    transaction.add(&node, |out| {
        writeln!(out, "{} 3 0 1", grid.points.len())?;
        let mut points = grid.points.iter().zip(1..);
        points.try_for_each(|((at, tag), number)| {
            writeln!(out, "{number} {:?} {:?} {:?} {tag}", at.x, at.y, at.z)
        })
    })?;
    transaction.add(&ele, |out| write_cells(out, "4 1", &grid.tets))?;
    // An old one would be read with the new points.
    if !grid.triangles.is_empty() || face.exists() {
        transaction.add(&face, |out| write_cells(out, "1", &grid.triangles))?;
    }
    Ok(())
}

fn write_cells<const N: usize>(
    out: &mut dyn Write,
    header: &str,
    cells: &[([u32; N], Tag)],
) -> io::Result<()> {
    writeln!(out, "{} {header}", cells.len())?;
    let mut cells = cells.iter().zip(1..);
    cells.try_for_each(|((corners, tag), number)| {
        writeln!(out, "{number} {} {tag}", numbered_from_1(corners))
    })
}

/// The three files that go with any one of them, in whichever case their extensions have.
pub(super) fn siblings(path: &Path) -> [PathBuf; 3] {
    ["node", "ele", "face"].map(|wanted| match extension(path) == wanted {
        true => path.to_owned(),
        false => super::find::in_any_case(&path.with_extension(wanted))
            .unwrap_or_else(|| path.with_extension(wanted)),
    })
}

pub(super) struct Reader {
    mesh: RawMesh,
    /// Points go by the numbers that the file gives them, so it may count from 0, from 1 or skip.
    place_of_number: HashMap<i64, u32>,
}

impl Reader {
    pub fn from_nodes(bytes: &[u8]) -> Result<Self> {
        let mut reader = Self {
            mesh: RawMesh::default(),
            place_of_number: HashMap::new(),
        };
        read_records(
            bytes,
            "points",
            None,
            [3, 0, 0],
            |words, number, [dimension, attributes, markers]| {
                if dimension != 3 {
                    return Err(words.error(format_args!(
                        "the header says that points have {dimension} dimensions, not 3"
                    )));
                }
                if reader
                    .place_of_number
                    .insert(number, reader.mesh.points.len() as u32)
                    .is_some()
                {
                    return Err(words.error(format_args!("a second point has the number {number}")));
                }
                reader.mesh.points.push(words.point()?);
                for _ in 0..attributes {
                    words.number("a point's attribute")?;
                }
                reader
                    .mesh
                    .point_tags
                    .push(if markers > 0 && words.peek().is_some() {
                        words.tag()?
                    } else {
                        0
                    });
                Ok(())
            },
        )?;
        Ok(reader)
    }

    pub fn read_tets(&mut self, bytes: &[u8]) -> Result<()> {
        read_records(
            bytes,
            "tets",
            Some(&TETS),
            [4, 0],
            |words, _, [nodes, attributes]| {
                if nodes != 4 && nodes != 10 {
                    return Err(words.error(format_args!(
                        "the header says that a tet has {nodes} nodes, not 4 or 10"
                    )));
                }
                let corners = words.corners(|number| self.resolve(number))?;
                for _ in 4..nodes {
                    words.number("a mid-edge node")?;
                }
                // The region comes last. Attributes may be any real number; only whole ones are tags.
                let mut region = 0.0;
                for _ in 0..attributes {
                    region = words.number("a region attribute")?;
                }
                self.mesh.tets.push(corners);
                self.mesh.tet_tags.push(if region.fract() == 0.0 {
                    region as Tag
                } else {
                    0
                });
                Ok(())
            },
        )
    }

    pub fn read_faces(&mut self, bytes: &[u8]) -> Result<()> {
        read_records(bytes, "faces", None, [0], |words, _, [markers]| {
            let corners = words.corners(|number| self.resolve(number))?;
            if markers > 0 {
                // A second-order face has three mid-edge nodes before its marker.
                if words.left_on_line() > 3 {
                    words.corners::<3>(|number| self.resolve(number))?;
                }
                self.mesh.tagged_triangles.push((corners, words.tag()?));
            }
            Ok(())
        })
    }

    pub fn finish(self) -> RawMesh {
        self.mesh
    }

    fn resolve(&self, number: i64) -> Result<u32, String> {
        self.place_of_number.get(&number).copied().ok_or_else(|| {
            let numbers = || self.place_of_number.keys();
            match numbers().min().zip(numbers().max()) {
                Some((low, high)) => format!(
                    "index {number} is out of range: the points are numbered {low} to {high}"
                ),
                None => format!("index {number} is out of range: there are no points"),
            }
        })
    }
}

/// Reads the count and the header's other fields, which have defaults, then each record.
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
    limit.map_or(Ok(()), |limit| limit.check(count))?;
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
