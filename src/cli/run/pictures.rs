//! `--render`: a PNG of the last frame, or a GIF or numbered PNGs of the whole run.

use std::path::PathBuf;

use super::arguments::{Arguments, QualityName};
use super::schedule::Schedule;
use crate::cli::console::warn_all;
use crate::cli::progress::with_bar;
use crate::error::{Error, Result};
use crate::io::{self, FileTransaction, PngSequence, Recording};
use crate::limits::{GIF_PICTURES, SEQUENCE_PICTURES};
use crate::mesh::Bounds;
use crate::progress::Progress;
use crate::render::{Quality, Renderer};
use crate::scene::{Camera, RunBounds, Scene};

pub(super) struct PictureWriter {
    renderer: Renderer,
    path: PathBuf,
    size: [u32; 2],
    medium: Medium,
    /// The frames that a GIF or a sequence keeps.
    schedule: Schedule,
}

enum Medium {
    Still,
    Gif(Box<Recording>),
    Sequence(Box<PngSequence>),
}

impl PictureWriter {
    /// Gives `None` if no picture is asked for. A sequence spares what the transaction does.
    pub fn start(
        arguments: &Arguments,
        scene: &Scene,
        guarded: FileTransaction,
    ) -> Result<Option<Self>> {
        let Some(path) = arguments.render.clone() else {
            return Ok(None);
        };
        let size = arguments.size;
        let mut schedule = Schedule {
            every: arguments.every,
            last: arguments.frames_of(scene)?,
        };
        let refuse = |cause| Err(Error::invalid(cause).in_file(&path));
        let medium = match io::extension(&path).as_str() {
            _ if PngSequence::is_pattern(&path) => {
                schedule.check(&SEQUENCE_PICTURES, &path)?;
                Medium::Sequence(Box::new(PngSequence::start_in(&path, guarded)?))
            }
            "png" => Medium::Still,
            "gif" if arguments.transparent => return refuse("--transparent needs a .png"),
            "gif" => {
                let least_frames = Recording::least_frames(scene.world.settings().time_step);
                schedule.every = schedule.every.max(least_frames);
                schedule.check(&GIF_PICTURES, &path)?;
                Medium::Gif(Box::new(Recording::start(&path, size, &scene.inputs)?))
            }
            _ => return refuse("a picture must end in .png, or .gif for a recording"),
        };
        let mut renderer = Renderer::new()?;
        renderer.transparent = arguments.transparent;
        renderer.quality = match arguments.quality {
            Some(QualityName::Fast) => Quality::Fast,
            Some(QualityName::Good) => Quality::Good,
            Some(QualityName::Best) => Quality::Best,
            None if matches!(medium, Medium::Still) => Quality::Best,
            None => Quality::Good,
        };
        Ok(Some(Self {
            renderer,
            path,
            size,
            medium,
            schedule,
        }))
    }

    /// Gives a scene that has no camera a fixed one, which takes in the whole run, if that is drawn.
    pub fn place_camera(&self, scene: &mut Scene, pool: &rayon::ThreadPool) -> Result<()> {
        if !matches!(self.medium, Medium::Still) && scene.camera.is_none() {
            let bounds = bounds_of_run(scene, self.schedule.last, pool)?;
            let [width, height] = self.size;
            scene.camera = Some(Camera::framing(
                bounds,
                f64::from(width) / f64::from(height),
            ));
        }
        Ok(())
    }

    /// Adds the state after so many frames to the GIF or the sequence, if its schedule keeps that frame.
    pub fn record(&mut self, scene: &mut Scene, frame: u64) -> Result<()> {
        if !self.schedule.has(frame) {
            return Ok(());
        }
        let [width, height] = self.size;
        let seconds = scene.seconds_for(frame);
        let mut draw = || self.renderer.render(scene, width, height);
        match &mut self.medium {
            Medium::Still => Ok(()),
            Medium::Gif(recording) => recording.add(draw()?, seconds),
            Medium::Sequence(sequence) => sequence.add(&draw()?),
        }
    }

    pub fn finish(mut self, scene: &mut Scene) -> Result<()> {
        let [width, height] = self.size;
        let written = match self.medium {
            Medium::Still => (self.renderer.render(scene, width, height)?).save_png(self.path),
            Medium::Gif(recording) => recording.finish(),
            Medium::Sequence(sequence) => {
                warn_all(&sequence.warnings());
                Ok(())
            }
        };
        warn_all(self.renderer.warnings());
        written
    }
}

/// Finds where the bodies will go, by running a copy of the scene.
fn bounds_of_run(scene: &Scene, frames: u64, pool: &rayon::ThreadPool) -> Result<Bounds> {
    let mut bounds = RunBounds::new(scene.bounds(), scene.world.settings().ground);
    let mut copy = scene.clone();
    let progress = Progress::default();
    with_bar("Aiming", &progress, || {
        for frame in 0..frames {
            pool.install(|| copy.step());
            bounds.add(copy.bounds());
            progress.reach(frame as f32 / frames as f32)?;
        }
        Ok(bounds.seen)
    })
}
