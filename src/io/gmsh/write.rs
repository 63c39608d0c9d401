//! Writing version 2.2 as text. More programs read it than 4.1, and it keeps the tets in order.

use std::io::{self, Write};

use super::element_types::{POINT, TET, TRIANGLE};
use crate::io::grid::{Grid, MixedCell, numbered_from_1, plain_name};
use crate::mesh::Cell;

pub(in crate::io) fn write(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "$MeshFormat\n2.2 0 8\n$EndMeshFormat")?;
    if !grid.tag_names.is_empty() {
        write_names(grid, out)?;
    }
    write_nodes(grid, out)?;
    write_elements(grid, out)
}

fn write_names(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "$PhysicalNames\n{}", grid.tag_names.len())?;
    for name in &grid.tag_names {
        let text = plain_name(&name.name).replace('"', "'");
        writeln!(out, "{} {} \"{text}\"", name.dimension, name.tag)?;
    }
    writeln!(out, "$EndPhysicalNames")
}

fn write_nodes(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "$Nodes\n{}", grid.points.len())?;
    for (point, number) in grid.points.iter().zip(1..) {
        let [x, y, z] = point.position.to_array();
        writeln!(out, "{number} {x:?} {y:?} {z:?}")?;
    }
    writeln!(out, "$EndNodes")
}

fn write_elements(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    // A node cannot hold a tag, so each tagged point becomes an element of its own.
    let points: Vec<_> = (0..)
        .zip(&grid.points)
        .filter(|(_, point)| point.tag != 0)
        .map(|(index, point)| Cell {
            corners: [index],
            tag: point.tag,
        })
        .collect();
    let count = grid.tets.len() + grid.triangles.len() + points.len();
    writeln!(out, "$Elements\n{count}")?;

    let tets = grid.tets.iter().map(|tet| tet.with_kind(TET));
    let triangles = grid.triangles.iter().map(|face| face.with_kind(TRIANGLE));
    let points = points.iter().map(|point| point.with_kind(POINT));
    for (cell, number) in tets.chain(triangles).chain(points).zip(1..) {
        let MixedCell { kind, corners, tag } = cell;
        // Gmsh ties a group to an entity, so each tag gets an entity of its own.
        let entity = u64::from(tag.unsigned_abs()) + 1;
        let nodes = numbered_from_1(corners);
        writeln!(out, "{number} {kind} 2 {tag} {entity} {nodes}")?;
    }
    writeln!(out, "$EndElements")
}
