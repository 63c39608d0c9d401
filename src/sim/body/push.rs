//! Sending apart the pieces that a blade has just parted.

use glam::DVec3;

use super::state::Body;
use crate::sim::rigid::Moments;

/// Sums over the particles of one piece.
struct PieceSums {
    moments: Moments,
    is_held: bool,
}

impl Body {
    /// Gives the parts of each piece that the last edit divided this speed against each other, along the
    /// cut's normal. Momentum is kept, unless a pin holds one side.
    pub(crate) fn push_apart(&mut self, normal: DVec3, speed: f64) {
        let Some(edit) = self
            .edits
            .log
            .last()
            .filter(|edit| !edit.new_pieces.is_empty())
        else {
            return;
        };
        // Sum each piece, and each whole: a piece as it was before the edit.
        let mut pieces: Vec<_> = edit.origins.iter().map(|_| PieceSums::new()).collect();
        let whole_count = edit.origins.iter().max().map_or(0, |last| last + 1);
        let mut wholes: Vec<_> = (0..whole_count).map(|_| PieceSums::new()).collect();
        for particle in self.mesh.particles() {
            let piece = self.piece_of(particle);
            for sums in [&mut pieces[piece], &mut wholes[edit.origins[piece]]] {
                sums.moments.add(
                    self.masses()[particle],
                    self.positions()[particle],
                    DVec3::ZERO,
                );
                sums.is_held |= self.particles.is_held(particle);
            }
        }

        let is_ahead = |piece: usize| {
            let offset =
                pieces[piece].moments.center() - wholes[edit.origins[piece]].moments.center();
            offset.dot(normal) > 0.0
        };
        let push_of = |piece: usize| {
            let parts = (0..pieces.len()).filter(|&part| edit.origins[part] == edit.origins[piece]);
            let opposite = parts.filter(|&part| is_ahead(part) != is_ahead(piece));
            let opposite_mass: f64 = opposite.map(|part| pieces[part].moments.mass).sum();
            let whole = &wholes[edit.origins[piece]];
            let share = match (pieces[piece].is_held, whole.is_held) {
                (true, _) => 0.0,
                (false, true) => 1.0,
                (false, false) => opposite_mass / whole.moments.mass,
            };
            let signed_share = if is_ahead(piece) { share } else { -share };
            normal * speed * signed_share
        };
        let pushes: Vec<_> = (0..pieces.len()).map(push_of).collect();
        for particle in self.mesh.particles() {
            self.particles.velocities[particle] += pushes[self.pieces.labels.of_particle(particle)];
        }
    }
}

impl PieceSums {
    fn new() -> Self {
        Self {
            moments: Moments::about(DVec3::ZERO),
            is_held: false,
        }
    }
}
