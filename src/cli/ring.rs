//! `tetskin ring`.

use std::path::PathBuf;

use glam::DVec3;

use super::alignment::parse_vector;
use super::console::{load_model, print, warn, warn_all};
use super::parts::Parts;
use super::upright::Upright;
use crate::error::{Error, Result};
use crate::io::{self, Welded};
use crate::ring::{BulgeSide, DEFAULT_SQUEEZE, Refinement, Ring, RingMesh, RingShape};
use crate::surface::Surface;

/// The radius of the ring for which the default lengths of a [`Refinement`] were chosen.
const REFERENCE_RADIUS: f64 = 0.04;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Arguments {
    /// An OBJ, glTF, GLB, FBX, STL, PLY or VTK model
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
    refine: Vec<Setting>,
    #[command(flatten)]
    parts: Parts,
    #[command(flatten)]
    upright: Upright,
}

/// One `--refine KEY=VALUE`.
#[derive(Clone)]
struct Setting {
    key: String,
    value: toml::Value,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let output = &arguments.output;
    Welded::check_format(output)?;

    let mut model = arguments.parts.load(&arguments.model)?;
    arguments.upright.turn_model(&mut model)?;
    let ring = arguments.configure(arguments.place_ring(&model)?)?;
    // The result keeps the model's list of files, and saving spares those.
    if let RingShape::Mesh(mesh) = &ring.shape {
        model.files.extend_from_slice(&mesh.model().files);
    }
    io::check_output(output, &model.files)?;

    let ringed = ring.apply(&model)?;
    // The list starts with the model's own warnings, which were printed as it was loaded.
    warn_all(&ringed.warnings()[model.warnings().len()..]);
    if model.rig().is_some() && !io::is_gltf(output) {
        warn("only a .glb or a .gltf holds the model's rig and clips, so they are left out");
    }
    io::save_rigged(&ringed, output)?;

    let Ring {
        position,
        axis,
        radius,
        ..
    } = ring;
    let triangles = ringed.triangles().len();
    print(|out| {
        writeln!(
            out,
            "{}: {triangles} triangles. The ring is at {position:.4}, along {axis:.3}, with a radius of {radius:.4}.",
            output.display()
        )
    })
}

impl Arguments {
    /// Makes a ring around the model's limb, with default settings for its radius.
    fn place_ring(&self, model: &Surface) -> Result<Ring> {
        let mut fitted = Ring::around(model, self.at, self.axis, self.squeeze)?;
        if self.fit {
            fitted.seat_on(model);
            fitted = Ring::around(model, fitted.position, fitted.axis, self.squeeze)?;
        }
        let radius = self.radius.unwrap_or(fitted.radius);
        Ok(Ring::new(fitted.position, fitted.axis, radius))
    }

    /// Overrides a ring's shape and settings with those that the flags give.
    fn configure(&self, mut ring: Ring) -> Result<Ring> {
        if let Some(path) = &self.mesh {
            let mesh = RingMesh::new(&load_model(path)?).map_err(|error| error.in_file(path))?;
            ring.take_shape(mesh);
        } else if self.torus {
            ring.shape = RingShape::Torus;
        }

        Ok(Ring {
            height: self.height.unwrap_or(ring.height),
            falloff: self.falloff.unwrap_or(ring.falloff),
            bulge: self.bulge,
            bulge_width: self.bulge_width.unwrap_or(ring.bulge_width),
            bulge_side: self.bulge_side,
            detail: self.detail,
            refine: self.refinement(&ring)?,
            ..ring
        })
    }

    fn refinement(&self, ring: &Ring) -> Result<Refinement> {
        // Models come in any unit, so the default lengths are scaled with the ring's radius.
        let scale = ring.radius / REFERENCE_RADIUS;
        let mut table = toml::Table::new();
        for (key, length) in [
            ("slice_height", ring.refine.slice_height),
            ("expand_top", ring.refine.expand_top),
            ("expand_bottom", ring.refine.expand_bottom),
        ] {
            table.insert(key.to_owned(), toml::Value::from(length * scale));
        }
        for setting in &self.refine {
            table.insert(setting.key.clone(), setting.value.clone());
        }
        table.try_into::<Refinement>().map_err(|error| {
            Error::invalid(error.message())
                .caused_by(error)
                .at("--refine")
        })
    }
}

fn parse_side(text: &str) -> Result<BulgeSide, &'static str> {
    toml::Value::from(text)
        .try_into()
        .map_err(|_| "expected both, top or bottom")
}

/// A value that is not valid TOML is taken as a string, so that words need no quotes.
fn parse_setting(text: &str) -> Result<Setting, &'static str> {
    let (key, value) = text
        .split_once('=')
        .ok_or("expected a key, = and a value")?;
    let value = value.trim();
    Ok(Setting {
        key: key.trim().to_owned(),
        value: value.parse().unwrap_or_else(|_| value.into()),
    })
}
