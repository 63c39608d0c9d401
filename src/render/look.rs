//! A look on the adapter: its values and its textures.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3};
use wgpu::BindingResource::{Sampler, TextureView};

use super::gpu::Gpu;
use super::images;
use super::pipelines::Pipelines;
use crate::scene::Style;
use crate::skin::DepthGrid;
use crate::surface::Encoding;
use crate::{Interior, Layer, Look, Texture};

/// `Layer` and `Look` in look.wgsl.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct LayerUniform {
    color: [f32; 3],
    bottom: f32,
    vein_color: [f32; 4],
    grain: [f32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LookUniform {
    placement: Mat4,
    center: Vec3,
    roughness: f32,
    extent: Vec3,
    wetness: f32,
    layer_count: u32,
    seeds: f32,
    deepest: f32,
    flags: u32,
    layers: [LayerUniform; Interior::MAX_LAYERS],
}

impl LookUniform {
    fn new(look: &Look, grid: &DepthGrid, placement: Mat4, style: Style) -> Self {
        let interior = &look.interior;
        let fallback = [Layer::new(1.0, [0.5; 3])];
        let given = if interior.layers.is_empty() {
            &fallback[..]
        } else {
            &interior.layers
        };
        let (mut layers, mut bottom) = ([LayerUniform::default(); Interior::MAX_LAYERS], 0.0);
        for (uniform, layer) in layers.iter_mut().zip(given) {
            bottom += layer.thickness;
            let [vein_color, grain] =
                [layer.vein_color, layer.grain].map(|xyz| Vec3::from(xyz).extend(0.0).into());
            *uniform = LayerUniform {
                color: layer.color,
                bottom,
                vein_color,
                grain,
            };
        }
        let flags = [
            look.normal_map_in_use().is_some(),
            look.orm_map.is_some(),
            style == Style::Wired,
            look.overlay.is_some(),
        ];
        Self {
            placement,
            center: grid.center().as_vec3(),
            roughness: look.roughness,
            extent: grid.nodes.as_vec3() * grid.cell as f32,
            wetness: interior.wetness,
            layer_count: given.len().min(layers.len()) as u32,
            seeds: interior.seeds,
            deepest: grid.deepest,
            flags: (0..)
                .zip(flags)
                .map(|(bit, is_set)| u32::from(is_set) << bit)
                .sum(),
            layers,
        }
    }
}

/// What changes only with the textures or the uncut mesh.
pub(super) struct Bindings {
    maps: [Option<Texture>; 3],
    grid: Arc<DepthGrid>,
    uniform: wgpu::Buffer,
    pub group: wgpu::BindGroup,
}

impl Bindings {
    /// The earlier ones, if they still fit.
    pub fn of(
        earlier: Option<Self>,
        look: &Look,
        grid: &Arc<DepthGrid>,
        gpu: &Gpu,
        pipelines: &Pipelines,
    ) -> Self {
        let maps = [&look.albedo, &look.normal_map, &look.orm_map].map(Option::clone);
        if let Some(earlier) =
            earlier.filter(|earlier| earlier.maps == maps && Arc::ptr_eq(&earlier.grid, grid))
        {
            return earlier;
        }
        let uniform = gpu.buffer(size_of::<LookUniform>(), wgpu::BufferUsages::UNIFORM);
        let resources = [
            uniform.as_entire_binding(),
            TextureView(&images::upload_map(gpu, maps[0].as_ref(), Encoding::Srgb)),
            Sampler(&pipelines.albedo_sampler),
            TextureView(&images::upload_depths(gpu, grid)),
            Sampler(&pipelines.grid_sampler),
            TextureView(&images::upload_map(gpu, maps[1].as_ref(), Encoding::Linear)),
            TextureView(&images::upload_map(gpu, maps[2].as_ref(), Encoding::Linear)),
        ];
        let group = gpu.bind(&pipelines.look_layout, &resources);
        Self {
            maps,
            grid: grid.clone(),
            uniform,
            group,
        }
    }

    pub fn write(&self, look: &Look, placement: Mat4, style: Style, gpu: &Gpu) {
        let values = LookUniform::new(look, &self.grid, placement, style);
        gpu.queue
            .write_buffer(&self.uniform, 0, bytemuck::bytes_of(&values));
    }
}
