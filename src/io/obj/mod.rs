//! Wavefront OBJ, and its MTL libraries.
//!
//! They are read here, and not by `tobj`, which refuses or misreads many forms that exporters write.
//! `docs/formats.md` has the comparison.

mod library;
mod lists;
mod material;
mod polypaint;
mod read;
mod statements;
mod write;
mod write_mtl;

pub(super) use read::{read, recognises};
pub(super) use write::stage;
