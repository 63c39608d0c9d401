//! VTK's unstructured grids and polydata: the XML `.vtu` and `.vtp`, and the legacy `.vtk`.

mod arrays;
mod attributes;
mod cell_types;
mod dataset;
mod document;
pub(super) mod legacy;
mod legacy_arrays;
mod piece;
mod series;
mod surface;
mod tets;
mod write;
pub(super) mod xml;

pub(crate) use dataset::SLICER_HINT;
pub(crate) use series::Series;
pub(super) use write::write;
