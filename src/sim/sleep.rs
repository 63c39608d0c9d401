//! Sleep: when a piece counts as still, and what wakes it.
//!
//! A still piece is left out of the step only when its whole island is still; see `islands`.

use super::body::Body;
use super::collider::Collider;
use super::constraints;
use super::ids::BodyId;
use super::noise::NoiseField;
use super::piece_state::PieceState;
use super::settings::Settings;
use crate::mesh::Bounds;

/// A piece is still once, for this many seconds, no particle has strayed by more than [`MAX_STRAY`].
const STILL_TIME: f64 = 0.5;
/// As a share of the body's size.
const MAX_STRAY: f64 = 2e-4;
/// A piece that nothing supports must be this many times stiller, since sleep takes its momentum.
const UNSUPPORTED_STRICTNESS: f64 = 100.0;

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
    pub fn count_step(self, piece: &mut PieceState, body_size: f64) {
        let limit = MAX_STRAY * body_size;
        let has_stayed = f64::from(piece.stray_squared).sqrt() <= limit;

        let is_supported = piece.held_mass > 0.0 || piece.floor_patch.mass > 0.0 || piece.is_pushed;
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

/// Changes to the world since the last step, which may have left sleepers unsupported.
#[derive(Clone, Debug, Default)]
pub(crate) struct Disturbances {
    is_everywhere: bool,
}

impl Disturbances {
    pub fn add_everywhere(&mut self) {
        self.is_everywhere = true;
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
        for index in 0..bodies.len() {
            if let Some(bounds) = take_change(&mut bodies[index]) {
                wake_within(bodies, bounds);
            }
        }
        let is_everywhere = std::mem::take(&mut self.is_everywhere);
        if is_everywhere || !settings.sleep || colliders.iter().any(|collider| collider.is_changed)
        {
            for piece in bodies.iter_mut().flat_map(|body| &mut body.pieces.states) {
                piece.wake();
            }
        }
        constraints::wake_driven_pieces(bodies, body_ids);
        for body in bodies {
            let mask = body.mask();
            for reach in fields.iter().filter_map(|field| field.reach(mask)) {
                wake_within(std::slice::from_mut(body), reach);
            }
        }
    }
}

/// If a body has been changed, forgets its pieces' states, and gives the box that they were in.
fn take_change(body: &mut Body) -> Option<Bounds> {
    if !std::mem::take(&mut body.is_changed) {
        return None;
    }
    let states = body.pieces.states.drain(..);
    let corners = states.flat_map(|piece| [piece.bounds.min, piece.bounds.max]);
    Some(Bounds::around(corners).grown(body.rest.edge))
}

fn wake_within(bodies: &mut [Body], bounds: Bounds) {
    for piece in bodies.iter_mut().flat_map(|body| &mut body.pieces.states) {
        if piece.bounds.meets(bounds) {
            piece.wake();
        }
    }
}

/// How many tets the bodies that are not wholly asleep have.
pub(crate) fn awake_tets(bodies: &[Body]) -> usize {
    let awake = bodies
        .iter()
        .filter(|body| !body.is_asleep() || !body.pieces.is_measured());
    awake.map(|body| body.mesh.tet_count()).sum()
}
