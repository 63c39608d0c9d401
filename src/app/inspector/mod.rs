//! The inspector: every key of the selected table.
//!
//! `keys.toml` lists the keys, and `schema` reads that. `values` says what a key that is not given comes to,
//! `controls` shows one, and `editing` writes it. `extras` has what is no key.

mod controls;
mod editing;
mod extras;
mod panel;
pub(super) mod schema;
mod values;

pub(super) use editing::{set_file, set_keys};
pub(super) use panel::{Inspector, WIDTH};
pub(super) use values::values_of;
