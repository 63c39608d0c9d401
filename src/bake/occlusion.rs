//! Ambient occlusion from the original's shape, by interleaved sampling (Keller and Heidrich 2001).
//!
//! One fixed set of directions is dealt out over a small tile of texels, which repeats. Each texel
//! casts only its own few rays, and a filter as wide as the tile then gives it all of them. So the
//! result has no noise, and costs a sixteenth of the rays.

use glam::{DVec3, Vec3A};
use rayon::prelude::*;

use super::face::Face;
use super::original::Original;
use crate::mesh::geometry::GOLDEN_ANGLE;
use crate::surface::Nearest;

/// The side of the tile, in texels.
const TILE: usize = 4;
/// What is further away than this share of the original's size casts no shade. A body bends, so only
/// what is near stays near.
const REACH: f64 = 0.25;
/// Rays start this share of the original's size above it, so that they do not meet their own triangle.
const CLEARANCE: f64 = 1e-5;
/// A sum of cosines is stored in steps of one over this. The sums are under 16, so they fit.
const STEPS: f32 = 4096.0;

/// What one texel's rays found, as sums of their cosines to the normal.
#[derive(Clone, Copy, Default)]
pub(super) struct Visibility {
    open: u16,
    total: u16,
}

/// The directions of the rays. They are fixed in the model, so that no seam turns them.
pub(super) struct Sky {
    /// For each texel of the tile. About half of them are above any surface.
    directions: [Vec<DVec3>; TILE * TILE],
}

impl Sky {
    /// `size` is the side of the image. A small one can afford more rays for each texel.
    pub fn new(size: usize) -> Self {
        let per_texel = if size <= 1024 { 16 } else { 8 };
        let count = per_texel * TILE * TILE;
        // A Fibonacci spiral over the whole sphere.
        let direction = |index: usize| {
            let height = 1.0 - (2 * index + 1) as f64 / count as f64;
            let radius = (1.0 - height * height).sqrt();
            let (sin, cos) = (index as f64 * GOLDEN_ANGLE).sin_cos();
            DVec3::new(radius * cos, height, radius * sin)
        };
        let share = |first: usize| (first..count).step_by(TILE * TILE).map(direction).collect();
        Self {
            directions: std::array::from_fn(share),
        }
    }

    /// Casts the rays of the texel in column `x` and row `y`, from a point of the original with this
    /// shading normal. `hits` is scratch space.
    pub fn seen_from(
        &self,
        original: &Original,
        at: &Nearest,
        normal: Vec3A,
        [x, y]: [usize; 2],
        hits: &mut Vec<Nearest>,
    ) -> Visibility {
        let normal = normal.as_dvec3();
        let face_normal = original.face_normals[at.triangle].normalize_or_zero();
        let up = face_normal * face_normal.dot(normal).signum();
        let start = original.bvh.point(at) + up * CLEARANCE * original.size;
        let mut open = 0.0;
        let mut total = 0.0;
        for &direction in &self.directions[place_in_tile(x, y)] {
            let cosine = direction.dot(normal) as f32;
            // A ray that goes into its own triangle would show the facets of a smooth model.
            if cosine <= 0.0 || direction.dot(up) <= 0.0 {
                continue;
            }
            let end = start + direction * REACH * original.size;
            original.bvh.crossings([start, end], hits);
            let passed = hits.iter().map(|hit| 1.0 - original.coverage(hit, 0.0));
            open += cosine * passed.product::<f32>();
            total += cosine;
        }
        Visibility {
            open: (open * STEPS) as u16,
            total: (total * STEPS) as u16,
        }
    }
}

fn place_in_tile(x: usize, y: usize) -> usize {
    y % TILE * TILE + x % TILE
}

/// The share of the sky that each texel sees, from its own rays and its neighbours'. It is 1 for a
/// texel that no face owns.
pub(super) fn filtered(
    visibility: impl Fn(usize) -> Visibility + Sync,
    faces: &[Face],
    owners: &[u32],
    size: usize,
) -> Vec<f32> {
    let island_of = |texel: usize| Some(faces.get(owners[texel] as usize)?.island);
    let around = |at: usize| at.saturating_sub(TILE - 1)..(at + TILE).min(size);
    let openness = |texel: usize| {
        let island = island_of(texel)?;
        let x = texel % size;
        let y = texel / size;
        // Each place in the tile is interpolated by itself, so that all count alike at an island's edge.
        let mut sums = [Vec3A::ZERO; TILE * TILE];
        for row in around(y) {
            for column in around(x) {
                let other = row * size + column;
                if island_of(other) == Some(island) {
                    let tent = (TILE - row.abs_diff(y)) * (TILE - column.abs_diff(x));
                    let Visibility { open, total } = visibility(other);
                    sums[place_in_tile(column, row)] +=
                        Vec3A::new(open.into(), total.into(), 1.0) * tent as f32;
                }
            }
        }
        let sampled = sums.iter().filter(|sum| sum.z > 0.0);
        let whole: Vec3A = sampled.map(|sum| sum / sum.z).sum();
        (whole.y > 0.0).then(|| whole.x / whole.y)
    };
    (0..owners.len())
        .into_par_iter()
        .map(|texel| openness(texel).unwrap_or(1.0))
        .collect()
}
