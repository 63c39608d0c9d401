//! The compute pipelines that run surface rings. They are made once, and shared by every skin.

use wgpu::BufferBindingType;

use super::failures::catch_errors;
use super::gpu::Gpu;
use crate::skin::Vertex;

/// The workgroup size that the shaders declare.
pub(super) const WORKGROUP_SIZE: usize = 64;

const UNIFORM: BufferBindingType = BufferBindingType::Uniform;
const READ: BufferBindingType = BufferBindingType::Storage { read_only: true };
const WRITE: BufferBindingType = BufferBindingType::Storage { read_only: false };

/// The bindings of ring.wgsl.
const PATCH_BINDINGS: [BufferBindingType; 8] = [
    UNIFORM, // The settings.
    READ,    // The nodes.
    READ,    // The links.
    READ,    // The poses.
    WRITE,   // The skin's points.
    WRITE,   // The nodes' places before any pass.
    READ,    // Their places now.
    WRITE,   // Their places after this pass.
];
/// The bindings of emit.wgsl.
const EMIT_BINDINGS: [BufferBindingType; 6] = [
    UNIFORM, // The origin.
    READ,    // The wedges.
    READ,    // The members of their groups.
    READ,    // The skin's points.
    WRITE,   // The vertices.
    READ,    // The wedges' frames.
];

/// The entry points of ring.wgsl, in the order of [`Pass`](crate::ring::Pass).
const PASS_NAMES: [&str; 7] = [
    "tighten",
    "bulge",
    "spread",
    "even_out",
    "smooth_in",
    "smooth_out",
    "preserve",
];

pub(super) struct RingPipelines {
    pub patch_layout: wgpu::BindGroupLayout,
    pub emit_layout: wgpu::BindGroupLayout,
    /// Copies a patch's nodes from the skin's points.
    pub load: wgpu::ComputePipeline,
    /// In the order of [`PASS_NAMES`].
    pub passes: [wgpu::ComputePipeline; PASS_NAMES.len()],
    /// Measures each slice, for the radial pass.
    pub mean_radius: wgpu::ComputePipeline,
    /// Copies a patch's nodes back to the skin's points.
    pub store: wgpu::ComputePipeline,
    /// Makes the vertices' positions, normals and tangents from the points.
    pub emit: wgpu::ComputePipeline,
}

impl RingPipelines {
    /// The most vertices that the adapter can deform, which is none if it has no compute shaders.
    pub fn capacity(gpu: &Gpu) -> usize {
        if !can_compute(gpu) {
            return 0;
        }
        let limits = gpu.device.limits();
        // The whole vertex buffer is bound, so allow for the room that it has to grow.
        let by_size = limits.max_storage_buffer_binding_size as usize / (2 * size_of::<Vertex>());
        let by_threads = limits.max_compute_workgroups_per_dimension as usize * WORKGROUP_SIZE;
        by_size.min(by_threads)
    }

    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let ring = Shader::new(
            device,
            include_str!("../../shaders/ring.wgsl"),
            &PATCH_BINDINGS,
        );
        let emit = Shader::new(
            device,
            include_str!("../../shaders/emit.wgsl"),
            &EMIT_BINDINGS,
        );
        Self {
            load: ring.pipeline(device, "load"),
            passes: PASS_NAMES.map(|name| ring.pipeline(device, name)),
            mean_radius: ring.pipeline(device, "mean_radius"),
            store: ring.pipeline(device, "store"),
            emit: emit.pipeline(device, "emit"),
            patch_layout: ring.group_layout,
            emit_layout: emit.group_layout,
        }
    }
}

/// Whether the device takes a compute pipeline with the rings' bindings and workgroup size.
fn can_compute(gpu: &Gpu) -> bool {
    let source = format!("@compute @workgroup_size({WORKGROUP_SIZE}) fn idle() {{}}");
    let attempt = catch_errors(&gpu.device, || {
        Ok(Shader::new(&gpu.device, &source, &PATCH_BINDINGS).pipeline(&gpu.device, "idle"))
    });
    attempt.is_ok()
}

/// A compute shader whose entry points share one group of buffers.
struct Shader {
    module: wgpu::ShaderModule,
    group_layout: wgpu::BindGroupLayout,
    pipeline_layout: wgpu::PipelineLayout,
}

impl Shader {
    fn new(device: &wgpu::Device, source: &str, bindings: &[BufferBindingType]) -> Self {
        let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = bindings.iter().zip(0..).map(entry).collect();
        let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group_layout)],
            ..Default::default()
        });
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        Self {
            module,
            group_layout,
            pipeline_layout,
        }
    }

    fn pipeline(&self, device: &wgpu::Device, entry_point: &str) -> wgpu::ComputePipeline {
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&self.pipeline_layout),
            module: &self.module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        })
    }
}
