//! The inspector: every key of the selected table.
//!
//! `keys.toml` lists the keys, and `schema` reads that. `values` says what a key that is not given comes to,
//! `controls`, `text_box` and `keyframes` show one, and `editing` writes it. `extras` has all that is not a key.

mod controls;
mod editing;
mod extras;
mod keyframes;
mod panel;
pub(super) mod schema;
mod text_box;
mod values;

pub(super) use editing::{set_file, set_keys};
pub(super) use panel::{Inspector, WIDTH};
pub(super) use values::values_of;
