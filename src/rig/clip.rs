//! Clips: keyframes for the nodes' transforms and the morph targets' weights.

use glam::{DQuat, DVec4, Vec4};
use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};

/// In seconds. A key beyond this is taken for damage.
const MAX_TIME: f32 = 1e7;
/// Values that differ by less than this share were meant to be equal.
const SEAM_TOLERANCE: f64 = 1e-5;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Clip {
    pub name: String,
    pub tracks: Vec<Track>,
}

/// The keyframes of one property.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Track {
    pub property: Property,
    pub interpolation: Interpolation,
    /// In seconds. They never fall.
    pub times: Vec<f32>,
    /// One for each time, or for a cubic track three: the slope that arrives, the value, and the slope
    /// that leaves. Lanes that the property lacks are 0.
    pub values: Vec<Vec4>,
}

/// Each has the index of its node, or of its morph target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(crate) enum Property {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Weight(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Clip {
    /// In seconds, from 0 to its last key.
    pub fn duration(&self) -> f64 {
        let ends = self.tracks.iter().filter_map(|track| track.times.last());
        ends.copied().fold(0.0, f32::max).into()
    }

    /// Whether it loops without a jump.
    pub fn ends_as_it_starts(&self) -> bool {
        self.tracks.iter().all(|track| {
            let first = track.sample(0.0);
            let last = track.sample(f64::INFINITY);
            first.distance(last) <= SEAM_TOLERANCE * first.length().max(1.0)
        })
    }
}

impl Interpolation {
    pub fn values_per_key(self) -> usize {
        if self == Self::Cubic { 3 } else { 1 }
    }
}

impl Track {
    /// Fails unless it can be sampled.
    pub fn check(&self) -> Result<()> {
        let keys = self.times.len();
        let needed = keys * self.interpolation.values_per_key();
        ensure!(keys > 0, "it has no keys");
        ensure!(
            self.values.len() == needed,
            "it has {} values, and its {keys} keys need {needed}",
            self.values.len()
        );
        ensure!(
            self.times.iter().all(|time| time.abs() <= MAX_TIME),
            "a time is no number, or is beyond {MAX_TIME:e} seconds"
        );
        ensure!(self.times.is_sorted(), "its times go backward");
        ensure!(
            self.values.iter().all(|value| value.is_finite()),
            "a value is not finite"
        );
        Ok(())
    }

    /// Before the first key and after the last, it holds their values. A rotation is not normalised.
    pub fn sample(&self, seconds: f64) -> DVec4 {
        let next = self
            .times
            .partition_point(|&time| f64::from(time) <= seconds);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return self.value(key);
        }
        let start = f64::from(self.times[key]);
        let span = f64::from(self.times[next]) - start;
        let share = (seconds - start) / span;
        let from = self.value(key);
        let to = self.value(next);
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => from,
            (Interpolation::Linear, Property::Rotation(_)) => {
                rotation_of(from).slerp(rotation_of(to), share).into()
            }
            (Interpolation::Linear, _) => from.lerp(to, share),
            (Interpolation::Cubic, _) => {
                let leaving = self.values[3 * key + 2].as_dvec4() * span;
                let arriving = self.values[3 * next].as_dvec4() * span;
                hermite([from, to], [leaving, arriving], share)
            }
        }
    }

    fn value(&self, key: usize) -> DVec4 {
        let per_key = self.interpolation.values_per_key();
        self.values[per_key * key + per_key / 2].as_dvec4()
    }
}

/// A quaternion of any length as a rotation. Zero is none.
pub(super) fn rotation_of(value: DVec4) -> DQuat {
    value
        .try_normalize()
        .map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

/// The cubic that has these values and slopes at 0 and 1.
fn hermite([from, to]: [DVec4; 2], [leaving, arriving]: [DVec4; 2], share: f64) -> DVec4 {
    let remaining = 1.0 - share;
    let eased = share * share * (3.0 - 2.0 * share);
    from.lerp(to, eased) + (leaving * remaining - arriving * share) * (share * remaining)
}
