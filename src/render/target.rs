//! The texture that a picture is drawn into, and reading it back.

use wgpu::TextureUsages as Usage;

use super::gpu::{COLOR, DEPTH, Gpu, LINEAR_COLOR, texture};
use crate::error::Result;
use crate::surface::Texture;

const BYTES_PER_PIXEL: u32 = 4;

/// What a picture needs besides its own texture.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Plan {
    /// In pixels.
    pub size: [u32; 2],
    /// That of the maps of occlusion, which may be coarser.
    pub occlusion_size: [u32; 2],
    /// Whether it is drawn into another texture first, and copied with its edges smoothed.
    pub smooths_edges: bool,
}

/// The share of the sky that each pixel sees, and what that is worked out from.
pub(super) struct OcclusionMaps {
    pub depths: wgpu::TextureView,
    pub noisy: wgpu::TextureView,
    pub smooth: wgpu::TextureView,
}

/// The attachments of one picture.
pub(crate) struct Target {
    pub(super) plan: Plan,
    pub color: wgpu::TextureView,
    /// The picture before its edges are smoothed, if they are to be.
    pub(super) jagged: Option<wgpu::TextureView>,
    pub(super) occlusion: OcclusionMaps,
    /// The depths of what is outlined. It is made when something first is.
    selection: Option<wgpu::TextureView>,
    /// With MSAA, this is drawn into, and then resolved to `color`.
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
    /// Only a picture with translucent parts needs these.
    pub(super) layers: Option<Layers>,
}

/// A picture in two layers, which are then composited into one.
///
/// The picture's own format cannot blend in linear light, so translucent parts have a layer that can.
pub(super) struct Layers {
    /// All that is not translucent.
    pub behind: wgpu::TextureView,
    pub in_front: wgpu::TextureView,
    /// With MSAA, this is drawn into, and then resolved to `in_front`.
    multisampled: Option<wgpu::TextureView>,
}

impl Target {
    pub(super) fn new(gpu: &Gpu, plan: Plan) -> Self {
        let size = plan.size;
        let usage = Usage::TEXTURE_BINDING | Usage::COPY_SRC;
        Self {
            plan,
            jagged: plan.smooths_edges.then(|| map(gpu, size, COLOR)),
            occlusion: OcclusionMaps {
                depths: map(gpu, plan.occlusion_size, DEPTH),
                noisy: map(gpu, plan.occlusion_size, COLOR),
                smooth: map(gpu, plan.occlusion_size, COLOR),
            },
            selection: None,
            color: attachment(gpu, texture(size, COLOR, usage), 1),
            multisampled: multisampled(gpu, size, COLOR),
            depth: attachment(gpu, texture(size, DEPTH, Usage::empty()), gpu.samples),
            layers: None,
        }
    }

    /// Makes the layers if they are needed and missing, or drops them if they are not needed.
    pub(super) fn set_layered(&mut self, gpu: &Gpu, is_layered: bool) {
        if is_layered == self.layers.is_some() {
            return;
        }
        let layer = |format| map(gpu, self.plan.size, format);
        self.layers = is_layered.then(|| Layers {
            behind: layer(COLOR),
            in_front: layer(LINEAR_COLOR),
            multisampled: multisampled(gpu, self.plan.size, LINEAR_COLOR),
        });
    }

    /// Where the whole picture first is.
    pub(super) fn first_draft(&self) -> &wgpu::TextureView {
        self.jagged.as_ref().unwrap_or(&self.color)
    }

    pub(super) fn selection(&mut self, gpu: &Gpu, size: [u32; 2]) -> wgpu::TextureView {
        let make = || map(gpu, size, DEPTH);
        self.selection.get_or_insert_with(make).clone()
    }

    /// Begins a pass that draws over the finished picture.
    pub(super) fn begin_over<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
    ) -> wgpu::RenderPass<'a> {
        let color = wgpu::RenderPassColorAttachment {
            view: &self.color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Load,
                store: wgpu::StoreOp::Store,
            },
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            ..Default::default()
        })
    }

    /// Begins a pass that clears the picture, or the layer behind if it has layers, and draws into it.
    pub(super) fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let behind = self.layers.as_ref().map(|layers| &layers.behind);
        // Depth is reversed, so 0 is infinitely far.
        begin_pass(
            encoder,
            behind.unwrap_or(self.first_draft()),
            self.multisampled.as_ref(),
            Some(cleared_depth(&self.depth, 0.0)),
        )
    }

    /// Begins a pass that clears the layer in front and draws into it, against the depths so far.
    pub(super) fn begin_in_front<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        layers: &Layers,
    ) -> wgpu::RenderPass<'a> {
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: &self.depth,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Load,
                store: wgpu::StoreOp::Store,
            }),
            stencil_ops: None,
        };
        let multisampled = layers.multisampled.as_ref();
        begin_pass(encoder, &layers.in_front, multisampled, Some(depth))
    }

    /// Waits for the picture, and copies it from the adapter.
    pub(super) fn read(&self, gpu: &Gpu) -> Result<Texture> {
        let [width, height] = self.plan.size;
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

/// A texture that one pass draws and a later one reads.
fn map(gpu: &Gpu, size: [u32; 2], format: wgpu::TextureFormat) -> wgpu::TextureView {
    attachment(gpu, texture(size, format, Usage::TEXTURE_BINDING), 1)
}

/// A texture to draw into, with so many samples a pixel.
fn attachment(
    gpu: &Gpu,
    mut descriptor: wgpu::TextureDescriptor,
    samples: u32,
) -> wgpu::TextureView {
    descriptor.usage |= Usage::RENDER_ATTACHMENT;
    descriptor.sample_count = samples;
    gpu.device
        .create_texture(&descriptor)
        .create_view(&Default::default())
}

/// `None` without MSAA.
fn multisampled(
    gpu: &Gpu,
    size: [u32; 2],
    format: wgpu::TextureFormat,
) -> Option<wgpu::TextureView> {
    (gpu.samples > 1).then(|| attachment(gpu, texture(size, format, Usage::empty()), gpu.samples))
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
