//! Exports, screenshots and recordings.

use std::path::{Path, PathBuf};

use super::job::Job;
use super::recorder::Recorder;
use super::state::App;
use crate::error::{Result, ensure};
use crate::io;

impl App {
    /// Exports a copy of the scene, so that it plays on while the interior is baked.
    pub(super) fn export(&mut self, path: &Path) {
        let path = path.to_owned();
        if io::extension(&path) == "obj" {
            self.session.exported_obj = Some(path.clone());
        }
        let mut scene = self.session.scene.clone();
        scene.camera = Some(self.session.camera);
        self.write(path.clone(), move || scene.export(path));
    }

    pub(super) fn screenshot(&mut self, path: &Path) -> Result<()> {
        ensure!(
            io::extension(path) == "png",
            "a screenshot's name must end in .png"
        );
        io::check_output(path, &self.session.scene.inputs)?;
        let picture = self
            .viewport
            .photograph(&mut self.session, self.viewport.size)?;
        let path = path.to_owned();
        self.write(path.clone(), move || picture.save_png(path));
        Ok(())
    }

    /// Writes a file in the background.
    fn write(&mut self, path: PathBuf, write: impl FnOnce() -> Result<()> + Send + 'static) {
        // The new job waits for the earlier one, since dropping that would lose its error.
        let earlier = std::mem::take(&mut self.writing);
        self.writing = Job::start(move |_| write().and(earlier.wait()).map(|_| path));
    }

    pub(super) fn start_recording(&mut self, path: &Path) -> Result<()> {
        let inputs = &self.session.scene.inputs;
        self.recorder = Some(Recorder::start(path, self.viewport.size, inputs)?);
        Ok(())
    }

    pub(super) fn record_frame(&mut self) {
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
            self.write(recorder.path.clone(), move || recorder.finish());
        }
    }
}
