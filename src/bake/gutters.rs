//! Filling the space between islands from their nearest texels, so that mipmaps mix in nothing foreign.

use rayon::prelude::*;

use super::owners::NOBODY;
use crate::error::Result;
use crate::surface::Texture;

/// Stands for no owned texel. It is further from every texel of the largest image than any other texel is.
const FAR: [i16; 2] = [-9000; 2];

/// A square image in which each texel has the `color` of the texel that `nearest` names for it.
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
    debug_assert_eq!(owners.len(), size * size);
    let start = |(index, &owner): (usize, &u32)| {
        if owner == NOBODY {
            FAR
        } else {
            [(index % size) as i16, (index / size) as i16]
        }
    };
    let mut nearest: Vec<_> = owners.iter().enumerate().map(start).collect();
    for y in 0..size {
        sweep_row(&mut nearest, size, y, y.saturating_sub(1));
    }
    for y in (1..size).rev() {
        sweep_row(&mut nearest, size, y - 1, y);
    }
    // If no texel is owned, all are still `FAR`, and take the first texel.
    nearest
        .into_iter()
        .map(|[x, y]| y.max(0) as u32 * size as u32 + x.max(0) as u32)
        .collect()
}

/// Improves the nearest owned texels of row `y` from those of the row that was swept before it, then from the
/// left, and then from the right.
fn sweep_row(nearest: &mut [[i16; 2]], size: usize, y: usize, previous_y: usize) {
    let row = y * size;
    let mut take_if_nearer = |x: usize, neighbor: usize| {
        let distance_squared = |[owned_x, owned_y]: [i16; 2]| {
            (i32::from(owned_x) - x as i32).pow(2) + (i32::from(owned_y) - y as i32).pow(2)
        };
        if distance_squared(nearest[neighbor]) < distance_squared(nearest[row + x]) {
            nearest[row + x] = nearest[neighbor];
        }
    };
    for x in 0..size {
        take_if_nearer(x, previous_y * size + x);
    }
    for x in 1..size {
        take_if_nearer(x, row + x - 1);
    }
    for x in (1..size).rev() {
        take_if_nearer(x - 1, row + x);
    }
}
