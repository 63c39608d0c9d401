//! The whole app, driven by the labels of its controls, with no window and no graphics adapter.
//!
//! What needs a real window (pointer tools, drawing and recordings) is in `tests/suite/app`.

mod animation;
mod baking;
mod driver;
mod instruments;
mod menus;
mod objects;
mod panel;
mod samples;
mod textures;
mod undo;
mod windows;
