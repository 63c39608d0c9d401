//! `tetskin ring`.

use std::path::PathBuf;

use glam::DVec3;

use super::alignment::parse_vector;
use crate::ring::{BulgeSide, DEFAULT_SQUEEZE, Refinement, Ring, RingMesh, RingShape};
use crate::{Error, Result, io};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Arguments {
    /// An OBJ, glTF, GLB, FBX, STL or PLY model
    model: PathBuf,
    /// The model to write: .obj, .glb, .gltf, .ply or .stl
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The ring's centre, inside the limb
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_vector, allow_hyphen_values = true)]
    at: DVec3,
    /// Along the limb
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_vector, allow_hyphen_values = true, default_value = "0,1,0")]
    axis: DVec3,
    /// Centres the ring on the limb, and tilts it to the shortest way around
    #[arg(long)]
    fit: bool,
    /// What the flesh is squeezed to
    #[arg(long, value_name = "M", conflicts_with = "squeeze")]
    radius: Option<f64>,
    /// The share to take off the limb's radius
    #[arg(long, value_name = "FRACTION", default_value_t = DEFAULT_SQUEEZE)]
    squeeze: f64,
    /// A round cord in place of a flat band
    #[arg(long, conflicts_with = "mesh")]
    torus: bool,
    /// A model of the ring, with its hole along Y
    #[arg(long, value_name = "MODEL")]
    mesh: Option<PathBuf>,
    /// Along the axis [default: half the radius]
    #[arg(long, value_name = "M")]
    height: Option<f64>,
    /// How far beyond the ring's edges the pull fades out [default: 0.7 of the radius]
    #[arg(long, value_name = "M")]
    falloff: Option<f64>,
    /// From 0 to 10
    #[arg(long, value_name = "AMOUNT", default_value_t = 1.0)]
    bulge: f64,
    /// How far beyond the falloff the bulge fades out [default: 0.8 of the radius]
    #[arg(long, value_name = "M")]
    bulge_width: Option<f64>,
    /// both, top or bottom
    #[arg(long, value_name = "SIDE", value_parser = parse_side, default_value = "both")]
    bulge_side: BulgeSide,
    /// How finely the skin near the ring is divided, from 0 to 4
    #[arg(long, value_name = "AMOUNT", default_value_t = 1.0)]
    detail: f64,
    /// Sets a key of a scene's [ring.refine], such as enabled=false or smoothing=laplacian
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_setting)]
    refine: Vec<(String, toml::Value)>,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        model: path,
        output,
        ..
    } = arguments;
    io::check_output(
        output,
        &[Some(path.clone()), arguments.mesh.clone()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>(),
    )?;
    let model = super::load_model(path)?;
    let mut fitted = Ring::around(&model, arguments.at, arguments.axis, arguments.squeeze)?;
    if arguments.fit {
        fitted.seat_on(&model);
        fitted = Ring::around(&model, fitted.position, fitted.axis, arguments.squeeze)?;
    }
    let ring = arguments.over(Ring::new(
        fitted.position,
        fitted.axis,
        arguments.radius.unwrap_or(fitted.radius),
    ))?;
    let ringed = ring.apply(&model)?;
    super::warn(&ringed.warnings()[model.warnings().len()..]);
    io::save_surface(&ringed, output)?;
    let (
        Ring {
            position,
            axis,
            radius,
            ..
        },
        triangles,
    ) = (ring, ringed.triangles().len());
    super::print(|out| {
        writeln!(
            out,
            "{}: {triangles} triangles. The ring is at {position:.4}, along {axis:.3}, with a radius of {radius:.4}.",
            output.display()
        )
    })
}

impl Arguments {
    fn over(&self, mut ring: Ring) -> Result<Ring> {
        if let Some(path) = &self.mesh {
            let mesh =
                RingMesh::new(&super::load_model(path)?).map_err(|error| error.in_file(path))?;
            ring.take_shape(mesh);
        } else if self.torus {
            ring.shape = RingShape::Torus;
        }
        // Models come in any unit, so lengths go by the radius: they are the usual ones at 40 mm.
        let scale = ring.radius / 0.04;
        let lengths = [
            ("slice_height", ring.refine.slice_height),
            ("expand_top", ring.refine.expand_top),
            ("expand_bottom", ring.refine.expand_bottom),
        ];
        let lengths =
            lengths.map(|(key, length)| (key.to_owned(), toml::Value::from(length * scale)));
        let refine = lengths
            .into_iter()
            .chain(self.refine.iter().cloned())
            .collect::<toml::Table>()
            .try_into::<Refinement>();
        Ok(Ring {
            height: self.height.unwrap_or(ring.height),
            falloff: self.falloff.unwrap_or(ring.falloff),
            bulge: self.bulge,
            bulge_width: self.bulge_width.unwrap_or(ring.bulge_width),
            bulge_side: self.bulge_side,
            detail: self.detail,
            refine: refine.map_err(|error| Error::invalid(error.message()).at("--refine"))?,
            ..ring
        })
    }
}

fn parse_side(text: &str) -> Result<BulgeSide, &'static str> {
    toml::Value::from(text)
        .try_into()
        .map_err(|_| "expected both, top or bottom")
}

fn parse_setting(text: &str) -> Result<(String, toml::Value), &'static str> {
    let (key, value) = text
        .split_once('=')
        .ok_or("expected a key, = and a value")?;
    Ok((
        key.trim().to_owned(),
        value.trim().parse().unwrap_or_else(|_| value.trim().into()),
    ))
}
