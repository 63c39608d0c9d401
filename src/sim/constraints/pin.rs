//! Pins: sets of particles that are held, may be moved, and feel the flesh pull.

use glam::DVec3;

use super::anchor::Anchor;
use super::constraint::Constraint;
use crate::mesh::{ParticleId, distinct};
use crate::sim::body::Body;
use crate::sim::ids::id_type;

id_type! {
    /// Names a pin of one [`Body`]. Once it has let go, calls with its id do nothing.
    PinId
}

#[derive(Clone, Debug)]
struct Pin {
    anchor: Anchor,
    /// From where it was made: now, and after the next step.
    offset: DVec3,
    next_offset: DVec3,
}

impl Constraint for Pin {
    fn anchors(&self) -> &[Anchor] {
        std::slice::from_ref(&self.anchor)
    }

    fn anchors_mut(&mut self) -> &mut [Anchor] {
        std::slice::from_mut(&mut self.anchor)
    }

    fn is_driving(&self) -> bool {
        self.next_offset != self.offset
    }

    fn kinematic_stride(&self) -> Option<DVec3> {
        Some(self.next_offset - self.offset)
    }

    fn finish(&mut self) {
        self.offset = self.next_offset;
    }
}

impl Body {
    /// Holds particles where they are. One that is pinned twice follows the older pin.
    pub fn pin(&mut self, particles: impl IntoIterator<Item = ParticleId>) -> PinId {
        let live = particles
            .into_iter()
            .filter(|&particle| self.mesh().has_particle(particle));
        let pin = Pin {
            anchor: Anchor::sharp(distinct(live)),
            offset: DVec3::ZERO,
            next_offset: DVec3::ZERO,
        };
        PinId(self.add_constraint(pin))
    }

    /// Holds the particles whose present positions pass the test.
    pub fn pin_where(&mut self, test: impl Fn(DVec3) -> bool) -> PinId {
        let particles = self.mesh().particles();
        let chosen: Vec<_> = particles
            .filter(|&particle| test(self.positions()[particle]))
            .collect();
        self.pin(chosen)
    }

    /// Over the next step, moves a pin to this offset from where it was made.
    pub fn move_pin(&mut self, pin: PinId, offset: DVec3) {
        if offset.is_finite()
            && let Some(pin) = self.constraint_mut::<Pin>(pin.0)
        {
            pin.next_offset = offset;
        }
    }

    /// Says that a pin has come this far already.
    pub(crate) fn set_pin_offset(&mut self, pin: PinId, offset: DVec3) {
        if let Some(pin) = self.constraint_mut::<Pin>(pin.0) {
            pin.offset = offset;
            pin.next_offset = offset;
        }
    }

    /// Lets go. The particles keep the pin's velocity.
    pub fn release_pin(&mut self, pin: PinId) {
        self.remove_constraint::<Pin>(pin.0);
    }

    /// The pins that have not let go.
    pub fn pins(&self) -> impl Iterator<Item = PinId> + '_ {
        self.constraints_of_kind::<Pin>().map(|(id, _)| PinId(id))
    }

    /// The particles of a pin.
    pub fn pinned_particles(&self, pin: PinId) -> &[ParticleId] {
        self.constraint::<Pin>(pin.0)
            .map_or(&[], |pin| pin.anchor.particles())
    }

    /// What the flesh exerts on a pin, in newtons, averaged over the last step.
    pub fn pin_force(&self, pin: PinId) -> DVec3 {
        self.constraints.force_on(pin.0)
    }

    /// Empty pins are left out, since a saved scene keeps one for each named pin that has let go.
    fn pins_that_hold(&self) -> Vec<PinId> {
        self.pins()
            .filter(|&pin| !self.pinned_particles(pin).is_empty())
            .collect()
    }

    pub(crate) fn stored_pin_forces(&self) -> Vec<[f64; 3]> {
        self.pins_that_hold()
            .into_iter()
            .map(|pin| self.pin_force(pin).into())
            .collect()
    }

    pub(crate) fn restore_pin_forces(&mut self, forces: &[[f64; 3]]) {
        for (pin, &force) in self.pins_that_hold().into_iter().zip(forces) {
            self.constraints.set_force_on(pin.0, force.into());
        }
    }
}
