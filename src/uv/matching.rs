//! Finding exported triangles again in a model that an editor has rewritten.

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use crate::error::ensure;
use crate::mesh::Bounds;
use crate::mesh::geometry::mean;
use crate::surface::{Adjacency, Bvh};
use crate::{Result, Surface};

/// How far welding may move a corner, as a share of the diagonal; and how far six decimals do.
const WELDING: f64 = 3e-4;
const ROUNDING: f64 = 2e-6;

/// Each triangle's UVs in the model. One so small that it was welded away has none.
pub(super) fn uvs_of(exported: &[[DVec3; 3]], model: &Surface) -> Result<Vec<Option<[Vec2; 3]>>> {
    ensure!(model.has_uvs(), "{}", Surface::NO_UVS);
    let (bounds, theirs) = (
        Bounds::around(exported.as_flattened().iter().copied()),
        model.bounds(),
    );
    let finder = Finder {
        bvh: Bvh::new(model.triangles().to_vec()),
        model,
    };
    let mut fewest = exported.len();
    // As it was exported; or else moved and scaled, as an editor's units do.
    for (center, scale) in [
        (bounds.center(), 1.0),
        (
            theirs.center(),
            theirs.size().length() / bounds.size().length(),
        ),
    ] {
        let tolerance = WELDING * scale * bounds.size().length() + ROUNDING;
        let find = |(place, triangle): (usize, &[DVec3; 3])| {
            let triangle = triangle.map(|at| center + (at - bounds.center()) * scale);
            let is_tiny =
                (0..3).any(|i| triangle[i].distance(triangle[(i + 1) % 3]) < 2.0 * tolerance);
            let corners = finder.find(triangle, place, tolerance);
            (corners, corners.is_none() && !is_tiny)
        };
        let found: Vec<_> = exported.par_iter().enumerate().map(find).collect();
        fewest = fewest.min(found.iter().filter(|(_, is_lost)| *is_lost).count());
        if fewest == 0 && found.iter().any(|(corners, _)| corners.is_some()) {
            let uv = |corner: usize| finder.uv(corner);
            return Ok(found
                .into_iter()
                .map(|(corners, _)| corners.and_then(|[a, b, c]| Some([uv(a)?, uv(b)?, uv(c)?])))
                .collect());
        }
    }
    Err(crate::Error::invalid(format_args!(
        "the model has another shape: {fewest} of the {} triangles that were exported are not among its {}. Edit \
         only its UVs, or import one UV for each particle",
        exported.len(),
        model.triangles().len()
    )))
}

struct Finder<'a> {
    bvh: Bvh,
    model: &'a Surface,
}

impl Finder<'_> {
    /// The model's corners, each 3 × triangle + i, that are this triangle's.
    fn find(&self, wanted: [DVec3; 3], place: usize, tolerance: f64) -> Option<[usize; 3]> {
        let points = self.bvh.triangles().as_flattened();
        let error = |corners: &[usize; 3]| {
            (0..3)
                .map(|i| points[corners[i]].distance(wanted[i]))
                .fold(0.0, f64::max)
        };
        let in_order = [0, 1, 2].map(|i| 3 * place + i);
        if in_order[2] < points.len() && error(&in_order) <= ROUNDING {
            return Some(in_order);
        }
        let center = mean(wanted);
        let radius = wanted
            .iter()
            .map(|corner| corner.distance(center))
            .fold(tolerance, f64::max);
        let near = self.bvh.all_within(center, radius);
        let sides = || {
            near.iter()
                .flat_map(|&triangle| 3 * triangle..3 * triangle + 3)
        };
        let from = |side: usize| {
            [
                side,
                Adjacency::next(side),
                Adjacency::next(Adjacency::next(side)),
            ]
        };
        let best = |candidates: &mut dyn Iterator<Item = [usize; 3]>| {
            let turned = candidates.flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
            turned
                .filter(|corners| error(corners) <= tolerance)
                .min_by(|a, b| error(a).total_cmp(&error(b)))
        };
        // Two triangles that were made a quad may come back divided the other way.
        let redivided = || {
            let has_our_tip = |side: &usize| {
                wanted
                    .iter()
                    .any(|corner| corner.distance(points[from(*side)[2]]) <= tolerance)
            };
            let halves: Vec<_> = sides().filter(has_our_tip).map(from).collect();
            let is_same = |a: usize, b: usize| points[a] == points[b] && self.uv(a) == self.uv(b);
            let pairs = halves
                .iter()
                .flat_map(|one| halves.iter().map(move |other| (*one, *other)));
            let quads =
                pairs.filter(|(one, other)| is_same(one[0], other[1]) && is_same(one[1], other[0]));
            quads
                .map(|([a, _, tip], [.., other_tip])| [a, other_tip, tip])
                .collect::<Vec<_>>()
                .into_iter()
        };
        // The two sides of a fresh cut coincide, and differ only in their winding. Welding may leave just one.
        let reversed = |[a, b, c]: [usize; 3]| [a, c, b];
        best(&mut sides().step_by(3).map(from))
            .or_else(|| best(&mut redivided()))
            .or_else(|| best(&mut sides().step_by(3).map(from).map(reversed)))
            .or_else(|| best(&mut redivided().map(reversed)))
    }

    fn uv(&self, corner: usize) -> Option<Vec2> {
        Some(self.model.uvs(corner / 3)?[corner % 3])
    }
}
