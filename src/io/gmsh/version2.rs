//! Versions 1 and 2: plain lists, in which each element has its own tags.

use super::cells::Cells;
use crate::error::Result;
use crate::io::fields::{DOUBLE, Fields, INT};
use crate::limits::CELLS;
use crate::mesh::Tag;

pub(super) fn read_nodes(fields: &mut Fields, cells: &mut Cells, parametric: bool) -> Result<()> {
    let count = fields.text_count("nodes")?;
    fields.line();
    for _ in 0..count {
        let number = fields.integer(INT, "a node's number")?;
        cells.add_node(number, fields.point(DOUBLE)?);
        if parametric {
            let dimension: usize = fields.integer(INT, "an entity's dimension")?;
            fields.skip(INT, 1, "an entity's tag")?;
            // A node has one parameter on a curve and two on a surface, and none at a point or in a volume.
            fields.skip(DOUBLE, dimension % 3, "a node's parameter")?;
        }
    }
    Ok(())
}

pub(super) fn read_elements(fields: &mut Fields, cells: &mut Cells) -> Result<()> {
    let mut left = fields.text_count("elements")?;
    CELLS.check(left)?;
    fields.line();
    let is_text = fields.binary.is_none();
    while left > 0 {
        // In text, an element's number comes before its type. In binary, a run of elements shares one header, and
        // their numbers come after it.
        if is_text {
            fields.skip(INT, 1, "an element's number")?;
        }
        let kind = fields.integer(INT, "an element's type")?;
        let run = if is_text {
            1
        } else {
            fields.count(INT, "elements")?
        };
        let tags = fields.count(INT, "tags")?;
        for _ in 0..run {
            if !is_text {
                fields.skip(INT, 1, "an element's number")?;
            }
            // The first tag is the physical group, and the second is the entity.
            let mut known: [Tag; 2] = [0; 2];
            for tag in known.iter_mut().take(tags) {
                *tag = fields.integer(INT, "a tag")?;
            }
            fields.skip(INT, tags.saturating_sub(known.len()), "a tag")?;
            let [group, entity] = known;
            cells.read(fields, INT, kind, entity, &[group])?;
        }
        left = left.saturating_sub(run);
    }
    Ok(())
}

pub(super) fn read_version1_elements(fields: &mut Fields, cells: &mut Cells) -> Result<()> {
    let count = fields.text_count("elements")?;
    CELLS.check(count)?;
    for _ in 0..count {
        fields.skip(INT, 1, "an element's number")?;
        let kind = fields.integer(INT, "an element's type")?;
        let group = fields.integer(INT, "a tag")?;
        let entity = fields.integer(INT, "an element's entity")?;
        fields.skip(INT, 1, "an element's number of nodes")?;
        cells.read(fields, INT, kind, entity, &[group])?;
    }
    Ok(())
}
