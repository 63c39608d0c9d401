//! Materials and their images, each read when it is first used.

use std::collections::{HashMap, HashSet};

use glam::{Affine2, Vec2};

use super::convert::{affine, is_from_blender, rgb};
use crate::io::find::Images;
use crate::io::text::decode_text;
use crate::surface::{
    ALPHA_CHANNEL, Alpha, AlphaMode, Map, Surface, SurfaceMaterial, Texture, Wrap,
};

/// What a mesh needs to know of one of its materials.
#[derive(Clone, Default)]
pub(super) struct MaterialUse<'a> {
    /// Its index in the surface.
    pub material: u32,
    /// The name of each of its maps' sets of UVs. An empty one stands for a mesh's first.
    pub uv_sets: Vec<&'a str>,
}

pub(super) struct Materials<'a> {
    images: &'a mut Images,
    is_from_blender: bool,
    /// The names of the sets of UVs that come after the first in any mesh.
    later_uv_sets: HashSet<&'a str>,
    /// The materials that have been added to the surface, by their element ids.
    added: HashMap<u32, MaterialUse<'a>>,
    embedded: HashMap<u32, Option<Texture>>,
}

impl<'a> Materials<'a> {
    pub fn new(scene: &'a ufbx::Scene, images: &'a mut Images) -> Self {
        let meshes = scene.meshes.iter();
        let later_sets = meshes.flat_map(|mesh| mesh.uv_sets.iter().skip(1));
        Self {
            images,
            is_from_blender: is_from_blender(scene),
            later_uv_sets: later_sets.map(|set| &*set.name).collect(),
            added: HashMap::new(),
            embedded: HashMap::new(),
        }
    }

    /// Adds a material to the surface, unless it is there already.
    pub fn add(&mut self, material: &'a ufbx::Material, surface: &mut Surface) -> MaterialUse<'a> {
        let id = material.element.element_id;
        if let Some(known) = self.added.get(&id) {
            return known.clone();
        }
        let mut added = MaterialUse {
            material: surface.materials.len() as u32,
            uv_sets: Vec::new(),
        };
        surface
            .materials
            .push(self.read(material, &mut added.uv_sets));
        if transmission(material) > 0.0 {
            surface.warn(
                "transmission is approximated: glass is made clear, with no tint or refraction"
                    .to_owned(),
            );
        }
        self.added.insert(id, added.clone());
        added
    }

    /// The colour texture is read first, so that its UVs are the first set.
    fn read(
        &mut self,
        material: &'a ufbx::Material,
        uv_sets: &mut Vec<&'a str>,
    ) -> SurfaceMaterial {
        let pbr = &material.pbr;
        // The older shading models have a shininess, from which ufbx only guesses a roughness.
        let is_pbr = material.features.pbr.enabled;
        let value = |map: &ufbx::MaterialMap| {
            (is_pbr && map.has_value && map.texture.is_none()).then_some(map.value_vec4.x as f32)
        };
        let mut map = |given| self.map(given, uv_sets);
        let albedo = map(&pbr.base_color);
        let opacity = opacity_texture(material).and_then(&mut map);
        SurfaceMaterial {
            name: material.element.name.to_string(),
            color: (albedo.is_none() && pbr.base_color.has_value)
                .then(|| rgb(pbr.base_color.value_vec4)),
            alpha: alpha(material, opacity, albedo.as_ref()),
            albedo,
            normal: map(&pbr.normal_map).filter(Map::looks_like_normals),
            occlusion: map(&pbr.ambient_occlusion),
            roughness: value(&pbr.roughness),
            metal: value(&pbr.metalness),
            roughness_map: is_pbr.then(|| map(&pbr.roughness)).flatten(),
            metal_map: map(&pbr.metalness),
        }
    }

    /// `uv_sets` lists the sets that the material has used so far, and gains the map's if it is new.
    fn map(&mut self, map: &'a ufbx::MaterialMap, uv_sets: &mut Vec<&'a str>) -> Option<Map> {
        let texture = map.texture.as_ref()?.file_textures.as_ref().first()?;
        let name = self.later_uv_sets.get(&*texture.uv_set);
        let name = name.copied().unwrap_or_default();
        let known = uv_sets.iter().position(|&known| known == name);
        let uv_set = known.unwrap_or(uv_sets.len());
        if known.is_none() {
            uv_sets.push(name);
        }
        let image = self.image(texture)?;
        Some(Map {
            transform: self.uv_transform(texture),
            wrap: [wrap(texture.wrap_u), wrap(texture.wrap_v)],
            uv_set,
            ..Map::new(image)
        })
    }

    /// The texture's embedded image, or else the file that it names.
    fn image(&mut self, texture: &ufbx::Texture) -> Option<Texture> {
        // Take the first name that leads to a file. If none does, the first is the one to warn of.
        // They are taken as bytes, since older programs wrote them in a code page.
        let names = [
            &texture.raw_relative_filename,
            &texture.raw_absolute_filename,
            &texture.raw_filename,
        ];
        let names = names.map(|name| decode_text(name));
        let mut names = names
            .iter()
            .map(|name| &**name)
            .filter(|name| !name.is_empty());
        let name = names
            .clone()
            .find(|name| self.images.find(name, None).is_some())
            .or_else(|| names.next());
        if texture.content.is_empty() {
            return self.images.load(name?, None);
        }
        // Textures that share a file share its image. The complement keeps element ids apart from file indices.
        let key = if texture.has_file {
            texture.file_index
        } else {
            !texture.element.element_id
        };
        let decode = || {
            self.images
                .decode(name.unwrap_or_default(), &texture.content)
        };
        self.embedded.entry(key).or_insert_with(decode).clone()
    }

    fn uv_transform(&self, texture: &ufbx::Texture) -> Affine2 {
        if self.is_from_blender {
            // Blender stores a mapping node's scale inverted. It negates the angle, and writes radians where degrees belong.
            let ufbx::Transform {
                translation,
                rotation,
                scale,
            } = texture.uv_transform;
            let angle = -(2.0 * rotation.z.atan2(rotation.w)).to_degrees() as f32;
            let scale = Vec2::new(scale.x as f32, scale.y as f32).recip();
            let scale = if scale.is_finite() { scale } else { Vec2::ONE };
            let shift = Vec2::new(translation.x as f32, translation.y as f32);
            return Affine2::from_scale_angle_translation(scale, angle, shift);
        }
        let m = affine(&texture.texture_to_uv).as_affine3a();
        Affine2::from_cols(
            m.x_axis.truncate(),
            m.y_axis.truncate(),
            m.translation.truncate(),
        )
    }
}

fn wrap(mode: ufbx::WrapMode) -> Wrap {
    match mode {
        ufbx::WrapMode::Clamp => Wrap::Clamp,
        ufbx::WrapMode::Repeat => Wrap::Repeat,
    }
}

/// `opacity` is the map that the material names for it. As in Blender, the colour texture's alpha serves without one.
fn alpha(material: &ufbx::Material, opacity: Option<Map>, albedo: Option<&Map>) -> Alpha {
    let alpha_channel = |map: &Map| {
        let pixels = map.texture.pixels();
        let varies = pixels.iter().any(|pixel| pixel[ALPHA_CHANNEL] < u8::MAX);
        varies.then(|| Map {
            channel: ALPHA_CHANNEL,
            ..map.clone()
        })
    };
    // An image with no alpha is a grey mask, unless it is the colour texture, which exporters link there by habit.
    let is_mask = |map: &Map| albedo.is_none_or(|albedo| albedo.texture != map.texture);
    let named = opacity.and_then(|map| alpha_channel(&map).or(Some(map).filter(is_mask)));
    let map = named.or_else(|| alpha_channel(albedo?));

    // A texture takes the place of the value, which is then left at anything.
    let value = match opacity_texture(material) {
        Some(_) => 1.0,
        None => opacity_value(material),
    };
    let factor = value * (1.0 - transmission(material));
    let factor = if factor.is_nan() {
        1.0
    } else {
        factor.clamp(0.0, 1.0) as f32
    };
    if map.is_none() && factor == 1.0 {
        return Alpha::default();
    }
    Alpha {
        mode: AlphaMode::Blend,
        factor,
        map,
    }
}

fn opacity_texture(material: &ufbx::Material) -> Option<&ufbx::MaterialMap> {
    let places = [
        &material.pbr.opacity,
        &material.fbx.transparency_color,
        &material.fbx.transparency_factor,
    ];
    places.into_iter().find(|map| map.texture.is_some())
}

/// The opacity of a material that has no texture for it.
fn opacity_value(material: &ufbx::Material) -> f64 {
    let mean = |color: ufbx::Vec4| (color.x + color.y + color.z) / 3.0;
    let opacity = &material.pbr.opacity;
    if opacity.has_value && material.shader_type != ufbx::ShaderType::BlenderPhong {
        return opacity.value_vec4.x;
    }
    // A factor of exactly 0 or 1 says little: Maya always writes 1 and varies the colour, and 3ds Max may leave it
    // at 0 and write `Opacity`. The value of `Opacity` in the file's template is not the material's own.
    let factor = material.fbx.transparency_factor.value_vec4.x;
    if factor > 0.0 && factor < 1.0 {
        return 1.0 - factor;
    }
    let mut own = material.element.props.props.iter();
    match own.find(|property| property.name == "Opacity") {
        Some(stated) => stated.value_vec4.x,
        None => 1.0 - factor * mean(material.fbx.transparency_color.value_vec4),
    }
}

/// The share of light that passes through a physical material, as it does through glass.
fn transmission(material: &ufbx::Material) -> f64 {
    let given = &material.pbr.transmission_factor;
    let features = &material.features;
    let applies = features.pbr.enabled && features.transmission.enabled && given.texture.is_none();
    if applies { given.value_vec4.x } else { 0.0 }
}
