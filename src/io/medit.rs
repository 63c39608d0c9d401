//! MEDIT's text `.mesh`: keywords, each followed by a count and records that end in a tag.

use std::io::{self, Write};

use super::grid::{Grid, numbered_from_1};
use super::text::{Words, decode_text, opening, parse_number};
use crate::error::Result;
use crate::limits::{Limit, TETS};
use crate::mesh::{Cell, RawMesh};

/// How many nodes a tet has besides its corners, for the orders 1 to 4.
const TET_EXTRA_NODES: [usize; 4] = [0, 6, 16, 31];
/// How many nodes a triangle has besides its corners, for the orders 1 to 4.
const TRIANGLE_EXTRA_NODES: [usize; 4] = [0, 3, 7, 12];

pub(super) fn recognises(bytes: &[u8]) -> bool {
    let opening = opening(bytes);
    let first_word = Words::flowing(&opening).next();
    matches!(
        first_word,
        Some("meshversionformatted" | "dimension" | "vertices")
    ) || opening
        .lines()
        .any(|line| line.trim_start().starts_with("meshversionformatted"))
}

pub(super) fn read(bytes: &[u8]) -> Result<RawMesh> {
    let text = decode_text(bytes);
    let mut mesh = RawMesh::default();
    // The points are read first, wherever they stand, so that a bad index is caught at its own line.
    each_keyword(&text, |keyword, words| {
        read_point_section(keyword, words, &mut mesh)
    })?;
    each_keyword(&text, |keyword, words| {
        read_cell_section(keyword, words, &mut mesh)
    })?;
    Ok(mesh)
}

fn read_point_section(keyword: &str, words: &mut Words, mesh: &mut RawMesh) -> Result<()> {
    match keyword {
        "dimension" => match words.integer::<u32>("the dimension")? {
            3 => Ok(()),
            other => Err(words.error(format_args!("the mesh has {other} dimensions, not 3"))),
        },
        "vertices" => each_record(words, "vertices", None, |words| {
            mesh.points.push(words.point()?);
            mesh.point_tags.push(words.tag()?);
            Ok(())
        }),
        _ => Ok(()),
    }
}

fn read_cell_section(keyword: &str, words: &mut Words, mesh: &mut RawMesh) -> Result<()> {
    let points = mesh.points.len();
    match keyword {
        "tetrahedra" | "tetrahedrap2" | "tetrahedrap3" | "tetrahedrap4" => {
            let extra_nodes = TET_EXTRA_NODES[order(keyword) - 1];
            each_record(words, "tetrahedra", Some(&TETS), |words| {
                let Cell { corners, tag } = read_cell(words, points, extra_nodes)?;
                mesh.tets.push(corners);
                mesh.tet_tags.push(tag);
                Ok(())
            })
        }
        "hexahedra" | "hexahedraq2" | "prisms" | "pyramids" => {
            mesh.skipped_solids += words.integer::<u32>("the number of cells")? as usize;
            Ok(())
        }
        "triangles" | "trianglesp2" | "trianglesp3" | "trianglesp4" => {
            let extra_nodes = TRIANGLE_EXTRA_NODES[order(keyword) - 1];
            each_record(words, "triangles", None, |words| {
                mesh.tagged_triangles
                    .push(read_cell(words, points, extra_nodes)?);
                Ok(())
            })
        }
        _ => Ok(()),
    }
}

/// The polynomial order of a section's cells: the digit that ends its keyword, or else 1.
fn order(keyword: &str) -> usize {
    keyword[keyword.len() - 1..].parse().unwrap_or(1)
}

/// Visits keywords in lower case. The numbers of a section that `visit` leaves are passed over.
fn each_keyword(text: &str, mut visit: impl FnMut(&str, &mut Words) -> Result<()>) -> Result<()> {
    let mut words = Words::flowing(text);
    while let Some(word) = words.next() {
        if word.eq_ignore_ascii_case("end") {
            break;
        }
        if word.starts_with(|c: char| c.is_ascii_alphabetic()) {
            visit(&word.to_ascii_lowercase(), &mut words)?;
        }
    }
    Ok(())
}

/// Reads a section's count, and calls `record` that many times.
fn each_record(
    words: &mut Words,
    what: &str,
    limit: Option<&Limit>,
    mut record: impl FnMut(&mut Words) -> Result<()>,
) -> Result<()> {
    let count: usize = words.integer(&format!("the number of {what}"))?;
    if let Some(limit) = limit {
        limit.check(count)?;
    }
    for _ in 0..count {
        record(words)?;
    }
    if words.peek().and_then(parse_number).is_some() {
        // Taking the word moves the error to its line.
        words.next();
        return Err(words.error(format_args!(
            "there are more than the {count} {what} that the section declares"
        )));
    }
    Ok(())
}

/// Reads a cell's corners, counted from 0, and its tag.
fn read_cell<const N: usize>(
    words: &mut Words,
    points: usize,
    extra_nodes: usize,
) -> Result<Cell<N>> {
    let corners = words.corners(|number| {
        if (1..=points as i64).contains(&number) {
            Ok(number as u32 - 1)
        } else {
            Err(format!(
                "index {number} is out of range: the {points} vertices are numbered from 1"
            ))
        }
    })?;
    for _ in 0..extra_nodes {
        words.number("a node between corners")?;
    }
    let tag = words.tag()?;
    Ok(Cell { corners, tag })
}

pub(super) fn write(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "MeshVersionFormatted 2\nDimension 3\n\nVertices\n{}",
        grid.points.len()
    )?;
    for point in &grid.points {
        let [x, y, z] = point.position.to_array();
        writeln!(out, "{x:?} {y:?} {z:?} {}", point.tag)?;
    }
    write_cells(out, "Tetrahedra", &grid.tets)?;
    if !grid.triangles.is_empty() {
        write_cells(out, "Triangles", &grid.triangles)?;
    }
    writeln!(out, "\nEnd")
}

fn write_cells<const N: usize>(
    out: &mut dyn Write,
    keyword: &str,
    cells: &[Cell<N>],
) -> io::Result<()> {
    writeln!(out, "\n{keyword}\n{}", cells.len())?;
    for Cell { corners, tag } in cells {
        writeln!(out, "{} {tag}", numbered_from_1(corners))?;
    }
    Ok(())
}
