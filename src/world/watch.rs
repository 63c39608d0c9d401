//! Noticing when a body's pieces fall asleep, wake, or first touch something.

use super::events::{Contact, EventKind, Touched};
use crate::mesh::ParticleId;
use crate::sim::Body;

/// In seconds. A resting contact may lift for a step or two, and has not then ended.
const PARTING_TIME: f64 = 0.1;

/// What was last known of one body's pieces. Each is named by its first particle.
#[derive(Clone, Debug, Default)]
pub(super) struct Watch {
    /// Sorted.
    pub sleepers: Vec<ParticleId>,
    /// Sorted by piece, and then by what it touches.
    pub touches: Vec<Touch>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub piece: ParticleId,
    pub other: Touched,
    /// How long the piece has been awake since it last pressed on the other, in seconds.
    pub time_apart: f64,
}

impl Watch {
    /// Tells of the pieces that have woken or fallen asleep since the last call.
    pub fn update_sleepers(&mut self, body: &Body, mut tell: impl FnMut(EventKind)) {
        self.sleepers.retain(|&piece| {
            let exists = body.mesh().has_particle(piece);
            let still_sleeps = exists && body.sleeps_at(piece);
            if exists && !still_sleeps {
                tell(EventKind::Woke(piece));
            }
            still_sleeps
        });
        for &piece in body.first_particles() {
            if body.sleeps_at(piece)
                && let Err(place) = self.sleepers.binary_search(&piece)
            {
                self.sleepers.insert(place, piece);
                tell(EventKind::FellAsleep(piece));
            }
        }
    }

    /// Ages the contacts of the pieces that are awake by a step, and forgets those that have ended.
    pub fn age_touches(&mut self, body: &Body, time_step: f64) {
        self.touches.retain_mut(|touch| {
            if !body.mesh().has_particle(touch.piece) {
                return false;
            }
            let has_ended = touch.time_apart > PARTING_TIME;
            if !body.sleeps_at(touch.piece) {
                touch.time_apart += time_step;
            }
            !has_ended
        });
    }

    /// Notes that a piece presses on something in this step, and says whether that is new.
    pub fn touch(&mut self, contact: &Contact) -> bool {
        let touch = Touch {
            piece: contact.piece,
            other: contact.other,
            time_apart: 0.0,
        };
        let place = self.touches.binary_search_by_key(&touch.key(), Touch::key);
        match place {
            Ok(place) => self.touches[place] = touch,
            Err(place) => self.touches.insert(place, touch),
        }
        place.is_err()
    }
}

impl Touch {
    pub fn key(&self) -> (ParticleId, Touched) {
        (self.piece, self.other)
    }
}
