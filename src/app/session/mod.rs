//! An open scene: its setup with the history of that, its stage, and the user's place in it.
//!
//! `state` defines [`Session`], and `history` and `trace` two of its parts. Each other file adds one group of its methods.

mod adding;
mod editing;
mod history;
mod playing;
mod selection;
mod staging;
mod state;
mod texturing;
mod trace;

pub(super) use adding::{Face, Form, Solid};
pub(super) use state::Session;
pub(super) use trace::Reading;
