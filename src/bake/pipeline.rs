//! The steps of a bake, from the layout to the textures and the warnings.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use super::face::Face;
use super::options::Options;
use super::original::Original;
use super::painter::{Painter, Texel};
use super::texturing::Texturing;
use super::{gutters, owners};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::mesh::{Bounds, TetMesh};
use crate::surface::{Surface, smooth_normals};
use crate::uv::{self, Layout, WedgeCoords};

/// The [`Look::crease_angle`](crate::Look::crease_angle) of the normals that a baked normal map tilts.
pub const CREASE_ANGLE: f32 = 60.0;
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
    /// It has an ORM map only if the original says anything of occlusion, roughness or metal.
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
/// been moved onto the mesh.
///
/// Fails if an option is out of range, or if the original is all one colour.
pub fn bake(mesh: &TetMesh, original: &Surface, options: &Options) -> Result<Baked> {
    options.check()?;
    ensure!(
        original.has_pattern(),
        "the original has {}, so there is nothing to bake",
        if original.has_uvs() {
            "no texture, and no albedo image was named"
        } else {
            "no UVs and no vertex colours"
        }
    );
    bake_any(mesh, original, options)
}

/// As [`bake`], but it also takes an original of one colour, whose normals are still worth having.
pub(crate) fn bake_any(mesh: &TetMesh, original: &Surface, options: &Options) -> Result<Baked> {
    let triangles = mesh.boundary_triangles();
    if triangles.is_empty() {
        return Err(Error::new(
            ErrorKind::NoSimulationMesh,
            "there is no simulation mesh: it has no tets",
        ));
    }

    // Lay out the boundary, and meanwhile prepare the original for rays.
    let (layout, source) = rayon::join(
        || uv::layout(&triangles, &options.layout),
        || Original::new(original),
    );
    let layout = layout?;
    options.progress.reach(PROGRESS_AFTER_LAYOUT)?;

    // Paint the texels that faces own, and meanwhile find which of those each of the others is to copy.
    let size = options.layout.resolution as usize;
    let faces = smooth_faces(&triangles, &layout.uvs, size);
    let owners = owners::of_texels(&faces, size);
    let bounds = mesh.bounds();
    let (texels, nearest) = rayon::join(
        || paint_texels(&faces, &owners, &source, bounds, options),
        || gutters::nearest_owned(&owners, size),
    );
    let texels = texels?;

    // Make the images.
    let image = |channel: fn(&Texel) -> [u8; 4]| {
        gutters::filled(&nearest, size as u32, |at| channel(&texels[at]))
    };
    let texturing = Texturing {
        wedge_coords: Some(WedgeCoords::with_uvs(
            mesh,
            layout.uvs.iter().copied().map(Some),
        )),
        albedo: Some(image(|texel| texel.albedo)?),
        normal_map: Some(image(|texel| texel.normal)?),
        orm_map: source
            .has_orm
            .then(|| image(|texel| texel.orm))
            .transpose()?,
        originals: original.files.clone(),
        ..Texturing::default()
    };

    // Report how well it went.
    let missed: Vec<_> = (0..)
        .zip(&texels)
        .filter(|(_, texel)| texel.is_missed)
        .map(|(index, _)| index)
        .collect();
    let painted = owners
        .iter()
        .filter(|&&owner| owner != owners::NOBODY)
        .count();
    let mut warnings = layout.warnings.clone();
    warnings.extend(misalignment(bounds, original.bounds()));
    warnings.extend(miss_warning(missed.len(), painted));
    options.progress.reach(1.0)?;
    Ok(Baked {
        texturing,
        layout,
        texels: painted,
        missed,
        warnings,
    })
}

/// The triangles as faces in an image of this size, with the normals that they will be drawn with.
fn smooth_faces(triangles: &[[DVec3; 3]], uvs: &[[Vec2; 3]], size: usize) -> Vec<Face> {
    debug_assert_eq!(triangles.len(), uvs.len());
    triangles
        .iter()
        .zip(smooth_normals(triangles, CREASE_ANGLE))
        .zip(uvs)
        .map(|((&corners, normals), &uvs)| Face::new(corners, normals, uvs, size))
        .collect()
}

/// Paints each texel that a face owns, and leaves the others blank. Fails only if it is cancelled.
fn paint_texels(
    faces: &[Face],
    owners: &[u32],
    original: &Original,
    mesh_bounds: Bounds,
    options: &Options,
) -> Result<Vec<Texel>> {
    let size = options.layout.resolution as usize;
    debug_assert_eq!(owners.len(), size * size);
    let [extrusion, ray_length] = options.ray_lengths(mesh_bounds);
    let rows_done = AtomicUsize::new(0);
    let mut texels = vec![Texel::default(); size * size];
    let rows = texels.par_chunks_mut(size).zip(owners.par_chunks(size));
    rows.enumerate().try_for_each(|(y, (texels, owners))| {
        let mut painter = Painter::new(original, extrusion, ray_length);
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
