//! MEDIT's text `.mesh`: keywords, each followed by a count and records that end in a tag.

use std::io::{self, Write};

use super::grid::{Grid, numbered_from_1};
use super::text::{Words, decode_text, opening, parse_number};
use crate::Result;
use crate::limits::{Limit, TETS};
use crate::mesh::{RawMesh, Tag};

pub(super) fn recognises(bytes: &[u8]) -> bool {
    let opening = opening(bytes);
    matches!(
        Words::flowing(&opening).next(),
        Some("meshversionformatted" | "dimension" | "vertices")
    ) || opening
        .lines()
        .any(|line| line.trim_start().starts_with("meshversionformatted"))
}

pub(super) fn read(bytes: &[u8]) -> Result<RawMesh> {
    let text = decode_text(bytes);
    let mut mesh = RawMesh::default();
    // Points first, wherever they stand, so that a bad index is caught at its own line.
    each_keyword(&text, |keyword, words| match keyword {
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
    })?;
    let points = mesh.points.len();
    each_keyword(&text, |keyword, words| match keyword {
        "tetrahedra" | "tetrahedrap2" | "tetrahedrap3" | "tetrahedrap4" => {
            each_record(words, "tetrahedra", Some(&TETS), |words| {
                let (corners, tag) = cell(words, points, [0, 6, 16, 31][order(keyword) - 1])?;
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
            each_record(words, "triangles", None, |words| {
                mesh.tagged_triangles
                    .push(cell(words, points, [0, 3, 7, 12][order(keyword) - 1])?);
                Ok(())
            })
        }
        _ => Ok(()),
    })?;
    Ok(mesh)
}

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

fn each_record(
    words: &mut Words,
    what: &str,
    limit: Option<&Limit>,
    mut record: impl FnMut(&mut Words) -> Result<()>,
) -> Result<()> {
    let count: usize = words.integer(&format!("the number of {what}"))?;
    limit.map_or(Ok(()), |limit| limit.check(count))?;
    (0..count).try_for_each(|_| record(words))?;
    if words.peek().and_then(parse_number).is_some() {
        words.next();
        return Err(words.error(format_args!(
            "there are more than the {count} {what} that the section declares"
        )));
    }
    Ok(())
}

fn cell<const N: usize>(
    words: &mut Words,
    points: usize,
    other_nodes: usize,
) -> Result<([u32; N], Tag)> {
    let corners = words.corners(|number| match (1..=points as i64).contains(&number) {
        true => Ok(number as u32 - 1),
        false => Err(format!(
            "index {number} is out of range: the {points} vertices are numbered from 1"
        )),
    })?;
    for _ in 0..other_nodes {
        words.number("a node between corners")?;
    }
    Ok((corners, words.tag()?))
}

pub(super) fn write(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "MeshVersionFormatted 2\nDimension 3\n\nVertices\n{}",
        grid.points.len()
    )?;
    for (point, tag) in &grid.points {
        writeln!(out, "{:?} {:?} {:?} {tag}", point.x, point.y, point.z)?;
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
    cells: &[([u32; N], Tag)],
) -> io::Result<()> {
    writeln!(out, "\n{keyword}\n{}", cells.len())?;
    cells
        .iter()
        .try_for_each(|(corners, tag)| writeln!(out, "{} {tag}", numbered_from_1(corners)))
}
