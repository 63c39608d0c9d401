//! The materials of a glTF that is being written, with their textures. Each is added when it is first used.

use std::collections::HashMap;
use std::io;

use glam::{Affine2, Vec3, Vec3A};
use serde_json::{Value, json};

use super::materials::FLIP_V;
use super::write_buffer::{Buffer, push};
use crate::surface::{DEFAULT_ROUGHNESS, Encoding, Map, Sampler, SurfaceMaterial, Wrap};
use crate::{Surface, Texture};

const TRANSFORM: &str = "KHR_texture_transform";
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;

#[derive(Default)]
pub(super) struct Materials {
    /// By the surface's material, whether its maps apply, and its colour.
    numbers: HashMap<(u32, bool, [u32; 3]), usize>,
    materials: Vec<Value>,
    textures: Vec<Value>,
    samplers: Vec<Value>,
    images: Vec<Value>,
    embedded: Vec<Texture>,
    has_transforms: bool,
}

impl Materials {
    /// `None` for a triangle that has no look at all.
    pub fn of_triangle(
        &mut self,
        surface: &Surface,
        triangle: usize,
        buffer: &mut Buffer,
    ) -> io::Result<Option<usize>> {
        let (shading, given, tint) = (
            surface.shading[triangle],
            surface.material(triangle),
            surface.tint(triangle),
        );
        if *given == SurfaceMaterial::default() && shading.colors.is_none() {
            return Ok(None);
        }
        // A primitive with no UVs may not use a material that has textures.
        let key = (
            shading.material,
            shading.uvs.is_some(),
            tint.to_array().map(f32::to_bits),
        );
        if !self.numbers.contains_key(&key) {
            let SurfaceMaterial {
                ref name,
                roughness,
                metal,
                ..
            } = *given;
            let bare = SurfaceMaterial {
                name: name.clone(),
                roughness,
                metal,
                ..SurfaceMaterial::default()
            };
            let material = self.material(
                if shading.uvs.is_some() { given } else { &bare },
                tint,
                buffer,
            )?;
            self.numbers
                .insert(key, push(&mut self.materials, material));
        }
        Ok(Some(self.numbers[&key]))
    }

    /// Each with its key in the document.
    pub fn into_lists(self) -> [(&'static str, Vec<Value>); 5] {
        [
            (
                "extensionsUsed",
                Vec::from_iter(self.has_transforms.then(|| TRANSFORM.into())),
            ),
            ("materials", self.materials),
            ("textures", self.textures),
            ("samplers", self.samplers),
            ("images", self.images),
        ]
    }

    fn material(
        &mut self,
        given: &SurfaceMaterial,
        tint: Vec3,
        buffer: &mut Buffer,
    ) -> io::Result<Value> {
        let factor = |value: Option<f32>, map: &Option<Map>, usual: f32| {
            share(value.unwrap_or(if map.is_some() { 1.0 } else { usual }))
        };
        let mut pbr = json!({
            "baseColorFactor": tint.extend(1.0).to_array().map(share),
            "roughnessFactor": factor(given.roughness, &given.roughness_map, DEFAULT_ROUGHNESS),
            "metallicFactor": factor(given.metal, &given.metal_map, 0.0),
        });
        for (key, map) in [
            ("baseColorTexture", &given.albedo),
            ("metallicRoughnessTexture", &packed(given)),
        ] {
            if let Some(map) = map {
                pbr[key] = self.slot(map, given, buffer)?;
            }
        }
        let mut material = json!({"pbrMetallicRoughness": pbr});
        if !given.name.is_empty() {
            material["name"] = given.name.clone().into();
        }
        if let Some(map) = &given.normal {
            material["normalTexture"] = self.slot(map, given, buffer)?;
            material["normalTexture"]["scale"] = if map.strength.is_finite() {
                map.strength
            } else {
                1.0
            }
            .into();
        }
        if let Some(map) = &given.occlusion {
            material["occlusionTexture"] = self.slot(map, given, buffer)?;
            material["occlusionTexture"]["strength"] = share(map.strength).into();
        }
        Ok(material)
    }

    /// A material's use of a texture.
    fn slot(
        &mut self,
        map: &Map,
        material: &SurfaceMaterial,
        buffer: &mut Buffer,
    ) -> io::Result<Value> {
        let [s, t] = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Clamp => 33071,
            Wrap::Mirror => 33648,
        });
        let sampler =
            json!({"magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": s, "wrapT": t});
        let source = self.image(&map.texture, buffer)?;
        let texture =
            json!({"sampler": find_or_push(&mut self.samplers, sampler), "source": source});
        let mut slot = json!({"index": find_or_push(&mut self.textures, texture)});
        let transform = material.transform_after_albedo(map);
        if transform != Affine2::IDENTITY && transform.matrix2.determinant().is_normal() {
            let (scale, angle, offset) = (FLIP_V * transform * FLIP_V).to_scale_angle_translation();
            slot["extensions"][TRANSFORM] =
                json!({"offset": offset.to_array(), "rotation": -angle, "scale": scale.to_array()});
            self.has_transforms = true;
        }
        Ok(slot)
    }

    fn image(&mut self, image: &Texture, buffer: &mut Buffer) -> io::Result<usize> {
        if let Some(number) = self.embedded.iter().position(|known| known == image) {
            return Ok(number);
        }
        let mut png = Vec::new();
        image.write_png(&mut png)?;
        self.embedded.push(image.clone());
        Ok(push(
            &mut self.images,
            json!({"bufferView": buffer.add_view(png), "mimeType": "image/png"}),
        ))
    }
}

/// Roughness in green and metal in blue, in one map that lies as the first of them does.
fn packed(material: &SurfaceMaterial) -> Option<Map> {
    let maps = [&material.roughness_map, &material.metal_map].map(Option::as_ref);
    let first = maps.into_iter().flatten().next()?;
    let is_packed = |(map, channel): (Option<&Map>, usize)| {
        map.is_some_and(|map| map.texture == first.texture && map.channel == channel)
    };
    if maps.into_iter().zip(1..).all(is_packed) {
        return Some(first.clone());
    }
    let samplers = maps.map(|map| {
        Some((
            Sampler::new(&Map::new(map?.texture.clone()), Encoding::Linear),
            map?.channel,
        ))
    });
    let texture = Texture::paint_as(
        Encoding::Linear,
        [first.texture.width(), first.texture.height()],
        |uv| {
            let [roughness, metal] = samplers.each_ref().map(|map| {
                map.as_ref()
                    .map_or(1.0, |(map, channel)| map.sample(uv, 0)[*channel])
            });
            Vec3A::new(1.0, roughness, metal)
        },
    );
    Some(Map {
        texture,
        ..first.clone()
    })
}

/// From 0 to 1, whatever a file said.
fn share(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

fn find_or_push(list: &mut Vec<Value>, item: Value) -> usize {
    list.iter()
        .position(|known| *known == item)
        .unwrap_or_else(|| push(list, item))
}
