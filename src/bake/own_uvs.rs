//! Keeping a model's own UVs and texture, rather than baking new ones.

use glam::Vec3;

use super::{Options, Texturing, bake_any};
use crate::surface::Wrap;
use crate::{Progress, Result, Surface, TetMesh, Texture, uv};

/// The model's own UVs and texture for a mesh that was made from it, and a note of anything else done.
///
/// Where one texture cannot hold its look, as with several materials or vertex colours, that is baked
/// instead. Fails if it has neither UVs nor colours.
///
/// ```no_run
/// use tetskin::{Progress, bake, io};
///
/// let (mesh, model) = (io::load_tets("spot.vtu")?, io::load_surface("spot.obj")?);
/// let (texturing, warning) = bake::keep_own_uvs(&mesh, &model, &Progress::default())?;
/// texturing.save_beside("spot.vtu")?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn keep_own_uvs(
    mesh: &TetMesh,
    model: &Surface,
    progress: &Progress,
) -> Result<(Texturing, Option<String>)> {
    let look_of = |triangle: usize| {
        (
            model
                .material(triangle)
                .albedo
                .as_ref()
                .map(|map| &map.texture),
            model.tint(triangle),
        )
    };
    let (texture, tint) = look_of(0);
    let is_simple = |triangle: usize| {
        let repeats = model
            .material(triangle)
            .albedo
            .as_ref()
            .is_none_or(|map| map.wrap == [Wrap::Repeat; 2]);
        let is_kept =
            |uv: &glam::Vec2| repeats || (uv.min_element() >= 0.0 && uv.max_element() <= 1.0);
        look_of(triangle) == (texture, tint)
            && model
                .uvs(triangle)
                .is_some_and(|uvs| uvs.iter().all(is_kept))
            && model.shading[triangle]
                .colors
                .is_none_or(|colors| colors == [Vec3::ONE; 3])
    };
    if model.has_pattern() && !(0..model.triangles().len()).all(is_simple) {
        let baked = bake_any(
            mesh,
            model,
            &Options {
                progress: progress.clone(),
                ..Options::default()
            },
        )?;
        let note = "one texture cannot show the model's colours with its own UVs, so they were baked onto new ones";
        return Ok((baked.texturing, Some(note.to_owned())));
    }
    let plain = || model.has_color().then(|| Texture::paint(4, 4, |_| tint));
    let texturing = Texturing {
        wedge_coords: Some(uv::transfer_wedge_uvs(mesh, model)?),
        albedo: model.material(0).tinted_albedo().or_else(plain),
        originals: model.files.clone(),
        ..Texturing::default()
    };
    Ok((texturing, None))
}
