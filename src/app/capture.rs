//! Exports, screenshots and recordings.

use std::path::{Path, PathBuf};

use super::App;
use super::job::Job;
use crate::io::{self, Recording, Series};
use crate::{Error, FRAME, Result, Texture};

/// In pixels. A larger GIF would slow the app, and be too large to send.
const LONGEST_GIF_SIDE: u32 = 720;

pub(super) struct Recorder {
    path: PathBuf,
    medium: Medium,
    /// The world's frame at the last take, and the frames recorded until then. An undo sets only the first back.
    last_frame: Option<u64>,
    pub frames: u64,
}

enum Medium {
    Gif(Box<Recording>, [u32; 2]),
    Series(Box<Series>),
}

impl App {
    /// From a copy, so that the scene plays on while the interior is baked.
    pub(super) fn export(&mut self, path: &Path) {
        let (mut scene, path) = (self.session.scene.clone(), path.to_owned());
        scene.camera = Some(self.session.camera);
        self.write(path.clone(), move || scene.export(path));
    }

    pub(super) fn screenshot(&mut self, path: &Path) -> Result<()> {
        crate::error::ensure!(
            io::extension(path) == "png",
            "a screenshot's name must end in .png"
        );
        io::check_output(path, &self.session.scene.inputs)?;
        let (picture, path) = (self.photograph(self.viewport.size)?, path.to_owned());
        self.write(path.clone(), move || picture.save_png(path));
        Ok(())
    }

    fn photograph(&mut self, [width, height]: [u32; 2]) -> Result<Texture> {
        self.session.scene.camera = Some(self.session.camera);
        self.viewport
            .renderer
            .render(&mut self.session.scene, width, height)
    }

    fn write(&mut self, path: PathBuf, write: impl FnOnce() -> Result<()> + Send + 'static) {
        // Dropping the last job would lose its error.
        let earlier = std::mem::take(&mut self.writing);
        self.writing = Job::start(move |_| write().and(earlier.wait()).map(|_| path));
    }

    pub(super) fn start_recording(&mut self, path: &Path) -> Result<()> {
        let (inputs, [width, height]) = (&self.session.scene.inputs, self.viewport.size);
        let size = [width, height]
            .map(|side| (side * LONGEST_GIF_SIDE / width.max(height).max(LONGEST_GIF_SIDE)).max(1));
        let medium = match io::extension(path).as_str() {
            "gif" => Medium::Gif(Box::new(Recording::start(path, size, inputs)?), size),
            "pvd" => Medium::Series(Box::new(Series::start(path, inputs)?)),
            _ => {
                return Err(Error::invalid(
                    "a recording's name must end in .gif, or .pvd for ParaView",
                ));
            }
        };
        self.recorder = Some(Recorder {
            path: path.to_owned(),
            medium,
            last_frame: None,
            frames: 0,
        });
        Ok(())
    }

    pub(super) fn record_frame(&mut self) {
        let Some(mut recorder) = self.recorder.take() else {
            return;
        };
        let frame = self.session.scene.world.frame();
        let least = if matches!(recorder.medium, Medium::Gif(..)) {
            Recording::LEAST_FRAMES
        } else {
            1
        };
        let passed = recorder
            .last_frame
            .map(|last| frame.checked_sub(last).unwrap_or(least));
        let mut taken = Ok(());
        if passed.is_none_or(|passed| passed >= least) {
            (recorder.last_frame, recorder.frames) =
                (Some(frame), recorder.frames + passed.unwrap_or(0));
            let seconds = recorder.frames as f64 * FRAME;
            taken = match &mut recorder.medium {
                Medium::Gif(gif, size) => self
                    .photograph(*size)
                    .and_then(|picture| gif.add(picture, seconds)),
                Medium::Series(series) => series.add(self.session.scene.grid(), seconds),
            };
        }
        self.recorder = Some(recorder);
        // What has been recorded is kept.
        if self.report(taken).is_none() {
            self.stop_recording();
        }
    }

    pub(super) fn stop_recording(&mut self) {
        if let Some(Recorder { path, medium, .. }) = self.recorder.take() {
            self.write(path, move || match medium {
                Medium::Gif(gif, _) => gif.finish(),
                Medium::Series(series) => series.finish(),
            });
        }
    }
}
