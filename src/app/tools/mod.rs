//! What the left mouse button does. No tool touches the world: each writes an event into the setup, which plays it.

mod brush;
mod hold;
mod kinds;
mod knife;
mod overlay;
mod pointer;
mod steering;
mod stroke;
mod suture;
mod touch;

pub(super) use kinds::{Settings, Tool};
pub(super) use pointer::Tools;
pub(super) use steering::{head_for, start_keying};
