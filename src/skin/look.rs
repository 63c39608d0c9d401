//! How a body is to be drawn.

use super::Interior;
use crate::Texture;

/// Where a skin takes its UVs from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum UvStorage {
    /// One UV for each particle, so seams collapse.
    #[default]
    PerParticle,
    /// One for each corner of each face, so seams hold. A face with none takes its particles'.
    PerWedge,
}

/// A body's appearance. It has no effect on the simulation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// The skin's colour texture. It repeats.
    pub albedo: Option<Texture>,
    /// Which UVs the vertices get.
    pub uv_storage: UvStorage,
    /// Whether neighbouring faces share normals. The rim of a cut stays sharp.
    pub smooth: bool,
    /// Edges of the skin that turn by more than this many degrees at rest stay sharp too.
    pub crease_angle: f32,
    /// From 0, a mirror, to 1, chalk.
    pub roughness: f32,
    /// What cuts expose.
    pub interior: Interior,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            albedo: None,
            uv_storage: UvStorage::default(),
            smooth: true,
            crease_angle: 180.0,
            roughness: 0.45,
            interior: Interior::flesh(),
        }
    }
}
