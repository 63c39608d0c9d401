//! Version 2.2 as text. More programs read it than 4.1, and it keeps the tets in order.

use std::io::{self, Write};

use super::cells::{POINT, TET, TRIANGLE};
use crate::io::Grid;
use crate::io::grid::{numbered_from_1, plain_name};

pub(in crate::io) fn write(grid: &Grid, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "$MeshFormat\n2.2 0 8\n$EndMeshFormat")?;
    if !grid.tag_names.is_empty() {
        writeln!(out, "$PhysicalNames\n{}", grid.tag_names.len())?;
        for name in &grid.tag_names {
            writeln!(
                out,
                "{} {} \"{}\"",
                name.dimension,
                name.tag,
                plain_name(&name.name).replace('"', "'")
            )?;
        }
        writeln!(out, "$EndPhysicalNames")?;
    }
    writeln!(out, "$Nodes\n{}", grid.points.len())?;
    for ((point, _), number) in grid.points.iter().zip(1..) {
        writeln!(out, "{number} {:?} {:?} {:?}", point.x, point.y, point.z)?;
    }
    let points: Vec<_> = (0..)
        .zip(&grid.points)
        .filter(|(_, p)| p.1 != 0)
        .map(|(index, p)| ([index], p.1))
        .collect();
    writeln!(
        out,
        "$EndNodes\n$Elements\n{}",
        grid.tets.len() + grid.triangles.len() + points.len()
    )?;
    let tets = grid
        .tets
        .iter()
        .map(|(corners, tag)| (TET, &corners[..], tag));
    let triangles = grid
        .triangles
        .iter()
        .map(|(corners, tag)| (TRIANGLE, &corners[..], tag));
    let points = points
        .iter()
        .map(|(corners, tag)| (POINT, &corners[..], tag));
    for ((kind, corners, tag), number) in tets.chain(triangles).chain(points).zip(1..) {
        // Gmsh ties a group to an entity, so each tag gets an entity of its own.
        writeln!(
            out,
            "{number} {kind} 2 {tag} {} {}",
            u64::from(tag.unsigned_abs()) + 1,
            numbered_from_1(corners)
        )?;
    }
    writeln!(out, "$EndElements")
}
