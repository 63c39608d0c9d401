//! The scenes, meshes and textures that are compiled in.

mod bodies;
mod letters;
mod models;
mod patterns;
mod peach;
mod rabbit;
mod scenes;

pub(super) use bodies::{body, default_look};
pub(super) use models::is_model;
pub(crate) use models::model;
pub(super) use scenes::{PREFIX, scene, scene_names};
