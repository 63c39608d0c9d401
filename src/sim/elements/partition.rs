//! Dividing tets into compact blocks.

use glam::DVec3;

use super::block::{Block, distinct_corners};
use super::scratch::MAX_PARTICLES;
use crate::mesh::geometry::mean;
use crate::mesh::{Bounds, TetId, TetMesh};

/// Larger blocks fill their batches better, and smaller ones share out better among threads.
const MIN_BLOCK_SIZE: usize = 1536;
const MAX_BLOCK_SIZE: usize = 4096;
const BLOCKS_WANTED: usize = 16;
/// A mesh with fewer tets than this gains little from threads, and so gets large blocks.
const SMALL_MESH: usize = 8000;
const SMALL_MESH_BLOCK_SIZE: usize = 3072;

struct PlacedTet {
    center: DVec3,
    tet: TetId,
}

/// The most tets in a new block, for a mesh of so many.
pub(super) fn block_size(tets: usize) -> usize {
    if tets < SMALL_MESH {
        SMALL_MESH_BLOCK_SIZE
    } else {
        (tets / BLOCKS_WANTED).clamp(MIN_BLOCK_SIZE, MAX_BLOCK_SIZE)
    }
}

/// A block may grow by half before it is divided, so that a cut seldom has to pack all of one.
pub(super) fn is_overgrown(mesh: &TetMesh, block: &Block, size: usize) -> bool {
    block.tets.len() > size * 3 / 2 || (block.may_overflow() && !fits_scratch(mesh, &block.tets))
}

/// Halves the tets across their longest side, again and again, until each part fits a block.
pub(super) fn divide(mesh: &TetMesh, tets: &[TetId], size: usize) -> Vec<Vec<TetId>> {
    let place = |&tet: &TetId| PlacedTet {
        center: mean(mesh.tet_points(tet)),
        tet,
    };
    let mut placed: Vec<_> = tets.iter().map(place).collect();
    let mut parts = Vec::new();
    bisect(mesh, &mut placed, size, &mut parts);
    parts
}

fn fits_scratch(mesh: &TetMesh, tets: &[TetId]) -> bool {
    4 * tets.len() <= MAX_PARTICLES || distinct_corners(mesh, tets).len() <= MAX_PARTICLES
}

fn bisect(mesh: &TetMesh, placed: &mut [PlacedTet], size: usize, parts: &mut Vec<Vec<TetId>>) {
    if placed.len() <= size {
        let mut tets: Vec<_> = placed.iter().map(|placed| placed.tet).collect();
        if fits_scratch(mesh, &tets) {
            tets.sort_unstable();
            parts.push(tets);
            return;
        }
    }
    let axis = Bounds::around(placed.iter().map(|placed| placed.center))
        .size()
        .max_position();
    // The split is in proportion to the blocks on each side, so that all come out nearly full.
    let blocks = placed.len().div_ceil(size).max(2);
    let middle = placed.len() * (blocks / 2) / blocks;
    placed.select_nth_unstable_by(middle, |a, b| {
        a.center[axis]
            .total_cmp(&b.center[axis])
            .then(a.tet.cmp(&b.tet))
    });
    let (low, high) = placed.split_at_mut(middle);
    bisect(mesh, low, size, parts);
    bisect(mesh, high, size, parts);
}
