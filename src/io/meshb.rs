//! MEDIT's binary `.meshb`: each keyword is a number, followed by where the next one starts.

use super::fields::{ByteOrder, DOUBLE, FLOAT, Fields, INT, Scalar};
use crate::error::Result;
use crate::limits::TETS;
use crate::mesh::{Cell, RawMesh};

// The keywords that are read.
const DIMENSION: i64 = 3;
const VERTICES: i64 = 4;
const TRIANGLE: i64 = 6;
const TET: i64 = 8;
const PRISM: i64 = 9;
const HEXAHEDRON: i64 = 10;
const QUADRATIC_TRIANGLE: i64 = 24;
const QUADRATIC_TET: i64 = 30;
const PYRAMID: i64 = 49;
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
            TET | QUADRATIC_TET => {
                let mid_edge_nodes = if keyword == TET { 0 } else { 6 };
                let count = fields.count(integer, "cells")?;
                TETS.check(count)?;
                let tets = read_cells(&mut fields, count, integer, mid_edge_nodes)?;
                (mesh.tets, mesh.tet_tags) =
                    tets.into_iter().map(|tet| (tet.corners, tet.tag)).unzip();
            }
            TRIANGLE | QUADRATIC_TRIANGLE => {
                let mid_edge_nodes = if keyword == TRIANGLE { 0 } else { 3 };
                let count = fields.count(integer, "cells")?;
                mesh.tagged_triangles = read_cells(&mut fields, count, integer, mid_edge_nodes)?;
            }
            PRISM | HEXAHEDRON | PYRAMID => {
                mesh.skipped_solids += fields.count(integer, "cells")?;
            }
            _ => {}
        }
        if next == 0 {
            return Ok(mesh);
        }
        fields.take(next.saturating_sub(fields.position()), "the next keyword")?;
    }
}

/// Reads each cell's corners, counted from 0, and its tag.
fn read_cells<const N: usize>(
    fields: &mut Fields,
    count: usize,
    integer: Scalar,
    mid_edge_nodes: usize,
) -> Result<Vec<Cell<N>>> {
    let mut cells = Vec::new();
    for _ in 0..count {
        let mut corners = [0; N];
        for corner in &mut corners {
            let number: u32 = fields.integer(integer, "a vertex's number")?;
            *corner = number
                .checked_sub(1)
                .ok_or_else(|| fields.error("index 0 is out of range: vertices count from 1"))?;
        }
        fields.skip(integer, mid_edge_nodes, "a mid-edge node")?;
        let tag = fields.integer(integer, "a tag")?;
        cells.push(Cell { corners, tag });
    }
    Ok(cells)
}
