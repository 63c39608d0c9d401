//! Box Projection: charts of triangles that face alike, each seen along one of the six axes.

use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, IVec2, dvec2};
use rustc_hash::FxHashMap;

use super::fitting::extent;
use super::pack::{Outline, pack};
use crate::mesh::Bounds;
use crate::mesh::geometry::area_vector;
use crate::surface::Adjacency;

/// The cosine of 80 degrees. A triangle that is steeper to its axis would get too few texels.
const STEEPEST: f64 = 0.1737;
/// A chart is at most this many times as long as the side of a square with the area of all the triangles. A
/// longer one would decide the scale of all, and leave the texture half empty.
const MAX_CHART_LENGTH: f64 = 1.1;
/// Lets triangles that face exactly alike, or exactly between two axes, pass their tests despite rounding.
const FACING_TOLERANCE: f64 = 1e-9;
/// As a share of an edge's length. Triangles that reach no further than this into each other only touch.
const TOUCH_TOLERANCE: f64 = 1e-10;

/// The UVs, and how many charts there are. Shrinks the padding only if nothing fits otherwise.
pub(super) fn lay_out(
    triangles: &[[DVec3; 3]],
    adjacency: Adjacency,
    chart_angle: f64,
    padding: &mut f64,
) -> (Vec<[DVec2; 3]>, usize) {
    let mut charts = Charts::new(triangles, adjacency, chart_angle);

    // The triangles that face an axis best start charts, which puts the seams between the axes.
    let alignment: Vec<_> = charts
        .normals
        .iter()
        .map(|normal| normal.abs().max_element())
        .collect();
    let mut seeds: Vec<_> = (0..triangles.len()).collect();
    seeds.sort_by(|&a, &b| alignment[b].total_cmp(&alignment[a]));
    let mut outlines = Vec::new();
    for seed in seeds {
        if charts.chart_of[seed].is_none() {
            outlines.push(charts.grow(outlines.len(), seed));
        }
    }

    let transforms = pack(&outlines, padding);
    let uvs = charts
        .projected
        .iter()
        .zip(charts.chart_of.iter().flatten())
        .map(|(corners, &chart)| corners.map(|at| transforms[chart].transform_point2(at)))
        .collect();
    (uvs, outlines.len())
}

/// The division of the triangles into charts, as far as it has got.
struct Charts<'a> {
    triangles: &'a [[DVec3; 3]],
    normals: Vec<DVec3>,
    adjacency: Adjacency,
    /// The least cosine between a triangle's normal and the mean normal of its chart.
    min_cosine: f64,
    /// Positions are projected relative to this point, to keep their precision.
    center: DVec3,
    /// The side of the cells of the grid in which overlaps are looked for.
    cell_size: f64,
    /// How wide or high a chart may grow.
    max_length: f64,
    chart_of: Vec<Option<usize>>,
    /// Each triangle as it is seen along its chart's axis.
    projected: Vec<[DVec2; 3]>,
}

impl<'a> Charts<'a> {
    fn new(triangles: &'a [[DVec3; 3]], adjacency: Adjacency, chart_angle: f64) -> Self {
        let count = triangles.len();
        let squared_edges: f64 = triangles
            .iter()
            .map(|&[a, b, c]| a.distance_squared(b).max(a.distance_squared(c)))
            .sum();
        let area_vectors = || triangles.iter().map(|&triangle| area_vector(triangle));
        let total_area = area_vectors().map(DVec3::length).sum::<f64>() / 2.0;
        Self {
            triangles,
            normals: area_vectors().map(DVec3::normalize).collect(),
            adjacency,
            min_cosine: chart_angle.to_radians().cos() - FACING_TOLERANCE,
            center: Bounds::around(triangles.as_flattened().iter().copied()).center(),
            cell_size: (squared_edges / count as f64).sqrt(),
            max_length: MAX_CHART_LENGTH * total_area.sqrt(),
            chart_of: vec![None; count],
            projected: vec![[DVec2::ZERO; 3]; count],
        }
    }

    /// Grows a chart from a seed that is in none. A triangle that does not suit it is left for another.
    fn grow(&mut self, chart: usize, seed: usize) -> Outline {
        debug_assert!(self.chart_of[seed].is_none());
        let axis = nearest_axis(self.normals[seed]);
        let mut members = Vec::new();
        let mut area_sum = DVec3::ZERO;
        let mut bounds: Option<[DVec2; 2]> = None;
        let mut grid: FxHashMap<IVec2, Vec<usize>> = FxHashMap::default();

        // The triangles that face the axis best come first. Positive floats are in the same order as their bits.
        let mut waiting = BinaryHeap::from([(0, seed)]);
        while let Some((_, triangle)) = waiting.pop() {
            if self.chart_of[triangle].is_some() {
                continue;
            }

            // It must face about the same way as the chart, which must still face its own axis best.
            let grown_sum = area_sum + area_vector(self.triangles[triangle]);
            let faces_alike =
                self.normals[triangle].dot(area_sum) >= self.min_cosine * area_sum.length();
            let keeps_axis =
                grown_sum.dot(axis) >= grown_sum.abs().max_element() * (1.0 - FACING_TOLERANCE);
            if !faces_alike || !keeps_axis {
                continue;
            }

            // It must neither make the chart too long, nor overlap it.
            let projected = self.project(triangle, axis);
            let [low, high] = extent(bounds.into_iter().flatten().chain(projected));
            let is_too_long = bounds.is_some() && (high - low).max_element() > self.max_length;
            let cells = cells_under(projected, self.cell_size);
            let mut nearby = cells.clone().filter_map(|cell| grid.get(&cell)).flatten();
            if is_too_long || nearby.any(|&other| overlap(projected, self.projected[other])) {
                continue;
            }

            // Add it, and queue its neighbours.
            for cell in cells {
                grid.entry(cell).or_default().push(triangle);
            }
            self.chart_of[triangle] = Some(chart);
            self.projected[triangle] = projected;
            area_sum = grown_sum;
            bounds = Some([low, high]);
            members.push(triangle);
            for next in (0..3).filter_map(|i| self.across(3 * triangle + i)) {
                let facing = self.normals[next].dot(axis);
                if self.chart_of[next].is_none() && facing >= STEEPEST {
                    waiting.push((facing.to_bits(), next));
                }
            }
        }
        Outline {
            edges: self.boundary(chart, &members),
            area: area_sum.dot(axis) / 2.0,
        }
    }

    /// A triangle as it is seen from the side that `axis` points to. Y is up, unless the view is along Y.
    fn project(&self, triangle: usize, axis: DVec3) -> [DVec2; 3] {
        let up = if axis.y == 0.0 {
            DVec3::Y
        } else {
            DVec3::NEG_Z * axis.y
        };
        let right = up.cross(axis);
        self.triangles[triangle].map(|corner| {
            let offset = corner - self.center;
            dvec2(offset.dot(right), offset.dot(up))
        })
    }

    /// The projected sides of a chart's triangles that have none of its other triangles across them.
    fn boundary(&self, chart: usize, members: &[usize]) -> Vec<[DVec2; 2]> {
        let corners = self.projected.as_flattened();
        let is_on_boundary = |&side: &usize| {
            self.across(side)
                .is_none_or(|other| self.chart_of[other] != Some(chart))
        };
        members
            .iter()
            .flat_map(|&triangle| 3 * triangle..3 * triangle + 3)
            .filter(is_on_boundary)
            .map(|side| [corners[side], corners[Adjacency::next(side)]])
            .collect()
    }

    /// The triangle across a side, if it is wound the same way.
    fn across(&self, side: usize) -> Option<usize> {
        self.adjacency.agreeing_twin(side).map(|twin| twin / 3)
    }
}

/// The one of the six signed axes that is nearest to a normal.
fn nearest_axis(normal: DVec3) -> DVec3 {
    let axis = normal.abs().max_position();
    DVec3::AXES[axis] * normal[axis].signum()
}

/// The cells of a grid that the box around a triangle touches.
fn cells_under(triangle: [DVec2; 3], cell_size: f64) -> impl Iterator<Item = IVec2> + Clone {
    let [low, high] = extent(triangle).map(|corner| (corner / cell_size).floor().as_ivec2());
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
}

/// Whether two anticlockwise triangles share any area, by the separating axis test.
fn overlap(a: [DVec2; 3], b: [DVec2; 3]) -> bool {
    !has_separating_edge(a, b) && !has_separating_edge(b, a)
}

/// Whether some edge of an anticlockwise triangle has all of `other` outside it.
fn has_separating_edge(triangle: [DVec2; 3], other: [DVec2; 3]) -> bool {
    (0..3).any(|i| {
        let edge = triangle[(i + 1) % 3] - triangle[i];
        let tolerance = TOUCH_TOLERANCE * edge.length_squared();
        other
            .iter()
            .all(|&corner| edge.perp_dot(corner - triangle[i]) <= tolerance)
    })
}
