//! The steps of a bake, from the layout to the textures and the warnings.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use super::backdrop::Backdrop;
use super::face::Face;
use super::occlusion::{self, Sky};
use super::options::Options;
use super::original::{Original, has_texture};
use super::painter::{Painter, Texel};
use super::texturing::Texturing;
use super::tracer::Tracer;
use super::{gutters, owners, tiles};
use crate::error::{Error, ErrorKind, Result};
use crate::mesh::{Bounds, TetMesh};
use crate::surface::{CornerFrames, Surface};
use crate::uv::{self, Layout, LayoutOptions, Mapping, WedgeCoords};

/// The [`Look::crease_angle`](crate::Look::crease_angle) of the normals that a baked normal map tilts.
pub const CREASE_ANGLE: f32 = uv::FRAME_CREASE_ANGLE;
/// If a greater share of the rays than this miss the original, the user is warned.
const NOTABLE_MISSES: f64 = 0.1;
/// If the bounds of a model and a mesh differ by more than this share of the mesh's diagonal, the user is warned.
const NOTABLE_OFFSET: f64 = 0.1;

// Shares of the progress, roughly in proportion to the time that the steps take.
const PROGRESS_AFTER_LAYOUT: f32 = 0.1;
const PROGRESS_BEFORE_PAINTING: f32 = 0.15;
const PROGRESS_OF_PAINTING: f32 = 0.8;

/// UVs, textures, and how well the bake went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// It has an ORM map only if ambient occlusion was baked, or the original says anything of
    /// occlusion, roughness or metal.
    pub texturing: Texturing,
    /// The UVs of the boundary's faces, in order.
    pub layout: Layout,
    /// How many texels were painted from the original. The rest are gutters.
    pub texels: usize,
    /// The texels whose rays met nothing that faces their way, and which took the closest point. They are
    /// numbered along the rows, from the top.
    pub missed: Vec<u32>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// The share of the UVs' area that lies under other faces. Only UVs that were kept have any.
    pub(super) overlap: f64,
}

impl fmt::Display for Baked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Layout {
            islands, buried, ..
        } = self.layout;
        let coverage = 100.0 * self.layout.coverage();
        write!(
            f,
            "{islands} islands cover {coverage:.0}%; {} of {} texels missed",
            self.missed.len(),
            self.texels
        )?;
        if buried > 0 {
            write!(f, "; {buried} triangles are buried")?;
        }
        Ok(())
    }
}

/// Lays out the mesh's boundary, and casts a ray at the original for each texel. The original must have
/// been moved onto the mesh. One with no texture gives a normal map and ambient occlusion from its shape.
///
/// With [`Mapping::Keep`], the mesh's own wedge UVs are the layout. Fails if it then has none, or if an
/// option is out of range.
pub fn bake(mesh: &TetMesh, original: &Surface, options: &Options) -> Result<Baked> {
    options.check()?;
    let triangles = mesh.boundary_triangles();
    if triangles.is_empty() {
        return Err(Error::new(
            ErrorKind::NoSimulationMesh,
            "there is no simulation mesh: it has no tets",
        ));
    }

    // Lay out the boundary, and meanwhile prepare the original for rays.
    let keeps_uvs = options.layout.mapping == Mapping::Keep;
    let (layout, source) = rayon::join(
        || layout_of(mesh, &triangles, &options.layout),
        || Original::new(original),
    );
    let layout = layout?;
    options.progress.reach(PROGRESS_AFTER_LAYOUT)?;

    // Paint the texels that faces own, and meanwhile find which of those each of the others is to copy.
    let size = options.layout.resolution as usize;
    let mut faces = faces_of(mesh, &triangles, &layout.uvs, options);
    if keeps_uvs {
        faces = tiles::wrapped(&faces, size);
    }
    let owners = owners::of_texels(&faces, size);
    let bounds = mesh.bounds();
    let bakes_occlusion = options.occlusion.unwrap_or(!has_texture(original));
    let sky = bakes_occlusion.then(|| Sky::new(size));
    let (texels, nearest) = rayon::join(
        || paint_texels(&faces, &owners, &source, sky.as_ref(), bounds, options),
        || gutters::nearest_owned(&owners, size),
    );
    let mut texels = texels?;
    if bakes_occlusion {
        occlude(&mut texels, &faces, &owners, size);
    }

    // Make the images.
    let image = |channel: fn(&Texel) -> [u8; 4]| {
        gutters::filled(&nearest, size as u32, |at| channel(&texels[at]))
    };
    let texturing = Texturing {
        wedge_coords: Some(coords_of(mesh, &layout, options)),
        albedo: Some(image(|texel| texel.albedo)?),
        normal_map: Some(image(|texel| texel.normal)?),
        orm_map: (source.has_orm || bakes_occlusion)
            .then(|| image(|texel| texel.orm))
            .transpose()?,
        originals: original.files.clone(),
        ..Texturing::default()
    };

    // Report how well it went.
    let missed = missed_texels(&texels);
    let painted = owners
        .iter()
        .filter(|&&owner| owner != owners::NOBODY)
        .count();
    let overlap = if keeps_uvs {
        tiles::overlap(&faces, &owners, size)
    } else {
        0.0
    };
    let mut warnings = layout.warnings.clone();
    warnings.extend(overlap_warning(overlap));
    warnings.extend(texture_warning(original));
    warnings.extend(misalignment(bounds, original.bounds()));
    warnings.extend(miss_warning(missed.len(), painted));
    options.progress.reach(1.0)?;
    Ok(Baked {
        texturing,
        layout,
        texels: painted,
        missed,
        warnings,
        overlap,
    })
}

fn layout_of(mesh: &TetMesh, triangles: &[[DVec3; 3]], options: &LayoutOptions) -> Result<Layout> {
    match options.mapping {
        Mapping::Keep => uv::kept_layout(mesh),
        _ => uv::layout(triangles, options),
    }
}

/// The mesh's wedge coords with a layout's UVs. One that was kept changes none, even of faces that it left out.
fn coords_of(mesh: &TetMesh, layout: &Layout, options: &Options) -> WedgeCoords {
    let is_new = options.layout.mapping != Mapping::Keep;
    let uvs = layout.uvs.iter().map(|&uvs| is_new.then_some(uvs));
    let mut coords = WedgeCoords::with_uvs(mesh, uvs);
    coords.is_mikktspace = !options.per_face;
    coords
}

fn missed_texels(texels: &[Texel]) -> Vec<u32> {
    (0..)
        .zip(texels)
        .filter(|(_, texel)| texel.is_missed)
        .map(|(index, _)| index)
        .collect()
}

/// The boundary's triangles as faces in the image, with the frames that they will be drawn with.
fn faces_of(
    mesh: &TetMesh,
    triangles: &[[DVec3; 3]],
    uvs: &[[Vec2; 3]],
    options: &Options,
) -> Vec<Face> {
    let size = options.layout.resolution as usize;
    debug_assert_eq!(triangles.len(), uvs.len());
    let (frames, islands) = rayon::join(
        || uv::boundary_frames(mesh, uvs),
        || uv::islands(triangles, uvs),
    );
    let face = |index: usize| {
        let mut face = Face::new(triangles[index], frames[index], uvs[index], size);
        if options.per_face {
            face.own_tangent = Some(CornerFrames::flat(triangles[index], uvs[index]).tangents[0]);
        }
        face.island = islands.of_member[index];
        face
    };
    (0..triangles.len()).map(face).collect()
}

/// Paints each texel that a face owns, and leaves the others blank. Fails only if it is cancelled.
fn paint_texels(
    faces: &[Face],
    owners: &[u32],
    original: &Original,
    sky: Option<&Sky>,
    mesh_bounds: Bounds,
    options: &Options,
) -> Result<Vec<Texel>> {
    let size = options.layout.resolution as usize;
    debug_assert_eq!(owners.len(), size * size);
    let ray_lengths = options.ray_lengths(mesh_bounds);
    let backdrop = Backdrop::of(original);
    let rows_done = AtomicUsize::new(0);
    let mut texels = vec![Texel::default(); size * size];
    let rows = texels.par_chunks_mut(size).zip(owners.par_chunks(size));
    rows.enumerate().try_for_each(|(y, (texels, owners))| {
        let tracer = Tracer::new(original, backdrop.as_ref(), ray_lengths);
        let mut painter = Painter::new(original, tracer, sky);
        for (x, (texel, &owner)) in texels.iter_mut().zip(owners).enumerate() {
            if let Some(face) = faces.get(owner as usize) {
                *texel = painter.paint(face, x, y);
            }
        }
        let rows = rows_done.fetch_add(1, Relaxed) as f32;
        options
            .progress
            .reach(PROGRESS_BEFORE_PAINTING + PROGRESS_OF_PAINTING * rows / size as f32)
    })?;
    Ok(texels)
}

/// Multiplies each texel's occlusion by the share of the sky that it sees.
fn occlude(texels: &mut [Texel], faces: &[Face], owners: &[u32], size: usize) {
    let openness = occlusion::filtered(|at| texels[at].visibility, faces, owners, size);
    for (texel, openness) in texels.iter_mut().zip(openness) {
        texel.orm[0] = (f32::from(texel.orm[0]) * openness).round() as u8;
    }
}

/// A warning, if the original has UVs with nothing on them, which suggests a texture that was left behind.
fn texture_warning(original: &Surface) -> Option<String> {
    (original.has_uvs() && !original.has_pattern()).then(|| {
        "the original has no texture, and no albedo image was named, so only its shape and its one colour were baked"
            .to_owned()
    })
}

/// A warning, if this share of the texels of kept UVs is enough to be seen.
fn overlap_warning(overlap: f64) -> Option<String> {
    (overlap > tiles::NOTABLE_OVERLAP).then(|| {
        let share = 100.0 * overlap;
        format!(
            "{share:.0}% of the UVs' area lies under other faces, and shows their colours; the texture repeats outside the unit square"
        )
    })
}

/// A warning, if the rays of many of the painted texels missed the original.
fn miss_warning(missed: usize, painted: usize) -> Option<String> {
    (missed as f64 > NOTABLE_MISSES * painted as f64).then(|| {
        let share = 100.0 * missed as f64 / painted as f64;
        format!(
            "{share:.0}% of the rays missed the original and took its closest point; check the alignment, or lengthen them"
        )
    })
}

/// A warning, if a model does not lie where a mesh does.
pub(crate) fn misalignment(mesh: Bounds, model: Bounds) -> Option<String> {
    let apart = (mesh.min - model.min)
        .abs()
        .max((mesh.max - model.max).abs())
        .max_element();
    (apart > NOTABLE_OFFSET * mesh.size().length()).then(|| {
        format!(
            "the model and the mesh are far apart: the model spans {:.3} to {:.3}, and the mesh {:.3} to {:.3}",
            model.min, model.max, mesh.min, mesh.max
        )
    })
}
