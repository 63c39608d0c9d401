//! What a scene does at set frames.

use std::collections::BTreeMap;

use super::object::{CutId, Object};
use super::scripts::{
    ColliderScript, PinScript, RingScript, ScheduledCut, ScheduledGrab, ScheduledTie,
};
use crate::ring::RingId;
use crate::sim::{Collider, GrabId, IdSource, PinId, TieId};
use crate::world::{BodyId, ColliderId};

/// The scripts, cuts, grabs and ties of a [`Scene`](crate::Scene), whose methods edit it.
///
/// Its frames are the world's. It keeps no record of what it has done, so rewinding the world
/// rewinds it, and it goes on listing cuts that are over and scripts whose objects have gone.
/// Every pin, collider and ring of a scene file has a script, if only one that keeps it still.
///
/// ```
/// let mut scene = tetskin::Scene::open("slices")?;
/// let cuts: Vec<_> = scene.timeline().cuts().map(|(id, _)| id).collect();
/// for id in cuts {
///     scene.remove_cut(id);
/// }
/// assert_eq!(scene.timeline().cuts().count(), 0);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pins: BTreeMap<(BodyId, PinId), PinScript>,
    colliders: BTreeMap<ColliderId, ColliderScript>,
    /// The colliders that it puts into the world, as they are when they appear.
    visitors: BTreeMap<ColliderId, Collider>,
    /// In the order that they were first scripted, which gives them their default names.
    rings: Vec<ScriptedRing>,
    cuts: BTreeMap<CutId, ScheduledCut>,
    ties: BTreeMap<TieId, ScheduledTie>,
    grabs: BTreeMap<GrabId, ScheduledGrab>,
    cut_ids: IdSource,
}

#[derive(Clone, Debug)]
struct ScriptedRing {
    body: BodyId,
    ring: RingId,
    script: RingScript,
}

impl Timeline {
    /// A pin's script, if it has one.
    pub fn pin(&self, body: BodyId, pin: PinId) -> Option<&PinScript> {
        self.pins.get(&(body, pin))
    }

    /// A collider's script, if it has one.
    pub fn collider(&self, collider: ColliderId) -> Option<&ColliderScript> {
        self.colliders.get(&collider)
    }

    /// A ring's script, if it has one.
    pub fn ring(&self, body: BodyId, ring: RingId) -> Option<&RingScript> {
        Some(&self.rings[self.ring_index(body, ring)?].script)
    }

    /// The scripted pins, in the order of their ids.
    pub fn pins(&self) -> impl Iterator<Item = (BodyId, PinId, &PinScript)> {
        self.pins
            .iter()
            .map(|(&(body, pin), script)| (body, pin, script))
    }

    /// The scripted colliders, in the order of their ids.
    pub fn colliders(&self) -> impl Iterator<Item = (ColliderId, &ColliderScript)> {
        self.colliders.iter().map(|(&id, script)| (id, script))
    }

    /// The scripted rings, in the order that they were first scripted.
    pub fn rings(&self) -> impl Iterator<Item = (BodyId, RingId, &RingScript)> {
        self.rings
            .iter()
            .map(|entry| (entry.body, entry.ring, &entry.script))
    }

    /// The cuts, in the order that they were scheduled. Those of one frame are made in that order.
    pub fn cuts(&self) -> impl Iterator<Item = (CutId, &ScheduledCut)> {
        self.cuts.iter().map(|(&id, cut)| (id, cut))
    }

    /// The ties that it makes, in the order that they were scheduled.
    pub fn ties(&self) -> impl Iterator<Item = (TieId, &ScheduledTie)> {
        self.ties.iter().map(|(&id, tie)| (id, tie))
    }

    /// The grabs that it makes, in the order that they were scheduled.
    pub fn grabs(&self) -> impl Iterator<Item = (GrabId, &ScheduledGrab)> {
        self.grabs.iter().map(|(&id, grab)| (id, grab))
    }

    pub(super) fn grab(&self, id: GrabId) -> Option<&ScheduledGrab> {
        self.grabs.get(&id)
    }

    /// A collider that it puts into the world, as that is when it appears.
    pub(crate) fn visitor(&self, id: ColliderId) -> Option<&Collider> {
        self.visitors.get(&id)
    }

    pub(super) fn cut(&self, id: CutId) -> Option<&ScheduledCut> {
        self.cuts.get(&id)
    }

    pub(super) fn tie(&self, id: TieId) -> Option<&ScheduledTie> {
        self.ties.get(&id)
    }

    pub(super) fn has_script(&self, object: Object) -> bool {
        match object {
            Object::Pin(body, pin) => self.pin(body, pin).is_some(),
            Object::Collider(collider) => self.collider(collider).is_some(),
            Object::Ring(body, ring) => self.ring(body, ring).is_some(),
            Object::Cut(cut) => self.cut(cut).is_some(),
            Object::Tie(tie) => self.tie(tie).is_some(),
        }
    }

    fn ring_index(&self, body: BodyId, ring: RingId) -> Option<usize> {
        self.rings
            .iter()
            .position(|entry| entry.body == body && entry.ring == ring)
    }
}

/// Edits. `Scene` checks each script before it comes here.
impl Timeline {
    pub(super) fn set_pin(&mut self, body: BodyId, pin: PinId, script: PinScript) {
        self.pins.insert((body, pin), script);
    }

    pub(super) fn set_collider(&mut self, collider: ColliderId, script: ColliderScript) {
        self.colliders.insert(collider, script);
    }

    pub(super) fn set_ring(&mut self, body: BodyId, ring: RingId, script: RingScript) {
        match self.ring_index(body, ring) {
            Some(index) => self.rings[index].script = script,
            None => self.rings.push(ScriptedRing { body, ring, script }),
        }
    }

    /// Says whether the object had a script.
    pub(super) fn remove_script(&mut self, object: Object) -> bool {
        match object {
            Object::Pin(body, pin) => self.pins.remove(&(body, pin)).is_some(),
            Object::Collider(collider) => {
                self.visitors.remove(&collider);
                self.colliders.remove(&collider).is_some()
            }
            Object::Cut(cut) => self.remove_cut(cut).is_some(),
            Object::Tie(tie) => self.ties.remove(&tie).is_some(),
            Object::Ring(body, ring) => {
                let Some(index) = self.ring_index(body, ring) else {
                    return false;
                };
                self.rings.remove(index);
                true
            }
        }
    }

    pub(super) fn set_visitor(&mut self, id: ColliderId, collider: Collider) {
        self.visitors.insert(id, collider);
    }

    pub(super) fn set_tie(&mut self, id: TieId, tie: ScheduledTie) {
        self.ties.insert(id, tie);
    }

    pub(super) fn set_grab(&mut self, id: GrabId, grab: ScheduledGrab) {
        self.grabs.insert(id, grab);
    }

    pub(super) fn remove_grab(&mut self, id: GrabId) {
        self.grabs.remove(&id);
    }

    pub(super) fn reserve_cut_id(&self) -> CutId {
        CutId(self.cut_ids.next())
    }

    pub(super) fn set_cut(&mut self, id: CutId, cut: ScheduledCut) {
        self.cuts.insert(id, cut);
    }

    pub(super) fn remove_cut(&mut self, id: CutId) -> Option<ScheduledCut> {
        self.cuts.remove(&id)
    }
}
