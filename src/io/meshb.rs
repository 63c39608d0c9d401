//! MEDIT's binary `.meshb`: each keyword is a number, followed by where the next one starts.

use super::fields::{ByteOrder, DOUBLE, FLOAT, Fields, INT, Scalar};
use crate::Result;
use crate::mesh::{RawMesh, Tag};

const DIMENSION: i64 = 3;
const VERTICES: i64 = 4;
const END: i64 = 54;
/// Each with the number of its nodes that are not corners.
const TRIANGLES: [(i64, usize); 2] = [(6, 0), (24, 3)];
const TETS: [(i64, usize); 2] = [(8, 0), (30, 6)];
/// Prisms, hexahedra and pyramids.
const OTHER_SOLIDS: [i64; 3] = [9, 10, 49];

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
    let (mut fields, mut mesh) = (Fields::new(bytes, byte_order(bytes)), RawMesh::default());
    fields.skip(INT, 1, "the byte order")?;
    // Each version widens one more thing.
    let version: u32 = fields.integer(INT, "the version")?;
    let real = if version >= 2 { DOUBLE } else { FLOAT };
    let [offset, integer] =
        [3, 4].map(|since| Scalar::Signed(if version >= since { 8 } else { 4 }));
    loop {
        let keyword = fields.integer(INT, "a keyword")?;
        if keyword == END {
            return Ok(mesh);
        }
        let next: usize = fields.integer(offset, "the place of the next keyword")?;
        let extra_nodes = |kinds: [(i64, usize); 2]| {
            kinds
                .iter()
                .find(|kind| kind.0 == keyword)
                .map(|kind| kind.1)
        };
        if keyword == DIMENSION && fields.value(INT, "the dimension")? != 3.0 {
            return Err(fields.error("the mesh does not have 3 dimensions"));
        } else if keyword == VERTICES {
            for _ in 0..fields.count(integer, "vertices")? {
                mesh.points.push(fields.point(real)?);
                mesh.point_tags.push(fields.integer(integer, "a tag")?);
            }
        } else if let Some(extra) = extra_nodes(TETS) {
            let count = fields.count(integer, "cells")?;
            crate::limits::TETS.check(count)?;
            (mesh.tets, mesh.tet_tags) = read_cells(&mut fields, count, integer, extra)?
                .into_iter()
                .unzip();
        } else if let Some(extra) = extra_nodes(TRIANGLES) {
            let count = fields.count(integer, "cells")?;
            mesh.tagged_triangles = read_cells(&mut fields, count, integer, extra)?;
        } else if OTHER_SOLIDS.contains(&keyword) {
            mesh.skipped_solids += fields.count(integer, "cells")?;
        }
        if next == 0 {
            return Ok(mesh);
        }
        fields.take(next.saturating_sub(fields.position()), "the next keyword")?;
    }
}

fn read_cells<const N: usize>(
    fields: &mut Fields,
    count: usize,
    integer: Scalar,
    extra: usize,
) -> Result<Vec<([u32; N], Tag)>> {
    let mut cells = Vec::new();
    for _ in 0..count {
        let mut corners = [0; N];
        for corner in &mut corners {
            let number: u32 = fields.integer(integer, "a vertex's number")?;
            *corner = number
                .checked_sub(1)
                .ok_or_else(|| fields.error("index 0 is out of range: vertices count from 1"))?;
        }
        fields.skip(integer, extra, "a mid-edge node")?;
        cells.push((corners, fields.integer(integer, "a tag")?));
    }
    Ok(cells)
}
