//! Abaqus's `.inp`, which CalculiX, Cubit, FEBio and Gmsh also write. Only the mesh and its sets are read.

mod assembly;
mod cards;
mod coordinates;
mod deck;
mod element_types;
mod scope;
mod sets;
mod tags;

pub(super) use assembly::read;
pub(super) use deck::{included_files, recognises};
