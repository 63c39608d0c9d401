//! The pipelines that draw props. Most scenes need few of them, so each is made when it is first used.

use std::mem::offset_of;

use rustc_hash::FxHashMap;
use wgpu::BindingResource::TextureView;
use wgpu::VertexFormat::{Float32x3, Float32x4};

use super::gpu::Gpu;
use super::pipelines::{Layouts, Viewpoint};
use super::shaders::{FILTER, IMAGE, Input, Output, Shaders, UNIFORM, attribute, layout};
use super::target::Layers;
use crate::skin::{MAP_COUNT, PartVertex};

const SHADERS: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
    include_str!("../../shaders/screen.wgsl"),
    include_str!("../../shaders/sunlight.wgsl"),
    include_str!("../../shaders/lighting.wgsl"),
    include_str!("../../shaders/edges.wgsl"),
    include_str!("../../shaders/finish.wgsl"),
    include_str!("../../shaders/material.wgsl"),
    include_str!("../../shaders/prop.wgsl"),
    include_str!("../../shaders/composite.wgsl"),
);

/// The bytes of two UVs, which share an attribute.
const UV_PAIR: usize = size_of::<[[f32; 2]; 2]>();

const VERTICES: &wgpu::VertexBufferLayout = &wgpu::VertexBufferLayout {
    array_stride: size_of::<PartVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &[
        attribute(0, Float32x3, offset_of!(PartVertex, position)),
        attribute(1, Float32x3, offset_of!(PartVertex, normal)),
        attribute(2, Float32x4, offset_of!(PartVertex, tangent)),
        attribute(3, Float32x4, offset_of!(PartVertex, color)),
        attribute(4, Float32x4, offset_of!(PartVertex, uvs)),
        attribute(5, Float32x4, offset_of!(PartVertex, uvs) + UV_PAIR),
        attribute(6, Float32x4, offset_of!(PartVertex, uvs) + 2 * UV_PAIR),
    ],
};

/// What a pipeline draws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Job {
    Opaque,
    /// What hides all that is behind it, of a part that has alpha.
    CutOut,
    /// The rest of a blended part.
    Translucent,
    Ghost,
    Shadow(Viewpoint),
    /// The shadow of a part that has alpha.
    CutOutShadow(Viewpoint),
    /// One picture from its two layers.
    Composite,
}

pub(super) struct PropPipelines {
    pub material_layout: wgpu::BindGroupLayout,
    frame_layout: wgpu::BindGroupLayout,
    lights_layout: wgpu::BindGroupLayout,
    layers_layout: wgpu::BindGroupLayout,
    gpu: Gpu,
    shaders: Shaders,
    made: FxHashMap<Job, wgpu::RenderPipeline>,
}

impl PropPipelines {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let mut material = vec![UNIFORM];
        material.extend([IMAGE, FILTER].repeat(MAP_COUNT));
        Self {
            material_layout: layout(&gpu.device, &material),
            frame_layout: layouts.frame.clone(),
            lights_layout: layouts.lights.clone(),
            layers_layout: layout(&gpu.device, &[IMAGE, IMAGE]),
            gpu: gpu.clone(),
            shaders: Shaders::new(gpu, SHADERS),
            made: FxHashMap::default(),
        }
    }

    /// Gives the pass the pipeline for a job.
    pub fn set(&mut self, pass: &mut wgpu::RenderPass, job: Job) {
        if !self.made.contains_key(&job) {
            self.made.insert(job, self.make(job));
        }
        pass.set_pipeline(&self.made[&job]);
    }

    /// The bind group of [`Job::Composite`].
    pub fn bind_layers(&self, layers: &Layers) -> wgpu::BindGroup {
        let resources = [&layers.behind, &layers.in_front].map(TextureView);
        self.gpu.bind(&self.layers_layout, &resources)
    }

    fn make(&self, job: Job) -> wgpu::RenderPipeline {
        let frame = Some(&self.frame_layout);
        let material = Some(&self.material_layout);
        let for_picture = |output| {
            let groups = [frame, Some(&self.lights_layout), material];
            let input = Input::Vertices(VERTICES, "corner");
            self.shaders.pipeline(&groups, input, output)
        };
        let for_shadow = |viewpoint: Viewpoint, output| {
            let groups = [frame, None, material];
            let input = Input::Vertices(VERTICES, viewpoint.vertex_stage());
            self.shaders.pipeline(&groups, input, output)
        };
        match job {
            Job::Opaque => for_picture(Output::Picture("opaque")),
            Job::CutOut => for_picture(Output::Picture("cut_out")),
            Job::Translucent => for_picture(Output::Translucent("translucent")),
            Job::Ghost => for_picture(Output::Blended("ghost")),
            Job::Shadow(viewpoint) => for_shadow(viewpoint, Output::Depth),
            Job::CutOutShadow(viewpoint) => {
                for_shadow(viewpoint, Output::CutOutDepth("cut_out_shadow"))
            }
            Job::Composite => {
                let groups = [Some(&self.layers_layout)];
                let output = Output::Map("composite");
                self.shaders.pipeline(&groups, Input::FullScreen, output)
            }
        }
    }
}
