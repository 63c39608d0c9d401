//! The flags of `tetskin run`.

use std::path::PathBuf;

use crate::cli::upright::Upright;
use crate::error::Result;
use crate::limits::FRAMES;
use crate::scene::Scene;

const DEFAULT_FRAMES: u64 = 120;
/// The longest side that `--size` accepts, in pixels.
const MAX_SIDE: u32 = 8192;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A scene (.toml), a tet mesh, a surface model or a built-in scene's name
    pub(super) scene: PathBuf,
    /// How many frames to simulate; each takes the scene's time step, 1/60 s by default [default: up to the end of
    /// the scene's [timeline], or else 120]
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(super) threads: Option<u16>,
    /// Writes counts, timings and forces as JSON; `-` prints them
    #[arg(long, value_name = "FILE")]
    pub(super) report: Option<PathBuf>,
    /// Writes the last frame's tets (.vtu, .msh, .mesh, .node) or skin (.glb, .gltf, .obj, .ply, .stl), or the whole
    /// run (.usda, or .pvd for ParaView), or the whole scene to open again (.toml); may be repeated
    #[arg(long, value_name = "FILE")]
    pub(super) export: Vec<PathBuf>,
    /// Makes a .glb or a .gltf hold the whole run
    #[arg(long)]
    pub(super) animate: bool,
    /// Draws the last frame (.png), or the whole run (.gif, or numbered pictures such as shot_####.png)
    #[arg(long, value_name = "FILE")]
    pub(super) render: Option<PathBuf>,
    /// Leaves the floor and the sky out of a PNG, which is clear there
    #[arg(long, requires = "render")]
    pub(super) transparent: bool,
    /// Keeps every Nth frame wherever the whole run is written; a GIF keeps at most 50 a second
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    pub(super) every: u64,
    /// How carefully the pictures are drawn [default: best for one picture, good for a run]
    #[arg(long, value_enum, requires = "render")]
    pub(super) quality: Option<QualityName>,
    /// The size of the pictures
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    pub(super) size: [u32; 2],
    /// Writes each named force, tension and torque for every frame; `-` prints it
    #[arg(long, value_name = "FILE.csv")]
    pub(super) trace: Option<PathBuf>,
    #[command(flatten)]
    pub(super) upright: Upright,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum QualityName {
    Fast,
    Good,
    Best,
}

impl Arguments {
    /// How many frames of this scene to simulate.
    pub(super) fn frames_of(&self, scene: &Scene) -> Result<u64> {
        let range = scene.range.as_ref();
        let to_end = range.map(|range| range.end.saturating_sub(scene.world.frame()));
        let frames = self.frames.or(to_end).unwrap_or(DEFAULT_FRAMES);
        FRAMES.check(frames).map_err(|error| error.at("--frames"))?;
        Ok(frames)
    }
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |side: &str| {
        side.trim()
            .parse()
            .ok()
            .filter(|side| (1..=MAX_SIDE).contains(side))
    };
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height from 1 to 8192, such as 1280x720")
}
