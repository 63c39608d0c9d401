//! What the app does with a file that was chosen or dropped.

use std::path::Path;

use eframe::egui;

use super::dialog::{Action, Dialog};
use super::job::Job;
use super::opening;
use super::state::{App, Leaving, OpenedFile};
use crate::bake::Texturing;
use crate::error::Result;
use crate::io;
use crate::scene::{Asset, Request};
use crate::sim::Shape;
use crate::surface::Texture;
use crate::uv::{ParticleImport, WedgeCoords};

/// A model is often dropped together with the files that it names. Those are not opened themselves.
const COMPANION_EXTENSIONS: [&str; 3] = ["mtl", "bin", "uvmap"];

impl App {
    /// Starts to open a file in the background. If that fails, the scene stays as it was.
    pub(super) fn open(&mut self, path: &Path) {
        let path = path.to_owned();
        self.opening = Job::start(move |progress| {
            let opened = opening::open(&path, None, progress)?;
            Ok(OpenedFile { path, opened })
        });
    }

    pub(super) fn take_dropped_files(&mut self, ctx: &egui::Context) {
        let mut paths: Vec<_> = ctx.input(|input| {
            input
                .raw
                .dropped_files
                .iter()
                .map(|file| file.path().to_owned())
                .collect()
        });
        paths.retain(|path| !COMPANION_EXTENSIONS.contains(&io::extension(path).as_str()));
        if let Some(window) = &mut self.window {
            for path in &paths {
                window.take_file(path);
            }
            return;
        }
        // Only one file is used: the first that can be opened, or else the first of all.
        let openable = paths
            .iter()
            .find(|path| Action::for_dropped(path) == Action::Open);
        if let Some(path) = openable.or(paths.first()) {
            self.act(Action::for_dropped(path), path);
        }
    }

    /// Does an action with a file, and shows any error in a dialog.
    pub(super) fn act(&mut self, action: Action, path: &Path) {
        self.tools.end_gesture(&mut self.session);
        let done = match action {
            Action::Open => return self.open(path),
            Action::AddBody => {
                let path = path.to_owned();
                self.adding =
                    Job::start(move |progress| Asset::load(&path, &Request::watched(progress)));
                return;
            }
            Action::AddCollider => {
                return self
                    .add(|session| session.add_collider(Shape::Mesh(io::load_surface(path)?)));
            }
            Action::RingModel => io::load_surface(path)
                .and_then(|model| self.change_world(|session| session.shape_ring(&model))),
            Action::AssignCoords => {
                Texturing::find(path, Some(path), None).and_then(|found| self.assign(&found))
            }
            Action::AssignAlbedo => Texture::load(path).and_then(|albedo| {
                self.assign(&Texturing {
                    albedo: Some(albedo),
                    ..Texturing::default()
                })
            }),
            Action::SaveCoords => self.session.selected_body().and_then(|id| {
                WedgeCoords::of(self.session.scene.world.body(id).mesh()).save(path)
            }),
            Action::Save => return self.save_as(path),
            Action::Export => return self.export(path),
            Action::Screenshot => self.screenshot(path),
            Action::Record => self.start_recording(path),
            Action::ImportUvs(method) => self.import_uvs(path, method),
        };
        self.report(done.map_err(|error| error.in_file(path)));
    }

    fn import_uvs(&mut self, path: &Path, method: Option<ParticleImport>) -> Result<()> {
        self.change_world(|session| session.import_uvs(path, method))?;
        if method.is_none() {
            self.announce("Imported the UVs. Make > Bake UVs paints a texture for them".to_owned());
        }
        Ok(())
    }

    /// Gives the selected body UVs and textures.
    pub(super) fn assign(&mut self, texturing: &Texturing) -> Result<()> {
        self.change_world(|session| session.assign(texturing))
    }

    /// Takes the results of background jobs that have ended, and shows the progress of the others.
    pub(super) fn poll_jobs(&mut self, ctx: &egui::Context) {
        if let Some(result) = self.opening.finished(ctx)
            && let Some(file) = self.report(result)
        {
            self.recent.add(&file.path);
            self.dialog = None;
            self.leave(Leaving::For(Box::new(file.opened)));
        }
        match self.writing.finished(ctx) {
            Some(Ok(path)) => self.announce(format!("Wrote {}", path.display())),
            Some(Err(error)) => {
                // If the app was about to quit, it stays open so that the error can be read.
                self.leaving = None;
                self.dialog = Some(Dialog::Failure(error));
            }
            None => {}
        }
        if let Some(result) = self.adding.finished(ctx)
            && let Some(asset) = self.report(result)
        {
            self.add(|session| session.add_body(asset));
        }
        if self.opening.is_running() || self.adding.is_running() || self.writing.has_begun() {
            self.show_progress(ctx);
        }
    }

    fn show_progress(&self, ctx: &egui::Context) {
        let area = egui::Area::new(egui::Id::unique("opening"))
            .anchor(egui::Align2::CENTER_TOP, [0.0, 40.0]);
        area.show(ctx, |ui| {
            ui.set_width(260.0);
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                self.opening.show(ui);
                self.adding.show(ui);
                if self.writing.has_begun() {
                    self.writing.show(ui);
                }
            });
        });
    }
}
