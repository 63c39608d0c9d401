//! Starting the app, running its frames, and looking at what it holds.

use std::path::Path;
use std::time::{Duration, Instant};

use egui_kittest::Harness;
use tempfile::TempDir;

use crate::app::launch::style;
use crate::app::opening::{self, Opened};
use crate::app::recent::Recent;
use crate::app::session::Session;
use crate::app::state::App;
use crate::app::viewport::Viewport;
use crate::app::workspace::Workspace;
use crate::progress::Progress;
use crate::scene::setup::Setup;
use crate::sim::{Body, FRAME};
use crate::skin::Look;
use crate::world::World;

/// In points. It is tall enough that nothing has to be scrolled to.
const SCREEN: [f32; 2] = [3200.0, 2800.0];
/// A popup takes this many frames to find its size and its place.
const SETTLING_FRAMES: usize = 3;
/// How long to wait for a background job. It is generous, since the machine may be busy.
const PATIENCE: Duration = Duration::from_secs(40);

pub struct Driver {
    pub(super) harness: Harness<'static, App>,
    /// It holds the app's workspace.
    pub home: TempDir,
}

impl Driver {
    /// The app, paused, with the scene of this text open.
    pub fn new(text: &str) -> Self {
        Self::sized(text, SCREEN)
    }

    pub fn sized(text: &str, screen: [f32; 2]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let setup = Setup::from_toml(text, home.path().to_owned()).unwrap();
        let session = Session::build(setup, Progress::default()).unwrap();
        Self::showing(session.into(), home, screen)
    }

    /// The app, paused, as it opens this file.
    pub fn opening(path: &Path) -> Self {
        let opened = opening::open(path, None, Progress::default()).unwrap();
        Self::showing(opened, tempfile::tempdir().unwrap(), SCREEN)
    }

    /// Ends the app with no warning, and starts another.
    pub fn crash_and_restart(self) -> Self {
        drop(self.harness);
        Self::showing(opening::empty().unwrap().into(), self.home, SCREEN)
    }

    fn showing(mut opened: Opened, home: TempDir, screen: [f32; 2]) -> Self {
        opened.session.playing = false;
        let workspace = Workspace::under(home.path().join("autosave"));
        let app = App::new(opened, Recent::default(), workspace, Viewport::new(None));
        let harness = Harness::builder()
            .with_size(screen)
            .with_step_dt(FRAME as f32)
            .with_context_setup(style)
            .with_accessibility_check(false)
            .allow_missing_glyphs()
            .build_ui_state(|ui, app: &mut App| app.frame(ui), app);
        let mut driver = Self { harness, home };
        driver.settle();
        driver
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn app_mut(&mut self) -> &mut App {
        self.harness.state_mut()
    }

    pub fn session(&self) -> &Session {
        &self.app().session
    }

    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.app_mut().session
    }

    pub fn world(&self) -> &World {
        &self.session().scene().world
    }

    /// The selected body, or else the first.
    pub fn body(&self) -> &Body {
        self.world().body(self.session().body_id().unwrap())
    }

    pub fn look(&self) -> &Look {
        &self.session().skin().unwrap().look
    }

    pub fn run_frames(&mut self, frames: usize) {
        self.harness.run_steps(frames);
    }

    /// Lets popups find their places, and the scene catch up with the edits and the playhead.
    pub(super) fn settle(&mut self) {
        self.run_frames(SETTLING_FRAMES);
        while !self.session().is_ready() && self.app().dialog.is_none() {
            self.session_mut().finish_building();
            self.run_frames(2);
        }
    }

    /// Pauses at a frame, as a click on the ruler does.
    pub fn go_to(&mut self, frame: u64) {
        self.session_mut().pause_at(frame);
        self.settle();
    }

    /// Runs frames until a background job has brought something about.
    #[track_caller]
    pub fn wait_for(&mut self, what: &str, test: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !test(self) {
            assert!(
                start.elapsed() < PATIENCE,
                "never saw: {what}\n{}",
                self.listing()
            );
            std::thread::sleep(Duration::from_millis(10));
            self.run_frames(1);
        }
        self.settle();
    }
}
