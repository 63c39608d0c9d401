//! Filling a surface model with well-shaped tets.
//!
//! A graded lattice is carved along the surface, and then collapsed, flipped and smoothed down to the
//! budget, under a guard on each tet's angles and on the distance to points sampled from the model.
//!
//! ```no_run
//! use tetskin::{io, meshing};
//!
//! let meshed = meshing::tetrahedralize(&io::load_surface("fox.glb")?, &meshing::Options::with_tets(5000))?;
//! io::save_tets(&meshed.mesh, "fox.vtu")?;
//! # Ok::<(), tetskin::Error>(())
//! ```

mod carve;
mod collapse;
mod complex;
mod features;
mod fit;
mod flip;
mod improve;
mod lattice;
mod notch;
mod plan;
mod quality;
mod report;
mod samples;
mod smooth;
mod solid;
mod split;
mod winding;

use std::ops::RangeInclusive;

use glam::{DAffine3, DVec3};

pub use report::Report;

use crate::error::ensure;
use crate::{Progress, Result, Surface, TetMesh};
use plan::Plan;
use samples::Kind;
use solid::Solid;

const MAX_ATTEMPTS: usize = 4;

/// How to mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The budget, from 100 to 2 million.
    pub tets: usize,
    /// For watching and cancelling.
    pub progress: Progress,
}

impl Options {
    pub(crate) const TETS: RangeInclusive<usize> = 100..=2_000_000;

    /// With this budget.
    pub fn with_tets(tets: usize) -> Self {
        Self {
            tets,
            progress: Progress::default(),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (least, most) = Self::TETS.into_inner();
        ensure!(
            Self::TETS.contains(&self.tets),
            "the budget of `tets` must be from {least} to {most}, not {}",
            self.tets
        );
        Ok(())
    }
}

impl Default for Options {
    /// 10,000 tets.
    fn default() -> Self {
        Self::with_tets(10_000)
    }
}

/// A mesh, and how well it fits its model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Meshed {
    /// In the model's coordinates. Its boundary is manifold.
    pub mesh: TetMesh,
    /// Distances, the worst angle, and what had to be changed.
    pub report: Report,
}

/// Meshes a model, which may be open, cross itself, or have many parts. Parts that overlap are united.
///
/// The result is the same on any number of threads. Fails if the model has no volume.
pub fn tetrahedralize(model: &Surface, options: &Options) -> Result<Meshed> {
    options.check()?;
    // Everything below works on a model whose diagonal is 1.
    let (center, diagonal) = (model.bounds().center(), model.bounds().size().length());
    ensure!(diagonal > 0.0, "{}", plan::NO_VOLUME);
    let solid = Solid::new(
        model
            .triangles()
            .iter()
            .map(|corners| corners.map(|at| (at - center) / diagonal))
            .collect(),
    );
    options.progress.reach(0.05)?;

    // Holes and handles cannot be collapsed, so a model that is full of them needs a coarser start.
    let (mut attempts, mut allowance) = (1, options.tets as f64);
    let mut meshed = loop {
        let meshed = attempt(
            &solid,
            &Plan::new(&solid, options.tets, allowance)?,
            diagonal,
            &options.progress,
        )?;
        let excess = meshed.mesh.tet_count() as f64 / options.tets as f64;
        if excess <= plan::MAX_EXCESS || attempts == MAX_ATTEMPTS {
            break meshed;
        }
        (attempts, allowance) = (attempts + 1, allowance / (1.2 * excess * excess).min(6.0));
    };
    meshed.mesh.transform(
        DAffine3::from_translation(center) * DAffine3::from_scale(DVec3::splat(diagonal)),
    )?;
    options.progress.reach(1.0)?;
    Ok(meshed)
}

fn attempt(solid: &Solid, plan: &Plan, diagonal: f64, progress: &Progress) -> Result<Meshed> {
    let (mut samples, open_share) = samples::on_surface(solid, plan.spacing, plan.cell);
    let closed_share = samples::close_gaps(&mut samples, plan.narrowest);
    let features = features::sample(solid, plan);
    let corners = features.iter().filter(|sample| sample.kind == Kind::Corner);
    let measured: Vec<_> = samples
        .iter()
        .chain(corners)
        .map(|sample| sample.point)
        .collect();
    progress.reach(0.1)?;
    let lattice = lattice::around(solid, &samples, plan);
    progress.reach(0.15)?;
    let thickened_share = samples::thicken(&mut samples, plan.thinnest);
    samples.extend(features);
    let mut complex = carve::carve(lattice, solid, samples, plan);
    ensure!(complex.tet_count() > 0, "{}", plan::NO_VOLUME);
    improve::to_budget(&mut complex, plan, progress)?;

    let mesh = complex.into_mesh()?;
    let mut report = Report::measure(&mesh, solid, &measured, diagonal);
    report.warn(
        plan,
        mesh.tet_count(),
        [thickened_share, closed_share, open_share],
        diagonal,
    );
    Ok(Meshed { mesh, report })
}
