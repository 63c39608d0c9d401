//! What a scene does at set frames.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};

use super::motion::Motion;
use super::object::{CutId, Object};
use super::scripts::{ColliderScript, PinScript, RingScript, ScheduledCut, ScheduledTie};
use crate::ring::RingId;
use crate::sim::{Body, IdSource, PinId, TieId};
use crate::world::{BodyId, ColliderId, World};

/// The scripts, cuts and ties of a [`Scene`](crate::Scene), whose methods edit it.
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
    /// In the order that they were first scripted, which gives them their default names.
    rings: Vec<ScriptedRing>,
    cuts: BTreeMap<CutId, ScheduledCut>,
    ties: BTreeMap<TieId, ScheduledTie>,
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
            Object::Collider(collider) => self.colliders.remove(&collider).is_some(),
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

    pub(super) fn add_tie(&mut self, id: TieId, tie: ScheduledTie) {
        self.ties.insert(id, tie);
    }

    pub(super) fn add_cut(&mut self, cut: ScheduledCut) -> CutId {
        let id = CutId(self.cut_ids.next());
        self.cuts.insert(id, cut);
        id
    }

    pub(super) fn remove_cut(&mut self, id: CutId) -> Option<ScheduledCut> {
        self.cuts.remove(&id)
    }
}

/// Playback.
impl Timeline {
    /// Does what is due before the world's next step.
    pub(super) fn apply(&self, world: &mut World) {
        let frame = world.frame();
        self.make_cuts(world, frame);
        self.move_colliders(world, frame);
        self.tighten_rings(world, frame);
        self.move_pins(world, frame);
        self.draw_ties(world, frame);
    }

    fn make_cuts(&self, world: &mut World, frame: u64) {
        for cut in self.cuts.values() {
            for blade in cut.sweeps_at(frame) {
                world.cut_where(&blade, cut.mode, |body| cut.cuts(body));
            }
        }
    }

    /// Each moves by this frame's displacement, rather than to a set place, so that one which has
    /// been moved by hand carries on from there.
    fn move_colliders(&self, world: &mut World, frame: u64) {
        let time_step = world.settings().time_step;
        for (id, ColliderScript { motion, turning }) in self.colliders() {
            let displacement =
                motion.offset_after(frame, time_step) - motion.offset_before(frame, time_step);
            let turn = turning.turn_in(frame, time_step);
            if let Some(collider) = world.collider_mut(id)
                && (displacement != DVec3::ZERO || turn != DVec3::ZERO)
            {
                collider.move_by(displacement, turn);
            }
        }
    }

    fn tighten_rings(&self, world: &mut World, frame: u64) {
        for (body, ring, script) in self.rings() {
            if let Some(body) = world.get_mut(body) {
                body.set_ring_progress(ring, script.progress(frame));
            }
        }
    }

    fn move_pins(&self, world: &mut World, frame: u64) {
        let time_step = world.settings().time_step;
        for (body, pin, script) in self.pins() {
            let Some(body) = world.get_mut(body) else {
                continue;
            };
            if script.has_let_go(frame) {
                body.release_pin(pin);
            } else if frame >= script.frame {
                move_pin(body, pin, script, frame, time_step);
            }
        }
    }

    fn draw_ties(&self, world: &mut World, frame: u64) {
        for (id, scheduled) in self.ties() {
            if scheduled.has_let_go(frame) {
                world.remove_tie(id);
                continue;
            }
            if frame == scheduled.frame && !world.has_had_tie(id) {
                // What it was to be tied to may have been removed, and then there is no tie.
                _ = world.insert_tie(id, &scheduled.tie);
            }
            let length = world.tie(id).and_then(|tie| tie.length);
            if let Some(next) = length.and_then(|length| scheduled.length_after(frame, length)) {
                world.set_tie_length(id, next);
            }
        }
    }

    /// Takes back the colliders' scripted moves since frame `start`, and leaves any made by hand.
    #[cfg(feature = "app")]
    pub(super) fn rewind_colliders(&self, world: &mut World, start: u64) {
        let time_step = world.settings().time_step;
        let frame = world.frame();
        for (id, ColliderScript { motion, turning }) in self.colliders() {
            if let Some(collider) = world.collider_mut(id) {
                let travelled =
                    motion.offset_before(frame, time_step) - motion.offset_before(start, time_step);
                let [then, now] = [start, frame].map(|at| turning.rotation_before(at, time_step));
                let back = if then == now {
                    DQuat::IDENTITY
                } else {
                    then * now.inverse()
                };
                let arm = collider.position() - collider.pivot();
                let position = collider.position() - travelled + (back * arm - arm);
                collider.set_pose(position, back * collider.rotation());
            }
        }
    }
}

fn move_pin(body: &mut Body, pin: PinId, script: &PinScript, frame: u64, time_step: f64) {
    let motion = &script.motion;
    // Earlier steps may have had another length, or the pin may not have held in them. Counting from
    // where it would be otherwise keeps it from jumping there.
    let is_waiting = body.is_pin_waiting(pin);
    if motion.depends_on_time_step() || is_waiting {
        body.set_pin_offset(pin, motion.offset_before(frame, time_step));
    }
    body.take_hold(pin, script.bounds);
    // A pin that has no motion of its own is left for a program to move.
    if *motion != Motion::Steady(DVec3::ZERO) || is_waiting {
        body.move_pin(pin, motion.offset_after(frame, time_step));
    }

    let turn = script.turning.turn_in(frame, time_step);
    if turn != DVec3::ZERO {
        body.set_pin_rotation(pin, DQuat::IDENTITY);
        body.turn_pin(pin, DQuat::from_scaled_axis(turn));
    }
}
