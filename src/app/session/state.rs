//! What a session holds, and how one is made.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::history::{History, Version};
use super::trace::Trace;
use crate::app::job::Job;
use crate::error::Result;
use crate::progress::Progress;
use crate::scene::setup::{EntryId, Keys, Kind, Setup, Stage, point, rounded};
use crate::scene::{Camera, Origin, Scene};

pub(in crate::app) struct Session {
    pub(super) present: Version,
    pub(super) history: History,
    /// The greatest number that any version has had.
    pub(super) latest_number: u64,
    /// The number of the version that is in `file`, or that was opened.
    pub(super) saved_number: Option<u64>,
    /// Where Save writes.
    pub file: Option<PathBuf>,
    /// The scene file that it came from, even if Save is not to write there.
    pub opened_from: Option<PathBuf>,

    /// It may lag behind the setup while that is being built.
    pub stage: Stage,
    /// The number of the version that `stage` shows.
    pub(super) staged_number: u64,
    pub(super) building: Job<Stage>,
    /// The number of the version that `building` is making a stage for.
    pub(super) building_number: u64,
    /// The cap on the memory of the stage's snapshots.
    pub(super) max_bytes: usize,
    /// What the app knows of its bodies' origins beyond what their files tell, by their `mesh` keys.
    pub(super) known_origins: BTreeMap<String, Origin>,

    /// The frame that is to be shown. The scene may still be on its way there.
    pub(super) playhead: u64,
    pub playing: bool,
    pub is_looping: bool,
    /// Seconds that have passed, and are not yet a whole step.
    pub(super) unspent_time: f64,
    /// How long it has been on its way to the playhead.
    pub(super) catching_up: Duration,
    pub trace: Trace,
    /// It goes up whenever the scene may look different.
    pub changes: u64,
    /// A moving average of how long a step takes.
    pub step_ms: f64,

    pub camera: Camera,
    pub selection: Option<EntryId>,
    /// Warnings and refusals that the user has yet to be shown.
    pub notes: Vec<String>,
    /// The latest export of skins as an OBJ, from which the round trip's import starts.
    pub exported_obj: Option<PathBuf>,
    /// The body whose wedge UVs the user has unwrapped, which a bake should keep.
    pub unwrapped: Option<EntryId>,
}

impl Session {
    /// It is paused at its start, and counts as saved.
    pub fn new(stage: Stage) -> Self {
        Self {
            present: Version {
                setup: stage.setup.clone(),
                number: 0,
            },
            history: History::default(),
            latest_number: 0,
            saved_number: Some(0),
            file: None,
            opened_from: None,
            staged_number: 0,
            building: Job::default(),
            building_number: 0,
            max_bytes: stage.playback.max_bytes(),
            known_origins: BTreeMap::new(),
            playhead: stage.start().frame(),
            playing: false,
            is_looping: false,
            unspent_time: 0.0,
            catching_up: Duration::ZERO,
            trace: Trace::default(),
            changes: 0,
            step_ms: 0.0,
            camera: stage.scene.view(1.0),
            selection: None,
            notes: stage.scene.warnings().to_vec(),
            exported_obj: None,
            unwrapped: None,
            stage,
        }
    }

    pub fn build(setup: Setup, progress: Progress) -> Result<Self> {
        Stage::build(setup, Arc::default(), progress).map(Self::new)
    }

    /// A session around a scene that has no file, for a window's preview.
    pub fn preview(scene: Scene) -> Result<Self> {
        let mut setup = Setup::new(PathBuf::new());
        setup.base = Some(Arc::new(scene));
        let mut session = Self::build(setup, Progress::default())?;
        session.notes.clear();
        Ok(session)
    }

    pub fn scene(&self) -> &Scene {
        &self.stage.scene
    }

    pub fn setup(&self) -> &Setup {
        &self.present.setup
    }

    /// The setup with the user's camera, and with the range that the timeline shows.
    pub fn setup_to_save(&self) -> Setup {
        let mut setup = self.setup().clone();
        setup.change_keys(setup.settings(Kind::Camera), |keys| {
            *keys = self.camera_keys();
        });
        let range = self.range();
        setup.change_keys(setup.settings(Kind::Timeline), |keys| {
            keys.set_whole("start", range.start);
            keys.set_whole("end", range.end);
        });
        setup
    }

    pub fn camera_keys(&self) -> Keys {
        let Camera { eye, target, fov } = self.camera;
        let tidy = |at| point(rounded(at, eye.distance(target)));
        Keys::default()
            .with("eye", tidy(eye))
            .with("target", tidy(target))
            .with("fov", fov)
    }

    pub fn keys(&self, entry: EntryId) -> Option<&Keys> {
        Some(&self.setup().get(entry)?.keys)
    }

    pub fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    pub fn set_max_bytes(&mut self, max_bytes: usize) {
        self.max_bytes = max_bytes;
        self.stage.playback.set_max_bytes(max_bytes);
    }
}
