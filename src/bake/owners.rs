//! Which face each texel shows.

use glam::{DVec2, dvec2};
use rayon::prelude::*;

use super::texel::Face;
use crate::uv::extent;

pub(super) const NOBODY: u32 = u32::MAX;
/// In texels. Filtering reads the texels this near a face, however small the face is.
const REACH: f64 = 1.0;
const BAND: usize = 32;

/// The face that covers each texel's middle, or else the nearest one within reach.
pub(super) fn of_texels(faces: &[Face], size: usize) -> Vec<u32> {
    let span = |face: &Face| {
        let [low, high] = extent(face.texels);
        [low - REACH + 0.5, high + REACH + 0.5].map(|at| {
            at.clamp(DVec2::ZERO, DVec2::splat(size as f64))
                .as_usizevec2()
        })
    };
    let mut bands = vec![Vec::new(); size.div_ceil(BAND)];
    for (number, face) in faces
        .iter()
        .enumerate()
        .filter(|(_, face)| face.has_texels())
    {
        let [low, high] = span(face);
        (low.y / BAND..high.y.div_ceil(BAND)).for_each(|band| bands[band].push(number));
    }
    let mut owners = vec![NOBODY; size * size];
    owners
        .par_chunks_mut(BAND * size)
        .zip(bands)
        .enumerate()
        .for_each(|(band, (owners, numbers))| {
            let (top, mut distances) = (band * BAND, vec![REACH; owners.len()]);
            for number in numbers {
                let (face, [low, high]) = (&faces[number], span(&faces[number]));
                for (y, x) in (low.y.max(top)..high.y.min(top + BAND))
                    .flat_map(|y| (low.x..high.x).map(move |x| (y, x)))
                {
                    let place = (y - top) * size + x;
                    if let Some(distance) =
                        face.distance_under(dvec2(x as f64, y as f64) + 0.5, distances[place])
                    {
                        (owners[place], distances[place]) = (number as u32, distance);
                    }
                }
            }
        });
    owners
}
