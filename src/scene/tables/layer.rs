//! The `[[body.layer]]` table.

use serde::{Deserialize, Serialize};

use super::values::{Color, Numbers, Single, Vector, shortest};
use crate::error::{Result, ensure};
use crate::skin::Layer;

/// In metres.
const DEFAULT_THICKNESS: f32 = 0.005;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[body.layer]] table")]
pub(super) struct LayerTable {
    color: Color,
    vein_color: Option<Color>,
    thickness: Option<Single>,
    grain: Option<Vector>,
}

impl LayerTable {
    pub fn layer(&self) -> Result<Layer> {
        let thickness = self.thickness.map_or(DEFAULT_THICKNESS, f32::from);
        let mut layer = Layer::new(thickness, self.color.linear);
        layer.vein_color = self.vein_color.unwrap_or(self.color).linear;
        if let Some(Numbers(grain)) = self.grain {
            layer.grain = grain.map(|size| size as f32);
        }
        ensure!(
            layer.thickness >= 0.0 && layer.thickness.is_finite(),
            "`thickness` must be finite and at least 0"
        );
        ensure!(
            layer.grain.iter().all(|&size| size > 0.0),
            "each size in `grain` must be above 0"
        );
        Ok(layer)
    }

    pub fn of(layer: &Layer) -> Self {
        Self {
            color: Color {
                linear: layer.color,
            },
            vein_color: Some(Color {
                linear: layer.vein_color,
            }),
            thickness: Some(Single(layer.thickness)),
            grain: Some(Numbers(layer.grain.map(shortest))),
        }
    }
}
