//! The whole app, driven by the labels of its controls, with no window and no graphics adapter.
//!
//! What needs a real window or a process of its own is in `tests/suite/app`.

mod baking;
mod driver;
mod inspector;
mod jobs;
mod layout;
mod menus;
mod objects;
mod random_edits;
mod samples;
mod textures;
mod timeline;
mod undo;
mod windows;
