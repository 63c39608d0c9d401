//! Textures on the adapter: maps with their mipmaps and samplers, the depth grid, and the sky.

use half::f16;
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{AddressMode, FilterMode, TextureFormat, TextureUsages};

use super::gpu::{Gpu, texture};
use super::sky::{self, Sky};
use crate::skin::DepthGrid;
use crate::surface::{Encoding, Filter, Texture, Wrap};

/// Uploads an image with its mipmaps, or one white texel if there is no image. Levels too large for
/// the adapter are left out.
pub(super) fn upload_map(
    gpu: &Gpu,
    image: Option<&Texture>,
    encoding: Encoding,
) -> wgpu::TextureView {
    let longest = |image: &Texture| image.width().max(image.height());
    let first = image
        .cloned()
        .unwrap_or_else(|| Texture::paint(1, 1, |_| glam::Vec3::ONE));
    let levels = std::iter::successors(Some(first), |level| {
        (longest(level) > 1).then(|| level.halved(encoding))
    });
    let levels: Vec<_> = levels
        .filter(|level| longest(level) <= gpu.max_size())
        .collect();
    let format = match encoding {
        Encoding::Srgb => TextureFormat::Rgba8UnormSrgb,
        Encoding::Linear => TextureFormat::Rgba8Unorm,
    };
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: levels.len() as u32,
        ..texture(
            [levels[0].width(), levels[0].height()],
            format,
            TextureUsages::TEXTURE_BINDING,
        )
    };
    let bytes: Vec<_> = levels.iter().map(Texture::rgba).collect();
    upload(gpu, &descriptor, &bytes.concat())
}

/// A sampler for a map. It blends texels that are smaller than pixels whatever the filter, or they
/// would shimmer.
pub(super) fn map_sampler(gpu: &Gpu, wrap: [Wrap; 2], filter: Filter) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
    });
    let mut descriptor = wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: FilterMode::Nearest,
        min_filter: FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    };
    // wgpu allows anisotropy only where every filter is linear.
    if filter == Filter::Linear {
        descriptor.mag_filter = FilterMode::Linear;
        descriptor.anisotropy_clamp = gpu.anisotropy;
    }
    gpu.device.create_sampler(&descriptor)
}

/// Uploads the depths as shares of the greatest, which suits half precision whatever the body's size.
pub(super) fn upload_depths(gpu: &Gpu, grid: &DepthGrid) -> wgpu::TextureView {
    let [width, height, layers] = grid.nodes.as_uvec3().to_array();
    let mut descriptor = texture(
        [width, height],
        TextureFormat::R16Float,
        TextureUsages::TEXTURE_BINDING,
    );
    descriptor.dimension = wgpu::TextureDimension::D3;
    descriptor.size.depth_or_array_layers = layers;
    let shares = grid
        .depths
        .iter()
        .flat_map(|depth| f16::from_f32(depth / grid.deepest).to_le_bytes());
    upload(gpu, &descriptor, &shares.collect::<Vec<_>>())
}

pub(super) fn upload_sky(gpu: &Gpu, sky: &Sky) -> wgpu::TextureView {
    let usage = TextureUsages::TEXTURE_BINDING;
    let mut descriptor = texture([sky::SIDE; 2], TextureFormat::Rgba16Float, usage);
    descriptor.size.depth_or_array_layers = 6;
    descriptor.mip_level_count = sky::LEVELS;
    let order = TextureDataOrder::MipMajor;
    let cube = gpu
        .device
        .create_texture_with_data(&gpu.queue, &descriptor, order, &sky.texels);
    cube.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::Cube),
        ..Default::default()
    })
}

fn upload(gpu: &Gpu, descriptor: &wgpu::TextureDescriptor, bytes: &[u8]) -> wgpu::TextureView {
    gpu.device
        .create_texture_with_data(&gpu.queue, descriptor, TextureDataOrder::LayerMajor, bytes)
        .create_view(&Default::default())
}
