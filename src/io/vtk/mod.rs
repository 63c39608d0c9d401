//! VTK's unstructured grids: the XML `.vtu`, and the legacy `.vtk`.

mod arrays;
mod cells;
mod document;
pub(super) mod legacy;
mod series;
mod write;
pub(super) mod xml;

pub(crate) use series::Series;
pub(super) use write::write;
