//! A prop's material on the adapter: its values and its maps.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;
use wgpu::BindingResource::{Sampler, TextureView};

use super::gpu::Gpu;
use super::images;
use crate::scene::{Prop, Style};
use crate::skin::{MAP_COUNT, Part, maps_of};
use crate::surface::{
    ALPHA_CHANNEL, AlphaMode, Encoding, Filter, Map, SurfaceMaterial, Texture, Wrap,
};

/// The bits of `Material::flags` in material.wgsl.
const IS_PREMULTIPLIED: u32 = 1;
const IS_BLENDED: u32 = 2;
const IS_WIRED: u32 = 4;
const SHARES_VERTICES: u32 = 8;

/// From this alpha up, a blended part is drawn as a solid, so that its depth sorts it exactly. Many
/// exporters blend whole models that are nearly all opaque.
const SOLID_ALPHA: f32 = 0.997;

/// Where and how a part is drawn.
#[derive(Clone, Copy, Default)]
pub(super) struct Placing {
    /// It scales alike on every axis.
    pub transform: DAffine3,
    pub style: Style,
    /// Whether its triangles share vertices. Otherwise those are three in a row.
    pub shares_vertices: bool,
    /// How far red, green and blue light go in the body that it is the skin of.
    pub scatter: Vec3,
}

impl Placing {
    pub fn of(prop: &Prop) -> Self {
        Self {
            transform: prop.placement,
            style: prop.style,
            ..Self::default()
        }
    }
}

/// `Material` in material.wgsl, which says what each field is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialUniform {
    placement: Mat4,
    occlusion_channel: Vec4,
    roughness_channel: Vec4,
    metal_channel: Vec4,
    alpha_channel: Vec4,
    orm_low: Vec3,
    normal_strength: f32,
    orm_high: Vec3,
    cutoff: f32,
    scatter: Vec4,
    layer: f32,
    flags: u32,
    maps: u32,
    nearest_maps: u32,
}

impl MaterialUniform {
    fn new(placing: Placing, part: &Part) -> Self {
        let material = &part.material;
        let channel = |map: &Option<Map>| Vec4::AXES[map.as_ref().map_or(0, |map| map.channel)];
        let orm_at = |texel: f32| {
            let texels = material.orm_maps().map(|map| map.as_ref().map(|_| texel));
            material.orm(texels).into()
        };
        let flag = |bit: u32, is_set: bool| if is_set { bit } else { 0 };
        let flags = flag(IS_PREMULTIPLIED, has_alpha_in_albedo(material))
            | flag(IS_BLENDED, material.alpha.mode == AlphaMode::Blend)
            | flag(IS_WIRED, placing.style == Style::Wired)
            | flag(SHARES_VERTICES, placing.shares_vertices);
        let mut maps = 0;
        let mut nearest_maps = 0;
        for (index, map) in bound_maps(material).into_iter().enumerate() {
            let is_nearest = map.is_some_and(|map| map.filter == Filter::Nearest);
            maps |= flag(1 << index, map.is_some());
            nearest_maps |= flag(1 << index, is_nearest);
        }
        Self {
            placement: DMat4::from(placing.transform).as_mat4(),
            occlusion_channel: channel(&material.occlusion),
            roughness_channel: channel(&material.roughness_map),
            metal_channel: channel(&material.metal_map),
            alpha_channel: channel(&material.alpha.map),
            orm_low: orm_at(0.0),
            normal_strength: material.normal.as_ref().map_or(1.0, |map| map.strength),
            orm_high: orm_at(1.0),
            cutoff: cutoff(material.alpha.mode),
            scatter: placing.scatter.extend(0.0),
            layer: part.layer as f32,
            flags,
            maps,
            nearest_maps,
        }
    }
}

/// The least alpha that hides all that is behind.
pub(super) fn cutoff(mode: AlphaMode) -> f32 {
    match mode {
        AlphaMode::Opaque => 0.0,
        AlphaMode::Mask { cutoff } => cutoff,
        AlphaMode::Blend => SOLID_ALPHA,
    }
}

/// Whether its alpha map is the colour texture's own alpha, laid on in the same way.
fn has_alpha_in_albedo(material: &SurfaceMaterial) -> bool {
    let own_alpha = material.albedo.clone().map(|albedo| Map {
        channel: ALPHA_CHANNEL,
        ..albedo
    });
    own_alpha.is_some() && own_alpha == material.alpha.map
}

/// The maps that the shader samples.
fn bound_maps(material: &SurfaceMaterial) -> [Option<&Map>; MAP_COUNT] {
    let mut maps = maps_of(material);
    if has_alpha_in_albedo(material) {
        let [.., alpha_map] = &mut maps;
        *alpha_map = None;
    }
    maps
}

/// What an image's texels stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Content {
    Color,
    /// It is premultiplied, so that filtering leaves no fringe.
    ColorAndAlpha,
    Values,
}

/// An image on the adapter.
struct Image {
    /// While this is kept, no other image can have its address.
    _source: Option<Texture>,
    view: wgpu::TextureView,
}

/// The images of all the props, each sent once however many maps use it.
#[derive(Default)]
pub(super) struct ImageCache {
    by_address: FxHashMap<(Option<usize>, Content), Arc<Image>>,
}

impl ImageCache {
    /// With no texture, it is one white texel.
    fn get(&mut self, texture: Option<&Texture>, content: Content, gpu: &Gpu) -> Arc<Image> {
        let address = texture.map(|texture| Arc::as_ptr(&texture.0).addr());
        let upload = || {
            let view = match content {
                Content::Color => images::upload_map(gpu, texture, Encoding::Srgb),
                Content::ColorAndAlpha => {
                    let premultiplied = texture.map(Texture::premultiplied);
                    images::upload_map(gpu, premultiplied.as_ref(), Encoding::Srgb)
                }
                Content::Values => images::upload_map(gpu, texture, Encoding::Linear),
            };
            Arc::new(Image {
                _source: texture.cloned(),
                view,
            })
        };
        let entry = self.by_address.entry((address, content));
        entry.or_insert_with(upload).clone()
    }

    /// Frees the images that no material has.
    pub fn drop_unused(&mut self) {
        self.by_address
            .retain(|_, image| Arc::strong_count(image) > 1);
    }
}

/// A material's bind group.
pub(super) struct MaterialBindings {
    /// These keep their places in the cache.
    _images: Vec<Arc<Image>>,
    uniform: wgpu::Buffer,
    pub group: wgpu::BindGroup,
}

impl MaterialBindings {
    pub fn new(
        material: &SurfaceMaterial,
        cache: &mut ImageCache,
        layout: &wgpu::BindGroupLayout,
        gpu: &Gpu,
    ) -> Self {
        let mut contents = [Content::Values; MAP_COUNT];
        contents[0] = if has_alpha_in_albedo(material) {
            Content::ColorAndAlpha
        } else {
            Content::Color
        };
        let mut images = Vec::new();
        let mut samplers = Vec::new();
        for (map, content) in bound_maps(material).into_iter().zip(contents) {
            images.push(cache.get(map.map(|map| &map.texture), content, gpu));
            let wrap = map.map_or([Wrap::Repeat; 2], |map| map.wrap);
            let filter = map.map_or(Filter::Linear, |map| map.filter);
            samplers.push(images::map_sampler(gpu, wrap, filter));
        }

        let uniform = gpu.buffer(size_of::<MaterialUniform>(), wgpu::BufferUsages::UNIFORM);
        let mut resources = vec![uniform.as_entire_binding()];
        for (image, sampler) in images.iter().zip(&samplers) {
            resources.extend([TextureView(&image.view), Sampler(sampler)]);
        }
        let group = gpu.bind(layout, &resources);
        Self {
            _images: images,
            uniform,
            group,
        }
    }

    /// Sends the plain values, of which the placement may change in any frame.
    pub fn write(&self, placing: Placing, part: &Part, gpu: &Gpu) {
        gpu.write(&self.uniform, &[MaterialUniform::new(placing, part)]);
    }
}
