//! An open scene: playing it, rewinding it and timing it.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::work::Work;
use crate::ring::RingId;
use crate::scene::{Camera, Origin, Scene};
use crate::sim::FRAME;
use crate::skin::Look;
use crate::world::{BodyId, ColliderId, FieldId, History, World};

/// Undoing a tear goes back to a state that had been whole for this many frames.
const CALM_FRAMES: u64 = 30;
/// The weight of the latest timing in a moving average. It is small so that the figure can be read.
const TIMING_WEIGHT: f64 = 0.1;

/// Something in the scene that the Move tool can select.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Object {
    Body(BodyId),
    Collider(ColliderId),
    Field(FieldId),
    Ring(BodyId, RingId),
}

pub(super) struct Session {
    pub scene: Scene,
    pub camera: Camera,
    pub playing: bool,
    /// The body that the panel edits.
    pub selected: Option<BodyId>,
    /// What the Move tool has selected.
    pub object: Option<Object>,
    /// Whether a drag is changing that object. The whole drag is one step of the history.
    pub is_editing: bool,
    pub history: History,
    /// Warnings, which the panel shows.
    pub notes: Vec<String>,
    pub step_ms: f64,
    pub rebuild_ms: f64,
    /// The world that Reset goes back to.
    pub start: World,
    /// Where Save writes.
    pub file: Option<PathBuf>,
    /// How many edits, undos and redos there have been.
    edits: u64,
    /// The work as it was last saved or opened.
    saved: Work,
    /// The state to add to the history if the world tears.
    before_tear: Option<World>,
    /// The frame of the last tear.
    last_tear: Option<u64>,
}

impl Session {
    pub fn new(mut scene: Scene) -> Self {
        drop(scene.rebuild_skins());
        let selected = scene.world.bodies().next().map(|(id, _)| id);
        let mut session = Self {
            camera: scene.view(1.0),
            playing: true,
            selected,
            object: None,
            is_editing: false,
            history: History::default(),
            notes: scene.warnings().to_vec(),
            step_ms: 0.0,
            rebuild_ms: 0.0,
            start: scene.world.clone(),
            before_tear: None,
            last_tear: None,
            file: None,
            edits: 0,
            saved: Work::default(),
            scene,
        };
        session.mark_saved();
        session
    }

    /// Lets Save write back to this file, if the app wrote it. One that a person wrote is not
    /// replaced without asking.
    pub fn opened_from(mut self, path: &Path) -> Self {
        self.file = Scene::is_saved_file(path).then(|| path.to_owned());
        self
    }

    pub fn is_unsaved(&self) -> bool {
        Work::of(&self.scene, self.edits) != self.saved
    }

    pub fn mark_saved(&mut self) {
        self.saved = Work::of(&self.scene, self.edits);
    }

    /// A copy with no history, and this body selected.
    pub fn fork(&self, body: BodyId) -> Self {
        Self {
            scene: self.scene.clone(),
            start: self.start.clone(),
            notes: self.notes.clone(),
            history: History::default(),
            selected: Some(body),
            before_tear: None,
            file: None,
            saved: Work::default(),
            ..*self
        }
    }

    /// Where the selected body was loaded from.
    pub fn origin(&self) -> Option<&Origin> {
        self.scene.origins.get(&self.selected?)
    }

    /// Empties the history after a change of UVs, since earlier states would bring back UVs that no
    /// longer fit the textures.
    pub fn forget_history(&mut self) {
        self.history = History::default();
        self.before_tear = None;
        self.edits += 1;
    }

    pub fn look_mut(&mut self) -> Option<&mut Look> {
        Some(self.scene.look_mut(self.selected?))
    }

    /// Advances the scene by the time that has passed, if it is playing, and rebuilds its skins.
    /// While `tool_is_busy`, no state is kept for undoing a tear, since it would hold the grab or
    /// the probe.
    pub fn play(&mut self, elapsed: f64, tool_is_busy: bool, ring_capacity: usize) {
        // A body must not fall while the Move tool is placing it.
        let is_placing_body = self.is_editing && matches!(self.object, Some(Object::Body(_)));
        if self.playing && !is_placing_body {
            // Steps that cannot keep up would only make the next frame later still.
            let affordable = if self.step_ms > 1e3 * FRAME {
                elapsed.min(FRAME)
            } else {
                elapsed
            };
            self.advance(affordable, tool_is_busy);
        }
        let start = Instant::now();
        self.scene.rebuild_for(ring_capacity);
        update_average(&mut self.rebuild_ms, start, 1);
    }

    pub fn single_step(&mut self) {
        self.playing = false;
        self.advance(FRAME, true);
    }

    fn advance(&mut self, elapsed: f64, tool_is_busy: bool) {
        let is_old = |state: &World| self.scene.world.frame() >= state.frame() + CALM_FRAMES;
        if !tool_is_busy && self.before_tear.as_ref().is_none_or(is_old) {
            self.expect_tear();
        }
        let tears = self.scene.world.tears();
        let start = Instant::now();
        let steps = self.scene.advance(elapsed);
        update_average(&mut self.step_ms, start, steps);
        if self.scene.world.tears() > tears {
            self.last_tear = Some(self.scene.world.frame());
            if let Some(state) = self.before_tear.take() {
                self.history.record(state);
            }
        }
    }

    /// Keeps the present state for undoing the next tear, unless one is still running.
    pub fn expect_tear(&mut self) {
        let world = &self.scene.world;
        let calm = self
            .last_tear
            .is_none_or(|frame| world.frame() >= frame + CALM_FRAMES);
        self.before_tear =
            (calm && world.bodies().any(|(_, body)| body.can_tear())).then(|| world.clone());
    }

    /// Adds a step to the history, given the world as it was before the edit.
    pub fn record(&mut self, before: World) {
        self.history.record(before);
        self.edits += 1;
        self.before_tear = None;
    }

    pub fn undo(&mut self) {
        let tears = self.scene.world.tears();
        self.edits += u64::from(self.history.undo(&mut self.scene.world));
        // Undoing a tear pauses the scene, which might otherwise tear again at once.
        self.playing &= self.scene.world.tears() == tears;
        self.check_selection();
        self.before_tear = None;
        self.last_tear = None;
    }

    pub fn redo(&mut self) {
        self.edits += u64::from(self.history.redo(&mut self.scene.world));
        self.check_selection();
        self.before_tear = None;
        self.last_tear = None;
    }

    /// Starts again, with the objects, materials and settings as they now are. It can be undone.
    pub fn reset(&mut self) {
        let before = self.scene.world.clone();
        self.scene.restart(&self.start);
        self.record(before);
        self.last_tear = None;
    }

    /// Moves the camera to take in the whole scene, without turning it.
    pub fn frame_all(&mut self) {
        let framing = Camera::framing(self.scene.bounds(), 1.0);
        let back = self.camera.axes().z_axis * framing.eye.distance(framing.target);
        self.camera = Camera::new(framing.target + back, framing.target);
    }
}

/// Adds to a moving average the time that each of `repeats` runs took since `start`.
fn update_average(milliseconds: &mut f64, start: Instant, repeats: u32) {
    if repeats > 0 {
        let latest = start.elapsed().as_secs_f64() * 1e3 / f64::from(repeats);
        *milliseconds = if *milliseconds == 0.0 {
            latest
        } else {
            *milliseconds + TIMING_WEIGHT * (latest - *milliseconds)
        };
    }
}
