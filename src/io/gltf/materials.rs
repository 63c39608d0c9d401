//! Materials and their textures, each read when it is first used.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec3};
use gltf_json::extensions::texture::TextureTransform;
use gltf_json::texture::{Info, WrappingMode};
use gltf_json::validation::Checked;
use gltf_json::{Image, Index, Material};

use super::document::{Document, embedded, item, unescaped};
use crate::error::Result;
use crate::io::find::Images;
use crate::surface::{Map, Surface, SurfaceMaterial, Texture, Wrap};

/// Converts either way between our UVs, whose v runs up the image, and glTF's, whose v runs down it.
pub(super) const FLIP_V: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
/// glTF keeps roughness in a texture's green channel.
pub(super) const ROUGHNESS_CHANNEL: usize = 1;
/// glTF keeps metalness in the blue channel of the same texture.
pub(super) const METAL_CHANNEL: usize = 2;
/// glTF keeps alpha in the fourth channel of the colour texture.
pub(super) const ALPHA_CHANNEL: usize = 3;
/// How much roughness full glossiness takes away. It is under 1 because the glossiness texture is not read, and the
/// factor alone, which is often 1, would make a mirror of everything.
const GLOSSINESS_WEIGHT: f32 = 0.6;

pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    images: &'a mut Images,
    /// The materials that have been added to the surface, by their indices in the document.
    added: HashMap<usize, MaterialUse>,
    /// The images that have been tried, by their indices in the document.
    decoded: HashMap<usize, Option<Texture>>,
}

/// What a primitive needs to know of its material.
#[derive(Clone, Copy, Default)]
pub(super) struct MaterialUse {
    /// Its index in the surface.
    pub material: u32,
    /// The set of UVs that its textures use.
    pub uv_set: u32,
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

/// A material's use of a texture.
struct Slot {
    texture: Index<gltf_json::Texture>,
    uv_set: u32,
    transform: Option<TextureTransform>,
}

impl Slot {
    fn of(info: &Info) -> Self {
        Self::new(
            info.index,
            info.tex_coord,
            info.extensions
                .as_ref()
                .and_then(|known| known.texture_transform.clone()),
        )
    }

    /// For normals and occlusion, whose extensions gltf-json leaves as JSON.
    fn untyped(
        texture: Index<gltf_json::Texture>,
        uv_set: u32,
        json: Option<&serde_json::Map<String, serde_json::Value>>,
    ) -> Self {
        let transform = json.and_then(|json| json.get("KHR_texture_transform"));
        Self::new(
            texture,
            uv_set,
            transform.and_then(|json| serde_json::from_value(json.clone()).ok()),
        )
    }

    fn new(
        texture: Index<gltf_json::Texture>,
        uv_set: u32,
        transform: Option<TextureTransform>,
    ) -> Self {
        Self {
            texture,
            uv_set: transform
                .as_ref()
                .and_then(|t| t.tex_coord)
                .unwrap_or(uv_set),
            transform,
        }
    }

    /// The slot's transform, converted to work on our UVs.
    fn transform(&self) -> Affine2 {
        let Some(TextureTransform {
            offset,
            rotation,
            scale,
            ..
        }) = &self.transform
        else {
            return Affine2::IDENTITY;
        };
        FLIP_V
            * Affine2::from_scale_angle_translation(scale.0.into(), -rotation.0, offset.0.into())
            * FLIP_V
    }
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document<'a>, images: &'a mut Images) -> Self {
        Self {
            document,
            images,
            added: HashMap::new(),
            decoded: HashMap::new(),
        }
    }

    /// Adds a material to the surface, unless it is there already.
    pub fn add(&mut self, index: Index<Material>, surface: &mut Surface) -> Result<MaterialUse> {
        if let Some(&known) = self.added.get(&index.value()) {
            return Ok(known);
        }
        let given = item(&self.document.root.materials, index, "material")?;
        let (material, uv_set) = self.read(given, surface)?;
        let added = MaterialUse {
            material: surface.materials.len() as u32,
            uv_set,
        };
        surface.materials.push(material);
        self.added.insert(index.value(), added);
        Ok(added)
    }

    /// Converts a material, and returns it with the set of UVs that its textures use.
    fn read(
        &mut self,
        material: &Material,
        surface: &mut Surface,
    ) -> Result<(SurfaceMaterial, u32)> {
        let base = BaseValues::of(material);
        let normal = material.normal_texture.as_ref();
        let occlusion = material.occlusion_texture.as_ref();
        let pbr = &material.pbr_metallic_roughness;
        let slots = [
            base.albedo.map(Slot::of),
            normal.map(|given| {
                let extensions = given.extensions.as_ref().map(|all| &all.others);
                Slot::untyped(given.index, given.tex_coord, extensions)
            }),
            pbr.metallic_roughness_texture.as_ref().map(Slot::of),
            occlusion.map(|given| {
                let extensions = given.extensions.as_ref().map(|all| &all.others);
                Slot::untyped(given.index, given.tex_coord, extensions)
            }),
        ];

        // A surface has one set of UVs, and the first texture chooses which.
        let uv_set = slots.iter().flatten().next().map_or(0, |slot| slot.uv_set);
        let [albedo, normal_map, packed, occlusion_map] =
            slots.map(|slot| self.map_in_set(slot, uv_set, surface));

        let packed = packed?;
        let material = SurfaceMaterial {
            name: material.name.clone().unwrap_or_default(),
            color: Some(Vec3::from_slice(&base.color)),
            albedo: albedo?,
            normal: normal_map?.zip(normal).map(|(map, given)| Map {
                strength: given.scale,
                ..map
            }),
            occlusion: occlusion_map?.zip(occlusion).map(|(map, given)| Map {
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
            ..SurfaceMaterial::default()
        };
        Ok((material, uv_set))
    }

    /// A slot's map. One that needs another set of UVs is left out, with a warning.
    fn map_in_set(
        &mut self,
        slot: Option<Slot>,
        uv_set: u32,
        surface: &mut Surface,
    ) -> Result<Option<Map>> {
        let Some(slot) = slot else {
            return Ok(None);
        };
        if slot.uv_set != uv_set {
            surface.warn(format!(
                "texture {} is left out, since it needs a second set of UVs",
                slot.texture
            ));
            return Ok(None);
        }
        self.map(&slot)
    }

    /// A slot's map, or `None` if its image is missing or damaged.
    fn map(&mut self, slot: &Slot) -> Result<Option<Map>> {
        let root = &self.document.root;
        let texture = item(&root.textures, slot.texture, "texture")?;
        let sampler = texture
            .sampler
            .map(|sampler| item(&root.samplers, sampler, "sampler"))
            .transpose()?;
        let wrap = sampler.map_or([Wrap::Repeat; 2], |sampler| {
            [wrap(sampler.wrap_s), wrap(sampler.wrap_t)]
        });
        // A texture with no plain image may have one in a format that an extension adds, such as WebP.
        let added = texture
            .extensions
            .iter()
            .flat_map(|all| all.others.values())
            .filter_map(|json| json["source"].as_u64());
        let mut sources =
            std::iter::once(texture.source.value()).chain(added.map(|source| source as usize));
        let Some(source) = sources.find(|&source| source < root.images.len()) else {
            return Ok(None);
        };
        if !self.decoded.contains_key(&source) {
            let image = self.decode(&root.images[source], source)?;
            self.decoded.insert(source, image);
        }
        Ok(self.decoded[&source].clone().map(|image| Map {
            transform: slot.transform(),
            wrap,
            ..Map::new(image)
        }))
    }

    fn decode(&mut self, image: &Image, number: usize) -> Result<Option<Texture>> {
        let name = number.to_string();
        Ok(match (&image.uri, image.buffer_view) {
            (Some(uri), _) if uri.starts_with("data:") => {
                self.images.decode(&name, &embedded(uri)?)
            }
            (Some(uri), _) if self.images.find(uri, None).is_some() => self.images.load(uri, None),
            (Some(uri), _) => self.images.load(&unescaped(uri), None),
            (None, Some(view)) => self.images.decode(&name, self.document.view(view)?),
            (None, None) => None,
        })
    }
}

fn wrap(mode: Checked<WrappingMode>) -> Wrap {
    match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}
