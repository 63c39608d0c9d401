//! One table of a setup.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::keys::Keys;
use super::track::{Channel, Track};

/// In the order that they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    World,
    Timeline,
    Camera,
    Lighting,
    Body,
    Layer,
    Region,
    Pin,
    Force,
    Collider,
    Noise,
    Ring,
    Prop,
    Cut,
    Tie,
    Grab,
}

impl Kind {
    /// A setup has exactly one of each.
    pub const SETTINGS: [Self; 4] = [Self::World, Self::Timeline, Self::Camera, Self::Lighting];
    /// Those that are inside a body's table.
    pub const OF_BODIES: [Self; 4] = [Self::Layer, Self::Region, Self::Pin, Self::Force];
    pub const OBJECTS: [Self; 8] = [
        Self::Body,
        Self::Collider,
        Self::Noise,
        Self::Ring,
        Self::Prop,
        Self::Cut,
        Self::Tie,
        Self::Grab,
    ];

    /// Whether it happens at some frame, even if its table gives none.
    fn is_event(self) -> bool {
        matches!(self, Self::Cut | Self::Tie | Self::Grab)
    }

    /// Its table's name, which is also its word in messages.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// It outlasts every edit of its table. Later tables have greater ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EntryId(u64);

impl EntryId {
    pub(super) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub kind: Kind,
    /// The body whose table it is inside.
    pub parent: Option<EntryId>,
    pub keys: Keys,
}

impl Entry {
    /// The frames of its keyframes, for moving and for turning alike.
    pub fn keyframes(&self) -> Vec<f64> {
        let tracks = Channel::BOTH.map(|channel| Track::of(&self.keys, channel));
        let mut frames: Vec<_> = tracks.iter().flat_map(Track::frames).collect();
        frames.sort_by(f64::total_cmp);
        frames.dedup();
        frames
    }

    /// From the first frame in which it does something new to the last. `None` if it is the same throughout.
    pub fn span(&self) -> Option<Range<u64>> {
        let keys = &self.keys;
        let keyframes = self.keyframes();
        let is_timed = keys.has("frame") || keys.has("until") || !keyframes.is_empty();
        if self.kind == Kind::World || !(self.kind.is_event() || is_timed) {
            return None;
        }
        let start = keys.whole("frame").unwrap_or(0);
        let last_arrival = keys
            .get("arrivals")
            .and_then(|arrivals| arrivals.as_array()?.last()?.as_integer())
            .map(|last| last as u64 + 1);
        let duration = keys.whole("frames").or(last_arrival).unwrap_or(1);
        let last_key = keyframes.last().map_or(0, |&last| last.ceil() as u64);
        let end = keys
            .whole("until")
            .unwrap_or(start.saturating_add(duration).max(last_key));
        Some(start..end.max(start + 1))
    }

    /// Moves all that it does later, or earlier as far as it can go.
    pub fn shift(&mut self, frames: i64) {
        if self.kind.is_event() && !self.keys.has("frame") {
            self.keys.set("frame", 0);
        }
        let firsts = [
            self.keys.whole("frame"),
            self.keys.whole("until"),
            self.keyframes().first().map(|&first| first as u64),
        ];
        let earliest = firsts.into_iter().flatten().min().unwrap_or(0);
        let frames = frames.max(-(earliest as i64));
        for name in ["frame", "until"] {
            if let Some(frame) = self.keys.whole(name) {
                self.keys
                    .set_whole(name, frame.saturating_add_signed(frames));
            }
        }
        for channel in Channel::BOTH {
            let mut track = Track::of(&self.keys, channel);
            if !track.keyframes.is_empty() {
                track.shift(frames as f64);
                track.write(&mut self.keys, channel);
            }
        }
    }
}
