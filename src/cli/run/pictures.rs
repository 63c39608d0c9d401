//! `--render`: a PNG of the last frame, or a GIF of the whole run.

use std::path::PathBuf;

use super::arguments::Arguments;
use super::schedule::Schedule;
use crate::cli::console::warn_all;
use crate::cli::progress::with_bar;
use crate::error::{Error, Result};
use crate::io::{self, Recording};
use crate::limits::GIF_PICTURES;
use crate::mesh::Bounds;
use crate::progress::Progress;
use crate::render::Renderer;
use crate::scene::{Camera, Scene};

pub(super) struct PictureWriter {
    renderer: Renderer,
    path: PathBuf,
    size: [u32; 2],
    /// Without one, the picture is a PNG.
    gif: Option<Gif>,
}

struct Gif {
    recording: Recording,
    schedule: Schedule,
}

impl PictureWriter {
    /// Gives `None` if no picture is asked for.
    pub fn start(arguments: &Arguments, scene: &Scene) -> Result<Option<Self>> {
        let Some(path) = arguments.render.clone() else {
            return Ok(None);
        };
        let size = arguments.size;
        let gif = match io::extension(&path).as_str() {
            "png" => None,
            "gif" => {
                let least_frames = Recording::least_frames(scene.world.settings().time_step);
                let schedule = Schedule {
                    every: arguments.every.max(least_frames),
                    last: arguments.frames,
                };
                schedule.check(&GIF_PICTURES, &path)?;
                let recording = Recording::start(&path, size, &scene.inputs)?;
                Some(Gif {
                    recording,
                    schedule,
                })
            }
            _ => {
                return Err(
                    Error::invalid("a picture must end in .png, or .gif for a recording")
                        .in_file(&path),
                );
            }
        };
        Ok(Some(Self {
            renderer: Renderer::new()?,
            path,
            size,
            gif,
        }))
    }

    /// Gives a scene that has no camera a fixed one for its GIF, which takes in the whole run.
    pub fn place_camera(&self, scene: &mut Scene, pool: &rayon::ThreadPool) -> Result<()> {
        if let Some(gif) = &self.gif
            && scene.camera.is_none()
        {
            let bounds = bounds_of_run(scene, gif.schedule.last, pool)?;
            let [width, height] = self.size;
            scene.camera = Some(Camera::framing(
                bounds,
                f64::from(width) / f64::from(height),
            ));
        }
        Ok(())
    }

    /// Adds the state after so many frames to the GIF, if its schedule keeps that frame.
    pub fn record(&mut self, scene: &mut Scene, frame: u64) -> Result<()> {
        if let Some(gif) = &mut self.gif
            && gif.schedule.has(frame)
        {
            let [width, height] = self.size;
            let picture = self.renderer.render(scene, width, height)?;
            gif.recording.add(picture, scene.seconds_for(frame))?;
        }
        Ok(())
    }

    pub fn finish(mut self, scene: &mut Scene) -> Result<()> {
        let [width, height] = self.size;
        let written = match self.gif {
            Some(gif) => gif.recording.finish(),
            None => self
                .renderer
                .render(scene, width, height)?
                .save_png(self.path),
        };
        warn_all(self.renderer.warnings());
        written
    }
}

/// Finds where the bodies will go, by running a copy of the scene.
fn bounds_of_run(scene: &Scene, frames: u64, pool: &rayon::ThreadPool) -> Result<Bounds> {
    // Whatever flies far off is left out, or all else would be a speck. A fall to the floor is kept.
    let start = scene.bounds();
    let mut limit = start;
    if let Some(ground) = scene.world.settings().ground {
        limit.min.y = ground.min(start.min.y);
    }
    let limit = limit.grown(start.size().length());

    let mut copy = scene.clone();
    let mut seen = start;
    let progress = Progress::default();
    with_bar("Aiming", &progress, || {
        for frame in 0..frames {
            pool.install(|| copy.step());
            let now = copy.bounds();
            seen.min = seen.min.min(now.min.max(limit.min));
            seen.max = seen.max.max(now.max.min(limit.max));
            progress.reach(frame as f32 / frames as f32)?;
        }
        Ok(seen)
    })
}
