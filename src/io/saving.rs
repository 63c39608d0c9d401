//! Saving a model: choosing the format by the file's extension, and handing it to that format's writer.

use std::path::Path;

use super::files::extension;
use super::grid::Grid;
use super::welded::Welded;
use super::whole_file::FileTransaction;
use super::{gltf, gmsh, medit, obj, ply, stl, tetgen, vtk};
use crate::error::{Error, Result};
use crate::mesh::TetMesh;
use crate::surface::Surface;

/// Saves a mesh with its tags as `.vtu`, `.msh`, `.mesh`, or `.node` and `.ele`, whole or not at all.
///
/// Only `.vtu` holds particle UVs, and only it and `.msh` hold the names of tags.
///
/// ```no_run
/// use tetskin::io;
///
/// io::save_tets(&io::load_tets("liver.msh")?, "liver.vtu")?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn save_tets(mesh: &TetMesh, path: impl AsRef<Path>) -> Result<()> {
    let mut transaction = FileTransaction::default();
    Grid::of(mesh).stage(path.as_ref(), &mut transaction)?;
    transaction.commit()
}

/// Saves a model as `.obj`, `.glb`, `.gltf`, `.ply` or `.stl`, with as much of its look as the format holds.
///
/// It is one object, in its rest pose; [`save_rigged`] keeps a rig.
/// An OBJ's `.mtl`, and the PNGs of an OBJ or a PLY, go beside it. Corners at one position become one vertex.
/// It writes all or nothing, and never over a file that the model was read from.
///
/// ```no_run
/// use tetskin::io;
///
/// io::save_surface(&io::load_surface("mug.fbx")?, "mug.glb")?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn save_surface(model: &Surface, path: impl AsRef<Path>) -> Result<()> {
    let mut transaction = FileTransaction::sparing(&model.files);
    Welded::of(model).stage(path.as_ref(), &mut transaction)?;
    transaction.commit()
}

/// As [`save_surface`], but a `.glb` or a `.gltf` keeps the model's [rig](Surface::rig), if it has one: its nodes,
/// skins, morph targets and clips.
///
/// ```no_run
/// use tetskin::io;
///
/// io::save_rigged(&io::load_surface("knight.fbx")?, "knight.glb")?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn save_rigged(model: &Surface, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let Some(rigging) = model.rigging.as_ref().filter(|_| is_gltf(path)) else {
        return save_surface(model, path);
    };
    let mut transaction = FileTransaction::sparing(&model.files);
    transaction.add(path, |out| {
        gltf::Contents::of_rigged(model, rigging)?.write_as(path, out)
    })?;
    transaction.commit()
}

/// Whether a path names the one format that holds rigs and their animation.
pub(crate) fn is_gltf(path: &Path) -> bool {
    matches!(extension(path).as_str(), "glb" | "gltf")
}

impl Grid {
    /// Fails unless the extension is that of a format that tets are written in.
    pub fn check_format(path: &Path) -> Result<()> {
        match extension(path).as_str() {
            "vtu" | "msh" | "mesh" | "node" | "ele" => Ok(()),
            _ => Err(
                Error::invalid("a tet mesh's name must end in .vtu, .msh, .mesh or .node")
                    .in_file(path),
            ),
        }
    }

    /// Stages it in the format that the extension names, with any files that go beside it.
    pub fn stage(&self, path: &Path, transaction: &mut FileTransaction) -> Result<()> {
        Self::check_format(path)?;
        match extension(path).as_str() {
            "vtu" => transaction.add(path, |out| vtk::write(self, out)),
            "msh" => transaction.add(path, |out| gmsh::write(self, out)),
            "mesh" => transaction.add(path, |out| medit::write(self, out)),
            _ => tetgen::stage(self, path, transaction),
        }
    }
}

impl Welded<'_> {
    /// Fails unless the extension is that of a format that surfaces are written in.
    pub fn check_format(path: &Path) -> Result<()> {
        match extension(path).as_str() {
            "obj" | "glb" | "gltf" | "ply" | "stl" => Ok(()),
            _ => Err(
                Error::invalid("a model's name must end in .obj, .glb, .gltf, .ply or .stl")
                    .in_file(path),
            ),
        }
    }

    /// Stages it in the format that the extension names, with any files that go beside it.
    pub fn stage(&self, path: &Path, transaction: &mut FileTransaction) -> Result<()> {
        Self::check_format(path)?;
        match extension(path).as_str() {
            "obj" => obj::stage(self, path, transaction),
            "glb" | "gltf" => {
                transaction.add(path, |out| gltf::Contents::of(self)?.write_as(path, out))
            }
            "ply" => ply::stage(self, path, transaction),
            _ => transaction.add(path, |out| stl::write(self.surface, out)),
        }
    }
}
