//! Points of the model's skin. They are all that the mesh knows of the shape that it must keep.

use glam::{DVec3, UVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::solid::{Divide, Solid};
use super::subdivide::each_piece;
use crate::mesh::geometry::{area_vector, mean};

/// The narrowest gap that is kept, as a share of the thinnest part.
pub(super) const GAP_SHARE: f64 = 0.75;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub point: DVec3,
    pub normal: DVec3,
    pub kind: Kind,
    /// The area that it stands for.
    pub area: f32,
    /// The solid's thickness under it, or infinity if that is large.
    pub thickness: f32,
    /// The width of the gap over it, or infinity if that is large.
    pub clearance: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Smooth,
    /// With its direction.
    Crease(Vec3),
    Corner,
}

impl Sample {
    pub fn new(point: DVec3, normal: DVec3, kind: Kind) -> Self {
        Self {
            point,
            normal,
            kind,
            area: 0.0,
            thickness: f32::INFINITY,
            clearance: f32::INFINITY,
        }
    }

    /// The size of the finest thing here that is kept: the solid's thickness, or a gap.
    pub fn finest(&self, thinnest: f64) -> f64 {
        let gap_is_kept = f64::from(self.clearance) >= GAP_SHARE * thinnest;
        let gap = if gap_is_kept {
            self.clearance
        } else {
            f32::INFINITY
        };
        f64::from(self.thickness.min(gap)).max(thinnest)
    }
}

pub(super) struct SurfaceSamples {
    /// The samples that divide inside from outside.
    pub samples: Vec<Sample>,
    /// The share of the visible area that is sheets with no inside.
    pub sheet_share: f64,
}

/// Samples about `spacing` apart, with thicknesses up to `reach`.
pub(super) fn on_surface(solid: &Solid, spacing: f64, reach: f64) -> SurfaceSamples {
    let classify = |hits: &mut Vec<_>, mut sample: Sample| {
        let divide = solid.divide_at(sample.point, sample.normal);
        if divide == Divide::Skin {
            sample.thickness = solid.thickness(sample.point, sample.normal, reach, hits) as f32;
            sample.clearance = solid.clearance(sample.point, sample.normal, reach, hits) as f32;
        }
        (sample, divide)
    };
    let all: Vec<_> = scatter(solid, spacing)
        .into_par_iter()
        .map_init(Vec::new, classify)
        .collect();
    let of = |wanted| {
        all.iter()
            .filter(move |(_, divide)| *divide == wanted)
            .map(|(sample, _)| *sample)
    };
    let area_of = |divide| of(divide).map(|sample| f64::from(sample.area)).sum::<f64>();
    let skin_area = area_of(Divide::Skin);
    let sheet_area = area_of(Divide::Sheet);
    SurfaceSamples {
        samples: of(Divide::Skin).collect(),
        sheet_share: sheet_area / (skin_area + sheet_area),
    }
}

/// The cell that a point is in, on a grid of this spacing.
pub(super) fn grid_cell(point: DVec3, spacing: f64) -> UVec3 {
    /// In cells. It makes every coordinate positive, so that truncation rounds down.
    const OFFSET: f64 = 1e6;
    (point / spacing + OFFSET).as_uvec3()
}

/// One sample for each cell of a grid and each way that the surface faces in it.
fn scatter(solid: &Solid, spacing: f64) -> Vec<Sample> {
    let mut samples: Vec<Sample> = Vec::new();
    let mut places = FxHashMap::default();
    for (index, (&triangle, &normal)) in
        solid.bvh.triangles().iter().zip(&solid.normals).enumerate()
    {
        let axis = normal.abs().max_position();
        each_piece(triangle, spacing, |piece| {
            if solid.is_hidden(index, piece) {
                return;
            }
            let point = mean(piece);
            let key = (grid_cell(point, spacing), axis, normal[axis] > 0.0);
            let place = *places.entry(key).or_insert(samples.len());
            if place == samples.len() {
                samples.push(Sample::new(point, normal, Kind::Smooth));
            }
            samples[place].area += area_vector(piece).length() as f32 / 2.0;
        });
    }
    samples
}

/// Moves the two sides of whatever is too thin apart, and gives its share of the area.
pub(super) fn thicken(samples: &mut [Sample], thinnest: f64) -> f64 {
    let mut moved = 0.0;
    for sample in &mut *samples {
        let thickness = f64::from(sample.thickness);
        if thickness < thinnest {
            sample.point += sample.normal * (thinnest - thickness) / 2.0;
            moved += sample.area;
        }
    }
    (moved / samples.iter().map(|sample| sample.area).sum::<f32>()).into()
}

/// Drops the samples on the walls of narrower gaps, and gives their share of the area.
pub(super) fn close_gaps(samples: &mut Vec<Sample>, narrowest: f64) -> f64 {
    let area = |samples: &[Sample]| {
        samples
            .iter()
            .map(|sample| f64::from(sample.area))
            .sum::<f64>()
    };
    let whole = area(samples);
    samples.retain(|sample| f64::from(sample.clearance) >= narrowest);
    1.0 - area(samples) / whole
}
