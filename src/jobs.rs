//! File operations that the command line and the app share.

use std::path::Path;

use crate::bake::{self, Texturing};
use crate::error::Result;
use crate::io::{FileTransaction, Grid};
use crate::mesh::TetMesh;
use crate::progress::Progress;
use crate::surface::Surface;
use crate::uv::WedgeCoords;

/// Fails if [`save_meshed`] would refuse these files. It can be asked before the mesh is made.
pub(crate) fn check_meshed(model: &Surface, path: &Path, with_uvs: bool) -> Result<()> {
    let mut rehearsal = FileTransaction::sparing(&model.files).rehearsal();
    Grid::default().stage(path, &mut rehearsal)?;
    if with_uvs && has_texturing(model) {
        Texturing::check_stem_is_free(path, || Vec::from_iter(Texturing::mesh_at(path)))?;
        Texturing::default().check_unrelated(path, &model.files)?;
    }
    Ok(())
}

/// Writes a mesh that was made from a model, with its UVs and texture if asked. Returns the warnings.
pub(crate) fn save_meshed(
    mesh: &TetMesh,
    model: &Surface,
    path: &Path,
    with_uvs: bool,
    progress: &Progress,
) -> Result<Vec<String>> {
    check_meshed(model, path, with_uvs)?;
    let mut transaction = FileTransaction::sparing(&model.files);
    let mut warnings = Vec::new();
    Grid::of(mesh).stage(path, &mut transaction)?;
    if with_uvs && has_texturing(model) {
        let (texturing, note) = bake::keep_own_uvs(mesh, model, progress)?;
        warnings.extend(note);
        if texturing.albedo.is_none() {
            warnings.push("the model has no texture, so only its UVs were written".to_owned());
            if Texturing::has_maps_beside(path) {
                warnings.push(format!(
                    "the textures that were beside {} do not fit its new UVs",
                    path.display()
                ));
            }
        }
        texturing.stage(path, &mut transaction)?;
    } else {
        if with_uvs {
            warnings.push(format!("{}, so no .tetuv was written", Surface::NO_UVS));
        }
        warnings.extend(unfit_coords(mesh, path));
    }
    // This is the last chance to cancel, since nothing has been replaced yet.
    progress.reach(1.0)?;
    transaction.commit()?;
    Ok(warnings)
}

/// Whether a model has anything to write beside its mesh.
fn has_texturing(model: &Surface) -> bool {
    model.has_uvs() || model.has_pattern()
}

/// Why the `.tetuv` beside a mesh will be refused, if it will be.
pub(crate) fn unfit_coords(mesh: &TetMesh, path: &Path) -> Option<String> {
    let file = Texturing::coords_beside(path)?;
    let applied = WedgeCoords::load(&file).and_then(|coords| coords.apply(&mut mesh.clone()));
    applied.err().map(|error| error.in_file(&file).to_string())
}
