//! Triangle models as artists make them: open or closed, in any number of parts and materials.

mod adjacency;
mod appearance;
mod box_tree;
mod bvh;
mod environment;
mod material;
mod model;
mod parts;
mod placed_tree;
mod polygon;
mod posing;
mod sampler;
mod tangents;
mod tet_locator;
mod texture;

pub(crate) use adjacency::{Adjacency, smooth_normals};
pub(crate) use box_tree::{Aabb, BoxTree, Subtree};
pub(crate) use bvh::{Bvh, Nearest};
pub use environment::Environment;
pub(crate) use environment::Panorama;
pub use material::Filter;
pub(crate) use material::{
    ALPHA_CHANNEL, Alpha, AlphaMode, DEFAULT_ROUGHNESS, Map, SurfaceMaterial, Wrap,
};
pub(crate) use model::Shading;
pub use model::Surface;
pub(crate) use parts::PartNode;
pub(crate) use placed_tree::PlacedTree;
pub(crate) use polygon::{Corner, LayeredCorner};
pub(crate) use sampler::Sampler;
pub(crate) use tangents::{CornerFrames, mikktspace};
pub(crate) use tet_locator::TetLocator;
pub use texture::Texture;
pub(crate) use texture::{Encoding, full_color_scale, to_linear, to_srgb};
