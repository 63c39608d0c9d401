//! Sleep: pieces that have been still for a while are left out of the frame.
//!
//! Pieces whose boxes meet, or that share a pin or a strap, are an island, which sleeps only as a whole. So a
//! sleeper is never touched, and one rule both puts pieces to sleep and wakes them.

use glam::DVec3;

use super::contact::{Member, Nearness};
use super::reuse::refill;
use super::tally::Tally;
use super::{Body, Collider, FRAME, NoiseField};
use crate::mesh::{Bounds, DisjointSets, Revision};

/// A piece is still once no particle has strayed by more than this share of its body's size in so many frames.
const STILL_FRAMES: u32 = 30;
const STRAY: f64 = 2e-4;
/// What nothing holds must be this many times stiller, or it would lose its momentum.
const ADRIFT: f64 = 100.0;

#[derive(Default)]
pub(super) struct Islands {
    sets: DisjointSets,
    /// For each island's root: whether any of it is not still.
    is_lively: Vec<bool>,
}

impl Member {
    pub(super) fn sleeps(self, bodies: &[Body]) -> bool {
        let Self::Piece { body, piece } = self else {
            return false;
        };
        bodies
            .get(body)
            .and_then(|body| body.tallies.get(piece))
            .is_some_and(|tally| tally.is_asleep)
    }
}

/// Wakes what rested on the bodies that have been edited, as they were.
pub(super) fn spread_stirs(bodies: &mut [Body]) {
    for stirred in 0..bodies.len() {
        if std::mem::take(&mut bodies[stirred].is_stirred) {
            let corners = bodies[stirred]
                .tallies
                .drain(..)
                .flat_map(|tally| [tally.bounds.min, tally.bounds.max]);
            let reach = Bounds::around(corners).grown(bodies[stirred].grain.edge);
            let tallies = bodies.iter_mut().flat_map(|body| &mut body.tallies);
            tallies
                .filter(|tally| tally.bounds.meets(reach))
                .for_each(Tally::disturb);
        }
    }
}

impl Islands {
    /// Settles who sleeps in this frame, and drops their pairs.
    pub fn settle(&mut self, bodies: &mut [Body], colliders: &[Collider], near: &mut Nearness) {
        let (Self { sets, is_lively }, extents) = (self, &near.extents);
        sets.reset(extents.len());
        near.pairs
            .iter()
            .filter(|pair| extents[pair[1]].edge.is_some())
            .for_each(|&pair| sets.join(pair));
        let mut first = 0;
        for body in &*bodies {
            for pin in body.pins.all.values().filter(|_| body.tallies.len() > 1) {
                let pieces = || pin.particles.iter().map(|&p| first + body.piece_of(p));
                pieces()
                    .zip(pieces().skip(1))
                    .for_each(|(a, b)| sets.join([a, b]));
            }
            (1..body.tallies.len())
                .filter(|_| body.has_taut_straps())
                .for_each(|piece| sets.join([first, first + piece]));
            first += body.tallies.len();
        }

        refill(is_lively, extents.iter().map(|_| false));
        for (i, tally) in bodies.iter().flat_map(|body| &body.tallies).enumerate() {
            is_lively[sets.root(i)] |= !tally.is_still();
        }
        for &[piece, other] in &near.pairs {
            let is_moving = matches!(extents[other].member, Member::Collider(i) if colliders[i].velocity() != DVec3::ZERO);
            is_lively[sets.root(piece)] |= is_moving;
        }
        let mut sleeps = (0..extents.len()).map(|i| !is_lively[sets.root(i)]);
        bodies
            .iter_mut()
            .for_each(|body| body.set_asleep(&mut sleeps));
        near.pairs
            .retain(|pair| !extents[pair[0]].member.sleeps(bodies));
    }
}

impl Tally {
    pub fn is_still(&self) -> bool {
        self.still_frames >= STILL_FRAMES
    }

    pub fn disturb(&mut self) {
        (self.still_frames, self.is_asleep) = (0, false);
    }

    /// Whether straying is to be measured afresh from this frame.
    pub fn begins_watch(&self) -> bool {
        self.still_frames.is_multiple_of(STILL_FRAMES)
    }

    pub fn count_stillness(&mut self, body_size: f64) {
        let (motion, limit) = (self.end.motion(), STRAY * body_size);
        let speed = motion.velocity.length() + motion.spin.length() * self.bounds.size().length();
        let is_held = self.pinned_mass > 0.0 || self.patch.mass > 0.0 || self.pushed;
        let is_still = f64::from(self.strayed).sqrt() <= limit
            && (is_held || speed * FRAME * f64::from(STILL_FRAMES) * ADRIFT <= limit);
        self.still_frames = if is_still {
            self.still_frames.wrapping_add(1)
        } else {
            0
        };
    }
}

impl Body {
    /// Whether all its pieces are asleep. They wake when they are touched, cut, grabbed, moved or pushed by a field.
    pub fn is_asleep(&self) -> bool {
        !self.is_stirred && self.tallies.iter().all(|tally| tally.is_asleep)
    }

    /// After any change from outside a step.
    pub(crate) fn stir(&mut self) {
        (self.is_stirred, self.pose) = (true, Revision::next());
    }

    /// Equal only while it has not moved.
    pub(crate) fn pose(&self) -> Revision {
        self.pose
    }

    /// Wakes the pieces that something is about to act on.
    pub(super) fn rouse(&mut self, fields: &[NoiseField]) {
        let is_closing = self.has_closing_straps();
        let Self {
            pins,
            grabs,
            pieces,
            tallies,
            mask,
            ..
        } = self;
        let moved = pins
            .all
            .values()
            .filter(|pin| pin.next_offset != pin.offset)
            .flat_map(|pin| &pin.particles);
        for particle in moved.copied().chain(grabs.particles()) {
            tallies
                .get_mut(pieces.of_particle(particle))
                .into_iter()
                .for_each(Tally::disturb);
        }
        let boxes = || fields.iter().filter_map(|field| field.reach(*mask));
        tallies
            .iter_mut()
            .filter(|tally| is_closing || boxes().any(|reach| reach.meets(tally.bounds)))
            .for_each(Tally::disturb);
    }

    fn set_asleep(&mut self, sleeps: &mut impl Iterator<Item = bool>) {
        let mut any_dozed = false;
        for (tally, sleeps) in self.tallies.iter_mut().zip(sleeps) {
            any_dozed |= sleeps && !tally.is_asleep;
            tally.is_asleep = sleeps;
            if sleeps {
                tally.halt();
            }
        }
        for p in self.mesh.particles().take_while(|_| any_dozed) {
            if self.tallies[self.pieces.of_particle(p)].is_asleep {
                self.velocities[p] = DVec3::ZERO;
            }
        }
    }
}
