//! `tetskin bake`.

use std::path::PathBuf;

use super::alignment::Alignment;
use super::console::{load_model, print, warn_all};
use super::progress::with_bar;
use crate::error::{Error, Result};
use crate::surface::Texture;
use crate::uv::{LayoutOptions, Mapping};
use crate::{bake, io};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Arguments {
    /// The tet mesh to texture
    mesh: PathBuf,
    /// The textured model to take the look from
    #[arg(long, value_name = "MODEL")]
    original: PathBuf,
    /// An image to use in place of the original's colour textures
    #[arg(long, value_name = "IMAGE")]
    albedo: Option<PathBuf>,
    /// The layout of the UVs
    #[arg(long, value_enum, default_value = "box")]
    mapping: MappingName,
    /// The side of the textures, from 256 to 4096
    #[arg(long, value_name = "N", default_value_t = LayoutOptions::default().resolution)]
    resolution: u32,
    /// The space between islands, as a share of the texture's side [default: 4 texels; 2 for triangle]
    #[arg(long, value_name = "UV")]
    padding: Option<f64>,
    /// The least side of a triangle's cell
    #[arg(long, value_name = "TEXELS", default_value_t = LayoutOptions::default().min_cell)]
    min_cell: f64,
    /// How far a triangle may face from its chart, for box
    #[arg(long, value_name = "DEG", default_value_t = LayoutOptions::default().chart_angle)]
    chart_angle: f64,
    /// Looks for buried triangles, and gives them no space
    #[arg(long)]
    no_assume_hull: bool,
    /// How far outside the skin rays start [default: 2% of the mesh's diagonal]
    #[arg(long, value_name = "M")]
    extrusion: Option<f64>,
    /// How far rays go [default: to as far inside]
    #[arg(long, value_name = "M")]
    max_ray_distance: Option<f64>,
    #[command(flatten)]
    alignment: Alignment,
    /// Where to write [default: beside MESH]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MappingName {
    /// Charts seen along the six axes
    Box,
    /// Every triangle on its own
    Triangle,
}

impl Arguments {
    fn options(&self) -> bake::Options {
        let mapping = match self.mapping {
            MappingName::Box => Mapping::BoxProjection,
            MappingName::Triangle => Mapping::TriangleAtlas,
        };
        let layout = LayoutOptions {
            mapping,
            resolution: self.resolution,
            padding: self.padding,
            min_cell: self.min_cell,
            chart_angle: self.chart_angle,
            assume_hull: !self.no_assume_hull,
        };
        bake::Options {
            layout,
            extrusion: self.extrusion,
            max_ray_distance: self.max_ray_distance,
            ..Default::default()
        }
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let options = arguments.options();
    options.check()?;

    let mesh = io::load_tets(&arguments.mesh)?;
    let mut original = load_model(&arguments.original)?;
    let in_original = |error: Error| error.in_file(&arguments.original);
    original
        .transform(arguments.alignment.transform()?)
        .map_err(in_original)?;
    if let Some(albedo) = &arguments.albedo {
        original
            .set_albedo(Texture::load(albedo)?)
            .map_err(in_original)?;
        original.files.push(albedo.clone());
    }
    let baked = with_bar("Baking", &options.progress, || {
        bake::bake(&mesh, &original, &options)
    })
    .map_err(in_original)?;
    warn_all(&baked.warnings);

    // The files are named after the mesh, so --out-dir works by pretending that the mesh is there.
    let mut mesh_path = arguments.mesh.clone();
    if let Some(folder) = &arguments.out_dir {
        std::fs::create_dir_all(folder)
            .map_err(|cause| Error::io_failure(folder, "make", cause))?;
        mesh_path = folder.join(mesh_path.file_name().unwrap_or_default());
    }
    let written = baked.texturing.save_beside(mesh_path)?;
    print(|out| {
        for path in &written {
            writeln!(out, "{}", path.display())?;
        }
        writeln!(out, "{baked}.")
    })
}
