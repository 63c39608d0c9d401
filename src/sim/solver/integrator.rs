//! The parts of a substep that visit one particle at a time: springs, the floor, velocities, forces
//! and the prediction.
//!
//! Velocities are kept rather than derived from positions, which single precision would blur.

use std::sync::Mutex;

use glam::{BVec4A, DVec3, Vec3A, Vec4, vec3a};

use super::cavities::Cavities;
use super::clusters::Clusters;
use super::levels::Demand;
use super::shape_keeping::ShapeKeeping;
use super::subcycle::Subcycles;
use crate::mesh::{Bounds, ParticleId};
use crate::sim::damping::SlowMotion;
use crate::sim::elements::{Block, Scratch, Slot};
use crate::sim::parallel::SharedVec4;
use crate::sim::rigged::ParticleHold;
use crate::sim::substep::{LOOKAHEAD, Loads, Spring, SubstepParticles, Substeps};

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
    /// The length of this step's substeps, in seconds.
    pub(super) dt: f32,
    /// The box around the colliders and other bodies that may touch it in this step.
    pub(super) neighborhood: Option<Bounds>,
    /// What the nodes need in this step, and the levels that serve the neediest.
    pub(super) demand: Demand,
    pub(super) subcycles: Mutex<Subcycles>,
    pub(super) has_subcycles: bool,

    // These four are `None` until a step needs them, and again after a change to the mesh, the pins
    // or the materials.
    pub(in crate::sim) slow_motion: Option<SlowMotion>,
    pub(in crate::sim) clusters: Option<Mutex<Clusters>>,
    /// Only a body with a pressure has them.
    pub(in crate::sim) cavities: Option<Cavities>,
    /// One for each particle, or none if no flesh has any hold.
    pub(in crate::sim) holds: Option<Vec<ParticleHold>>,
    pub(super) shape_keeping: Mutex<ShapeKeeping>,
}

impl Integrator {
    /// Drops all that was worked out from the mesh, the pins and the materials.
    pub fn forget_topology(&mut self) {
        self.slow_motion = None;
        self.clusters = None;
        self.cavities = None;
        self.holds = None;
    }

    pub(super) fn is_fully_held(&self, particle: ParticleId) -> bool {
        let holds = self.holds.as_deref().unwrap_or_default();
        holds
            .get(particle.index())
            .is_some_and(|hold| hold.is_full())
    }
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
    /// The share of the step that is still to come once this substep is over.
    pub fn remaining(self) -> f64 {
        1.0 - f64::from(self.substep + 1) / f64::from(self.substeps.count)
    }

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
    /// From the particle to the spring's end as the step begins, and the velocity of that end.
    start: Vec3A,
    velocity: Vec3A,
    /// The shares of its stretch, and of its slip, that a substep takes away.
    stretch_share: f32,
    slip_share: f32,
}

impl OwnedSpring {
    fn new(spring: &Spring, place: usize, inverse_mass: f32, dt: f32) -> Self {
        let stiffness = spring.stiffness * inverse_mass * dt * dt;
        let damping = spring.damping * inverse_mass * dt;
        Self {
            place,
            start: spring.start,
            velocity: spring.velocity,
            stretch_share: stiffness / (1.0 + stiffness + damping),
            slip_share: damping / (1.0 + stiffness + damping),
        }
    }

    /// One implicit step, so that any stiffness is stable.
    #[inline(always)]
    fn pull(&self, at: Vec4, motion: &Motion, time: f32, dt: f32) -> Vec4 {
        let stretch = self.start + self.velocity * time - Vec3A::from_vec4(at);
        let slip =
            Vec3A::from_vec4(at - motion.predicted + motion.velocity * dt) - self.velocity * dt;
        at + (stretch * self.stretch_share - slip * self.slip_share).extend(0.0)
    }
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

/// Where a block's owned particles have their displacements.
pub(super) trait Store {
    type Key: Copy;

    /// `place` counts the owned particles.
    fn key(&self, place: usize) -> Self::Key;
    fn get(&self, key: Self::Key) -> Vec4;
    fn set(&mut self, key: Self::Key, displacement: Vec4);

    /// What rounding has dropped of the corrections since the last call.
    #[inline(always)]
    fn take_remainder(&mut self, _key: Self::Key) -> Option<Vec4> {
        None
    }

    /// Takes note of a particle's state between one substep and the next.
    #[inline(always)]
    fn settle(&mut self, _key: Self::Key, _displacement: Vec4, _velocity: Vec4, _dt: f32) {}
}

/// In the scratch array, where the block's tets are about to be solved.
pub(super) struct InScratch<'a> {
    pub slots: &'a [Slot],
    pub scratch: &'a mut Scratch,
}

/// In the lists that all threads share, where the nodes will find them.
pub(super) struct InShared<'a> {
    slots: &'a [Slot],
    particles: &'a [ParticleId],
    displacements: &'a [SharedVec4],
    /// Each of these is empty if nothing reads it.
    samples: &'a [SharedVec4],
    velocities: &'a [SharedVec4],
    remainders: &'a [SharedVec4],
}

impl Store for InScratch<'_> {
    type Key = Slot;

    #[inline(always)]
    fn key(&self, place: usize) -> Slot {
        self.slots[place]
    }

    #[inline(always)]
    fn get(&self, slot: Slot) -> Vec4 {
        self.scratch.at(slot)
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, displacement: Vec4) {
        self.scratch.put(slot, displacement);
    }
}

impl<'a> InShared<'a> {
    pub fn new(block: &'a Block, integrator: &'a Integrator) -> Self {
        let state = &integrator.particles;
        Self {
            slots: &block.owned,
            particles: &block.particles,
            displacements: &state.displacements,
            samples: &state.samples,
            remainders: &state.remainders,
            velocities: if integrator.has_subcycles {
                &state.velocities
            } else {
                &[]
            },
        }
    }
}

impl Store for InShared<'_> {
    type Key = usize;

    #[inline(always)]
    fn key(&self, place: usize) -> usize {
        self.particles[self.slots[place].index()].index()
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Vec4 {
        self.displacements[index].get()
    }

    #[inline(always)]
    fn set(&mut self, index: usize, displacement: Vec4) {
        self.displacements[index].set(displacement);
    }

    #[inline(always)]
    fn take_remainder(&mut self, index: usize) -> Option<Vec4> {
        let shared = self.remainders.get(index)?;
        let remainder = shared.get();
        shared.set(Vec4::ZERO);
        Some(remainder)
    }

    #[inline(always)]
    fn settle(&mut self, index: usize, displacement: Vec4, velocity: Vec4, dt: f32) {
        if let Some(shared) = self.velocities.get(index) {
            shared.set(velocity);
        }
        if let Some(sample) = self.samples.get(index) {
            sample.set(displacement + velocity * (LOOKAHEAD * dt));
        }
    }
}

impl OwnedParticles {
    /// Takes the particles, which are in rising order, as a step begins.
    pub fn load(
        &mut self,
        particles: impl ExactSizeIterator<Item = ParticleId>,
        state: &SubstepParticles,
        mut springs: &[Spring],
        dt: f32,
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
            for spring in springs
                .iter()
                .take_while(|spring| spring.particle == particle)
            {
                self.springs
                    .push(OwnedSpring::new(spring, place, inverse_mass as f32, dt));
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

    /// Finishes the substep before this one, unless this is the first. Then predicts this one, unless
    /// the step is over.
    pub fn integrate(&mut self, mut store: impl Store, timing: Timing, drag: f32, friction: f32) {
        let dt = timing.substeps.dt;
        if timing.substep > 0 {
            let time = timing.substep as f32 * dt;
            for spring in &self.springs {
                let key = store.key(spring.place);
                let pulled = spring.pull(store.get(key), &self.motions[spring.place], time, dt);
                store.set(key, pulled);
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
        let motions = self.motions.iter_mut().enumerate();
        if let [acceleration] = self.accelerations[..] {
            for (place, motion) in motions {
                motion.advance(&mut store, place, acceleration, &rates);
            }
        } else {
            for ((place, motion), &acceleration) in motions.zip(&self.accelerations) {
                motion.advance(&mut store, place, acceleration, &rates);
            }
        }
    }

    pub fn velocities(&self) -> impl Iterator<Item = Vec4> {
        self.motions.iter().map(|motion| motion.velocity)
    }
}

impl Motion {
    /// Takes the displacement that the last substep's stages left, with the inverse mass in the
    /// fourth lane, and replaces it with the next prediction.
    #[inline(always)]
    fn advance(&mut self, store: &mut impl Store, place: usize, acceleration: Vec4, rates: &Rates) {
        let key = store.key(place);
        let mut at = store.get(key);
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
            velocity += (at - predicted) * rates.per_second;
            if let Some(remainder) = store.take_remainder(key) {
                velocity += remainder * rates.per_second;
            }
            store.settle(key, at, velocity, rates.dt);
            velocity = (velocity + acceleration * rates.horizon) * rates.decay;
        } else {
            store.settle(key, at, velocity, rates.dt);
        }
        at += velocity * rates.horizon;
        let xyz = BVec4A::new(true, true, true, false);
        *self = Self {
            predicted: Vec4::select(xyz, at, predicted),
            velocity,
        };
        store.set(key, at);
    }
}
