//! What the last step measured, by the objects' names.

use std::collections::BTreeMap;

use glam::DVec3;

use super::contents::Scene;
use super::object::{CutId, Object};
use crate::cut::Blade;
use crate::ring::RingMode;
use crate::world::World;

impl Scene {
    /// What the flesh exerted on each named pin, collider and cut in the last step. Those that share a
    /// name add up.
    pub fn forces(&self) -> BTreeMap<&str, DVec3> {
        let mut forces = BTreeMap::new();
        for (object, name) in self.names() {
            if let Some(force) = self.force_on(object) {
                *forces.entry(name).or_default() += force;
            }
        }
        forces
    }

    /// Its torque on each named pin and collider, in newton metres about the pivot of each. Those that
    /// share a name add up.
    pub fn torques(&self) -> BTreeMap<&str, DVec3> {
        let mut torques = BTreeMap::new();
        for (object, name) in self.names() {
            if let Some(torque) = torque_on(object, &self.world) {
                *torques.entry(name).or_default() += torque;
            }
        }
        torques
    }

    /// The tension in the last step, in newtons, of each named tie, and each physical ring that has a name
    /// or a script, as every `[[ring]]` has. Those that share a name add up. A ring with no name is `ring0`,
    /// `ring1`... by its place in [`Timeline::rings`](crate::Timeline::rings).
    pub fn tensions(&self) -> BTreeMap<String, f64> {
        let mut tensions = BTreeMap::new();
        for (number, (body, ring, _)) in self.timeline.rings().enumerate() {
            let object = Object::Ring(body, ring);
            if let Some(tension) = tension_in(object, &self.world) {
                let name = match self.name(object) {
                    Some(name) => name.to_owned(),
                    None => format!("ring{number}"),
                };
                *tensions.entry(name).or_default() += tension;
            }
        }
        for (object, name) in self.names() {
            let is_counted = matches!(object, Object::Ring(..)) && self.timeline.has_script(object);
            if !is_counted && let Some(tension) = tension_in(object, &self.world) {
                *tensions.entry(name.to_owned()).or_default() += tension;
            }
        }
        tensions
    }

    /// `None` for a kind of object that reports no force. One that has left the world reports zero, so
    /// that a trace keeps its columns.
    pub(super) fn force_on(&self, object: Object) -> Option<DVec3> {
        let world = &self.world;
        let force = match object {
            Object::Pin(body, pin) => world.get(body).map(|body| body.pin_force(pin)),
            Object::Collider(id) => world.collider(id).map(|collider| collider.force()),
            Object::Cut(id) => self.force_on_blade(id),
            Object::Ring(..) | Object::Tie(_) => return None,
        };
        Some(force.unwrap_or_default())
    }

    fn force_on_blade(&self, id: CutId) -> Option<DVec3> {
        Some(self.world.blade_force(&self.latest_sweep(id)?))
    }

    /// That of the last step, if the cut was under way in it.
    pub(crate) fn latest_sweep(&self, id: CutId) -> Option<Blade> {
        let last_frame = self.world.frame().checked_sub(1)?;
        self.timeline.cut(id)?.latest_sweep(last_frame)
    }
}

pub(super) fn torque_on(object: Object, world: &World) -> Option<DVec3> {
    let torque = match object {
        Object::Pin(body, pin) => world.get(body).map(|body| body.pin_torque(pin)),
        Object::Collider(id) => world.collider(id).map(|collider| collider.torque()),
        Object::Ring(..) | Object::Cut(_) | Object::Tie(_) => return None,
    };
    Some(torque.unwrap_or_default())
}

/// `None` for anything but a tie, or a physical ring that is in the world.
pub(super) fn tension_in(object: Object, world: &World) -> Option<f64> {
    match object {
        Object::Tie(tie) => Some(world.tie_tension(tie)),
        Object::Ring(body, ring) => {
            let body = world.get(body)?;
            let is_physical = body.ring(ring)?.mode == RingMode::Physical;
            is_physical.then(|| body.ring_tension(ring))
        }
        Object::Pin(..) | Object::Collider(_) | Object::Cut(_) => None,
    }
}
