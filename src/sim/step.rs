//! One frame: hand the bodies to the solver, then do what is done once a frame for each piece.

use glam::DVec3;
use rayon::prelude::*;

use super::rigid::{Moments, RigidMotion};
use super::solver::{self, Launch, Simd, Substeps};
use super::{Body, FRAME, Material, footing};

/// In the fit of a rigid motion, a pinned particle weighs this much more than it does. The fit is
/// then a motion that the pins allow: none for a clamp, a swing for a hinge.
const PINNED_WEIGHT: f64 = 1e6;
/// A piece that is under the floor rises by this share of its depth each frame, and by this much.
const LIFT_SHARE: f64 = 0.08;
const LIFT_STRIDE: f64 = 0.002;
/// Cuts raise the automatic substeps by at most this factor. They make more tets too, and a frame
/// that cost ever more on both counts would soon not be real time.
const MAX_REFINEMENT: f64 = 2.0;
/// A particle this little under the floor is on it.
const FLOOR_SLOP: f64 = 1e-5;

/// What the world imposes on every body for one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conditions {
    pub gravity: DVec3,
    pub ground: Option<f64>,
    pub friction: f64,
    pub substeps: u32,
    pub simd: Simd,
}

/// What is known of one piece during a frame.
struct Tally {
    start: Moments,
    end: Moments,
    /// The particles on the floor, weighed by its impulse.
    patch: Moments,
    pinned_mass: f64,
    grabbed: bool,
    lowest: f64,
    damped_momentum: DVec3,
}

impl Tally {
    fn near(origin: DVec3) -> Self {
        let empty = Moments::about(origin);
        let (lowest, damped_momentum) = (f64::INFINITY, DVec3::ZERO);
        Self { start: empty, end: empty, patch: empty, pinned_mass: 0.0, grabbed: false, lowest, damped_momentum }
    }

    /// How far to raise it out of the floor. That gives it no velocity, so it is never thrown.
    fn lift(&self, ground: Option<f64>) -> f64 {
        let depth = ground.map_or(0.0, |ground| ground - self.lowest);
        if self.pinned_mass == 0.0 && depth > FLOOR_SLOP { depth.min(LIFT_STRIDE + LIFT_SHARE * depth) } else { 0.0 }
    }

    /// The rigid motion that it should end the frame with.
    fn due_motion(&self, material: &Material, friction: f64) -> RigidMotion {
        if self.pinned_mass > 0.0 || self.grabbed {
            self.end.motion()
        } else if self.patch.mass > 0.0 {
            footing::settled(&self.end, &self.patch, material.damping, friction)
        } else {
            // Implicit substeps lose spin, and a piece that nothing touched gets it back.
            let kept = self.start.angular_momentum() * (-material.drag * FRAME).exp();
            RigidMotion { spin: self.end.inverse_inertia() * kept, ..self.end.motion() }
        }
    }
}

pub(crate) fn step(bodies: &mut [&mut Body], conditions: &Conditions) {
    let pieces: Vec<_> = bodies.par_iter_mut().map(|body| body.begin_frame(conditions)).collect();
    let substeps = Substeps {
        count: conditions.substeps,
        dt: (FRAME / f64::from(conditions.substeps)) as f32,
        gravity: conditions.gravity.as_vec3a(),
        friction: conditions.friction as f32,
        simd: conditions.simd,
    };
    solver::run(&bodies.iter().map(|body| &body.solver).collect::<Vec<_>>(), &substeps);
    bodies.par_iter_mut().zip(pieces).for_each(|(body, mut pieces)| body.end_frame(&mut pieces, conditions));
}

impl Body {
    /// The substeps a frame that this mesh and material need, before any limit.
    pub(crate) fn wanted_substeps(&self) -> f64 {
        self.solver.wanted_substeps() * (MAX_REFINEMENT / self.refinement).min(1.0)
    }

    fn begin_frame(&mut self, conditions: &Conditions) -> Vec<Tally> {
        let Self { mesh, positions, velocities, masses, pieces: labels, pins, grabs, solver, .. } = self;
        let mut pieces: Vec<_> = labels.first_particles().iter().map(|&p| Tally::near(positions[p])).collect();
        for p in mesh.particles() {
            let piece = &mut pieces[labels.of_particle(p)];
            piece.start.add(masses[p], positions[p], velocities[p]);
            piece.lowest = piece.lowest.min(positions[p].y);
            piece.pinned_mass += if pins.holds(p) { masses[p] } else { 0.0 };
        }

        for (&id, pin) in &mut pins.all {
            pin.force = DVec3::ZERO;
            let velocity = (pin.next_offset - pin.offset) / FRAME;
            for &p in pin.particles.iter().filter(|&&p| pins.holders[p] == Some(id)) {
                pin.force += masses[p] * (conditions.gravity - (velocity - velocities[p]) / FRAME);
                velocities[p] = velocity;
            }
        }

        solver.begin_frame(positions, self.materials.base.drag);
        for p in mesh.particles() {
            let height = conditions.ground.map_or(f64::INFINITY, |ground| positions[p].y - ground);
            // What is under the floor sinks no further, unless it hangs there from a pin.
            let hangs = height < -FLOOR_SLOP && pieces[labels.of_particle(p)].pinned_mass > 0.0;
            let clearance = if hangs { f64::INFINITY } else { height.max(0.0) };
            let inverse_mass = if pins.holds(p) { 0.0 } else { masses[p].recip() };
            solver.launch(p, Launch { velocity: velocities[p], inverse_mass, clearance });
        }

        let load = |p| {
            let piece = &mut pieces[labels.of_particle(p)];
            piece.grabbed = true;
            piece.start.mass
        };
        grabs.advance(positions, masses, load, |spring| solver.add_spring(spring));
        pieces
    }

    fn end_frame(&mut self, pieces: &mut [Tally], conditions: &Conditions) {
        // Input wild enough to overflow costs the body its motion, not its shape.
        if !self.mesh.particles().all(|p| self.solver.outcome(p).is_finite()) {
            self.velocities.fill(DVec3::ZERO);
            return;
        }
        self.take_outcomes(pieces, conditions.ground);
        self.damp(pieces, conditions.friction);
        for (&id, pin) in &mut self.pins.all {
            pin.offset = pin.next_offset;
            for &p in pin.particles.iter().filter(|&&p| self.pins.holders[p] == Some(id)) {
                // Damping is internal, so the momentum that it took went to the pins.
                let piece = &pieces[self.pieces.of_particle(p)];
                let damped = piece.damped_momentum * self.masses[p] / piece.pinned_mass;
                pin.force += self.solver.summed_force(p) / f64::from(conditions.substeps) + damped / FRAME;
            }
        }
    }

    fn take_outcomes(&mut self, pieces: &mut [Tally], ground: Option<f64>) {
        let Self { mesh, positions, velocities, masses, pins, .. } = self;
        for p in mesh.particles() {
            let (piece, outcome) = (&mut pieces[self.pieces.of_particle(p)], self.solver.outcome(p));
            if let Some(pin) = pins.holder(p).and_then(|id| pins.all.get(&id)) {
                positions[p] += pin.next_offset - pin.offset;
                piece.end.add(masses[p] * PINNED_WEIGHT, positions[p], velocities[p]);
                continue;
            }
            positions[p] += outcome.displacement + DVec3::Y * piece.lift(ground);
            velocities[p] = outcome.velocity;
            piece.end.add(masses[p], positions[p], velocities[p]);
            if outcome.floor_push > 0.0 {
                piece.patch.add(masses[p] * outcome.floor_push, positions[p], velocities[p]);
            }
        }
    }

    /// Splits velocities into each piece's rigid motion and a wobble, and corrects both.
    fn damp(&mut self, pieces: &mut [Tally], friction: f64) {
        let material = self.materials.base;
        let motions: Vec<_> =
            pieces.iter().map(|piece| [piece.end.motion(), piece.due_motion(&material, friction)]).collect();
        for p in self.mesh.particles().filter(|&p| !self.pins.holds(p)) {
            let (piece, position) = (self.pieces.of_particle(p), self.positions[p]);
            let [found, due] = &motions[piece];
            let wobble = self.velocities[p] - found.velocity_at(position);
            self.velocities[p] = due.velocity_at(position) + wobble * (1.0 - material.damping);
            pieces[piece].damped_momentum += wobble * material.damping * self.masses[p];
        }
    }
}
