//! Saving the scene, and asking before unsaved work is lost.

use std::path::Path;

use eframe::egui::{self, ViewportCommand};

use super::dialog::{Action, Dialog, choose};
use super::state::{App, Leaving};
use crate::error::Result;
use crate::io::FileTransaction;

impl App {
    pub(super) fn is_unsaved(&self) -> bool {
        self.users_session().is_unsaved()
    }

    pub(super) fn save(&mut self) {
        self.close_window();
        match self.session.file.clone() {
            Some(path) => self.act(Action::Save, &path),
            None => self.ask(Action::Save),
        }
    }

    /// Saves the setup with its timeline.
    pub(super) fn save_as(&mut self, path: &Path) -> Result<()> {
        self.close_window();
        self.session.finish_building();
        let setup = self.session.setup_to_save();
        setup.save(path, self.workspace.folder(), &self.session.scene().inputs)?;
        self.session.file = Some(path.to_owned());
        self.session.mark_saved();
        self.recent.add(path);
        self.messages.tell(format!("Saved {}", path.display()));
        Ok(())
    }

    /// Saves the scene as it is now, with its cuts and its motion. The work goes on in the setup that led there.
    pub(super) fn save_state(&mut self, path: &Path) -> Result<()> {
        self.close_window();
        self.session.arrive();
        let mut scene = self.session.scene().clone();
        scene.camera = Some(self.session.camera);
        // The setup's own file, and those that it names, are what it is made from.
        let mut spared = scene.inputs.clone();
        spared.extend(self.session.file.clone());
        scene.export_in(path, FileTransaction::sparing(&spared))?;
        self.recent.add(path);
        self.messages.tell(format!(
            "Saved {}. File > Open Recent starts from there",
            path.display()
        ));
        Ok(())
    }

    /// Asks to leave the scene. It happens in `poll_leaving`, once any unsaved work is dealt with.
    pub(super) fn leave(&mut self, leaving: Leaving) {
        self.leaving = Some(leaving);
        if self.is_unsaved() && self.dialog.is_none() {
            self.dialog = Some(Dialog::Unsaved);
        }
    }

    pub(super) fn ask_about_unsaved(&mut self, ctx: &egui::Context) {
        match choose(
            ctx,
            "Save the scene first?",
            "It has changes that would be lost.",
            &["Save", "Discard", "Cancel"],
        ) {
            Some(0) => self.save(),
            Some(1) => self.leave_now(ctx),
            Some(_) => {}
            None => self.dialog = Some(Dialog::Unsaved),
        }
    }

    /// Once no dialog is open and no file is being written, leaves the scene if it is saved, and
    /// otherwise gives up leaving.
    pub(super) fn poll_leaving(&mut self, ctx: &egui::Context) {
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_close {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialog = None;
            self.leave(Leaving::Quit);
        }
        if self.leaving.is_none() || self.dialog.is_some() || self.writing.is_running() {
            return;
        }
        if self.is_unsaved() {
            self.leaving = None;
        } else {
            self.leave_now(ctx);
        }
    }

    /// Leaves the scene whether it is saved or not, if that has been asked for.
    fn leave_now(&mut self, ctx: &egui::Context) {
        match self.leaving.take() {
            Some(Leaving::For(opened)) => {
                self.close_window();
                self.replace_session(opened.session);
                self.dialog = opened.refusal.map(Dialog::Failure);
            }
            // A file that is being written is finished first. The scene is marked as saved so that
            // the user is not asked again.
            Some(Leaving::Quit) if self.writing.is_running() => {
                self.close_window();
                self.session.mark_saved();
                self.leaving = Some(Leaving::Quit);
            }
            Some(Leaving::Quit) => {
                self.may_close = true;
                self.workspace.close();
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            None => {}
        }
    }
}
