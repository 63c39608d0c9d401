//! Everything that can be added to a scene and taken out of it, under one kind of id.

use super::contents::Scene;
use super::object::{CutId, Object};
use crate::error::{Error, Result, ensure};
use crate::mesh::Tag;
use crate::ring::RingId;
use crate::sim::{BodyId, ColliderId, FieldId, ForceId, GrabId, PinId, TieId};

/// Something in a [`Scene`], for a program that treats all kinds alike, as an outliner or a binding does.
///
/// See [`Scene::add_tables`] for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Item {
    /// A body.
    Body(BodyId),
    /// The tets of this body that have this tag, and a material of their own.
    Region(BodyId, Tag),
    /// A pin of this body, which may be yet to be made.
    Pin(BodyId, PinId),
    /// A grab of this body, likewise.
    Grab(BodyId, GrabId),
    /// A sustained force on this body.
    Force(BodyId, ForceId),
    /// A ring on this body.
    Ring(BodyId, RingId),
    /// A collider, which may be yet to appear.
    Collider(ColliderId),
    /// A noise field.
    Field(FieldId),
    /// A tie, which may be yet to be made.
    Tie(TieId),
    /// A cut on the timeline.
    Cut(CutId),
}

impl Item {
    /// What it is to names and scripts, if it can have those.
    pub fn object(self) -> Option<Object> {
        match self {
            Self::Pin(body, pin) => Some(Object::Pin(body, pin)),
            Self::Ring(body, ring) => Some(Object::Ring(body, ring)),
            Self::Collider(collider) => Some(Object::Collider(collider)),
            Self::Tie(tie) => Some(Object::Tie(tie)),
            Self::Cut(cut) => Some(Object::Cut(cut)),
            _ => None,
        }
    }

    /// Its kind, in a word: "body", "pin" and so on.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Body(_) => "body",
            Self::Region(..) => "region",
            Self::Pin(..) => "pin",
            Self::Grab(..) => "grab",
            Self::Force(..) => "force",
            Self::Ring(..) => "ring",
            Self::Collider(_) => "collider",
            Self::Field(_) => "noise",
            Self::Tie(_) => "tie",
            Self::Cut(_) => "cut",
        }
    }
}

impl Scene {
    /// All that is in it, kind by kind, and within a kind in the order of the bodies and then of making.
    pub fn items(&self) -> Vec<Item> {
        let world = &self.world;
        let mut items = Vec::new();
        for (id, body) in world.bodies() {
            items.push(Item::Body(id));
            items.extend(body.regions().keys().map(|&tag| Item::Region(id, tag)));
            items.extend(body.pins().map(|pin| Item::Pin(id, pin)));
            items.extend(body.grabs().map(|grab| Item::Grab(id, grab)));
            items.extend(body.forces().map(|(force, _)| Item::Force(id, force)));
            items.extend(body.rings().map(|(ring, _)| Item::Ring(id, ring)));
        }
        items.extend(world.colliders().map(|(id, _)| Item::Collider(id)));
        items.extend(world.fields().map(|(id, _)| Item::Field(id)));
        items.extend(world.ties().map(Item::Tie));
        items.extend(self.items_to_come());
        items.extend(self.timeline.cuts().map(|(id, _)| Item::Cut(id)));
        items.sort();
        items.dedup();
        items
    }

    /// Whether it is one of its [`items`](Self::items).
    pub fn has(&self, item: Item) -> bool {
        let world = &self.world;
        let on = |id: BodyId| world.get(id).into_iter();
        let is_there = match item {
            Item::Body(id) => world.get(id).is_some(),
            Item::Region(id, tag) => on(id).any(|body| body.regions().contains_key(&tag)),
            Item::Pin(id, pin) => on(id).flat_map(|body| body.pins()).any(|own| own == pin),
            Item::Grab(id, grab) => on(id).flat_map(|body| body.grabs()).any(|own| own == grab),
            Item::Force(id, force) => on(id)
                .flat_map(|body| body.forces())
                .any(|(own, _)| own == force),
            Item::Ring(id, ring) => on(id).any(|body| body.ring(ring).is_some()),
            Item::Collider(id) => world.collider(id).is_some(),
            Item::Field(id) => world.field(id).is_some(),
            Item::Tie(id) => world.tie(id).is_some(),
            Item::Cut(id) => self.timeline.cuts().any(|(own, _)| own == id),
        };
        is_there || self.items_to_come().any(|own| own == item)
    }

    /// The first of its [`items`](Self::items) that has this name. If none has, the error lists the names.
    pub fn find(&self, name: &str) -> Result<Item> {
        let name_of = |item: &Item| self.name_of(*item);
        let items = self.items();
        let found = items.iter().find(|item| name_of(item) == Some(name));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = items.iter().filter_map(name_of).collect();
            Error::invalid(format_args!(
                "nothing is named {name:?}; the names are {names:?}"
            ))
        })
    }

    /// Fails unless it [`has`](Self::has) this.
    pub fn require(&self, item: Item) -> Result<()> {
        ensure!(
            self.has(item),
            "the {} is no longer in the scene",
            item.kind()
        );
        Ok(())
    }

    /// Takes something out, with its name and its script. It does nothing if that has gone already.
    pub fn remove(&mut self, item: Item) {
        if !self.has(item) {
            return;
        }
        if let Some(object) = item.object() {
            self.remove_script(object);
        }
        if let Item::Grab(_, grab) = item {
            self.timeline.remove_grab(grab);
        }
        self.rename(item, None);
        let world = &mut self.world;
        match item {
            Item::Body(id) => _ = world.remove(id),
            Item::Region(id, tag) => {
                // A tag that came with the mesh stays, for another region to take.
                if self.zones.remove(&(id, tag)).is_some() {
                    world.body_mut(id).dissolve_region(tag);
                }
                world.body_mut(id).clear_region(tag);
                self.look_mut(id).interior.region_colors.remove(&tag);
            }
            Item::Pin(id, pin) => world.body_mut(id).release_pin(pin),
            Item::Grab(id, grab) => world.body_mut(id).release_grab(grab),
            Item::Force(id, force) => world.body_mut(id).remove_force(force),
            Item::Ring(id, ring) => _ = world.body_mut(id).remove_ring(ring),
            Item::Collider(id) => _ = world.remove_collider(id),
            Item::Field(id) => _ = world.remove_field(id),
            Item::Tie(id) => world.remove_tie(id),
            Item::Cut(id) => _ = self.remove_cut(id),
        }
    }

    /// Whether it is drawn.
    pub fn is_visible(&self, item: Item) -> bool {
        !self.hidden.contains(&item)
    }

    /// Shows or hides a body, a collider or a tie, as a scene file's `visible` does. One that is hidden is left out of
    /// pictures and of [`raycast`](Self::raycast). It is still simulated and exported.
    pub fn set_visible(&mut self, item: Item, is_visible: bool) {
        if is_visible {
            self.hidden.remove(&item);
        } else {
            self.hidden.insert(item);
        }
    }

    /// The pins, grabs, colliders and ties that the timeline has yet to make.
    pub(super) fn items_to_come(&self) -> impl Iterator<Item = Item> {
        let Self {
            world, timeline, ..
        } = self;
        let now = world.frame();
        let pins = timeline
            .pins()
            .filter(move |(_, _, script)| script.patch.is_some() && script.frame >= now)
            .map(|(body, pin, _)| (body, Item::Pin(body, pin)));
        let grabs = timeline
            .grabs()
            .filter(move |(_, grab)| grab.frame >= now)
            .map(|(id, grab)| (grab.body, Item::Grab(grab.body, id)));
        let on_bodies = (pins.chain(grabs))
            .filter(|&(body, _)| world.get(body).is_some())
            .map(|(_, item)| item);
        let colliders = timeline
            .colliders()
            .filter(move |&(id, script)| script.frame >= now && timeline.visitor(id).is_some())
            .map(|(id, _)| Item::Collider(id));
        let ties = timeline
            .ties()
            .filter(move |&(id, tie)| tie.frame >= now && !world.has_had_tie(id))
            .map(|(id, _)| Item::Tie(id));
        on_bodies.chain(colliders).chain(ties)
    }
}

impl From<Object> for Item {
    fn from(object: Object) -> Self {
        match object {
            Object::Pin(body, pin) => Self::Pin(body, pin),
            Object::Ring(body, ring) => Self::Ring(body, ring),
            Object::Collider(collider) => Self::Collider(collider),
            Object::Tie(tie) => Self::Tie(tie),
            Object::Cut(cut) => Self::Cut(cut),
        }
    }
}
