//! Noticing when a body's pieces fall asleep, wake, or first press on something.

use super::events::{Contact, ContactPartner, EventKind};
use crate::mesh::ParticleId;
use crate::sim::{Body, BodyId, Renaming};

/// In seconds. A resting contact may lift for a step or two, and has not then ended.
const PARTING_TIME: f64 = 0.1;

/// What was last known of one body's pieces. Each is named by its first particle.
#[derive(Clone, Debug, Default)]
pub(super) struct Watch {
    /// Sorted.
    sleepers: Vec<ParticleId>,
    /// Sorted by their keys.
    pub contacts: Vec<OngoingContact>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct OngoingContact {
    pub piece: ParticleId,
    pub other: ContactPartner,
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
    pub fn age_contacts(&mut self, body: &Body, time_step: f64) {
        self.contacts.retain_mut(|contact| {
            if !body.mesh().has_particle(contact.piece) {
                return false;
            }
            let has_ended = contact.time_apart > PARTING_TIME;
            if !body.sleeps_at(contact.piece) {
                contact.time_apart += time_step;
            }
            !has_ended
        });
    }

    /// Notes that a piece presses on something in this step, and says whether that is new.
    pub fn note_contact(&mut self, contact: &Contact) -> bool {
        let ongoing = OngoingContact {
            piece: contact.piece,
            other: contact.other,
            time_apart: 0.0,
        };
        let place = self
            .contacts
            .binary_search_by_key(&ongoing.key(), OngoingContact::key);
        match place {
            Ok(place) => self.contacts[place] = ongoing,
            Err(place) => self.contacts.insert(place, ongoing),
        }
        place.is_err()
    }

    /// Follows a piece of the `edited` body that has lost its first particle. This watch is of the `own` body.
    pub fn rename_piece(&mut self, own: BodyId, edited: BodyId, Renaming { old, new }: Renaming) {
        if own == edited {
            let contacts = self.contacts.iter_mut().map(|contact| &mut contact.piece);
            for piece in contacts
                .chain(&mut self.sleepers)
                .filter(|piece| **piece == old)
            {
                *piece = new;
            }
            self.sleepers.sort_unstable();
        }
        for contact in &mut self.contacts {
            if contact.other == ContactPartner::Piece(edited, old) {
                contact.other = ContactPartner::Piece(edited, new);
            }
        }
        self.contacts.sort_unstable_by_key(OngoingContact::key);
    }
}

impl OngoingContact {
    pub fn key(&self) -> (ParticleId, ContactPartner) {
        (self.piece, self.other)
    }
}
