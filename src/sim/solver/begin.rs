//! The start of a step: measuring the pieces, and handing their particles to the substeps.

use std::sync::Mutex;

use glam::DVec3;
use rayon::prelude::*;

use super::cavities::Cavities;
use super::clusters::Clusters;
use super::integrator::{Integrator, StartState};
use super::needs::plan_subcycles;
use crate::mesh::{Bounds, ParticleId};
use crate::sim::body::Body;
use crate::sim::elements::{Model, Scratch};
use crate::sim::noise::NoiseField;
use crate::sim::parallel::lock;
use crate::sim::particles::Particles;
use crate::sim::piece_state::PieceState;
use crate::sim::rigged::load_springs;
use crate::sim::settings::Settings;
use crate::sim::substep::Substeps;
use crate::surface::Aabb;

/// A particle this little under the floor, in metres, is on it.
pub(super) const FLOOR_SLOP: f64 = 1e-5;

/// Finds the box, the velocities and the momentum of each piece that is awake.
pub(crate) fn measure_pieces(bodies: &mut [Body], settings: &Settings) {
    bodies.par_iter_mut().for_each(|body| {
        if !body.is_asleep() || !body.pieces.is_measured() {
            measure_body(body, settings.time_step);
        }
    });
}

pub(crate) fn measure_body(body: &mut Body, time_step: f64) {
    body.measure_holds();
    let Body {
        mesh,
        particles,
        pieces,
        constraints,
        ..
    } = body;
    if particles.has_insets() {
        particles.measure_ways_to_skin(mesh);
    }
    pieces.states.resize(
        pieces.labels.count(),
        PieceState::unmeasured(DVec3::ZERO, 0),
    );
    for (piece, &first) in pieces
        .states
        .iter_mut()
        .zip(pieces.labels.first_particles())
    {
        if !piece.is_asleep {
            *piece = PieceState::unmeasured(particles.positions[first], piece.still_steps);
        }
    }

    for particle in mesh.particles() {
        let piece = pieces.state_of_mut(particle);
        if piece.is_asleep {
            continue;
        }
        let position = particles.positions[particle];
        let velocity = particles.velocities[particle];
        let mass = particles.masses[particle];
        piece.start.add_momentum(mass, position, velocity);
        piece.bounds = Bounds {
            min: piece.bounds.min.min(position),
            max: piece.bounds.max.max(position),
        };
        piece.lowest = piece.lowest.min(particles.sunk_height(particle));
        piece.velocities = piece.velocities.with(Aabb::around([velocity.as_vec3a()]));
        if particles.is_held(particle) {
            piece.held_mass += mass;
        }
    }

    // A held particle is about to get the velocity of what holds it.
    for (particle, stride) in constraints.held_particles() {
        let velocity = stride.at(particles.positions[particle]) / time_step;
        let velocity = Aabb::around([velocity.as_vec3a()]);
        let piece = pieces.state_of_mut(particle);
        piece.velocities = piece.velocities.with(velocity);
    }
    measure_driven_pieces(body, time_step);
}

/// A particle that a rig holds is about to get nearly the velocity of its goal.
fn measure_driven_pieces(body: &mut Body, time_step: f64) {
    let holds = body.integrator.holds.as_deref().unwrap_or_default();
    let Some(rig) = body
        .rig
        .as_ref()
        .filter(|rig| rig.is_driving() && !holds.is_empty())
    else {
        return;
    };
    for particle in body.mesh.particles() {
        if holds[particle].hold > 0.0 && rig.drives(body.pieces.labels.of_particle(particle)) {
            let velocity = body.particles.rigged[particle].stride / time_step;
            let piece = body.pieces.state_of_mut(particle);
            piece.is_driven = true;
            if !piece.is_asleep {
                piece.velocities = piece.velocities.with(Aabb::around([velocity.as_vec3a()]));
            }
        }
    }
}

/// Readies a body for these substeps, before it is loaded.
pub(crate) fn plan_substeps(body: &mut Body, substeps: Substeps, settings: &Settings) {
    body.integrator.dt = substeps.dt;
    let remainders = &mut body.integrator.particles.remainders;
    remainders.clear();
    if substeps.need_remainders() {
        remainders.resize_with(body.particles.positions.len(), Default::default);
    }
    plan_subcycles(body, substeps, settings);
    lock(&body.integrator.shape_keeping).load(body, substeps.dt);
}

/// Gives the substeps each particle's velocity, inverse mass and outside forces, and each tet's edges.
pub(crate) fn load_bodies(bodies: &mut [Body], fields: &[NoiseField], settings: &Settings) {
    bodies.par_iter_mut().for_each(|body| {
        if !body.is_asleep() {
            load_springs(body, settings);
            load_body(body, fields, settings);
            load_cavities(body);
            note_outside_forces(body, fields);
        }
    });
}

/// Gives the integrator a place for each particle, block and cluster that the body has now.
fn size_integrator(body: &mut Body) {
    let Body {
        mesh,
        materials,
        particles,
        elements,
        integrator,
        ..
    } = body;
    let integrator = &mut **integrator;
    let count = particles.positions.len();
    elements.order_blocks(count);
    integrator.particles.resize(count);
    integrator
        .blocks
        .resize_with(elements.blocks.len(), Default::default);
    if !elements.nodes.blocks.is_empty() {
        let samples = &mut integrator.particles.samples;
        samples.resize_with(count, Default::default);
    }
    integrator.drag = materials.base.drag as f32;
    let model = Model {
        mesh,
        materials,
        particles,
    };
    let clusters = integrator
        .clusters
        .get_or_insert_with(|| Mutex::new(Clusters::of(&model)));
    integrator
        .particles
        .rigid
        .reset(count, lock(clusters).count());
}

fn load_body(body: &mut Body, fields: &[NoiseField], settings: &Settings) {
    size_integrator(body);
    let mask = body.mask();
    let Body {
        mesh,
        particles,
        pieces,
        elements,
        integrator,
        ..
    } = body;
    debug_assert!(pieces.is_measured());
    let Integrator {
        particles: state,
        clusters,
        loads,
        blocks: owned,
        dt,
        ..
    } = &**integrator;

    // A block keeps the slots of removed particles, which are in no piece.
    let is_awake =
        |particle: ParticleId| mesh.has_particle(particle) && !pieces.state_of(particle).is_asleep;
    let start_of = |particle: ParticleId| {
        let position = particles.positions[particle];
        let piece = mesh
            .has_particle(particle)
            .then(|| pieces.state_of(particle));
        let is_posed =
            integrator.is_fully_held(particle) && piece.is_some_and(|piece| piece.is_driven);
        let acting_fields = fields.iter().filter(|field| field.acts_on(mask));
        let push: DVec3 = acting_fields.map(|field| field.push(position)).sum();
        let is_free = is_awake(particle) && !particles.is_held(particle);
        StartState {
            velocity: particles.velocities[particle],
            acceleration: settings.gravity + push + loads.acceleration(particle),
            inverse_mass: if is_free {
                particles.masses[particle].recip()
            } else {
                0.0
            },
            clearance: match settings.ground {
                Some(ground) if !is_posed => clearance(particle, particles, piece, ground),
                _ => f64::INFINITY,
            },
        }
    };
    if let Some(clusters) = clusters {
        let clearance_of = |particle| start_of(particle).clearance;
        lock(clusters).wake(is_awake, |cluster| {
            cluster.load(&particles.positions, clearance_of);
        });
    }
    elements
        .blocks
        .par_iter_mut()
        .zip(owned)
        .for_each(|(block, owned)| {
            block.is_awake = block.particles.iter().any(|&particle| is_awake(particle));
            if block.is_awake {
                lock(owned).load(
                    block.owned_particles(),
                    state,
                    &loads.springs,
                    *dt,
                    start_of,
                );
                block.measure_extent(particles);
                block.measure_edges(&particles.positions, &mut Scratch::default(), settings.simd);
            }
        });
}

/// How far a particle may fall before the floor stops it.
fn clearance(
    particle: ParticleId,
    particles: &Particles,
    piece: Option<&PieceState>,
    ground: f64,
) -> f64 {
    // What is under the floor sinks no further, unless it hangs there from a pin or a rig.
    let is_under = particles.sunk_height(particle) - ground < -FLOOR_SLOP;
    if is_under && piece.is_some_and(PieceState::is_anchored) {
        return f64::INFINITY;
    }
    (particles.on_skin(particle).y - ground).max(0.0)
}

fn load_cavities(body: &mut Body) {
    if body.materials.base.pressure != 0.0 {
        let cavities = body
            .integrator
            .cavities
            .get_or_insert_with(|| Cavities::of(&body.mesh));
        let is_awake = |particle: ParticleId| !body.pieces.state_of(particle).is_asleep;
        cavities.load(&body.particles.positions, is_awake);
    }
}

/// Damping and sleep treat a piece differently if something outside it acts on it.
fn note_outside_forces(body: &mut Body, fields: &[NoiseField]) {
    for spring in &body.integrator.loads.springs {
        body.pieces.state_of_mut(spring.particle).is_on_spring = true;
    }
    for push in &body.integrator.loads.pushes {
        body.pieces.state_of_mut(push.particle).is_pushed = true;
    }
    let mask = body.mask();
    for reach in fields.iter().filter_map(|field| field.reach(mask)) {
        for piece in &mut body.pieces.states {
            piece.is_pushed |= reach.meets(piece.bounds);
        }
    }
}
