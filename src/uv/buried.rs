//! Finding triangles that cannot be seen from outside.

use glam::DVec3;
use rayon::prelude::*;

use crate::mesh::Bounds;
use crate::mesh::geometry::{GOLDEN_ANGLE, area_vector, blend};
use crate::surface::Bvh;

/// How many rays from a triangle must all be blocked for it to count as buried.
const RAYS: u32 = 96;
/// Rays start this share of the diagonal above their triangle, so that they do not hit it.
const CLEARANCE: f64 = 1e-7;
/// Rays start from each of these barycentric points in turn, so a triangle that is only partly covered is seen.
const STARTS: [[f64; 3]; 4] = [
    [0.34, 0.33, 0.33],
    [0.9, 0.05, 0.05],
    [0.05, 0.9, 0.05],
    [0.05, 0.05, 0.9],
];

/// For each triangle, whether every ray from its front meets another triangle.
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
            // The directions spiral out from the normal, with a cosine-weighted density.
            let sin_squared = f64::from(i) / f64::from(RAYS);
            let azimuth = f64::from(i) * GOLDEN_ANGLE;
            let sideways = u * azimuth.cos() + v * azimuth.sin();
            let direction = sideways * sin_squared.sqrt() + normal * (1.0 - sin_squared).sqrt();
            let start =
                blend(triangle, STARTS[i as usize % STARTS.len()]) + normal * CLEARANCE * reach;
            bvh.crossings([start, start + direction * reach], hits);
            !hits.is_empty()
        })
    };
    triangles.par_iter().map_init(Vec::new, is_buried).collect()
}
