//! Writing USD as text, with time samples.

mod material;
mod mesh;
mod samples;
mod stage;
mod text;

pub(crate) use mesh::{MeshCorner, MeshId};
pub(crate) use stage::{ObjectId, Stage};
