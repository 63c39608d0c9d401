//! Copying a finished picture into a texture of the caller's.
//!
//! The copy costs one cheap pass. In return the other pipelines serve one format, and translucent
//! props blend the same way whatever the caller's is.

use rustc_hash::FxHashMap;
use wgpu::TextureFormat;

use super::gpu::Gpu;
use super::target::begin_pass;
use crate::error::{Result, ensure};

/// The formats that are given sRGB-encoded values.
const ENCODED_FORMATS: [TextureFormat; 3] = [
    TextureFormat::Rgba8Unorm,
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgb10a2Unorm,
];
/// The formats that are given linear values. The adapter encodes those of an sRGB format itself.
const LINEAR_FORMATS: [TextureFormat; 3] = [
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgba16Float,
];

const SHADER: &str = concat!(
    include_str!("../../shaders/screen.wgsl"),
    include_str!("../../shaders/output.wgsl"),
);

/// Refuses a texture that cannot be drawn into through a view of this format.
pub(super) fn check(texture: &wgpu::Texture, format: TextureFormat) -> Result<()> {
    ensure!(
        ENCODED_FORMATS.contains(&format) || LINEAR_FORMATS.contains(&format),
        "cannot draw into the format {format:?}; use one of {:?}",
        [ENCODED_FORMATS, LINEAR_FORMATS].as_flattened()
    );
    ensure!(
        format.remove_srgb_suffix() == texture.format().remove_srgb_suffix(),
        "a texture of the format {:?} has no view of the format {format:?}",
        texture.format()
    );
    ensure!(
        texture
            .usage()
            .contains(wgpu::TextureUsages::RENDER_ATTACHMENT),
        "a texture to draw into needs the usage RENDER_ATTACHMENT"
    );
    ensure!(
        texture.dimension() == wgpu::TextureDimension::D2,
        "a texture to draw into must be 2D"
    );
    ensure!(
        texture.sample_count() == 1,
        "a texture to draw into must have one sample a pixel"
    );
    // A view does not tell which level it is of, so its size would not be known.
    ensure!(
        texture.mip_level_count() == 1,
        "a texture to draw into must have one mip level"
    );
    Ok(())
}

/// What happens to a picture as it is copied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Conversion {
    pub format: TextureFormat,
    /// Whether the picture was drawn at twice the size.
    pub halves: bool,
}

/// The pipelines that copy, each made when it is first needed.
#[derive(Default)]
pub(super) struct Output {
    pipelines: FxHashMap<Conversion, wgpu::RenderPipeline>,
}

impl Output {
    /// Submits a pass that fills `view` from `picture`.
    pub fn copy(
        &mut self,
        gpu: &Gpu,
        picture: &wgpu::TextureView,
        view: &wgpu::TextureView,
        conversion: Conversion,
    ) {
        let pipeline = self
            .pipelines
            .entry(conversion)
            .or_insert_with(|| conversion.pipeline(&gpu.device));
        let group = gpu.bind(
            &pipeline.get_bind_group_layout(0),
            &[wgpu::BindingResource::TextureView(picture)],
        );
        let mut encoder = gpu.encoder();
        let mut pass = begin_pass(&mut encoder, view, None, None);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}

impl Conversion {
    /// The entry point of output.wgsl that does it.
    fn fragment_stage(self) -> &'static str {
        match (self.halves, LINEAR_FORMATS.contains(&self.format)) {
            (false, false) => "copy_encoded",
            (false, true) => "copy_linear",
            (true, false) => "halve_encoded",
            (true, true) => "halve_linear",
        }
    }

    fn pipeline(self, device: &wgpu::Device) -> wgpu::RenderPipeline {
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(SHADER.into()),
        });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.fragment_stage()),
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some("cover"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(self.fragment_stage()),
                compilation_options: Default::default(),
                targets: &[Some(self.format.into())],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
