//! Playing a timeline: doing to the world what is due before its next step.

use glam::{DQuat, DVec3};

use super::motion::Motion;
use super::scripts::PinScript;
use super::timeline::Timeline;
use crate::sim::{Body, PinId};
use crate::world::{Toughness, World};

impl Timeline {
    pub(super) fn apply(&self, world: &mut World) {
        let frame = world.frame();
        self.make_cuts(world, frame);
        self.move_colliders(world, frame);
        self.tighten_rings(world, frame);
        self.move_pins(world, frame);
        self.move_grabs(world, frame);
        self.draw_ties(world, frame);
    }

    fn make_cuts(&self, world: &mut World, frame: u64) {
        for (_, cut) in self.cuts() {
            let toughness = if cut.is_resisted {
                Toughness::Resists
            } else {
                Toughness::Ignored
            };
            for blade in cut.sweeps_at(frame) {
                world.cut_bodies(&blade, cut.mode, toughness, |body| cut.cuts(body));
            }
        }
    }

    /// Each moves by this frame's displacement, rather than to a set place, so that one which a
    /// program has moved carries on from there.
    fn move_colliders(&self, world: &mut World, frame: u64) {
        let time_step = world.settings().time_step;
        for (id, script) in self.colliders() {
            if script.has_left(frame) {
                world.remove_collider(id);
                continue;
            }
            if frame == script.frame
                && world.collider(id).is_none()
                && let Some(visitor) = self.visitor(id)
            {
                world.insert_collider(id, visitor.clone());
            }
            let shift = script.motion.shift_in(frame, time_step);
            let turn = script.turning.turn_in(frame, time_step);
            if let Some(collider) = world.collider_mut(id)
                && (shift != DVec3::ZERO || turn != DVec3::ZERO)
            {
                collider.move_by(shift, turn);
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
            if frame < script.frame && !script.has_let_go(frame) {
                continue;
            }
            let Some(body) = world.get_mut(body) else {
                continue;
            };
            if script.has_let_go(frame) {
                body.release_pin(pin);
            } else {
                move_pin(body, pin, script, frame, time_step);
            }
        }
    }

    fn move_grabs(&self, world: &mut World, frame: u64) {
        let time_step = world.settings().time_step;
        for (id, grab) in self.grabs().filter(|(_, grab)| frame >= grab.frame) {
            let Some(body) = world.get_mut(grab.body) else {
                continue;
            };
            if grab.has_let_go(frame) {
                body.release_grab(id);
                continue;
            }
            if frame == grab.frame {
                body.grab_patch(id, &grab.patch);
            }
            if let Some(target) = body.grab_target(id) {
                body.move_grab(id, target + grab.motion.shift_in(frame, time_step));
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
}

fn move_pin(body: &mut Body, pin: PinId, script: &PinScript, frame: u64, time_step: f64) {
    if frame == script.frame && script.patch.is_some() && !body.has_pin(pin) {
        body.insert_waiting_pin(pin, script.pivot);
    }
    let motion = &script.motion;
    // Earlier steps may have had another length, or the pin may not have held in them. Counting from
    // where it would be otherwise keeps it from jumping there.
    let is_waiting = body.is_pin_waiting(pin);
    if motion.depends_on_time_step() || is_waiting {
        body.set_pin_offset(pin, motion.offset_before(frame, time_step));
    }
    body.take_hold(pin, script.bounds, script.patch.as_ref());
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
