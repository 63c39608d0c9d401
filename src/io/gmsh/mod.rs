//! Gmsh's `.msh`: versions 1, 2 and 4 are read, as text or binary, and 2.2 is written.

mod cells;
mod element_types;
mod read;
mod version2;
mod version4;
mod write;

pub(super) use read::{read, recognises};
pub(super) use write::write;
