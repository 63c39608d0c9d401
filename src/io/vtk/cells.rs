//! From VTK's arrays of cells, which both of its formats have, to tets and tags.

use crate::Result;
use crate::error::ensure;
use crate::mesh::{RawMesh, Tag};

pub(super) const TRIANGLE: u8 = 5;
pub(super) const TET: u8 = 10;
/// With the quadratic, Lagrange and Bézier kinds, whose corners come first.
const TRIANGLES: [u8; 4] = [TRIANGLE, 22, 69, 76];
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
pub(super) const POINT_TAG_NAMES: [&str; 3] = ["particle_tag", "medit:ref", "tetgen:ref"];

#[derive(Default)]
pub(super) struct CellArrays {
    pub kinds: Vec<f64>,
    /// Where each cell's indices end.
    pub ends: Vec<f64>,
    pub indices: Vec<f64>,
    /// These may be empty. An odd ghost type marks a copy of another piece's cell.
    pub tags: Vec<f64>,
    pub ghost_types: Vec<f64>,
}

impl CellArrays {
    /// Their indices count from the mesh's `first_point`.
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
            let nodes = self
                .indices
                .get(std::mem::replace(&mut start, end as usize)..end as usize)
                .unwrap_or_default();
            let (kind, tag) = (kind as u8, self.tags.get(cell).map_or(0, |&tag| tag as Tag));
            let locate = |error: crate::Error| error.at(format_args!("cell {cell}"));
            if self
                .ghost_types
                .get(cell)
                .is_some_and(|&ghost| ghost % 2.0 == 1.0)
            {
                continue;
            }
            if TETS.contains(&kind) {
                mesh.tets
                    .push(corners(nodes, first_point, points).map_err(locate)?);
                mesh.tet_tags.push(tag);
            } else if TRIANGLES.contains(&kind) {
                // Gmsh marks a cell that is in no group with -1.
                mesh.tagged_triangles.push((
                    corners(nodes, first_point, points).map_err(locate)?,
                    tag.max(0),
                ));
            } else {
                mesh.skipped_solids += usize::from(OTHER_SOLIDS.contains(&kind));
            }
        }
        Ok(())
    }
}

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
