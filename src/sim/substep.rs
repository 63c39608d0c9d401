//! What the stages of a substep share: its length, and where the particles have got to.
//!
//! Positions are displacements from the start of the step, so single precision is as good far from
//! the origin as near it.

use glam::{DVec3, Vec3A, Vec4};

use super::parallel::SharedVec4;
use super::rigid_links::RigidLinks;
use crate::mesh::ParticleId;

/// Explicit forces are taken this share of a step ahead. That damps the vibrations that are nearly
/// too fast for the step, and hardly touches slow ones.
pub(crate) const LOOKAHEAD: f32 = 0.1;

/// The effective inverse mass of a point between particles is at least this share of what its most
/// movable particle would give alone. A particle with little weight in the point would otherwise be
/// levered far, just because the others are held.
pub(crate) const MIN_INVERSE_MASS_SHARE: f32 = 0.3;

/// A displacement grows through the step, and hides ever larger accelerations in its rounding: about 6e-8
/// of the speed, times the count of substeps over their length. Beyond this ratio, that shakes soft flesh.
const MAX_COUNT_PER_SECOND: f32 = 1.2e7;

/// How a step is divided.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Substeps {
    pub count: u32,
    /// The length of one, in seconds.
    pub dt: f32,
}

impl Substeps {
    pub fn dividing(time_step: f64, count: u32) -> Self {
        debug_assert!(count > 0);
        Self {
            count,
            dt: (time_step / f64::from(count)) as f32,
        }
    }

    /// Whether they are so short that what rounding drops of the elements' forces must be kept.
    pub fn need_remainders(self) -> bool {
        self.count as f32 / self.dt > MAX_COUNT_PER_SECOND
    }
}

/// One body's particles during the substeps, indexed by [`ParticleId`].
///
/// Many threads have it at once. The schedule gives each particle to one of them at a time.
#[derive(Default)]
pub(crate) struct SubstepParticles {
    /// The displacement, with the inverse mass in the fourth lane: all that the elements need.
    pub displacements: Vec<SharedVec4>,
    /// The displacement at which the nodes' forces are taken: from before the prediction, and a
    /// little ahead. Only a body with nodes has these.
    pub samples: Vec<SharedVec4>,
    /// The velocity as the last pass left it or, in a body with subcycles, the last substep. The
    /// fourth lane is how much of it the floor has given.
    pub velocities: Vec<SharedVec4>,
    /// What rounding has dropped of this substep's forces, as a displacement. The velocity gains it
    /// all the same. It is empty unless the substeps [need it](Substeps::need_remainders).
    pub remainders: Vec<SharedVec4>,
    /// The force on each particle that is held, summed over the substeps.
    pub forces: Vec<SharedVec4>,
    pub rigid: RigidLinks,
}

impl SubstepParticles {
    /// Stands for a collider's particles. There are none, so each reads as immovable.
    pub fn none() -> &'static Self {
        static NONE: SubstepParticles = SubstepParticles {
            displacements: Vec::new(),
            samples: Vec::new(),
            velocities: Vec::new(),
            remainders: Vec::new(),
            forces: Vec::new(),
            rigid: RigidLinks {
                arms: Vec::new(),
                clusters: Vec::new(),
            },
        };
        &NONE
    }

    pub fn resize(&mut self, count: usize) {
        self.displacements.resize_with(count, SharedVec4::default);
        self.velocities.resize_with(count, SharedVec4::default);
        self.forces.resize_with(count, SharedVec4::default);
    }

    #[inline]
    fn get(&self, particle: ParticleId) -> Vec4 {
        self.displacements
            .get(particle.index())
            .map_or(Vec4::ZERO, SharedVec4::get)
    }

    #[inline]
    pub fn displacement(&self, particle: ParticleId) -> Vec3A {
        Vec3A::from_vec4(self.get(particle))
    }

    /// The displacement at which explicit forces are taken.
    #[inline]
    pub fn sample(&self, particle: ParticleId) -> Vec3A {
        let sample = self.samples.get(particle.index()).map(SharedVec4::get);
        Vec3A::from_vec4(sample.unwrap_or_else(|| self.get(particle)))
    }

    /// It is 0 for a particle that is held or asleep.
    #[inline]
    pub fn inverse_mass(&self, particle: ParticleId) -> f32 {
        self.get(particle).w
    }

    #[inline]
    pub fn velocity(&self, particle: ParticleId) -> Vec3A {
        Vec3A::from_vec4(self.velocities[particle].get())
    }

    /// The upward velocity that the floor has given a particle in this step.
    #[inline]
    pub fn floor_push(&self, particle: ParticleId) -> f32 {
        self.velocities[particle].get().w
    }

    pub fn add_floor_push(&self, particle: ParticleId, push: f32) {
        let velocity = &self.velocities[particle];
        velocity.set(velocity.get() + Vec4::W * push);
    }

    #[inline]
    pub fn place(&self, particle: ParticleId, displacement: Vec3A) {
        let state = &self.displacements[particle];
        state.set(displacement.extend(state.get().w));
    }

    /// During the contacts: the displacement, with what they have done to any cluster that it is in.
    #[inline]
    pub fn contact_displacement(&self, particle: ParticleId) -> Vec3A {
        let own = self.displacement(particle);
        self.rigid
            .of(particle)
            .map_or(own, |link| own + link.displacement())
    }

    pub fn is_finite(&self, particle: ParticleId) -> bool {
        (self.displacements[particle].get() + self.velocities[particle].get()).is_finite()
    }

    /// Applies a correction, in mass times distance. A held particle passes it on as a force.
    #[inline]
    pub fn correct(&self, particle: ParticleId, correction: Vec3A, dt: f32) {
        let state = self.get(particle);
        if state.w > 0.0 {
            self.displacements[particle].set(state + (correction * state.w).extend(0.0));
        } else if let Some(force) = self.forces.get(particle.index()) {
            force.set(force.get() + (correction / (dt * dt)).extend(0.0));
        }
    }

    /// Has forces act through one substep. Their fourth lanes must be 0.
    #[inline]
    pub fn apply_forces(&self, forces: impl Iterator<Item = (ParticleId, Vec4)>, dt: f32) {
        let displacements = &self.displacements[..];
        let keeps_remainders = self.keeps_remainders();
        for (particle, force) in forces {
            let state = displacements[particle].get();
            let push = force * (state.w * (dt * dt));
            if state.w == 0.0 {
                self.forces[particle].set(self.forces[particle].get() + force);
            } else if keeps_remainders {
                self.push_exactly(particle, push);
            } else {
                displacements[particle].set(state + push);
            }
        }
    }

    #[inline]
    pub fn keeps_remainders(&self) -> bool {
        !self.remainders.is_empty()
    }

    /// Moves a particle, and keeps what rounding drops. The fourth lane must be 0.
    pub fn push_exactly(&self, particle: ParticleId, push: Vec4) {
        let before = self.displacements[particle].get();
        let after = before + push;
        self.displacements[particle].set(after);
        let remainder = &self.remainders[particle];
        remainder.set(remainder.get() + (push - (after - before)));
    }

    /// The force of the elements, constraints and contacts on a held particle, summed over the substeps.
    pub fn summed_force(&self, particle: ParticleId) -> DVec3 {
        self.forces[particle].get().truncate().as_dvec3()
    }
}

/// A damped spring from a particle to a point that moves steadily through the step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spring {
    pub particle: ParticleId,
    /// From the particle to that point, as the step begins.
    pub start: Vec3A,
    pub velocity: Vec3A,
    pub stiffness: f32,
    pub damping: f32,
}

/// An acceleration of one particle that lasts the whole step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Push {
    pub particle: ParticleId,
    pub acceleration: DVec3,
}

/// What constraints put on a body's particles for a whole step. The integrator applies it.
///
/// Each list is sorted by particle before the step begins.
#[derive(Default)]
pub(crate) struct Loads {
    pub springs: Vec<Spring>,
    pub pushes: Vec<Push>,
}

impl Loads {
    pub fn clear(&mut self) {
        self.springs.clear();
        self.pushes.clear();
    }

    pub fn sort(&mut self) {
        self.springs.sort_unstable_by_key(|spring| spring.particle);
        self.pushes.sort_unstable_by_key(|push| push.particle);
    }

    /// The sum of the pushes on a particle.
    #[inline]
    pub fn acceleration(&self, particle: ParticleId) -> DVec3 {
        let later = &self.pushes[self.pushes.partition_point(|push| push.particle < particle)..];
        let own = later.iter().take_while(|push| push.particle == particle);
        own.map(|push| push.acceleration).sum()
    }
}
