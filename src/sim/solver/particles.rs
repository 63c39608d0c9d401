//! The part of a substep that visits particles: grabs, the floor, velocities and the prediction.
//!
//! Positions are displacements from the frame's start, and velocities are kept rather than derived,
//! so single precision is as good far from the origin as near it.

use std::sync::{Mutex, PoisonError};

use glam::{BVec4A, DVec3, Vec3A, Vec4, vec3a};

use super::Substeps;
use super::shared::Shared;
use crate::mesh::ParticleId;
use crate::surface::Aabb;

const CHUNK: usize = 1024;
/// Stands for no floor. Infinity would turn to NaN when its lane is multiplied by 0.
const FAR: f64 = 1e30;

/// How a particle begins a frame.
pub(in crate::sim) struct Launch {
    pub velocity: DVec3,
    /// Gravity, and the push of any fields.
    pub acceleration: DVec3,
    /// 0 holds it to its velocity.
    pub inverse_mass: f64,
    /// How far it may fall.
    pub clearance: f64,
}

/// How a particle ends a frame.
pub(in crate::sim) struct Outcome {
    pub displacement: DVec3,
    pub velocity: DVec3,
    /// The upward velocity that the floor gave it, in all.
    pub floor_push: f64,
}

/// Pulls a particle toward an anchor that moves steadily from `start`, a displacement.
#[derive(Debug)]
pub(in crate::sim) struct Spring {
    pub particle: ParticleId,
    pub start: Vec3A,
    pub velocity: Vec3A,
    pub stiffness: f32,
    pub damping: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Motion {
    /// The displacement before the sweep, and the lowest that the floor allows.
    predicted: Vec4,
    /// The velocity, and how much of it the floor has given.
    velocity: Vec4,
    acceleration: Vec4,
}

#[derive(Debug, Default)]
pub(super) struct Particles {
    /// The displacement and the inverse mass: all that the sweep needs.
    pub swept: Vec<Shared>,
    /// Summed only for pinned particles.
    pub forces: Vec<Shared>,
    /// In chunks. One thread at a time has a chunk, so its lock is never contended.
    motions: Vec<Mutex<Vec<Motion>>>,
    springs: Vec<Spring>,
    drag: f32,
}

/// A particle, for contact to read and to move.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Handle<'a> {
    pub(super) swept: &'a Shared,
    pub(super) force: Option<&'a Shared>,
}

impl Handle<'_> {
    /// One that never moves.
    pub fn fixed() -> Self {
        static STILL: Shared = Shared::zero();
        Self { swept: &STILL, force: None }
    }

    #[inline]
    pub fn displacement(self) -> Vec3A {
        Vec3A::from_vec4(self.swept.get())
    }

    #[inline]
    pub fn inverse_mass(self) -> f32 {
        self.swept.get().w
    }

    /// Takes mass times distance. A pinned particle passes it on to its pin.
    #[inline]
    pub fn shove(self, shove: Vec3A, dt: f32) {
        let at = self.swept.get();
        if at.w > 0.0 {
            self.swept.set(at + (shove * at.w).extend(0.0));
        } else if let Some(force) = self.force {
            force.set(force.get() + (shove / (dt * dt)).extend(0.0));
        }
    }
}

impl Particles {
    pub fn reset(&mut self, count: usize, drag: f64) {
        fn zeroed<T: Default>(list: &mut Vec<T>, count: usize) {
            list.clear();
            list.resize_with(count, T::default);
        }
        zeroed(&mut self.swept, count);
        zeroed(&mut self.forces, count);
        self.motions.resize_with(count.div_ceil(CHUNK), || Mutex::new(vec![Motion::default(); CHUNK]));
        self.springs.clear();
        self.drag = drag as f32;
    }

    pub fn launch(&mut self, particle: ParticleId, launch: Launch) {
        self.swept[particle].set(Vec4::W * launch.inverse_mass as f32);
        *self.motion(particle) = Motion {
            predicted: Vec4::ZERO.with_w(-launch.clearance.min(FAR) as f32),
            velocity: launch.velocity.as_vec3().extend(0.0),
            acceleration: launch.acceleration.as_vec3().extend(0.0),
        };
    }

    pub fn add_spring(&mut self, spring: Spring) {
        self.springs.push(spring);
    }

    pub fn is_finite(&mut self) -> bool {
        let motions =
            self.motions.iter_mut().flat_map(|chunk| &*chunk.get_mut().unwrap_or_else(PoisonError::into_inner));
        self.swept
            .iter()
            .zip(motions)
            .all(|(swept, motion)| swept.get().w == 0.0 || (swept.get() + motion.velocity).is_finite())
    }

    pub fn outcome(&mut self, particle: ParticleId) -> Outcome {
        let velocity = self.motion(particle).velocity;
        let displacement = self.swept[particle].get().truncate().as_dvec3();
        Outcome { displacement, velocity: velocity.truncate().as_dvec3(), floor_push: velocity.w.into() }
    }

    fn motion(&mut self, particle: ParticleId) -> &mut Motion {
        let chunk = self.motions[particle.index() / CHUNK].get_mut().unwrap_or_else(PoisonError::into_inner);
        &mut chunk[particle.index() % CHUNK]
    }

    pub fn velocities(&self, particles: &[ParticleId]) -> Aabb {
        let in_chunk = |run: &[ParticleId]| {
            let motions = self.motions[run[0].index() / CHUNK].lock().unwrap_or_else(PoisonError::into_inner);
            Aabb::around(run.iter().map(|p| Vec3A::from_vec4(motions[p.index() % CHUNK].velocity)))
        };
        particles.chunk_by(|a, b| a.index() / CHUNK == b.index() / CHUNK).map(in_chunk).fold(Aabb::EMPTY, Aabb::with)
    }

    pub fn chunks(&self) -> usize {
        self.motions.len()
    }

    /// Finishes the substep before `substep`, if there is one, and predicts this one, likewise.
    pub fn advance(&self, chunk: usize, substep: u32, substeps: &Substeps) {
        let mut motions = self.motions[chunk].lock().unwrap_or_else(PoisonError::into_inner);
        let (dt, friction) = (substeps.dt, substeps.friction);
        for spring in self.springs.iter().filter(|spring| substep > 0 && spring.particle.index() / CHUNK == chunk) {
            self.pull(spring, &motions[spring.particle.index() % CHUNK], substep as f32 * dt, dt);
        }
        // The fourth lanes hold other things, so every change leaves them alone.
        let per_second = Vec3A::splat(dt.recip()).extend(0.0);
        let (decay, stride) = if substep < substeps.count { ((-self.drag * dt).exp(), dt) } else { (1.0, 0.0) };
        let [decay, stride] = [Vec3A::splat(decay).extend(1.0), Vec3A::splat(stride).extend(0.0)];

        for (swept, motion) in self.swept[chunk * CHUNK..].iter().zip(&mut *motions) {
            let (mut at, Motion { predicted, mut velocity, acceleration }) = (swept.get(), *motion);
            if at.w > 0.0 {
                let depth = predicted.w - at.y;
                if depth > 0.0 {
                    let slip = Vec3A::from_vec4(at - predicted + velocity * dt) * vec3a(1.0, 0.0, 1.0);
                    at -= slip.clamp_length_max(friction * depth).extend(0.0);
                    at.y = predicted.w;
                    velocity.w += depth / dt;
                }
                velocity = (velocity + (at - predicted) * per_second + acceleration * stride) * decay;
            }
            at += velocity * stride;
            swept.set(at);
            (motion.predicted, motion.velocity) =
                (Vec4::select(BVec4A::new(true, true, true, false), at, predicted), velocity);
        }
    }

    /// One implicit step of a damped spring, so any stiffness is stable.
    fn pull(&self, spring: &Spring, motion: &Motion, time: f32, dt: f32) {
        let swept = &self.swept[spring.particle];
        let at = swept.get();
        let (pull, drag) = (spring.stiffness * at.w * dt * dt, spring.damping * at.w * dt);
        let stretch = spring.start + spring.velocity * time - Vec3A::from_vec4(at);
        let slip = Vec3A::from_vec4(at - motion.predicted + motion.velocity * dt) - spring.velocity * dt;
        swept.set(at + ((stretch * pull - slip * drag) / (1.0 + pull + drag)).extend(0.0));
    }
}
