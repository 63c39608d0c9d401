//! Drawing a [`Scene`](crate::Scene) with wgpu. It draws into a texture, and knows no window.

mod buffers;
mod failures;
mod frame;
mod gpu;
mod images;
mod look;
mod material;
mod model_skin;
mod output;
mod part_buffers;
mod passes;
mod pipelines;
mod prop_pipelines;
mod props;
mod renderer;
mod ring_pipelines;
mod rings;
mod screen_pipelines;
mod shaders;
mod sky;
mod studio;
mod target;
#[cfg(test)]
mod tests;
#[cfg(feature = "app")]
mod watch;

pub use frame::{Quality, View};
#[cfg(feature = "app")]
pub(crate) use gpu::Gpu;
#[cfg(feature = "app")]
pub(crate) use gpu::NO_ADAPTER;
pub use renderer::Renderer;
#[cfg(feature = "app")]
pub(crate) use watch::DeviceWatch;
/// The version of wgpu that a device must come from, to be shared with a [`Renderer`].
pub use wgpu;
