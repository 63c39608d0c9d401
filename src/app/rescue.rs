//! Saving the user's work when the graphics device is lost, or the app fails.
//!
//! The window cannot be drawn again after a loss, and eframe may panic as it tries to. So the work is saved when the
//! app is dropped, however that comes about.

use std::sync::mpsc::Sender;

use eframe::egui;

use super::state::App;
use crate::error::{Error, ErrorKind};
use crate::render::DeviceWatch;

/// The app, on a device that may fail.
pub(super) struct WatchedApp {
    pub app: App,
    pub device: DeviceWatch,
    /// It is given the error to end the program with.
    pub on_loss: Sender<Error>,
}

impl eframe::App for WatchedApp {
    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        if self.app.input.release_due(&mut input.events) {
            ctx.request_repaint();
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if self.device.check_not_lost().is_err() {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close);
            return;
        }
        if let Some(error) = self.device.take_error() {
            self.app.messages.warn(error.to_string());
        }
        self.app.frame(ui);
    }
}

impl Drop for WatchedApp {
    fn drop(&mut self) {
        let outcome = self.app.rescue();
        if let Err(loss) = self.device.check_not_lost() {
            // With no receiver, there is nobody left to tell.
            _ = self.on_loss.send(Error::new(
                ErrorKind::Graphics,
                format_args!("{loss}. {outcome}"),
            ));
        }
    }
}

impl App {
    /// Autosaves at once, unless the user has chosen to quit. Says what became of the work.
    pub(super) fn rescue(&mut self) -> String {
        // A file that cannot be finished is not written at all, and the scene matters more.
        _ = std::mem::take(&mut self.writing).wait();
        if self.may_close || !self.is_unsaved() {
            return "There was no unsaved work".to_owned();
        }
        match self.autosave_now() {
            Ok(path) => format!(
                "Your work is in {}, and will be offered at the next start",
                path.display()
            ),
            Err(error) => format!("Your work could not be saved: {error}"),
        }
    }
}
