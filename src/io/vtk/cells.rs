//! From VTK's arrays of cells, which both of its formats have, to tets and tags.

use crate::error::{Error, Result, ensure};
use crate::mesh::{Cell, RawMesh, Tag};

pub(super) const TRIANGLE: u8 = 5;
pub(super) const TET: u8 = 10;
/// The plain triangle, and the quadratic, Lagrange and Bézier kinds, whose corners come first among their nodes.
const TRIANGLES: [u8; 4] = [TRIANGLE, 22, 69, 76];
/// The same four kinds of tet.
const TETS: [u8; 4] = [TET, 24, 71, 78];
/// Voxels, hexahedra, wedges and pyramids, their quadratic kinds, and polyhedra.
const OTHER_SOLIDS: [u8; 9] = [11, 12, 13, 14, 25, 26, 27, 29, 42];

/// What this crate, meshio, Gmsh, Mmg, TetGen and others call a cell's region, best first.
pub(super) const TAG_NAMES: [&str; 9] = [
    "tag",
    "gmsh:physical",
    "medit:ref",
    "tetgen:ref",
    "CellEntityIds",
    "MaterialIDs",
    "region",
    "material",
    "label",
];
/// The same for a point's tag.
pub(super) const POINT_TAG_NAMES: [&str; 3] = ["particle_tag", "medit:ref", "tetgen:ref"];

/// A grid's cells as VTK stores them, with their numbers not yet checked.
#[derive(Default)]
pub(super) struct CellArrays {
    pub kinds: Vec<f64>,
    /// Where each cell's indices end.
    pub ends: Vec<f64>,
    pub indices: Vec<f64>,
    /// This is empty if the file has no tags.
    pub tags: Vec<f64>,
    /// An odd value marks a copy of another piece's cell. This is empty if the file has no such array.
    pub ghost_types: Vec<f64>,
}

impl CellArrays {
    /// Adds the tets and triangles to the mesh. Their indices count from its point `first_point`.
    pub fn add_to(&self, mesh: &mut RawMesh, first_point: usize) -> Result<()> {
        ensure!(
            self.kinds.len() == self.ends.len(),
            "it has {} cells and {} types",
            self.ends.len(),
            self.kinds.len()
        );
        let points = mesh.points.len() - first_point;
        let mut start = 0;
        for (cell, (&kind, &end)) in self.kinds.iter().zip(&self.ends).enumerate() {
            let end = end as usize;
            let nodes = self.indices.get(start..end).unwrap_or_default();
            start = end;
            let is_ghost = self
                .ghost_types
                .get(cell)
                .is_some_and(|&ghost| ghost % 2.0 == 1.0);
            if is_ghost {
                continue;
            }

            let kind = kind as u8;
            let tag = self.tags.get(cell).map_or(0, |&tag| tag as Tag);
            let locate = |error: Error| error.at(format_args!("cell {cell}"));
            if TETS.contains(&kind) {
                let corners = corners(nodes, first_point, points).map_err(locate)?;
                mesh.tets.push(corners);
                mesh.tet_tags.push(tag);
            } else if TRIANGLES.contains(&kind) {
                let corners = corners(nodes, first_point, points).map_err(locate)?;
                // Gmsh marks a cell that is in no group with -1.
                mesh.tagged_triangles.push(Cell {
                    corners,
                    tag: tag.max(0),
                });
            } else if OTHER_SOLIDS.contains(&kind) {
                mesh.skipped_solids += 1;
            }
        }
        Ok(())
    }
}

/// A cell's first `N` nodes as indices in the mesh. Its piece has `points` points, from `first_point` on.
fn corners<const N: usize>(nodes: &[f64], first_point: usize, points: usize) -> Result<[u32; N]> {
    ensure!(
        nodes.len() >= N,
        "it has {} points where {N} are needed",
        nodes.len()
    );
    for &index in &nodes[..N] {
        ensure!(
            index.fract() == 0.0 && (0.0..points as f64).contains(&index),
            "index {index} is out of range for {points} points"
        );
    }
    Ok(std::array::from_fn(|i| {
        (first_point + nodes[i] as usize) as u32
    }))
}
