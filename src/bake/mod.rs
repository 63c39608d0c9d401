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

mod backdrop;
mod beside;
mod face;
mod gutters;
mod occlusion;
mod options;
mod original;
mod own_uvs;
mod owners;
mod painter;
mod per_face;
mod pipeline;
mod solid;
mod texturing;
mod tiles;
mod tracer;

pub use options::Options;
pub use own_uvs::keep_own_uvs;
pub(crate) use per_face::to_mikktspace;
pub(crate) use pipeline::misalignment;
pub use pipeline::{Baked, CREASE_ANGLE, bake};
pub(crate) use solid::{Spot, paint_solid};
pub use texturing::Texturing;
