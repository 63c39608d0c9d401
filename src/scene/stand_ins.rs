//! The props that are drawn for colliders, rings and ties. Each is made again only when its shape changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::object::Object;
use super::prop::{Prop, Style};
use super::thread;
use crate::ring::{Ring, RingId};
use crate::sim::{Body, Shape, TieId};
use crate::skin::{Look, Skin};
use crate::world::{BodyId, ColliderId, World};

#[derive(Clone, Debug, Default)]
pub(crate) struct StandIns {
    colliders: BTreeMap<ColliderId, ColliderProp>,
    rings: BTreeMap<(BodyId, RingId), RingProp>,
    ties: BTreeMap<TieId, TieProp>,
}

/// A tie's prop, with the ends that it was made for.
#[derive(Clone, Debug)]
struct TieProp {
    ends: [DVec3; 2],
    prop: Prop,
}

/// A collider's prop, with the shape and the colour that it was made for.
#[derive(Clone, Debug)]
struct ColliderProp {
    shape: Arc<Shape>,
    color: Option<Vec3>,
    prop: Prop,
}

/// A ring's prop, with the ring and the radius that it was made for.
#[derive(Clone, Debug)]
struct RingProp {
    ring: Ring,
    radius: f64,
    prop: Prop,
}

/// A ring that is to be drawn, as it is now.
struct VisibleRing<'a> {
    ring: &'a Ring,
    radius: f64,
    pose: DAffine3,
}

impl<'a> VisibleRing<'a> {
    /// `None` if the ring is gone, hidden, slack or cut through.
    fn of(body: &'a Body, look: &Look, id: RingId) -> Option<Self> {
        let ring = body.ring(id)?;
        if !ring.visible || !look.rings || look.overlay.is_some() {
            return None;
        }
        Some(Self {
            ring,
            radius: body.ring_radius(id)?,
            pose: body.ring_pose(id)?,
        })
    }
}

impl StandIns {
    /// Brings the props up to date with the world.
    pub fn follow(&mut self, world: &World, skins: &BTreeMap<BodyId, Skin>) {
        self.follow_colliders(world);
        self.follow_rings(world, skins);
        self.follow_ties(world);
    }

    fn follow_ties(&mut self, world: &World) {
        let ends_of = |id: TieId| world.tie(id).map(|tie| [tie.from.point(), tie.to.point()]);
        self.ties.retain(|&id, made| ends_of(id) == Some(made.ends));
        for id in world.ties() {
            if !self.ties.contains_key(&id)
                && let Some((ends, model)) = ends_of(id).zip(thread::model_of(world, id))
            {
                let prop = Prop::of(&model, Style::Solid);
                self.ties.insert(id, TieProp { ends, prop });
            }
        }
    }

    fn follow_colliders(&mut self, world: &World) {
        self.colliders.retain(|&id, made| {
            world.collider(id).is_some_and(|now| {
                Arc::ptr_eq(&made.shape, &now.shape) && made.color == now.color()
            })
        });
        for (id, collider) in world.colliders() {
            let made = self.colliders.entry(id).or_insert_with(|| ColliderProp {
                shape: collider.shape.clone(),
                color: collider.color(),
                prop: Prop::of_collider(collider),
            });
            made.prop.placement =
                DAffine3::from_rotation_translation(collider.rotation(), collider.position());
        }
    }

    fn follow_rings(&mut self, world: &World, skins: &BTreeMap<BodyId, Skin>) {
        let visible = |body: BodyId, ring: RingId| {
            VisibleRing::of(world.get(body)?, &skins.get(&body)?.look, ring)
        };
        self.rings.retain(|&(body, ring), made| {
            visible(body, ring)
                .is_some_and(|now| made.ring == *now.ring && made.radius == now.radius)
        });
        for (body_id, body) in world.bodies() {
            for (ring_id, _) in body.rings() {
                let Some(now) = visible(body_id, ring_id) else {
                    continue;
                };
                let made = self
                    .rings
                    .entry((body_id, ring_id))
                    .or_insert_with(|| RingProp {
                        ring: now.ring.clone(),
                        radius: now.radius,
                        prop: Prop::of_ring(now.ring, now.radius),
                    });
                made.prop.placement = now.pose;
            }
        }
    }

    /// Each prop, with what it stands in for.
    pub fn all(&self) -> impl Iterator<Item = (Object, &Prop)> {
        let colliders = self
            .colliders
            .iter()
            .map(|(&id, made)| (Object::Collider(id), &made.prop));
        let rings = self
            .rings
            .iter()
            .map(|(&(body, id), made)| (Object::Ring(body, id), &made.prop));
        let ties = self
            .ties
            .iter()
            .map(|(&id, made)| (Object::Tie(id), &made.prop));
        colliders.chain(rings).chain(ties)
    }
}
