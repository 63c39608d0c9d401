//! What goes into a bake: the files, what is loaded from them, and the settings.

use std::path::PathBuf;

use crate::app::handles::Alignment;
use crate::bake::{self, Baked};
use crate::error::{Error, ErrorKind, Result};
use crate::io;
use crate::mesh::{Bounds, TetMesh};
use crate::progress::Progress;
use crate::scene::{Prop, Style};
use crate::surface::{Surface, Texture};
use crate::uv::LayoutOptions;

/// In texels. It is small so that the preview can keep up with a drag.
const PREVIEW_RESOLUTION: u32 = 320;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Files {
    pub mesh: Option<PathBuf>,
    pub original: Option<PathBuf>,
    pub albedo: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Settings {
    pub layout: LayoutOptions,
    pub extrusion: Option<f64>,
    pub max_ray_distance: Option<f64>,
    pub alignment: Alignment,
}

impl Settings {
    pub fn options(self, progress: Progress) -> bake::Options {
        bake::Options {
            layout: self.layout,
            extrusion: self.extrusion,
            max_ray_distance: self.max_ray_distance,
            progress,
            ..bake::Options::default()
        }
    }

    /// Settings that give the same layout with fewer texels.
    pub fn for_preview(self) -> Self {
        let full = self.layout;
        let resolution = PREVIEW_RESOLUTION.min(full.resolution);
        let layout = LayoutOptions {
            resolution,
            padding: Some(full.padding()),
            min_cell: full.min_cell * f64::from(resolution) / f64::from(full.resolution),
            ..full
        };
        Self { layout, ..self }
    }
}

pub(super) struct Inputs {
    pub mesh_file: PathBuf,
    pub mesh: TetMesh,
    pub mesh_bounds: Bounds,
    original_file: PathBuf,
    pub original: Surface,
    pub original_bounds: Bounds,
    /// The original as the preview draws it over the body.
    pub ghost: Prop,
}

impl Inputs {
    pub fn load(files: Files) -> Result<Self> {
        let no_mesh =
            "there is no simulation mesh: choose a tet mesh, or make one with Tetrahedralize";
        let mesh_file = files
            .mesh
            .ok_or_else(|| Error::new(ErrorKind::NoSimulationMesh, no_mesh))?;
        let original_file = files
            .original
            .ok_or_else(|| Error::invalid("choose the original mesh"))?;
        let mesh = io::load_tets(&mesh_file)?;
        let mut original = io::load_surface(&original_file)?;
        if let Some(albedo) = files.albedo {
            original
                .set_albedo(Texture::load(&albedo)?)
                .map_err(|error| error.in_file(&original_file))?;
            original.files.push(albedo);
        }
        Ok(Self {
            mesh_file,
            mesh_bounds: mesh.bounds(),
            mesh,
            original_file,
            original_bounds: original.bounds(),
            ghost: Prop::of(&original, Style::Ghost),
            original,
        })
    }

    pub fn bake(&self, settings: Settings, progress: Progress) -> Result<Baked> {
        let options = settings.options(progress);
        options.check()?;
        let in_original = |error: Error| error.in_file(&self.original_file);
        let mut original = self.original.clone();
        original
            .transform(settings.alignment.transform())
            .map_err(in_original)?;
        bake::bake(&self.mesh, &original, &options).map_err(in_original)
    }
}
