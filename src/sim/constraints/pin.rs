//! Pins: sets of particles that are held, may be moved and turned, and feel the flesh pull.

use glam::{DQuat, DVec3};

use super::anchor::Anchor;
use super::constraint::{Constraint, Stride};
use super::patch::Patch;
use crate::mesh::{Bounds, ParticleId, distinct};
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
    /// The same for how it is turned.
    rotation: DQuat,
    next_rotation: DQuat,
    /// Where its pivot is now. `None` until it has one of its own, or has held something.
    pivot: Option<DVec3>,
    /// Whether it has yet to take hold. Its anchor follows cuts meanwhile.
    is_waiting: bool,
}

impl Pin {
    fn new(anchor: Anchor) -> Self {
        Self {
            anchor,
            offset: DVec3::ZERO,
            next_offset: DVec3::ZERO,
            rotation: DQuat::IDENTITY,
            next_rotation: DQuat::IDENTITY,
            pivot: None,
            is_waiting: false,
        }
    }
}

impl Constraint for Pin {
    fn anchors(&self) -> &[Anchor] {
        std::slice::from_ref(&self.anchor)
    }

    fn anchors_mut(&mut self) -> &mut [Anchor] {
        std::slice::from_mut(&mut self.anchor)
    }

    fn is_driving(&self) -> bool {
        self.kinematic_stride()
            .is_some_and(|stride| stride.shift != DVec3::ZERO || stride.turn.is_some())
    }

    fn is_slack(&self) -> bool {
        self.is_waiting
    }

    fn kinematic_stride(&self) -> Option<Stride> {
        let is_turning = self.next_rotation != self.rotation;
        let turn = || (self.next_rotation * self.rotation.inverse()).normalize();
        (!self.is_waiting).then(|| Stride {
            shift: self.next_offset - self.offset,
            turn: is_turning.then(turn),
            pivot: self.pivot.unwrap_or_default(),
        })
    }

    fn finish(&mut self) {
        if let Some((pivot, stride)) = self.pivot.zip(self.kinematic_stride()) {
            self.pivot = Some(pivot + stride.shift);
        }
        self.offset = self.next_offset;
        self.rotation = self.next_rotation;
    }
}

impl Body {
    /// Holds particles where they are. One that is pinned twice follows the older pin.
    pub fn pin(&mut self, particles: impl IntoIterator<Item = ParticleId>) -> PinId {
        let anchor = self.sharp_anchor(particles);
        let pin = Pin {
            pivot: self.middle_of(&anchor),
            ..Pin::new(anchor)
        };
        PinId(self.add_constraint(pin))
    }

    fn sharp_anchor(&self, particles: impl IntoIterator<Item = ParticleId>) -> Anchor {
        let live = particles
            .into_iter()
            .filter(|&particle| self.mesh().has_particle(particle));
        Anchor::sharp(distinct(live))
    }

    fn middle_of(&self, anchor: &Anchor) -> Option<DVec3> {
        let points = anchor.particles().iter().map(|&p| self.positions()[p]);
        (!anchor.particles().is_empty()).then(|| Bounds::around(points).center())
    }

    /// Has a pin let go for now, and keep its particles for [`take_hold`](Self::take_hold). It keeps
    /// its pivot only if that has been set.
    pub(crate) fn put_off_pin(&mut self, id: PinId) {
        if !self.is_pin_waiting(id)
            && let Some(mut pin) = self.remove_constraint::<Pin>(id.0)
        {
            let middle = self.middle_of(&pin.anchor);
            pin.pivot = pin.pivot.filter(|&pivot| Some(pivot) != middle);
            pin.is_waiting = true;
            self.insert_constraint(id.0, pin);
        }
    }

    /// Makes a pin that waits with no particles, under an id that has been set aside for it.
    pub(crate) fn insert_waiting_pin(&mut self, id: PinId, pivot: Option<DVec3>) {
        let pin = Pin {
            pivot,
            is_waiting: true,
            ..Pin::new(Anchor::sharp(Vec::new()))
        };
        self.insert_constraint(id.0, pin);
    }

    pub(crate) fn has_pin(&self, pin: PinId) -> bool {
        self.constraint::<Pin>(pin.0).is_some()
    }

    pub(crate) fn is_pin_waiting(&self, pin: PinId) -> bool {
        self.constraint::<Pin>(pin.0)
            .is_some_and(|pin| pin.is_waiting)
    }

    /// Has a pin that is waiting hold its particles, and those that are now in a box or in a patch.
    pub(crate) fn take_hold(&mut self, id: PinId, bounds: Option<Bounds>, patch: Option<&Patch>) {
        if self.is_pin_waiting(id)
            && let Some(mut pin) = self.remove_constraint::<Pin>(id.0)
        {
            let is_within =
                |&p: &ParticleId| bounds.is_some_and(|b| b.contains(self.positions()[p]));
            let in_patch = patch.into_iter().flat_map(|patch| patch.particles_in(self));
            let caught = self.mesh().particles().filter(is_within).chain(in_patch);
            pin.anchor = self.sharp_anchor(caught.chain(pin.anchor.particles().iter().copied()));
            pin.pivot = pin.pivot.or(self.middle_of(&pin.anchor));
            pin.is_waiting = false;
            self.insert_constraint(id.0, pin);
        }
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

    /// Over the next step, turns a pin about its pivot to this rotation from how it was made.
    ///
    /// ```
    /// # use tetskin::{glam::{DQuat, DVec3}, mesh::BoxBuilder, *};
    /// # let mut world = World::default();
    /// # world.configure(|settings| settings.ground = None)?;
    /// # let id = world.add(Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?);
    /// world.body_mut(id).pin_where(|at| at.y < -0.099);
    /// let top = world.body_mut(id).pin_where(|at| at.y > 0.099);
    /// for frame in 1..=30 {
    ///     world.body_mut(id).turn_pin(top, DQuat::from_rotation_y(0.01 * f64::from(frame)));
    ///     world.step();
    /// }
    /// assert!(world.body(id).pin_torque(top).y < 0.0);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn turn_pin(&mut self, pin: PinId, rotation: DQuat) {
        if rotation.normalize().is_finite()
            && let Some(pin) = self.constraint_mut::<Pin>(pin.0)
        {
            pin.next_rotation = rotation.normalize();
        }
    }

    /// Where the point is now that a pin turns about, and that its torque is about. It moves with
    /// the pin. `None` if the pin has let go, or has had nothing to hold.
    pub fn pin_pivot(&self, pin: PinId) -> Option<DVec3> {
        self.constraint::<Pin>(pin.0)?.pivot
    }

    /// At first it is the middle of the box around the pin's particles. A point that is not finite is ignored.
    pub fn set_pin_pivot(&mut self, pin: PinId, point: DVec3) {
        if point.is_finite()
            && let Some(pin) = self.constraint_mut::<Pin>(pin.0)
        {
            pin.pivot = Some(point);
            self.mark_moved();
        }
    }

    /// Says that a pin has turned this far already.
    pub(crate) fn set_pin_rotation(&mut self, pin: PinId, rotation: DQuat) {
        if let Some(pin) = self.constraint_mut::<Pin>(pin.0) {
            pin.rotation = rotation.normalize();
            pin.next_rotation = pin.rotation;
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

    /// The particles of a pin. One that a script has yet to close has none.
    pub fn pinned_particles(&self, pin: PinId) -> &[ParticleId] {
        if self.is_pin_waiting(pin) {
            return &[];
        }
        self.anchored_particles(pin)
    }

    /// The particles that a pin holds, or is waiting to.
    pub(crate) fn anchored_particles(&self, pin: PinId) -> &[ParticleId] {
        self.constraint::<Pin>(pin.0)
            .map_or(&[], |pin| pin.anchor.particles())
    }

    /// What the flesh exerts on a pin, in newtons, averaged over the last step.
    pub fn pin_force(&self, pin: PinId) -> DVec3 {
        self.constraints.load_on(pin.0).force
    }

    /// Its torque about the pin's [pivot](Self::pin_pivot), in newton metres.
    pub fn pin_torque(&self, pin: PinId) -> DVec3 {
        self.constraints.load_on(pin.0).torque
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

    pub(crate) fn stored_pin_torques(&self) -> Vec<[f64; 3]> {
        let pins = self.pins_that_hold().into_iter();
        pins.map(|pin| self.pin_torque(pin).into()).collect()
    }

    pub(crate) fn restore_pin_forces(&mut self, forces: &[[f64; 3]]) {
        for (pin, &force) in self.pins_that_hold().into_iter().zip(forces) {
            if let Some(load) = self.constraints.load_mut(pin.0) {
                load.force = force.into();
            }
        }
    }

    pub(crate) fn restore_pin_torques(&mut self, torques: &[[f64; 3]]) {
        for (pin, &torque) in self.pins_that_hold().into_iter().zip(torques) {
            if let Some(load) = self.constraints.load_mut(pin.0) {
                load.torque = torque.into();
            }
        }
    }
}
