//! What a cut exposes: layers by depth below the uncut skin, patterned by solid noise.

use std::collections::BTreeMap;

use crate::mesh::Tag;
use crate::surface::to_linear;

/// Round cells, 5 mm across.
const DEFAULT_GRAIN: [f32; 3] = [0.005; 3];
/// Stands in for the layers of an interior that has none.
const GREY_LAYER: Layer = Layer {
    thickness: 1.0,
    color: [0.5; 3],
    vein_color: [0.5; 3],
    grain: DEFAULT_GRAIN,
};

/// One layer of the inside. Colours are linear RGB.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// In metres. The last layer goes all the way in, whatever this says.
    pub thickness: f32,
    /// The main colour.
    pub color: [f32; 3],
    /// The colour of the walls between its cells.
    pub vein_color: [f32; 3],
    /// The size of the cells along each axis of the rest shape, in metres. One long side makes fibres.
    pub grain: [f32; 3],
}

impl Layer {
    /// A layer of one colour.
    pub fn new(thickness: f32, color: [f32; 3]) -> Self {
        Self {
            thickness,
            color,
            vein_color: color,
            grain: DEFAULT_GRAIN,
        }
    }

    /// A layer with its colours in sRGB, as `0xrrggbb`.
    fn veined(thickness: f32, color: u32, vein_color: u32, grain: [f32; 3]) -> Self {
        Self {
            thickness,
            color: hex(color),
            vein_color: hex(vein_color),
            grain,
        }
    }
}

/// The inside of a body. It is fixed in the rest shape, so the two sides of a cut match.
///
/// ```
/// use tetskin::{Interior, Layer, Look};
///
/// let mut orange = Look::default();
/// orange.interior = Interior::plain();
/// orange.interior.layers = vec![Layer::new(0.004, [0.9, 0.8, 0.6]), Layer::new(1.0, [0.9, 0.3, 0.02])];
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interior {
    /// From the skin inward. Only the first [`MAX_LAYERS`](Self::MAX_LAYERS) are drawn.
    pub layers: Vec<Layer>,
    /// How thickly seeds lie in the last layer, from 0 to 1.
    pub seeds: f32,
    /// How much it glistens, from 0 to 1.
    pub wetness: f32,
    /// Linear RGB for the tets with these tags, in place of the layers' colours.
    pub region_colors: BTreeMap<Tag, [f32; 3]>,
}

impl Interior {
    /// The most layers that are drawn.
    pub const MAX_LAYERS: usize = 8;

    /// Rind, pith, and red flesh with seeds.
    pub fn watermelon() -> Self {
        let layers = vec![
            Layer::veined(0.0025, 0x1d4d1a, 0x2a6420, [0.002; 3]),
            Layer::veined(0.005, 0x8fbf55, 0xb0d47a, [0.002; 3]),
            Layer::veined(0.008, 0xe6efc0, 0xf3f4d8, [0.003; 3]),
            Layer::veined(0.005, 0xf08a7c, 0xf5b5a0, [0.003; 3]),
            Layer::veined(0.1, 0xd61e2c, 0xee4f56, [0.0045; 3]),
        ];
        Self {
            layers,
            seeds: 0.9,
            wetness: 0.8,
            region_colors: BTreeMap::new(),
        }
    }

    /// Skin, fat, and muscle with its fibres along X.
    pub fn flesh() -> Self {
        let layers = vec![
            Layer::veined(0.002, 0xd9988a, 0xc9706a, [0.001; 3]),
            Layer::veined(0.007, 0xeecb78, 0xd98f55, [0.004; 3]),
            Layer::veined(0.1, 0x8a141c, 0xc2504e, [0.035, 0.0035, 0.0035]),
        ];
        Self {
            layers,
            seeds: 0.0,
            wetness: 0.9,
            region_colors: BTreeMap::new(),
        }
    }

    /// One pale colour.
    pub fn plain() -> Self {
        Self {
            layers: vec![Layer::new(0.1, hex(0xe8b9a0))],
            seeds: 0.0,
            wetness: 0.2,
            region_colors: BTreeMap::new(),
        }
    }

    /// Each preset with its name in scene files.
    pub(crate) fn presets() -> [(&'static str, Self); 3] {
        [
            ("watermelon", Self::watermelon()),
            ("flesh", Self::flesh()),
            ("plain", Self::plain()),
        ]
    }

    /// The layers that are drawn: the first [`MAX_LAYERS`](Self::MAX_LAYERS), or a grey one if
    /// there are none.
    pub(crate) fn drawn_layers(&self) -> &[Layer] {
        if self.layers.is_empty() {
            &[GREY_LAYER]
        } else {
            &self.layers[..self.layers.len().min(Self::MAX_LAYERS)]
        }
    }
}

/// Linear RGB, from sRGB as `0xrrggbb`.
pub(crate) fn hex(color: u32) -> [f32; 3] {
    [16, 8, 0].map(|shift| to_linear((color >> shift & 0xff) as f32 / 255.0))
}
