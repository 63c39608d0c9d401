//! Everything on the adapter that is made once: the shadow maps, and the pipelines that draw bodies
//! and the floor.

use std::mem::offset_of;
use std::sync::OnceLock;

use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{CompareFunction, FilterMode, VertexFormat};

use super::frame::{FrameUniform, SUN_MAP_SIZE};
use super::gpu::{COLOR, DEPTH, Gpu, texture};
use super::ring_pipelines::RingPipelines;
use super::shaders::{
    COMPARISON, CUBE, DEPTH_MAP, DEPTH_VALUES, FILTER, GRID, IMAGE, Input, Output, Shaders,
    UNIFORM, attribute, layout,
};
use crate::skin::Vertex;

/// The side of the map of undersides, in texels. It is coarse because its filtering is most of the blur.
const UNDERSIDE_MAP_SIZE: u32 = 48;
/// The side of the map of shade on the floor, in texels. The shade is soft, so few are enough.
const FLOOR_MAP_SIZE: u32 = 224;

const SHADERS: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
    include_str!("../../shaders/screen.wgsl"),
    include_str!("../../shaders/look.wgsl"),
    include_str!("../../shaders/shadow.wgsl"),
    include_str!("../../shaders/sunlight.wgsl"),
    include_str!("../../shaders/lighting.wgsl"),
    include_str!("../../shaders/backdrop.wgsl"),
    include_str!("../../shaders/interior.wgsl"),
    include_str!("../../shaders/edges.wgsl"),
    include_str!("../../shaders/finish.wgsl"),
    include_str!("../../shaders/skin.wgsl"),
);

const VERTICES: &wgpu::VertexBufferLayout = &wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &[
        attribute(0, VertexFormat::Float32x3, offset_of!(Vertex, position)),
        attribute(1, VertexFormat::Float32x3, offset_of!(Vertex, normal)),
        attribute(2, VertexFormat::Float32x2, offset_of!(Vertex, uv)),
        attribute(3, VertexFormat::Float32x4, offset_of!(Vertex, color)),
        attribute(4, VertexFormat::Float32x3, offset_of!(Vertex, rest)),
        attribute(5, VertexFormat::Float32x4, offset_of!(Vertex, tangent)),
    ],
};

pub(super) struct Pipelines {
    /// Holds a [`FrameUniform`], and is bound by `frame`.
    pub frame_buffer: wgpu::Buffer,
    pub frame: wgpu::BindGroup,
    /// Each draws bodies' depths from a [`Viewpoint`], in that type's order.
    depths: [wgpu::RenderPipeline; 3],
    pub sun_map: wgpu::TextureView,
    pub underside_map: wgpu::TextureView,
    pub layouts: Layouts,
    pub samplers: Samplers,
    /// Draws the outside of a body.
    pub skin: wgpu::RenderPipeline,
    /// Draws the faces that cuts exposed.
    pub exposed: wgpu::RenderPipeline,
    /// Draws `floor_map`, which is bound by `floor`.
    pub floor_shade: wgpu::RenderPipeline,
    pub floor_map: wgpu::TextureView,
    pub floor: wgpu::BindGroup,
    /// Draws the floor and the sky.
    pub backdrop: wgpu::RenderPipeline,
    /// Made when a ring first needs them.
    pub rings: OnceLock<RingPipelines>,
}

/// Where a map of depths is seen from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Viewpoint {
    Sun,
    Floor,
    Eye,
}

impl Viewpoint {
    /// Bodies and props each have a vertex stage of this name.
    pub fn vertex_stage(self) -> &'static str {
        match self {
            Self::Sun => "from_sun",
            Self::Floor => "from_floor",
            Self::Eye => "from_eye",
        }
    }
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let layouts = Layouts::new(device);
        let samplers = Samplers::new(gpu);
        let shaders = Shaders::new(gpu, SHADERS);

        let frame_buffer = gpu.buffer(size_of::<FrameUniform>(), wgpu::BufferUsages::UNIFORM);
        let frame = gpu.bind(&layouts.frame, &[frame_buffer.as_entire_binding()]);

        let depths = [Viewpoint::Sun, Viewpoint::Floor, Viewpoint::Eye].map(|viewpoint| {
            let input = Input::Vertices(VERTICES, viewpoint.vertex_stage());
            shaders.pipeline(&[Some(&layouts.frame)], input, Output::Depth)
        });

        let floor_map = square_map(device, FLOOR_MAP_SIZE, COLOR);
        let floor = gpu.bind(
            &layouts.floor,
            &[TextureView(&floor_map), Sampler(&samplers.clamped)],
        );

        let shade_groups = [&layouts.frame, &layouts.lights].map(Some);
        let backdrop_groups = [&layouts.frame, &layouts.lights, &layouts.floor].map(Some);
        let body_groups = [&layouts.frame, &layouts.lights, &layouts.look].map(Some);
        let for_bodies =
            |output| shaders.pipeline(&body_groups, Input::Vertices(VERTICES, "corner"), output);
        Self {
            skin: for_bodies(Output::Picture("skin")),
            exposed: for_bodies(Output::Picture("exposed")),
            backdrop: shaders.pipeline(
                &backdrop_groups,
                Input::FullScreen,
                Output::Picture("backdrop"),
            ),
            floor_shade: shaders.pipeline(
                &shade_groups,
                Input::FullScreen,
                Output::Map("floor_shade"),
            ),
            frame_buffer,
            frame,
            depths,
            sun_map: square_map(device, SUN_MAP_SIZE, DEPTH),
            underside_map: square_map(device, UNDERSIDE_MAP_SIZE, DEPTH),
            floor_map,
            floor,
            layouts,
            samplers,
            rings: OnceLock::new(),
        }
    }

    pub fn depths_from(&self, viewpoint: Viewpoint) -> &wgpu::RenderPipeline {
        &self.depths[viewpoint as usize]
    }

    /// The bind group of all the maps of light and shade.
    pub fn lights(
        &self,
        gpu: &Gpu,
        sky: &wgpu::TextureView,
        occlusion: &wgpu::TextureView,
    ) -> wgpu::BindGroup {
        let resources = [
            TextureView(&self.sun_map),
            TextureView(&self.underside_map),
            Sampler(&self.samplers.comparing),
            TextureView(&self.sun_map),
            TextureView(sky),
            Sampler(&self.samplers.clamped),
            TextureView(occlusion),
        ];
        gpu.bind(&self.layouts.lights, &resources)
    }
}

/// A texture that one pass draws and a later one reads.
fn square_map(device: &wgpu::Device, size: u32, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    device
        .create_texture(&texture([size; 2], format, usage))
        .create_view(&Default::default())
}

pub(super) struct Samplers {
    pub clamped: wgpu::Sampler,
    /// For shadow maps.
    comparing: wgpu::Sampler,
}

impl Samplers {
    fn new(gpu: &Gpu) -> Self {
        let linear = wgpu::SamplerDescriptor {
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..Default::default()
        };
        Self {
            clamped: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..linear.clone()
            }),
            comparing: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                compare: Some(CompareFunction::LessEqual),
                ..linear
            }),
        }
    }
}

/// The layouts of the bind groups that the shaders declare.
pub(super) struct Layouts {
    pub frame: wgpu::BindGroupLayout,
    pub lights: wgpu::BindGroupLayout,
    pub look: wgpu::BindGroupLayout,
    floor: wgpu::BindGroupLayout,
}

impl Layouts {
    fn new(device: &wgpu::Device) -> Self {
        let look = [UNIFORM, IMAGE, FILTER, GRID, FILTER, IMAGE, IMAGE, FILTER];
        Self {
            frame: layout(device, &[UNIFORM]),
            lights: layout(
                device,
                &[
                    DEPTH_MAP,
                    DEPTH_MAP,
                    COMPARISON,
                    DEPTH_VALUES,
                    CUBE,
                    FILTER,
                    IMAGE,
                ],
            ),
            look: layout(device, &look),
            floor: layout(device, &[IMAGE, FILTER]),
        }
    }
}
