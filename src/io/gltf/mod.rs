//! glTF 2, and its binary container GLB.
//!
//! gltf-json parses the JSON. The `gltf` crate's accessors trust a file's indices, so following them is done here.

mod accessors;
mod animations;
mod document;
mod draco;
mod extensions;
mod json;
mod materials;
mod meshopt;
mod nodes;
mod pose;
mod primitives;
mod read;
mod rigging;
mod scene;
mod textures;
mod write;
mod write_buffer;
mod write_materials;
mod write_motion;
mod write_rig;
mod write_shot;

pub(super) use read::{read, recognises};
pub(super) use write::Contents;
pub(crate) use write_shot::{Lens, Mode, NodeContent, Shot, ShotMesh, ShotNode};
