//! What `hold` does where no rig drives the flesh: it keeps each piece to its rest shape, up to a rigid motion.
//!
//! Each substep fits that motion, as in shape matching (Müller et al. 2005), and pulls each particle toward its
//! place in it by one implicit step of a spring. The pulls cancel, so the piece falls and tumbles as before.

use glam::{DAffine3, DMat3, DVec3, Mat3A, Quat, Vec3A};

use crate::mesh::ParticleId;
use crate::mesh::rigid_fit::{Correspondence, rigid_fit};
use crate::sim::body::Body;
use crate::sim::damping::weight_in_fit;
use crate::sim::rigged::firmness_of;
use crate::sim::rigid::outer;
use crate::sim::substep::SubstepParticles;

/// As a share of the body's size: at the default hold, an average particle's weight stretches its spring this
/// far, on Earth. The few that touch the floor bear the weight of all, so it must be small.
const SAG: f64 = 2e-4;
const EARTH_GRAVITY: f64 = 9.81;
/// The share of its moments of inertia that is added to each, so that a flat or thin piece has an inverse.
const REGULARIZATION: f32 = 1e-6;

#[derive(Default)]
pub(crate) struct ShapeKeeping {
    /// Those of one piece are together.
    members: Vec<Member>,
    /// One for each piece that is awake, and has any hold.
    fits: Vec<Fit>,
}

struct Member {
    particle: ParticleId,
    piece: usize,
    /// The share of the way to its place that it goes in a substep.
    pull: f32,
    /// Its part in the fit. Those of a piece add up to 1.
    weight: f32,
    is_held: bool,
    /// As the step began: from the piece's centre to its place, and from itself to that place.
    arm: Vec3A,
    misfit: Vec3A,
}

/// Rotations and displacements are measured from the start of the step.
struct Fit {
    count: usize,
    held_count: usize,
    /// The weighted sum of each member's offset from the centre, times its arm transposed.
    covariance: Mat3A,
    rotation: Quat,
}

impl ShapeKeeping {
    pub(super) fn is_empty(&self) -> bool {
        self.fits.is_empty()
    }

    /// Finds each piece's rigid motion as a step begins. That depends on nothing but the positions, so a
    /// reopened body has the same.
    pub(super) fn load(&mut self, body: &Body, dt: f32) {
        self.members.clear();
        self.fits.clear();
        let holds = body.integrator.holds.as_deref().unwrap_or_default();
        if holds.is_empty() || body.is_driven() {
            return;
        }
        let at_default = EARTH_GRAVITY / (SAG * body.rest.size) * f64::from(dt).powi(2);
        let mean_mass = body.mass() / body.mesh.particle_count() as f64;
        for particle in body.mesh.particles() {
            let piece = body.piece_of(particle);
            // Light particles are those of thin parts and tips, which would buckle under the weight of the
            // rest. So they are held more firmly, and thick flesh is left soft.
            let lightness = (mean_mass / body.masses()[particle]).powi(2);
            let stiffness = at_default * lightness * firmness_of(holds[particle].hold).powi(2);
            if stiffness > 0.0 && !body.pieces.states[piece].is_asleep && !body.is_limp(piece) {
                self.members.push(Member {
                    particle,
                    piece,
                    pull: ((stiffness / (1.0 + stiffness)) as f32).max(f32::EPSILON),
                    weight: 0.0,
                    is_held: body.particles.is_held(particle),
                    arm: Vec3A::ZERO,
                    misfit: Vec3A::ZERO,
                });
            }
        }
        self.members
            .sort_unstable_by_key(|member| (member.piece, member.particle));
        for members in self.members.chunk_by_mut(|a, b| a.piece == b.piece) {
            self.fits.push(Fit::start(members, body));
        }
    }

    pub(super) fn project(&mut self, state: &SubstepParticles, dt: f32) {
        let mut members = &self.members[..];
        for fit in &mut self.fits {
            let (own, later) = members.split_at(fit.count);
            fit.project(own, state, dt);
            members = later;
        }
    }
}

impl Fit {
    fn start(members: &mut [Member], body: &Body) -> Self {
        let weight_of = |member: &Member| {
            let factor = weight_in_fit(member.is_held);
            body.masses()[member.particle] * f64::from(member.pull) * factor
        };
        let total: f64 = members.iter().map(weight_of).sum();
        let pair_of = |member: &Member| Correspondence {
            weight: weight_of(member) / total,
            rest: body.mesh.positions()[member.particle],
            now: body.positions()[member.particle],
        };
        let motion: DAffine3 = rigid_fit(members.iter().map(pair_of));
        let pairs = members.iter().map(pair_of);
        let center: DVec3 = pairs.map(|pair| pair.now * pair.weight).sum();

        let mut covariance = DMat3::ZERO;
        for member in &mut *members {
            let pair = pair_of(member);
            let place = motion.transform_point3(pair.rest);
            member.weight = pair.weight as f32;
            member.arm = (place - center).as_vec3a();
            member.misfit = (place - pair.now).as_vec3a();
            covariance += outer((pair.now - center) * pair.weight, place - center);
        }
        Self {
            count: members.len(),
            held_count: members.iter().filter(|member| member.is_held).count(),
            // At the best fit it is symmetric, and what rounding leaves of that would turn the piece.
            covariance: ((covariance + covariance.transpose()) / 2.0)
                .as_mat3()
                .into(),
            rotation: Quat::IDENTITY,
        }
    }

    fn project(&mut self, members: &[Member], state: &SubstepParticles, dt: f32) {
        let mut shift = Vec3A::ZERO;
        let mut covariance = Mat3A::ZERO;
        for member in members {
            let moved = state.displacement(member.particle) * member.weight;
            shift += moved;
            covariance += Mat3A::from_cols(
                moved * member.arm.x,
                moved * member.arm.y,
                moved * member.arm.z,
            );
        }
        self.turn_toward(self.covariance + covariance);

        let turn = Mat3A::from_quat(self.rotation) - Mat3A::IDENTITY;
        let mut reaction = Vec3A::ZERO;
        for member in members.iter().filter(|member| !member.is_held) {
            let displacement = state.displacement(member.particle);
            let correction =
                (member.misfit + shift + turn * member.arm - displacement) * member.pull;
            state.place(member.particle, displacement + correction);
            if self.held_count > 0 {
                reaction -= correction / state.inverse_mass(member.particle);
            }
        }
        if self.held_count > 0 {
            for member in members.iter().filter(|member| member.is_held) {
                state.correct(member.particle, reaction / self.held_count as f32, dt);
            }
        }
    }

    /// One step of Newton's method toward the rotation that fits best. A substep turns it little, so that is enough.
    fn turn_toward(&mut self, covariance: Mat3A) {
        let left = covariance * Mat3A::from_quat(self.rotation).transpose();
        let trace = left.x_axis.x + left.y_axis.y + left.z_axis.z;
        let torque = Vec3A::new(
            left.y_axis.z - left.z_axis.y,
            left.z_axis.x - left.x_axis.z,
            left.x_axis.y - left.y_axis.x,
        );
        let inertia =
            Mat3A::IDENTITY * (1.0 + REGULARIZATION) - (left + left.transpose()) / (2.0 * trace);
        let turn = (inertia.inverse() * (torque / trace)).clamp_length_max(1.0);
        if turn.is_finite() {
            self.rotation = (Quat::from_scaled_axis(turn.into()) * self.rotation).normalize();
        }
    }
}
