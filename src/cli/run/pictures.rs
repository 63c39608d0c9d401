//! `--render`: a PNG of the last frame, or a GIF of the whole run.

use std::path::PathBuf;

use super::{Arguments, Schedule};
use crate::io::{self, Recording};
use crate::limits::GIF_PICTURES;
use crate::mesh::Bounds;
use crate::render::Renderer;
use crate::{Camera, Error, FRAME, Progress, Result, Scene};

pub(super) struct Photographer {
    renderer: Renderer,
    path: PathBuf,
    size: [u32; 2],
    film: Option<(Recording, Schedule)>,
}

impl Photographer {
    /// `None` if no picture is asked for.
    pub fn hire(arguments: &Arguments, scene: &Scene) -> Result<Option<Self>> {
        let (Some(path), size) = (arguments.render.clone(), arguments.size) else {
            return Ok(None);
        };
        let film = match io::extension(&path).as_str() {
            "png" => None,
            "gif" => {
                let schedule = Schedule {
                    every: arguments.every.max(Recording::LEAST_FRAMES),
                    last: arguments.frames,
                };
                schedule.check(&GIF_PICTURES, &path)?;
                Some((Recording::start(&path, size, &scene.inputs)?, schedule))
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
            film,
        }))
    }

    /// Gives a scene that is to be filmed a still camera, by running a copy of it to see where things go.
    pub fn aim(&self, scene: &mut Scene, pool: &rayon::ThreadPool) -> Result<()> {
        let Some((_, schedule)) = self.film.as_ref().filter(|_| scene.camera.is_none()) else {
            return Ok(());
        };
        let (mut rehearsal, progress, start) = (scene.clone(), Progress::default(), scene.bounds());
        // What flies far off is let go, or all else would be a speck. The way down to the floor is kept.
        let floor = scene
            .world
            .settings()
            .ground
            .map(|ground| start.min.with_y(ground.min(start.min.y)));
        let stage = Bounds {
            min: floor.unwrap_or(start.min),
            ..start
        }
        .grown(start.size().length());
        let mut seen = start;
        super::with_bar("Aiming", &progress, || {
            (0..schedule.last).try_for_each(|frame| {
                pool.install(|| rehearsal.step());
                let now = rehearsal.bounds();
                seen = Bounds {
                    min: seen.min.min(now.min.max(stage.min)),
                    max: seen.max.max(now.max.min(stage.max)),
                };
                progress.reach(frame as f32 / schedule.last as f32)
            })
        })?;
        scene.camera = Some(Camera::framing(
            seen,
            f64::from(self.size[0]) / f64::from(self.size[1]),
        ));
        Ok(())
    }

    /// Takes the state after so many frames.
    pub fn watch(&mut self, scene: &mut Scene, frame: u64) -> Result<()> {
        let Some((film, _)) = self
            .film
            .as_mut()
            .filter(|(_, schedule)| schedule.has(frame))
        else {
            return Ok(());
        };
        film.add(
            self.renderer.render(scene, self.size[0], self.size[1])?,
            frame as f64 * FRAME,
        )
    }

    pub fn finish(mut self, scene: &mut Scene) -> Result<()> {
        let written = match self.film {
            Some((film, _)) => film.finish(),
            None => self
                .renderer
                .render(scene, self.size[0], self.size[1])?
                .save_png(self.path),
        };
        crate::cli::warn(self.renderer.warnings());
        written
    }
}
