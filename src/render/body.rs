//! One body on the adapter: its vertices, its textures and its look.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::BindingResource::{Sampler, TextureView};

use super::gpu::Gpu;
use super::images;
use super::pipelines::Pipelines;
use crate::skin::DepthGrid;
use crate::surface::Encoding;
use crate::{Interior, Layer, Look, Skin, Texture};

/// `Layer` and `Look` in interior.wgsl.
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
    center: Vec3,
    roughness: f32,
    extent: Vec3,
    wetness: f32,
    layer_count: u32,
    seeds: f32,
    deepest: f32,
    padding: f32,
    layers: [LayerUniform; Interior::MAX_LAYERS],
}

impl LookUniform {
    fn new(look: &Look, grid: &DepthGrid) -> Self {
        let interior = &look.interior;
        let fallback = [Layer::new(1.0, [0.5; 3])];
        let given = if interior.layers.is_empty() { &fallback[..] } else { &interior.layers };
        let (mut layers, mut bottom) = ([LayerUniform::default(); Interior::MAX_LAYERS], 0.0);
        for (uniform, layer) in layers.iter_mut().zip(given) {
            bottom += layer.thickness;
            let [vein_color, grain] = [layer.vein_color, layer.grain].map(|xyz| Vec3::from(xyz).extend(0.0).into());
            *uniform = LayerUniform { color: layer.color, bottom, vein_color, grain };
        }
        Self {
            center: (grid.origin + (grid.nodes - 1).as_dvec3() * grid.cell / 2.0).as_vec3(),
            roughness: look.roughness,
            extent: grid.nodes.as_vec3() * grid.cell as f32,
            wetness: interior.wetness,
            layer_count: given.len().min(layers.len()) as u32,
            seeds: interior.seeds,
            deepest: grid.deepest,
            padding: 0.0,
            layers,
        }
    }
}

/// What changes only with the texture or the uncut mesh.
struct Bindings {
    albedo: Option<Texture>,
    grid: Arc<DepthGrid>,
    look: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl Bindings {
    fn new(albedo: Option<Texture>, grid: Arc<DepthGrid>, gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let look = gpu.buffer(size_of::<LookUniform>(), wgpu::BufferUsages::UNIFORM);
        let resources = [
            look.as_entire_binding(),
            TextureView(&images::upload_map(gpu, albedo.as_ref(), Encoding::Srgb)),
            Sampler(&pipelines.albedo_sampler),
            TextureView(&images::upload_depths(gpu, &grid)),
            Sampler(&pipelines.grid_sampler),
        ];
        let group = gpu.bind(&pipelines.look_layout, &resources);
        Self { albedo, grid, look, group }
    }
}

pub(super) struct BodyBuffers {
    vertices: wgpu::Buffer,
    exposed: Range<u32>,
    bindings: Bindings,
}

impl BodyBuffers {
    /// Keeps what it can of the earlier buffers. `None` if there is nothing to draw.
    pub fn upload(earlier: Option<Self>, skin: &Skin, gpu: &Gpu, pipelines: &Pipelines) -> Option<Self> {
        let bytes: &[u8] = bytemuck::cast_slice(skin.vertices());
        let grid = skin.depth_grid().filter(|_| !bytes.is_empty())?;
        let (vertices, bindings) = earlier.map(|earlier| (earlier.vertices, earlier.bindings)).unzip();
        // With room for the faces of cuts to come.
        let grown = || gpu.buffer(bytes.len() + bytes.len() / 8 * 4, wgpu::BufferUsages::VERTEX);
        let vertices = vertices.filter(|buffer| buffer.size() >= bytes.len() as u64).unwrap_or_else(grown);
        let bindings = bindings
            .filter(|bindings| bindings.albedo == skin.look.albedo && Arc::ptr_eq(&bindings.grid, grid))
            .unwrap_or_else(|| Bindings::new(skin.look.albedo.clone(), grid.clone(), gpu, pipelines));
        gpu.queue.write_buffer(&vertices, 0, bytes);
        gpu.queue.write_buffer(&bindings.look, 0, bytemuck::bytes_of(&LookUniform::new(&skin.look, grid)));
        Some(Self { vertices, exposed: skin.exposed().start as u32..skin.exposed().end as u32, bindings })
    }

    pub fn draw_depth(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.draw(0..self.exposed.end, 0..1);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_bind_group(2, &self.bindings.group, &[]);
        for (pipeline, range) in [(&pipelines.skin, 0..self.exposed.start), (&pipelines.exposed, self.exposed.clone())]
        {
            pass.set_pipeline(pipeline);
            pass.draw(range, 0..1);
        }
    }
}
