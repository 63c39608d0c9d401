//! Materials and their textures, each read when it is first used.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec3};
use gltf_json::extensions::texture::TextureTransform;
use gltf_json::texture::{Info, WrappingMode};
use gltf_json::validation::Checked;
use gltf_json::{Image, Index, Material};

use super::{Document, embedded, item, unescaped};
use crate::io::find::Images;
use crate::surface::{Map, SurfaceMaterial, Wrap};
use crate::{Result, Surface, Texture};

/// Between our UVs, which run up the image, and glTF's.
pub(super) const FLIP_V: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    images: &'a mut Images,
    numbers: HashMap<usize, (u32, u32)>,
    decoded: HashMap<usize, Option<Texture>>,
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

    /// For UVs that run up the image, where glTF's run down it.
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
            numbers: HashMap::new(),
            decoded: HashMap::new(),
        }
    }

    /// Its place in the model, and the set of UVs that it uses.
    pub fn number(&mut self, index: Index<Material>, surface: &mut Surface) -> Result<(u32, u32)> {
        if !self.numbers.contains_key(&index.value()) {
            let (material, uv_set) = self.read(
                item(&self.document.root.materials, index, "material")?,
                surface,
            )?;
            self.numbers
                .insert(index.value(), (surface.materials.len() as u32, uv_set));
            surface.materials.push(material);
        }
        Ok(self.numbers[&index.value()])
    }

    fn read(
        &mut self,
        material: &Material,
        surface: &mut Surface,
    ) -> Result<(SurfaceMaterial, u32)> {
        let pbr = &material.pbr_metallic_roughness;
        let glossy = material
            .extensions
            .as_ref()
            .and_then(|known| known.pbr_specular_glossiness.as_ref());
        let (color, albedo, roughness, metal) = match glossy {
            Some(old) => (
                old.diffuse_factor.0,
                &old.diffuse_texture,
                1.0 - 0.6 * old.glossiness_factor.0,
                0.0,
            ),
            None => (
                pbr.base_color_factor.0,
                &pbr.base_color_texture,
                pbr.roughness_factor.0,
                pbr.metallic_factor.0,
            ),
        };
        let (normal, occlusion) = (
            material.normal_texture.as_ref(),
            material.occlusion_texture.as_ref(),
        );
        let slots = [
            albedo.as_ref().map(Slot::of),
            normal.map(|t| {
                Slot::untyped(
                    t.index,
                    t.tex_coord,
                    t.extensions.as_ref().map(|all| &all.others),
                )
            }),
            pbr.metallic_roughness_texture.as_ref().map(Slot::of),
            occlusion.map(|t| {
                Slot::untyped(
                    t.index,
                    t.tex_coord,
                    t.extensions.as_ref().map(|all| &all.others),
                )
            }),
        ];
        let uv_set = slots.iter().flatten().next().map_or(0, |slot| slot.uv_set);
        let [albedo, normal_map, packed, occlusion_map] = slots.map(|slot| match slot {
            Some(slot) if slot.uv_set == uv_set => self.map(&slot),
            Some(slot) => {
                surface.warn(format!(
                    "texture {} is left out, since it needs a second set of UVs",
                    slot.texture
                ));
                Ok(None)
            }
            None => Ok(None),
        });
        let packed = packed?;
        let material = SurfaceMaterial {
            name: material.name.clone().unwrap_or_default(),
            color: Some(Vec3::from_slice(&color)),
            albedo: albedo?,
            normal: normal_map?.zip(normal).map(|(map, given)| Map {
                strength: given.scale,
                ..map
            }),
            occlusion: occlusion_map?.zip(occlusion).map(|(map, given)| Map {
                strength: given.strength.0,
                ..map
            }),
            roughness: Some(roughness),
            metal: Some(metal),
            roughness_map: packed.clone().map(|map| Map { channel: 1, ..map }),
            metal_map: packed.map(|map| Map { channel: 2, ..map }),
        };
        Ok((material, uv_set))
    }

    fn map(&mut self, slot: &Slot) -> Result<Option<Map>> {
        let root = &self.document.root;
        let texture = item(&root.textures, slot.texture, "texture")?;
        let sampler = texture
            .sampler
            .map(|sampler| item(&root.samplers, sampler, "sampler"))
            .transpose()?;
        let wrap = sampler.map_or([Wrap::Repeat; 2], |sampler| {
            [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            })
        });
        // With no plain image, it has one in a format that an extension adds.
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
