//! The settings of a bake.

use crate::error::{Result, ensure};
use crate::mesh::Bounds;
use crate::progress::Progress;
use crate::uv::LayoutOptions;

/// The default extrusion, as a share of the mesh's diagonal.
const EXTRUSION: f64 = 0.02;

/// How to bake.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The UVs to make, and the textures' resolution.
    pub layout: LayoutOptions,
    /// How far outside the skin rays start. `None` is 2% of the mesh's diagonal.
    pub extrusion: Option<f64>,
    /// How far they go. `None` takes them as far inside the skin, or 2% of the diagonal if that is more.
    pub max_ray_distance: Option<f64>,
    /// Whether to bake ambient occlusion from the original's shape, into the ORM map. `None` does so
    /// if the original has no texture.
    pub occlusion: Option<bool>,
    /// For watching and cancelling.
    pub progress: Progress,
    /// Bakes for each face's own tangent, as kept UVs need if their file has no MikkTSpace mark and
    /// is not to be written again.
    pub(crate) per_face: bool,
}

impl Options {
    /// For giving a mesh the look of the model that it was made from, and nothing more.
    pub(crate) fn for_look(progress: &Progress) -> Self {
        Self {
            occlusion: Some(false),
            progress: progress.clone(),
            ..Self::default()
        }
    }

    /// Fails if any option is out of range.
    pub(crate) fn check(&self) -> Result<()> {
        for (name, length) in [
            ("extrusion", self.extrusion),
            ("maximum ray distance", self.max_ray_distance),
        ] {
            let length = length.unwrap_or(0.0);
            ensure!(
                length >= 0.0 && length.is_finite(),
                "the {name} must be finite and at least 0, not {length}"
            );
        }
        self.layout.check()
    }

    /// The extrusion and the maximum ray distance, for a mesh with these bounds.
    pub(crate) fn ray_lengths(&self, mesh: Bounds) -> [f64; 2] {
        let usual = EXTRUSION * mesh.size().length();
        let extrusion = self.extrusion.unwrap_or(usual);
        let max_distance = self
            .max_ray_distance
            .unwrap_or(extrusion + extrusion.max(usual));
        [extrusion, max_distance]
    }
}
