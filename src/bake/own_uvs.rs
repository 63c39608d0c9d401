//! Keeping a model's own UVs and textures, rather than baking new ones.

use glam::{Affine2, Vec2, Vec3, Vec3A};

use super::options::Options;
use super::original::is_see_through;
use super::pipeline::bake;
use super::texturing::Texturing;
use crate::error::{ErrorKind, Result};
use crate::mesh::TetMesh;
use crate::progress::Progress;
use crate::surface::{Encoding, Filter, Map, Sampler, Surface, SurfaceMaterial, Texture, Wrap};
use crate::uv::{self, Mapping};

/// Maps are baked onto a model's own UVs only if no more than this share of those overlaps. The faces
/// along its seams always do a little.
const MAX_OVERLAP: f64 = 0.05;
/// In texels a side, for an image of one colour.
const PLAIN_SIZE: u32 = 4;

/// The model's own UVs and textures for a mesh that was made from it, and a note of anything else done.
///
/// Where one set of textures cannot hold its look, as with several materials, vertex colours or
/// transparency, that is baked instead. Fails if it has neither UVs nor colours.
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
    let options = Options::for_look(progress);
    if model.has_pattern() && (!fits_one_texture(model) || is_see_through(model)) {
        let note = "one texture cannot show the model's colours with its own UVs, so they were baked onto new ones";
        return Ok((
            bake(mesh, model, &options)?.texturing,
            Some(note.to_owned()),
        ));
    }
    let plain = || {
        model
            .has_color()
            .then(|| Texture::paint(PLAIN_SIZE, PLAIN_SIZE, |_| model.tint(0)))
    };
    let material = model.material(0);
    let mut texturing = Texturing {
        wedge_coords: Some(uv::transfer_wedge_uvs(mesh, model)?),
        albedo: material.tinted_albedo().or_else(plain),
        filter: filter_of(0, model),
        originals: model.files.clone(),
        ..Texturing::default()
    };
    if shares_other_maps(model) {
        texturing.normal_map = material.normal.as_ref().map(at_full_strength);
        texturing.orm_map = material.has_orm().then(|| orm_map(material));
        return Ok((texturing, None));
    }
    if bake_other_maps(mesh, model, &mut texturing, progress)? {
        return Ok((texturing, None));
    }
    let note = "the model's own UVs overlap, and cannot hold its normal or ORM maps, so all were baked onto new ones";
    Ok((
        bake(mesh, model, &options)?.texturing,
        Some(note.to_owned()),
    ))
}

/// Bakes the normal and ORM maps onto a texturing's UVs, and says whether those could hold them.
fn bake_other_maps(
    mesh: &TetMesh,
    model: &Surface,
    texturing: &mut Texturing,
    progress: &Progress,
) -> Result<bool> {
    let mut mapped = mesh.clone();
    if let Some(coords) = &texturing.wedge_coords {
        coords.apply(&mut mapped)?;
    }
    let mut options = Options::for_look(progress);
    options.layout.mapping = Mapping::Keep;
    match bake(&mapped, model, &options) {
        Ok(baked) if baked.overlap <= MAX_OVERLAP => {
            texturing.normal_map = baked.texturing.normal_map;
            texturing.orm_map = baked.texturing.orm_map;
            Ok(true)
        }
        Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
        _ => Ok(false),
    }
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
        let can_keep = |uvs| albedo_of(triangle).is_none_or(|map| may_repeat(map, uvs));
        texture_of(triangle) == texture
            && filter_of(triangle, model) == filter_of(0, model)
            && model.tint(triangle) == tint
            && model.uvs(triangle).is_some_and(can_keep)
            && model.shading[triangle]
                .colors
                .is_none_or(|colors| colors == [Vec3::ONE; 3])
    };
    (0..model.triangles().len()).all(fits)
}

/// Whether a map looks the same if it is set to repeat. Wrapping makes no difference within the unit square.
fn may_repeat(map: &Map, uvs: [Vec2; 3]) -> bool {
    let is_in_square = |uv: &Vec2| uv.min_element() >= 0.0 && uv.max_element() <= 1.0;
    map.wrap == [Wrap::Repeat; 2] || uvs.iter().all(is_in_square)
}

/// A material's normal, occlusion, roughness and metal maps.
fn other_maps(material: &SurfaceMaterial) -> [&Option<Map>; 4] {
    let [occlusion, roughness, metal] = material.orm_maps();
    [&material.normal, occlusion, roughness, metal]
}

/// Whether the first triangle's normal and ORM maps are the whole model's, and lie as its colours do.
fn shares_other_maps(model: &Surface) -> bool {
    let first = model.material(0);
    let lies_alike = |material: &SurfaceMaterial, map: &Map| {
        map.uv_set == 0 && material.transform_after_albedo(map) == Affine2::IDENTITY
    };
    let is_alike = |material: &SurfaceMaterial| {
        let mut maps = other_maps(material).into_iter().flatten();
        other_maps(material) == other_maps(first)
            && material.roughness == first.roughness
            && material.metal == first.metal
            && maps.all(|map| lies_alike(material, map))
    };
    let wraps_alike = |triangle: usize| {
        let mut maps = other_maps(first).into_iter().flatten();
        let uvs = model.uvs(triangle).unwrap_or_default();
        maps.all(|map| may_repeat(map, uvs))
    };
    model.used_materials().all(is_alike) && (0..model.triangles().len()).all(wraps_alike)
}

/// A normal map with its strength multiplied in.
fn at_full_strength(map: &Map) -> Texture {
    if map.strength == 1.0 {
        return map.texture.clone();
    }
    let scale = Vec3A::new(map.strength, map.strength, 1.0);
    map.texture.mapped(|[r, g, b, _]| {
        let local = Vec3A::from([r, g, b].map(f32::from)) / 127.5 - 1.0;
        Encoding::Linear.encode(0.5 + 0.5 * (local * scale).normalize_or(Vec3A::Z))
    })
}

/// A material's occlusion, roughness and metal as one image, as large as the largest of their own.
fn orm_map(material: &SurfaceMaterial) -> Texture {
    let maps = material.orm_maps().map(Option::as_ref);
    let largest = maps
        .iter()
        .flatten()
        .map(|map| [map.texture.width(), map.texture.height()])
        .max_by_key(|[width, height]| u64::from(*width) * u64::from(*height));
    // The maps' transforms are in the UVs already.
    let samplers = maps.map(|map| {
        Some(Sampler::new(
            &Map::new(map?.texture.clone()),
            Encoding::Linear,
        ))
    });
    Texture::paint_as(Encoding::Linear, largest.unwrap_or([PLAIN_SIZE; 2]), |uv| {
        let value = |i: usize| Some(samplers[i].as_ref()?.sample_rgba(uv, 0)[maps[i]?.channel]);
        material.orm(std::array::from_fn(value))
    })
}
