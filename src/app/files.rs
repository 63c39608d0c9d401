//! What the app does with a file that was chosen or dropped.

use std::path::Path;
use std::sync::Arc;

use eframe::egui;

use super::dialog::{Action, Dialog};
use super::inspector::set_file;
use super::job::Job;
use super::opening;
use super::state::{App, Leaving, OpenedFile};
use crate::bake::Texturing;
use crate::error::Result;
use crate::io;
use crate::scene::setup::{Keys, Kind};
use crate::surface::Texture;
use crate::uv::{ParticleImport, WedgeCoords};

/// A model is often dropped together with the files that it names. Those are not opened themselves.
const COMPANION_EXTENSIONS: [&str; 3] = ["mtl", "bin", "uvmap"];

fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

impl App {
    /// Starts to open a file in the background. If that fails, the scene stays as it was.
    pub(super) fn open(&mut self, path: &Path) {
        let path = path.to_owned();
        self.opening = Job::start(format!("Opening {}", name_of(&path)), move |progress| {
            Ok(OpenedFile::Chosen(
                opening::open(&path, None, progress)?,
                path,
            ))
        });
    }

    pub(super) fn take_dropped_files(&mut self, ctx: &egui::Context) {
        let dropped = ctx.input(|input| input.raw.dropped_files.clone());
        let mut paths: Vec<_> = dropped.iter().map(|file| file.path().to_owned()).collect();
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
            .find(|path| matches!(Action::for_dropped(path), Action::Open));
        let is_recording = matches!(self.dialog, Some(Dialog::Recording(_)));
        if !is_recording && let Some(path) = openable.or(paths.first()) {
            self.last_choice = None;
            self.act(Action::for_dropped(path), path);
        }
    }

    /// Does an action with a file, and shows any error.
    pub(super) fn act(&mut self, action: Action, path: &Path) {
        self.idle_session().finish_building();
        let done = match action {
            Action::Open => return self.open(path),
            Action::AddBody => return self.load_body(path),
            Action::Export | Action::ExportObj => return self.export(path),
            Action::AddModel(kind) => self.add_model(kind, path),
            Action::SetKey(entry, key) => set_file(&mut self.session, entry, &key.name, path),
            Action::AssignEnvironment => {
                let lighting = self.session.setup().settings(Kind::Lighting);
                set_file(&mut self.session, lighting, "environment", path)
            }
            Action::AssignCoords => self.assign_coords(path),
            Action::AssignAlbedo => self.assign_albedo(path),
            Action::SaveCoords => self.save_coords(path),
            Action::ImportUvs(method) => self.import_uvs(path, method),
            Action::Save => self.save_as(path),
            Action::SaveState => self.save_state(path),
            Action::ExportPlot => self
                .plot
                .export(&self.session, path)
                .map(|()| self.tell_of_file(path)),
            Action::Screenshot => self.screenshot(path),
            Action::Record(_) => self.start_recording(path),
        };
        match done {
            Ok(()) => self.last_choice = None,
            Err(error) => self.fail_choice(error.in_file(path)),
        }
    }

    fn load_body(&mut self, path: &Path) {
        let path = path.to_owned();
        let setup = self.users_session().setup().clone();
        let loaded = Arc::clone(self.users_session().stage.loaded());
        self.adding = Job::start(format!("Adding {}", name_of(&path)), move |progress| {
            let fitted = opening::fit_file(&path, Keys::default(), &setup, &loaded, progress)?;
            Ok((stem_of(&path), fitted))
        });
    }

    fn add_model(&mut self, kind: Kind, path: &Path) -> Result<()> {
        let bounds = io::load_surface(path)?.bounds();
        self.add(|session| {
            session.add_model(
                kind,
                &stem_of(path),
                session.setup().name_for(path)?,
                bounds,
            );
            Ok(())
        })
    }

    fn assign_coords(&mut self, path: &Path) -> Result<()> {
        let texturing = Texturing::find(path, Some(path), None)?;
        self.session.assign(
            "Assign wedge coords",
            &texturing,
            &self.workspace.new_folder()?,
        )
    }

    fn save_coords(&self, path: &Path) -> Result<()> {
        let id = self.session.require_body()?;
        WedgeCoords::of(self.session.scene().world.body(id).mesh()).save(path)
    }

    fn assign_albedo(&mut self, path: &Path) -> Result<()> {
        self.session.require_body()?;
        Texture::load(path)?;
        match self.session.body_entry() {
            Some(body) => set_file(&mut self.session, body, "albedo", path),
            None => Ok(()),
        }
    }

    fn import_uvs(&mut self, path: &Path, method: Option<ParticleImport>) -> Result<()> {
        self.session
            .import_uvs(path, method, &self.workspace.new_folder()?)?;
        if method.is_none() {
            self.messages
                .tell("Imported the UVs. Make > Bake UVs paints a texture for them".to_owned());
        }
        Ok(())
    }

    fn tell_of_file(&mut self, path: &Path) {
        self.messages.tell(format!("Wrote {}", path.display()));
    }

    /// Takes the results of background jobs that have ended, and shows the progress of the others.
    pub(super) fn poll_jobs(&mut self, ctx: &egui::Context) {
        if let Some(result) = self.opening.finished(ctx)
            && let Some(opened) = self.judge_choice(result)
        {
            self.dialog = None;
            let opened = match opened {
                OpenedFile::Chosen(opened, path) => {
                    self.recent.add(&path);
                    opened
                }
                OpenedFile::Recovered(opened, work) => {
                    self.replace_session(opened.session);
                    self.workspace.adopt(work);
                    self.autosave.written = Some(self.session.version());
                    return;
                }
            };
            self.leave(Leaving::For(Box::new(opened)));
        }
        if let Some(written) = self.writing.finished(ctx) {
            // If the app was about to quit, it stays open so that an error can be read.
            if written.is_err() {
                self.leaving = None;
            }
            if let Some(path) = self.judge_choice(written) {
                self.tell_of_file(&path);
            }
        }
        if let Some(result) = self.adding.finished(ctx)
            && let Some((word, fitted)) = self.judge_choice(result)
        {
            let added = self.add(|session| {
                session.notes.extend(fitted.note);
                session
                    .notes
                    .extend(fitted.refusal.map(|error| error.to_string()));
                session.add_body(&word, fitted.keys, fitted.bounds);
                Ok(())
            });
            self.report(added);
        }
        self.show_progress(ctx);
    }

    /// Gives a job's value, or else takes the user back to the file dialog with its error.
    fn judge_choice<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => {
                self.last_choice = None;
                Some(value)
            }
            Err(error) => {
                self.fail_choice(error);
                None
            }
        }
    }

    fn show_progress(&self, ctx: &egui::Context) {
        let building = self.session.build_job();
        if !(self.opening.is_slow()
            || self.adding.is_slow()
            || self.writing.is_slow()
            || building.is_slow())
        {
            return;
        }
        let area = egui::Area::new(egui::Id::unique("progress"))
            .anchor(egui::Align2::CENTER_TOP, [0.0, 90.0]);
        area.order(egui::Order::Foreground).show(ctx, |ui| {
            ui.set_width(320.0);
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                self.opening.show(ui);
                self.adding.show(ui);
                self.writing.show(ui);
                building.show(ui);
            });
        });
    }
}
