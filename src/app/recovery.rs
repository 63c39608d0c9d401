//! Saving unsaved work by itself, and offering that after a crash.

use std::path::{Path, PathBuf};

use eframe::egui;

use super::dialog::{Dialog, choose};
use super::job::Job;
use super::opening;
use super::state::{App, OpenedFile};
use super::workspace::Abandoned;
use crate::error::Result;

/// The longest that an edit waits to be written, in seconds.
const AUTOSAVE_SECONDS: f64 = 3.0;

#[derive(Default)]
pub(super) struct Autosave {
    /// The version of the user's work that is written, if it needs to be.
    pub written: Option<u64>,
    /// When the next is to be, by egui's clock.
    due: Option<f64>,
    /// A failure is told of once.
    has_failed: bool,
}

impl App {
    pub(super) fn autosave_when_due(&mut self, ctx: &egui::Context) {
        let session = self.users_session();
        let unsaved = session.is_unsaved().then(|| session.version());
        if unsaved == self.autosave.written || self.may_close {
            return;
        }
        let now = ctx.input(|input| input.time);
        let due = *self.autosave.due.get_or_insert(now + AUTOSAVE_SECONDS);
        if unsaved.is_none() {
            self.workspace.forget_autosave();
        } else if now < due {
            ctx.request_repaint_after_secs((due - now) as f32);
            return;
        } else if let Err(error) = self.autosave_now()
            && !self.autosave.has_failed
        {
            self.autosave.has_failed = true;
            self.messages
                .warn(format!("Your work is not being autosaved: {error}"));
        }
        self.autosave.written = unsaved;
        self.autosave.due = None;
    }

    pub(super) fn autosave_now(&mut self) -> Result<PathBuf> {
        let session = self.users_session();
        let stem = session.stem();
        let setup = session.setup_to_save();
        let home = session.home().map(Path::to_owned);
        self.workspace.autosave(&setup, &stem, home.as_deref())
    }

    pub(super) fn look_for_abandoned_work(&mut self) {
        if let Some(work) = self.workspace.find_abandoned() {
            self.dialog = Some(Dialog::Recover(work));
        }
    }

    pub(super) fn ask_about_recovering(&mut self, ctx: &egui::Context, work: Abandoned) {
        let name = work.file.file_stem().unwrap_or_default().display();
        let minutes = work.saved_at.elapsed().unwrap_or_default().as_secs() / 60;
        let hours = minutes / 60;
        let age = if minutes < 2 {
            "a moment".to_owned()
        } else if hours < 2 {
            format!("{minutes} minutes")
        } else if hours < 48 {
            format!("{hours} hours")
        } else {
            format!("{} days", hours / 24)
        };
        let text = format!("tetskin was ended with unsaved changes to \"{name}\", {age} ago.");
        match choose(
            ctx,
            "Recover your work?",
            &text,
            &["Recover", "Discard", "Ask Next Time"],
        ) {
            Some(0) => self.recover(work),
            Some(1) => work.discard(),
            Some(_) => {}
            None => self.dialog = Some(Dialog::Recover(work)),
        }
    }

    fn recover(&mut self, work: Abandoned) {
        self.opening = Job::start("Recovering your work", move |progress| {
            let mut opened = opening::open(&work.file, None, progress)?;
            let session = &mut opened.session;
            // Save asks where, and suggests the file that the work came from.
            session.file = None;
            session.opened_from = work.home();
            session.mark_unsaved();
            // It shows the last thing that was done.
            session.pause_at(session.last_event());
            Ok(OpenedFile::Recovered(opened, work))
        });
    }
}
