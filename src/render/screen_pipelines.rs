//! The pipelines that work on a whole picture, or on its depths. Each is made when it is first used.

use rustc_hash::FxHashMap;
use wgpu::BindingResource::{Sampler, TextureView};

use super::gpu::Gpu;
use super::pipelines::Pipelines;
use super::shaders::{DEPTH_VALUES, FILTER, FRAME_GROUP, IMAGE, Input, Output, Shaders, layout};

const SHADERS: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
    include_str!("../../shaders/screen.wgsl"),
    include_str!("../../shaders/occlusion.wgsl"),
    include_str!("../../shaders/touch_up.wgsl"),
);

/// A pass, with what it reads.
pub(super) enum Effect<'a> {
    Occlusion {
        depths: &'a wgpu::TextureView,
    },
    SmoothOcclusion {
        depths: &'a wgpu::TextureView,
        noisy: &'a wgpu::TextureView,
    },
    SmoothEdges {
        picture: &'a wgpu::TextureView,
    },
    Outline {
        depths: &'a wgpu::TextureView,
    },
}

pub(super) struct ScreenPipelines {
    gpu: Gpu,
    shaders: Shaders,
    depths_layout: wgpu::BindGroupLayout,
    image_layout: wgpu::BindGroupLayout,
    made: FxHashMap<Output, wgpu::RenderPipeline>,
}

impl ScreenPipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            shaders: Shaders::new(gpu, SHADERS),
            depths_layout: layout(&gpu.device, &[DEPTH_VALUES]),
            image_layout: layout(&gpu.device, &[IMAGE, FILTER]),
            made: FxHashMap::default(),
        }
    }

    /// Covers the pass's target. Any depths are in bind group 1, and any image in group 2.
    pub fn draw(&mut self, mut pass: wgpu::RenderPass, effect: Effect, pipelines: &Pipelines) {
        let (output, depths, image) = match effect {
            Effect::Occlusion { depths } => (Output::Map("occlusion"), Some(depths), None),
            Effect::SmoothOcclusion { depths, noisy } => {
                (Output::Map("smoothed_occlusion"), Some(depths), Some(noisy))
            }
            Effect::SmoothEdges { picture } => (Output::Map("smooth_edges"), None, Some(picture)),
            Effect::Outline { depths } => (Output::OverMap("outline"), Some(depths), None),
        };
        let pipeline = self.made.entry(output).or_insert_with(|| {
            let groups = [
                Some(&pipelines.layouts.frame),
                depths.map(|_| &self.depths_layout),
                image.map(|_| &self.image_layout),
            ];
            self.shaders.pipeline(&groups, Input::FullScreen, output)
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(FRAME_GROUP, &pipelines.frame, &[]);
        if let Some(depths) = depths {
            let group = self.gpu.bind(&self.depths_layout, &[TextureView(depths)]);
            pass.set_bind_group(1, &group, &[]);
        }
        if let Some(image) = image {
            let resources = [TextureView(image), Sampler(&pipelines.samplers.clamped)];
            pass.set_bind_group(2, &self.gpu.bind(&self.image_layout, &resources), &[]);
        }
        pass.draw(0..3, 0..1);
    }
}
