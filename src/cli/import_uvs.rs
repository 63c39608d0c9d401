//! `tetskin import-uvs`.

use std::path::PathBuf;

use super::alignment::Alignment;
use crate::bake::{Texturing, misalignment};
use crate::uv::{self, ParticleImport, UvMap};
use crate::{Error, Result, io};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The tet mesh to give UVs to
    mesh: PathBuf,
    /// The model that has them
    #[arg(long, value_name = "MODEL")]
    from: PathBuf,
    /// How to take them
    #[arg(long, value_enum)]
    method: Method,
    /// A .tetuv for wedge, or else a .vtu
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The sidecar that was exported with the model [default: MODEL's stem and .uvmap]
    #[arg(long, value_name = "FILE.uvmap")]
    uvmap: Option<PathBuf>,
    #[command(flatten)]
    alignment: Alignment,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// One UV for each particle, from the nearest vertex
    Nearest,
    /// One UV for each particle, from the closest point
    Barycentric,
    /// Every wedge's UV, from an exported OBJ that has been unwrapped
    Wedge,
}

pub(super) fn run(
    Arguments {
        mesh,
        from,
        method,
        output,
        uvmap,
        alignment,
    }: &Arguments,
) -> Result<()> {
    let (per_particle, extension) = match method {
        Method::Nearest => (Some(ParticleImport::NearestVertex), "vtu"),
        Method::Barycentric => (Some(ParticleImport::Barycentric), "vtu"),
        Method::Wedge => (None, "tetuv"),
    };
    if io::extension(output) != extension {
        return Err(Error::invalid(format_args!(
            "with this method, the output must end in .{extension}"
        ))
        .in_file(output));
    }
    io::check_output(output, &[mesh.clone(), from.clone()])?;
    let (mut mesh, mut model) = (io::load_tets(mesh)?, super::load_model(from)?);
    let in_model = |error: Error| error.in_file(from);
    model.transform(alignment.transform()?).map_err(in_model)?;
    let Some(method) = per_particle else {
        let map = uvmap
            .as_ref()
            .map_or_else(|| UvMap::beside(from), UvMap::load)?;
        map.import(&mesh, &model).map_err(in_model)?.save(output)?;
        if Texturing::has_maps_beside(output) {
            super::tell(
                "warning",
                &format!(
                    "the textures beside {} will be used with its new UVs",
                    output.display()
                ),
            );
        }
        return Ok(());
    };
    super::warn(misalignment(mesh.bounds(), model.bounds()).as_slice());
    uv::import_particle_uvs(&mut mesh, &model, method).map_err(in_model)?;
    if let Some(coords) = Texturing::coords_beside(output) {
        super::tell(
            "warning",
            &format!("{} will be used in place of these UVs", coords.display()),
        );
    }
    io::save_tets(&mesh, output)
}
