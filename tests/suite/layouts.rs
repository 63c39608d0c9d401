//! The two UV layouts.

use std::collections::HashMap;

use tetskin::glam::{DQuat, DVec2, DVec3, Vec2, dvec3};
use tetskin::uv::{Layout, LayoutOptions, Mapping, layout};

use crate::common::*;
use crate::models::*;

pub const PADDING: f64 = 2.0 / 1024.0;
pub const MAPPINGS: [Mapping; 2] = [Mapping::BoxProjection, Mapping::TriangleAtlas];

pub fn options(mapping: Mapping) -> LayoutOptions {
    let mut options = LayoutOptions::default();
    options.mapping = mapping;
    options.padding = Some(PADDING);
    options
}

/// A triangle in UV space.
type Flat = [DVec2; 3];

fn flat_area(corners: &[DVec2]) -> f64 {
    (2..corners.len())
        .map(|i| (corners[i - 1] - corners[0]).perp_dot(corners[i] - corners[0]) / 2.0)
        .sum()
}

/// The area that two triangles share, found by clipping one with the other's edges.
fn shared_area(one: Flat, other: Flat) -> f64 {
    let mut polygon = one.to_vec();
    for i in 0..3 {
        let height = |at: DVec2| (other[(i + 1) % 3] - other[i]).perp_dot(at - other[i]);
        let mut clipped = Vec::new();
        for (k, &p) in polygon.iter().enumerate() {
            let q = polygon[(k + 1) % polygon.len()];
            if height(p) > 0.0 {
                clipped.push(p);
            }
            if (height(p) > 0.0) != (height(q) > 0.0) {
                clipped.push(p.lerp(q, height(p) / (height(p) - height(q))));
            }
        }
        polygon = clipped;
    }
    flat_area(&polygon)
}

/// For each triangle, the first triangle of its island. Triangles that share a UV are one island.
fn islands(flat: &[Flat]) -> Vec<usize> {
    let mut islands = vec![usize::MAX; flat.len()];
    let mut at_corner: HashMap<_, Vec<_>> = HashMap::new();
    let keys = |triangle: usize| flat[triangle].map(|uv| uv.to_array().map(f64::to_bits));
    for triangle in 0..flat.len() {
        for key in keys(triangle) {
            at_corner.entry(key).or_default().push(triangle);
        }
    }
    for first in 0..flat.len() {
        let mut waiting = vec![first];
        while let Some(triangle) = waiting.pop() {
            if islands[triangle] == usize::MAX {
                islands[triangle] = first;
                waiting.extend(keys(triangle).iter().flat_map(|key| &at_corner[key]));
            }
        }
    }
    islands
}

fn flat_triangles(layout: &Layout) -> Vec<Flat> {
    layout
        .uvs
        .iter()
        .map(|uvs| uvs.map(|uv| uv.as_dvec2()))
        .collect()
}

/// Checks that every corner of one triangle is at least `padding` from another triangle.
#[track_caller]
fn assert_keeps_clear(from: Flat, to: Flat, padding: f64) {
    let to = [to.map(|uv| uv.extend(0.0))];
    for uv in from {
        assert!(closest(&to, uv.extend(0.0)).distance >= padding);
    }
}

/// Checks that a layout is in the square, padded, unflipped and free of overlap.
#[track_caller]
fn assert_is_tidy(made: &Layout, padding: f64) {
    let flat = flat_triangles(made);
    for uv in flat.as_flattened() {
        assert!(uv.min_element() >= padding);
        assert!(uv.max_element() <= 1.0 - padding);
    }
    assert!(flat.iter().all(|corners| flat_area(corners) > 0.0));
    let islands = islands(&flat);
    // Sweep and prune along x, to test only the pairs whose padded boxes overlap.
    let mut order = (0..flat.len()).collect::<Vec<_>>();
    let boxes: Vec<_> = flat
        .iter()
        .map(|[a, b, c]| [a.min(*b).min(*c), a.max(*b).max(*c) + padding])
        .collect();
    order.sort_by(|&a, &b| boxes[a][0].x.total_cmp(&boxes[b][0].x));
    for (place, &a) in order.iter().enumerate() {
        let later = order[place + 1..]
            .iter()
            .take_while(|&&b| boxes[b][0].x <= boxes[a][1].x);
        for &b in
            later.filter(|&&b| boxes[b][0].y <= boxes[a][1].y && boxes[a][0].y <= boxes[b][1].y)
        {
            assert!(shared_area(flat[a], flat[b]) < 1e-10, "{a} and {b} overlap");
            if islands[a] != islands[b] {
                assert_keeps_clear(flat[a], flat[b], padding);
                assert_keeps_clear(flat[b], flat[a], padding);
            }
        }
    }
}

/// Lays the triangles out, checks the layout, and gives the share of the square that it covers.
#[track_caller]
pub fn check_layout(triangles: &[Triangle], mapping: Mapping) -> f64 {
    let made = layout(triangles, &options(mapping)).unwrap();
    assert_eq!(made, layout(triangles, &options(mapping)).unwrap());
    assert_is_tidy(&made, PADDING);
    let pairs = || {
        triangles
            .iter()
            .zip(&made.uvs)
            .map(|(&corners, uvs)| (corners, uvs.map(|uv| uv.as_dvec2())))
    };
    let densities: Vec<_> = pairs()
        .map(|(corners, uvs)| flat_area(&uvs) / area(corners))
        .collect();
    let densest = densities.iter().copied().fold(0.0, f64::max);
    if mapping == Mapping::TriangleAtlas {
        let ratios: Vec<_> = pairs()
            .flat_map(|(at, uv)| {
                [(0, 1), (1, 2), (2, 0)].map(|(i, j)| uv[i].distance(uv[j]) / at[i].distance(at[j]))
            })
            .collect();
        for &ratio in &ratios {
            assert_close(ratio, ratios[0], 1e-3);
        }
    } else {
        // All islands have one scale, and each triangle is within 80 degrees of its axis of projection.
        assert!(densities.iter().all(|density| density / densest > 0.17));
    }
    let coverage = pairs().map(|(_, uvs)| flat_area(&uvs)).sum();
    assert_close(made.coverage(), coverage, 1e-4);
    coverage
}

#[test]
fn both_layouts_are_tidy_and_box_projection_fills_half_the_square() {
    // A ramp that winds over itself three times, and so overlaps when seen from above.
    let on_spiral =
        |uv: DVec2| DQuat::from_rotation_y(18.0 * uv.x) * dvec3(2.0 - uv.y, 2.0 * uv.x, 0.0);
    let spiral = sheet(90, 3)
        .into_iter()
        .map(|uvs| uvs.map(on_spiral))
        .collect();
    let shapes = [
        skin_of(&potato(6)),
        skin_of(&beam(3)),
        ring(0.3),
        skin_of(&block([1.0, 0.02, 0.02], [50, 1, 1])),
        spiral,
    ];
    let [boxes, _] = MAPPINGS.map(|mapping| {
        shapes
            .iter()
            .map(|shape| check_layout(shape, mapping))
            .collect::<Vec<_>>()
    });
    assert!(boxes[..4].iter().sum::<f64>() / 4.0 > 0.5, "{boxes:?}");
}

#[test]
fn a_cube_has_six_islands_and_a_smaller_chart_angle_makes_more_of_a_ball() {
    let count = |triangles: &[Triangle], chart_angle| {
        let mut options = options(Mapping::BoxProjection);
        options.chart_angle = chart_angle;
        let made = layout(triangles, &options).unwrap();
        let islands = islands(&flat_triangles(&made));
        assert_eq!(
            islands
                .iter()
                .enumerate()
                .filter(|(triangle, first)| triangle == *first)
                .count(),
            made.islands
        );
        made.islands
    };
    assert_eq!(count(&skin_of(&block([1.0; 3], [3; 3])), 60.0), 6);
    assert!(count(&skin_of(&potato(6)), 15.0) > 3 * count(&skin_of(&potato(6)), 60.0));
}

#[test]
fn what_cannot_fit_is_shrunk_with_a_warning() {
    let mut crowded = options(Mapping::TriangleAtlas);
    crowded.min_cell = 100.0;
    let made = layout(&ring(0.3), &crowded).unwrap();
    assert_is_tidy(&made, PADDING);
    assert_mentions(made.warnings.join("\n"), &["minimum cells", "shrunk"]);
    for mapping in MAPPINGS {
        crowded.mapping = mapping;
        crowded.chart_angle = 5.0;
        crowded.padding = Some(0.2);
        let made = layout(&ring(0.3), &crowded).unwrap();
        assert_is_tidy(&made, 1e-3);
        assert_mentions(made.warnings.join("\n"), &["padding", "shrunk"]);
    }
}

#[test]
fn buried_and_degenerate_triangles_get_no_space() {
    let outer = brick(DVec3::ZERO, [1.0; 3]);
    let inner = brick(DVec3::ZERO, [0.5; 3]);
    let all = [
        outer,
        inner,
        vec![[DVec3::Y * 2.0, DVec3::Y * 3.0, DVec3::Y * 4.0]],
    ]
    .concat();
    for mapping in MAPPINGS {
        for assume_hull in [true, false] {
            let mut options = options(mapping);
            options.assume_hull = assume_hull;
            let made = layout(&all, &options).unwrap();
            let first_unplaced = if assume_hull { 24 } else { 12 };
            for (i, uvs) in made.uvs.iter().enumerate() {
                assert_eq!(*uvs == [Vec2::ZERO; 3], i >= first_unplaced, "{i}");
            }
            assert_eq!(made.buried, 24 - first_unplaced);
        }
    }
}
