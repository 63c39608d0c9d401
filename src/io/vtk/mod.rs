//! VTK's unstructured grids: the XML `.vtu`, and the legacy `.vtk`.

mod arrays;
mod cells;
mod document;
pub(super) mod legacy;
mod write;
pub(super) mod xml;

pub(super) use write::write;
