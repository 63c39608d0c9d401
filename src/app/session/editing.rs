//! Editing the setup, undoing that, and knowing whether it is saved.

use std::sync::Arc;

use super::history::{History, Step, Version};
use super::state::Session;
use crate::scene::Scene;
use crate::scene::setup::{EntryId, Keys, Setup};

impl Session {
    /// Changes the setup. Edits of one name are one step of undo, until [`end_step`](Self::end_step).
    pub fn edit<T>(&mut self, name: &str, change: impl FnOnce(&mut Setup) -> T) -> T {
        let mut setup = self.present.setup.clone();
        let result = change(&mut setup);
        if !setup.is_same_as(&self.present.setup) {
            let before = self.step_named(name.to_owned());
            self.history.record(before);
            self.latest_number += 1;
            self.present = Version {
                setup,
                number: self.latest_number,
            };
            self.follow_setup();
        }
        result
    }

    pub fn edit_keys(&mut self, name: &str, entry: EntryId, change: impl FnOnce(&mut Keys)) {
        self.edit(name, |setup| setup.change_keys(entry, change));
    }

    /// An edit that is a step of its own.
    pub fn command<T>(&mut self, name: &str, change: impl FnOnce(&mut Setup) -> T) -> T {
        self.end_step();
        let result = self.edit(name, change);
        self.end_step();
        result
    }

    /// Closes the open step of undo. The steps of redo are kept until now, since an open step may yet be cancelled.
    pub fn end_step(&mut self) {
        if std::mem::take(&mut self.history.is_open) {
            self.history.future.clear();
        }
    }

    /// Takes back the open step, as if it had never been.
    pub fn cancel_step(&mut self) {
        if std::mem::take(&mut self.history.is_open)
            && let Some(step) = self.history.past.pop_back()
        {
            self.present = step.version;
            self.follow_setup();
        }
    }

    pub fn undo_name(&self) -> Option<&str> {
        Some(&self.history.past.back()?.name)
    }

    pub fn redo_name(&self) -> Option<&str> {
        Some(&self.history.future.last()?.name)
    }

    /// Gives the name of what it has undone.
    pub fn undo(&mut self) -> Option<String> {
        self.end_step();
        let step = self.history.past.pop_back()?;
        self.history.future.push(self.step_named(step.name.clone()));
        Some(self.go_to(step))
    }

    pub fn redo(&mut self) -> Option<String> {
        self.end_step();
        let step = self.history.future.pop()?;
        self.history
            .past
            .push_back(self.step_named(step.name.clone()));
        Some(self.go_to(step))
    }

    /// A step that leads back to the present.
    fn step_named(&self, name: String) -> Step {
        Step {
            name,
            version: self.present.clone(),
            playhead: self.playhead,
            selection: self.selection,
        }
    }

    fn go_to(&mut self, step: Step) -> String {
        self.present = step.version;
        self.playhead = step.playhead;
        self.selection = step.selection;
        self.follow_setup();
        step.name
    }

    /// Puts another scene under a preview's own tables, in every step of its history.
    pub fn set_base(&mut self, scene: Scene) {
        let base = Some(Arc::new(scene));
        self.change_every_version(|setup| setup.base.clone_from(&base));
    }

    /// Has a body go on without the UVs and the maps that have just been written beside its mesh. An undo of the bake
    /// would otherwise find them there.
    pub fn ignore_side_files(&mut self, body: EntryId) {
        self.change_every_version(|setup| {
            setup.change_keys(body, |keys| {
                if !keys.has("wedge_coords") && !keys.is_saved_body() {
                    keys.set("wedge_coords", "");
                }
            });
        });
    }

    /// Changes the present setup and all those in the history. That cannot be undone.
    fn change_every_version(&mut self, change: impl Fn(&mut Setup)) {
        let History { past, future, .. } = &mut self.history;
        for step in past.iter_mut().chain(future) {
            change(&mut step.version.setup);
        }
        change(&mut self.present.setup);
        self.follow_setup();
    }

    /// It changes with every edit, and an undo brings the earlier one back.
    pub fn version(&self) -> u64 {
        self.present.number
    }

    pub fn is_unsaved(&self) -> bool {
        self.saved_number != Some(self.present.number)
    }

    pub fn mark_saved(&mut self) {
        self.saved_number = Some(self.present.number);
        self.present.setup.forget_text();
        self.follow_setup();
    }

    pub fn mark_unsaved(&mut self) {
        self.saved_number = None;
    }
}
