//! Which face each texel shows.

use glam::{DVec2, USizeVec2};
use rayon::prelude::*;

use super::face::{Face, texel_center};
use crate::uv::extent;

/// The owner of a texel that shows no face.
pub(super) const NOBODY: u32 = u32::MAX;
/// In texels. Filtering reads the texels this near a face, however small the face is.
pub(super) const REACH: f64 = 1.0;
/// The image is divided into bands of this many rows, which threads fill independently.
const BAND_ROWS: usize = 32;

/// For each texel, the face that covers its centre, or else the nearest one within reach.
pub(super) fn of_texels(faces: &[Face], size: usize) -> Vec<u32> {
    let mut faces_in_band = vec![Vec::new(); size.div_ceil(BAND_ROWS)];
    for (index, face) in faces.iter().enumerate() {
        if !face.has_texels() {
            continue;
        }
        let [low, high] = texels_near(face, size);
        for band in &mut faces_in_band[low.y / BAND_ROWS..high.y.div_ceil(BAND_ROWS)] {
            band.push(index);
        }
    }

    let mut owners = vec![NOBODY; size * size];
    let bands = owners.par_chunks_mut(BAND_ROWS * size).zip(faces_in_band);
    bands.enumerate().for_each(|(band, (owners, candidates))| {
        fill_band(owners, band * BAND_ROWS, size, faces, &candidates);
    });
    owners
}

/// Gives each texel of the band that starts at row `top` to the nearest of the `candidates` within reach.
fn fill_band(owners: &mut [u32], top: usize, size: usize, faces: &[Face], candidates: &[usize]) {
    let mut distances = vec![REACH; owners.len()];
    for &index in candidates {
        let face = &faces[index];
        let [low, high] = texels_near(face, size);
        for y in low.y.max(top)..high.y.min(top + BAND_ROWS) {
            for x in low.x..high.x {
                let texel = (y - top) * size + x;
                if let Some(distance) = face.distance_under(texel_center(x, y), distances[texel]) {
                    owners[texel] = index as u32;
                    distances[texel] = distance;
                }
            }
        }
    }
}

/// The box of texels whose centres may be within reach of a face. Its upper bounds are exclusive.
pub(super) fn texels_near(face: &Face, size: usize) -> [USizeVec2; 2] {
    let in_image = |at: DVec2| {
        at.clamp(DVec2::ZERO, DVec2::splat(size as f64))
            .as_usizevec2()
    };
    let [low, high] = extent(face.texels);
    [in_image(low - REACH + 0.5), in_image(high + REACH + 0.5)]
}
