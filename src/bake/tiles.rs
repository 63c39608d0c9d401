//! Faces whose UVs a user laid out: they may leave the unit square, and may overlap.

use glam::{DVec2, dvec2};
use rayon::prelude::*;

use super::face::{Face, texel_center};
use super::owners::{REACH, texels_near};
use crate::uv::extent;

/// An [`overlap`] above this is more than slips along seams, and can be seen.
pub(super) const NOTABLE_OVERLAP: f64 = 0.005;

/// A copy of each face for each tile of the repeating texture that it touches, moved into the image.
///
/// Where faces overlap the earlier one is painted, so those that lie in the unit square come first,
/// and of those the ones that are not mirrored. Artists move a copy of an island one tile aside to
/// keep it out of a bake. An island's faces stay together, so that two islands do not interleave.
pub(super) fn wrapped(faces: &[Face], size: usize) -> Vec<Face> {
    let side = size as f64;
    let mut copies = Vec::new();
    for face in faces.iter().filter(|face| face.has_texels()) {
        let [low, high] = extent(face.texels);
        let first = ((low - REACH) / side).floor().as_i64vec2();
        let last = ((high + REACH) / side).floor().as_i64vec2();
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                let offset = dvec2(x as f64, y as f64) * side;
                let is_moved = offset != DVec2::ZERO;
                copies.push((is_moved, face.moved(-offset)));
            }
        }
    }
    copies.sort_by_key(|(is_moved, face)| (*is_moved, face.is_mirrored(), face.island));
    copies.into_iter().map(|(_, face)| face).collect()
}

/// The share of the faces' texels that show another face.
pub(super) fn overlap(faces: &[Face], owners: &[u32], size: usize) -> f64 {
    let count = |(index, face): (usize, &Face)| {
        let [low, high] = texels_near(face, size);
        let mut covered = 0;
        let mut lost = 0;
        for y in low.y..high.y {
            for x in low.x..high.x {
                if face.covers(texel_center(x, y)) {
                    covered += 1;
                    lost += usize::from(owners[y * size + x] as usize != index);
                }
            }
        }
        [covered, lost]
    };
    let counts = faces.par_iter().enumerate();
    let counts = counts.filter(|(_, face)| face.has_texels()).map(count);
    let [covered, lost] = counts.reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    lost as f64 / covered.max(1) as f64
}
