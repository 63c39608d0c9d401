//! Everything on the adapter that is made once: shaders, layouts, samplers and shadow maps.

use std::mem::offset_of;
use std::sync::OnceLock;

use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{
    BindingType, CompareFunction, FilterMode, SamplerBindingType, TextureSampleType,
    TextureViewDimension, VertexFormat,
};

use super::frame::{FrameUniform, SUN_MAP_SIZE};
use super::gpu::{Gpu, texture};
use super::ring_pipelines::RingPipelines;
use super::target::{COLOR, DEPTH, cleared_depth};
use crate::skin::Vertex;

/// The index of the bind group that holds the camera and the lights.
pub(super) const FRAME_GROUP: u32 = 0;
/// That of the shadow maps.
pub(super) const SHADOW_GROUP: u32 = 1;
/// That of what is being drawn: a look, or the floor's map.
pub(super) const OBJECT_GROUP: u32 = 2;

/// The side of the map of undersides, in texels. It is coarse because its filtering is most of the blur.
const UNDERSIDE_MAP_SIZE: u32 = 48;
/// The side of the map of shade on the floor, in texels. The shade is soft, so few are enough.
const FLOOR_MAP_SIZE: u32 = 224;

const SHADERS: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
    include_str!("../../shaders/screen.wgsl"),
    include_str!("../../shaders/look.wgsl"),
    include_str!("../../shaders/shadow.wgsl"),
    include_str!("../../shaders/lighting.wgsl"),
    include_str!("../../shaders/backdrop.wgsl"),
    include_str!("../../shaders/interior.wgsl"),
    include_str!("../../shaders/skin.wgsl"),
);

const VERTICES: wgpu::VertexBufferLayout = {
    const fn attribute(
        shader_location: u32,
        format: VertexFormat,
        offset: usize,
    ) -> wgpu::VertexAttribute {
        wgpu::VertexAttribute {
            format,
            offset: offset as u64,
            shader_location,
        }
    }
    wgpu::VertexBufferLayout {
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
    }
};

pub(super) struct Pipelines {
    /// Holds a [`FrameUniform`], and is bound by `frame`.
    pub frame_buffer: wgpu::Buffer,
    pub frame: wgpu::BindGroup,
    /// The sun's and the floor's, whose maps are bound by `shadow_maps`.
    pub shadows: [Shadow; 2],
    pub shadow_maps: wgpu::BindGroup,
    pub look_layout: wgpu::BindGroupLayout,
    pub albedo_sampler: wgpu::Sampler,
    pub grid_sampler: wgpu::Sampler,
    /// Draws the outside of a body or a prop.
    pub skin: wgpu::RenderPipeline,
    /// Draws the faces that cuts exposed.
    pub exposed: wgpu::RenderPipeline,
    /// Draws a translucent prop.
    pub ghost: wgpu::RenderPipeline,
    /// Draws `floor_map`, which is bound by `floor`.
    pub floor_shade: wgpu::RenderPipeline,
    pub floor_map: wgpu::TextureView,
    pub floor: wgpu::BindGroup,
    /// Draws the floor and the sky.
    pub backdrop: wgpu::RenderPipeline,
    /// Made when a ring first needs them.
    pub rings: OnceLock<RingPipelines>,
}

/// A shadow map, and the pipeline that draws it.
pub(super) struct Shadow {
    pipeline: wgpu::RenderPipeline,
    map: wgpu::TextureView,
}

impl Shadow {
    /// Begins a pass that clears the map and draws into it.
    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let depth_stencil_attachment = Some(cleared_depth(&self.map, 1.0));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment,
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass
    }
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let layouts = Layouts::new(device);
        let samplers = Samplers::new(gpu);
        let shaders = Shaders::new(gpu);

        let frame_buffer = gpu.buffer(size_of::<FrameUniform>(), wgpu::BufferUsages::UNIFORM);
        let frame = gpu.bind(&layouts.frame, &[frame_buffer.as_entire_binding()]);

        let shadow_groups = [Some(&layouts.frame), None, Some(&layouts.look)];
        let shadow = |entry_point, size| Shadow {
            pipeline: shaders.pipeline(&shadow_groups, Input::Vertices(entry_point), Output::Depth),
            map: square_map(device, size, DEPTH),
        };
        let sun = shadow("from_sun", SUN_MAP_SIZE);
        let underside = shadow("from_floor", UNDERSIDE_MAP_SIZE);
        let shadow_maps = gpu.bind(
            &layouts.shadows,
            &[
                TextureView(&sun.map),
                TextureView(&underside.map),
                Sampler(&samplers.comparing),
            ],
        );

        let floor_map = square_map(device, FLOOR_MAP_SIZE, COLOR);
        let floor = gpu.bind(
            &layouts.floor,
            &[TextureView(&floor_map), Sampler(&samplers.clamped)],
        );

        let shade_groups = [&layouts.frame, &layouts.shadows].map(Some);
        let backdrop_groups = [&layouts.frame, &layouts.shadows, &layouts.floor].map(Some);
        let body_groups = [&layouts.frame, &layouts.shadows, &layouts.look].map(Some);
        let for_bodies = |output| shaders.pipeline(&body_groups, Input::Vertices("corner"), output);
        Self {
            skin: for_bodies(Output::Picture("skin")),
            exposed: for_bodies(Output::Picture("exposed")),
            ghost: for_bodies(Output::Blended("ghost")),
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
            shadows: [sun, underside],
            shadow_maps,
            floor_map,
            floor,
            look_layout: layouts.look,
            albedo_sampler: samplers.repeating,
            grid_sampler: samplers.clamped,
            rings: OnceLock::new(),
        }
    }
}

/// A texture that one pass draws and a later one reads.
fn square_map(device: &wgpu::Device, size: u32, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
    device
        .create_texture(&texture([size; 2], format, usage))
        .create_view(&Default::default())
}

struct Samplers {
    clamped: wgpu::Sampler,
    /// With mipmaps, for a look's images.
    repeating: wgpu::Sampler,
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
            clamped: gpu.device.create_sampler(&linear),
            repeating: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                address_mode_v: wgpu::AddressMode::Repeat,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                anisotropy_clamp: gpu.anisotropy,
                ..linear
            }),
            comparing: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                compare: Some(CompareFunction::LessEqual),
                ..linear
            }),
        }
    }
}

/// The layouts of the bind groups that the shaders declare.
struct Layouts {
    frame: wgpu::BindGroupLayout,
    shadows: wgpu::BindGroupLayout,
    look: wgpu::BindGroupLayout,
    floor: wgpu::BindGroupLayout,
}

impl Layouts {
    fn new(device: &wgpu::Device) -> Self {
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let filterable = TextureSampleType::Float { filterable: true };
        let image = texture(filterable, TextureViewDimension::D2);
        let grid = texture(filterable, TextureViewDimension::D3);
        let depth_map = texture(TextureSampleType::Depth, TextureViewDimension::D2);
        let filter = BindingType::Sampler(SamplerBindingType::Filtering);
        let comparison = BindingType::Sampler(SamplerBindingType::Comparison);
        Self {
            frame: layout(device, &[uniform]),
            shadows: layout(device, &[depth_map, depth_map, comparison]),
            look: layout(
                device,
                &[uniform, image, filter, grid, filter, image, image],
            ),
            floor: layout(device, &[image, filter]),
        }
    }
}

/// A layout with these bindings in order. Vertex stages see only its buffers.
fn layout(device: &wgpu::Device, bindings: &[BindingType]) -> wgpu::BindGroupLayout {
    let entry = |(&ty, binding)| {
        let is_buffer = matches!(ty, BindingType::Buffer { .. });
        let visibility = if is_buffer {
            wgpu::ShaderStages::VERTEX_FRAGMENT
        } else {
            wgpu::ShaderStages::FRAGMENT
        };
        wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        }
    };
    let entries: Vec<_> = bindings.iter().zip(0..).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

/// What a pipeline draws.
#[derive(Clone, Copy)]
enum Input {
    /// A buffer of [`Vertex`], through the vertex stage of this name.
    Vertices(&'static str),
    /// One triangle that covers the target.
    FullScreen,
}

/// What a pipeline draws into, with the name of the fragment stage that does it.
#[derive(Clone, Copy)]
enum Output {
    /// A shadow map, which needs no fragment stage.
    Depth,
    /// A colour map, with no depth test.
    Map(&'static str),
    Picture(&'static str),
    /// The picture, but blended over what is there, and leaving its depth alone.
    Blended(&'static str),
}

impl Output {
    fn fragment_stage(self) -> Option<&'static str> {
        match self {
            Self::Depth => None,
            Self::Map(name) | Self::Picture(name) | Self::Blended(name) => Some(name),
        }
    }

    fn depth_test(self) -> Option<wgpu::DepthStencilState> {
        let compare = match self {
            Self::Depth => CompareFunction::Less,
            Self::Map(_) => return None,
            // The picture's depth is reversed.
            Self::Picture(_) | Self::Blended(_) => CompareFunction::GreaterEqual,
        };
        Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(self.blend().is_none()),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }

    fn blend(self) -> Option<wgpu::BlendState> {
        matches!(self, Self::Blended(_)).then_some(wgpu::BlendState::ALPHA_BLENDING)
    }

    fn samples(self, gpu: &Gpu) -> u32 {
        match self {
            Self::Depth | Self::Map(_) => 1,
            Self::Picture(_) | Self::Blended(_) => gpu.samples,
        }
    }
}

/// The drawing shaders, compiled as one module.
struct Shaders<'a> {
    gpu: &'a Gpu,
    module: wgpu::ShaderModule,
}

impl<'a> Shaders<'a> {
    fn new(gpu: &'a Gpu) -> Self {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(SHADERS.into()),
        };
        let module = gpu.device.create_shader_module(descriptor);
        Self { gpu, module }
    }

    fn pipeline(
        &self,
        groups: &[Option<&wgpu::BindGroupLayout>],
        input: Input,
        output: Output,
    ) -> wgpu::RenderPipeline {
        let device = &self.gpu.device;
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: groups,
            ..Default::default()
        });
        let vertex_stage = match input {
            Input::Vertices(name) => name,
            Input::FullScreen => "cover",
        };
        let buffers: &[_] = match input {
            Input::Vertices(_) => &[Some(VERTICES)],
            Input::FullScreen => &[],
        };
        let targets = [Some(wgpu::ColorTargetState {
            blend: output.blend(),
            ..COLOR.into()
        })];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: output.fragment_stage().or(Some(vertex_stage)),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(vertex_stage),
                compilation_options: Default::default(),
                buffers,
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: output.depth_test(),
            multisample: wgpu::MultisampleState {
                count: output.samples(self.gpu),
                ..Default::default()
            },
            fragment: output.fragment_stage().map(|name| wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
