//! What the last step measured, by the objects' names.

use std::collections::BTreeMap;

use glam::DVec3;

use super::contents::Scene;
use super::object::Object;
use crate::ring::RingMode;
use crate::world::World;

impl Scene {
    /// What the flesh exerted on each named pin and collider in the last step. Those that share a
    /// name add up.
    pub fn forces(&self) -> BTreeMap<&str, DVec3> {
        let mut forces = BTreeMap::new();
        for (object, name) in self.names() {
            if let Some(force) = force_on(object, &self.world) {
                *forces.entry(name).or_default() += force;
            }
        }
        forces
    }

    /// The tension in the last step, in newtons, of each physical ring that has a name or a script,
    /// as every `[[ring]]` has. Those that share a name add up. One with no name is `ring0`,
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
            if !self.timeline.has_script(object)
                && let Some(tension) = tension_in(object, &self.world)
            {
                *tensions.entry(name.to_owned()).or_default() += tension;
            }
        }
        tensions
    }
}

/// `None` for a kind of object that reports no force. One that has left the world reports zero, so
/// that a trace keeps its columns.
fn force_on(object: Object, world: &World) -> Option<DVec3> {
    let force = match object {
        Object::Pin(body, pin) => world.get(body).map(|body| body.pin_force(pin)),
        Object::Collider(id) => world.collider(id).map(|collider| collider.force()),
        Object::Ring(..) => return None,
    };
    Some(force.unwrap_or_default())
}

/// `None` for anything but a physical ring that is in the world.
fn tension_in(object: Object, world: &World) -> Option<f64> {
    let Object::Ring(body, ring) = object else {
        return None;
    };
    let body = world.get(body)?;
    let is_physical = body.ring(ring)?.mode == RingMode::Physical;
    is_physical.then(|| body.ring_tension(ring))
}
