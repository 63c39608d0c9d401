//! A model's material, in glTF's terms.

use glam::{Affine2, Vec3, Vec3A};

use super::texture::{Encoding, Texture};

/// The channel of an image that holds its alpha.
pub(crate) const ALPHA_CHANNEL: usize = 3;
/// The roughness of a material that gives none.
pub(crate) const DEFAULT_ROUGHNESS: f32 = 0.45;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SurfaceMaterial {
    /// Empty where the file gives none.
    pub name: String,
    /// Linear RGB, which multiplies the texture.
    pub color: Option<Vec3>,
    pub albedo: Option<Map>,
    /// In tangent space, with green the way that v grows.
    pub normal: Option<Map>,
    pub occlusion: Option<Map>,
    /// This and `metal` multiply their maps.
    pub roughness: Option<f32>,
    pub metal: Option<f32>,
    pub roughness_map: Option<Map>,
    pub metal_map: Option<Map>,
    pub alpha: Alpha,
}

/// How much of what is behind a material it hides.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Alpha {
    pub mode: AlphaMode,
    /// It multiplies the map and the vertices' alphas.
    pub factor: f32,
    /// Often the colour texture, with [`ALPHA_CHANNEL`] as its `channel`.
    pub map: Option<Map>,
}

impl Default for Alpha {
    fn default() -> Self {
        Self {
            mode: AlphaMode::Opaque,
            factor: 1.0,
            map: None,
        }
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AlphaMode {
    /// Nothing: the material hides all.
    Opaque,
    /// The material is a hole wherever its alpha is under the cutoff, and opaque elsewhere.
    Mask { cutoff: f32 },
    /// The share of what is behind that it hides.
    Blend,
}

impl AlphaMode {
    /// The share of what is behind that is hidden, where the alpha is this.
    pub fn coverage(self, alpha: f32) -> f32 {
        match self {
            Self::Opaque => 1.0,
            Self::Mask { cutoff } => f32::from(alpha >= cutoff),
            Self::Blend => alpha.clamp(0.0, 1.0),
        }
    }
}

impl SurfaceMaterial {
    /// Whether it says anything of occlusion, roughness or metal.
    pub fn has_orm(&self) -> bool {
        self.roughness.or(self.metal).is_some() || self.orm_maps().iter().any(|map| map.is_some())
    }

    /// Occlusion, roughness and metal, from what each one's map has at some point.
    pub fn orm(&self, [occlusion, roughness, metal]: [Option<f32>; 3]) -> Vec3A {
        let strength = self.occlusion.as_ref().map_or(0.0, |map| map.strength);
        let product = |factor: Option<f32>, texel: Option<f32>| match (factor, texel) {
            (Some(factor), Some(texel)) => Some(factor * texel),
            _ => factor.or(texel),
        };
        let roughness = product(self.roughness, roughness);
        let metal = product(self.metal, metal);
        Vec3A::new(
            1.0 + strength * (occlusion.unwrap_or(1.0) - 1.0),
            roughness.unwrap_or(DEFAULT_ROUGHNESS),
            metal.unwrap_or(0.0),
        )
    }

    pub fn orm_maps(&self) -> [&Option<Map>; 3] {
        [&self.occlusion, &self.roughness_map, &self.metal_map]
    }

    /// The colour texture with the colour multiplied in, for formats that have one or the other.
    pub fn tinted_albedo(&self) -> Option<Texture> {
        let texture = &self.albedo.as_ref()?.texture;
        let Some(tint) = self.color.filter(|&tint| tint != Vec3::ONE) else {
            return Some(texture.clone());
        };
        let decoded = Encoding::Srgb.decoded();
        Some(texture.mapped(|[r, g, b, alpha]| {
            let linear = Vec3::from([r, g, b].map(|byte| decoded[byte as usize]));
            let [r, g, b, _] = Encoding::Srgb.encode((linear * tint).into());
            [r, g, b, alpha]
        }))
    }

    /// The transform that a file gives a map. The first set of UVs is written with the colour texture's
    /// already applied. One that would flatten the image is left out.
    pub fn written_transform(&self, map: &Map) -> Affine2 {
        let transform = match map.uv_set {
            0 => self.transform_after_albedo(map),
            _ => map.transform,
        };
        if transform.matrix2.determinant().is_normal() {
            transform
        } else {
            Affine2::IDENTITY
        }
    }

    /// The highest set of UVs that any of its maps uses.
    pub fn last_uv_set(&self) -> usize {
        let others = [&self.normal, &self.alpha.map];
        let maps = self.orm_maps().into_iter().chain(others).flatten();
        maps.map(|map| map.uv_set).max().unwrap_or(0)
    }

    /// As it is for triangles that have no UVs.
    pub fn without_maps(&self) -> Self {
        Self {
            name: self.name.clone(),
            roughness: self.roughness,
            metal: self.metal,
            alpha: Alpha {
                map: None,
                ..self.alpha
            },
            ..Self::default()
        }
    }

    /// A map's transform, for UVs that the colour texture's has already moved.
    pub fn transform_after_albedo(&self, map: &Map) -> Affine2 {
        let applied = self
            .albedo
            .as_ref()
            .map_or(Affine2::IDENTITY, |albedo| albedo.transform);
        if map.transform == applied || !applied.matrix2.determinant().is_normal() {
            return Affine2::IDENTITY;
        }
        let remaining = map.transform * applied.inverse();
        if remaining.is_finite() {
            remaining
        } else {
            Affine2::IDENTITY
        }
    }
}

/// An image, and how UVs reach it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Map {
    pub texture: Texture,
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    pub filter: Filter,
    /// Which of the model's sets of UVs reaches it. See `Surface::uvs_in_set`.
    pub uv_set: usize,
    /// Which of red, green, blue and alpha holds a single value.
    pub channel: usize,
    /// How strongly a normal map or an occlusion map applies.
    pub strength: f32,
}

impl Map {
    pub fn new(texture: Texture) -> Self {
        Self {
            texture,
            transform: Affine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            filter: Filter::Linear,
            uv_set: 0,
            channel: 0,
            strength: 1.0,
        }
    }

    /// Whether it is mostly blue, as a map of normals is and a map of heights is not.
    pub fn looks_like_normals(&self) -> bool {
        /// About this many pixels are looked at.
        const PROBES: usize = 1000;
        /// Blue must lead red and green by this much on average. In a grey map it leads by 0.
        const MIN_BLUE_LEAD: i32 = 32;
        let pixels = self.texture.pixels();
        let probes = pixels.iter().step_by(pixels.len() / PROBES + 1);
        let leads = probes.map(|&[r, g, b, _]| i32::from(b) - i32::from(r.max(g)) - MIN_BLUE_LEAD);
        leads.sum::<i32>() > 0
    }
}

/// What lies between the middles of an image's texels, when it is magnified.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Filter {
    /// A blend of the four texels around.
    #[default]
    Linear,
    /// The nearest texel, so that each is a flat square.
    Nearest,
}

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

impl Wrap {
    /// Which of `count` texels in a row or column is read at any index.
    pub fn texel(self, index: i64, count: u32) -> usize {
        let count = i64::from(count);
        let wrapped = match self {
            _ if (0..count).contains(&index) => index,
            Self::Repeat => index.rem_euclid(count),
            Self::Clamp => index.clamp(0, count - 1),
            Self::Mirror => {
                let in_period = index.rem_euclid(2 * count);
                in_period.min(2 * count - 1 - in_period)
            }
        };
        debug_assert!((0..count).contains(&wrapped));
        wrapped as usize
    }
}
