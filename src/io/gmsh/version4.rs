//! Versions 4.0 and 4.1: blocks of nodes and elements, each in an entity that holds the tags.

use std::collections::HashMap;

use super::cells::Cells;
use crate::error::Result;
use crate::io::fields::{DOUBLE, Fields, INT, Scalar};
use crate::limits::CELLS;
use crate::mesh::Tag;

/// An entity in more groups than this is damage, and would multiply its elements.
const MAX_GROUPS: usize = 64;

/// A point, curve, surface or volume of the geometry that was meshed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Entity {
    dimension: usize,
    tag: Tag,
}

/// What comes before a block of nodes or elements.
struct BlockHeader {
    entity: Entity,
    /// For elements, their type. For nodes, nonzero if they have parametric coordinates.
    kind: u32,
    count: usize,
}

pub(super) struct Reader {
    is_4_0: bool,
    /// How counts are stored in binary.
    size: Scalar,
    /// The physical groups that each entity is in.
    groups: HashMap<Entity, Vec<Tag>>,
    /// For each share of a partitioned entity, the tag of the whole.
    parents: HashMap<Entity, Tag>,
}

impl Default for Reader {
    fn default() -> Self {
        Self::new(4.1, Scalar::Unsigned(8))
    }
}

impl Reader {
    pub fn new(version: f64, size: Scalar) -> Self {
        Self {
            is_4_0: version < 4.1,
            size,
            groups: HashMap::new(),
            parents: HashMap::new(),
        }
    }

    pub fn read_entities(&mut self, fields: &mut Fields) -> Result<()> {
        self.read_entity_lists(fields, false)
    }

    pub fn read_partitions(&mut self, fields: &mut Fields) -> Result<()> {
        fields.skip(self.size, 1, "the number of partitions")?;
        let ghosts = fields.count(self.size, "ghost entities")?;
        fields.skip(INT, 2 * ghosts, "a ghost entity")?;
        self.read_entity_lists(fields, true)
    }

    fn read_entity_lists(&mut self, fields: &mut Fields, partitioned: bool) -> Result<()> {
        // There is a list for each dimension, and all four counts come first.
        let counts = (0..4)
            .map(|_| fields.count(self.size, "entities"))
            .collect::<Result<Vec<_>>>()?;
        for (dimension, count) in counts.into_iter().enumerate() {
            for _ in 0..count {
                let tag = fields.integer(INT, "an entity's tag")?;
                let entity = Entity { dimension, tag };
                if partitioned {
                    fields.skip(INT, 1, "the dimension of a partition's parent")?;
                    let parent = fields.integer(INT, "a partition's parent")?;
                    self.parents.insert(entity, parent);
                    self.read_tags(fields)?;
                }
                // From 4.1 on, a point has a position where other entities have a box.
                let bounds = if dimension == 0 && !self.is_4_0 { 3 } else { 6 };
                fields.skip(DOUBLE, bounds, "an entity's bounds")?;
                // A group's sign gives the entity's orientation in it.
                let groups = self
                    .read_tags(fields)?
                    .into_iter()
                    .map(Tag::saturating_abs)
                    .take(MAX_GROUPS);
                self.groups.insert(entity, groups.collect());
                // The entities that bound this one are of no use here.
                if dimension > 0 {
                    self.read_tags(fields)?;
                }
            }
        }
        Ok(())
    }

    fn read_tags(&self, fields: &mut Fields) -> Result<Vec<Tag>> {
        (0..fields.count(self.size, "tags")?)
            .map(|_| fields.integer(INT, "a tag"))
            .collect()
    }

    pub fn read_nodes(&self, fields: &mut Fields, cells: &mut Cells) -> Result<()> {
        for _ in 0..self.read_header(fields, "nodes")? {
            let block = self.read_block_header(fields, "nodes")?;
            let parameters = if block.kind == 0 {
                0
            } else {
                block.entity.dimension
            };
            // 4.1 lists all of a block's numbers first, while 4.0 puts each before its node's coordinates.
            let mut numbers = Vec::new();
            if !self.is_4_0 {
                for _ in 0..block.count {
                    numbers.push(self.read_node_number(fields)?);
                }
            }
            for node in 0..block.count {
                let number = match numbers.get(node) {
                    Some(&listed) => listed,
                    None => self.read_node_number(fields)?,
                };
                cells.add_node(number, fields.point(DOUBLE)?);
                fields.skip(DOUBLE, parameters, "a node's parameter")?;
            }
        }
        Ok(())
    }

    fn read_node_number(&self, fields: &mut Fields) -> Result<i64> {
        fields.integer(self.index(), "a node's number")
    }

    pub fn read_elements(&self, fields: &mut Fields, cells: &mut Cells) -> Result<()> {
        let mut total = 0;
        for _ in 0..self.read_header(fields, "elements")? {
            let BlockHeader {
                entity,
                kind,
                count,
            } = self.read_block_header(fields, "elements")?;
            total += count;
            CELLS.check(total)?;
            let groups = self.groups.get(&entity).map_or(&[][..], Vec::as_slice);
            let whole = self.parents.get(&entity).copied().unwrap_or(entity.tag);
            for _ in 0..count {
                fields.skip(self.index(), 1, "an element's number")?;
                cells.read(fields, self.index(), kind, whole, groups)?;
            }
        }
        Ok(())
    }

    /// Reads the start of a section, and returns its number of blocks.
    fn read_header(&self, fields: &mut Fields, things: &str) -> Result<usize> {
        let blocks = fields.count(self.size, "blocks")?;
        fields.count(self.size, things)?;
        if !self.is_4_0 {
            fields.skip(self.size, 2, "the range of numbers")?;
        }
        Ok(blocks)
    }

    fn read_block_header(&self, fields: &mut Fields, things: &str) -> Result<BlockHeader> {
        let mut dimension: Tag = fields.integer(INT, "an entity")?;
        let mut tag: Tag = fields.integer(INT, "an entity")?;
        // 4.0 has them the other way round.
        if self.is_4_0 {
            std::mem::swap(&mut dimension, &mut tag);
        }
        let entity = Entity {
            dimension: dimension.clamp(0, 3) as usize,
            tag,
        };
        let kind = fields.integer(INT, "a block's type")?;
        let count = fields.count(self.size, things)?;
        Ok(BlockHeader {
            entity,
            kind,
            count,
        })
    }

    /// How the number of a node or an element is stored in binary.
    fn index(&self) -> Scalar {
        if self.is_4_0 { INT } else { self.size }
    }
}
