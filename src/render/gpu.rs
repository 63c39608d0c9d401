//! The adapter and its device.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use bytemuck::Pod;
use wgpu::{TextureFormat, TextureFormatFeatureFlags};

use super::failures::{catch_errors, check_not_lost, failure};
use crate::error::Result;

/// The format of a picture. Its values are sRGB-encoded by the shaders.
pub(super) const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
/// A format that blends in linear light.
pub(super) const LINEAR_COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// How often the adapter is asked whether it has finished.
const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// The samples a pixel with MSAA. It is the only count that wgpu allows with no feature.
const MSAA_SAMPLES: u32 = 4;
/// The most that wgpu allows.
const MAX_ANISOTROPY: u16 = 16;

/// The advice for a machine that has no adapter.
pub(crate) const NO_ADAPTER: &str = "Install your GPU's Vulkan driver, or a software one: on Debian and Ubuntu, \
    `apt install mesa-vulkan-drivers libvulkan1`. `tetskin run` needs no adapter unless it has --render";

/// See [`Gpu::check_usable`].
const OLD_GLSL: &str = "this OpenGL driver has compute shaders but not GLSL 4.20, and wgpu draws wrongly on \
    such a one. Use a Vulkan driver, or with Mesa set MESA_EXTENSION_OVERRIDE=-GL_ARB_compute_shader";

/// An open device, and the quality to draw at on it.
#[derive(Clone)]
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Software adapters get neither MSAA nor anisotropic filtering, which they are too slow for.
    pub samples: u32,
    pub anisotropy: u16,
}

impl Gpu {
    /// What an instance of ours goes without. We make no indirect calls, and wgpu validates them with a
    /// compute shader. Where that cannot be compiled, a device fails to open with no useful message.
    pub const UNWANTED_FLAGS: wgpu::InstanceFlags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;

    pub fn new(adapter: &wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let uses_msaa = !is_software && has_msaa(adapter);
        Self {
            device,
            queue,
            samples: if uses_msaa { MSAA_SAMPLES } else { 1 },
            anisotropy: if is_software { 1 } else { MAX_ANISOTROPY },
        }
    }

    /// Opens the best adapter there is, with no display.
    pub fn headless() -> Result<Self> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        descriptor.flags.remove(Self::UNWANTED_FLAGS);
        let instance = wgpu::Instance::new(descriptor);
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|cause| {
            failure(format_args!("there is no graphics adapter. {NO_ADAPTER}")).caused_by(cause)
        })?;
        let request = adapter.request_device(&Self::wishes(&adapter));
        let (device, queue) = pollster::block_on(request).map_err(|cause| {
            failure(format_args!("cannot open the graphics adapter: {cause}")).caused_by(cause)
        })?;
        Self::check_usable(&adapter, &device)?;
        Ok(Self::new(&adapter, device, queue))
    }

    /// Refuses an OpenGL driver that has compute shaders as an extension, and GLSL before 4.20.
    ///
    /// wgpu takes such a driver to have bindings in its shaders, though it writes none for it. So every
    /// texture and uniform gets slot 0, and the picture is wrong with no error. wgpu does not tell
    /// the version of GLSL, but compiles no compute shader for those same versions.
    pub fn check_usable(adapter: &wgpu::Adapter, device: &wgpu::Device) -> Result<()> {
        if adapter.get_info().backend != wgpu::Backend::Gl {
            return Ok(());
        }
        // A device that has no compute shaders at all gives a validation error instead.
        let outer = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let inner = device.push_error_scope(wgpu::ErrorFilter::Internal);
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl("@compute @workgroup_size(1) fn idle() {}".into()),
        });
        let _idle = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let compiler_error = pollster::block_on(inner.pop());
        drop(outer);
        match compiler_error {
            Some(cause) => Err(failure(OLD_GLSL).caused_by(cause)),
            None => Ok(()),
        }
    }

    /// The device to ask for: one with the adapter's full limits, so that large meshes and textures fit.
    pub fn wishes(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// The longest side that a texture can have.
    pub fn max_size(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Turns wgpu's errors during `work`, and the loss of the device, into errors of ours.
    pub fn checked<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        check_not_lost(&self.device)?;
        let result = catch_errors(&self.device, work);
        // A loss comes first, since it is the cause of any other error.
        check_not_lost(&self.device)?;
        result
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Writes items at the start of a buffer, before the next submission runs.
    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, items: &[T]) {
        self.queue
            .write_buffer(buffer, 0, bytemuck::cast_slice(items));
    }

    /// A buffer of zeros, which can be written to as well as used as `usage` says.
    pub fn buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Waits for the adapter, and copies out a buffer that was made to be mapped.
    pub fn read_mapped(&self, buffer: &wgpu::Buffer) -> Result<Vec<u8>> {
        // A failure to map shows as the error of getting the range.
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |_| {
            sender.send(()).ok();
        });
        // `Device::poll` panics if the device is lost while it waits. An empty submission also
        // finishes a mapping that is ready, and never panics.
        loop {
            self.queue.submit([]);
            if mapped.recv_timeout(POLL_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                break;
            }
            check_not_lost(&self.device)?;
        }
        Ok(buffer
            .get_mapped_range(..)
            .map_err(|cause| failure(&cause).caused_by(cause))?
            .to_vec())
    }

    #[cfg(test)]
    pub fn read(&self, source: &wgpu::Buffer) -> Result<Vec<u8>> {
        let copy = self.buffer(source.size() as usize, wgpu::BufferUsages::MAP_READ);
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(source, 0, &copy, 0, None);
        self.queue.submit([encoder.finish()]);
        self.read_mapped(&copy)
    }

    /// Binds the resources in order.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let entries = resources
            .iter()
            .cloned()
            .zip(0..)
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}

/// A flat texture with one level and one sample.
pub(super) fn texture(
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

/// Whether the adapter has MSAA for every format that is drawn into. Some OpenGL ones do not.
fn has_msaa(adapter: &wgpu::Adapter) -> bool {
    let flags = |format| adapter.get_texture_format_features(format).flags;
    let resolves = |format| flags(format).contains(TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE);
    let has_samples = |format| flags(format).sample_count_supported(MSAA_SAMPLES);
    [COLOR, LINEAR_COLOR, DEPTH].into_iter().all(has_samples)
        && [COLOR, LINEAR_COLOR].into_iter().all(resolves)
}
