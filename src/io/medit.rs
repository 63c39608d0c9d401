//! MEDIT's text `.mesh`: keywords, each followed by a count and records that end in a tag.

use std::io::{self, Write};

use super::grid::{Grid, numbered_from_1};
use super::medit_cells::{POLYHEDRA_NAME, SECTIONS, Section};
use super::text::{Words, decode_text, opening, parse_number};
use crate::error::Result;
use crate::limits::Limit;
use crate::mesh::{Cell, MAX_CORNERS, RawMesh};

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
    if keyword == POLYHEDRA_NAME {
        mesh.skipped_solids += words.integer::<u32>("the number of cells")? as usize;
    }
    // Older programs have another name for prisms.
    let name = if keyword == "pentahedra" {
        "prisms"
    } else {
        keyword
    };
    let Some(section) = SECTIONS.iter().find(|section| section.name == name) else {
        return Ok(());
    };
    each_record(words, keyword, Some(section.limit()), |words| {
        read_cell(words, section, mesh)
    })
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

fn read_cell(words: &mut Words, section: &Section, mesh: &mut RawMesh) -> Result<()> {
    let points = mesh.points.len();
    let mut corners = [0; MAX_CORNERS];
    for corner in &mut corners[..section.shape.corner_count()] {
        let number: i64 = words.integer("a point's index")?;
        if !(1..=points as i64).contains(&number) {
            return Err(words.error(format_args!(
                "index {number} is out of range: the {points} vertices are numbered from 1"
            )));
        }
        *corner = number as u32 - 1;
    }
    for _ in 0..section.extra_nodes() {
        words.number("a node between corners")?;
    }
    mesh.add_cell(section.shape, &corners, words.tag()?);
    Ok(())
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
