//! One stroke of a blade, as a `[[cut]]` table that grows while the blade moves.

use glam::DVec3;
use toml::Value;

use super::kinds::Settings;
use crate::app::session::Session;
use crate::cut::CutMode;
use crate::scene::setup::{EntryId, Keys, Kind, number, point, rounded};

/// How the strokes of one gesture cut.
pub(super) struct Manner {
    keys: Keys,
    pub step_name: String,
    /// In a scene that is paused, the one frame at which all of it is made.
    pub instant: Option<u64>,
    /// Whether tough flesh resists it.
    pub is_felt: bool,
}

impl Manner {
    pub fn new(is_scalpel: bool, settings: &Settings, session: &Session) -> Self {
        let name = session
            .setup()
            .fresh_name(if is_scalpel { "incision" } else { "slice" });
        let mut keys = Keys::default().with("name", &*name);
        if settings.mode != CutMode::Exact {
            keys.set("mode", format!("{:?}", settings.mode).to_lowercase());
        } else if let Some(snap) = settings.snap_mm {
            keys.set("snap", number(snap / 1e3));
        }
        if !is_scalpel && settings.push > 0.0 {
            keys.set("push", number(settings.push));
        }
        // A knife is swung in no time, and so is anything in a scene that is paused.
        let is_resisted = is_scalpel && session.playing;
        if !is_resisted {
            keys.set("resisted", false);
        }
        Self {
            keys,
            step_name: format!("Record {name}"),
            instant: (!session.playing).then(|| session.playhead()),
            is_felt: is_resisted
                && session
                    .scene()
                    .world
                    .bodies()
                    .any(|(_, body)| body.is_tough()),
        }
    }
}

pub(super) struct Stroke {
    /// It has none until the edge has moved.
    pub entry: Option<EntryId>,
    frame: u64,
    places: Vec<[DVec3; 2]>,
    /// For each move, how many frames after the first it is made.
    arrivals: Vec<i64>,
}

impl Stroke {
    pub fn new(edge: [DVec3; 2], manner: &Manner, session: &Session) -> Self {
        Self {
            entry: None,
            frame: manner.instant.unwrap_or(session.playhead()),
            places: vec![edge],
            arrivals: Vec::new(),
        }
    }

    pub fn extend(&mut self, edge: [DVec3; 2], manner: &Manner, session: &mut Session) {
        let now = manner.instant.unwrap_or(session.playhead()).max(self.frame);
        let earliest = self.arrivals.last().copied().unwrap_or(0);
        self.places.push(edge);
        self.arrivals.push(earliest.max((now - self.frame) as i64));
        self.write(manner, session);
        // A cut shows only after its frame's step.
        if let Some(frame) = manner.instant {
            session.seek(frame + 1);
        }
    }

    /// Puts the latest move off by a frame. The last move of a stroke finishes the cut, so none is made until it is
    /// known whether another follows.
    pub fn hold_back(&mut self, manner: &Manner, session: &mut Session) {
        if let Some(last) = self.arrivals.last_mut() {
            *last = (*last).max((session.playhead() + 1).saturating_sub(self.frame) as i64);
            self.write(manner, session);
        }
    }

    fn write(&mut self, manner: &Manner, session: &mut Session) {
        let size = self.places[0][0].distance(self.places[0][1]);
        let row =
            |ends: &[DVec3; 2]| Value::from(ends.map(|end| point(rounded(end, size))).to_vec());
        let mut keys = manner.keys.clone();
        keys.set_whole("frame", self.frame);
        keys.set("arrivals", self.arrivals.clone());
        keys.set("edges", self.places.iter().map(row).collect::<Vec<_>>());
        match self.entry {
            Some(entry) => session.edit_keys(&manner.step_name, entry, |old| *old = keys),
            None => {
                self.entry =
                    Some(session.edit(&manner.step_name, |setup| setup.add(Kind::Cut, None, keys)));
            }
        }
    }
}
