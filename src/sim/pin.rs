//! Pins: sets of particles that are held, may be moved, and feel the flesh pull.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Body, FRAME};
use crate::mesh::{Blend, ParticleId, TetMesh, distinct};

/// Names a pin of one [`Body`]. Once it has let go, calls with its id do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PinId(u32);

#[derive(Clone, Debug)]
pub(super) struct Pin {
    /// Sorted.
    pub particles: Vec<ParticleId>,
    /// From where it was made: now, and after the next step.
    pub offset: DVec3,
    pub next_offset: DVec3,
    pub force: DVec3,
}

impl Pin {
    pub fn velocity(&self) -> DVec3 {
        (self.next_offset - self.offset) / FRAME
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pins {
    pub all: BTreeMap<PinId, Pin>,
    /// The oldest pin on each particle, which is the one that holds it.
    pub holders: Vec<Option<PinId>>,
    made: u32,
}

impl Pins {
    pub fn holder(&self, particle: ParticleId) -> Option<PinId> {
        self.holders.get(particle.index()).copied().flatten()
    }

    pub fn holds(&self, particle: ParticleId) -> bool {
        self.holder(particle).is_some()
    }

    /// A new particle between those of a pin is part of it. A pinned particle never moves.
    pub fn carry(&mut self, particle: ParticleId, from: &Blend) {
        for (&id, pin) in self.all.iter_mut().rev() {
            if from
                .particles()
                .all(|parent| pin.particles.binary_search(&parent).is_ok())
            {
                pin.particles.push(particle);
                self.holders.resize(particle.index() + 1, None);
                self.holders[particle] = Some(id);
            }
        }
    }

    pub fn drop_removed(&mut self, mesh: &TetMesh) {
        for pin in self.all.values_mut() {
            pin.particles.retain(|&p| mesh.has_particle(p));
        }
        self.index_holders(mesh);
    }

    fn index_holders(&mut self, mesh: &TetMesh) {
        self.holders.clear();
        self.holders.resize(mesh.positions().len(), None);
        for (&id, pin) in self.all.iter().rev() {
            pin.particles
                .iter()
                .for_each(|&p| self.holders[p] = Some(id));
        }
    }
}

impl Body {
    /// Holds particles where they are. One that is pinned twice follows the older pin.
    pub fn pin(&mut self, particles: impl IntoIterator<Item = ParticleId>) -> PinId {
        let particles = distinct(particles.into_iter().filter(|&p| self.mesh.has_particle(p)));
        let id = PinId(self.pins.made);
        self.pins.made += 1;
        let pin = Pin {
            particles: particles.clone(),
            offset: DVec3::ZERO,
            next_offset: DVec3::ZERO,
            force: DVec3::ZERO,
        };
        self.pins.all.insert(id, pin);
        self.pins.index_holders(&self.mesh);
        self.refresh(particles, true);
        id
    }

    /// Holds the particles whose present positions pass the test.
    pub fn pin_where(&mut self, test: impl Fn(DVec3) -> bool) -> PinId {
        self.pin(
            self.mesh
                .particles()
                .filter(|&p| test(self.positions[p]))
                .collect::<Vec<_>>(),
        )
    }

    /// Over the next step, moves a pin to this offset from where it was made.
    pub fn move_pin(&mut self, pin: PinId, offset: DVec3) {
        if let Some(pin) = self.pins.all.get_mut(&pin).filter(|_| offset.is_finite()) {
            pin.next_offset = offset;
        }
    }

    /// Lets go. The particles keep the pin's velocity.
    pub fn release_pin(&mut self, pin: PinId) {
        if let Some(pin) = self.pins.all.remove(&pin) {
            self.pins.index_holders(&self.mesh);
            self.refresh(pin.particles, true);
        }
    }

    /// The pins that have not let go.
    pub fn pins(&self) -> impl Iterator<Item = PinId> + '_ {
        self.pins.all.keys().copied()
    }

    /// The particles of a pin.
    pub fn pinned_particles(&self, pin: PinId) -> &[ParticleId] {
        self.pins.all.get(&pin).map_or(&[], |pin| &pin.particles)
    }

    /// What the flesh exerts on a pin, in newtons, averaged over the last step.
    pub fn pin_force(&self, pin: PinId) -> DVec3 {
        self.pins.all.get(&pin).map_or(DVec3::ZERO, |pin| pin.force)
    }
}
