//! The end of a step: taking the particles back from the substeps, and damping each piece.
//!
//! A piece's velocities are split into a rigid motion and a wobble. Damping takes its share of the
//! wobble, but for its slow motion, and changes the rigid motion only through what the piece rests on.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::begin::FLOOR_SLOP;
use crate::sim::Material;
use crate::sim::body::Body;
use crate::sim::collider::Collider;
use crate::sim::contact::{ContactCache, ContactDamping, Manifold, ProxyId, Rebound};
use crate::sim::damping::{HELD_WEIGHT, SlowMotion};
use crate::sim::parallel::lock;
use crate::sim::piece_state::PieceState;
use crate::sim::rigid::{RigidMotion, RigidProxy};
use crate::sim::settings::Settings;
use crate::sim::sleep::Stillness;
use crate::sim::wrench::Wrench;

/// In each frame, a piece that is under the floor rises by this share of its depth, and by this many metres.
const LIFT_SHARE: f64 = 0.08;
const LIFT_STRIDE: f64 = 0.002;

/// Moves the bodies to where the substeps left them, damps their rigid motions where they touch, and
/// counts how long each piece has been still. The cache gets the forces on the colliders.
pub(crate) fn finish<'a>(
    bodies: &mut [Body],
    colliders: &[Collider],
    manifolds: impl Iterator<Item = &'a Manifold> + Clone,
    cache: &mut ContactCache,
    settings: &Settings,
) {
    for manifold in manifolds.clone() {
        if manifold.impulse.total != DVec3::ZERO {
            mark_pushed(bodies, manifold.proxies);
        }
    }
    each_awake(bodies, |body| take_particles_back(body, settings));
    for manifold in manifolds {
        let damping_impulse =
            damp_manifold(manifold, bodies, colliders, settings).unwrap_or_default();
        let impulse = Wrench {
            force: manifold.impulse.total,
            torque: manifold.impulse.moment,
        };
        let load = (impulse + damping_impulse) * -settings.time_step.recip();
        cache.add_force(manifold.proxies, load);
    }
}

/// Gives the particles their damped velocities, once nothing more is to damp the rigid motions.
pub(crate) fn damp_wobbles(bodies: &mut [Body], settings: &Settings) {
    each_awake(bodies, |body| damp_wobble(body, settings));
}

fn each_awake(bodies: &mut [Body], work: impl Fn(&mut Body) + Send + Sync) {
    bodies
        .par_iter_mut()
        .filter(|body| !body.is_asleep())
        .for_each(work);
}

fn mark_pushed(bodies: &mut [Body], proxies: [ProxyId; 2]) {
    for proxy in proxies {
        if let ProxyId::Piece { body, piece } = proxy {
            bodies[body].pieces.states[piece].is_pushed = true;
        }
    }
}

/// Takes the displacements back into double precision, and finds each piece's rigid motion.
fn take_particles_back(body: &mut Body, settings: &Settings) {
    let Body {
        mesh,
        particles,
        pieces,
        constraints,
        integrator,
        ..
    } = body;
    let solved = &integrator.particles;
    if let Some(clusters) = &integrator.clusters {
        lock(clusters).report_floor(solved);
    }
    let is_finite = mesh
        .particles()
        .all(|particle| solved.is_finite(particle) || pieces.state_of(particle).is_asleep);
    if !is_finite {
        // Input wild enough to overflow costs the body its motion, not its shape.
        particles.velocities.fill(DVec3::ZERO);
        return;
    }

    let stillness = Stillness::of(settings);
    let mut longest_squared = 0.0f64;
    for particle in mesh.particles() {
        let piece = pieces.state_of_mut(particle);
        if piece.is_asleep {
            continue;
        }
        let mass = particles.masses[particle];
        let position = &mut particles.positions[particle];
        if let Some(holder) = particles.holders[particle] {
            let stride = constraints.stride_of(holder.get()).at(*position);
            *position += stride;
            longest_squared = longest_squared.max(stride.length_squared());
            piece.end.add(
                mass * HELD_WEIGHT,
                *position,
                particles.velocities[particle],
            );
            continue;
        }

        let stride = solved.displacement(particle).as_dvec3() + DVec3::Y * lift(piece, settings);
        let velocity = solved.velocity(particle).as_dvec3();
        *position += stride;
        longest_squared = longest_squared.max(stride.length_squared());
        particles.velocities[particle] = velocity;
        piece.end.add(mass, *position, velocity);

        let floor_push = f64::from(solved.floor_push(particle));
        if floor_push > 0.0 {
            piece
                .floor_patch
                .add(mass * floor_push, *position, velocity);
        }

        let stray = &mut particles.strays[particle];
        let earlier_stray = if stillness.starts_afresh(piece) {
            Vec3::ZERO
        } else {
            *stray
        };
        *stray = stride.as_vec3() + earlier_stray;
        piece.stray_squared = piece.stray_squared.max(stray.length_squared());
    }

    particles.travel += longest_squared.sqrt();

    for piece in &mut body.pieces.states {
        if !piece.is_asleep {
            piece.solved_motion = piece.end.motion();
            piece.damped_motion = Some(motion_on_its_own(piece, &body.materials.base, settings));
            stillness.count_step(piece, body.rest.size, body.materials.base.rigid);
        }
    }
    body.mark_moved();
}

/// How far to raise a piece out of the floor. That gives it no velocity, so it is never thrown.
#[inline]
fn lift(piece: &PieceState, settings: &Settings) -> f64 {
    let depth = settings.ground.map_or(0.0, |ground| ground - piece.lowest);
    if !piece.is_anchored() && depth > FLOOR_SLOP {
        depth.min((LIFT_STRIDE + LIFT_SHARE * depth) * settings.step_in_frames())
    } else {
        0.0
    }
}

/// The rigid motion that a piece is to end the step with, before the losses at its contacts with others.
fn motion_on_its_own(piece: &PieceState, material: &Material, settings: &Settings) -> RigidProxy {
    if piece.held_mass > 0.0 || piece.is_on_spring {
        return RigidProxy::kinematic(piece.solved_motion);
    }
    let mut proxy = RigidProxy::dynamic(&piece.end);
    if piece.floor_patch.mass > 0.0 {
        let mut floor = RigidProxy::kinematic(RigidMotion::STILL);
        let damping = ContactDamping::new(material.damping, settings.friction, settings);
        damping.apply(&mut proxy, &mut floor, &piece.floor_patch, DVec3::Y);
        let point = piece.floor_patch.center();
        let rebound = Rebound {
            point,
            normal: DVec3::Y,
            start_velocity: start_velocity_at(piece, point),
            load: piece.floor_patch.mass,
        };
        rebound.limit(settings.bounce, &mut proxy, &mut floor);
    } else if !piece.is_pushed {
        // Implicit substeps lose spin, so a piece that nothing touched gets it back.
        let angular_momentum =
            piece.start.angular_momentum() * (-material.drag * settings.time_step).exp();
        proxy.motion.spin = piece.end.inverse_inertia() * angular_momentum;
    }
    proxy
}

/// The velocity of a piece's rigid motion at a point, as the step began.
fn start_velocity_at(piece: &PieceState, point: DVec3) -> DVec3 {
    let start = piece.start.motion();
    let spin = piece.end.inverse_inertia() * piece.start.angular_momentum();
    start.velocity + spin.cross(point - piece.solved_motion.center)
}

/// Damps the rigid motions of two things that touch. Gives the impulse that this adds to the first,
/// about the centre of the second's motion.
fn damp_manifold(
    manifold: &Manifold,
    bodies: &mut [Body],
    colliders: &[Collider],
    settings: &Settings,
) -> Option<Wrench> {
    let [first_id, second_id] = manifold.proxies;
    let own_bounce = match second_id {
        ProxyId::Collider(collider) => colliders[collider].bounce(),
        ProxyId::Piece { .. } => None,
    };
    let bounce = own_bounce.unwrap_or(settings.bounce);
    if first_id == second_id || (!manifold.is_from_last_pass && bounce >= 1.0) {
        return None;
    }
    let normal = manifold.impulse.normal_sum.try_normalize()?;

    let rigid_proxy = |id: ProxyId| match id {
        ProxyId::Piece { body, piece } => bodies[body].pieces.states[piece].damped_motion,
        ProxyId::Collider(collider) => {
            let motion = colliders[collider].motion(settings.time_step);
            Some(RigidProxy::kinematic(motion))
        }
    };
    let damping_of = |id: ProxyId| {
        id.body()
            .map_or(0.0, |body| bodies[body].materials.base.damping)
    };
    let mut first = rigid_proxy(first_id)?;
    let mut second = rigid_proxy(second_id)?;
    let damping = ContactDamping::new(
        damping_of(first_id).max(damping_of(second_id)),
        manifold.friction,
        settings,
    );
    let patch = &manifold.impulse.patch;
    let point = patch.center();
    let mut impulse = Wrench::default();
    if manifold.is_from_last_pass {
        impulse += damping.apply(&mut first, &mut second, patch, normal);
    }
    if bounce < 1.0 {
        let start_velocity = |id: ProxyId| match id {
            ProxyId::Piece { body, piece } => {
                start_velocity_at(&bodies[body].pieces.states[piece], point)
            }
            ProxyId::Collider(_) => second.motion.velocity_at(point),
        };
        let rebound = Rebound {
            point,
            normal,
            start_velocity: start_velocity(first_id) - start_velocity(second_id),
            load: patch.mass,
        };
        impulse.force += rebound.limit(bounce, &mut first, &mut second);
    }

    for (id, proxy) in manifold.proxies.into_iter().zip([first, second]) {
        if let ProxyId::Piece { body, piece } = id {
            bodies[body].pieces.states[piece].damped_motion = Some(proxy);
        }
    }
    Some(impulse.about(second.motion.center - point))
}

/// Gives each free particle its piece's damped rigid motion, and what damping leaves of its wobble.
fn damp_wobble(body: &mut Body, settings: &Settings) {
    let known = body.integrator.slow_motion.take();
    let mut slow_motion = known.unwrap_or_else(|| SlowMotion::of(body));
    slow_motion.fit(body);

    let Body {
        mesh,
        materials,
        particles,
        pieces,
        ..
    } = body;
    let damping = settings.share_per_step(materials.base.damping);
    for particle in mesh.particles() {
        let piece = pieces.state_of_mut(particle);
        let Some(damped) = &piece.damped_motion else {
            continue;
        };
        if particles.is_held(particle) {
            continue;
        }
        let position = particles.positions[particle];
        let wobble = particles.velocities[particle] - piece.solved_motion.velocity_at(position);
        let slow = slow_motion.velocity(particle, position - piece.solved_motion.center);
        let loss = (wobble - slow) * damping;
        particles.velocities[particle] = damped.motion.velocity_at(position) + wobble - loss;
        piece.damped_momentum += loss * particles.masses[particle];
    }
    body.integrator.slow_motion = Some(slow_motion);
}
