//! Sleep: when a piece counts as still, and what wakes it.
//!
//! A still piece is left out of the step only when its whole island is still; see `islands`.

use serde::{Deserialize, Serialize};

use super::body::Body;
use super::collider::Collider;
use super::constraints;
use super::ids::BodyId;
use super::noise::NoiseField;
use super::piece_state::PieceState;
use super::reuse::refill;
use super::settings::Settings;
use crate::mesh::{Bounds, Revision};

/// A piece is still once, for this many seconds, no particle has strayed by more than [`MAX_STRAY`].
const STILL_TIME: f64 = 0.5;
/// As a share of the body's size.
const MAX_STRAY: f64 = 2e-4;
/// A piece that nothing supports must be this many times stiller, since sleep takes its momentum.
const UNSUPPORTED_STRICTNESS: f64 = 100.0;
/// A loose piece under this share of its body's size is a fragment, and may stray this many times as far.
/// Among hundreds there is always one whose slivers tremble, and it would keep the whole pile awake. So may
/// a piece of a rigid body, which has no sag to finish, and creeps a little on its contacts.
const FRAGMENT_SHARE: f64 = 0.33;
const FRAGMENT_LENIENCE: f64 = 8.0;

/// The rule for stillness, at one length of step.
#[derive(Clone, Copy)]
pub(super) struct Stillness {
    steps: u32,
    time_step: f64,
}

impl Stillness {
    pub fn of(settings: &Settings) -> Self {
        Self {
            steps: (STILL_TIME / settings.time_step).round() as u32,
            time_step: settings.time_step,
        }
    }

    pub fn is_still(self, piece: &PieceState) -> bool {
        piece.still_steps >= self.steps
    }

    /// Whether straying is to be measured afresh from this step.
    pub fn starts_afresh(self, piece: &PieceState) -> bool {
        piece.still_steps.is_multiple_of(self.steps)
    }

    /// Counts the step that has just been solved as still, or starts the count again.
    pub fn count_step(self, piece: &mut PieceState, body_size: f64, is_rigid: bool) {
        let limit = MAX_STRAY * body_size;
        let is_fragment =
            piece.held_mass == 0.0 && piece.bounds.size().length() < FRAGMENT_SHARE * body_size;
        let lenience = if is_fragment || is_rigid {
            FRAGMENT_LENIENCE
        } else {
            1.0
        };
        let has_stayed = f64::from(piece.stray_squared).sqrt() <= lenience * limit;

        let is_supported = piece.is_anchored() || piece.floor_patch.mass > 0.0 || piece.is_pushed;
        let motion = piece.solved_motion;
        let speed = motion.velocity.length() + motion.spin.length() * piece.bounds.size().length();
        let drift = speed * self.time_step * f64::from(self.steps);
        let will_stay = is_supported || drift * UNSUPPORTED_STRICTNESS <= limit;

        piece.still_steps = if has_stayed && will_stay {
            piece.still_steps.wrapping_add(1)
        } else {
            0
        };
    }
}

/// Where the world has changed since the last step, which may have left sleepers unsupported.
#[derive(Clone, Debug, Default)]
pub(crate) struct WakeList {
    is_everywhere: bool,
    /// Where something has come, gone or changed.
    regions: Vec<Bounds>,
    /// Each collider as the last step left it, or as it was added.
    colliders: Vec<LastSeen>,
}

#[derive(Clone, Copy, Debug)]
struct LastSeen {
    revision: Revision,
    bounds: Bounds,
}

/// A [`WakeList`] as a saved body holds it. The order of these fields is the file's.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredWakeList {
    is_everywhere: bool,
    /// The lowest and the highest corner of each.
    regions: Vec<[[f64; 3]; 2]>,
}

impl LastSeen {
    fn of(collider: &Collider) -> Self {
        Self {
            revision: collider.revision(),
            bounds: collider.bounds(),
        }
    }
}

impl WakeList {
    pub fn add_everywhere(&mut self) {
        self.is_everywhere = true;
    }

    /// Notes a collider that has been added after all the others.
    pub fn add_collider(&mut self, collider: &Collider) {
        self.regions.push(collider.bounds());
        self.colliders.push(LastSeen::of(collider));
    }

    pub fn remove_collider(&mut self, index: usize) {
        self.regions.push(self.colliders.remove(index).bounds);
    }

    /// Notes the place where the last step saw a body, which has since changed or gone.
    pub fn add_last_place_of(&mut self, body: &Body) {
        let corners = body
            .pieces
            .states
            .iter()
            .flat_map(|piece| [piece.bounds.min, piece.bounds.max]);
        self.regions.push(Bounds::around(corners));
    }

    /// Notes the bodies and colliders that have been changed since the last step.
    fn add_changed(&mut self, bodies: &[Body], colliders: &[Collider]) {
        debug_assert_eq!(colliders.len(), self.colliders.len());
        for body in bodies.iter().filter(|body| body.is_changed) {
            self.add_last_place_of(body);
        }
        for (collider, last) in colliders.iter().zip(&self.colliders) {
            if collider.revision() != last.revision {
                self.regions.extend([last.bounds, collider.bounds()]);
            }
        }
    }

    /// Notes where a step has left the colliders. Those that it moved woke what they passed.
    pub fn follow_colliders(&mut self, colliders: &[Collider]) {
        refill(&mut self.colliders, colliders.iter().map(LastSeen::of));
    }

    pub fn stored(&self, bodies: &[Body], colliders: &[Collider]) -> StoredWakeList {
        let mut whole = self.clone();
        whole.add_changed(bodies, colliders);
        let corners = |region: &Bounds| [region.min.into(), region.max.into()];
        StoredWakeList {
            is_everywhere: whole.is_everywhere,
            regions: whole.regions.iter().map(corners).collect(),
        }
    }

    pub fn restore(stored: &StoredWakeList, colliders: &[Collider]) -> Self {
        let region = |&[min, max]: &[[f64; 3]; 2]| Bounds {
            min: min.into(),
            max: max.into(),
        };
        Self {
            is_everywhere: stored.is_everywhere,
            regions: stored.regions.iter().map(region).collect(),
            colliders: colliders.iter().map(LastSeen::of).collect(),
        }
    }

    /// Wakes the pieces that something has changed around, or is about to act on.
    pub fn wake(
        &mut self,
        bodies: &mut [Body],
        body_ids: &[BodyId],
        colliders: &[Collider],
        fields: &[NoiseField],
        settings: &Settings,
    ) {
        self.add_changed(bodies, colliders);
        for body in bodies.iter_mut().filter(|body| body.is_changed) {
            // Its pieces will be measured again, and start awake.
            body.pieces.states.clear();
            body.is_changed = false;
        }

        let wakes_all = std::mem::take(&mut self.is_everywhere) || !settings.sleep;
        for body in &mut *bodies {
            let mask = body.mask();
            let is_in_field = |bounds: Bounds| {
                fields
                    .iter()
                    .filter_map(|field| field.reach(mask))
                    .any(|reach| reach.meets(bounds))
            };
            for piece in &mut body.pieces.states {
                // What a piece rests on may be a little outside its box.
                let near = piece.bounds.grown(body.rest.edge);
                if wakes_all
                    || self.regions.iter().any(|region| region.meets(near))
                    || is_in_field(piece.bounds)
                {
                    piece.wake();
                }
            }
        }
        self.regions.clear();
        constraints::wake_driven_pieces(bodies, body_ids);
    }
}

/// How many tets the bodies that are not wholly asleep have.
pub(crate) fn awake_tets(bodies: &[Body]) -> usize {
    let awake = bodies
        .iter()
        .filter(|body| !body.is_asleep() || !body.pieces.is_measured());
    awake.map(|body| body.mesh.tet_count()).sum()
}
