//! Materials, each read when it is first used.

use std::collections::HashMap;

use glam::Vec3;
use gltf_json::texture::Info;
use gltf_json::validation::Checked;
use gltf_json::{Index, Material, material};
use serde::Deserialize;

use super::document::{Document, item};
use super::extensions::{TRANSMISSION, extension};
use super::textures::{Slot, Textures};
use crate::error::Result;
use crate::io::find::Images;
use crate::surface::{ALPHA_CHANNEL, Alpha, AlphaMode, Map, Surface, SurfaceMaterial};

/// glTF keeps roughness in a texture's green channel.
pub(super) const ROUGHNESS_CHANNEL: usize = 1;
/// glTF keeps metalness in the blue channel of the same texture.
pub(super) const METAL_CHANNEL: usize = 2;
/// How much roughness full glossiness takes away. It is under 1 because the glossiness texture is not read, and the
/// factor alone, which is often 1, would make a mirror of everything.
const GLOSSINESS_WEIGHT: f32 = 0.6;

pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    textures: Textures<'a>,
    /// The materials that have been added to the surface.
    added: HashMap<Index<Material>, MaterialUse>,
    /// The alphas that materials would have without their transmission, by their indices in the surface.
    without_transmission: HashMap<usize, Alpha>,
}

/// What a primitive needs to know of its material.
#[derive(Clone, Default)]
pub(super) struct MaterialUse {
    /// Its index in the surface.
    pub material: u32,
    /// The number of the `TEXCOORD` that each of its maps' sets of UVs stands for.
    pub uv_sets: Vec<u32>,
    /// Whether the alphas of vertex colours count.
    pub uses_alpha: bool,
}

/// What both of glTF's shading models give: metallic-roughness, and the older specular-glossiness.
struct BaseValues<'a> {
    color: [f32; 4],
    albedo: Option<&'a Info>,
    roughness: f32,
    metal: f32,
}

impl<'a> BaseValues<'a> {
    fn of(material: &'a Material) -> Self {
        let extensions = material.extensions.as_ref();
        if let Some(glossy) = extensions.and_then(|known| known.pbr_specular_glossiness.as_ref()) {
            return Self {
                color: glossy.diffuse_factor.0,
                albedo: glossy.diffuse_texture.as_ref(),
                roughness: 1.0 - GLOSSINESS_WEIGHT * glossy.glossiness_factor.0,
                metal: 0.0,
            };
        }
        let pbr = &material.pbr_metallic_roughness;
        Self {
            color: pbr.base_color_factor.0,
            albedo: pbr.base_color_texture.as_ref(),
            roughness: pbr.roughness_factor.0,
            metal: pbr.metallic_factor.0,
        }
    }
}

/// The share of light that passes through a material, as it does through glass.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Transmission {
    #[serde(default)]
    transmission_factor: f32,
    /// Its red channel multiplies the factor.
    transmission_texture: Option<Info>,
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document<'a>, images: &'a mut Images) -> Self {
        Self {
            document,
            textures: Textures::new(document, images),
            added: HashMap::new(),
            without_transmission: HashMap::new(),
        }
    }

    /// Adds a primitive's material to the surface, unless it has none or that is there already.
    pub fn add(
        &mut self,
        index: Option<Index<Material>>,
        surface: &mut Surface,
    ) -> Result<MaterialUse> {
        let Some(index) = index else {
            return Ok(MaterialUse::default());
        };
        if let Some(known) = self.added.get(&index) {
            return Ok(known.clone());
        }
        let given = item(&self.document.root.materials, index, "material")?;
        let number = surface.materials.len();
        let mut uv_sets = Vec::new();
        let mut material = self.read(given, &mut uv_sets, surface)?;
        let uses_alpha = material.alpha.mode != AlphaMode::Opaque;
        if let Some(clear) = self.transmission(given, &material, &mut uv_sets, surface)? {
            let solid = std::mem::replace(&mut material.alpha, clear);
            self.without_transmission.insert(number, solid);
            surface.warn(format!(
                "{TRANSMISSION} is approximated: glass is made clear, with no tint or refraction"
            ));
        }
        if given.emissive_factor.0 != [0.0; 3] {
            surface.warn("the light that its materials emit is left out".to_owned());
        }
        surface.materials.push(material);

        let added = MaterialUse {
            material: number as u32,
            uv_sets,
            uses_alpha,
        };
        self.added.insert(index, added.clone());
        Ok(added)
    }

    /// Makes the glass solid again if the model is nothing but glass, which would leave nothing to draw or to bake.
    pub fn keep_something_visible(self, surface: &mut Surface) {
        if self.without_transmission.is_empty() || !surface.is_invisible() {
            return;
        }
        for (number, alpha) in self.without_transmission {
            surface.materials[number].alpha = alpha;
        }
        surface.warn("it is all glass, so it is made opaque".to_owned());
    }

    /// The colour texture is read first, so that its UVs are the first set.
    fn read(
        &mut self,
        material: &Material,
        uv_sets: &mut Vec<u32>,
        surface: &mut Surface,
    ) -> Result<SurfaceMaterial> {
        let base = BaseValues::of(material);
        let normal = material.normal_texture.as_ref();
        let occlusion = material.occlusion_texture.as_ref();
        let pbr = &material.pbr_metallic_roughness;

        let mut map = |slot| self.textures.map(slot, uv_sets, surface);
        let albedo = map(base.albedo.map(Slot::of))?;
        let normal_map = map(normal.map(|given| {
            let extensions = given.extensions.as_ref().map(|all| &all.others);
            Slot::untyped(given.index, given.tex_coord, extensions)
        }))?;
        let packed = map(pbr.metallic_roughness_texture.as_ref().map(Slot::of))?;
        let occlusion_map = map(occlusion.map(|given| {
            let extensions = given.extensions.as_ref().map(|all| &all.others);
            Slot::untyped(given.index, given.tex_coord, extensions)
        }))?;

        Ok(SurfaceMaterial {
            name: material.name.clone().unwrap_or_default(),
            color: Some(Vec3::from_slice(&base.color)),
            alpha: alpha(material, base.color[ALPHA_CHANNEL], albedo.as_ref()),
            albedo,
            normal: normal_map.zip(normal).map(|(map, given)| Map {
                strength: given.scale,
                ..map
            }),
            occlusion: occlusion_map.zip(occlusion).map(|(map, given)| Map {
                strength: given.strength.0,
                ..map
            }),
            roughness: Some(base.roughness),
            metal: Some(base.metal),
            roughness_map: packed.clone().map(|map| Map {
                channel: ROUGHNESS_CHANNEL,
                ..map
            }),
            metal_map: packed.map(|map| Map {
                channel: METAL_CHANNEL,
                ..map
            }),
        })
    }

    /// The alpha that stands in for a material's transmission, if it has any.
    fn transmission(
        &mut self,
        given: &Material,
        material: &SurfaceMaterial,
        uv_sets: &mut Vec<u32>,
        surface: &mut Surface,
    ) -> Result<Option<Alpha>> {
        let extensions = given.extensions.as_ref().map(|all| &all.others);
        let Some(transmission) = extension::<Transmission>(extensions, TRANSMISSION)? else {
            return Ok(None);
        };
        // Metal lets no light through. Beside a map its factor is usually 1, and says nothing.
        let metal = material.metal.filter(|_| material.metal_map.is_none());
        let share = transmission.transmission_factor * (1.0 - metal.unwrap_or(0.0));
        if share <= 0.0 {
            return Ok(None);
        }
        let share = share.min(1.0);

        let slot = transmission.transmission_texture.as_ref().map(Slot::of);
        let mut alpha = Alpha {
            mode: AlphaMode::Blend,
            ..material.alpha.clone()
        };
        match self.textures.map(slot, uv_sets, surface)? {
            Some(map) => {
                let opacity = |red: u8| (255.0 - share * f32::from(red)).round() as u8;
                alpha.map = Some(Map {
                    texture: map.texture.mapped(|[red, ..]| [opacity(red); 4]),
                    ..map
                });
            }
            None => alpha.factor *= 1.0 - share,
        }
        Ok(Some(alpha))
    }
}

fn alpha(material: &Material, factor: f32, albedo: Option<&Map>) -> Alpha {
    let mode = match material.alpha_mode {
        Checked::Valid(material::AlphaMode::Mask) => AlphaMode::Mask {
            cutoff: material.alpha_cutoff.unwrap_or_default().0,
        },
        Checked::Valid(material::AlphaMode::Blend) => AlphaMode::Blend,
        _ => return Alpha::default(),
    };
    Alpha {
        mode,
        factor: factor.clamp(0.0, 1.0),
        map: albedo.map(|albedo| Map {
            channel: ALPHA_CHANNEL,
            ..albedo.clone()
        }),
    }
}
