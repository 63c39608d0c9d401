//! Exports, screenshots and recordings.

use std::path::{Path, PathBuf};

use super::job::Job;
use super::recorder::Recorder;
use super::state::App;
use crate::error::{Result, ensure};
use crate::io;
use crate::progress::Progress;

impl App {
    /// Exports a copy of the scene, so that it plays on while the interior is baked.
    pub(super) fn export(&mut self, path: &Path) {
        let path = path.to_owned();
        if io::extension(&path) == "obj" {
            self.session.exported_obj = Some(path.clone());
        }
        let mut scene = self.session.scene.clone();
        scene.camera = Some(self.session.camera);
        self.write(path.clone(), move |_| scene.export(path));
    }

    pub(super) fn screenshot(&mut self, path: &Path) -> Result<()> {
        ensure!(
            io::extension(path) == "png",
            "a screenshot's name must end in .png"
        );
        io::check_output(path, &self.session.scene.inputs)?;
        let picture = self
            .viewport
            .photograph_as_png(&mut self.session, self.viewport.size)?;
        let path = path.to_owned();
        self.write(path.clone(), move |_| picture.save_png(path));
        Ok(())
    }

    /// Writes a file in the background.
    fn write(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Progress) -> Result<()> + Send + 'static,
    ) {
        // The new job waits for the earlier one, since dropping that would lose its error.
        let earlier = std::mem::take(&mut self.writing);
        self.writing =
            Job::start(move |progress| write(&progress).and(earlier.wait()).map(|_| path));
    }

    pub(super) fn start_recording(&mut self, path: &Path) -> Result<()> {
        self.recorder = Some(Recorder::start(
            path,
            self.viewport.size,
            &self.session.scene,
        )?);
        Ok(())
    }

    pub(super) fn record_frame(&mut self) {
        self.viewport.shows_every_frame = self
            .recorder
            .as_ref()
            .is_some_and(Recorder::needs_every_frame);
        let Some(recorder) = &mut self.recorder else {
            return;
        };
        let recorded = recorder.record(&mut self.session, &mut self.viewport);
        // After an error, stopping writes out what has been recorded so far.
        if self.report(recorded).is_none() {
            self.stop_recording();
        }
    }

    pub(super) fn stop_recording(&mut self) {
        if let Some(recorder) = self.recorder.take() {
            self.session.notes.extend(recorder.warnings());
            self.write(recorder.path.clone(), move |progress| {
                recorder.finish(progress)
            });
        }
    }
}
