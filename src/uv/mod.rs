//! UVs for a tet mesh: layouts of its boundary, imports from a model, and the files that hold them.

mod stamp;
mod wedge_coords;

pub use wedge_coords::WedgeCoords;
