//! UVs for a tet mesh: layouts of its boundary, imports from a model, and the files that hold them.

mod box_projection;
mod buried;
mod fitting;
mod frames;
mod import;
mod kept;
mod layout;
mod matching;
mod pack;
mod stamp;
mod transfer;
mod triangle_atlas;
mod uv_map;
mod wedge_coords;

pub(crate) use fitting::extent;
pub(crate) use frames::{FRAME_CREASE_ANGLE, boundary_frames};
#[cfg(feature = "app")]
pub(crate) use import::uvs_at;
pub use import::{ParticleImport, import_particle_uvs};
pub(crate) use kept::{check_extent, islands, kept_layout};
pub(crate) use layout::layout_joined;
pub use layout::{Layout, LayoutOptions, Mapping, layout};
pub use transfer::transfer_wedge_uvs;
pub use uv_map::UvMap;
pub use wedge_coords::WedgeCoords;
