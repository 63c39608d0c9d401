//! What a command may replace beside a mesh. The names of a texturing's files are fixed, so unlike
//! other companions they cannot step round a file that is in the way.

use std::path::{Path, PathBuf};

use super::texturing::{SUFFIXES, Texturing, find_sibling, has_same_pixels, sibling};
use crate::error::Result;
use crate::io::{self, FileTransaction};
use crate::mesh::TetMesh;
use crate::uv::WedgeCoords;

/// The formats of tet meshes, any of which picks up the files with its stem.
const MESH_EXTENSIONS: [&str; 7] = ["vtu", "vtk", "msh", "mesh", "meshb", "node", "inp"];

impl Texturing {
    /// Those of its files that lie beside a mesh.
    pub(crate) fn files_beside(mesh: &Path) -> Vec<PathBuf> {
        SUFFIXES
            .iter()
            .filter_map(|suffix| find_sibling(mesh, suffix))
            .collect()
    }

    /// Fails, before long work, if a bake's files could not be written beside a mesh. Its folder may be
    /// one that is yet to be made.
    pub(crate) fn rehearse(mesh: &Path, baked: &TetMesh, inputs: &[PathBuf]) -> Result<()> {
        let mut rehearsal = FileTransaction::sparing(inputs).rehearsal();
        rehearsal.make_folders_for(mesh)?;
        for suffix in SUFFIXES {
            // The old file may be named in any letter case.
            let path = find_sibling(mesh, suffix).unwrap_or_else(|| sibling(mesh, suffix));
            rehearsal.try_file(&path)?;
        }
        Self::check_stem_is_free(mesh, || vec![baked.clone()])?;
        Self::default().check_unrelated(mesh, &[])
    }

    /// Fails if an image has the name of one of a mesh's maps, but was not made for the mesh: there is
    /// no `.tetuv` with it. One that this texturing holds too is in no danger, and neither is an
    /// original, which staging spares.
    pub(crate) fn check_unrelated(&self, mesh: &Path, originals: &[PathBuf]) -> Result<()> {
        if Self::coords_beside(mesh).is_some() {
            return Ok(());
        }
        let maps = [&self.albedo, &self.normal_map, &self.orm_map];
        for file in Self::files_beside(mesh) {
            let is_original = |original| same_file::is_same_file(original, &file).unwrap_or(false);
            let is_held = || {
                maps.into_iter()
                    .flatten()
                    .any(|map| has_same_pixels(&file, map))
            };
            let is_safe = || !file.is_file() || originals.iter().any(is_original) || is_held();
            FileTransaction::check_companion(&file, mesh, is_safe)?;
        }
        Ok(())
    }

    /// Fails if the `.tetuv` beside a path was made for a mesh there with the same stem, and not for one
    /// of `ours`. Those are asked for only if there is a `.tetuv`.
    pub(crate) fn check_stem_is_free(
        path: &Path,
        ours: impl FnOnce() -> Vec<TetMesh>,
    ) -> Result<()> {
        let Some(file) = Self::coords_beside(path) else {
            return Ok(());
        };
        // One that cannot be read is of no use to any mesh.
        let Ok(coords) = WedgeCoords::load(&file) else {
            return Ok(());
        };
        let fits = |mut mesh: TetMesh| coords.apply(&mut mesh).is_ok();
        let mut namesakes = MESH_EXTENSIONS
            .into_iter()
            .filter_map(|extension| Self::mesh_at(&path.with_extension(extension)));
        FileTransaction::check_companion(&file, path, || {
            ours().into_iter().any(fits) || !namesakes.any(fits)
        })
    }

    /// The tet mesh that is at a path, if any is.
    pub(crate) fn mesh_at(path: &Path) -> Option<TetMesh> {
        path.is_file().then(|| io::load_tets(path).ok()).flatten()
    }
}
