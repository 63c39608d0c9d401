//! MEDIT's binary `.meshb`: each keyword is a number, followed by where the next one starts.

use super::fields::{ByteOrder, DOUBLE, FLOAT, Fields, INT, Scalar};
use super::medit_cells::{POLYHEDRA_CODE, SECTIONS, Section};
use crate::error::Result;
use crate::mesh::{MAX_CORNERS, RawMesh};

// The keywords that are read, besides those of cells.
const DIMENSION: i64 = 3;
const VERTICES: i64 = 4;
const END: i64 = 54;

/// A file starts with the number 1 and then its version, which together show the byte order.
fn byte_order(bytes: &[u8]) -> Option<ByteOrder> {
    match bytes {
        [1, 0, 0, 0, 1..=4, 0, 0, 0, ..] => Some(ByteOrder::Little),
        [0, 0, 0, 1, 0, 0, 0, 1..=4, ..] => Some(ByteOrder::Big),
        _ => None,
    }
}

pub(super) fn recognises(bytes: &[u8]) -> bool {
    byte_order(bytes).is_some()
}

pub(super) fn read(bytes: &[u8]) -> Result<RawMesh> {
    let mut fields = Fields::new(bytes, byte_order(bytes));
    fields.skip(INT, 1, "the byte order")?;
    // Each version widens one more kind of number to eight bytes.
    let version: u32 = fields.integer(INT, "the version")?;
    let real = if version >= 2 { DOUBLE } else { FLOAT };
    let offset = if version >= 3 { Scalar::Signed(8) } else { INT };
    let integer = if version >= 4 { Scalar::Signed(8) } else { INT };

    let mut mesh = RawMesh::default();
    loop {
        let keyword = fields.integer(INT, "a keyword")?;
        if keyword == END {
            return Ok(mesh);
        }
        let next: usize = fields.integer(offset, "the place of the next keyword")?;
        match keyword {
            DIMENSION => {
                let dimension = fields.value(INT, "the dimension")?;
                if dimension != 3.0 {
                    return Err(fields.error("the mesh does not have 3 dimensions"));
                }
            }
            VERTICES => {
                for _ in 0..fields.count(integer, "vertices")? {
                    mesh.points.push(fields.point(real)?);
                    mesh.point_tags.push(fields.integer(integer, "a tag")?);
                }
            }
            POLYHEDRA_CODE => mesh.skipped_solids += fields.count(integer, "cells")?,
            _ => {
                if let Some(section) = SECTIONS.iter().find(|section| section.code == keyword) {
                    read_cells(&mut fields, section, integer, &mut mesh)?;
                }
            }
        }
        if next == 0 {
            return Ok(mesh);
        }
        fields.take(next.saturating_sub(fields.position()), "the next keyword")?;
    }
}

/// Adds a section's cells to those of earlier sections. `integer` is how its numbers are stored.
fn read_cells(
    fields: &mut Fields,
    section: &Section,
    integer: Scalar,
    mesh: &mut RawMesh,
) -> Result<()> {
    let count = fields.count(integer, "cells")?;
    section.limit().check(count)?;
    for _ in 0..count {
        let mut corners = [0; MAX_CORNERS];
        for corner in &mut corners[..section.shape.corner_count()] {
            let number: u32 = fields.integer(integer, "a vertex's number")?;
            *corner = number
                .checked_sub(1)
                .ok_or_else(|| fields.error("index 0 is out of range: vertices count from 1"))?;
        }
        fields.skip(integer, section.extra_nodes(), "a node between corners")?;
        mesh.add_cell(section.shape, &corners, fields.integer(integer, "a tag")?);
    }
    Ok(())
}
