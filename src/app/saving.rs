//! Saving the scene, and asking before unsaved work is lost.

use std::path::{Path, PathBuf};

use eframe::egui::{self, ViewportCommand};

use super::files::{Action, Dialog, choose};
use super::{App, Session};
use crate::{Error, Interior, Material, Scene, Settings, Texture};

/// What would lose the scene.
pub(super) enum Leaving {
    Quit,
    For(Box<Opened>),
}

pub(super) struct Opened {
    pub session: Session,
    /// Why the `.tetuv` beside it was left out.
    pub refusal: Option<Error>,
}

/// All that counts as the user's work. Playing, and ways of viewing, do not.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Work {
    edits: u64,
    settings: Settings,
    bodies: Vec<(Material, bool, u32)>,
    looks: Vec<(Interior, Option<Texture>)>,
}

impl Session {
    pub fn work(&self) -> Work {
        let world = &self.scene.world;
        Work {
            edits: self.edits,
            settings: world.settings(),
            bodies: world
                .bodies()
                .map(|(_, body)| (body.material(), body.self_collision(), body.mask()))
                .collect(),
            looks: self
                .scene
                .skins()
                .map(|(_, skin)| (skin.look.interior.clone(), skin.look.albedo.clone()))
                .collect(),
        }
    }

    /// A file that a person wrote is not replaced without asking.
    pub fn opened_from(mut self, path: &Path) -> Self {
        self.file = Some(PathBuf::from(path)).filter(|path| Scene::is_saved_file(path));
        self
    }
}

impl App {
    pub(super) fn is_unsaved(&self) -> bool {
        let own = self.backstage.as_ref().unwrap_or(&self.session);
        own.work() != own.saved
    }

    pub(super) fn save(&mut self) {
        self.close_window();
        match self.session.file.clone() {
            Some(path) => self.save_as(&path),
            None => self.ask(Action::Save),
        }
    }

    pub(super) fn save_as(&mut self, path: &Path) {
        self.close_window();
        self.session.scene.camera = Some(self.session.camera);
        let saved = self.session.scene.save(path);
        if self.report(saved).is_some() {
            (self.session.file, self.session.saved) = (Some(path.to_owned()), self.session.work());
            self.recent.add(path);
            self.announce(format!("Saved {}", path.display()));
        }
    }

    pub(super) fn leave(&mut self, leaving: Leaving) {
        self.stop_recording();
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
            Some(1) => self.go(ctx),
            Some(_) => {}
            None => self.dialog = Some(Dialog::Unsaved),
        }
    }

    /// Once every question is answered: leaves if the work is safe by then, and otherwise stays.
    pub(super) fn follow_leaving(&mut self, ctx: &egui::Context) {
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_close {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.dialog = None;
            self.leave(Leaving::Quit);
        }
        if self.dialog.is_some() || self.writing.is_running() {
            return;
        }
        if self.is_unsaved() {
            self.leaving = None
        } else {
            self.go(ctx)
        }
    }

    fn go(&mut self, ctx: &egui::Context) {
        match self.leaving.take() {
            Some(Leaving::For(opened)) => {
                self.close_window();
                (self.session, self.dialog) = (opened.session, opened.refusal.map(Dialog::Failure));
            }
            // What is being written is finished first.
            Some(Leaving::Quit) if self.writing.is_running() => {
                self.close_window();
                (self.session.saved, self.leaving) = (self.session.work(), Some(Leaving::Quit));
            }
            Some(Leaving::Quit) => {
                self.may_close = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            None => {}
        }
    }
}
