//! A body's channels: the values that it keeps for each particle.

use std::num::NonZeroU64;

use glam::{DVec3, Vec3};

use crate::mesh::{Blend, ParticleId, put};

/// Every list is indexed by [`ParticleId`], and keeps the slots of removed particles.
#[derive(Clone, Debug)]
pub(crate) struct Particles {
    pub positions: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    /// A quarter of the mass of each tet around the particle, and so 0 once it is removed.
    pub masses: Vec<f64>,
    /// The id of the constraint that holds the particle rigidly. If several would, the oldest does.
    pub holders: Vec<Option<NonZeroU64>>,
    /// How far the particle has gone since its piece's stillness was last measured afresh.
    pub strays: Vec<Vec3>,
}

impl Particles {
    /// Particles that are still, free, and yet to be weighed.
    pub fn at(positions: &[DVec3]) -> Self {
        let count = positions.len();
        Self {
            positions: positions.to_vec(),
            velocities: vec![DVec3::ZERO; count],
            masses: vec![0.0; count],
            holders: vec![None; count],
            strays: vec![Vec3::ZERO; count],
        }
    }

    /// Gives a particle that an edit has made or moved its value in each channel.
    ///
    /// A new channel follows cuts and tears by a line here.
    pub fn carry(&mut self, particle: ParticleId, from: &Blend) {
        debug_assert!(
            particle.index() <= self.positions.len(),
            "a new particle takes the next index"
        );
        let position = from.of(&self.positions);
        let velocity = from.of(&self.velocities);
        put(&mut self.positions, particle, position);
        put(&mut self.velocities, particle, velocity);

        // These are not blended. The edit weighs the particle when it ends, and the constraints
        // say whether they hold it.
        let count = self.positions.len();
        self.masses.resize(count, 0.0);
        self.holders.resize(count, None);
        self.strays.resize(count, Vec3::ZERO);
    }

    #[inline]
    pub fn is_held(&self, particle: ParticleId) -> bool {
        self.holders[particle].is_some()
    }

    /// It is 0 for a particle that is held.
    pub fn free_inverse_mass(&self, particle: ParticleId) -> f64 {
        if self.is_held(particle) {
            0.0
        } else {
            self.masses[particle].recip()
        }
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.positions[..])
            + size_of_val(&self.velocities[..])
            + size_of_val(&self.masses[..])
            + size_of_val(&self.holders[..])
            + size_of_val(&self.strays[..])
    }
}
