//! Painting a model's look onto the boundary of a tet mesh.
//!
//! ```no_run
//! use tetskin::{bake, io};
//!
//! let mesh = io::load_tets("spot.mesh")?;
//! let original = io::load_surface("spot.obj")?;
//! let baked = bake::bake(&mesh, &original, &bake::Options::default())?;
//! baked.texturing.save_beside("spot.mesh")?;
//! # Ok::<(), tetskin::Error>(())
//! ```

mod face;
mod gutters;
mod options;
mod original;
mod own_uvs;
mod owners;
mod painter;
mod pipeline;
mod solid;
mod texturing;

pub use options::Options;
pub use own_uvs::keep_own_uvs;
pub use pipeline::{Baked, CREASE_ANGLE, bake};
pub(crate) use pipeline::{bake_any, misalignment};
pub(crate) use solid::{Spot, paint_solid};
pub use texturing::Texturing;
