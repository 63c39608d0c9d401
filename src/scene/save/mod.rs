//! Saving a scene as it is now: a scene file, with its bodies, textures and models beside it.

mod archive;
mod chunks;
mod scene_file;
pub(super) mod side_files;
mod skin_weights;
pub(super) mod tetbody;

#[cfg(feature = "app")]
pub(super) use scene_file::HEADING;
