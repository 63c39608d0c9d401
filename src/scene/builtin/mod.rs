//! The scenes, meshes and textures that are compiled in.

mod bodies;
mod letters;
mod looks;
mod models;
mod patterns;
mod peach;
mod rabbit;
mod scenes;

#[cfg(feature = "app")]
pub(crate) use bodies::DEFAULT_SIDES;
pub(crate) use bodies::takes_sides;
pub(super) use bodies::{body, default_look};
pub(super) use looks::look;
#[cfg(feature = "app")]
pub(crate) use looks::{look_for_material, look_names};
pub(super) use models::is_model;
pub(crate) use models::model;
pub(super) use scenes::{PREFIX, scene, scene_names};
