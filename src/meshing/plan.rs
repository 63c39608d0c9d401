//! The sizes that a budget allows, from a rough look at the model.

use glam::DVec3;

use super::samples::{self, GAP_SHARE, Sample};
use super::solid::Solid;
use crate::Result;
use crate::error::ensure;
use crate::mesh::geometry::area_vector;

pub(super) const NO_VOLUME: &str =
    "the model has no volume: it is flat, or a sheet that encloses nothing";

/// A mesh may have this many times its budget.
pub(super) const MAX_EXCESS: f64 = 1.1;
const ROUGH_SAMPLES: f64 = 1000.0;
/// Tets for each square cell of skin, beyond the six in each cubic cell of volume.
const TETS_PER_SKIN_CELL: f64 = 2.5;
/// Tets for each square of a thin part's area whose side is its thickness.
const TETS_PER_THIN_CELL: f64 = 0.45;
/// The most of the budget that thin parts may take.
const THIN_SHARE: f64 = 0.8;

pub(super) struct Plan {
    pub tets: usize,
    /// The side of the lattice's largest cubes.
    pub cell: f64,
    /// Between samples.
    pub spacing: f64,
    /// Thinner parts are thickened to this.
    pub thinnest: f64,
    /// Narrower gaps are closed.
    pub narrowest: f64,
    /// The distance from the model to start with. It grows if the budget demands.
    pub tolerance: f64,
}

impl Plan {
    /// Sizes are those that would give `allowance` tets.
    pub fn new(solid: &Solid, tets: usize, allowance: f64) -> Result<Self> {
        let whole_area: f64 = solid
            .bvh
            .triangles()
            .iter()
            .map(|&triangle| area_vector(triangle).length() / 2.0)
            .sum();
        ensure!(whole_area > 1e-9, "{NO_VOLUME}");
        let (samples, _) = samples::on_surface(solid, (whole_area / ROUGH_SAMPLES).sqrt(), 0.25);
        let total = |of: &dyn Fn(&Sample) -> f64| {
            samples
                .iter()
                .map(|sample| f64::from(sample.area) * of(sample))
                .sum::<f64>()
        };
        let area = total(&|_| 1.0);
        let middle = DVec3::from([0, 1, 2].map(|axis| total(&|sample| sample.point[axis]))) / area;
        // Sampling can swamp the divergence theorem on a thin shell, but not this bound from below.
        let volume = total(&|sample| (sample.point - middle).dot(sample.normal) / 3.0).max(total(
            &|sample| {
                if sample.thickness.is_finite() {
                    f64::from(sample.thickness) / 6.0
                } else {
                    0.0
                }
            },
        ));
        ensure!(volume > 1e-7 * area, "{NO_VOLUME}");

        let cell = least(|cell| {
            (6.0 * volume / cell + TETS_PER_SKIN_CELL * area) / (cell * cell) <= allowance
        });
        let thin_tets =
            |thinnest: f64| total(&|sample| TETS_PER_THIN_CELL / sample.finest(thinnest).powi(2));
        let thinnest =
            least(|thinnest| thin_tets(thinnest) <= THIN_SHARE * allowance).max(cell / 8.0);
        Ok(Self {
            tets,
            cell,
            spacing: cell / 3.0,
            thinnest,
            narrowest: GAP_SHARE * thinnest,
            tolerance: 0.05 * cell,
        })
    }
}

/// The least length, up to the model's own, that passes.
fn least(passes: impl Fn(f64) -> bool) -> f64 {
    let mut range = [1e-6, 1.0f64];
    for _ in 0..20 {
        let middle = (range[0] * range[1]).sqrt();
        range[usize::from(passes(middle))] = middle;
    }
    range[1]
}
