//! Showing the open dialog, and acting on its answer.

use std::path::PathBuf;

use eframe::egui;

use super::dialog::{Action, Dialog, choose};
use super::picker::{Answer, Picker};
use super::shortcuts::show_shortcuts;
use super::state::App;
use crate::error::{Error, ErrorKind};
use crate::uv::ParticleImport;

impl App {
    /// The dialog is taken out of the app, so one that has no answer yet must put itself back.
    pub(super) fn show_dialog(&mut self, ctx: &egui::Context) {
        let Some(dialog) = self.dialog.take() else {
            return;
        };
        match dialog {
            Dialog::Pick(action, mut picker) => match picker.show(ctx) {
                Answer::Chosen(path) => self.use_chosen_file(action, picker, path),
                Answer::Waiting => self.dialog = Some(Dialog::Pick(action, picker)),
                Answer::Cancelled => {}
            },
            Dialog::Replace(action, path) => self.ask_about_replacing(ctx, action, path),
            Dialog::Failure(error) => self.show_failure(ctx, error),
            Dialog::Unsaved => self.ask_about_unsaved(ctx),
            Dialog::Recover(work) => self.ask_about_recovering(ctx, work),
            Dialog::Shot(shot) => self.ask_about_shot(ctx, shot),
            Dialog::Recording(recorder) => self.record(ctx, recorder),
            Dialog::Messages => {
                self.dialog = self.messages.show_list(ctx).then_some(Dialog::Messages);
            }
            Dialog::Shortcuts => self.dialog = show_shortcuts(ctx).then_some(Dialog::Shortcuts),
        }
    }

    /// Acts on the file, unless that would overwrite it, in which case the user is asked first.
    fn use_chosen_file(&mut self, action: Action, picker: Picker, path: PathBuf) {
        let must_ask = picker.would_replace(&path);
        self.recent.set_folder(path.parent());
        self.last_choice = Some((action, picker));
        if must_ask {
            self.dialog = Some(Dialog::Replace(action, path));
        } else {
            self.act(action, &path);
        }
    }

    /// Takes the user back to the file dialog that an error came of, or else shows the error by itself.
    pub(super) fn fail_choice(&mut self, error: Error) {
        self.dialog = Some(match self.last_choice.take() {
            Some((action, picker)) if error.kind() != ErrorKind::NoUvMap => {
                Dialog::Pick(action, picker.with_error(&error))
            }
            _ => Dialog::Failure(error),
        });
    }

    fn ask_about_replacing(&mut self, ctx: &egui::Context, action: Action, path: PathBuf) {
        let name = path.display().to_string();
        match choose(ctx, "Replace the file?", &name, &["Replace", "Cancel"]) {
            Some(0) => self.act(action, &path),
            Some(_) => {
                self.dialog = self
                    .last_choice
                    .take()
                    .map(|(action, picker)| Dialog::Pick(action, picker));
            }
            None => self.dialog = Some(Dialog::Replace(action, path)),
        }
    }

    fn show_failure(&mut self, ctx: &egui::Context, error: Error) {
        let title = match error.kind() {
            ErrorKind::NoSimulationMesh => "No simulation mesh",
            ErrorKind::StampMismatch => "These UVs are for another mesh",
            ErrorKind::InvalidPayload => "These UVs cannot be read",
            ErrorKind::NoUvMap => "No .uvmap was found",
            _ => "That did not work",
        };
        // An import for each particle needs no `.uvmap`, so it is offered instead.
        let offers_import = error.kind() == ErrorKind::NoUvMap;
        let buttons: &[_] = if offers_import {
            &["Import Per-Particle", "Cancel"]
        } else {
            &["OK"]
        };
        match choose(ctx, title, &error.to_string(), buttons) {
            Some(0) if offers_import => {
                if let Some(model) = error.file() {
                    self.act(Action::ImportUvs(Some(ParticleImport::Barycentric)), model);
                }
            }
            Some(_) => {}
            None => self.dialog = Some(Dialog::Failure(error)),
        }
    }
}
