//! VTK's XML format for unstructured grids.

mod arrays;
mod document;
mod read;
mod write;

pub(super) use read::read;
pub(crate) use write::Grid;

/// VTK's numbers for the kinds of cell.
const TRIANGLE: u8 = 5;
const TET: u8 = 10;
const QUADRATIC_TRIANGLE: u8 = 22;
const QUADRATIC_TET: u8 = 24;
const LAGRANGE_TET: u8 = 71;
/// Voxels, hexahedra, wedges and pyramids, their quadratic kinds, and polyhedra.
const OTHER_SOLIDS: [u8; 9] = [11, 12, 13, 14, 25, 26, 27, 29, 42];

pub(super) fn recognises(bytes: &[u8]) -> bool {
    super::text::opening(bytes).contains("<vtkfile")
}
