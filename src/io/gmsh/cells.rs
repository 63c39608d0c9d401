//! Gathering nodes and elements, whichever version they come from.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::element_types::{ElementType, POINT, describe};
use crate::error::Result;
use crate::io::entities::{Membership, entities_are_regions};
use crate::io::fields::{Fields, Scalar};
use crate::mesh::{MAX_CORNERS, RawMesh, Shape, Tag, sorted};

/// The mesh that has been read so far.
#[derive(Default)]
pub(super) struct Cells {
    pub mesh: RawMesh,
    /// Each node's index by the number that the file gives it.
    index_of_number: FxHashMap<i64, u32>,
    /// A solid is listed once for each physical group that it is in, and so is a face.
    solids: Vec<Element>,
    faces: Vec<Element>,
}

struct Element {
    shape: Shape,
    /// Those that the shape does not have are 0.
    corners: [u32; MAX_CORNERS],
    membership: Membership,
}

impl Cells {
    pub fn add_node(&mut self, number: i64, point: DVec3) {
        self.index_of_number
            .insert(number, self.mesh.points.len() as u32);
        self.mesh.points.push(point);
        self.mesh.point_tags.push(0);
    }

    /// Reads the nodes of an element of this type, which is in this entity and these physical groups.
    /// `index` is how they are stored.
    pub fn read(
        &mut self,
        fields: &mut Fields,
        index: Scalar,
        kind: u32,
        entity: Tag,
        groups: &[Tag],
    ) -> Result<()> {
        let Some(ElementType { shape, nodes }) = describe(kind) else {
            return Err(fields.error(format_args!("{kind} is not a known type of element")));
        };
        // Tag 0 stands for no group.
        let groups = if groups.is_empty() { &[0] } else { groups };

        let mut corners = [0; MAX_CORNERS];
        let mut unread_corners = corners[..shape.map_or(0, Shape::corner_count)].iter_mut();
        for _ in 0..nodes {
            let point = self.read_node(fields, index)?;
            if let Some(corner) = unread_corners.next() {
                *corner = point;
            }
            if shape.is_none() && groups[0] != 0 {
                // A point's tag outranks that of a line through it.
                let tag = &mut self.mesh.point_tags[point as usize];
                if *tag == 0 || kind == POINT {
                    *tag = groups[0];
                }
            }
        }

        if let Some(shape) = shape {
            let list = if shape.is_solid() {
                &mut self.solids
            } else {
                &mut self.faces
            };
            list.extend(groups.iter().map(|&group| Element {
                shape,
                corners,
                membership: Membership { group, entity },
            }));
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
        let by_entity = entities_are_regions(self.solids.iter().map(|solid| solid.membership));
        mesh.remarks.regions_are_entities = by_entity;
        for solid in in_one_group(self.solids, &mut mesh.shared_cells) {
            let Membership { group, entity } = solid.membership;
            let tag = if by_entity { entity } else { group };
            mesh.add_cell(solid.shape, &solid.corners, tag);
        }
        for face in in_one_group(self.faces, &mut mesh.shared_cells) {
            mesh.add_cell(face.shape, &face.corners, face.membership.group);
        }
        mesh
    }
}

/// Merges the copies of an element that is in several groups, and counts them in `shared`.
///
/// The element keeps the group with the fewest members, since that says the most about it.
fn in_one_group(elements: Vec<Element>, shared: &mut usize) -> Vec<Element> {
    let mut group_sizes = FxHashMap::default();
    for element in &elements {
        *group_sizes.entry(element.membership.group).or_insert(0) += 1;
    }
    if group_sizes.len() < 2 {
        return elements;
    }

    let mut kept: Vec<Element> = Vec::new();
    let mut first_copies = FxHashMap::default();
    for element in elements {
        let group = element.membership.group;
        let first_copy = *first_copies
            .entry((element.shape, sorted(element.corners)))
            .or_insert(kept.len());
        match kept.get_mut(first_copy).map(|first| &mut first.membership) {
            Some(earlier) if earlier.group != group => {
                *shared += 1;
                if group_sizes[&group] < group_sizes[&earlier.group] {
                    earlier.group = group;
                }
            }
            // A repeat with the same tag is a fault, which building the mesh deals with.
            _ => kept.push(element),
        }
    }
    kept
}
