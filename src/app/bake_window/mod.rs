//! The Bake UVs window: it loads the two meshes, previews each change, and bakes.

mod atlas;
mod baking;
mod fields;
mod guess;
mod inputs;
mod pose;
mod state;
mod update;

pub(super) use state::BakeWindow;
