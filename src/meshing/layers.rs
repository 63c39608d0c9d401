//! Models with one surface inside another: a coat, a lining, or a part nested in another.
//!
//! A buried surface does no harm deep inside the solid. Close under the skin it would take the
//! skin's samples, and around a cavity it would fill that, since winding numbers add up.

use glam::DVec3;
use rayon::prelude::*;

use super::solid::{Divide, NUDGE, PARALLEL_COSINE, Solid};
use super::subdivide::each_piece;
use super::tidy::Part;
use super::winding::Winding;
use crate::mesh::Bounds;
use crate::mesh::geometry::{area_vector, blend, mean};
use crate::surface::Bvh;

/// So many points of the surface tell how much of it is coated.
const PROBES: usize = 512;
/// Parts that overlap run close under each other's skin too, but under less of it than this.
const MIN_COATED_SHARE: f64 = 0.1;
/// The samples are never much further apart than this over the cube root of the budget.
const SPACING_AT_ONE_TET: f64 = 0.45;
/// The plan's rough samples are no further apart than this, on a model as compact as a cube.
const ROUGH_SPACING: f64 = 0.05;
/// A part is tested for being buried at points that are about this far apart.
const TEST_SPACING: f64 = 0.02;
/// A part's winding number is 0 or 1 at any point off it, so this tells the two apart.
const HALF: f64 = 0.5;

/// The same solid, without the inner surfaces that would spoil a mesh of so many tets. Most models
/// have none, and stay exactly as they are.
pub(super) fn outer_solid(solid: Solid, tets: usize) -> Solid {
    let reach = (SPACING_AT_ONE_TET / (tets as f64).cbrt()).max(ROUGH_SPACING);
    let is_coated =
        |solid: &Solid| solid.parts.len() > 1 && coated_share(solid, reach) > MIN_COATED_SHARE;
    if !is_coated(&solid) && !has_filled_cavity(&solid) {
        return solid;
    }
    let mut solid = without_nested_parts(solid);
    // What pokes through its coat, or is open, must stay. Only its samples can be left out.
    if is_coated(&solid) {
        solid.hide_buried_triangles();
    }
    solid
}

/// The share of the skin that has another surface less than `reach` under it, facing the same way.
fn coated_share(solid: &Solid, reach: f64) -> f64 {
    let triangles = solid.bvh.triangles();
    let area_of = |triangle: &[DVec3; 3]| area_vector(*triangle).length();
    let step = triangles.iter().map(area_of).sum::<f64>() / PROBES as f64;
    let mut skin = 0.0;
    let mut coated = 0.0;
    let mut area_so_far = 0.0;
    let mut hits = Vec::new();
    for (triangle, &normal) in triangles.iter().zip(&solid.normals) {
        // Each triangle gets a probe for each step of area that ends in it.
        let first = (area_so_far / step) as usize;
        area_so_far += area_of(triangle);
        for probe in first..(area_so_far / step) as usize {
            let point = blend(*triangle, scattered_weights(probe));
            if solid.divide_at(point, normal) != Divide::Skin {
                continue;
            }
            skin += 1.0;
            solid
                .bvh
                .crossings([point - normal * NUDGE, point - normal * reach], &mut hits);
            if hits
                .first()
                .is_some_and(|hit| solid.normals[hit.triangle].dot(normal) > PARALLEL_COSINE)
            {
                coated += 1.0;
            }
        }
    }
    coated / f64::max(skin, 1.0)
}

/// The weights of one of a sequence of points that spread evenly over a triangle (the R2 sequence).
fn scattered_weights(index: usize) -> [f64; 3] {
    const PLASTIC_NUMBER: f64 = 1.324_717_957_244_746;
    let mut u = ((index + 1) as f64 / PLASTIC_NUMBER).fract();
    let mut v = ((index + 1) as f64 / PLASTIC_NUMBER.powi(2)).fract();
    if u + v > 1.0 {
        u = 1.0 - u;
        v = 1.0 - v;
    }
    [u, v, 1.0 - u - v]
}

/// Whether a closed part faces inward, and yet has the solid in front of it.
fn has_filled_cavity(solid: &Solid) -> bool {
    let is_filled = |part: &Part| {
        part.probes().all(|triangle| {
            let point = mean(solid.bvh.triangles()[triangle]);
            solid.divide_at(point, solid.normals[triangle]) == Divide::Buried
        })
    };
    solid
        .parts
        .iter()
        .any(|part| part.is_closed && solid.volume_of(part) < 0.0 && is_filled(part))
}

/// A part that has been taken away, and whose winding number is still in the solid's.
struct Removed {
    bvh: Bvh,
    winding: Winding,
    bounds: Bounds,
}

/// Drops the closed parts that change nothing: a solid within the solid, and a cavity within a cavity.
fn without_nested_parts(solid: Solid) -> Solid {
    // Outer parts go first, since what is inside one is judged without it.
    let closed = solid.parts.iter().filter(|part| part.is_closed);
    let mut parts: Vec<_> = closed.map(|part| (part, solid.volume_of(part))).collect();
    parts.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));

    let mut is_kept = vec![true; solid.normals.len()];
    let mut removed: Vec<Removed> = Vec::new();
    for (part, volume) in parts {
        let triangles: Vec<_> = part
            .triangles
            .iter()
            .map(|&i| solid.bvh.triangles()[i])
            .collect();
        let bounds = Bounds::around(triangles.as_flattened().iter().copied());
        let near: Vec<_> = removed
            .iter()
            .filter(|other| other.bounds.meets(bounds))
            .collect();
        let changes_nothing = |in_front: DVec3| {
            let gone: f64 = near
                .iter()
                .map(|other| other.winding.at(in_front, &other.bvh))
                .sum();
            let winding = solid.winding_at(in_front) - gone;
            if volume > 0.0 {
                winding > HALF
            } else {
                winding < -HALF
            }
        };
        let is_nested = part.triangles.par_iter().all(|&triangle| {
            let offset = solid.normals[triangle] * NUDGE;
            let mut is_nested = true;
            each_piece(solid.bvh.triangles()[triangle], TEST_SPACING, |piece| {
                is_nested = is_nested && changes_nothing(mean(piece) + offset);
            });
            is_nested
        });
        if is_nested {
            for &triangle in &part.triangles {
                is_kept[triangle] = false;
            }
            let bvh = Bvh::new(triangles);
            let winding = Winding::new(&bvh);
            removed.push(Removed {
                bvh,
                winding,
                bounds,
            });
        }
    }
    if removed.is_empty() {
        return solid;
    }
    let kept = solid.bvh.triangles().iter().zip(is_kept);
    Solid::new(
        kept.filter_map(|(&triangle, is_kept)| is_kept.then_some(triangle))
            .collect(),
    )
}
