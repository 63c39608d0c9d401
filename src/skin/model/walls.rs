//! All the walls of a mesh, with their caps. Each is measured once, and kept while it stays where it is.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::binding::Binding;
use super::caps::Cap;
use super::wall::{Wall, WallKey};
use crate::mesh::TetMesh;

/// Fewer walls than this are not worth a thread's turn.
const MIN_WALLS_PER_TASK: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct CappedWall {
    pub wall: Wall,
    pub cap: Cap,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Walls {
    /// In the order of their faces.
    pub list: Vec<CappedWall>,
}

impl Walls {
    /// Follows the mesh. Gives the triangles that met the walls which have gone, or meet the new ones.
    pub fn update(&mut self, binding: &Binding, mesh: &TetMesh) -> Vec<u32> {
        let earlier = self.list.drain(..).map(|old| (old.wall.particles, old));
        let mut earlier: FxHashMap<WallKey, CappedWall> = earlier.collect();
        let mut is_new = Vec::new();
        for face in mesh.boundary().filter(|&face| mesh.is_exposed(face)) {
            let wall = Wall::unmeasured(mesh, face);
            let old = earlier.get(&wall.particles);
            let is_same = old.is_some_and(|old| old.wall.corners == wall.corners);
            is_new.push(!is_same);
            if is_same && let Some(mut same) = earlier.remove(&wall.particles) {
                same.wall.face = face;
                self.list.push(same);
            } else {
                let cap = Cap::default();
                self.list.push(CappedWall { wall, cap });
            }
        }

        let walls = self.list.iter_mut().zip(is_new);
        let mut new: Vec<_> = walls
            .filter_map(|(wall, is_new)| is_new.then_some(wall))
            .collect();
        let tasks = new.par_iter_mut().with_min_len(MIN_WALLS_PER_TASK);
        tasks.for_each(|CappedWall { wall, cap }| {
            wall.measure(binding);
            *cap = Cap::of(wall, binding);
        });
        let changed = new.into_iter().map(|new| &*new).chain(earlier.values());
        let segments = changed.flat_map(|changed| &changed.wall.segments);
        segments.map(|segment| segment.triangle).collect()
    }
}
