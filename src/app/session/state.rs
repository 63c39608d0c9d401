//! Editing a setup, undoing that, and keeping the stage up with it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui;

use super::history::{History, Step, Version};
use super::trace::Trace;
use crate::app::job::Job;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::scene::setup::{EntryId, Keys, Kind, Setup, Stage, point, rounded};
use crate::scene::{Camera, Item, Origin, Scene};

pub(in crate::app) struct Session {
    present: Version,
    history: History,
    latest_number: u64,
    /// The number of the version that is in `file`, or that was opened.
    saved_number: Option<u64>,
    /// Where Save writes.
    pub file: Option<PathBuf>,
    /// The scene file that it came from, even if Save is not to write there.
    pub opened_from: Option<PathBuf>,

    /// It may lag behind the setup while that is being built.
    pub stage: Stage,
    staged_number: u64,
    building: Job<Stage>,
    building_number: u64,
    /// The cap on the memory of the stage's snapshots.
    max_bytes: usize,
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

/// Edits, and their history.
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

    /// Only now is what could be redone forgotten, since a step that is open may yet come to nothing.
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

    /// It is no step of undo.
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

/// Keeping the stage up with the setup.
impl Session {
    pub fn is_building(&self) -> bool {
        self.building.is_running()
    }

    pub fn build_job(&self) -> &Job<Stage> {
        &self.building
    }

    fn follow_setup(&mut self) {
        self.selection
            .take_if(|&mut entry| self.present.setup.get(entry).is_none());
        self.changes += 1;
        if self.present.setup.is_same_as(&self.stage.setup) {
            self.building = Job::default();
            self.staged_number = self.present.number;
        } else if self.is_building() {
            // That build is left to finish, so that a long drag still shows some on its way.
        } else if let Some(last_sound) = self.stage.revise(&self.present.setup) {
            self.trace.forget_after(last_sound);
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
        if self.is_building() {
            let cancelled = Err(Error::new(ErrorKind::Cancelled, "it was cancelled"));
            let built = self.building.finished(ctx);
            if !self.is_building() {
                self.take_build(built.unwrap_or(cancelled));
            }
        }
    }

    /// Waits until the stage is that of the setup.
    pub fn finish_building(&mut self) {
        while let Some(built) = std::mem::take(&mut self.building).wait().transpose() {
            self.take_build(built);
        }
    }

    fn take_build(&mut self, built: Result<Stage>) {
        match built {
            Ok(stage) => {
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
            // The user may have gone on to something that is right.
            Err(_) if self.building_number != self.present.number => {}
            Err(error) => self.refuse(&error),
        }
        self.follow_setup();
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
