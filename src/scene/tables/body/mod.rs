//! The `[[body]]` table: its keys, making a body from them, changing one by them, and saving one as them.

mod adding;
mod changing;
mod keys;
mod saving;

pub(in crate::scene) use keys::BodyTable;
