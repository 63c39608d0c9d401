//! The sizes that a budget allows, from a rough look at the model.

use glam::DVec3;

use super::samples::{self, GAP_SHARE, Sample};
use super::solid::Solid;
use crate::error::{Result, ensure};
use crate::mesh::geometry::area_vector;

pub(super) const NO_VOLUME: &str =
    "the model has no volume: it is flat, or a sheet that encloses nothing";

/// A mesh may have this many times its budget.
pub(super) const MAX_EXCESS: f64 = 1.1;
/// About this many samples are enough to estimate the area and the volume.
const ROUGH_SAMPLES: f64 = 1000.0;
/// Those samples measure thicknesses up to this. Anything thicker needs no special care.
const ROUGH_REACH: f64 = 0.25;
/// A model with less area than this has nothing to sample.
const MIN_AREA: f64 = 1e-9;
/// A model with less volume than this for each unit of its area is flat.
const MIN_DEPTH: f64 = 1e-7;
/// Tets for each square cell of skin, beyond the six in each cubic cell of volume.
const TETS_PER_SKIN_CELL: f64 = 2.5;
/// Tets for each square of a thin part's area whose side is its thickness.
const TETS_PER_THIN_CELL: f64 = 0.45;
/// The most of the budget that thin parts may take.
const THIN_SHARE: f64 = 0.8;

/// The thinnest part is at least a cell divided by this, which is the lattice's finest cube.
const FINEST_DIVISION: f64 = 8.0;
/// Samples along a cell's side. A triangle of the skin needs several to be fitted to.
const SAMPLES_PER_CELL: f64 = 3.0;
/// The first tolerance, in cells.
const TOLERANCE_SHARE: f64 = 0.05;

/// Lengths are shares of the model's diagonal.
pub(super) struct Plan {
    /// The budget.
    pub tets: usize,
    /// The side of the lattice's largest cubes.
    pub cell: f64,
    /// The distance between samples.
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
        ensure!(whole_area > MIN_AREA, "{NO_VOLUME}");
        let rough_spacing = (whole_area / ROUGH_SAMPLES).sqrt();
        let samples = samples::on_surface(solid, rough_spacing, ROUGH_REACH).samples;
        let area = integrate(&samples, |_| 1.0);
        let volume = estimate_volume(&samples, area);
        ensure!(volume > MIN_DEPTH * area, "{NO_VOLUME}");

        let cell = least(|cell| {
            (6.0 * volume / cell + TETS_PER_SKIN_CELL * area) / (cell * cell) <= allowance
        });
        let thin_tets = |thinnest: f64| {
            integrate(&samples, |sample| {
                TETS_PER_THIN_CELL / sample.finest(thinnest).powi(2)
            })
        };
        let thinnest = least(|thinnest| thin_tets(thinnest) <= THIN_SHARE * allowance)
            .max(cell / FINEST_DIVISION);
        Ok(Self {
            tets,
            cell,
            spacing: cell / SAMPLES_PER_CELL,
            thinnest,
            narrowest: GAP_SHARE * thinnest,
            tolerance: TOLERANCE_SHARE * cell,
        })
    }
}

/// The integral of a function over the sampled surface.
fn integrate(samples: &[Sample], value: impl Fn(&Sample) -> f64) -> f64 {
    samples
        .iter()
        .map(|sample| f64::from(sample.area) * value(sample))
        .sum()
}

fn estimate_volume(samples: &[Sample], area: f64) -> f64 {
    let moments = [0, 1, 2].map(|axis| integrate(samples, |sample| sample.point[axis]));
    let centroid = DVec3::from(moments) / area;
    let by_divergence = integrate(samples, |sample| {
        (sample.point - centroid).dot(sample.normal) / 3.0
    });
    // On a thin wall, sampling noise can swamp the divergence theorem, but not this bound from below.
    let by_thickness = integrate(samples, |sample| {
        if sample.thickness.is_finite() {
            f64::from(sample.thickness) / 6.0
        } else {
            0.0
        }
    });
    by_divergence.max(by_thickness)
}

/// The least length, up to the model's own, that passes. It bisects on a logarithmic scale.
fn least(passes: impl Fn(f64) -> bool) -> f64 {
    /// The lower end of the search, which is far under any cell that a budget allows.
    const SHORTEST: f64 = 1e-6;
    /// This finds the length to about one part in 100,000.
    const BISECTIONS: usize = 20;

    let mut low = SHORTEST;
    let mut high = 1.0;
    for _ in 0..BISECTIONS {
        let middle = (low * high).sqrt();
        if passes(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    high
}
