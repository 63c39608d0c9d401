//! Saving the user's scene when the graphics device is lost.
//!
//! The window cannot be drawn again after that, and eframe may panic as it tries to. So the scene
//! is handed over when the app is dropped, however that comes about, and is saved afterwards.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use eframe::egui;
use etcetera::BaseStrategy;

use super::recent::Recent;
use super::state::App;
use crate::error::{Error, ErrorKind, Result};
use crate::render::DeviceWatch;
use crate::scene::Scene;

/// The app, on a device that may fail.
pub(super) struct WatchedApp {
    pub app: App,
    pub device: DeviceWatch,
    pub on_loss: Sender<Rescued>,
}

/// What is left of an app that lost its device.
pub(super) struct Rescued {
    loss: Error,
    scene: Scene,
    stem: String,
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
            self.app.announce(error.to_string());
        }
        self.app.frame(ui);
    }
}

impl Drop for WatchedApp {
    fn drop(&mut self) {
        if let Err(loss) = self.device.check_not_lost() {
            // With no receiver, there is nobody left to tell.
            _ = self.on_loss.send(Rescued::from_app(&mut self.app, loss));
        }
    }
}

impl Rescued {
    pub fn from_app(app: &mut App, loss: Error) -> Self {
        app.close_window();
        app.stop_recording();
        // A file that cannot be finished is not written at all, and the scene matters more.
        _ = std::mem::take(&mut app.writing).wait();
        let stem = app.session.stem();
        let mut scene = std::mem::take(&mut app.session.scene);
        scene.camera = Some(app.session.camera);
        Self { loss, scene, stem }
    }

    /// Saves the scene in a new folder under `root`, and gives the error to end the program with.
    pub fn save(mut self, root: &Path, recent: &mut Recent) -> Error {
        let outcome = match self.save_in_new_folder(root) {
            Ok(path) => {
                recent.add(&path);
                format!(
                    "Your scene was saved as {}, and is in File > Open Recent",
                    path.display()
                )
            }
            Err(error) => format!("Your scene could not be saved: {error}"),
        };
        Error::new(
            ErrorKind::Graphics,
            format_args!("{}. {outcome}", self.loss),
        )
    }

    fn save_in_new_folder(&mut self, root: &Path) -> Result<PathBuf> {
        let folder = fs::create_dir_all(root)
            .and_then(|()| tempfile::Builder::new().prefix("scene-").tempdir_in(root))
            .map_err(|cause| Error::io_failure(root, "write in", cause))?;
        let path = folder.keep().join(format!("{}.toml", self.stem));
        self.scene.save(&path)?;
        Ok(path)
    }
}

/// Where rescued scenes go. It is not beside the user's own file, which may be read-only or shared.
pub(super) fn folder() -> PathBuf {
    let data = etcetera::choose_base_strategy()
        .map_or_else(|_| std::env::temp_dir(), |base| base.data_dir());
    data.join("tetskin").join("rescued")
}
