//! Gathering nodes and elements, whichever version they come from.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::io::fields::{Fields, Scalar};
use crate::mesh::{RawMesh, Tag, sorted};

pub(super) const POINT: u32 = 15;
pub(super) const TRIANGLE: u32 = 2;
pub(super) const TET: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// A point, a line or a quadrangle: only its nodes take its tag.
    Nodes,
    Triangle,
    Tet,
    OtherSolid,
}

/// Each shape's element types, with their numbers of nodes.
const TYPES: [(Shape, &[(u32, usize)]); 4] = [
    (
        Shape::Tet,
        &[
            (TET, 4),
            (11, 10),
            (29, 20),
            (30, 35),
            (31, 56),
            (32, 22),
            (33, 28),
            (71, 84),
            (137, 16),
        ],
    ),
    (
        Shape::Triangle,
        &[
            (TRIANGLE, 3),
            (9, 6),
            (20, 9),
            (21, 10),
            (22, 12),
            (23, 15),
            (24, 15),
            (25, 21),
            (42, 28),
        ],
    ),
    (
        Shape::Nodes,
        &[
            (POINT, 1),
            (1, 2),
            (8, 3),
            (26, 4),
            (27, 5),
            (28, 6),
            (62, 7),
            (3, 4),
            (10, 9),
            (16, 8),
            (36, 16),
            (37, 25),
        ],
    ),
    (
        Shape::OtherSolid,
        &[
            (5, 8),
            (6, 6),
            (7, 5),
            (12, 27),
            (13, 18),
            (14, 14),
            (17, 20),
            (18, 15),
            (19, 13),
            (90, 40),
            (92, 64),
            (93, 125),
            (118, 30),
        ],
    ),
];

#[derive(Default)]
pub(super) struct Cells {
    pub mesh: RawMesh,
    place_of_number: FxHashMap<i64, u32>,
    /// With an entry for each group that a cell is in.
    tets: Vec<([u32; 4], Tag)>,
    triangles: Vec<([u32; 3], Tag)>,
}

impl Cells {
    pub fn add_node(&mut self, number: i64, point: DVec3) {
        self.place_of_number
            .insert(number, self.mesh.points.len() as u32);
        self.mesh.points.push(point);
        self.mesh.point_tags.push(0);
    }

    /// Reads an element's nodes.
    pub fn read(
        &mut self,
        fields: &mut Fields,
        index: Scalar,
        kind: u32,
        groups: &[Tag],
    ) -> Result<()> {
        let known = TYPES
            .iter()
            .find_map(|(shape, types)| Some((*shape, types.iter().find(|t| t.0 == kind)?.1)));
        let (shape, nodes) = known
            .ok_or_else(|| fields.error(format_args!("{kind} is not a known type of element")))?;
        let mut corners = [0; 4];
        for node in 0..nodes {
            let number = fields.integer(index, "a node's number")?;
            let missing = || {
                fields.error(format_args!(
                    "an element uses node {number}, and there is no such node"
                ))
            };
            let place = *self.place_of_number.get(&number).ok_or_else(missing)?;
            corners
                .get_mut(node)
                .into_iter()
                .for_each(|corner| *corner = place);
            // A point's tag outranks that of a line through it.
            let tag = &mut self.mesh.point_tags[place as usize];
            if let Some(&group) = groups
                .first()
                .filter(|&&group| group != 0 && (*tag == 0 || kind == POINT))
            {
                *tag = if shape == Shape::Nodes { group } else { *tag };
            }
        }
        let groups = if groups.is_empty() { &[0] } else { groups }.iter();
        match shape {
            Shape::Tet => self.tets.extend(groups.map(|&tag| (corners, tag))),
            Shape::Triangle => self
                .triangles
                .extend(groups.map(|&tag| ([corners[0], corners[1], corners[2]], tag))),
            Shape::OtherSolid => self.mesh.skipped_solids += 1,
            Shape::Nodes => {}
        }
        Ok(())
    }

    pub fn finish(mut self) -> RawMesh {
        let shared = &mut self.mesh.shared_cells;
        (self.mesh.tets, self.mesh.tet_tags) = with_one_tag(self.tets, shared).into_iter().unzip();
        self.mesh.tagged_triangles = with_one_tag(self.triangles, shared);
        self.mesh
    }
}

/// A cell that is in several groups keeps the smallest, which says the most about it.
fn with_one_tag<const N: usize>(
    cells: Vec<([u32; N], Tag)>,
    shared: &mut usize,
) -> Vec<([u32; N], Tag)> {
    let mut sizes = BTreeMap::new();
    cells
        .iter()
        .for_each(|&(_, tag)| *sizes.entry(tag).or_insert(0) += 1);
    if sizes.len() < 2 {
        return cells;
    }
    let (mut kept, mut places): (Vec<([u32; N], Tag)>, _) = (Vec::new(), FxHashMap::default());
    for (corners, tag) in cells {
        let place = *places.entry(sorted(corners)).or_insert(kept.len());
        match kept.get_mut(place).filter(|(_, earlier)| *earlier != tag) {
            Some((_, earlier)) => {
                *shared += 1;
                *earlier = if sizes[&tag] < sizes[earlier] {
                    tag
                } else {
                    *earlier
                };
            }
            None => kept.push((corners, tag)),
        }
    }
    kept
}
