//! All that the app keeps from one frame to the next.

use std::path::PathBuf;
use std::time::Instant;

use eframe::egui;

use super::dialog::{Action, Dialog};
use super::input_queue::InputQueue;
use super::job::Job;
use super::objects::Inspector;
use super::opening::Opened;
use super::picker::Picker;
use super::recent::Recent;
use super::recorder::Recorder;
use super::session::Session;
use super::tools::Tools;
use super::viewport::Viewport;
use super::window::Window;
use crate::error::Result;
use crate::scene::Asset;

pub(super) struct App {
    /// The session in the viewport, which is the user's own unless a window is showing a preview.
    pub session: Session,
    /// The user's session, while a window's preview has taken its place.
    pub user_session: Option<Session>,
    pub tools: Tools,
    pub viewport: Viewport,
    pub window: Option<Window>,
    pub dialog: Option<Dialog>,
    pub opening: Job<OpenedFile>,
    /// Loads a body that is to be added to the scene.
    pub adding: Job<Asset>,
    /// Gives the file that it wrote.
    pub writing: Job<PathBuf>,
    pub recorder: Option<Recorder>,
    /// What is to be done once the scene is saved or given up.
    pub leaving: Option<Leaving>,
    /// Until this is set, a request to close the window is held back, in case of unsaved work.
    pub may_close: bool,
    pub recent: Recent,
    pub announcement: Option<Announcement>,
    pub shows_panel: bool,
    pub inspector: Inspector,
    pub input: InputQueue,
    /// The widget that had the keyboard at the end of the last frame.
    pub focused: Option<egui::Id>,
}

pub(super) struct OpenedFile {
    pub path: PathBuf,
    pub opened: Opened,
}

/// Something that would lose the open scene.
pub(super) enum Leaving {
    Quit,
    /// Leaving it for another scene.
    For(Box<Opened>),
}

/// A line that the menu bar shows for a while.
pub(super) struct Announcement {
    pub text: String,
    pub since: Instant,
}

impl App {
    pub fn new(opened: Opened, recent: Recent, viewport: Viewport) -> Self {
        Self {
            session: opened.session,
            user_session: None,
            tools: Tools::default(),
            viewport,
            window: None,
            dialog: opened.refusal.map(Dialog::Failure),
            opening: Job::default(),
            adding: Job::default(),
            writing: Job::default(),
            recorder: None,
            leaving: None,
            may_close: false,
            recent,
            announcement: None,
            shows_panel: true,
            inspector: Inspector::default(),
            input: InputQueue::default(),
            focused: None,
        }
    }

    /// Whether the viewport shows a window's preview in place of the user's scene.
    pub fn is_previewing(&self) -> bool {
        self.user_session.is_some()
    }

    /// The user's own session, whether or not a preview has taken its place in the viewport.
    pub fn users_session(&self) -> &Session {
        self.user_session.as_ref().unwrap_or(&self.session)
    }

    /// Runs a command, as an undo step of its own even if a slow frame brings several. A gesture
    /// refers to things that the command may remove, so it is ended first.
    pub fn change_world<T>(&mut self, command: impl FnOnce(&mut Session) -> T) -> T {
        self.tools.end_gesture(&mut self.session);
        self.session.end_step();
        self.session.watch();
        let result = command(&mut self.session);
        self.session.end_step();
        self.session.watch();
        result
    }

    pub fn announce(&mut self, text: String) {
        self.announcement = Some(Announcement {
            text,
            since: Instant::now(),
        });
    }

    /// Asks the user to choose a file for an action.
    pub fn ask(&mut self, action: Action) {
        let suggestion = self.users_session().suggest_path(action);
        let picker = Picker::new(action.title(), &suggestion);
        self.dialog = Some(Dialog::Pick(action, picker));
    }

    /// Gives a result's value, or else shows its error in a dialog.
    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.dialog = Some(Dialog::Failure(error));
                None
            }
        }
    }
}
