//! Pinning with a brush.

use glam::DVec3;

use super::touch::Touch;
use crate::app::session::Session;
use crate::scene::Item;
use crate::scene::setup::{EntryId, Keys, Kind, number, point};
use crate::sim::Ray;
use crate::world::BodyId;

/// The least distance between its dabs, in radii.
const SPACING: f64 = 0.6;

pub(super) struct Brush {
    entry: EntryId,
    /// The name of its step of undo.
    name: String,
    body: BodyId,
    radius: f64,
    /// In the rest shape.
    dabs: Vec<DVec3>,
}

impl Brush {
    /// Starts a pin, unless there is one under the ray, which is then let go.
    pub fn begin(ray: Ray, radius: f64, session: &mut Session) -> Option<Self> {
        let touch = Touch::under(ray, session)?;
        if let Some(pin) = session.pin_under(touch.body, &touch.hit) {
            let_go(pin, session);
            return None;
        }
        let parent = session.stage.entry_of(Item::Body(touch.body))?;
        let name = session.setup().fresh_name("pin");
        let mut keys = Keys::default()
            .with("name", &*name)
            .with("radius", number(radius));
        keys.set("rest", point(touch.rest));
        let name = format!("Add {name}");
        let now = session.playhead();
        let is_at_start = session.is_at_start();
        if !is_at_start {
            keys.set_whole("frame", now);
            session.keep_frame();
        }
        let entry = session.edit(&name, |setup| setup.add(Kind::Pin, Some(parent), keys));
        if !is_at_start {
            session.seek(now + 1);
            session.extend_range(&name);
        }
        Some(Self {
            entry,
            name,
            body: touch.body,
            radius,
            dabs: vec![touch.rest],
        })
    }

    pub fn dab(&mut self, ray: Ray, session: &mut Session) {
        let is_new = |touch: &Touch| {
            let is_far = |dab: &DVec3| dab.distance(touch.rest) > SPACING * self.radius;
            touch.body == self.body && self.dabs.iter().all(is_far)
        };
        if let Some(touch) = Touch::under(ray, session).filter(is_new) {
            self.dabs.push(touch.rest);
            let dabs: Vec<_> = self.dabs.iter().copied().map(point).collect();
            session.edit_keys(&self.name, self.entry, |keys| keys.set("rest", dabs));
        }
    }
}

/// A pin that has held for no time yet is deleted.
fn let_go(pin: EntryId, session: &mut Session) {
    let name = format!("Let go of {}", session.label(pin));
    let now = session.playhead();
    let frame = session.keys(pin).and_then(|keys| keys.whole("frame"));
    if session.is_at_start() || frame.is_some_and(|frame| now <= frame + 1) {
        session.edit(&name, |setup| setup.remove(pin));
    } else {
        session.edit_keys(&name, pin, |keys| keys.set_whole("until", now));
        session.seek(now + 1);
    }
}
