//! Guessing at the original of a tet mesh that was made in an earlier run, or by a command.

use std::path::{Path, PathBuf};

use glam::DVec3;

use crate::app::handles::Alignment;
use crate::app::picker::MODEL_EXTENSIONS;
use crate::bake::misalignment;
use crate::io;
use crate::mesh::Bounds;
use crate::scene::Up;

/// The model with a mesh's stem. An OBJ with a `.uvmap` is our own export of it, and no original.
pub(super) fn original_beside(mesh: &Path) -> Option<PathBuf> {
    let is_exported = mesh.with_extension("uvmap").exists();
    MODEL_EXTENSIONS
        .into_iter()
        .filter(|&extension| !(is_exported && extension == "obj"))
        .find_map(|extension| io::in_any_case(&mesh.with_extension(extension)))
}

/// Turns the original as `--up` would have, if that brings its bounds onto the mesh's.
pub(super) fn alignment(original: Bounds, mesh: Bounds) -> Alignment {
    // Symmetry may let several fit, so the commonest come first.
    let axes = [Up::Y, Up::Z, Up::X, Up::MinusY, Up::MinusZ, Up::MinusX];
    let fits = |up: &Up| {
        let turn = |corner: DVec3| up.to_upright().transform_point3(corner);
        let turned = Bounds::around([original.min, original.max].map(turn));
        misalignment(mesh, turned).is_none()
    };
    let up = axes.into_iter().find(fits).unwrap_or_default();
    Alignment::of(up.to_upright())
}
