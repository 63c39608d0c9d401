//! One frame: hand the bodies to the solver, then do what is done once a frame for each piece.

use glam::DVec3;
use rayon::prelude::*;

use super::contact::{self, ContactMemory, Extent, Member, Touch};
use super::footing::{Mover, settle};
use super::rigid::{Moments, RigidMotion};
use super::solver::{Launch, Simd, Substeps};
use super::{Body, Collider, FRAME, Material, NoiseField};
use crate::mesh::Bounds;
use crate::surface::Aabb;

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

/// All in a world besides its bodies.
pub(crate) struct Surroundings<'a> {
    pub colliders: Vec<&'a mut Collider>,
    pub fields: Vec<&'a NoiseField>,
    pub memory: &'a mut ContactMemory,
}

/// What is known of one piece during a frame.
struct Tally {
    start: Moments,
    end: Moments,
    /// The particles on the floor, weighed by its impulse.
    patch: Moments,
    pinned_mass: f64,
    grabbed: bool,
    /// Whether a field or a contact acted on it.
    pushed: bool,
    bounds: Bounds,
    velocities: Aabb,
    damped_momentum: DVec3,
}

impl Tally {
    fn near(origin: DVec3) -> Self {
        let empty = Moments::about(origin);
        Self {
            start: empty,
            end: empty,
            patch: empty,
            pinned_mass: 0.0,
            grabbed: false,
            pushed: false,
            bounds: Bounds::around([]),
            velocities: Aabb::EMPTY,
            damped_momentum: DVec3::ZERO,
        }
    }

    /// How far to raise it out of the floor. That gives it no velocity, so it is never thrown.
    fn lift(&self, ground: Option<f64>) -> f64 {
        let depth = ground.map_or(0.0, |ground| ground - self.bounds.min.y);
        if self.pinned_mass == 0.0 && depth > FLOOR_SLOP { depth.min(LIFT_STRIDE + LIFT_SHARE * depth) } else { 0.0 }
    }

    /// The rigid motion that it should end the frame with, before the losses at its contacts with others.
    fn due_motion(&self, material: &Material, friction: f64) -> Mover {
        let mut movers = [Mover::free(&self.end), Mover::driven(RigidMotion::steady(DVec3::ZERO))];
        if self.pinned_mass > 0.0 || self.grabbed {
            return Mover::driven(self.end.motion());
        } else if self.patch.mass > 0.0 {
            settle(&mut movers, &self.patch, DVec3::Y, material.damping, friction);
        } else if !self.pushed {
            // Implicit substeps lose spin, and a piece that nothing touched gets it back.
            let kept = self.start.angular_momentum() * (-material.drag * FRAME).exp();
            movers[0].motion.spin = self.end.inverse_inertia() * kept;
        }
        movers[0]
    }
}

pub(crate) fn step(bodies: &mut [&mut Body], surroundings: Surroundings, conditions: &Conditions) {
    let Surroundings { mut colliders, fields, memory } = surroundings;
    let mut pieces: Vec<_> = bodies.par_iter_mut().map(|body| body.begin_frame(conditions, &fields)).collect();
    let substeps = Substeps {
        count: conditions.substeps,
        dt: (FRAME / f64::from(conditions.substeps)) as f32,
        gravity: conditions.gravity.as_vec3a(),
        friction: conditions.friction as f32,
        simd: conditions.simd,
    };
    let obstacles: Vec<&Collider> = colliders.iter().map(|collider| &**collider).collect();
    let touches = contact::run(bodies, &obstacles, &extents(&pieces, &obstacles), memory, &substeps);
    for member in touches.iter().filter(|touch| touch.pressure.impulse != DVec3::ZERO).flat_map(|touch| touch.members) {
        if let Member::Piece { body, piece } = member {
            pieces[body][piece].pushed = true;
        }
    }

    let end = |(body, pieces): (&mut &mut Body, &mut Vec<Tally>)| body.take_outcomes(pieces, conditions);
    let mut movers: Vec<_> = bodies.par_iter_mut().zip(&mut pieces).map(end).collect();
    colliders.iter_mut().for_each(|collider| collider.force = DVec3::ZERO);
    for touch in &touches {
        let impulse = touch.pressure.impulse + settle_touch(touch, bodies, &colliders, &mut movers).unwrap_or_default();
        if let (Member::Collider(collider), true) = (touch.members[1], impulse.is_finite()) {
            colliders[collider].force -= impulse / FRAME;
        }
    }
    colliders.iter_mut().for_each(|collider| collider.set_pose(collider.target, collider.rotation()));
    bodies.par_iter_mut().zip(pieces).zip(movers).for_each(|((body, mut pieces), movers)| {
        movers.into_iter().for_each(|movers| body.end_frame(&mut pieces, &movers, conditions.substeps));
    });
}

fn extents(pieces: &[Vec<Tally>], colliders: &[&Collider]) -> Vec<Extent> {
    let flesh = pieces.iter().enumerate().flat_map(|(body, pieces)| {
        pieces
            .iter()
            .enumerate()
            .map(move |(piece, tally)| (Member::Piece { body, piece }, tally.bounds, tally.velocities))
    });
    let rigid = colliders
        .iter()
        .enumerate()
        .map(|(i, collider)| (Member::Collider(i), collider.bounds(), Aabb::around([collider.velocity().as_vec3a()])));
    flesh.chain(rigid).map(|(member, bounds, velocities)| Extent { member, bounds, velocities }).collect()
}

/// Gives the impulse that damping adds to the first of two that touch.
fn settle_touch(
    touch: &Touch,
    bodies: &[&mut Body],
    colliders: &[&mut Collider],
    movers: &mut [Option<Vec<Mover>>],
) -> Option<DVec3> {
    let up =
        touch.pressure.support.try_normalize().filter(|_| touch.is_current && touch.members[0] != touch.members[1])?;
    let [ours, theirs] = touch.members.map(|member| match member {
        Member::Piece { body, piece } => Some((movers[body].as_ref()?[piece], bodies[body].material().damping)),
        Member::Collider(collider) => Some((Mover::driven(RigidMotion::steady(colliders[collider].velocity())), 0.0)),
    });
    let (mut both, damping) = ([ours?.0, theirs?.0], ours?.1.max(theirs?.1));
    let impulse = settle(&mut both, &touch.pressure.patch, up, damping, touch.friction);
    for (member, mover) in touch.members.into_iter().zip(both) {
        if let Member::Piece { body, piece } = member {
            movers[body].as_mut()?[piece] = mover;
        }
    }
    Some(impulse)
}

impl Body {
    /// The substeps a frame that this mesh and material need, before any limit.
    pub(crate) fn wanted_substeps(&self) -> f64 {
        self.solver.wanted_substeps() * (MAX_REFINEMENT / self.refinement).min(1.0)
    }

    fn begin_frame(&mut self, conditions: &Conditions, fields: &[&NoiseField]) -> Vec<Tally> {
        self.tighten_straps(conditions.substeps);
        let Self { mesh, positions, velocities, masses, pieces: labels, pins, grabs, solver, .. } = self;
        let mut pieces: Vec<_> = labels.first_particles().iter().map(|&p| Tally::near(positions[p])).collect();
        for p in mesh.particles() {
            let piece = &mut pieces[labels.of_particle(p)];
            piece.start.add(masses[p], positions[p], velocities[p]);
            piece.bounds = Bounds { min: piece.bounds.min.min(positions[p]), max: piece.bounds.max.max(positions[p]) };
            piece.velocities = piece.velocities.with(Aabb::around([velocities[p].as_vec3a()]));
            piece.pinned_mass += if pins.holds(p) { masses[p] } else { 0.0 };
        }

        for (&id, pin) in &mut pins.all {
            pin.force = DVec3::ZERO;
            let velocity = (pin.next_offset - pin.offset) / FRAME;
            for &p in pin.particles.iter().filter(|&&p| pins.holders[p] == Some(id)) {
                pin.force += masses[p] * (conditions.gravity - (velocity - velocities[p]) / FRAME);
                velocities[p] = velocity;
                let piece = &mut pieces[labels.of_particle(p)];
                piece.velocities = piece.velocities.with(Aabb::around([velocity.as_vec3a()]));
            }
        }

        let fields: Vec<_> = fields.iter().filter(|field| field.noise().mask & self.mask != 0).collect();
        solver.begin_frame(positions, self.materials.base.drag);
        for p in mesh.particles() {
            let height = conditions.ground.map_or(f64::INFINITY, |ground| positions[p].y - ground);
            // What is under the floor sinks no further, unless it hangs there from a pin.
            let hangs = height < -FLOOR_SLOP && pieces[labels.of_particle(p)].pinned_mass > 0.0;
            let clearance = if hangs { f64::INFINITY } else { height.max(0.0) };
            let inverse_mass = if pins.holds(p) { 0.0 } else { masses[p].recip() };
            let push: DVec3 = fields.iter().map(|field| field.push(positions[p])).sum();
            pieces[labels.of_particle(p)].pushed |= push != DVec3::ZERO;
            let acceleration = conditions.gravity + push;
            solver.launch(p, Launch { velocity: velocities[p], acceleration, inverse_mass, clearance });
        }

        let load = |p| {
            let piece = &mut pieces[labels.of_particle(p)];
            piece.grabbed = true;
            piece.start.mass
        };
        grabs.advance(positions, masses, load, |spring| solver.add_spring(spring));
        pieces
    }

    fn end_frame(&mut self, pieces: &mut [Tally], movers: &[Mover], substeps: u32) {
        self.damp(pieces, movers);
        for (&id, pin) in &mut self.pins.all {
            pin.offset = pin.next_offset;
            for &p in pin.particles.iter().filter(|&&p| self.pins.holders[p] == Some(id)) {
                // Damping is internal, so the momentum that it took went to the pins.
                let piece = &pieces[self.pieces.of_particle(p)];
                let damped = piece.damped_momentum * self.masses[p] / piece.pinned_mass;
                pin.force += self.solver.summed_force(p) / f64::from(substeps) + damped / FRAME;
            }
        }
    }

    /// Gives each piece's rigid motion.
    fn take_outcomes(&mut self, pieces: &mut [Tally], conditions: &Conditions) -> Option<Vec<Mover>> {
        // Input wild enough to overflow costs the body its motion, not its shape.
        if !self.mesh.particles().all(|p| self.solver.outcome(p).is_finite()) {
            self.velocities.fill(DVec3::ZERO);
            return None;
        }
        let Self { mesh, positions, velocities, masses, pins, .. } = self;
        for p in mesh.particles() {
            let (piece, outcome) = (&mut pieces[self.pieces.of_particle(p)], self.solver.outcome(p));
            if let Some(pin) = pins.holder(p).and_then(|id| pins.all.get(&id)) {
                positions[p] += pin.next_offset - pin.offset;
                piece.end.add(masses[p] * PINNED_WEIGHT, positions[p], velocities[p]);
                continue;
            }
            positions[p] += outcome.displacement + DVec3::Y * piece.lift(conditions.ground);
            velocities[p] = outcome.velocity;
            piece.end.add(masses[p], positions[p], velocities[p]);
            if outcome.floor_push > 0.0 {
                piece.patch.add(masses[p] * outcome.floor_push, positions[p], velocities[p]);
            }
        }
        Some(pieces.iter().map(|piece| piece.due_motion(&self.materials.base, conditions.friction)).collect())
    }

    /// Splits velocities into each piece's rigid motion and a wobble, and corrects both.
    fn damp(&mut self, pieces: &mut [Tally], movers: &[Mover]) {
        let material = self.materials.base;
        let motions: Vec<_> =
            pieces.iter().zip(movers).map(|(piece, mover)| [piece.end.motion(), mover.motion]).collect();
        for p in self.mesh.particles().filter(|&p| !self.pins.holds(p)) {
            let (piece, position) = (self.pieces.of_particle(p), self.positions[p]);
            let [found, due] = &motions[piece];
            let wobble = self.velocities[p] - found.velocity_at(position);
            self.velocities[p] = due.velocity_at(position) + wobble * (1.0 - material.damping);
            pieces[piece].damped_momentum += wobble * material.damping * self.masses[p];
        }
    }
}
