//! The window: a viewport, a panel and a menu around a scene.
//!
//! `state` holds all that the app knows, and `frame` lists what is done with it in each frame.
//! The open scene is a `session`, and `undo` finds the changes that the user makes to it.

mod answers;
mod bake_window;
mod capture;
mod commands;
mod dialog;
mod dock;
mod files;
mod fingerprint;
mod frame;
mod handles;
mod input_queue;
mod interior_panel;
mod job;
mod launch;
mod legend;
mod menu;
mod meshing_window;
mod objects;
mod opening;
mod orbit;
mod panel;
mod physics_panel;
mod picker;
mod playback;
mod projection;
mod recent;
mod recorder;
mod rescue;
mod saving;
mod session;
mod state;
mod suggestions;
#[cfg(test)]
mod tests;
mod tools;
mod undo;
mod upright;
mod uv_edits;
mod viewport;
mod widgets;
mod window;

pub(crate) use launch::run;
