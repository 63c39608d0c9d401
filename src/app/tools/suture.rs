//! A needle: it ties a thread from where the button is pressed to where it is let go.

use glam::DVec3;

use super::touch::Touch;
use crate::app::projection::Projection;
use crate::app::session::Session;
use crate::scene::Item;
use crate::scene::setup::{self, EntryId, Keys, Kind, point, rounded};
use crate::sim::Ray;

/// A thread is drawn in over this long, so that it does not jerk the flesh.
const DRAWING_SECONDS: f64 = 0.4;
/// In edges: a shorter drag is a slip of the hand.
const MIN_LENGTH: f64 = 0.1;

pub(super) struct Suture {
    from: Touch,
    to: End,
}

#[derive(Clone, Copy)]
enum End {
    Flesh(Touch),
    Collider(EntryId, DVec3),
    Air(DVec3),
}

impl End {
    fn point(&self) -> DVec3 {
        match *self {
            Self::Flesh(touch) => touch.hit.point,
            Self::Collider(_, point) | Self::Air(point) => point,
        }
    }

    fn keys(&self, session: &Session, size: f64) -> Keys {
        let at = Keys::default().with("at", point(rounded(self.point(), size)));
        match *self {
            Self::Flesh(touch) => Keys::default()
                .with("body", session.number_of(touch.body))
                .with("rest", point(touch.rest)),
            Self::Collider(entry, _) => at.with(
                "collider",
                session.setup().number_of(entry).unwrap_or_default() as i64,
            ),
            Self::Air(_) => at,
        }
    }
}

impl Suture {
    pub fn begin(ray: Ray, session: &mut Session) -> Option<Self> {
        let from = Touch::under(ray, session)?;
        Some(Self {
            from,
            to: End::Flesh(from),
        })
    }

    pub fn ends(&self) -> [DVec3; 2] {
        [self.from.hit.point, self.to.point()]
    }

    /// The far end is on the nearest flesh or collider under the pointer, or else in the air.
    pub fn follow(&mut self, ray: Ray, projection: Projection, session: &mut Session) {
        let flesh = Touch::under(ray, session).map(End::Flesh);
        let colliders = session.scene().visible_props().filter_map(|(item, prop)| {
            let collider = item.filter(|item| matches!(item, Item::Collider(_)))?;
            let entry = session.stage.entry_of(collider)?;
            // A collider that appears later has no number, and cannot be tied.
            session.setup().number_of(entry)?;
            Some(End::Collider(
                entry,
                ray.origin + ray.direction * prop.raycast(ray)?,
            ))
        });
        let distance = |end: &End| end.point().distance(ray.origin);
        let nearest = colliders
            .chain(flesh)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        self.to = nearest.unwrap_or(End::Air(projection.as_far_as(self.from.hit.point, ray)));
    }

    /// Ties it, and draws it in to this share of its length.
    pub fn tie(self, share: f64, session: &mut Session) -> Option<()> {
        let metrics = session.scene().world.get(self.from.body)?.rest_metrics();
        let length = self.from.hit.point.distance(self.to.point());
        if length < MIN_LENGTH * metrics.edge {
            return None;
        }
        let now = session.playhead();
        let name = session.setup().fresh_name("stitch");
        let mut keys = Keys::default()
            .with("name", &*name)
            .with("from", End::Flesh(self.from).keys(session, metrics.size).0)
            .with("to", self.to.keys(session, metrics.size).0)
            .with("length", setup::length(share * length, metrics.size));
        let frames = session.frames_in(DRAWING_SECONDS);
        keys.set_whole("frame", now);
        keys.set_whole("frames", frames);
        let name = format!("Record {name}");
        session.edit(&name, |setup| setup.add(Kind::Tie, None, keys));
        // A scene that is paused goes on until the thread is drawn in, so that the next stitch can be judged.
        session.seek(now + if session.playing { 0 } else { frames });
        session.extend_range(&name);
        Some(())
    }
}
