//! Points of the model's skin. They are all that the mesh knows of the shape that it must keep.

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::solid::{Divide, Solid};
use crate::mesh::geometry::{area_vector, mean};

/// The narrowest gap that is kept, as a share of the thinnest part.
pub(super) const GAP_SHARE: f64 = 0.75;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub point: DVec3,
    pub normal: DVec3,
    pub kind: Kind,
    /// The area that it stands for, the solid's thickness under it, and the width of the gap over it.
    pub area: f32,
    pub thickness: f32,
    pub clearance: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Smooth,
    /// With its direction.
    Crease(glam::Vec3),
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
        let gap = Some(self.clearance).filter(|&gap| f64::from(gap) >= GAP_SHARE * thinnest);
        f64::from(self.thickness.min(gap.unwrap_or(f32::INFINITY))).max(thinnest)
    }
}

/// Samples about `spacing` apart, with thicknesses up to `reach`; and the share of the visible area
/// that is sheets with no inside.
pub(super) fn on_surface(solid: &Solid, spacing: f64, reach: f64) -> (Vec<Sample>, f64) {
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
    let [skin, sheets] = [Divide::Skin, Divide::Sheet]
        .map(|divide| of(divide).map(|s| f64::from(s.area)).sum::<f64>());
    (of(Divide::Skin).collect(), sheets / (skin + sheets))
}

/// One for each cell of a grid and each way that the surface faces in it.
fn scatter(solid: &Solid, spacing: f64) -> Vec<Sample> {
    let (mut samples, mut places, mut pieces) =
        (Vec::<Sample>::new(), FxHashMap::default(), Vec::new());
    for (&triangle, &normal) in solid.bvh.triangles().iter().zip(&solid.normals) {
        let axis = normal.abs().max_position();
        pieces.push(triangle);
        while let Some(piece) = pieces.pop() {
            let turns =
                [0, 1, 2].map(|i| [i, (i + 1) % 3, (i + 2) % 3].map(|corner| piece[corner]));
            let length = |[a, b, _]: &[DVec3; 3]| a.distance_squared(*b);
            let [a, b, c] = turns.into_iter().fold(piece, |best, turn| {
                if length(&turn) > length(&best) {
                    turn
                } else {
                    best
                }
            });
            if a.distance_squared(b) > 3.0 * spacing * spacing {
                pieces.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]]);
                continue;
            }
            let point = mean(piece);
            let place = *places
                .entry(((point / spacing + 1e6).as_uvec3(), axis, normal[axis] > 0.0))
                .or_insert(samples.len());
            if place == samples.len() {
                samples.push(Sample::new(point, normal, Kind::Smooth));
            }
            samples[place].area += area_vector(piece).length() as f32 / 2.0;
        }
    }
    samples
}

/// Moves the two sides of whatever is too thin apart, and gives its share of the area.
pub(super) fn thicken(samples: &mut [Sample], thinnest: f64) -> f64 {
    let mut moved = 0.0;
    for sample in samples
        .iter_mut()
        .filter(|sample| f64::from(sample.thickness) < thinnest)
    {
        sample.point += sample.normal * (thinnest - f64::from(sample.thickness)) / 2.0;
        moved += sample.area;
    }
    (moved / samples.iter().map(|sample| sample.area).sum::<f32>()).into()
}

/// Drops those on the walls of narrower gaps, and gives their share of the area.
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
