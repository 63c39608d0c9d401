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
    /// In metres: how far light goes in it before most is lost. Thinner flesh glows against the light. At 0 it is opaque.
    pub scatter: f32,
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
            seeds: 0.9,
            ..Self::new(layers, 0.8, 0.007)
        }
    }

    /// Skin, fat, and muscle with its fibres along X.
    pub fn flesh() -> Self {
        Self::new(vec![dermis(), fat(), muscle()], 0.9, 0.004)
    }

    /// One pale colour.
    pub fn plain() -> Self {
        Self::new(vec![Layer::new(0.1, hex(0xe8b9a0))], 0.2, 0.002)
    }

    pub(crate) fn fat() -> Self {
        Self::new(vec![fat()], 0.9, 0.005)
    }

    pub(crate) fn muscle() -> Self {
        Self::new(vec![muscle()], 0.9, 0.004)
    }

    pub(crate) fn liver() -> Self {
        Self::new(
            vec![Layer::veined(0.1, 0x6b1c18, 0x84372a, [0.0016; 3])],
            0.95,
            0.002,
        )
    }

    pub(crate) fn jelly() -> Self {
        Self::new(vec![Layer::new(0.1, hex(0xe0481a))], 1.0, 0.04)
    }

    pub(crate) fn foam() -> Self {
        Self::new(
            vec![Layer::veined(0.1, 0xbfa850, 0xf0e29a, [0.0015; 3])],
            0.0,
            0.003,
        )
    }

    pub(crate) fn rubber() -> Self {
        Self::new(vec![Layer::new(0.1, hex(0x303338))], 0.1, 0.0)
    }

    fn new(layers: Vec<Layer>, wetness: f32, scatter: f32) -> Self {
        Self {
            layers,
            seeds: 0.0,
            wetness,
            scatter,
            region_colors: BTreeMap::new(),
        }
    }

    /// Each preset with its name in scene files.
    pub(crate) fn presets() -> [(&'static str, Self); 9] {
        [
            ("watermelon", Self::watermelon()),
            ("flesh", Self::flesh()),
            ("plain", Self::plain()),
            ("fat", Self::fat()),
            ("muscle", Self::muscle()),
            ("liver", Self::liver()),
            ("jelly", Self::jelly()),
            ("foam", Self::foam()),
            ("rubber", Self::rubber()),
        ]
    }

    /// How far red, green and blue light go. The colour of its bulk goes furthest.
    #[cfg(feature = "render")]
    pub(crate) fn scatter_distances(&self) -> glam::Vec3 {
        /// Light that has been through flesh is less saturated than the flesh's colour would have it.
        const TINT_POWER: f32 = 0.4;
        let bulk = self.drawn_layers().last().unwrap_or(&GREY_LAYER);
        let color = glam::Vec3::from(bulk.color).max(glam::Vec3::splat(1e-3));
        (color / color.max_element()).powf(TINT_POWER) * self.scatter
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

fn dermis() -> Layer {
    Layer::veined(0.002, 0xe0a898, 0xcf7f76, [0.001; 3])
}

/// Yellow lobules, with pink walls between them.
fn fat() -> Layer {
    Layer::veined(0.007, 0xf0c75a, 0xd8824a, [0.0045, 0.0035, 0.0045])
}

/// Bundles of fibres along X, in pale sheaths.
fn muscle() -> Layer {
    Layer::veined(0.1, 0x86121a, 0xb8504e, [0.06, 0.003, 0.003])
}

/// The vertex colour of an exposed face in a region. Its alpha is 0 if the region has no colour.
pub(super) fn exposed_color(region_colors: &BTreeMap<Tag, [f32; 3]>, region: Tag) -> glam::Vec4 {
    match region_colors.get(&region) {
        Some(&color) => glam::Vec3::from(color).extend(1.0),
        None => glam::Vec4::ONE.with_w(0.0),
    }
}

/// Linear RGB, from sRGB as `0xrrggbb`.
pub(crate) fn hex(color: u32) -> [f32; 3] {
    [16, 8, 0].map(|shift| to_linear((color >> shift & 0xff) as f32 / 255.0))
}
