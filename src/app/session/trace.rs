//! What each tool has felt in each frame so far, for the plots.

use std::collections::VecDeque;

use glam::DVec3;

use crate::scene::{Load, Object, Scene};

/// The earliest frames are forgotten beyond this. With a few tools, it is about half an hour.
const MAX_BYTES: usize = 32 << 20;

#[derive(Clone, Copy)]
pub(in crate::app) struct Reading {
    pub object: Object,
    pub load: Load,
    /// Where a pin, a collider or the tip of a blade is.
    pub place: Option<DVec3>,
}

#[derive(Default)]
pub(in crate::app) struct Trace {
    /// The readings after each step, with no gaps.
    rows: VecDeque<Box<[Reading]>>,
    /// The frame of the last row.
    last_frame: u64,
    bytes: usize,
}

fn bytes_of(row: &[Reading]) -> usize {
    size_of::<Box<[Reading]>>() + size_of_val(row)
}

impl Trace {
    /// The last frame that has been simulated, if any has.
    pub fn last_frame(&self) -> Option<u64> {
        (!self.rows.is_empty()).then_some(self.last_frame)
    }

    /// Each row with its frame.
    pub fn rows(&self) -> impl Iterator<Item = (u64, &[Reading])> {
        let first = self.last_frame + 1 - self.rows.len() as u64;
        (first..).zip(self.rows.iter().map(AsRef::as_ref))
    }

    /// Follows a step. A frame that is simulated again is the same as before.
    pub(super) fn record(&mut self, scene: &Scene) {
        let frame = scene.world.frame();
        if self.last_frame().is_some_and(|last| frame <= last) {
            return;
        }
        let row = readings_of(scene);
        self.bytes += bytes_of(&row);
        self.rows.push_back(row);
        self.last_frame = frame;
        while self.bytes > MAX_BYTES {
            self.bytes -= self.rows.pop_front().map_or(0, |row| bytes_of(&row));
        }
    }

    pub(super) fn forget_after(&mut self, frame: u64) {
        while self.last_frame > frame
            && let Some(row) = self.rows.pop_back()
        {
            self.bytes -= bytes_of(&row);
            self.last_frame -= 1;
        }
    }
}

fn readings_of(scene: &Scene) -> Box<[Reading]> {
    let world = &scene.world;
    let mut readings = Vec::new();
    let mut read = |object, place| {
        let load = scene.load_of(object);
        readings.push(Reading {
            object,
            load,
            place,
        });
    };
    for (id, body) in world.bodies() {
        for pin in body.pins() {
            read(Object::Pin(id, pin), body.pin_pivot(pin));
        }
        for (ring, _) in body.rings() {
            read(Object::Ring(id, ring), None);
        }
    }
    for (id, collider) in world.colliders() {
        read(Object::Collider(id), Some(collider.position()));
    }
    for tie in world.ties() {
        read(Object::Tie(tie), None);
    }
    for (id, _) in scene.timeline().cuts() {
        if let Some(sweep) = scene.latest_sweep(id) {
            read(Object::Cut(id), Some(sweep.after[1]));
        }
    }
    readings.into()
}
