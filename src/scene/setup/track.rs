//! The keyframes of a table's `path` or `turns`.

use glam::DVec3;
use toml::Value;

use super::keys::{Keys, number};
use crate::scene::motion::{Keyframe, Motion};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Channel {
    Moving,
    Turning,
}

impl Channel {
    pub const BOTH: [Self; 2] = [Self::Moving, Self::Turning];

    pub fn key(self) -> &'static str {
        match self {
            Self::Moving => "path",
            Self::Turning => "turns",
        }
    }

    /// The key that gives a steady rate in place of keyframes.
    fn steady_key(self) -> &'static str {
        match self {
            Self::Moving => "velocity",
            Self::Turning => "spin",
        }
    }

    /// How far a table's keys have it moved or turned by a frame.
    pub fn offset_at(self, keys: &Keys, frame: u64, time_step: f64) -> DVec3 {
        let motion = match keys.vector(self.steady_key()) {
            Some(rate) => Motion::Steady(rate),
            None => Motion::Path(Track::of(keys, self).keyframes),
        };
        motion.offset_before(frame, time_step)
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Track {
    /// Their frames rise.
    pub keyframes: Vec<Keyframe>,
}

impl Track {
    pub fn of(keys: &Keys, channel: Channel) -> Self {
        let rows = keys.get(channel.key()).cloned();
        let rows: Option<Vec<[f64; 4]>> = rows.and_then(|rows| rows.try_into().ok());
        let keyframe = |[frame, x, y, z]: [f64; 4]| Keyframe::new(frame, [x, y, z]);
        Self {
            keyframes: rows.into_iter().flatten().map(keyframe).collect(),
        }
    }

    /// It takes the place of any steady rate.
    pub fn write(&self, keys: &mut Keys, channel: Channel) {
        if self.keyframes.is_empty() {
            keys.remove(channel.key());
            return;
        }
        let row = |&Keyframe { frame, offset }: &Keyframe| {
            let is_whole = frame.fract() == 0.0;
            let frame = if is_whole {
                Value::from(frame as i64)
            } else {
                number(frame)
            };
            Value::Array(vec![
                frame,
                number(offset.x),
                number(offset.y),
                number(offset.z),
            ])
        };
        keys.set(
            channel.key(),
            self.keyframes.iter().map(row).collect::<Vec<_>>(),
        );
        keys.remove(channel.steady_key());
    }

    pub fn frames(&self) -> impl Iterator<Item = f64> {
        self.keyframes.iter().map(|keyframe| keyframe.frame)
    }

    /// Adds a keyframe, in place of any at that frame.
    pub fn set(&mut self, frame: f64, offset: DVec3) {
        self.keyframes.retain(|keyframe| keyframe.frame != frame);
        let place = self
            .keyframes
            .partition_point(|keyframe| keyframe.frame < frame);
        self.keyframes.insert(place, Keyframe::new(frame, offset));
    }

    /// Moves a keyframe toward another frame, and stops short of its neighbours.
    pub fn retime(&mut self, index: usize, frame: f64) {
        let earlier = index
            .checked_sub(1)
            .map(|index| self.keyframes[index].frame);
        let later = self.keyframes.get(index + 1).map(|keyframe| keyframe.frame);
        let least = earlier.map_or(0.0, |frame| frame + 1.0);
        let most = later.map_or(f64::MAX, |frame| frame - 1.0);
        if least <= most {
            self.keyframes[index].frame = frame.clamp(least, most);
        }
    }

    pub(super) fn shift(&mut self, frames: f64) {
        for keyframe in &mut self.keyframes {
            keyframe.frame += frames;
        }
    }
}
