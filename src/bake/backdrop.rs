//! The opaque part of a model, which shows through where a ray meets nothing opaque.

use glam::DVec3;
use rayon::prelude::*;

use super::original::Original;
use crate::surface::{Bvh, Nearest};

/// A triangle is taken to be opaque if it is so at each of these barycentric points.
const PROBES: [[f64; 3]; 4] = [
    [0.34, 0.33, 0.33],
    [0.8, 0.1, 0.1],
    [0.1, 0.8, 0.1],
    [0.1, 0.1, 0.8],
];
/// A coverage of at least this counts as opaque.
pub(super) const OPAQUE: f32 = 0.998;

/// A tree of its own keeps the search quick, however much of the model is clear.
pub(super) struct Backdrop {
    bvh: Bvh,
    /// Each of its triangles' place in the original.
    triangles: Vec<usize>,
}

impl Backdrop {
    /// `None` if all of the original is opaque, or none of it is.
    pub fn of(original: &Original) -> Option<Self> {
        if !original.has_alpha {
            return None;
        }
        let is_opaque = |&triangle: &usize| {
            PROBES.into_iter().all(|weights| {
                let at = Nearest {
                    triangle,
                    weights,
                    distance: 0.0,
                };
                original.coverage(&at, 0.0) >= OPAQUE
            })
        };
        let all = original.bvh.triangles();
        let triangles: Vec<_> = (0..all.len()).into_par_iter().filter(is_opaque).collect();
        (!triangles.is_empty()).then(|| Self {
            bvh: Bvh::new(triangles.iter().map(|&triangle| all[triangle]).collect()),
            triangles,
        })
    }

    /// The closest opaque point of the original, if there is one within `reach`.
    pub fn closest(&self, point: DVec3, reach: f64) -> Option<Nearest> {
        let found = self.bvh.closest(point, reach, |_| true)?;
        Some(Nearest {
            triangle: self.triangles[found.triangle],
            ..found
        })
    }
}
