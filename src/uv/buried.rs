//! Finding triangles that cannot be seen from outside.

use glam::DVec3;
use rayon::prelude::*;

use crate::mesh::Bounds;
use crate::mesh::geometry::{area_vector, blend};
use crate::surface::Bvh;

const RAYS: u32 = 96;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
/// Rays start from each of these in turn, so a triangle that is only partly covered is seen.
const STARTS: [[f64; 3]; 4] = [
    [0.34, 0.33, 0.33],
    [0.9, 0.05, 0.05],
    [0.05, 0.9, 0.05],
    [0.05, 0.05, 0.9],
];

/// For each, whether every ray from its front meets another.
pub(super) fn find(triangles: &[[DVec3; 3]]) -> Vec<bool> {
    let reach = Bounds::around(triangles.as_flattened().iter().copied())
        .size()
        .length();
    let bvh = Bvh::new(triangles.to_vec());
    let is_buried = |hits: &mut Vec<_>, &triangle: &[DVec3; 3]| {
        let Some(normal) = area_vector(triangle).try_normalize() else {
            return false;
        };
        let (u, v) = normal.any_orthonormal_pair();
        (0..RAYS).all(|i| {
            let (tilt, turn) = (f64::from(i) / f64::from(RAYS), f64::from(i) * GOLDEN_ANGLE);
            let direction =
                (u * turn.cos() + v * turn.sin()) * tilt.sqrt() + normal * (1.0 - tilt).sqrt();
            let start = blend(triangle, STARTS[i as usize % STARTS.len()]) + normal * 1e-7 * reach;
            bvh.crossings([start, start + direction * reach], hits);
            !hits.is_empty()
        })
    };
    triangles.par_iter().map_init(Vec::new, is_buried).collect()
}
