//! The `[[noise]]` table.

use serde::{Deserialize, Serialize};

use super::values::Vector;
use crate::error::Result;
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::placing::{degrees_of, turn};
use crate::sim::{Noise, NoiseField};
use crate::world::FieldId;

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a [[noise]] table")]
pub(super) struct NoiseTable {
    name: Option<String>,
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
    /// Signed, as TOML's integers are. Its bits are the field's unsigned seed.
    seed: i64,
    mask: Option<u32>,
}

impl NoiseTable {
    pub fn apply(&self, scene: &mut Scene) -> Result<Item> {
        let defaults = Noise::default();
        let size = self.size.map_or(defaults.size, Into::into);
        // A small box must not be refused for a threshold that nobody gave.
        let default_threshold = defaults.threshold.min(size / 4.0);
        let field = NoiseField::new(Noise {
            position: self.position.into(),
            rotation: turn(self.rotation.into()),
            size,
            threshold: self.threshold.map_or(default_threshold, Into::into),
            force: self.force.unwrap_or(defaults.force),
            step: self.step.map_or(defaults.step, Into::into),
            offset: self.offset.into(),
            offset_speed: self.offset_speed.into(),
            scale: self.scale.unwrap_or(defaults.scale),
            frequency: self.frequency.unwrap_or(defaults.frequency),
            image_size: self.image_size.unwrap_or(defaults.image_size),
            seed: self.seed as u64,
            mask: self.mask.unwrap_or(defaults.mask),
        })?;
        let item = Item::Field(scene.world.add_field(field));
        scene.rename(item, self.name.as_deref());
        Ok(item)
    }

    pub fn of(scene: &Scene, id: FieldId, field: &NoiseField) -> Self {
        let noise = field.noise();
        Self {
            name: scene.name_of(Item::Field(id)).map(str::to_owned),
            position: noise.position.into(),
            rotation: degrees_of(noise.rotation).into(),
            size: Some(noise.size.into()),
            threshold: Some(noise.threshold.into()),
            force: Some(noise.force),
            step: Some(noise.step.into()),
            offset: noise.offset.into(),
            offset_speed: noise.offset_speed.into(),
            scale: Some(noise.scale),
            frequency: Some(noise.frequency),
            image_size: Some(noise.image_size),
            seed: noise.seed as i64,
            mask: Some(noise.mask),
        }
    }
}
