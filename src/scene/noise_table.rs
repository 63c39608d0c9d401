//! A scene file's `noise` tables.

use serde::Deserialize;

use super::turn;
use super::values::Vector;
use crate::{Noise, NoiseField, Result};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [[noise]] table")]
pub(super) struct NoiseTable {
    position: Vector,
    rotation: Vector,
    size: Option<Vector>,
    threshold: Option<Vector>,
    force: Option<f64>,
    step: Option<Vector>,
    offset: Vector,
    offset_speed: Vector,
    scale: Option<f64>,
    frequency: Option<u32>,
    image_size: Option<u32>,
    seed: i64,
    mask: Option<u32>,
}

impl NoiseTable {
    pub fn read(&self) -> Result<NoiseField> {
        let usual = Noise::default();
        let size = self.size.map_or(usual.size, Into::into);
        NoiseField::new(Noise {
            position: self.position.into(),
            rotation: turn(self.rotation.into()),
            size,
            // A small box must not be refused for a threshold that nobody gave.
            threshold: self
                .threshold
                .map_or(usual.threshold.min(size / 4.0), Into::into),
            force: self.force.unwrap_or(usual.force),
            step: self.step.map_or(usual.step, Into::into),
            offset: self.offset.into(),
            offset_speed: self.offset_speed.into(),
            scale: self.scale.unwrap_or(usual.scale),
            frequency: self.frequency.unwrap_or(usual.frequency),
            image_size: self.image_size.unwrap_or(usual.image_size),
            seed: self.seed as u64,
            mask: self.mask.unwrap_or(usual.mask),
        })
    }
}
