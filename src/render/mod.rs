//! Drawing a [`Scene`](crate::Scene) with wgpu. It draws into a texture, and knows no window.

mod buffers;
mod frame;
mod gpu;
mod images;
mod look;
mod output;
mod pipelines;
mod renderer;
mod ring_pipelines;
mod rings;
mod target;

pub use frame::View;
pub(crate) use gpu::Gpu;
#[cfg(feature = "app")]
pub(crate) use gpu::NO_ADAPTER;
pub use renderer::Renderer;
/// The version of wgpu that a device must come from, to be shared with a [`Renderer`].
pub use wgpu;
