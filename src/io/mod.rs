//! Reading and writing tet meshes and surface models. Files are known by their content.

mod abaqus;
mod companions;
mod contents;
mod entities;
mod fbx;
mod fields;
mod files;
mod find;
mod gltf;
mod gmsh;
mod grid;
mod guard;
mod image;
mod loading;
mod medit;
mod medit_cells;
mod meshb;
mod morphed_normals;
mod new_folders;
mod obj;
mod ply;
mod png_sequence;
#[cfg(feature = "render")]
mod recording;
mod saving;
mod shown_nodes;
mod spool;
mod spreadsheet;
mod stl;
mod tetgen;
mod text;
pub(crate) mod usd;
mod vtk;
mod welded;
mod whole_file;

pub use loading::{
    Model, load, load_surface, load_tets, surface_from_bytes, tets_from_bytes, tets_from_tetgen,
};
pub use png_sequence::PngSequence;
pub use saving::{save_rigged, save_surface, save_tets};

pub(crate) use companions::{CompanionFile, Companions};
pub(crate) use fields::{ByteOrder, FLOAT, Fields, Scalar};
pub(crate) use files::{extension, read_file};
#[cfg(feature = "app")]
pub(crate) use find::IMAGE_EXTENSIONS;
pub(crate) use find::in_any_case;
pub(crate) use gltf::{Lens, Mode, NodeContent, Shot, ShotMesh, ShotNode};
pub(crate) use grid::Grid;
pub(crate) use loading::files_of_tets;
#[cfg(feature = "render")]
pub(crate) use recording::Recording;
pub(crate) use saving::is_gltf;
pub(crate) use spool::{Record, Spool};
pub(crate) use spreadsheet::column_name;
pub(crate) use text::{decode_text, json_error};
pub(crate) use vtk::{SLICER_HINT, Series};
pub(crate) use welded::{NamedObject, Numbering, Welded, bits};
pub(crate) use whole_file::{FileTransaction, abandon_transactions, check_output, write_whole};
