//! All that the app keeps from one frame to the next.

use std::path::PathBuf;

use super::dialog::{Action, Dialog};
use super::input_queue::InputQueue;
use super::inspector::Inspector;
use super::job::Job;
use super::messages::Messages;
use super::objects::Gizmo;
use super::opening::{Fitted, Opened};
use super::picker::Picker;
use super::plot::Plot;
use super::recent::Recent;
use super::recovery::Autosave;
use super::session::Session;
use super::shot::Shot;
use super::tools::Tools;
use super::viewport::Viewport;
use super::window::Window;
use super::workspace::{Abandoned, Workspace};
use crate::error::Result;

pub(super) struct App {
    /// The session in the viewport, which is the user's own unless a window is showing a preview.
    pub session: Session,
    /// The user's session, while a window's preview has taken its place.
    pub user_session: Option<Session>,
    pub tools: Tools,
    pub gizmo: Gizmo,
    pub viewport: Viewport,
    pub inspector: Inspector,
    pub plot: Plot,
    pub shows_panel: bool,
    pub window: Option<Window>,
    pub dialog: Option<Dialog>,
    pub messages: Messages,
    pub input: InputQueue,

    pub opening: Job<OpenedFile>,
    /// Loads a body that is to be added to the scene, and gives a word for it.
    pub adding: Job<(String, Fitted)>,
    /// Gives the file that it wrote.
    pub writing: Job<PathBuf>,
    /// The last file that was chosen, until it is known to have been a good choice.
    pub last_choice: Option<(Action, Picker)>,
    /// The settings of the last shot that was recorded.
    pub shot: Option<Shot>,
    /// What is to be done once the scene is saved or given up.
    pub leaving: Option<Leaving>,
    /// Until this is set, a request to close the window is held back, in case of unsaved work.
    pub may_close: bool,
    pub recent: Recent,
    pub workspace: Workspace,
    pub autosave: Autosave,
}

pub(super) enum OpenedFile {
    Chosen(Opened, PathBuf),
    Recovered(Opened, Abandoned),
}

/// Something that would lose the open scene.
pub(super) enum Leaving {
    Quit,
    /// Leaving it for another scene.
    For(Box<Opened>),
}

impl App {
    pub fn new(opened: Opened, recent: Recent, workspace: Workspace, viewport: Viewport) -> Self {
        let mut app = Self {
            session: opened.session,
            user_session: None,
            tools: Tools::default(),
            gizmo: Gizmo::default(),
            viewport,
            inspector: Inspector::default(),
            plot: Plot::default(),
            shows_panel: true,
            window: None,
            dialog: opened.refusal.map(Dialog::Failure),
            messages: Messages::default(),
            input: InputQueue::default(),
            opening: Job::default(),
            adding: Job::default(),
            writing: Job::default(),
            last_choice: None,
            shot: None,
            leaving: None,
            may_close: false,
            recent,
            workspace,
            autosave: Autosave::default(),
        };
        if app.dialog.is_none() {
            app.look_for_abandoned_work();
        }
        app
    }

    /// Whether the viewport shows a window's preview in place of the user's scene.
    pub fn is_previewing(&self) -> bool {
        self.user_session.is_some()
    }

    /// The user's own session, whether or not a preview has taken its place in the viewport.
    pub fn users_session(&self) -> &Session {
        self.user_session.as_ref().unwrap_or(&self.session)
    }

    /// Gives the session for a command. A gesture refers to things that the command may remove, so it is ended first.
    pub fn idle_session(&mut self) -> &mut Session {
        self.tools.end_gesture(&mut self.session);
        &mut self.session
    }

    /// Puts another scene in place of the user's, whether that is saved or not.
    pub fn replace_session(&mut self, mut session: Session) {
        session.set_max_bytes(self.users_session().max_bytes());
        self.session = session;
        self.shot = None;
        self.viewport.invalidate();
        self.workspace.forget_autosave();
        self.autosave.written = None;
    }

    /// Asks the user to choose a file for an action.
    pub fn ask(&mut self, action: Action) {
        let picker = Picker::new(action.request(), &self.suggest_path(action));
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
