//! Anything on a timeline, and the first frame at which an edit of it shows.

use glam::DVec3;

use super::contents::Scene;
use super::items::Item;
use super::motion::{Keyframe, Motion};
use super::scripts::{ColliderScript, PinScript, ScheduledCut, ScheduledGrab, ScheduledTie};
use crate::sim::{Collider, GrabId, PinId, TieId, next_constraint_id};
use crate::world::BodyId;

pub(super) enum Event {
    Cut(ScheduledCut),
    Tie(ScheduledTie),
    Grab(ScheduledGrab),
    Pin {
        body: BodyId,
        script: PinScript,
        /// Whether the timeline makes it. Otherwise it is in the world from the start.
        is_to_come: bool,
    },
    Collider {
        script: ColliderScript,
        /// The collider itself, if the timeline makes it.
        visitor: Option<Collider>,
    },
}

/// The part of a script that says how something moves, and when it stops.
struct Course<'a> {
    motions: Vec<&'a Motion>,
    until: Option<u64>,
}

impl Event {
    /// The frame before which it leaves the world untouched. `None` if it is part of the state at `start`.
    pub fn beginning(&self, start: u64) -> Option<u64> {
        let frame = match self {
            Self::Cut(cut) => Some(cut.frame),
            // A tie of the first frame is made as the scene is.
            Self::Tie(tie) => (tie.frame > start).then_some(tie.frame),
            Self::Grab(grab) => Some(grab.frame),
            Self::Pin {
                script, is_to_come, ..
            } => is_to_come.then_some(script.frame),
            Self::Collider { script, visitor } => visitor.as_ref().map(|_| script.frame),
        };
        frame.filter(|&frame| frame >= start)
    }

    /// The first frame whose step may differ between two forms of one event.
    pub fn first_frame_unlike(&self, other: &Self, start: u64) -> Option<u64> {
        let beginning = self.beginning(start)?.min(other.beginning(start)?);
        match (self, other) {
            (Self::Cut(one), Self::Cut(other)) => {
                Some(first_sweep_unlike(one, other).unwrap_or(beginning))
            }
            _ => Some(beginning),
        }
    }

    /// The same, for two that differ only in their motions, and in when they let go.
    pub fn first_motion_unlike(&self, other: &Self, start: u64) -> Option<u64> {
        let Some((one, another)) = self.course().zip(other.course()) else {
            return self.first_frame_unlike(other, start);
        };
        let pairs = one.motions.iter().zip(&another.motions);
        let partings = pairs.map(|(one, another)| last_frame_alike(one, another));
        let ends = [one.until, another.until].into_iter().flatten();
        let first = partings
            .chain(ends.filter(|_| one.until != another.until))
            .min()?;
        Some(first.max(self.beginning(start).unwrap_or(0))).filter(|&first| first >= start)
    }

    fn course(&self) -> Option<Course<'_>> {
        let (motions, until) = match self {
            Self::Cut(_) | Self::Tie(_) => return None,
            Self::Grab(grab) => (vec![&grab.motion], grab.until),
            Self::Pin { script, .. } => (vec![&script.motion, &script.turning], script.until),
            Self::Collider { script, .. } => (vec![&script.motion, &script.turning], script.until),
        };
        Some(Course { motions, until })
    }

    /// Puts it on a scene's timeline, in place of an item or as a new one. It does not touch the world.
    pub fn put_on(self, scene: &mut Scene, item: Option<Item>) -> Item {
        let timeline = &mut scene.timeline;
        match (self, item) {
            (Self::Cut(cut), _) => {
                let id = match item {
                    Some(Item::Cut(id)) => id,
                    _ => timeline.reserve_cut_id(),
                };
                timeline.set_cut(id, cut);
                Item::Cut(id)
            }
            (Self::Tie(tie), _) => {
                let id = TieId(constraint_id_of(item));
                timeline.set_tie(id, tie);
                Item::Tie(id)
            }
            (Self::Grab(grab), _) => {
                let id = GrabId(constraint_id_of(item));
                let body = grab.body;
                timeline.set_grab(id, grab);
                Item::Grab(body, id)
            }
            (Self::Pin { body, script, .. }, _) => {
                let id = PinId(constraint_id_of(item));
                timeline.set_pin(body, id, script);
                Item::Pin(body, id)
            }
            (Self::Collider { script, visitor }, _) => {
                let id = match item {
                    Some(Item::Collider(id)) => id,
                    _ => scene.world.reserve_collider_id(),
                };
                timeline.set_collider(id, script);
                if let Some(visitor) = visitor {
                    timeline.set_visitor(id, visitor);
                }
                Item::Collider(id)
            }
        }
    }

    /// Takes an item off a scene's timeline, and leaves the world alone.
    pub fn take_off(scene: &mut Scene, item: Item) {
        if let Some(object) = item.object() {
            scene.timeline.remove_script(object);
        }
        if let Item::Grab(_, id) = item {
            scene.timeline.remove_grab(id);
        }
        scene.rename(item, None);
    }

    pub fn is_valid(&self, scene: &Scene) -> bool {
        let checked = match self {
            Self::Cut(cut) => cut.check(),
            Self::Tie(tie) => tie.check().and(scene.world.check_tie(&tie.tie).map(drop)),
            Self::Grab(grab) => grab.check(),
            Self::Pin { script, .. } => script.check(),
            Self::Collider { script, .. } => script.check(),
        };
        checked.is_ok()
    }
}

fn constraint_id_of(item: Option<Item>) -> u64 {
    match item {
        Some(Item::Tie(TieId(id)) | Item::Grab(_, GrabId(id)) | Item::Pin(_, PinId(id))) => id,
        _ => next_constraint_id(),
    }
}

/// For two strokes that begin alike, and that say when each move is made.
fn first_sweep_unlike(one: &ScheduledCut, other: &ScheduledCut) -> Option<u64> {
    let has_same_manner = one.frame == other.frame
        && one.mode == other.mode
        && one.is_resisted == other.is_resisted
        && one.bodies == other.bodies;
    let [moves, other_moves] =
        [one, other].map(|cut| cut.arrivals.iter().zip(cut.sweeps_up_to(u32::MAX)));
    let ((arrival, _), (other_arrival, _)) =
        moves.zip(other_moves).find(|(one, other)| one != other)?;
    has_same_manner.then(|| one.frame + u64::from(*arrival.min(other_arrival)))
}

/// The last frame up to which two motions have the same offsets.
fn last_frame_alike(one: &Motion, other: &Motion) -> u64 {
    if one == other {
        return u64::MAX;
    }
    let Some((one, other)) = keyframes_of(one).zip(keyframes_of(other)) else {
        return 0;
    };
    let shared = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let last = one[..shared]
        .last()
        .copied()
        .unwrap_or(Keyframe::new(0.0, DVec3::ZERO));
    // Past the keyframes that they share, they are alike for as long as both keep still.
    let still_until = |rest: &[Keyframe]| {
        let moving = rest
            .iter()
            .position(|keyframe| keyframe.offset != last.offset);
        moving.map_or(f64::INFINITY, |index| {
            rest[..index].last().unwrap_or(&last).frame
        })
    };
    still_until(&one[shared..]).min(still_until(&other[shared..])) as u64
}

/// `None` for a steady motion, unless that keeps still.
fn keyframes_of(motion: &Motion) -> Option<&[Keyframe]> {
    match motion {
        Motion::Steady(velocity) => (*velocity == DVec3::ZERO).then_some(&[]),
        Motion::Path(keyframes) => Some(keyframes),
    }
}
