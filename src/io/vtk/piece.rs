//! Points and cells as both of VTK's formats store them, with their numbers not yet checked.

use glam::DVec3;

use super::attributes::Attributes;
use super::cell_types::CellType;
use crate::error::{Error, Result, ensure};

/// Lists of indices, one after another.
#[derive(Default)]
pub(super) struct Lists {
    /// Where each list ends.
    pub ends: Vec<f64>,
    pub values: Vec<f64>,
}

impl Lists {
    /// It is `None` if the list's ends are out of order or out of range.
    pub fn get(&self, list: usize) -> Option<&[f64]> {
        let end = *self.ends.get(list)?;
        let start = list.checked_sub(1).map_or(0.0, |before| self.ends[before]);
        self.values.get(start as usize..end as usize)
    }

    /// Ends the list that the latest values are in.
    pub fn end_list(&mut self) {
        self.ends.push(self.values.len() as f64);
    }
}

/// A part of a dataset, with its own points and cells. Most files have only one.
#[derive(Default)]
pub(super) struct Piece {
    pub points: Vec<DVec3>,
    /// Each cell's type.
    pub kinds: Vec<f64>,
    pub nodes: Lists,
    /// For each cell, nothing or a polyhedron's faces: how many there are, and then each one's
    /// number of corners and its corners. A legacy file has these in place of the nodes.
    pub faces: Option<Lists>,
    pub attributes: Attributes,
    /// What an error in the cells starts with.
    pub place: Option<String>,
}

/// A cell whose corners have been checked.
pub(super) struct Cell<'a> {
    /// Its place among the piece's cells.
    pub index: usize,
    pub kind: CellType,
    /// They go round the faces, even in a pixel or a voxel.
    pub corners: &'a [u32],
}

impl Piece {
    /// Appends one of polydata's four lists of cells, which are all of this type.
    pub fn append_cells(&mut self, kind: u8, cells: Lists) {
        let first = self.nodes.values.len() as f64;
        self.kinds
            .extend(cells.ends.iter().map(|_| f64::from(kind)));
        self.nodes
            .ends
            .extend(cells.ends.iter().map(|end| first + end));
        self.nodes.values.extend(cells.values);
    }

    pub fn cell_types(&self) -> impl Iterator<Item = CellType> + Clone {
        self.kinds.iter().map(|&kind| CellType::of(kind as u8))
    }

    /// Visits the cells, but for the copies of other pieces' cells.
    pub fn each_cell(&self, mut visit: impl FnMut(Cell) -> Result<()>) -> Result<()> {
        ensure!(
            self.kinds.len() == self.nodes.ends.len(),
            "it has {} cells and {} types",
            self.nodes.ends.len(),
            self.kinds.len()
        );
        let mut corners = Vec::new();
        for (index, kind) in self.cell_types().enumerate() {
            self.read_corners(index, kind, &mut corners)
                .map_err(|error| self.locate(error, index))?;
            if !self.attributes.is_ghost(index) {
                let corners = &corners;
                visit(Cell {
                    index,
                    kind,
                    corners,
                })?;
            }
        }
        Ok(())
    }

    fn locate(&self, error: Error, cell: usize) -> Error {
        let error = error.at(format_args!("cell {cell}"));
        match &self.place {
            Some(place) => error.at(place),
            None => error,
        }
    }

    fn read_corners(&self, cell: usize, kind: CellType, corners: &mut Vec<u32>) -> Result<()> {
        let nodes = self
            .nodes
            .get(cell)
            .ok_or_else(|| Error::invalid("its offset is out of range"))?;
        let count = kind.corner_count(nodes.len());
        ensure!(
            nodes.len() >= count,
            "it has {} points where {count} are needed",
            nodes.len()
        );
        corners.clear();
        for &index in &nodes[..count] {
            corners.push(self.point_index(index)?);
        }
        if matches!(kind, CellType::Aligned(_)) {
            for square in corners.chunks_exact_mut(4) {
                square.swap(2, 3);
            }
        }
        Ok(())
    }

    fn point_index(&self, index: f64) -> Result<u32> {
        let points = self.points.len();
        ensure!(
            index.fract() == 0.0 && (0.0..points as f64).contains(&index),
            "index {index} is out of range for {points} points"
        );
        Ok(index as u32)
    }

    /// The corners of each face of a polyhedron, if the file gives them all.
    pub fn polyhedron(&self, cell: usize) -> Option<Vec<Vec<u32>>> {
        let stream = self.faces.as_ref().unwrap_or(&self.nodes).get(cell)?;
        let (&count, mut rest) = stream.split_first()?;
        let mut faces = Vec::new();
        for _ in 0..count as usize {
            let size = *rest.split_off_first()? as usize;
            let corners = rest.split_off(..size)?.iter();
            faces.push(
                corners
                    .map(|&index| self.point_index(index).ok())
                    .collect::<Option<_>>()?,
            );
        }
        Some(faces)
    }
}
