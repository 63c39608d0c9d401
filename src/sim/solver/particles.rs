//! The part of a substep that visits particles: grabs, the floor, velocities and the prediction.
//!
//! Positions are displacements from the frame's start, and velocities are kept rather than derived,
//! so single precision is as good far from the origin as near it. Each particle is moved on by the first
//! block that needs it, while it is in that block's scratch array.

use glam::{BVec4A, DVec3, Vec3A, Vec4, vec3a};

use super::Substeps;
use super::scratch::{Scratch, Slot};
use super::shared::Shared;
use crate::mesh::ParticleId;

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
#[derive(Clone, Copy, Debug)]
pub(in crate::sim) struct Spring {
    pub particle: ParticleId,
    pub start: Vec3A,
    pub velocity: Vec3A,
    pub stiffness: f32,
    pub damping: f32,
}

/// What blocks and contact share of a body's particles.
#[derive(Default)]
pub(super) struct Particles {
    /// The displacement and the inverse mass: all that the sweep needs.
    pub swept: Vec<Shared>,
    /// Summed only for pinned particles.
    pub forces: Vec<Shared>,
    /// As the last pass left them, and how much of each the floor has given.
    pub velocities: Vec<Shared>,
    pub springs: Vec<Spring>,
    pub drag: f32,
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
        Self {
            swept: &STILL,
            force: None,
        }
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

#[derive(Clone, Copy)]
struct Motion {
    /// The displacement before the sweep, and the lowest that the floor allows.
    predicted: Vec4,
    /// The velocity, and how much of it the floor has given.
    velocity: Vec4,
}

/// The particles that one block moves on.
#[derive(Default)]
pub(super) struct Wards {
    motions: Vec<Motion>,
    /// One for each, or one for all while they are the same.
    accelerations: Vec<Vec4>,
    /// Each with its particle's place here.
    springs: Vec<(usize, Spring)>,
}

impl Wards {
    /// The particles are in order.
    pub fn launch(
        &mut self,
        particles: impl ExactSizeIterator<Item = ParticleId>,
        shared: &Particles,
        launch: impl Fn(ParticleId) -> Launch,
    ) {
        self.motions.clear();
        self.accelerations.clear();
        self.springs.clear();
        self.motions.reserve(particles.len());
        let mut springs = &shared.springs[..];
        for (place, particle) in particles.enumerate() {
            let Launch {
                velocity,
                acceleration,
                inverse_mass,
                clearance,
            } = launch(particle);
            let (velocity, acceleration) = (
                velocity.as_vec3().extend(0.0),
                acceleration.as_vec3().extend(0.0),
            );
            shared.swept[particle].set(Vec4::W * inverse_mass as f32);
            shared.velocities[particle].set(velocity);
            if inverse_mass == 0.0 {
                shared.forces[particle].set(Vec4::ZERO);
            }
            self.motions.push(Motion {
                predicted: Vec4::ZERO.with_w(-clearance.min(FAR) as f32),
                velocity,
            });
            if self.accelerations[..] != [acceleration] {
                self.accelerations.resize(
                    place,
                    self.accelerations.first().copied().unwrap_or_default(),
                );
                self.accelerations.push(acceleration);
            }
            springs = &springs[springs.partition_point(|spring| spring.particle < particle)..];
            self.springs.extend(
                springs
                    .iter()
                    .take_while(|spring| spring.particle == particle)
                    .map(|&spring| (place, spring)),
            );
        }
    }

    /// Finishes the substep before `substep`, if there is one, and predicts this one, likewise.
    pub fn advance(
        &mut self,
        slots: &[Slot],
        scratch: &mut Scratch,
        substep: u32,
        drag: f32,
        substeps: &Substeps,
    ) {
        let (dt, friction) = (substeps.dt, substeps.friction);
        for (place, spring) in self.springs.iter().filter(|_| substep > 0) {
            scratch.put(
                slots[*place],
                spring.pull(
                    scratch.at(slots[*place]),
                    &self.motions[*place],
                    substep as f32 * dt,
                    dt,
                ),
            );
        }
        // The fourth lanes hold other things, so every change leaves them alone.
        let per_second = Vec3A::splat(dt.recip()).extend(0.0);
        let (decay, stride) = if substep < substeps.count {
            ((-drag * dt).exp(), dt)
        } else {
            (1.0, 0.0)
        };
        let [decay, stride] = [
            Vec3A::splat(decay).extend(1.0),
            Vec3A::splat(stride).extend(0.0),
        ];

        let mut advance = |slot: Slot, motion: &mut Motion, gain: Vec4| {
            let (
                mut at,
                Motion {
                    predicted,
                    mut velocity,
                },
            ) = (scratch.at(slot), *motion);
            if at.w > 0.0 {
                if predicted.w > at.y {
                    let depth = predicted.w - at.y;
                    let slip =
                        Vec3A::from_vec4(at - predicted + velocity * dt) * vec3a(1.0, 0.0, 1.0);
                    at = (at - slip.clamp_length_max(friction * depth).extend(0.0))
                        .with_y(predicted.w);
                    velocity += Vec4::W * (depth / dt);
                }
                velocity = (velocity + (at - predicted) * per_second + gain) * decay;
            }
            at += velocity * stride;
            scratch.put(slot, at);
            *motion = Motion {
                predicted: Vec4::select(BVec4A::new(true, true, true, false), at, predicted),
                velocity,
            };
        };
        let wards = slots.iter().zip(&mut self.motions);
        match self.accelerations[..] {
            [same] => wards.for_each(|(&slot, motion)| advance(slot, motion, same * stride)),
            _ => wards
                .zip(&self.accelerations)
                .for_each(|((&slot, motion), &own)| advance(slot, motion, own * stride)),
        }
    }

    pub fn velocities(&self) -> impl Iterator<Item = Vec4> + '_ {
        self.motions.iter().map(|motion| motion.velocity)
    }
}

impl Spring {
    /// One implicit step of a damped spring, so any stiffness is stable.
    fn pull(&self, at: Vec4, motion: &Motion, time: f32, dt: f32) -> Vec4 {
        let (pull, drag) = (self.stiffness * at.w * dt * dt, self.damping * at.w * dt);
        let stretch = self.start + self.velocity * time - Vec3A::from_vec4(at);
        let slip =
            Vec3A::from_vec4(at - motion.predicted + motion.velocity * dt) - self.velocity * dt;
        at + ((stretch * pull - slip * drag) / (1.0 + pull + drag)).extend(0.0)
    }
}
