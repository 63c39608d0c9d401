//! What the app does with a file that was chosen or dropped, and its dialogs when that fails.

use std::path::{Path, PathBuf};

use eframe::egui;

use super::job::Job;
use super::picker::{Answer, Picker};
use super::{App, Leaving, opening};
use crate::bake::Texturing;
use crate::scene::{Asset, Request};
use crate::uv::{ParticleImport, WedgeCoords};
use crate::{Error, ErrorKind, Result, Shape, Texture, io};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Open,
    AddBody,
    AddCollider,
    RingModel,
    AssignCoords,
    SaveCoords,
    AssignAlbedo,
    Save,
    Export,
    Screenshot,
    Record,
    /// Per-Wedge if there is no method.
    ImportUvs(Option<ParticleImport>),
}

pub(super) enum Dialog {
    Pick(Action, Picker),
    Replace(Action, PathBuf),
    Failure(Error),
    Unsaved,
    Shortcuts,
}

impl Action {
    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a scene, a tet mesh or a model",
            Self::AddBody => "Add a tet mesh or a model as a body",
            Self::AddCollider => "Add a model as a collider",
            Self::RingModel => "Give the ring a model's shape, with its hole along Y",
            Self::AssignCoords => "Assign wedge coords (.tetuv)",
            Self::SaveCoords => "Save wedge coords (.tetuv)",
            Self::AssignAlbedo => "Assign a texture",
            Self::Export => "Export the skin (.glb, .obj) or the tets (.vtu, .msh)",
            Self::Save => "Save the scene (.toml)",
            Self::Screenshot => "Save a screenshot (.png)",
            Self::Record => "Record a GIF (.gif), or a series for ParaView (.pvd)",
            Self::ImportUvs(_) => "Import UVs from a model",
        }
    }

    /// What a name with no extension gets, if this writes a file.
    fn extension(self) -> Option<&'static str> {
        match self {
            Self::SaveCoords => Some("tetuv"),
            Self::Save => Some("toml"),
            Self::Export => Some("obj"),
            Self::Screenshot => Some("png"),
            Self::Record => Some("gif"),
            _ => None,
        }
    }

    fn for_dropped(path: &Path) -> Self {
        match io::extension(path).as_str() {
            "tetuv" => Self::AssignCoords,
            extension if io::IMAGE_EXTENSIONS.contains(&extension) => Self::AssignAlbedo,
            _ => Self::Open,
        }
    }
}

impl App {
    pub(super) fn ask(&mut self, action: Action) {
        self.dialog = Some(Dialog::Pick(action, Picker::new(action.title(), "")));
    }

    /// A file that fails to open leaves the scene as it was.
    pub(super) fn open(&mut self, path: &Path) {
        let path = path.to_owned();
        self.opening =
            Job::start(move |progress| opening::open(&path, progress).map(|opened| (path, opened)));
    }

    pub(super) fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result
            .map_err(|error| self.dialog = Some(Dialog::Failure(error)))
            .ok()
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
        // A model is often dropped together with the files that it names.
        paths.retain(|path| !["mtl", "bin", "uvmap"].contains(&io::extension(path).as_str()));
        if let Some(window) = &mut self.window {
            paths.iter().for_each(|path| window.take_file(path));
        } else if let Some(path) = paths
            .iter()
            .min_by_key(|path| Action::for_dropped(path) != Action::Open)
        {
            self.act(Action::for_dropped(path), path);
        }
    }

    fn act(&mut self, action: Action, path: &Path) {
        self.tools.put_down(&mut self.session);
        let session = &mut self.session;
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
            Action::RingModel => {
                io::load_surface(path).and_then(|model| session.shape_ring(&model))
            }
            Action::AssignCoords => {
                Texturing::find(path, Some(path), None).and_then(|found| session.assign(&found))
            }
            Action::AssignAlbedo => Texture::load(path).and_then(|albedo| {
                session.assign(&Texturing {
                    albedo: Some(albedo),
                    ..Texturing::default()
                })
            }),
            Action::SaveCoords => session
                .selected_body()
                .and_then(|id| WedgeCoords::of(session.scene.world.body(id).mesh()).save(path)),
            Action::Save => return self.save_as(path),
            Action::Export => return self.export(path),
            Action::Screenshot => self.screenshot(path),
            Action::Record => self.start_recording(path),
            Action::ImportUvs(method) => session.import_uvs(path, method),
        };
        self.report(done.map_err(|error| error.in_file(path)));
    }

    pub(super) fn dialogs(&mut self, ctx: &egui::Context) {
        if let Some((path, opened)) = self
            .opening
            .finished(ctx)
            .and_then(|opened| self.report(opened))
        {
            self.recent.add(&path);
            self.dialog = None;
            self.leave(Leaving::For(Box::new(opened)));
        }
        match self.writing.finished(ctx) {
            Some(Ok(path)) => self.announce(format!("Wrote {}", path.display())),
            // The user is to hear of it, not to see the window close.
            Some(Err(error)) => (self.leaving, self.dialog) = (None, Some(Dialog::Failure(error))),
            None => {}
        }
        if let Some(asset) = self
            .adding
            .finished(ctx)
            .and_then(|loaded| self.report(loaded))
        {
            self.add(|session| session.add_body(asset));
        }
        if self.opening.is_running() || self.adding.is_running() {
            let corner = egui::Area::new(egui::Id::unique("opening"))
                .anchor(egui::Align2::CENTER_TOP, [0.0, 40.0]);
            corner.show(ctx, |ui| {
                ui.set_width(260.0);
                egui::Frame::popup(ui.style())
                    .show(ui, |ui| (self.opening.show(ui), self.adding.show(ui)));
            });
        }
        match self.dialog.take() {
            Some(Dialog::Pick(action, mut picker)) => match picker.show(ctx) {
                Answer::Chosen(path) => self.confirm(action, path),
                Answer::Waiting => self.dialog = Some(Dialog::Pick(action, picker)),
                Answer::Cancelled => {}
            },
            Some(Dialog::Replace(action, path)) => {
                match choose(
                    ctx,
                    "Replace the file?",
                    &path.display().to_string(),
                    &["Replace", "Cancel"],
                ) {
                    Some(0) => self.act(action, &path),
                    None => self.dialog = Some(Dialog::Replace(action, path)),
                    Some(_) => {}
                }
            }
            Some(Dialog::Failure(error)) => self.failure(ctx, error),
            Some(Dialog::Unsaved) => self.ask_about_unsaved(ctx),
            Some(Dialog::Shortcuts) => {
                self.dialog = super::commands::show_shortcuts(ctx).then_some(Dialog::Shortcuts)
            }
            None => {}
        }
    }

    fn confirm(&mut self, action: Action, mut path: PathBuf) {
        if let Some(extension) = action.extension().filter(|_| path.extension().is_none()) {
            path.set_extension(extension);
        }
        if action.extension().is_some() && path.exists() {
            self.dialog = Some(Dialog::Replace(action, path));
        } else {
            self.act(action, &path);
        }
    }

    fn failure(&mut self, ctx: &egui::Context, error: Error) {
        let (title, buttons): (_, &[_]) = match error.kind() {
            ErrorKind::NoSimulationMesh => ("No simulation mesh", &["OK"]),
            ErrorKind::StampMismatch => ("These UVs are for another mesh", &["OK"]),
            ErrorKind::InvalidPayload => ("These UVs cannot be read", &["OK"]),
            ErrorKind::NoUvMap => ("No .uvmap was found", &["Import Per-Particle", "Cancel"]),
            _ => ("That did not work", &["OK"]),
        };
        match (
            choose(ctx, title, &error.to_string(), buttons),
            error.file(),
        ) {
            (Some(0), Some(model)) if error.kind() == ErrorKind::NoUvMap => {
                self.act(Action::ImportUvs(Some(ParticleImport::Barycentric)), model)
            }
            (None, _) => self.dialog = Some(Dialog::Failure(error)),
            _ => {}
        }
    }
}

/// The button that was pressed. Escape is the last.
pub(super) fn choose(
    ctx: &egui::Context,
    title: &str,
    text: &str,
    buttons: &[&str],
) -> Option<usize> {
    let dialog = egui::Modal::new(egui::Id::unique("question")).show(ctx, |ui| {
        ui.set_max_width(f32::min(480.0, ctx.content_rect().width() - 40.0));
        ui.heading(title);
        ui.add(egui::Label::new(text).selectable(true));
        ui.horizontal(|ui| {
            (0..buttons.len())
                .filter(|&i| ui.button(buttons[i]).clicked())
                .max()
        })
        .inner
    });
    dialog
        .inner
        .or(dialog.should_close().then_some(buttons.len() - 1))
}
