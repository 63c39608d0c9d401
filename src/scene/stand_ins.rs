//! The props that are drawn for colliders and rings. Each is made again only when its shape changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DAffine3;

use super::Prop;
use crate::ring::Ring;
use crate::{BodyId, ColliderId, RingId, Shape, Skin, World};

#[derive(Clone, Debug, Default)]
pub(crate) struct StandIns {
    /// Each with the shape that it was made for.
    colliders: BTreeMap<ColliderId, (Arc<Shape>, Prop)>,
    /// Each with the ring and the radius that it was made for.
    rings: BTreeMap<(BodyId, RingId), (Ring, f64, Prop)>,
}

impl StandIns {
    pub fn follow(&mut self, world: &World, skins: &BTreeMap<BodyId, Skin>) {
        self.follow_colliders(world);
        self.follow_rings(world, skins);
    }

    fn follow_colliders(&mut self, world: &World) {
        self.colliders.retain(|&id, (shape, _)| {
            world
                .collider(id)
                .is_some_and(|now| Arc::ptr_eq(shape, &now.shape))
        });
        for (id, collider) in world.colliders() {
            let (_, prop) = self
                .colliders
                .entry(id)
                .or_insert_with(|| (collider.shape.clone(), Prop::of_collider(collider)));
            prop.placement =
                DAffine3::from_rotation_translation(collider.rotation(), collider.position());
        }
    }

    fn follow_rings(&mut self, world: &World, skins: &BTreeMap<BodyId, Skin>) {
        let seat = |(body, id): (BodyId, RingId)| {
            let (look, body) = (&skins.get(&body)?.look, world.get(body)?);
            let ring = body
                .ring(id)
                .filter(|ring| ring.visible && look.rings && look.overlay.is_none())?;
            Some((ring, body.ring_radius(id)?, body.ring_pose(id)?))
        };
        self.rings.retain(|&key, made| {
            seat(key).is_some_and(|(ring, radius, _)| made.0 == *ring && made.1 == radius)
        });
        for key in world
            .bodies()
            .flat_map(|(id, body)| body.rings().map(move |(ring, _)| (id, ring)))
        {
            if let Some((ring, radius, pose)) = seat(key) {
                let made = self
                    .rings
                    .entry(key)
                    .or_insert_with(|| (ring.clone(), radius, Prop::of_ring(ring, radius)));
                made.2.placement = pose;
            }
        }
    }

    #[cfg(feature = "render")]
    pub fn all(&self) -> impl Iterator<Item = &Prop> {
        self.colliders
            .values()
            .map(|(_, prop)| prop)
            .chain(self.rings.values().map(|(.., prop)| prop))
    }

    #[cfg(feature = "app")]
    pub fn of_collider(&self, collider: ColliderId) -> Option<&Prop> {
        self.colliders.get(&collider).map(|(_, prop)| prop)
    }

    #[cfg(feature = "app")]
    pub fn of_rings(&self) -> impl Iterator<Item = ((BodyId, RingId), &Prop)> {
        self.rings.iter().map(|(&key, (.., prop))| (key, prop))
    }
}
