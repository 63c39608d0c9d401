//! An open scene: its setup with the history of that, its stage, and the user's place in it.
//!
//! `state` defines [`Session`], and keeps its stage up with its setup. Each other file adds one group of its methods.

mod adding;
mod history;
mod playing;
mod selection;
mod state;
mod texturing;
mod trace;

pub(super) use adding::{Face, Form, Solid};
pub(super) use state::Session;
pub(super) use trace::Reading;
