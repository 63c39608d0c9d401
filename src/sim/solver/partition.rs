//! Dividing tets into compact blocks.

use glam::DVec3;

use super::block::{Block, distinct_corners};
use super::scratch::MAX_PARTICLES;
use crate::mesh::geometry::mean;
use crate::mesh::{Bounds, TetId, TetMesh};

/// Larger blocks fill their batches better; smaller ones share out better among threads.
const MAX_TETS: usize = 1536;

/// A block may grow by half before it is divided, so that a cut seldom has to pack all of one.
pub(super) fn is_overgrown(mesh: &TetMesh, block: &Block) -> bool {
    let may_overflow = block.particles.len() + 4 * block.stale.len() > MAX_PARTICLES;
    block.tets.len() > MAX_TETS * 3 / 2 || (may_overflow && !fits_scratch(mesh, &block.tets))
}

/// Halves the tets across their longest side, again and again, until each part fits a block.
pub(super) fn divide(mesh: &TetMesh, tets: &[TetId]) -> Vec<Vec<TetId>> {
    let mut placed: Vec<_> = tets.iter().map(|&tet| (mean(mesh.tet_points(tet)), tet)).collect();
    let mut parts = Vec::new();
    bisect(mesh, &mut placed, &mut parts);
    parts
}

fn fits_scratch(mesh: &TetMesh, tets: &[TetId]) -> bool {
    4 * tets.len() <= MAX_PARTICLES || distinct_corners(mesh, tets).len() <= MAX_PARTICLES
}

fn bisect(mesh: &TetMesh, placed: &mut [(DVec3, TetId)], parts: &mut Vec<Vec<TetId>>) {
    if placed.len() <= MAX_TETS {
        let mut tets: Vec<_> = placed.iter().map(|&(_, tet)| tet).collect();
        if fits_scratch(mesh, &tets) {
            tets.sort_unstable();
            parts.push(tets);
            return;
        }
    }
    let axis = Bounds::around(placed.iter().map(|&(center, _)| center)).size().max_position();
    // In proportion to the blocks on each side, so that all come out nearly full.
    let blocks = placed.len().div_ceil(MAX_TETS).max(2);
    let middle = placed.len() * (blocks / 2) / blocks;
    placed.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    let (low, high) = placed.split_at_mut(middle);
    bisect(mesh, low, parts);
    bisect(mesh, high, parts);
}
