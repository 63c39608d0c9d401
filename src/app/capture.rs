//! Exports, screenshots and recordings.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eframe::egui;

use super::dialog::Dialog;
use super::files::name_of;
use super::job::Job;
use super::recorder::Recorder;
use super::state::App;
use super::widgets::progress_bar;
use crate::error::Result;
use crate::io;
use crate::progress::Progress;
use crate::render::Quality;

/// How long a recording runs between frames of the app.
const RECORDING_BUDGET: Duration = Duration::from_millis(250);

impl App {
    /// Exports a copy of the scene, so that it plays on while the interior is baked.
    pub(super) fn export(&mut self, path: &Path) {
        if self.is_previewing() {
            self.close_window();
        }
        let path = path.to_owned();
        if io::extension(&path) == "obj" {
            self.session.exported_obj = Some(path.clone());
        }
        self.session.arrive();
        let mut scene = self.session.scene().clone();
        scene.camera = Some(self.session.camera);
        self.write(path.clone(), move |_| scene.export(path));
    }

    pub(super) fn screenshot(&mut self, path: &Path) -> Result<()> {
        io::check_output(path, &self.session.scene().inputs)?;
        let viewport = &mut self.viewport;
        let picture = viewport.photograph(
            &mut self.session,
            viewport.size,
            viewport.has_clear_pngs,
            Quality::Best,
        )?;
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
        self.writing = Job::start(format!("Writing {}", name_of(&path)), move |progress| {
            write(&progress).and(earlier.wait()).map(|_| path)
        });
    }

    pub(super) fn start_recording(&mut self, path: &Path) -> Result<()> {
        if let Some(shot) = self.shot {
            let recorder = Recorder::start(path, shot, &self.session)?;
            self.dialog = Some(Dialog::Recording(Box::new(recorder)));
        }
        Ok(())
    }

    /// Records some more of a shot, under a dialog that keeps the scene from being edited.
    pub(super) fn record(&mut self, ctx: &egui::Context, mut recorder: Box<Recorder>) {
        let dialog = egui::Modal::new(egui::Id::unique("recording")).show(ctx, |ui| {
            ui.set_width(340.0);
            progress_bar(
                ui,
                &format!("Recording {}", name_of(&recorder.path)),
                recorder.fraction(),
            )
        });
        ctx.request_repaint();
        let began = Instant::now();
        let mut recorded = Ok(());
        while recorded.is_ok() && !recorder.is_done() && began.elapsed() < RECORDING_BUDGET {
            recorded = recorder.advance(&mut self.session, &mut self.viewport);
        }
        let has_failed = self.report(recorded).is_none();
        let is_cancelled = dialog.inner;
        if !(has_failed || is_cancelled || recorder.is_done()) {
            self.dialog = Some(Dialog::Recording(recorder));
            return;
        }
        self.session.seek(recorder.playhead);
        // After an error, what has been recorded so far is still written.
        if !is_cancelled {
            self.session.notes.extend(recorder.warnings());
            self.write(recorder.path.clone(), move |progress| {
                recorder.finish(progress)
            });
        }
    }
}
