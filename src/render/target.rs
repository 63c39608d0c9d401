//! The texture that a picture is drawn into, and reading it back.

use wgpu::TextureUsages as Usage;

use super::gpu::{Gpu, texture};
use crate::error::Result;
use crate::surface::Texture;

pub(super) const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const BYTES_PER_PIXEL: u32 = 4;

/// The attachments of one picture.
pub(crate) struct Target {
    pub size: [u32; 2],
    pub color: wgpu::TextureView,
    /// With MSAA, this is drawn into, and then resolved to `color`.
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Target {
    pub(super) fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let view = |format, usage, sample_count| {
            let descriptor = wgpu::TextureDescriptor {
                sample_count,
                ..texture(size, format, Usage::RENDER_ATTACHMENT | usage)
            };
            gpu.device
                .create_texture(&descriptor)
                .create_view(&Default::default())
        };
        Self {
            size,
            color: view(COLOR, Usage::TEXTURE_BINDING | Usage::COPY_SRC, 1),
            multisampled: (gpu.samples > 1).then(|| view(COLOR, Usage::empty(), gpu.samples)),
            depth: view(DEPTH, Usage::empty(), gpu.samples),
        }
    }

    /// Begins a pass that clears the picture and draws into it.
    pub(super) fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        // Depth is reversed, so 0 is infinitely far.
        begin_pass(
            encoder,
            &self.color,
            self.multisampled.as_ref(),
            Some(cleared_depth(&self.depth, 0.0)),
        )
    }

    /// Waits for the picture, and copies it from the adapter.
    pub(super) fn read(&self, gpu: &Gpu) -> Result<Texture> {
        let [width, height] = self.size;
        // The copy pads each row, and the padding is taken off again below.
        let row_bytes = BYTES_PER_PIXEL * width;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.buffer(
            stride as usize * height as usize,
            wgpu::BufferUsages::MAP_READ,
        );
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(stride),
            ..Default::default()
        };
        let source = self.color.texture();
        let mut encoder = gpu.encoder();
        encoder.copy_texture_to_buffer(
            source.as_image_copy(),
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout,
            },
            source.size(),
        );
        gpu.queue.submit([encoder.finish()]);

        let bytes = gpu.read_mapped(&buffer)?;
        let rows: Vec<_> = bytes
            .chunks(stride as usize)
            .map(|row| &row[..row_bytes as usize])
            .collect();
        Texture::from_rgba(width, height, rows.concat())
    }
}

/// Begins a pass that clears `color` and draws into it, by way of `multisampled` if there is one.
pub(super) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    multisampled: Option<&wgpu::TextureView>,
    depth_stencil_attachment: Option<wgpu::RenderPassDepthStencilAttachment>,
) -> wgpu::RenderPass<'a> {
    let color = wgpu::RenderPassColorAttachment {
        view: multisampled.unwrap_or(color),
        depth_slice: None,
        resolve_target: multisampled.is_some().then_some(color),
        ops: Default::default(),
    };
    let color_attachments = &[Some(color)];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment,
        ..Default::default()
    })
}

/// A depth attachment that starts at `depth` everywhere.
pub(super) fn cleared_depth(
    view: &wgpu::TextureView,
    depth: f32,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations {
        load: wgpu::LoadOp::Clear(depth),
        store: wgpu::StoreOp::Store,
    });
    wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops,
        stencil_ops: None,
    }
}
