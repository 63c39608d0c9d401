//! Making render pipelines from the drawing shaders, and the layouts of what they bind.

use wgpu::{
    BindingType, CompareFunction, SamplerBindingType, TextureSampleType, TextureViewDimension,
    VertexFormat,
};

use super::gpu::{COLOR, DEPTH, Gpu, LINEAR_COLOR};

/// The index of the bind group that holds the camera and the lights.
pub(super) const FRAME_GROUP: u32 = 0;
/// That of the maps of light and shade.
pub(super) const LIGHT_GROUP: u32 = 1;
/// That of what is being drawn: a look, a material, or the floor's map.
pub(super) const OBJECT_GROUP: u32 = 2;

pub(super) const UNIFORM: BindingType = BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};
pub(super) const IMAGE: BindingType = texture(FILTERABLE, TextureViewDimension::D2);
pub(super) const GRID: BindingType = texture(FILTERABLE, TextureViewDimension::D3);
pub(super) const DEPTH_MAP: BindingType =
    texture(TextureSampleType::Depth, TextureViewDimension::D2);
pub(super) const CUBE: BindingType = texture(FILTERABLE, TextureViewDimension::Cube);
/// A map of depths that is read, which OpenGL cannot do to one that is bound for comparing.
pub(super) const DEPTH_VALUES: BindingType = texture(
    TextureSampleType::Float { filterable: false },
    TextureViewDimension::D2,
);
pub(super) const FILTER: BindingType = BindingType::Sampler(SamplerBindingType::Filtering);
pub(super) const COMPARISON: BindingType = BindingType::Sampler(SamplerBindingType::Comparison);

const FILTERABLE: TextureSampleType = TextureSampleType::Float { filterable: true };

const fn texture(
    sample_type: TextureSampleType,
    view_dimension: TextureViewDimension,
) -> BindingType {
    BindingType::Texture {
        sample_type,
        view_dimension,
        multisampled: false,
    }
}

pub(super) const fn attribute(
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

/// A layout with these bindings in order. Vertex stages see only its buffers.
pub(super) fn layout(device: &wgpu::Device, bindings: &[BindingType]) -> wgpu::BindGroupLayout {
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
pub(super) enum Input {
    /// A buffer of vertices with this layout, through the vertex stage of this name.
    Vertices(&'static wgpu::VertexBufferLayout<'static>, &'static str),
    /// One triangle that covers the target.
    FullScreen,
}

/// What a pipeline draws into, with the name of the fragment stage that does it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Output {
    /// A shadow map, which needs no fragment stage.
    Depth,
    /// A shadow map, less the fragments that are discarded.
    CutOutDepth(&'static str),
    /// A colour map, with no depth test.
    Map(&'static str),
    /// The same, blended over what is there.
    OverMap(&'static str),
    Picture(&'static str),
    /// The picture, but blended over what is there, and leaving its depth alone.
    Blended(&'static str),
    /// As `Blended`, but into the layer of translucent parts, in linear light.
    Translucent(&'static str),
}

impl Output {
    fn fragment_stage(self) -> Option<&'static str> {
        match self {
            Self::Depth => None,
            Self::CutOutDepth(name)
            | Self::Map(name)
            | Self::OverMap(name)
            | Self::Picture(name)
            | Self::Blended(name)
            | Self::Translucent(name) => Some(name),
        }
    }

    fn depth_test(self) -> Option<wgpu::DepthStencilState> {
        let compare = match self {
            Self::Depth | Self::CutOutDepth(_) => CompareFunction::Less,
            Self::Map(_) | Self::OverMap(_) => return None,
            // The picture's depth is reversed.
            Self::Picture(_) | Self::Blended(_) | Self::Translucent(_) => {
                CompareFunction::GreaterEqual
            }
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
        let blends = matches!(
            self,
            Self::OverMap(_) | Self::Blended(_) | Self::Translucent(_)
        );
        blends.then_some(wgpu::BlendState::ALPHA_BLENDING)
    }

    fn color_target(self) -> Option<wgpu::ColorTargetState> {
        let format = match self {
            Self::Depth | Self::CutOutDepth(_) => return None,
            Self::Map(_) | Self::OverMap(_) | Self::Picture(_) | Self::Blended(_) => COLOR,
            Self::Translucent(_) => LINEAR_COLOR,
        };
        Some(wgpu::ColorTargetState {
            blend: self.blend(),
            ..format.into()
        })
    }

    fn samples(self, gpu: &Gpu) -> u32 {
        match self {
            Self::Depth | Self::CutOutDepth(_) | Self::Map(_) | Self::OverMap(_) => 1,
            Self::Picture(_) | Self::Blended(_) | Self::Translucent(_) => gpu.samples,
        }
    }
}

/// Some drawing shaders, compiled as one module.
pub(super) struct Shaders {
    gpu: Gpu,
    module: wgpu::ShaderModule,
}

impl Shaders {
    pub fn new(gpu: &Gpu, source: &str) -> Self {
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        };
        Self {
            gpu: gpu.clone(),
            module: gpu.device.create_shader_module(descriptor),
        }
    }

    pub fn pipeline(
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
            Input::Vertices(_, name) => name,
            Input::FullScreen => "cover",
        };
        let buffers: &[_] = match input {
            Input::Vertices(layout, _) => &[Some(layout.clone())],
            Input::FullScreen => &[],
        };
        let targets = Vec::from_iter(output.color_target().map(Some));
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
                count: output.samples(&self.gpu),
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
