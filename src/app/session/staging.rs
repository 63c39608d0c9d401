//! Keeping the stage up with the setup: revising it in place where that can be done, and otherwise building it again.

use std::sync::Arc;
use std::time::Duration;

use eframe::egui;

use super::history::{Step, Version};
use super::state::Session;
use super::trace::Trace;
use crate::app::job::Job;
use crate::error::{Error, ErrorKind, Result};
use crate::scene::Item;
use crate::scene::setup::{Kind, Stage};

impl Session {
    pub fn is_building(&self) -> bool {
        self.building.is_running()
    }

    pub fn build_job(&self) -> &Job<Stage> {
        &self.building
    }

    /// Call it after every change of the setup.
    pub(super) fn follow_setup(&mut self) {
        self.selection
            .take_if(|&mut entry| self.present.setup.get(entry).is_none());
        self.changes += 1;
        if self.present.setup.is_same_as(&self.stage.setup) {
            self.building = Job::default();
            self.staged_number = self.present.number;
        } else if self.is_building() {
            // That build is left to finish, so that the picture keeps changing during a long drag.
        } else if let Some(last_valid_frame) = self.stage.revise(&self.present.setup) {
            self.trace.forget_after(last_valid_frame);
            self.staged_number = self.present.number;
        } else {
            let setup = self.present.setup.clone();
            let loaded = Arc::clone(self.stage.loaded());
            self.building_number = self.present.number;
            self.building = Job::start("Building the scene", |progress| {
                Stage::build(setup, loaded, progress)
            });
        }
    }

    /// Takes a build that has ended.
    pub fn poll_build(&mut self, ctx: &egui::Context) {
        if !self.is_building() {
            return;
        }
        let built = self.building.finished(ctx);
        if self.is_building() {
            return;
        }
        // A job that has ended with no result was cancelled.
        let cancelled = Err(Error::new(ErrorKind::Cancelled, "it was cancelled"));
        self.take_build(built.unwrap_or(cancelled));
    }

    /// Waits until the stage is that of the setup.
    pub fn finish_building(&mut self) {
        while let Some(built) = std::mem::take(&mut self.building).wait().transpose() {
            self.take_build(built);
        }
    }

    fn take_build(&mut self, built: Result<Stage>) {
        match built {
            Ok(stage) => self.replace_stage(stage),
            // The setup has been edited since this build began, and may be valid by now.
            Err(_) if self.building_number != self.present.number => {}
            Err(error) => self.refuse(&error),
        }
        self.follow_setup();
    }

    /// Takes a new stage, and tells the user of the warnings that the old one did not have.
    fn replace_stage(&mut self, stage: Stage) {
        let is_new = |warning: &&String| {
            let mut known = self.stage.scene.warnings().iter();
            !known.any(|known| known.ends_with(*warning))
        };
        self.notes
            .extend(stage.scene.warnings().iter().filter(is_new).cloned());
        self.stage = stage;
        self.staged_number = self.building_number;
        self.stage.playback.set_max_bytes(self.max_bytes);
        self.trace = Trace::default();
        self.catching_up = Duration::ZERO;
        self.restore_origins();
    }

    /// Goes back to the setup that was last built.
    fn refuse(&mut self, error: &Error) {
        let name = self.undo_name().unwrap_or("The change");
        self.notes.push(format!("{name} was not done: {error}"));
        let is_refused = |step: &mut Step| step.version.number >= self.staged_number;
        while let Some(step) = self.history.past.pop_back_if(is_refused) {
            self.selection = step.selection;
            self.history.is_open = false;
        }
        self.present = Version {
            setup: self.stage.setup.clone(),
            number: self.staged_number,
        };
    }

    /// Gives the stage's bodies their `known_origins`. Each keeps the placement that it was built with.
    pub(super) fn restore_origins(&mut self) {
        for (id, entry) in self.stage.setup.of_kind(Kind::Body) {
            let known = entry
                .keys
                .text("mesh")
                .and_then(|mesh| self.known_origins.get(mesh));
            if let Some(known) = known
                && let Some(Item::Body(body)) = self.stage.item(id)
                && let Some(origin) = self.stage.scene.origins.get_mut(&body)
            {
                let placement = origin.placement;
                *origin = known.clone();
                origin.placement = placement;
                let originals = known.original.iter().flat_map(|original| original.files());
                self.stage
                    .scene
                    .inputs
                    .extend(originals.chain(known.files()));
            }
        }
    }
}
