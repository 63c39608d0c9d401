//! `tetskin run`.

mod log;
#[cfg_attr(not(feature = "render"), path = "no_pictures.rs")]
mod pictures;

use std::io::Write;
use std::path::{Path, PathBuf};

use super::progress::with_bar;
use crate::io::{self, Series};
use crate::limits::{FRAMES, Limit, SERIES_FILES};
use crate::scene::ExportFormat;
use crate::{Error, ErrorKind, FRAME, Progress, Result, Scene};
use log::Log;
use pictures::Photographer;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A scene (.toml), a tet mesh, a surface model or a built-in scene's name
    scene: PathBuf,
    /// How many frames of 1/60 s to simulate
    #[arg(long, value_name = "N", default_value_t = 120)]
    frames: u64,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Writes counts, timings and forces as JSON; `-` prints them
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Writes the last frame's tets (.vtu, .msh, .mesh, .node) or skin (.glb, .gltf, .obj, .ply, .stl), or every
    /// frame's tets for ParaView (.pvd), or the whole scene to open again (.toml); may be repeated
    #[arg(long, value_name = "FILE")]
    export: Vec<PathBuf>,
    /// Draws the last frame (.png), or records the whole run (.gif)
    #[arg(long, value_name = "FILE")]
    render: Option<PathBuf>,
    /// Keeps every Nth frame in a .pvd or a GIF; a GIF keeps every second one at most
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// The size of the picture or the GIF
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: [u32; 2],
    /// Writes the force on each named pin and collider for every frame; `-` prints it
    #[arg(long, value_name = "FILE.csv")]
    trace: Option<PathBuf>,
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |side: &str| {
        side.trim()
            .parse()
            .ok()
            .filter(|side| (1..=8192).contains(side))
    };
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height from 1 to 8192, such as 1280x720")
}

/// Which states a series or a recording keeps: the start, every so many frames, and the end.
#[derive(Clone, Copy)]
struct Schedule {
    every: u64,
    last: u64,
}

impl Schedule {
    fn has(self, frame: u64) -> bool {
        frame.is_multiple_of(self.every) || frame == self.last
    }

    fn check(self, limit: &Limit, file: &Path) -> Result<()> {
        let refuse = |error| Error::invalid(format_args!("{error}; raise --every")).in_file(file);
        limit
            .check(self.last.div_ceil(self.every) + 1)
            .map_err(refuse)
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    // Whatever can be refused is refused before the work, not after it.
    FRAMES
        .check(arguments.frames)
        .map_err(|error| error.at("--frames"))?;
    let (schedule, mut series_paths, mut exports) = (
        Schedule {
            every: arguments.every,
            last: arguments.frames,
        },
        Vec::new(),
        Vec::new(),
    );
    for path in &arguments.export {
        if ExportFormat::of(path)? == ExportFormat::Series {
            &mut series_paths
        } else {
            &mut exports
        }
        .push(path);
    }
    series_paths
        .iter()
        .try_for_each(|path| schedule.check(&SERIES_FILES, path))?;
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.threads.map_or(0, usize::from))
        .build();
    let pool = pool.map_err(|cause| {
        Error::new(ErrorKind::Io, format_args!("cannot start threads: {cause}"))
    })?;
    let mut scene = pool.install(|| Scene::open(&arguments.scene))?;
    super::warn(scene.warnings());
    let outputs = [&arguments.report, &arguments.render, &arguments.trace]
        .into_iter()
        .flatten();
    outputs
        .chain(&arguments.export)
        .try_for_each(|path| io::check_output(path, &scene.inputs))?;
    let mut series = series_paths
        .iter()
        .map(|path| Series::start(path, &scene.inputs))
        .collect::<Result<Vec<_>>>()?;
    // On this thread: a graphics driver may crash if a thread that used it is still ending as the program exits.
    let mut photographer = Photographer::hire(arguments, &scene)?;

    // The skins measure depth from the first shape that they see, which must be the uncut one.
    pool.install(|| scene.rebuild_skins().for_each(drop));
    photographer
        .iter()
        .try_for_each(|photographer| photographer.aim(&mut scene, &pool))?;
    let (mut log, progress) = (Log::default(), Progress::default());
    with_bar("Running", &progress, || {
        for frame in 0..=arguments.frames {
            if frame > 0 {
                pool.install(|| log.step(&mut scene, arguments.trace.is_some()));
            }
            if schedule.has(frame) {
                series
                    .iter_mut()
                    .try_for_each(|series| series.add(scene.grid(), frame as f64 * FRAME))?;
            }
            photographer
                .iter_mut()
                .try_for_each(|photographer| photographer.watch(&mut scene, frame))?;
            progress.reach((frame + 1) as f32 / (arguments.frames + 1) as f32)?;
        }
        series.into_iter().try_for_each(Series::finish)?;
        pool.install(|| exports.iter().try_for_each(|path| scene.export(path)))?;
        photographer
            .into_iter()
            .try_for_each(|photographer| photographer.finish(&mut scene))
    })?;

    if let Some(path) = &arguments.trace {
        write_or_print(path, |out| log.write_trace(&scene, out))?;
    }
    match &arguments.report {
        Some(path) => write_or_print(path, |out| {
            writeln!(out, "{:#}", log.report(&scene, pool.current_num_threads()))
        }),
        None => {
            super::tell("done", &log.summary());
            Ok(())
        }
    }
}

fn write_or_print(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    if path == Path::new("-") {
        super::print(content)
    } else {
        io::write_whole(path, content)
    }
}
