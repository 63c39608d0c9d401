//! One body's part in a frame: handing its particles to the solver, and taking them back.

use glam::{DVec3, Vec3};

use super::solver::Launch;
use super::step::Conditions;
use super::tally::{FLOOR_SLOP, Tally};
use super::{Body, FRAME, NoiseField};
use crate::mesh::{Bounds, ParticleId, Revision};
use crate::surface::Aabb;

/// In the fit of a rigid motion, a pinned particle weighs this much more than it does. The fit is
/// then a motion that the pins allow: none for a clamp, a swing for a hinge.
const PINNED_WEIGHT: f64 = 1e6;
/// Cuts raise the automatic substeps by at most this factor. They make more tets too, and a frame
/// that cost ever more on both counts would soon not be real time.
const MAX_REFINEMENT: f64 = 2.0;

impl Body {
    /// The substeps a frame that this mesh and material need, before any limit.
    pub(crate) fn wanted_substeps(&self) -> f64 {
        self.solver.wanted_substeps() * (MAX_REFINEMENT / self.refinement).min(1.0)
    }

    /// Measures the pieces that are awake.
    pub(super) fn survey(&mut self) {
        if self.is_asleep() && self.tallies.len() == self.pieces.count() {
            return;
        }
        let Self {
            mesh,
            positions,
            velocities,
            masses,
            pieces,
            pins,
            tallies,
            ..
        } = self;
        tallies.resize(pieces.count(), Tally::near(DVec3::ZERO, 0));
        for (tally, &first) in tallies
            .iter_mut()
            .zip(pieces.first_particles())
            .filter(|(tally, _)| !tally.is_asleep)
        {
            *tally = Tally::near(positions[first], tally.still_frames);
        }
        for p in mesh.particles() {
            let (piece, position) = (&mut tallies[pieces.of_particle(p)], positions[p]);
            if !piece.is_asleep {
                piece.start.add_momentum(masses[p], position, velocities[p]);
                piece.bounds = Bounds {
                    min: piece.bounds.min.min(position),
                    max: piece.bounds.max.max(position),
                };
                piece.velocities = piece
                    .velocities
                    .with(Aabb::around([velocities[p].as_vec3a()]));
                piece.pinned_mass += if pins.holds(p) { masses[p] } else { 0.0 };
            }
        }
        for pin in pins.all.values() {
            let velocity = Aabb::around([pin.velocity().as_vec3a()]);
            for piece in pin.particles.iter().map(|&p| pieces.of_particle(p)) {
                tallies[piece].velocities = tallies[piece].velocities.with(velocity);
            }
        }
    }

    pub(super) fn launch(&mut self, conditions: &Conditions, fields: &[NoiseField], substeps: u32) {
        self.tighten_straps(substeps);
        let Self {
            mesh,
            positions,
            velocities,
            masses,
            pieces,
            pins,
            grabs,
            solver,
            tallies,
            mask,
            ..
        } = self;
        let is_awake = |p| mesh.has_particle(p) && !tallies[pieces.of_particle(p)].is_asleep;
        for (&id, pin) in pins
            .all
            .iter_mut()
            .filter(|(_, pin)| pin.particles.first().is_none_or(|&p| is_awake(p)))
        {
            let (mut force, velocity) = (DVec3::ZERO, pin.velocity());
            for &p in pin
                .particles
                .iter()
                .filter(|&&p| pins.holders[p] == Some(id))
            {
                force += masses[p] * (conditions.gravity - (velocity - velocities[p]) / FRAME);
                velocities[p] = velocity;
            }
            pin.force = force;
        }

        let (load, springs) = (
            |p| tallies[pieces.of_particle(p)].start.mass,
            solver.springs(),
        );
        grabs.advance(positions, masses, load, |spring| springs.push(spring));
        let launch = |p: ParticleId| {
            let height = conditions
                .ground
                .map_or(f64::INFINITY, |ground| positions[p].y - ground);
            // What is under the floor sinks no further, unless it hangs there from a pin.
            let hangs = height < -FLOOR_SLOP
                && mesh.has_particle(p)
                && tallies[pieces.of_particle(p)].pinned_mass > 0.0;
            let pushes = fields
                .iter()
                .filter(|field| field.acts_on(*mask))
                .map(|field| field.push(positions[p]));
            Launch {
                velocity: velocities[p],
                acceleration: conditions.gravity + pushes.sum::<DVec3>(),
                inverse_mass: if is_awake(p) && !pins.holds(p) {
                    masses[p].recip()
                } else {
                    0.0
                },
                clearance: if hangs {
                    f64::INFINITY
                } else {
                    height.max(0.0)
                },
            }
        };
        solver.launch(
            positions,
            (self.materials.base.drag, conditions.simd),
            is_awake,
            launch,
        );

        grabs
            .particles()
            .for_each(|p| tallies[pieces.of_particle(p)].grabbed = true);
        for reach in fields.iter().filter_map(|field| field.reach(*mask)) {
            tallies
                .iter_mut()
                .for_each(|piece| piece.pushed |= reach.meets(piece.bounds));
        }
    }

    /// Finds each piece's rigid motion.
    pub(super) fn take_outcomes(&mut self, conditions: &Conditions) {
        let Self {
            mesh,
            positions,
            velocities,
            masses,
            pieces,
            pins,
            solver,
            tallies,
            strays,
            ..
        } = self;
        // Input wild enough to overflow costs the body its motion, not its shape.
        if !mesh
            .particles()
            .all(|p| solver.is_finite(p) || tallies[pieces.of_particle(p)].is_asleep)
        {
            return velocities.fill(DVec3::ZERO);
        }
        strays.resize(positions.len(), Vec3::ZERO);
        for p in mesh.particles() {
            let (piece, outcome) = (&mut tallies[pieces.of_particle(p)], solver.outcome(p));
            if piece.is_asleep {
                continue;
            } else if let Some(pin) = pins.holder(p).and_then(|id| pins.all.get(&id)) {
                positions[p] += pin.next_offset - pin.offset;
                piece
                    .end
                    .add(masses[p] * PINNED_WEIGHT, positions[p], velocities[p]);
                continue;
            }
            let stride = outcome.displacement + DVec3::Y * piece.lift(conditions.ground);
            (positions[p], velocities[p]) = (positions[p] + stride, outcome.velocity);
            strays[p] = stride.as_vec3()
                + if piece.begins_watch() {
                    Vec3::ZERO
                } else {
                    strays[p]
                };
            piece.strayed = piece.strayed.max(strays[p].length_squared());
            piece.end.add(masses[p], positions[p], velocities[p]);
            if outcome.floor_push > 0.0 {
                piece
                    .patch
                    .add(masses[p] * outcome.floor_push, positions[p], velocities[p]);
            }
        }
        for piece in tallies.iter_mut().filter(|piece| !piece.is_asleep) {
            (piece.found, piece.due) = (
                piece.end.motion(),
                Some(piece.due_motion(&self.materials.base, conditions.friction)),
            );
            piece.count_stillness(self.grain.size);
        }
        self.pose = Revision::next();
    }

    /// Splits velocities into each piece's rigid motion and a wobble, and corrects both.
    pub(super) fn end_frame(&mut self, substeps: u32) {
        let Self {
            mesh,
            positions,
            velocities,
            masses,
            pieces,
            pins,
            solver,
            tallies,
            ..
        } = self;
        let damping = self.materials.base.damping;
        for p in mesh.particles().filter(|&p| !pins.holds(p)) {
            let piece = &mut tallies[pieces.of_particle(p)];
            if let Some(due) = &piece.due {
                let wobble = velocities[p] - piece.found.velocity_at(positions[p]);
                velocities[p] = due.motion.velocity_at(positions[p]) + wobble * (1.0 - damping);
                piece.damped_momentum += wobble * damping * masses[p];
            }
        }
        let has_moved = |p| tallies[pieces.of_particle(p)].due.is_some();
        for (&id, pin) in pins
            .all
            .iter_mut()
            .filter(|(_, pin)| pin.particles.first().is_none_or(|&p| has_moved(p)))
        {
            pin.offset = pin.next_offset;
            for &p in pin
                .particles
                .iter()
                .filter(|&&p| pins.holders[p] == Some(id))
            {
                // Damping is internal, so the momentum that it took went to the pins.
                let piece = &tallies[pieces.of_particle(p)];
                let damped = piece.damped_momentum * masses[p] / piece.pinned_mass;
                pin.force += solver.summed_force(p) / f64::from(substeps) + damped / FRAME;
            }
        }
    }
}
