//! Versions 1 and 2: plain lists, in which each element has its own tags.

use super::cells::Cells;
use crate::Result;
use crate::io::fields::{DOUBLE, Fields, INT};
use crate::limits::CELLS;
use crate::mesh::Tag;

pub(super) fn read_nodes(fields: &mut Fields, cells: &mut Cells, parametric: bool) -> Result<()> {
    let count = fields.text_count("nodes")?;
    fields.line();
    for _ in 0..count {
        cells.add_node(
            fields.integer(INT, "a node's number")?,
            fields.point(DOUBLE)?,
        );
        if parametric {
            let dimension: usize = fields.integer(INT, "an entity's dimension")?;
            fields.skip(INT, 1, "an entity's tag")?;
            fields.skip(DOUBLE, dimension % 3, "a node's parameter")?;
        }
    }
    Ok(())
}

pub(super) fn read_elements(fields: &mut Fields, cells: &mut Cells) -> Result<()> {
    let mut left = fields.text_count("elements")?;
    CELLS.check(left)?;
    fields.line();
    while left > 0 {
        // Binary elements come in runs under one header, and their numbers follow it.
        let is_text = fields.binary.is_none();
        fields.skip(INT, usize::from(is_text), "an element's number")?;
        let kind = fields.integer(INT, "an element's type")?;
        let run = if is_text {
            1
        } else {
            fields.count(INT, "elements")?
        };
        let tags = fields.count(INT, "tags")?;
        for _ in 0..run {
            fields.skip(INT, usize::from(!is_text), "an element's number")?;
            let group: Tag = if tags > 0 {
                fields.integer(INT, "a tag")?
            } else {
                0
            };
            fields.skip(INT, tags.saturating_sub(1), "a tag")?;
            cells.read(fields, INT, kind, &[group])?;
        }
        left = left.saturating_sub(run);
    }
    Ok(())
}

/// Version 1's.
pub(super) fn read_first_elements(fields: &mut Fields, cells: &mut Cells) -> Result<()> {
    let count = fields.text_count("elements")?;
    CELLS.check(count)?;
    for _ in 0..count {
        fields.skip(INT, 1, "an element's number")?;
        let (kind, group) = (
            fields.integer(INT, "an element's type")?,
            fields.integer(INT, "a tag")?,
        );
        fields.skip(INT, 2, "an element's entity and number of nodes")?;
        cells.read(fields, INT, kind, &[group])?;
    }
    Ok(())
}
