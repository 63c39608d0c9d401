//! The window: a viewport, an outliner, an inspector and a timeline around a scene.
//!
//! `state` holds all that the app knows, and `frame` lists what is done with it in each frame. The open scene is a
//! `session`. Every panel and tool changes only its setup, which is the scene file; the session then follows that.

mod answers;
mod axes;
mod bake_window;
mod capture;
mod commands;
mod dialog;
mod dock;
mod files;
mod frame;
mod handles;
mod input_queue;
mod inspector;
mod job;
mod launch;
mod legend;
mod menu;
mod meshing_window;
mod messages;
mod objects;
mod opening;
mod orbit;
mod outliner;
mod picker;
mod plot;
mod projection;
mod recent;
mod recorder;
mod recovery;
mod rescue;
mod saving;
mod session;
mod shortcuts;
mod shot;
mod state;
mod suggestions;
#[cfg(test)]
mod tests;
mod timeline;
mod toolbar;
mod tools;
mod viewport;
mod widgets;
mod window;
mod workspace;

pub(crate) use launch::run;
