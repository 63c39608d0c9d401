//! Box Projection: charts of triangles that face alike, each seen along one of the six axes.

use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, IVec2, dvec2};
use rustc_hash::FxHashMap;

use super::layout::extent;
use super::pack::{Outline, pack};
use crate::mesh::Bounds;
use crate::mesh::geometry::area_vector;
use crate::surface::Adjacency;

/// The cosine of 80 degrees. A triangle that is steeper to its axis would get too few texels.
const STEEPEST: f64 = 0.1737;

/// The UVs, and how many charts there are. Shrinks the padding only if nothing fits otherwise.
pub(super) fn lay_out(
    triangles: &[[DVec3; 3]],
    adjacency: Adjacency,
    chart_angle: f64,
    padding: &mut f64,
) -> (Vec<[DVec2; 3]>, usize) {
    let mut charts = Charts::new(triangles, adjacency, chart_angle);
    // The triangles that face an axis best start charts, which puts the seams between the axes.
    let mut seeds: Vec<_> = (0..triangles.len()).collect();
    let squareness: Vec<_> = charts
        .normals
        .iter()
        .map(|normal| normal.abs().max_element())
        .collect();
    seeds.sort_by(|&a, &b| squareness[b].total_cmp(&squareness[a]));
    let outlines: Vec<_> = seeds
        .into_iter()
        .filter_map(|seed| charts.grow(seed))
        .collect();
    let places = pack(&outlines, padding);
    let placed = charts.flat.iter().zip(charts.chart_of.iter().flatten());
    (
        placed
            .map(|(corners, &chart)| corners.map(|at| places[chart].transform_point2(at)))
            .collect(),
        places.len(),
    )
}

struct Charts<'a> {
    triangles: &'a [[DVec3; 3]],
    normals: Vec<DVec3>,
    adjacency: Adjacency,
    least_cosine: f64,
    center: DVec3,
    /// The side of the squares in which overlaps are looked for.
    square: f64,
    /// A longer chart would decide the scale of all, and leave the square half empty.
    longest: f64,
    count: usize,
    chart_of: Vec<Option<usize>>,
    flat: Vec<[DVec2; 3]>,
}

impl<'a> Charts<'a> {
    fn new(triangles: &'a [[DVec3; 3]], adjacency: Adjacency, chart_angle: f64) -> Self {
        let (count, bounds) = (
            triangles.len(),
            Bounds::around(triangles.as_flattened().iter().copied()),
        );
        let mean_edge = (triangles
            .iter()
            .map(|&[a, b, c]| a.distance_squared(b).max(a.distance_squared(c)))
            .sum::<f64>()
            / count as f64)
            .sqrt();
        Self {
            triangles,
            normals: triangles
                .iter()
                .map(|&triangle| area_vector(triangle).normalize())
                .collect(),
            adjacency,
            least_cosine: chart_angle.to_radians().cos() - 1e-9,
            center: bounds.center(),
            square: mean_edge,
            longest: 1.1
                * (triangles
                    .iter()
                    .map(|&triangle| area_vector(triangle).length())
                    .sum::<f64>()
                    / 2.0)
                    .sqrt(),
            count: 0,
            chart_of: vec![None; count],
            flat: vec![[DVec2::ZERO; 3]; count],
        }
    }

    /// Makes a chart, unless the seed is in one. A triangle that would overlap it is left for another.
    fn grow(&mut self, seed: usize) -> Option<Outline> {
        if self.chart_of[seed].is_some() {
            return None;
        }
        let (chart, axis) = (Some(self.count), nearest_axis(self.normals[seed]));
        self.count += 1;
        let up = if axis.y == 0.0 {
            DVec3::Y
        } else {
            DVec3::NEG_Z * axis.y
        };
        let right = up.cross(axis);
        let (mut sum, mut members, mut span) = (DVec3::ZERO, Vec::new(), None);
        let mut squares: FxHashMap<IVec2, Vec<usize>> = FxHashMap::default();
        let mut waiting = BinaryHeap::from([(0, seed)]);
        while let Some((_, triangle)) = waiting.pop() {
            let (normal, with_it) = (
                self.normals[triangle],
                sum + area_vector(self.triangles[triangle]),
            );
            let faces_alike = normal.dot(sum) >= self.least_cosine * sum.length()
                && with_it.dot(axis) >= with_it.abs().max_element() * (1.0 - 1e-9);
            if self.chart_of[triangle].is_some() || !faces_alike {
                continue;
            }
            let flat = self.triangles[triangle]
                .map(|at| dvec2((at - self.center).dot(right), (at - self.center).dot(up)));
            let [low, high] = extent(flat).map(|corner| (corner / self.square).floor().as_ivec2());
            let under =
                (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
            let mut nearby = under
                .clone()
                .filter_map(|square| squares.get(&square))
                .flatten();
            let grown = extent(span.into_iter().flatten().chain(flat));
            let is_long = span.is_some() && (grown[1] - grown[0]).max_element() > self.longest;
            if is_long || nearby.any(|&other| overlap(flat, self.flat[other])) {
                continue;
            }
            under.for_each(|square| squares.entry(square).or_default().push(triangle));
            (self.chart_of[triangle], self.flat[triangle], sum, span) =
                (chart, flat, with_it, Some(grown));
            members.push(triangle);
            for next in (0..3).filter_map(|i| self.across(3 * triangle + i)) {
                let facing = self.normals[next].dot(axis);
                if self.chart_of[next].is_none() && facing >= STEEPEST {
                    waiting.push((facing.to_bits(), next));
                }
            }
        }
        let sides = members
            .iter()
            .flat_map(|&triangle| 3 * triangle..3 * triangle + 3);
        let rim = sides.filter(|&side| {
            self.across(side)
                .is_none_or(|other| self.chart_of[other] != chart)
        });
        let edges = rim.map(|side| {
            [side, Adjacency::next(side)].map(|corner| self.flat.as_flattened()[corner])
        });
        Some(Outline {
            edges: edges.collect(),
            area: sum.dot(axis) / 2.0,
        })
    }

    fn across(&self, side: usize) -> Option<usize> {
        self.adjacency.agreeing_twin(side).map(|twin| twin / 3)
    }
}

fn nearest_axis(normal: DVec3) -> DVec3 {
    let axis = normal.abs().max_position();
    DVec3::AXES[axis] * normal[axis].signum()
}

/// Whether two anticlockwise triangles share any area: no edge of either has the other outside it.
fn overlap(a: [DVec2; 3], b: [DVec2; 3]) -> bool {
    let parts = |one: [DVec2; 3], other: [DVec2; 3]| {
        (0..3).any(|i| {
            let edge = one[(i + 1) % 3] - one[i];
            other
                .iter()
                .all(|&corner| edge.perp_dot(corner - one[i]) <= 1e-10 * edge.length_squared())
        })
    };
    !parts(a, b) && !parts(b, a)
}
