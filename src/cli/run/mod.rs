//! `tetskin run`.

mod arguments;
mod log;
#[cfg_attr(not(feature = "render"), path = "no_pictures.rs")]
mod pictures;
mod schedule;

use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::ThreadPool;

pub(super) use arguments::Arguments;

use super::console::{print, tell, warn, warn_all};
use super::progress::with_bar;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::io::{self, FileTransaction, PngSequence, Series};
use crate::limits::SERIES_FILES;
use crate::progress::Progress;
use crate::scene::{AnimationExport, ExportFormat, Scene};
use log::Log;
use pictures::PictureWriter;
use schedule::Schedule;

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let pool = start_threads(arguments.threads)?;
    let mut scene = pool.install(|| Scene::open_upright(&arguments.scene, arguments.upright.up))?;
    warn_all(scene.warnings());
    // Whatever can be refused is refused before the work, not after it.
    let frames = arguments.frames_of(&scene)?;
    let exports = Exports::plan(arguments, frames)?;

    let guarded = pool.install(|| check_outputs(arguments, &exports, &mut scene))?;
    let mut outputs = Outputs::start(arguments, exports, guarded, &scene)?;
    if let Some(pictures) = &outputs.pictures {
        pictures.place_camera(&mut scene, &pool)?;
    }

    let mut log = Log::default();
    let progress = Progress::default();
    with_bar("Running", &progress, || -> Result<()> {
        for frame in 0..=frames {
            if frame > 0 {
                pool.install(|| log.step(&mut scene, arguments.trace.is_some()));
            }
            outputs.record(&mut scene, frame, &pool)?;
            progress.reach((frame + 1) as f32 / (frames + 1) as f32)?;
        }
        Ok(())
    })?;
    let drawing_failure = outputs.finish(&mut scene, &pool)?;

    if let Some(path) = &arguments.trace {
        write_or_print(path, |out| log.write_trace(&scene, out))?;
    }
    write_report(arguments, log, &scene, &pool)?;
    drawing_failure.map_or(Ok(()), Err)
}

fn write_report(arguments: &Arguments, log: Log, scene: &Scene, pool: &ThreadPool) -> Result<()> {
    match &arguments.report {
        Some(path) => write_or_print(path, |out| {
            writeln!(out, "{:#}", log.report(scene, pool.current_num_threads()))
        }),
        None => {
            tell("done", &log.summary());
            Ok(())
        }
    }
}

/// With no count, there is one thread for each core.
fn start_threads(count: Option<u16>) -> Result<ThreadPool> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(count.map_or(0, usize::from))
        .build()
        .map_err(|cause| {
            Error::new(ErrorKind::Io, format_args!("cannot start threads: {cause}"))
                .caused_by(cause)
        })
}

/// The files of `--export`, sorted by when they are written.
struct Exports<'a> {
    /// These get every state in the schedule.
    series: Vec<&'a PathBuf>,
    animations: Vec<&'a PathBuf>,
    schedule: Schedule,
    /// These get the last state only.
    at_end: Vec<&'a PathBuf>,
}

impl<'a> Exports<'a> {
    fn plan(arguments: &'a Arguments, frames: u64) -> Result<Self> {
        let mut series = Vec::new();
        let mut animations = Vec::new();
        let mut at_end = Vec::new();
        for path in &arguments.export {
            match ExportFormat::of(path)? {
                ExportFormat::Series => series.push(path),
                ExportFormat::Usd => animations.push(path),
                _ if arguments.animate && io::is_gltf(path) => animations.push(path),
                _ => at_end.push(path),
            }
        }
        ensure!(
            !(arguments.animate && animations.is_empty()),
            "--animate needs an --export that ends in .glb, .gltf or .usda"
        );
        let schedule = Schedule {
            every: arguments.every,
            last: frames,
        };
        for path in &series {
            schedule.check(&SERIES_FILES, path)?;
        }
        Ok(Self {
            series,
            animations,
            schedule,
            at_end,
        })
    }
}

/// Fails if any output, or a companion of one, could not be written. Otherwise it gives a
/// transaction that spares the inputs, and keeps companions off the other outputs.
fn check_outputs(
    arguments: &Arguments,
    exports: &Exports,
    scene: &mut Scene,
) -> Result<FileTransaction> {
    let text_files = [&arguments.report, &arguments.trace];
    let text_files = text_files
        .into_iter()
        .flatten()
        .filter(|path| !is_printed(path));
    let single_files: Vec<_> = text_files
        .chain(
            arguments
                .render
                .iter()
                .filter(|path| !PngSequence::is_pattern(path)),
        )
        .chain(exports.series.iter().copied())
        .chain(exports.animations.iter().copied())
        .collect();
    let mut guarded = FileTransaction::sparing(&scene.inputs);
    for path in single_files.iter().chain(&exports.at_end) {
        guarded.reserve(path);
    }

    let mut rehearsal = guarded.rehearsal();
    for path in single_files {
        rehearsal.try_file(path)?;
    }
    for path in &exports.at_end {
        scene.stage_export(path, &mut rehearsal)?;
    }
    Ok(guarded)
}

/// The meshes and pictures that a run writes.
struct Outputs<'a> {
    /// This is never used in the thread pool, since a graphics driver may crash if a thread that
    /// used it is still ending as the program exits.
    pictures: Option<PictureWriter>,
    /// Why the pictures were given up, as when the device was lost. The run goes on for its other outputs.
    drawing_failure: Option<Error>,
    series: Vec<Series>,
    animations: Vec<AnimationExport>,
    exports: Exports<'a>,
    /// Each export gets a transaction like this one.
    guarded: FileTransaction,
}

impl<'a> Outputs<'a> {
    /// Opens the files that grow with each frame.
    fn start(
        arguments: &Arguments,
        exports: Exports<'a>,
        guarded: FileTransaction,
        scene: &Scene,
    ) -> Result<Self> {
        let series = exports
            .series
            .iter()
            .map(|path| Series::start(path, guarded.another()))
            .collect::<Result<_>>()?;
        let animations = exports
            .animations
            .iter()
            .map(|path| AnimationExport::start_in(path, scene, guarded.another()))
            .collect::<Result<_>>()?;
        let pictures = PictureWriter::start(arguments, scene, guarded.another())?;
        Ok(Self {
            pictures,
            drawing_failure: None,
            series,
            animations,
            exports,
            guarded,
        })
    }

    /// Offers the state after so many frames to each series and recording.
    fn record(&mut self, scene: &mut Scene, frame: u64, pool: &ThreadPool) -> Result<()> {
        if self.exports.schedule.has(frame) {
            for series in &mut self.series {
                series.add(scene.grid(), scene.seconds_for(frame))?;
            }
            for animation in &mut self.animations {
                pool.install(|| animation.add(scene))?;
            }
        }
        if let Some(pictures) = &mut self.pictures
            && let Err(error) = pictures.record(scene, frame)
        {
            warn(&format!("{error}; the run goes on without pictures"));
            self.pictures = None;
            self.drawing_failure = Some(error);
        }
        Ok(())
    }

    /// Gives any failure of the pictures, which must not cost the user the report.
    fn finish(self, scene: &mut Scene, pool: &ThreadPool) -> Result<Option<Error>> {
        for series in self.series {
            series.finish()?;
        }
        for animation in self.animations {
            warn_all(&animation.warnings());
            let progress = Progress::default();
            with_bar("Writing", &progress, || {
                pool.install(|| animation.finish(&progress))
            })?;
        }
        for path in self.exports.at_end {
            pool.install(|| scene.export_in(path, self.guarded.another()))?;
        }
        let last_failure = self
            .pictures
            .and_then(|pictures| pictures.finish(scene).err());
        Ok(self.drawing_failure.or(last_failure))
    }
}

/// Writes a file, or standard output if the path is `-`.
fn write_or_print(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    if is_printed(path) {
        print(content)
    } else {
        io::write_whole(path, content)
    }
}

fn is_printed(path: &Path) -> bool {
    path == Path::new("-")
}
