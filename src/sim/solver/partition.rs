//! Dividing tets into compact blocks.

use glam::DVec3;

use super::block::{Block, distinct_corners};
use super::scratch::MAX_PARTICLES;
use crate::mesh::geometry::mean;
use crate::mesh::{Bounds, TetId, TetMesh};

/// The most tets in a block. Larger blocks fill their batches better, and smaller ones share out better among
/// threads, which a small mesh is not worth.
pub(super) fn block_size(tets: usize) -> usize {
    if tets < 8000 {
        3072
    } else {
        (tets / 16).clamp(1536, 4096)
    }
}

/// A block may grow by half before it is divided, so that a cut seldom has to pack all of one.
pub(super) fn is_overgrown(mesh: &TetMesh, block: &Block, size: usize) -> bool {
    let may_overflow = block.particles.len() + 4 * block.stale.len() > MAX_PARTICLES;
    block.tets.len() > size * 3 / 2 || (may_overflow && !fits_scratch(mesh, &block.tets))
}

/// Halves the tets across their longest side, again and again, until each part fits a block.
pub(super) fn divide(mesh: &TetMesh, tets: &[TetId], size: usize) -> Vec<Vec<TetId>> {
    let mut placed: Vec<_> = tets
        .iter()
        .map(|&tet| (mean(mesh.tet_points(tet)), tet))
        .collect();
    let mut parts = Vec::new();
    bisect(mesh, &mut placed, size, &mut parts);
    parts
}

fn fits_scratch(mesh: &TetMesh, tets: &[TetId]) -> bool {
    4 * tets.len() <= MAX_PARTICLES || distinct_corners(mesh, tets).len() <= MAX_PARTICLES
}

fn bisect(mesh: &TetMesh, placed: &mut [(DVec3, TetId)], size: usize, parts: &mut Vec<Vec<TetId>>) {
    if placed.len() <= size {
        let mut tets: Vec<_> = placed.iter().map(|&(_, tet)| tet).collect();
        if fits_scratch(mesh, &tets) {
            tets.sort_unstable();
            parts.push(tets);
            return;
        }
    }
    let axis = Bounds::around(placed.iter().map(|&(center, _)| center))
        .size()
        .max_position();
    // In proportion to the blocks on each side, so that all come out nearly full.
    let blocks = placed.len().div_ceil(size).max(2);
    let middle = placed.len() * (blocks / 2) / blocks;
    placed.select_nth_unstable_by(middle, |a, b| {
        a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1))
    });
    let (low, high) = placed.split_at_mut(middle);
    bisect(mesh, low, size, parts);
    bisect(mesh, high, size, parts);
}
