//! A material's textures, each decoded when it is first used.

use std::collections::HashMap;

use glam::{Affine2, Vec2};
use gltf_json::extensions::texture::TextureTransform;
use gltf_json::texture::{Info, MagFilter, WrappingMode};
use gltf_json::validation::Checked;
use gltf_json::{Image, Index};
use serde_json::Value;

use super::document::{Document, embedded, item, unescaped};
use super::extensions::{IMAGE_SOURCES, TEXTURE_TRANSFORM, extension};
use crate::error::Result;
use crate::io::find::Images;
use crate::surface::{Filter, Map, Surface, Texture, Wrap};

/// Converts either way between our UVs, whose v runs up the image, and glTF's, whose v runs down it.
pub(super) const FLIP_V: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

/// A material's use of a texture.
pub(super) struct Slot {
    texture: Index<gltf_json::Texture>,
    /// The number of its `TEXCOORD`, unless its transform names another.
    tex_coord: u32,
    transform: Option<TextureTransform>,
}

impl Slot {
    pub fn of(info: &Info) -> Self {
        let extensions = info.extensions.as_ref();
        Self {
            texture: info.index,
            tex_coord: info.tex_coord,
            transform: extensions.and_then(|known| known.texture_transform.clone()),
        }
    }

    /// For normals and occlusion, whose extensions gltf-json leaves as JSON.
    pub fn untyped(
        texture: Index<gltf_json::Texture>,
        tex_coord: u32,
        extensions: Option<&serde_json::Map<String, Value>>,
    ) -> Self {
        Self {
            texture,
            tex_coord,
            transform: extension(extensions, TEXTURE_TRANSFORM).ok().flatten(),
        }
    }

    fn tex_coord(&self) -> u32 {
        let transform = self.transform.as_ref();
        transform
            .and_then(|transform| transform.tex_coord)
            .unwrap_or(self.tex_coord)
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

pub(super) struct Textures<'a> {
    document: &'a Document<'a>,
    images: &'a mut Images,
    /// The images that have been tried, by their indices in the document.
    decoded: HashMap<usize, Option<Texture>>,
}

impl<'a> Textures<'a> {
    pub fn new(document: &'a Document<'a>, images: &'a mut Images) -> Self {
        Self {
            document,
            images,
            decoded: HashMap::new(),
        }
    }

    /// A slot's map, or `None` if its image is missing or damaged.
    ///
    /// `uv_sets` lists the `TEXCOORD` of each set that the material has used so far, and gains the slot's if it is new.
    pub fn map(
        &mut self,
        slot: Option<Slot>,
        uv_sets: &mut Vec<u32>,
        surface: &mut Surface,
    ) -> Result<Option<Map>> {
        let Some(slot) = slot else {
            return Ok(None);
        };
        let tex_coord = slot.tex_coord();
        let known = uv_sets.iter().position(|&known| known == tex_coord);
        let uv_set = known.unwrap_or(uv_sets.len());
        if known.is_none() {
            uv_sets.push(tex_coord);
        }

        let root = &self.document.root;
        let texture = item(&root.textures, slot.texture, "texture")?;
        let Some(image) = self.image(texture, surface)? else {
            return Ok(None);
        };
        let mut map = Map {
            transform: slot.transform(),
            uv_set,
            ..Map::new(image)
        };
        if let Some(sampler) = texture.sampler {
            let sampler = item(&root.samplers, sampler, "sampler")?;
            map.wrap = [wrap(sampler.wrap_s), wrap(sampler.wrap_t)];
            if sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)) {
                map.filter = Filter::Nearest;
            }
        }
        Ok(Some(map))
    }

    /// The texture's plain image, or else one in a format that an extension adds.
    fn image(
        &mut self,
        texture: &gltf_json::Texture,
        surface: &mut Surface,
    ) -> Result<Option<Texture>> {
        let count = self.document.root.images.len();
        if texture.source.value() < count {
            return self.decoded(texture.source.value());
        }
        for name in IMAGE_SOURCES {
            let json = texture
                .extensions
                .as_ref()
                .and_then(|all| all.others.get(name));
            let source = json.and_then(|json| json["source"].as_u64());
            if let Some(source) = source.filter(|&source| source < count as u64) {
                let image = self.decoded(source as usize)?;
                if image.is_none() {
                    surface.warn(format!(
                        "a texture is left out, since it has only an image in {name}; export it with PNG or JPEG"
                    ));
                }
                return Ok(image);
            }
        }
        surface.warn("a texture is left out, since it has no image".to_owned());
        Ok(None)
    }

    fn decoded(&mut self, source: usize) -> Result<Option<Texture>> {
        if !self.decoded.contains_key(&source) {
            let image = self.decode(&self.document.root.images[source], source)?;
            self.decoded.insert(source, image);
        }
        Ok(self.decoded[&source].clone())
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
