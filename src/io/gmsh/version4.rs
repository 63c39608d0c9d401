//! Versions 4.0 and 4.1: blocks of nodes and elements, each in an entity that holds the tags.

use std::collections::HashMap;

use super::cells::Cells;
use crate::Result;
use crate::io::fields::{DOUBLE, Fields, INT, Scalar};
use crate::limits::CELLS;
use crate::mesh::Tag;

/// An entity in more groups than this is damage, and would multiply its elements.
const MAX_GROUPS: usize = 64;

/// A dimension and a tag.
type Entity = (usize, Tag);

pub(super) struct Reader {
    is_4_0: bool,
    size: Scalar,
    groups: HashMap<Entity, Vec<Tag>>,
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
        let counts = (0..4)
            .map(|_| fields.count(self.size, "entities"))
            .collect::<Result<Vec<_>>>()?;
        for (dimension, count) in counts.into_iter().enumerate() {
            for _ in 0..count {
                let tag = fields.integer(INT, "an entity's tag")?;
                if partitioned {
                    fields.skip(INT, 2, "a partition's parent")?;
                    self.read_tags(fields)?;
                }
                fields.skip(
                    DOUBLE,
                    if dimension == 0 && !self.is_4_0 { 3 } else { 6 },
                    "an entity's bounds",
                )?;
                // A group's sign gives the entity's orientation in it.
                let groups = self
                    .read_tags(fields)?
                    .into_iter()
                    .map(Tag::saturating_abs)
                    .take(MAX_GROUPS);
                self.groups.insert((dimension, tag), groups.collect());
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
            let ((dimension, _), parametric, count) = self.read_block_header(fields, "nodes")?;
            let number =
                |fields: &mut Fields| fields.integer::<i64>(self.index(), "a node's number");
            // 4.1 lists all of a block's numbers before its coordinates.
            let listed = (0..if self.is_4_0 { 0 } else { count })
                .map(|_| number(fields))
                .collect::<Result<Vec<_>>>()?;
            for node in 0..count {
                let number = listed
                    .get(node)
                    .map_or_else(|| number(fields), |&number| Ok(number))?;
                cells.add_node(number, fields.point(DOUBLE)?);
                fields.skip(
                    DOUBLE,
                    if parametric == 0 { 0 } else { dimension },
                    "a node's parameter",
                )?;
            }
        }
        Ok(())
    }

    pub fn read_elements(&self, fields: &mut Fields, cells: &mut Cells) -> Result<()> {
        let mut total = 0;
        for _ in 0..self.read_header(fields, "elements")? {
            let (entity, kind, count) = self.read_block_header(fields, "elements")?;
            total += count;
            CELLS.check(total)?;
            let groups = self.groups.get(&entity).map_or(&[][..], Vec::as_slice);
            for _ in 0..count {
                fields.skip(self.index(), 1, "an element's number")?;
                cells.read(fields, self.index(), kind, groups)?;
            }
        }
        Ok(())
    }

    /// The number of blocks.
    fn read_header(&self, fields: &mut Fields, things: &str) -> Result<usize> {
        let blocks = fields.count(self.size, "blocks")?;
        fields.count(self.size, things)?;
        fields.skip(
            self.size,
            if self.is_4_0 { 0 } else { 2 },
            "the range of numbers",
        )?;
        Ok(blocks)
    }

    fn read_block_header(&self, fields: &mut Fields, things: &str) -> Result<(Entity, u32, usize)> {
        let (first, second): (Tag, Tag) = (
            fields.integer(INT, "an entity")?,
            fields.integer(INT, "an entity")?,
        );
        let (dimension, tag) = if self.is_4_0 {
            (second, first)
        } else {
            (first, second)
        };
        let kind = fields.integer(INT, "a block's type")?;
        Ok((
            (dimension.clamp(0, 3) as usize, tag),
            kind,
            fields.count(self.size, things)?,
        ))
    }

    fn index(&self) -> Scalar {
        if self.is_4_0 { INT } else { self.size }
    }
}
