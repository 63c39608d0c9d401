//! Everything on the adapter that is made once: shaders, layouts, samplers and shadow maps.

use std::mem::offset_of;
use std::sync::OnceLock;

use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{
    BindingType, CompareFunction, FilterMode, SamplerBindingType, TextureSampleType,
    TextureViewDimension, VertexFormat,
};

use super::frame::FrameUniform;
use super::gpu::{Gpu, texture};
use super::rings::RingPipelines;
use super::target::{COLOR, DEPTH, cleared_depth};
use crate::Vertex;

pub(super) const SUN_MAP_SIZE: u32 = 1024;
/// Coarse on purpose: its filtering is most of the blur.
const UNDERSIDE_MAP_SIZE: u32 = 48;
const FLOOR_MAP_SIZE: u32 = 224;

const SHADERS: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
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
    pub frame_buffer: wgpu::Buffer,
    pub frame: wgpu::BindGroup,
    pub shadows: [Shadow; 2],
    pub shadow_maps: wgpu::BindGroup,
    pub look_layout: wgpu::BindGroupLayout,
    pub albedo_sampler: wgpu::Sampler,
    pub grid_sampler: wgpu::Sampler,
    pub skin: wgpu::RenderPipeline,
    pub exposed: wgpu::RenderPipeline,
    pub ghost: wgpu::RenderPipeline,
    pub floor_shade: wgpu::RenderPipeline,
    pub floor_map: wgpu::TextureView,
    pub floor: wgpu::BindGroup,
    pub backdrop: wgpu::RenderPipeline,
    /// Made when a ring first needs them.
    pub rings: OnceLock<RingPipelines>,
}

pub(super) struct Shadow {
    pipeline: wgpu::RenderPipeline,
    map: wgpu::TextureView,
}

impl Shadow {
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
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let image = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let filtered = |dimension| image(TextureSampleType::Float { filterable: true }, dimension);
        let (depth_map, filter) = (
            image(TextureSampleType::Depth, TextureViewDimension::D2),
            BindingType::Sampler(SamplerBindingType::Filtering),
        );
        let frame_layout = layout(device, &[uniform]);
        let shadow_layout = layout(
            device,
            &[
                depth_map,
                depth_map,
                BindingType::Sampler(SamplerBindingType::Comparison),
            ],
        );
        let (flat, solid) = (
            filtered(TextureViewDimension::D2),
            filtered(TextureViewDimension::D3),
        );
        let look_layout = layout(device, &[uniform, flat, filter, solid, filter, flat, flat]);
        let floor_layout = layout(device, &[flat, filter]);

        let source = wgpu::ShaderSource::Wgsl(SHADERS.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source,
        });
        let groups = [
            Some(&frame_layout),
            Some(&shadow_layout),
            Some(&look_layout),
        ];
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let map = |size, format| {
            device
                .create_texture(&texture([size; 2], format, usage))
                .create_view(&Default::default())
        };
        let floor_map = map(FLOOR_MAP_SIZE, COLOR);
        let shadow = |vertex, size| {
            let map = map(size, DEPTH);
            Shadow {
                pipeline: pipeline(
                    gpu,
                    &module,
                    &[groups[0], None, groups[2]],
                    vertex,
                    &[Some(VERTICES)],
                    Output::Depth,
                ),
                map,
            }
        };
        let shadows = [
            shadow("from_sun", SUN_MAP_SIZE),
            shadow("from_floor", UNDERSIDE_MAP_SIZE),
        ];

        let linear = wgpu::SamplerDescriptor {
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..Default::default()
        };
        let comparing = device.create_sampler(&wgpu::SamplerDescriptor {
            compare: Some(CompareFunction::LessEqual),
            ..linear
        });
        let frame_buffer = gpu.buffer(size_of::<FrameUniform>(), wgpu::BufferUsages::UNIFORM);
        Self {
            frame: gpu.bind(&frame_layout, &[frame_buffer.as_entire_binding()]),
            frame_buffer,
            floor: gpu.bind(
                &floor_layout,
                &[
                    TextureView(&floor_map),
                    Sampler(&device.create_sampler(&linear)),
                ],
            ),
            shadow_maps: gpu.bind(
                &shadow_layout,
                &[
                    TextureView(&shadows[0].map),
                    TextureView(&shadows[1].map),
                    Sampler(&comparing),
                ],
            ),
            shadows,
            albedo_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                address_mode_v: wgpu::AddressMode::Repeat,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                anisotropy_clamp: gpu.anisotropy,
                ..linear
            }),
            grid_sampler: device.create_sampler(&linear),
            skin: pipeline(
                gpu,
                &module,
                &groups,
                "corner",
                &[Some(VERTICES)],
                Output::Picture("skin"),
            ),
            exposed: pipeline(
                gpu,
                &module,
                &groups,
                "corner",
                &[Some(VERTICES)],
                Output::Picture("exposed"),
            ),
            ghost: pipeline(
                gpu,
                &module,
                &groups,
                "corner",
                &[Some(VERTICES)],
                Output::Overlay("ghost"),
            ),
            backdrop: pipeline(
                gpu,
                &module,
                &[groups[0], groups[1], Some(&floor_layout)],
                "cover",
                &[],
                Output::Picture("backdrop"),
            ),
            floor_shade: pipeline(
                gpu,
                &module,
                &groups[..2],
                "cover",
                &[],
                Output::Map("floor_shade"),
            ),
            floor_map,
            rings: OnceLock::new(),
            look_layout,
        }
    }
}

fn layout(device: &wgpu::Device, bindings: &[BindingType]) -> wgpu::BindGroupLayout {
    let entry = |(&ty, binding)| {
        let in_vertices = matches!(ty, BindingType::Buffer { .. });
        let visibility = if in_vertices {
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

/// What a pipeline draws into, with the fragment stage that does it.
enum Output {
    Depth,
    Map(&'static str),
    Picture(&'static str),
    /// Blended over the picture.
    Overlay(&'static str),
}

fn pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    groups: &[Option<&wgpu::BindGroupLayout>],
    vertex: &str,
    buffers: &[Option<wgpu::VertexBufferLayout>],
    output: Output,
) -> wgpu::RenderPipeline {
    let layout = wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: groups,
        ..Default::default()
    };
    let (fragment, compare, count) = match output {
        Output::Depth => (None, Some(CompareFunction::Less), 1),
        Output::Map(fragment) => (Some(fragment), None, 1),
        Output::Picture(fragment) | Output::Overlay(fragment) => (
            Some(fragment),
            Some(CompareFunction::GreaterEqual),
            gpu.samples,
        ),
    };
    let blend = matches!(output, Output::Overlay(_)).then_some(wgpu::BlendState::ALPHA_BLENDING);
    let targets = [Some(wgpu::ColorTargetState {
        blend,
        ..COLOR.into()
    })];
    gpu.device
        .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: fragment.or(Some(vertex)),
            layout: Some(&gpu.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers,
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: compare.map(|compare| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(blend.is_none()),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count,
                ..Default::default()
            },
            fragment: fragment.map(|name| wgpu::FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
}
