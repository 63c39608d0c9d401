//! Filling the space between islands from their nearest texels, so that mipmaps mix in nothing foreign.

use rayon::prelude::*;

use super::owners::NOBODY;
use crate::{Result, Texture};

/// A square image in which each texel has the colour of its nearest.
pub(super) fn filled(
    nearest: &[u32],
    size: u32,
    color: impl Fn(usize) -> [u8; 4] + Sync,
) -> Result<Texture> {
    let pixels: Vec<_> = nearest
        .par_iter()
        .map(|&texel| color(texel as usize))
        .collect();
    Texture::from_rgba(size, size, pixels.into_flattened())
}

/// For each texel, the nearest that a face owns, by two sweeps over the image (Danielsson 1980).
pub(super) fn nearest_owned(owners: &[u32], size: usize) -> Vec<u32> {
    const FAR: [i16; 2] = [-9000; 2];
    let start = |(index, &owner): (usize, &u32)| {
        if owner == NOBODY {
            FAR
        } else {
            [(index % size) as i16, (index / size) as i16]
        }
    };
    let mut nearest: Vec<_> = owners.iter().enumerate().map(start).collect();
    let mut learn = |x: usize, y: usize, from: usize| {
        let distance = |[sx, sy]: [i16; 2]| {
            (i32::from(sx) - x as i32).pow(2) + (i32::from(sy) - y as i32).pow(2)
        };
        if distance(nearest[from]) < distance(nearest[y * size + x]) {
            nearest[y * size + x] = nearest[from];
        }
    };
    let (down, up) = (
        (0..size).map(|y| (y, y.saturating_sub(1))),
        (1..size).rev().map(|y| (y - 1, y)),
    );
    for (y, last) in down.chain(up) {
        (0..size).for_each(|x| learn(x, y, last * size + x));
        (1..size).for_each(|x| learn(x, y, y * size + x - 1));
        (1..size).rev().for_each(|x| learn(x - 1, y, y * size + x));
    }
    nearest
        .into_iter()
        .map(|[x, y]| y.max(0) as u32 * size as u32 + x.max(0) as u32)
        .collect()
}
