//! The materials of a glTF that is being written, with their textures. Each is added when it is first used.

use std::collections::HashMap;
use std::io;

use glam::{Affine2, Vec2, Vec3, Vec3A};
use image::RgbaImage;
use serde_json::{Value, json};

use super::extensions::TEXTURE_TRANSFORM;
use super::materials::{METAL_CHANNEL, ROUGHNESS_CHANNEL};
use super::textures::FLIP_V;
use super::write_buffer::{Buffer, push, set_list};
use crate::surface::{
    ALPHA_CHANNEL, AlphaMode, DEFAULT_ROUGHNESS, Encoding, Filter, Map, Sampler, Surface,
    SurfaceMaterial, Texture, Wrap,
};

// glTF takes these codes from OpenGL.
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const REPEAT: u32 = 10497;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// What triangles must agree in to share a glTF material.
#[derive(PartialEq, Eq, Hash)]
struct MaterialKey {
    /// The index of the surface's material.
    material: u32,
    has_uvs: bool,
    /// The bits of the base colour.
    tint: [u32; 3],
}

#[derive(Default)]
pub(super) struct Materials {
    /// Indices into `materials`.
    numbers: HashMap<MaterialKey, usize>,
    materials: Vec<Value>,
    textures: Vec<Value>,
    samplers: Vec<Value>,
    images: Vec<Value>,
    /// The pixels of each of `images`, so that none is embedded twice.
    embedded: Vec<Texture>,
    has_transforms: bool,
}

impl Materials {
    /// The index of a triangle's material, or `None` if it has neither a material of its own nor colours.
    pub fn of_triangle(
        &mut self,
        surface: &Surface,
        triangle: usize,
        buffer: &mut Buffer,
    ) -> io::Result<Option<usize>> {
        let shading = surface.shading[triangle];
        let given = surface.material(triangle);
        let tint = surface.tint(triangle);
        if *given == SurfaceMaterial::default() && shading.colors.is_none() {
            return Ok(None);
        }
        let has_uvs = shading.uvs.is_some();
        let key = MaterialKey {
            material: shading.material,
            has_uvs,
            tint: tint.to_array().map(f32::to_bits),
        };
        if let Some(&number) = self.numbers.get(&key) {
            return Ok(Some(number));
        }
        // A primitive with no UVs may not use a material that has textures.
        let material = if has_uvs {
            self.material(given, tint, buffer)?
        } else {
            self.material(&given.without_maps(), tint, buffer)?
        };
        let number = push(&mut self.materials, material);
        self.numbers.insert(key, number);
        Ok(Some(number))
    }

    /// Puts the materials, and all that they use, in the document.
    pub fn add_to(self, root: &mut Value) {
        if self.has_transforms {
            root["extensionsUsed"] = json!([TEXTURE_TRANSFORM]);
        }
        set_list(root, "materials", self.materials);
        set_list(root, "textures", self.textures);
        set_list(root, "samplers", self.samplers);
        set_list(root, "images", self.images);
    }

    fn material(
        &mut self,
        given: &SurfaceMaterial,
        tint: Vec3,
        buffer: &mut Buffer,
    ) -> io::Result<Value> {
        // A factor multiplies its map, so beside a map it defaults to 1.
        let factor = |value: Option<f32>, map: &Option<Map>, usual: f32| {
            unit_clamp(value.unwrap_or(if map.is_some() { 1.0 } else { usual }))
        };
        let mut pbr = json!({
            "baseColorFactor": tint.extend(given.alpha.factor).to_array().map(unit_clamp),
            "roughnessFactor": factor(given.roughness, &given.roughness_map, DEFAULT_ROUGHNESS),
            "metallicFactor": factor(given.metal, &given.metal_map, 0.0),
        });
        if let Some(map) = &base_color_map(given) {
            pbr["baseColorTexture"] = self.slot(map, given, buffer)?;
        }
        if let Some(map) = &packed(given) {
            pbr["metallicRoughnessTexture"] = self.slot(map, given, buffer)?;
        }
        let mut material = json!({"pbrMetallicRoughness": pbr});
        if !given.name.is_empty() {
            material["name"] = given.name.clone().into();
        }
        match given.alpha.mode {
            AlphaMode::Opaque => {}
            AlphaMode::Mask { cutoff } => {
                material["alphaMode"] = "MASK".into();
                material["alphaCutoff"] = cutoff.max(0.0).into();
            }
            AlphaMode::Blend => material["alphaMode"] = "BLEND".into(),
        }
        if let Some(map) = &given.normal {
            material["normalTexture"] = self.slot(map, given, buffer)?;
            let scale = if map.strength.is_finite() {
                map.strength
            } else {
                1.0
            };
            material["normalTexture"]["scale"] = scale.into();
        }
        if let Some(map) = &given.occlusion {
            material["occlusionTexture"] = self.slot(map, given, buffer)?;
            material["occlusionTexture"]["strength"] = unit_clamp(map.strength).into();
        }
        Ok(material)
    }

    /// The JSON by which a material uses a map. Its texture, sampler and image are added if they are new.
    fn slot(
        &mut self,
        map: &Map,
        material: &SurfaceMaterial,
        buffer: &mut Buffer,
    ) -> io::Result<Value> {
        let [s, t] = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
            Wrap::Mirror => MIRRORED_REPEAT,
        });
        let filter = match map.filter {
            Filter::Linear => LINEAR,
            Filter::Nearest => NEAREST,
        };
        let sampler =
            json!({"magFilter": filter, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": s, "wrapT": t});
        let source = self.image(&map.texture, buffer)?;
        let texture =
            json!({"sampler": find_or_push(&mut self.samplers, sampler), "source": source});
        let mut slot = json!({"index": find_or_push(&mut self.textures, texture)});
        if map.uv_set != 0 {
            slot["texCoord"] = map.uv_set.into();
        }
        let transform = material.written_transform(map);
        if transform != Affine2::IDENTITY {
            let (scale, angle, offset) = (FLIP_V * transform * FLIP_V).to_scale_angle_translation();
            slot["extensions"][TEXTURE_TRANSFORM] =
                json!({"offset": offset.to_array(), "rotation": -angle, "scale": scale.to_array()});
            self.has_transforms = true;
        }
        Ok(slot)
    }

    /// The index of an image, which is embedded as a PNG if it is new.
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

/// The colour texture with the material's alpha in its fourth channel, which is the only place that glTF has for it.
fn base_color_map(material: &SurfaceMaterial) -> Option<Map> {
    if material.alpha.mode == AlphaMode::Opaque {
        return material.albedo.clone();
    }
    let alpha = material.alpha.map.as_ref();
    let Some(albedo) = &material.albedo else {
        return alpha.map(|alpha| Map {
            texture: alpha
                .texture
                .mapped(|pixel| [255, 255, 255, pixel[alpha.channel]]),
            ..alpha.clone()
        });
    };
    // One image cannot lie in two sets of UVs.
    let texture = match alpha.filter(|alpha| alpha.uv_set == albedo.uv_set) {
        Some(alpha) => with_alpha(albedo, alpha, material.transform_after_albedo(alpha)),
        None => albedo.texture.mapped(|[r, g, b, _]| [r, g, b, 255]),
    };
    Some(Map {
        texture,
        ..albedo.clone()
    })
}

/// One image with the colours of one map and the alphas of another. `to_alpha` leads from the first's UVs to the second's.
fn with_alpha(albedo: &Map, alpha: &Map, to_alpha: Affine2) -> Texture {
    if alpha.texture == albedo.texture
        && alpha.channel == ALPHA_CHANNEL
        && to_alpha == Affine2::IDENTITY
    {
        return albedo.texture.clone();
    }
    let texel_count = |map: &&Map| map.texture.pixels().len();
    let finer = &std::cmp::max_by_key(alpha, albedo, texel_count).texture;
    let size = Vec2::new(finer.width() as f32, finer.height() as f32);
    let image = RgbaImage::from_fn(finer.width(), finer.height(), |x, y| {
        let uv = FLIP_V.transform_point2((Vec2::new(x as f32, y as f32) + 0.5) / size);
        let [r, g, b, _] = nearest_texel(albedo, uv);
        let opacity = nearest_texel(alpha, to_alpha.transform_point2(uv))[alpha.channel];
        [r, g, b, opacity].into()
    });
    Texture(image.into())
}

fn nearest_texel(map: &Map, uv: Vec2) -> [u8; 4] {
    let width = map.texture.width();
    let height = map.texture.height();
    let at = (FLIP_V.transform_point2(uv) * Vec2::new(width as f32, height as f32)).floor();
    let x = map.wrap[0].texel(at.x as i64, width);
    let y = map.wrap[1].texel(at.y as i64, height);
    map.texture.pixels()[y * width as usize + x]
}

/// One map with roughness in green and metalness in blue. It has the transform and wrapping of the first of the two.
fn packed(material: &SurfaceMaterial) -> Option<Map> {
    let roughness = material.roughness_map.as_ref();
    let metal = material.metal_map.as_ref();
    let first = roughness.or(metal)?;
    let is_in = |map: Option<&Map>, channel: usize| {
        map.is_some_and(|map| map.texture == first.texture && map.channel == channel)
    };
    if is_in(roughness, ROUGHNESS_CHANNEL) && is_in(metal, METAL_CHANNEL) {
        return Some(first.clone());
    }

    let roughness = channel_sampler(roughness);
    let metal = channel_sampler(metal);
    let size = [first.texture.width(), first.texture.height()];
    let texture = Texture::paint_as(Encoding::Linear, size, |uv| {
        Vec3A::new(1.0, roughness(uv), metal(uv))
    });
    Some(Map {
        texture,
        ..first.clone()
    })
}

/// Samples the channel that a map uses, ignoring its transform. With no map it gives 1, which leaves a factor as it is.
fn channel_sampler(map: Option<&Map>) -> impl Fn(Vec2) -> f32 {
    let channel = map.map_or(0, |map| map.channel);
    let sampler = map.map(|map| Sampler::new(&Map::new(map.texture.clone()), Encoding::Linear));
    move |uv| {
        sampler
            .as_ref()
            .map_or(1.0, |sampler| sampler.sample(uv, 0)[channel])
    }
}

/// Clamps to the range 0 to 1. NaN, which JSON cannot hold, becomes 0.
fn unit_clamp(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

fn find_or_push(list: &mut Vec<Value>, item: Value) -> usize {
    list.iter()
        .position(|known| *known == item)
        .unwrap_or_else(|| push(list, item))
}
