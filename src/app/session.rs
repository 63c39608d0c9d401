//! An open scene: playing it, rewinding it and timing it.

use std::path::PathBuf;
use std::time::Instant;

use super::objects::Object;
use super::saving::Work;
use crate::scene::Origin;
use crate::{BodyId, Camera, FRAME, History, Look, Scene, World};

/// Undoing a tear goes back to a state that had been whole for this many frames.
const CALM_FRAMES: u64 = 30;

pub(super) struct Session {
    pub scene: Scene,
    pub camera: Camera,
    pub playing: bool,
    /// The body that the panel edits.
    pub selected: Option<BodyId>,
    /// What the Move tool has.
    pub object: Option<Object>,
    /// Whether that is being dragged.
    pub is_editing: bool,
    pub history: History,
    pub notes: Vec<String>,
    pub step_ms: f64,
    pub rebuild_ms: f64,
    pub start: World,
    /// Where Save writes, how many changes there have been to undo, and the work as it was last saved or opened.
    pub file: Option<PathBuf>,
    pub edits: u64,
    pub saved: Work,
    /// The state to record if the world tears, and the frame of the last tear.
    before_tear: Option<World>,
    last_tear: Option<u64>,
}

impl Session {
    pub fn new(mut scene: Scene) -> Self {
        scene.rebuild_skins().for_each(drop);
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
        session.saved = session.work();
        session
    }

    /// A copy with no history, and this body selected.
    pub fn fork(&self, body: BodyId) -> Self {
        let (scene, start, notes, history) = (
            self.scene.clone(),
            self.start.clone(),
            self.notes.clone(),
            History::default(),
        );
        Self {
            scene,
            start,
            notes,
            history,
            selected: Some(body),
            before_tear: None,
            file: None,
            saved: Work::default(),
            ..*self
        }
    }

    pub fn origin(&self) -> Option<&Origin> {
        self.scene.origins.get(&self.selected?)
    }

    /// Earlier states would bring back UVs that no longer fit the textures.
    pub fn forget_history(&mut self) {
        (self.history, self.before_tear) = (History::default(), None);
        self.edits += 1;
    }

    pub fn look_mut(&mut self) -> Option<&mut Look> {
        Some(self.scene.look_mut(self.selected?))
    }

    /// `grabbing` keeps the hand out of the states that undo returns to.
    pub fn play(&mut self, elapsed: f64, grabbing: bool, ring_capacity: usize) {
        // A body that is being placed must not fall out of the hand.
        if self.playing && !(self.is_editing && matches!(self.object, Some(Object::Body(_)))) {
            // Steps that cannot keep up would only make the next frame later still.
            let affordable = if self.step_ms > 1e3 * FRAME {
                elapsed.min(FRAME)
            } else {
                elapsed
            };
            self.advance(affordable, grabbing);
        }
        let start = Instant::now();
        self.scene.rebuild_for(ring_capacity);
        average(&mut self.rebuild_ms, start, 1);
    }

    pub fn single_step(&mut self) {
        self.playing = false;
        self.advance(FRAME, true);
    }

    fn advance(&mut self, elapsed: f64, grabbing: bool) {
        let is_old = |state: &World| self.scene.world.frame() >= state.frame() + CALM_FRAMES;
        if !grabbing && self.before_tear.as_ref().is_none_or(is_old) {
            self.expect_tear();
        }
        let (tears, start) = (self.scene.world.tears(), Instant::now());
        let steps = self.scene.advance(elapsed);
        average(&mut self.step_ms, start, steps);
        if self.scene.world.tears() > tears {
            self.last_tear = Some(self.scene.world.frame());
            self.before_tear
                .take()
                .into_iter()
                .for_each(|state| self.history.record(state));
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

    pub fn record(&mut self, before: World) {
        self.history.record(before);
        self.edits += 1;
        self.before_tear = None;
    }

    pub fn undo(&mut self) {
        let tears = self.scene.world.tears();
        self.edits += u64::from(self.history.undo(&mut self.scene.world));
        // Left to play, it might tear again at once.
        self.playing &= self.scene.world.tears() == tears;
        self.check_selection();
        (self.before_tear, self.last_tear) = (None, None);
    }

    pub fn redo(&mut self) {
        self.edits += u64::from(self.history.redo(&mut self.scene.world));
        self.check_selection();
        (self.before_tear, self.last_tear) = (None, None);
    }

    /// Starts again, with the objects, materials and settings as they now are. It can be undone.
    pub fn reset(&mut self) {
        let before = self.scene.world.clone();
        self.scene.restart(&self.start);
        self.record(before);
        self.last_tear = None;
    }

    pub fn frame_all(&mut self) {
        let framing = Camera::framing(self.scene.bounds(), 1.0);
        let back = self.camera.axes().z_axis * framing.eye.distance(framing.target);
        self.camera = Camera::new(framing.target + back, framing.target);
    }
}

fn average(milliseconds: &mut f64, start: Instant, repeats: u32) {
    if repeats > 0 {
        let latest = start.elapsed().as_secs_f64() * 1e3 / f64::from(repeats);
        *milliseconds = if *milliseconds == 0.0 {
            latest
        } else {
            *milliseconds + 0.1 * (latest - *milliseconds)
        };
    }
}
