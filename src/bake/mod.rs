//! Painting a model's look onto the boundary of a tet mesh.
//!
//! ```no_run
//! use tetskin::{bake, io};
//!
//! let (mesh, original) = (io::load_tets("spot.mesh")?, io::load_surface("spot.obj")?);
//! bake::bake(&mesh, &original, &bake::Options::default())?.texturing.save_beside("spot.mesh")?;
//! # Ok::<(), tetskin::Error>(())
//! ```

mod gutters;
mod original;
mod own_uvs;
mod owners;
mod solid;
mod texel;
mod texturing;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

pub use own_uvs::keep_own_uvs;
pub(crate) use solid::{Spot, paint_solid};
pub use texturing::Texturing;

use crate::error::ensure;
use crate::mesh::Bounds;
use crate::surface::smooth_normals;
use crate::uv::{self, Layout, LayoutOptions, WedgeCoords};
use crate::{Error, ErrorKind, Progress, Result, Surface, TetMesh};
use original::Original;
use texel::{Face, Painter, Texel};

/// The [`Look::crease_angle`](crate::Look::crease_angle) of the normals that a baked normal map tilts.
pub const CREASE_ANGLE: f32 = 60.0;
/// The default extrusion, as a share of the mesh's diagonal.
const EXTRUSION: f64 = 0.02;
/// More misses than this are worth a warning.
const NOTABLE_MISSES: f64 = 0.1;

/// How to bake.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The UVs to make, and the textures' resolution.
    pub layout: LayoutOptions,
    /// How far outside the skin rays start. `None` is 2% of the mesh's diagonal.
    pub extrusion: Option<f64>,
    /// How far they go. `None` takes them as far inside the skin, or 2% of the diagonal if that is more.
    pub max_ray_distance: Option<f64>,
    /// For watching and cancelling.
    pub progress: Progress,
}

impl Options {
    pub(crate) fn check(&self) -> Result<()> {
        for (name, length) in [
            ("extrusion", self.extrusion),
            ("maximum ray distance", self.max_ray_distance),
        ] {
            let length = length.unwrap_or(0.0);
            ensure!(
                length >= 0.0 && length.is_finite(),
                "the {name} must be finite and at least 0, not {length}"
            );
        }
        self.layout.check()
    }

    /// The extrusion and the maximum ray distance, for a mesh with these bounds.
    pub(crate) fn ray_lengths(&self, mesh: Bounds) -> [f64; 2] {
        let usual = EXTRUSION * mesh.size().length();
        let extrusion = self.extrusion.unwrap_or(usual);
        [
            extrusion,
            self.max_ray_distance
                .unwrap_or(extrusion + extrusion.max(usual)),
        ]
    }
}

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
        let (
            Layout {
                islands, buried, ..
            },
            coverage,
        ) = (&self.layout, 100.0 * self.layout.coverage());
        write!(
            f,
            "{islands} islands cover {coverage:.0}%; {} of {} texels missed",
            self.missed.len(),
            self.texels
        )?;
        if *buried > 0 {
            write!(f, "; {buried} triangles are buried")
        } else {
            Ok(())
        }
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

/// Also takes an original of one colour, whose normals are still worth having.
pub(crate) fn bake_any(mesh: &TetMesh, original: &Surface, options: &Options) -> Result<Baked> {
    let triangles = mesh.boundary_triangles();
    if triangles.is_empty() {
        return Err(Error::new(
            ErrorKind::NoSimulationMesh,
            "there is no simulation mesh: it has no tets",
        ));
    }
    let (layout, source) = rayon::join(
        || uv::layout(&triangles, &options.layout),
        || Original::new(original),
    );
    let (layout, size) = (layout?, options.layout.resolution as usize);
    options.progress.reach(0.1)?;

    let corners = triangles
        .iter()
        .zip(smooth_normals(&triangles, CREASE_ANGLE))
        .zip(&layout.uvs);
    let faces: Vec<_> = corners
        .map(|((&corners, normals), &uvs)| Face::new(corners, normals, uvs, size))
        .collect();
    let owners = owners::of_texels(&faces, size);
    let (ray_lengths, rows_done) = (options.ray_lengths(mesh.bounds()), AtomicUsize::new(0));
    let mut texels = vec![Texel::default(); size * size];
    let paint = || {
        texels
            .par_chunks_mut(size)
            .zip(owners.par_chunks(size))
            .enumerate()
            .try_for_each(|(y, (texels, owners))| {
                let mut painter = Painter::new(&source, ray_lengths);
                for (x, (texel, &owner)) in texels.iter_mut().zip(owners).enumerate() {
                    if let Some(face) = faces.get(owner as usize) {
                        *texel = painter.paint(face, [x, y]);
                    }
                }
                options
                    .progress
                    .reach(0.15 + 0.8 * rows_done.fetch_add(1, Relaxed) as f32 / size as f32)
            })
    };
    let (painted, nearest) = rayon::join(paint, || gutters::nearest_owned(&owners, size));
    painted?;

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
        files: Vec::new(),
    };
    let missed: Vec<_> = (0..)
        .zip(&texels)
        .filter(|(_, texel)| texel.is_missed)
        .map(|(index, _)| index)
        .collect();
    let texels = owners
        .iter()
        .filter(|&&owner| owner != owners::NOBODY)
        .count();
    let mut warnings = layout.warnings.clone();
    warnings.extend(misalignment(mesh.bounds(), original.bounds()));
    if missed.len() as f64 > NOTABLE_MISSES * texels as f64 {
        let share = 100.0 * missed.len() as f64 / texels as f64;
        warnings.push(format!(
            "{share:.0}% of the rays missed the original and took its closest point; check the alignment, or lengthen them"
        ));
    }
    options.progress.reach(1.0)?;
    Ok(Baked {
        texturing,
        layout,
        texels,
        missed,
        warnings,
    })
}

/// A warning, if a model does not lie where a mesh does.
pub(crate) fn misalignment(mesh: Bounds, model: Bounds) -> Option<String> {
    let apart = (mesh.min - model.min)
        .abs()
        .max((mesh.max - model.max).abs())
        .max_element();
    (apart > 0.1 * mesh.size().length()).then(|| {
        format!(
            "the model and the mesh are far apart: the model spans {:.3} to {:.3}, and the mesh {:.3} to {:.3}",
            model.min, model.max, mesh.min, mesh.max
        )
    })
}
