//! Finding exported triangles again in a model that an editor has rewritten.

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use crate::error::{Error, Result, ensure};
use crate::mesh::Bounds;
use crate::mesh::geometry::mean;
use crate::surface::{Adjacency, Bvh, Surface};

/// How far an editor's welding may move a corner, as a share of the model's diagonal.
const WELDING: f64 = 3e-4;
/// How far writing its coordinates with six decimals may move a corner.
const ROUNDING: f64 = 2e-6;

/// Three corners of the model. Corner `i` of triangle `t` has the number `3 * t + i`.
type Corners = [usize; 3];

/// What became of an exported triangle.
#[derive(Clone, Copy, PartialEq)]
enum Match {
    Found(Corners),
    /// It was not found, but it is so small that welding may have removed it.
    WeldedAway,
    Lost,
}

/// Where the exported triangles may lie in the model.
struct Placement {
    center: DVec3,
    scale: f64,
}

/// Each triangle's UVs in the model. One so small that it was welded away has none.
pub(super) fn uvs_of(exported: &[[DVec3; 3]], model: &Surface) -> Result<Vec<Option<[Vec2; 3]>>> {
    ensure!(model.has_uvs(), "{}", Surface::NO_UVS);
    let exported_bounds = Bounds::around(exported.as_flattened().iter().copied());
    let diagonal = exported_bounds.size().length();
    let model_bounds = model.bounds();
    let finder = Finder {
        bvh: Bvh::new(model.triangles().to_vec()),
        model,
    };

    // The model may be where it was exported, or else moved and scaled, as by an editor's change of units.
    let in_place = Placement {
        center: exported_bounds.center(),
        scale: 1.0,
    };
    let fitted = Placement {
        center: model_bounds.center(),
        scale: model_bounds.size().length() / diagonal,
    };
    let mut fewest_lost = exported.len();
    for Placement { center, scale } in [in_place, fitted] {
        let tolerance = WELDING * scale * diagonal + ROUNDING;
        let find = |(index, triangle): (usize, &[DVec3; 3])| {
            let moved = triangle.map(|at| center + (at - exported_bounds.center()) * scale);
            match finder.find(moved, index, tolerance) {
                Some(corners) => Match::Found(corners),
                None if has_edge_under(moved, 2.0 * tolerance) => Match::WeldedAway,
                None => Match::Lost,
            }
        };
        let matches: Vec<_> = exported.par_iter().enumerate().map(find).collect();
        let lost = matches
            .iter()
            .filter(|&&found| found == Match::Lost)
            .count();
        fewest_lost = fewest_lost.min(lost);
        if fewest_lost == 0 && matches.iter().any(|found| matches!(found, Match::Found(_))) {
            return Ok(matches.into_iter().map(|found| finder.uvs(found)).collect());
        }
    }
    Err(Error::invalid(format_args!(
        "the model has another shape: {fewest_lost} of the {} triangles that were exported are not among its {}. Edit \
         only its UVs, or import one UV for each particle",
        exported.len(),
        model.triangles().len()
    )))
}

fn has_edge_under(triangle: [DVec3; 3], length: f64) -> bool {
    (0..3).any(|i| triangle[i].distance(triangle[(i + 1) % 3]) < length)
}

/// Looks triangles up in a model by their positions.
struct Finder<'a> {
    bvh: Bvh,
    model: &'a Surface,
}

impl Finder<'_> {
    /// The model's corners that are within `tolerance` of those of `wanted`, which was exported at `index`.
    fn find(&self, wanted: [DVec3; 3], index: usize, tolerance: f64) -> Option<Corners> {
        // Most editors keep the triangles in order.
        let in_order = corners_from(3 * index);
        if index < self.bvh.triangles().len() && self.error(in_order, wanted) <= ROUNDING {
            return Some(in_order);
        }

        let center = mean(wanted);
        let radius = wanted
            .iter()
            .map(|corner| corner.distance(center))
            .fold(tolerance, f64::max);
        let near = self.bvh.all_within(center, radius);
        let whole = || near.iter().map(|&triangle| corners_from(3 * triangle));
        let flipped = || self.flipped_quads(&near, wanted, tolerance).into_iter();

        // The two sides of a fresh cut coincide, and differ only in their winding, so the same winding is tried
        // first. Welding may leave just one of the sides.
        let reversed = |[a, b, c]: Corners| [a, c, b];
        self.best_match(whole(), wanted, tolerance)
            .or_else(|| self.best_match(flipped(), wanted, tolerance))
            .or_else(|| self.best_match(whole().map(reversed), wanted, tolerance))
            .or_else(|| self.best_match(flipped().map(reversed), wanted, tolerance))
    }

    /// The candidate that is nearest to `wanted`, starting from any of its corners, if it is within `tolerance`.
    fn best_match(
        &self,
        candidates: impl Iterator<Item = Corners>,
        wanted: [DVec3; 3],
        tolerance: f64,
    ) -> Option<Corners> {
        let error = |corners: &Corners| self.error(*corners, wanted);
        candidates
            .flat_map(|[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]])
            .filter(|corners| error(corners) <= tolerance)
            .min_by(|a, b| error(a).total_cmp(&error(b)))
    }

    /// The triangles that pairs of the `near` ones would be if their shared edge were flipped. An editor may join
    /// two triangles into a quad, and then divide that along its other diagonal.
    fn flipped_quads(&self, near: &[usize], wanted: [DVec3; 3], tolerance: f64) -> Vec<Corners> {
        // The new diagonal joins the tips of the two halves, so both tips must be corners of `wanted`.
        let has_wanted_tip = |&[_, _, tip]: &Corners| {
            wanted
                .iter()
                .any(|corner| corner.distance(self.point(tip)) <= tolerance)
        };
        let halves: Vec<_> = near
            .iter()
            .flat_map(|&triangle| 3 * triangle..3 * triangle + 3)
            .map(corners_from)
            .filter(has_wanted_tip)
            .collect();

        let is_same =
            |a: usize, b: usize| self.point(a) == self.point(b) && self.uv(a) == self.uv(b);
        let mut flipped = Vec::new();
        for &[start, end, tip] in &halves {
            for &[other_start, other_end, other_tip] in &halves {
                if is_same(start, other_end) && is_same(end, other_start) {
                    flipped.push([start, other_tip, tip]);
                }
            }
        }
        flipped
    }

    /// The greatest distance between one of these corners and the same corner of `wanted`.
    fn error(&self, corners: Corners, wanted: [DVec3; 3]) -> f64 {
        (0..3)
            .map(|i| self.point(corners[i]).distance(wanted[i]))
            .fold(0.0, f64::max)
    }

    fn point(&self, corner: usize) -> DVec3 {
        self.bvh.triangles().as_flattened()[corner]
    }

    fn uv(&self, corner: usize) -> Option<Vec2> {
        Some(self.model.uvs(corner / 3)?[corner % 3])
    }

    fn uvs(&self, found: Match) -> Option<[Vec2; 3]> {
        let Match::Found([a, b, c]) = found else {
            return None;
        };
        Some([self.uv(a)?, self.uv(b)?, self.uv(c)?])
    }
}

/// The corners of a triangle in order, starting from this one.
fn corners_from(first: usize) -> Corners {
    let second = Adjacency::next(first);
    [first, second, Adjacency::next(second)]
}
