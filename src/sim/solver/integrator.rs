//! The parts of a substep that visit one particle at a time: springs, the floor, velocities, forces
//! and the prediction.
//!
//! Velocities are kept rather than derived from positions, which single precision would blur.

use std::sync::Mutex;

use glam::{BVec4A, DVec3, Vec3A, Vec4, vec3a};

use crate::mesh::ParticleId;
use crate::sim::elements::{Scratch, Slot};
use crate::sim::substep::{Loads, Spring, SubstepParticles, Substeps};

/// Stands for no floor. Infinity would turn to NaN when its lane is multiplied by 0.
const FAR: f64 = 1e30;

/// One body's working memory during the substeps.
#[derive(Default)]
pub(crate) struct Integrator {
    pub particles: SubstepParticles,
    pub loads: Loads,
    /// One for each block of the body's elements.
    pub(super) blocks: Vec<Mutex<OwnedParticles>>,
    pub(super) drag: f32,
}

/// How a particle begins a step.
pub(super) struct StartState {
    pub velocity: DVec3,
    /// Gravity, and the push of any fields and sustained forces.
    pub acceleration: DVec3,
    /// 0 holds it to its velocity.
    pub inverse_mass: f64,
    /// How far it may fall before it meets the floor.
    pub clearance: f64,
}

/// Which substep is about to be predicted.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub substep: u32,
    pub substeps: Substeps,
}

impl Timing {
    pub fn is_past_the_end(self) -> bool {
        self.substep == self.substeps.count
    }
}

/// The particles that one block integrates.
#[derive(Default)]
pub(super) struct OwnedParticles {
    motions: Vec<Motion>,
    /// One for each particle, or one for all if they are the same.
    accelerations: Vec<Vec4>,
    springs: Vec<OwnedSpring>,
}

#[derive(Clone, Copy)]
struct Motion {
    /// The displacement as it was predicted. The fourth lane is the lowest that the floor allows.
    predicted: Vec4,
    /// The fourth lane is how much of the velocity the floor has given.
    velocity: Vec4,
}

struct OwnedSpring {
    /// Its particle's place among the owned ones.
    place: usize,
    spring: Spring,
}

/// What is the same for all particles in a substep. The fourth lanes leave those of a particle alone.
#[derive(Clone, Copy)]
struct Rates {
    dt: f32,
    friction: f32,
    per_second: Vec4,
    /// The share of velocity that drag leaves.
    decay: Vec4,
    /// How many seconds to predict.
    horizon: Vec4,
}

impl OwnedParticles {
    /// Takes the particles, which are in rising order, as a step begins.
    pub fn load(
        &mut self,
        particles: impl ExactSizeIterator<Item = ParticleId>,
        state: &SubstepParticles,
        mut springs: &[Spring],
        start_of: impl Fn(ParticleId) -> StartState,
    ) {
        self.motions.clear();
        self.accelerations.clear();
        self.springs.clear();
        self.motions.reserve(particles.len());
        for (place, particle) in particles.enumerate() {
            let StartState {
                velocity,
                acceleration,
                inverse_mass,
                clearance,
            } = start_of(particle);
            let velocity = velocity.as_vec3().extend(0.0);
            state.displacements[particle].set(Vec4::W * inverse_mass as f32);
            state.velocities[particle].set(velocity);
            if inverse_mass == 0.0 {
                state.forces[particle].set(Vec4::ZERO);
            }
            let lowest = -clearance.min(FAR) as f32;
            self.motions.push(Motion {
                predicted: Vec4::ZERO.with_w(lowest),
                velocity,
            });
            self.set_acceleration(place, acceleration.as_vec3().extend(0.0));

            springs = &springs[springs.partition_point(|spring| spring.particle < particle)..];
            for &spring in springs
                .iter()
                .take_while(|spring| spring.particle == particle)
            {
                self.springs.push(OwnedSpring { place, spring });
            }
        }
    }

    /// The list keeps a single entry until a particle differs from those before it.
    #[inline]
    fn set_acceleration(&mut self, place: usize, acceleration: Vec4) {
        if self.accelerations[..] != [acceleration] {
            let shared = self.accelerations.first().copied().unwrap_or_default();
            self.accelerations.resize(place, shared);
            self.accelerations.push(acceleration);
        }
    }

    /// Finishes the substep before this one, if there is one, and predicts this one, likewise.
    pub fn integrate(
        &mut self,
        slots: &[Slot],
        scratch: &mut Scratch,
        timing: Timing,
        drag: f32,
        friction: f32,
    ) {
        debug_assert_eq!(slots.len(), self.motions.len());
        let dt = timing.substeps.dt;
        if timing.substep > 0 {
            let time = timing.substep as f32 * dt;
            for OwnedSpring { place, spring } in &self.springs {
                let slot = slots[*place];
                scratch.put(
                    slot,
                    pull(spring, scratch.at(slot), &self.motions[*place], time, dt),
                );
            }
        }

        let horizon = if timing.is_past_the_end() { 0.0 } else { dt };
        let decay = if timing.is_past_the_end() {
            1.0
        } else {
            (-drag * dt).exp()
        };
        let rates = Rates {
            dt,
            friction,
            per_second: Vec3A::splat(dt.recip()).extend(0.0),
            decay: Vec3A::splat(decay).extend(1.0),
            horizon: Vec3A::splat(horizon).extend(0.0),
        };
        let particles = slots.iter().zip(&mut self.motions);
        if let [acceleration] = self.accelerations[..] {
            for (&slot, motion) in particles {
                scratch.put(slot, motion.advance(scratch.at(slot), acceleration, &rates));
            }
        } else {
            for ((&slot, motion), &acceleration) in particles.zip(&self.accelerations) {
                scratch.put(slot, motion.advance(scratch.at(slot), acceleration, &rates));
            }
        }
    }

    pub fn velocities(&self) -> impl Iterator<Item = Vec4> {
        self.motions.iter().map(|motion| motion.velocity)
    }
}

impl Motion {
    /// Takes the displacement that the last substep's stages left, with the inverse mass in the
    /// fourth lane, and gives the next prediction.
    #[inline(always)]
    fn advance(&mut self, mut at: Vec4, acceleration: Vec4, rates: &Rates) -> Vec4 {
        let Self {
            predicted,
            mut velocity,
        } = *self;
        let is_free = at.w > 0.0;
        if is_free {
            // The floor, with Coulomb friction.
            let lowest = predicted.w;
            if lowest > at.y {
                let depth = lowest - at.y;
                let slip =
                    Vec3A::from_vec4(at - predicted + velocity * rates.dt) * vec3a(1.0, 0.0, 1.0);
                at =
                    (at - slip.clamp_length_max(rates.friction * depth).extend(0.0)).with_y(lowest);
                velocity += Vec4::W * (depth / rates.dt);
            }
            // The velocity gains what the stages corrected, and then what the forces give.
            velocity =
                (velocity + (at - predicted) * rates.per_second + acceleration * rates.horizon)
                    * rates.decay;
        }
        at += velocity * rates.horizon;
        let xyz = BVec4A::new(true, true, true, false);
        *self = Self {
            predicted: Vec4::select(xyz, at, predicted),
            velocity,
        };
        at
    }
}

/// One implicit step of a damped spring, so that any stiffness is stable.
fn pull(spring: &Spring, at: Vec4, motion: &Motion, time: f32, dt: f32) -> Vec4 {
    let stiffness = spring.stiffness * at.w * dt * dt;
    let damping = spring.damping * at.w * dt;
    let stretch = spring.start + spring.velocity * time - Vec3A::from_vec4(at);
    let slip =
        Vec3A::from_vec4(at - motion.predicted + motion.velocity * dt) - spring.velocity * dt;
    at + ((stretch * stiffness - slip * damping) / (1.0 + stiffness + damping)).extend(0.0)
}
