//! Gathering nodes and elements, whichever version they come from.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::element_types::{POINT, Shape, describe};
use crate::error::Result;
use crate::io::fields::{Fields, Scalar};
use crate::mesh::{Cell, RawMesh, Tag, sorted};

/// The mesh that has been read so far.
#[derive(Default)]
pub(super) struct Cells {
    pub mesh: RawMesh,
    /// Each node's index by the number that the file gives it.
    index_of_number: FxHashMap<i64, u32>,
    /// A tet is listed once for each physical group that it is in, and so is a triangle.
    tets: Vec<Cell<4>>,
    triangles: Vec<Cell<3>>,
}

impl Cells {
    pub fn add_node(&mut self, number: i64, point: DVec3) {
        self.index_of_number
            .insert(number, self.mesh.points.len() as u32);
        self.mesh.points.push(point);
        self.mesh.point_tags.push(0);
    }

    /// Reads the nodes of an element of this type, which is in these physical groups. `index` is how they are stored.
    pub fn read(
        &mut self,
        fields: &mut Fields,
        index: Scalar,
        kind: u32,
        groups: &[Tag],
    ) -> Result<()> {
        let Some((shape, nodes)) = describe(kind) else {
            return Err(fields.error(format_args!("{kind} is not a known type of element")));
        };
        // Tag 0 stands for no group.
        let groups = if groups.is_empty() { &[0] } else { groups };

        let mut corners = [0; 4];
        for node in 0..nodes {
            let point = self.read_node(fields, index)?;
            if node < corners.len() {
                corners[node] = point;
            }
            if shape == Shape::Nodes && groups[0] != 0 {
                // A point's tag outranks that of a line through it.
                let tag = &mut self.mesh.point_tags[point as usize];
                if *tag == 0 || kind == POINT {
                    *tag = groups[0];
                }
            }
        }

        match shape {
            Shape::Tet => self
                .tets
                .extend(groups.iter().map(|&tag| Cell { corners, tag })),
            Shape::Triangle => {
                let corners = [corners[0], corners[1], corners[2]];
                self.triangles
                    .extend(groups.iter().map(|&tag| Cell { corners, tag }));
            }
            Shape::OtherSolid => self.mesh.skipped_solids += 1,
            Shape::Nodes => {}
        }
        Ok(())
    }

    /// Reads a node's number, and returns its index.
    fn read_node(&self, fields: &mut Fields, index: Scalar) -> Result<u32> {
        let number = fields.integer(index, "a node's number")?;
        let missing = || {
            fields.error(format_args!(
                "an element uses node {number}, and there is no such node"
            ))
        };
        self.index_of_number
            .get(&number)
            .copied()
            .ok_or_else(missing)
    }

    pub fn finish(self) -> RawMesh {
        let mut mesh = self.mesh;
        let tets = with_one_tag(self.tets, &mut mesh.shared_cells);
        (mesh.tets, mesh.tet_tags) = tets.into_iter().map(|tet| (tet.corners, tet.tag)).unzip();
        mesh.tagged_triangles = with_one_tag(self.triangles, &mut mesh.shared_cells);
        mesh
    }
}

/// Merges the copies of a cell that is in several groups, and counts them in `shared`.
///
/// The cell keeps the group with the fewest members, since that says the most about it.
fn with_one_tag<const N: usize>(cells: Vec<Cell<N>>, shared: &mut usize) -> Vec<Cell<N>> {
    let mut group_sizes = BTreeMap::new();
    for cell in &cells {
        *group_sizes.entry(cell.tag).or_insert(0) += 1;
    }
    if group_sizes.len() < 2 {
        return cells;
    }

    let mut kept: Vec<Cell<N>> = Vec::new();
    let mut first_copies = FxHashMap::default();
    for cell in cells {
        let first_copy = *first_copies
            .entry(sorted(cell.corners))
            .or_insert(kept.len());
        match kept.get_mut(first_copy) {
            Some(earlier) if earlier.tag != cell.tag => {
                *shared += 1;
                if group_sizes[&cell.tag] < group_sizes[&earlier.tag] {
                    earlier.tag = cell.tag;
                }
            }
            // A repeat with the same tag is a fault, which building the mesh deals with.
            _ => kept.push(cell),
        }
    }
    kept
}
