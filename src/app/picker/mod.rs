//! Choosing a file: with the system's dialog where there is one, and otherwise with the app's own.

mod browser;
mod field;
mod request;
mod system;

pub(super) use browser::{Answer, Picker};
pub(super) use field::PathField;
pub(super) use request::{Files, MODEL_EXTENSIONS, Request};
