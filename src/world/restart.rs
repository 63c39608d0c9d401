//! Placing bodies by hand, and starting a world again with those placements.

use glam::{DAffine3, DQuat, DVec3};

use super::state::{Record, World};
use crate::mesh::ParticleId;
use crate::sim::{Body, BodyId, constraints};

/// Moves a body rigidly, with its pins, and turns it about its centre of mass.
fn move_rigidly(body: &mut Body, shift: DVec3, turn: DQuat) {
    let center = body.center_of_mass();
    for pin in body.pins().collect::<Vec<_>>() {
        if let Some(pivot) = body.pin_pivot(pin) {
            body.set_pin_pivot(pin, center + shift + turn * (pivot - center));
        }
    }
    for particle in (0..body.positions().len()).map(ParticleId::new) {
        let position = center + shift + turn * (body.positions()[particle] - center);
        body.set_particle(particle, position, body.velocities()[particle]);
    }
    body.move_rig(DAffine3::from_rotation_translation(
        turn,
        center + shift - turn * center,
    ));
}

/// Gives a body the sustained forces of its later self. One that it has already stays on the same
/// flesh. A newer one was put on by hand, and so is on the whole body.
fn take_forces(body: &mut Body, later: &Body) {
    let own: Vec<_> = body.forces().map(|(id, _)| id).collect();
    for &id in &own {
        if later.forces().all(|(other, _)| other != id) {
            body.remove_force(id);
        }
    }
    for (id, newtons) in later.forces() {
        if own.contains(&id) {
            body.set_force(id, newtons);
        } else {
            body.add_force_on_all(newtons);
        }
    }
}

/// Has a body play what its later self does, from the start.
fn take_clip(body: &mut Body, later: &Body) {
    let clip = later.animation().map(|(name, _)| name);
    if body.animation().map(|(name, _)| name) == clip {
        return;
    }
    match clip {
        // The earlier body may not have that rig.
        Some(clip) => _ = body.play_as_it_holds(clip),
        None => body.return_to_rest_pose(),
    }
}

impl Body {
    /// Pushes every piece alike, where an infinite radius would reach only one.
    pub(crate) fn add_force_on_all(&mut self, newtons: DVec3) {
        let weights: Vec<_> = self
            .mesh()
            .particles()
            .map(|particle| (particle, 1.0))
            .collect();
        self.add_weighted_force(weights, newtons);
    }
}

impl World {
    /// Puts a body under an id that a copy of this world gave out.
    pub(crate) fn replace(&mut self, id: BodyId, mut body: Body) {
        if let Some(old) = self.get_mut(id) {
            *old = body;
        } else {
            self.records.push(Record::begin(&mut body));
            self.bodies.push(id, body);
        }
    }

    /// All that [`move_body`](Self::move_body) has turned a body by.
    pub(crate) fn turn_of(&self, id: BodyId) -> DQuat {
        self.placements.get(&id).copied().unwrap_or_default().turn
    }

    /// Moves a body rigidly, and turns it about its centre of mass.
    pub(crate) fn move_body(&mut self, id: BodyId, shift: DVec3, turn: DQuat) {
        if let Some(body) = self.get_mut(id) {
            move_rigidly(body, shift, turn);
            let placement = self.placements.entry(id).or_default();
            placement.shift += shift;
            placement.turn = (turn * placement.turn).normalize();
        }
    }

    /// Goes back to `start`. Each body takes its mesh and motion from that, and keeps its settings,
    /// its forces and its placement.
    pub(crate) fn restart(&mut self, start: &Self) {
        for (&id, body) in self.bodies.ids.iter().zip(&mut self.bodies.items) {
            let Some(mut fresh) = start.bodies.get(id).cloned() else {
                continue;
            };
            fresh
                .set_material(body.material())
                .expect("the body has accepted this material");
            for (&tag, &region) in body.regions() {
                if fresh.regions().get(&tag) != Some(&region) {
                    // The earlier body may not have that region.
                    _ = fresh.set_region(tag, region);
                }
            }
            take_clip(&mut fresh, body);
            fresh.set_self_collision(body.self_collision());
            fresh.set_mask(body.mask());
            fresh.set_collision_groups(body.collision_groups());
            fresh.take_rings_from(body);
            take_forces(&mut fresh, body);
            if let Some(placement) = self.placements.get(&id) {
                move_rigidly(&mut fresh, placement.shift, placement.turn);
            }
            *body = fresh;
        }
        for field in &mut self.fields.items {
            field.drift(
                start.frame as f64 - self.frame as f64,
                self.settings.time_step,
            );
        }
        self.records = self.bodies.items.iter_mut().map(Record::begin).collect();
        for &id in &start.bodies.ids {
            if self.get(id).is_none() {
                constraints::release_anchors_in(&mut self.bodies.items, id);
            }
        }
        self.contact_cache = Default::default();
        self.tears = 0;
        self.unspent_time = 0.0;
        self.frame = start.frame;
    }
}
