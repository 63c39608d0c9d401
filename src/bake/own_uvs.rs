//! Keeping a model's own UVs and texture, rather than baking new ones.

use glam::{Vec2, Vec3};

use super::options::Options;
use super::pipeline::bake_any;
use super::texturing::Texturing;
use crate::error::Result;
use crate::mesh::TetMesh;
use crate::progress::Progress;
use crate::surface::{Filter, Surface, Texture, Wrap};
use crate::uv;

/// The model's own UVs and texture for a mesh that was made from it, and a note of anything else done.
///
/// Where one texture cannot hold its look, as with several materials or vertex colours, that is baked
/// instead. Fails if it has neither UVs nor colours.
///
/// ```no_run
/// use tetskin::{Progress, bake, io};
///
/// let mesh = io::load_tets("spot.vtu")?;
/// let model = io::load_surface("spot.obj")?;
/// let (texturing, warning) = bake::keep_own_uvs(&mesh, &model, &Progress::default())?;
/// texturing.save_beside("spot.vtu")?;
/// # Ok::<(), tetskin::Error>(())
/// ```
pub fn keep_own_uvs(
    mesh: &TetMesh,
    model: &Surface,
    progress: &Progress,
) -> Result<(Texturing, Option<String>)> {
    if model.has_pattern() && !fits_one_texture(model) {
        let options = Options {
            progress: progress.clone(),
            ..Options::default()
        };
        let baked = bake_any(mesh, model, &options)?;
        let note = "one texture cannot show the model's colours with its own UVs, so they were baked onto new ones";
        return Ok((baked.texturing, Some(note.to_owned())));
    }
    let plain = || {
        model
            .has_color()
            .then(|| Texture::paint(4, 4, |_| model.tint(0)))
    };
    let texturing = Texturing {
        wedge_coords: Some(uv::transfer_wedge_uvs(mesh, model)?),
        albedo: model.material(0).tinted_albedo().or_else(plain),
        filter: filter_of(0, model),
        originals: model.files.clone(),
        ..Texturing::default()
    };
    Ok((texturing, None))
}

/// How a triangle's colour texture is magnified.
fn filter_of(triangle: usize, model: &Surface) -> Filter {
    let albedo = model.material(triangle).albedo.as_ref();
    albedo.map_or(Filter::Linear, |map| map.filter)
}

/// Whether the first triangle's texture, tinted and set to repeat, shows the whole model as it is.
fn fits_one_texture(model: &Surface) -> bool {
    let albedo_of = |triangle: usize| model.material(triangle).albedo.as_ref();
    let texture_of = |triangle: usize| albedo_of(triangle).map(|map| &map.texture);
    let texture = texture_of(0);
    let tint = model.tint(0);
    let fits = |triangle: usize| {
        // How a texture wraps makes no difference to UVs within the unit square.
        let repeats = albedo_of(triangle).is_none_or(|map| map.wrap == [Wrap::Repeat; 2]);
        let can_keep = |uv: &Vec2| repeats || (uv.min_element() >= 0.0 && uv.max_element() <= 1.0);
        texture_of(triangle) == texture
            && filter_of(triangle, model) == filter_of(0, model)
            && model.tint(triangle) == tint
            && model
                .uvs(triangle)
                .is_some_and(|uvs| uvs.iter().all(can_keep))
            && model.shading[triangle]
                .colors
                .is_none_or(|colors| colors == [Vec3::ONE; 3])
    };
    (0..model.triangles().len()).all(fits)
}
