//! A look on the adapter: its values and its textures.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use wgpu::BindingResource::{Sampler, TextureView};

use super::gpu::Gpu;
use super::images;
use super::pipelines::Pipelines;
use crate::skin::{DepthGrid, Interior, Look, Skin, Tangents};
use crate::surface::{Encoding, Filter, Texture, Wrap};

/// The bits of `Look::flags` in look.wgsl.
const HAS_NORMAL_MAP: u32 = 1;
const HAS_ORM_MAP: u32 = 2;
const HAS_OVERLAY: u32 = 4;
const IS_NEAREST: u32 = 8;
const IS_MIKKTSPACE: u32 = 16;

/// `Layer` in look.wgsl.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct LayerUniform {
    color: [f32; 3],
    bottom: f32,
    vein_color: [f32; 4],
    grain: [f32; 4],
}

/// `Look` in look.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LookUniform {
    center: Vec3,
    roughness: f32,
    extent: Vec3,
    wetness: f32,
    layer_count: u32,
    seeds: f32,
    deepest: f32,
    flags: u32,
    scatter: Vec4,
    layers: [LayerUniform; Interior::MAX_LAYERS],
}

impl LookUniform {
    fn new(skin: &Skin, grid: &DepthGrid) -> Self {
        let look = &skin.look;
        let interior = &look.interior;
        let drawn = interior.drawn_layers();
        let mut layers = [LayerUniform::default(); Interior::MAX_LAYERS];
        let mut bottom = 0.0;
        for (uniform, layer) in layers.iter_mut().zip(drawn) {
            bottom += layer.thickness;
            *uniform = LayerUniform {
                color: layer.color,
                bottom,
                vein_color: Vec3::from(layer.vein_color).extend(0.0).into(),
                grain: Vec3::from(layer.grain).extend(0.0).into(),
            };
        }
        let flag = |bit: u32, is_set: bool| if is_set { bit } else { 0 };
        let flags = flag(HAS_NORMAL_MAP, look.normal_map_in_use().is_some())
            | flag(HAS_ORM_MAP, look.orm_map.is_some())
            | flag(HAS_OVERLAY, look.overlay.is_some())
            | flag(IS_NEAREST, look.filter == Filter::Nearest)
            | flag(IS_MIKKTSPACE, skin.tangents() == Tangents::MikkTSpace);
        Self {
            center: grid.center().as_vec3(),
            roughness: look.roughness,
            extent: grid.nodes.as_vec3() * grid.cell as f32,
            wetness: interior.wetness,
            layer_count: drawn.len() as u32,
            seeds: interior.seeds,
            deepest: grid.deepest,
            flags,
            scatter: interior.scatter_distances().extend(0.0),
            layers,
        }
    }
}

/// A look's bind group, which is made again only when the textures or the uncut mesh change.
pub(super) struct Bindings {
    /// The albedo, normal and ORM maps that it was made from.
    maps: [Option<Texture>; 3],
    filter: Filter,
    grid: Arc<DepthGrid>,
    uniform: wgpu::Buffer,
    pub group: wgpu::BindGroup,
}

impl Bindings {
    /// The earlier ones if they still fit, or else new ones.
    pub fn of(
        earlier: Option<Self>,
        look: &Look,
        grid: &Arc<DepthGrid>,
        gpu: &Gpu,
        pipelines: &Pipelines,
    ) -> Self {
        let maps = [&look.albedo, &look.normal_map, &look.orm_map].map(Option::clone);
        if let Some(earlier) = earlier
            && earlier.maps == maps
            && earlier.filter == look.filter
            && Arc::ptr_eq(&earlier.grid, grid)
        {
            return earlier;
        }
        let uniform = gpu.buffer(size_of::<LookUniform>(), wgpu::BufferUsages::UNIFORM);
        let [albedo, normal_map, orm_map] = maps.each_ref().map(Option::as_ref);
        let sampler = |filter| images::map_sampler(gpu, [Wrap::Repeat; 2], filter);
        let resources = [
            uniform.as_entire_binding(),
            TextureView(&images::upload_map(gpu, albedo, Encoding::Srgb)),
            Sampler(&sampler(look.filter)),
            TextureView(&images::upload_depths(gpu, grid)),
            Sampler(&pipelines.samplers.clamped),
            TextureView(&images::upload_map(gpu, normal_map, Encoding::Linear)),
            TextureView(&images::upload_map(gpu, orm_map, Encoding::Linear)),
            Sampler(&sampler(Filter::Linear)),
        ];
        let group = gpu.bind(&pipelines.layouts.look, &resources);
        Self {
            maps,
            filter: look.filter,
            grid: grid.clone(),
            uniform,
            group,
        }
    }

    /// Sends the look's plain values, which may change in any frame.
    pub fn write(&self, skin: &Skin, gpu: &Gpu) {
        let values = LookUniform::new(skin, &self.grid);
        gpu.write(&self.uniform, &[values]);
    }
}
