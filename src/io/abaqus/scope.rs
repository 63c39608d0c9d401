//! The nodes and elements of one instance, or of the assembly itself. Each numbers its own.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::cards::{ends_with_comma, fields, label, numbers};
use super::coordinates::{local_system, rectangular};
use super::deck::Block;
use super::element_types::{ElementType, describe};
use crate::error::{Error, Result, ensure};
use crate::limits::CELLS;
use crate::mesh::{MAX_CORNERS, Shape};

#[derive(Clone, Copy)]
pub(super) struct Element {
    pub shape: Shape,
    /// Those that the shape does not have are 0.
    pub corners: [u32; MAX_CORNERS],
}

/// The nodes and elements of every scope together.
#[derive(Default)]
pub(super) struct Geometry {
    pub points: Vec<DVec3>,
    pub elements: Vec<Element>,
    /// How many elements there are of each type that is not read.
    pub left_out: BTreeMap<String, usize>,
}

/// Indices in the [`Geometry`], by the numbers that the file gives.
pub(super) type Labels = FxHashMap<u64, u32>;

/// The nodes or the elements that one block defined, and the set that it puts them in.
pub(super) struct Defined<'a> {
    pub block: &'a Block,
    pub members: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub nodes: Labels,
    pub elements: Labels,
    pub defined: Vec<Defined<'a>>,
}

impl<'a> Scope<'a> {
    /// Reads all the nodes, and then the elements, since those may come first.
    pub fn read(
        blocks: &[&'a Block],
        placement: DAffine3,
        geometry: &mut Geometry,
    ) -> Result<Self> {
        let mut scope = Self::default();
        let mut system = DAffine3::IDENTITY;
        for block in blocks {
            match &*block.keyword.name {
                "system" => system = local_system(block)?,
                "node" => scope.read_nodes(block, placement * system, geometry)?,
                _ => {}
            }
        }
        for block in blocks
            .iter()
            .filter(|block| block.keyword.name == "element")
        {
            let name = block
                .keyword
                .require("type")
                .map_err(|error| block.locate(error))?;
            match describe(name) {
                Some(kind) => scope.read_elements(block, &kind, geometry)?,
                None => {
                    let count = geometry.left_out.entry(name.to_uppercase()).or_default();
                    block.each_line(|line| {
                        // A line that ends in a comma goes on in the next. The type is counted at least once.
                        if !ends_with_comma(line) || *count == 0 {
                            *count += 1;
                        }
                        Ok(())
                    })?;
                }
            }
        }
        Ok(scope)
    }

    fn read_nodes(
        &mut self,
        block: &'a Block,
        placement: DAffine3,
        geometry: &mut Geometry,
    ) -> Result<()> {
        let system = block.keyword.get("system");
        let mut members = Vec::new();
        block.each_line(|line| {
            let fields = fields(line);
            let number = label(fields[0])?;
            ensure!(
                fields.len() > 1,
                "the line ends where a coordinate should be"
            );
            let point = rectangular(numbers(&fields[1..])?, system);
            let index = geometry.points.len() as u32;
            geometry.points.push(placement.transform_point3(point));
            self.nodes.insert(number, index);
            members.push(index);
            Ok(())
        })?;
        self.defined.push(Defined { block, members });
        Ok(())
    }

    fn read_elements(
        &mut self,
        block: &'a Block,
        kind: &ElementType,
        geometry: &mut Geometry,
    ) -> Result<()> {
        let (least, most) = kind.nodes.clone().into_inner();
        let mut members = Vec::new();
        // The element's number and then its nodes, which may take several lines.
        let mut record = Vec::new();
        block.each_line(|line| {
            for field in fields(line).into_iter().filter(|field| !field.is_empty()) {
                record.push(label(field)?);
            }
            let nodes = record.len().saturating_sub(1);
            ensure!(
                nodes <= most,
                "element {} has {nodes} nodes where its type has {most}",
                record[0]
            );
            if nodes == most || (nodes >= least && !ends_with_comma(line)) {
                members.push(self.add_element(kind.shape, &record, geometry)?);
                record.clear();
            }
            Ok(())
        })?;
        if let Some(number) = record.first() {
            let cause = format_args!("element {number} is cut short: its type has {least} nodes");
            return Err(block.locate(Error::invalid(cause)));
        }
        self.defined.push(Defined { block, members });
        Ok(())
    }

    /// Returns the element's index.
    fn add_element(
        &mut self,
        shape: Shape,
        record: &[u64],
        geometry: &mut Geometry,
    ) -> Result<u32> {
        let number = record[0];
        let mut corners = [0; MAX_CORNERS];
        for (corner, node) in corners.iter_mut().zip(&record[1..=shape.corner_count()]) {
            *corner = *self.nodes.get(node).ok_or_else(|| {
                Error::invalid(format_args!(
                    "element {number} uses node {node}, and there is no such node"
                ))
            })?;
        }
        let index = geometry.elements.len() as u32;
        geometry.elements.push(Element { shape, corners });
        CELLS.check(geometry.elements.len())?;
        self.elements.insert(number, index);
        Ok(index)
    }
}
