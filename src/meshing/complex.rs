//! The mesh while it is being made: cells that are replaced a patch at a time.
//!
//! Each triangle of the skin is a cell too, whose fourth corner is [`OUTSIDE`]. The complex then has
//! no boundary, and one rule for collapsing, flipping or splitting serves both skin and inside.

use glam::DVec3;

use super::fit::{Fit, Tolerance};
use super::quality::quality;
use crate::mesh::geometry::{area_vector, signed_volume};
use crate::{Result, TetMesh};

pub(super) type Vertex = u32;
pub(super) type Edge = [Vertex; 2];
pub(super) type CellId = u32;

pub(super) const OUTSIDE: Vertex = Vertex::MAX;

#[derive(Clone, Copy)]
struct Cell {
    /// Positively oriented. All are `OUTSIDE` in a free slot.
    corners: [Vertex; 4],
    /// Infinite for the skin.
    quality: f32,
}

#[derive(Default)]
pub(super) struct Complex {
    pub points: Vec<DVec3>,
    pub fit: Fit,
    cells: Vec<Cell>,
    /// Each vertex's cells, and how many of them are skin.
    around: Vec<Vec<CellId>>,
    skin_counts: Vec<u16>,
    /// For each vertex, the time when a cell of it last changed.
    changed: Vec<u32>,
    time: u32,
    free: Vec<CellId>,
    tet_count: usize,
}

/// Cells to take out, and those that fill their place.
#[derive(Default)]
pub(super) struct Patch {
    pub old: Vec<CellId>,
    pub new: Vec<[Vertex; 4]>,
}

/// What a change must keep to. Where a patch is past a limit already, it need only get no worse.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub quality: f64,
    pub error: f64,
}

impl Complex {
    pub fn tet_count(&self) -> usize {
        self.tet_count
    }

    pub fn point(&self, vertex: Vertex) -> DVec3 {
        self.points[vertex as usize]
    }

    pub fn corners(&self, cell: CellId) -> [Vertex; 4] {
        self.cells[cell as usize].corners
    }

    pub fn quality(&self, cell: CellId) -> f64 {
        self.cells[cell as usize].quality.into()
    }

    pub fn around(&self, vertex: Vertex) -> &[CellId] {
        &self.around[vertex as usize]
    }

    pub fn is_on_skin(&self, vertex: Vertex) -> bool {
        self.skin_counts[vertex as usize] > 0
    }

    pub fn is_skin(&self, cell: CellId) -> bool {
        self.corners(cell)[3] == OUTSIDE
    }

    /// A later call of [`has_changed_since`](Self::has_changed_since) takes this.
    pub fn now(&mut self) -> u32 {
        self.time += 1;
        self.time
    }

    pub fn has_changed_since(&self, vertex: Vertex, time: u32) -> bool {
        self.changed[vertex as usize] >= time
    }

    pub fn vertices(&self) -> impl Iterator<Item = Vertex> + '_ {
        (0..self.points.len() as Vertex).filter(|&vertex| !self.around(vertex).is_empty())
    }

    pub fn tets(&self) -> impl Iterator<Item = CellId> + '_ {
        (0..self.cells.len() as CellId).filter(|&cell| !self.is_skin(cell))
    }

    pub fn skin(&self) -> impl Iterator<Item = CellId> + '_ {
        (0..self.cells.len() as CellId)
            .filter(|&cell| self.is_skin(cell) && self.corners(cell)[0] != OUTSIDE)
    }

    pub fn skin_around(&self, vertex: Vertex) -> impl Iterator<Item = CellId> + Clone + '_ {
        self.around(vertex)
            .iter()
            .copied()
            .filter(|&cell| self.is_skin(cell))
    }

    pub fn around_edge(&self, [a, b]: Edge) -> impl Iterator<Item = CellId> + '_ {
        self.around(a)
            .iter()
            .copied()
            .filter(move |&cell| self.corners(cell).contains(&b))
    }

    pub fn has_edge(&self, edge: Edge) -> bool {
        self.around_edge(edge).next().is_some()
    }

    pub fn edges(&self) -> Vec<Edge> {
        let (mut edges, mut seen_from) = (Vec::new(), vec![OUTSIDE; self.points.len()]);
        for vertex in self.vertices() {
            for other in self
                .around(vertex)
                .iter()
                .flat_map(|&cell| self.corners(cell))
            {
                if other > vertex
                    && other != OUTSIDE
                    && std::mem::replace(&mut seen_from[other as usize], vertex) != vertex
                {
                    edges.push([vertex, other]);
                }
            }
        }
        edges
    }

    pub fn length(&self, [a, b]: Edge) -> f64 {
        self.point(a).distance(self.point(b))
    }

    pub fn triangle(&self, [a, b, c, _]: [Vertex; 4]) -> [DVec3; 3] {
        [self.point(a), self.point(b), self.point(c)]
    }

    pub fn normal_at(&self, vertex: Vertex) -> DVec3 {
        let areas = self
            .skin_around(vertex)
            .map(|cell| area_vector(self.triangle(self.corners(cell))));
        areas.sum::<DVec3>().normalize_or_zero()
    }

    pub fn volume(&self, corners: [Vertex; 4]) -> f64 {
        signed_volume(corners.map(|corner| self.point(corner)))
    }

    #[inline]
    pub fn quality_of(&self, [a, b, c, d]: [Vertex; 4]) -> f64 {
        if d == OUTSIDE {
            f64::INFINITY
        } else {
            quality([self.point(a), self.point(b), self.point(c), self.point(d)])
        }
    }

    pub fn worst(&self, cells: &[CellId]) -> f64 {
        cells
            .iter()
            .map(|&cell| self.quality(cell))
            .fold(f64::INFINITY, |a, b| if b < a { b } else { a })
    }

    pub fn upright(&self, [a, b, c, d]: [Vertex; 4]) -> [Vertex; 4] {
        if self.volume([a, b, c, d]) < 0.0 {
            [b, a, c, d]
        } else {
            [a, b, c, d]
        }
    }

    pub fn add_vertex(&mut self, point: DVec3) -> Vertex {
        self.points.push(point);
        self.around.push(Vec::new());
        self.skin_counts.push(0);
        self.changed.push(self.time);
        self.points.len() as Vertex - 1
    }

    /// Covers the face of a tet that is opposite this corner.
    pub fn add_skin(&mut self, tet: [Vertex; 4], apex: Vertex) {
        let [a, b, c, _] = with_last(tet, apex);
        self.add_cell([b, a, c, OUTSIDE]);
    }

    pub fn add_cell(&mut self, corners: [Vertex; 4]) -> CellId {
        let (cell, is_skin) = (
            Cell {
                corners,
                quality: self.quality_of(corners) as f32,
            },
            corners[3] == OUTSIDE,
        );
        let id = self.free.pop().unwrap_or(self.cells.len() as CellId);
        match self.cells.get_mut(id as usize) {
            Some(slot) => *slot = cell,
            None => self.cells.push(cell),
        }
        for &corner in &corners[..4 - usize::from(is_skin)] {
            self.around[corner as usize].push(id);
            self.skin_counts[corner as usize] += u16::from(is_skin);
            self.changed[corner as usize] = self.time;
        }
        self.tet_count += usize::from(!is_skin);
        id
    }

    fn remove_cell(&mut self, id: CellId) {
        let (corners, is_skin) = (self.corners(id), self.is_skin(id));
        for &corner in &corners[..4 - usize::from(is_skin)] {
            let around = &mut self.around[corner as usize];
            around
                .iter()
                .position(|&cell| cell == id)
                .map(|place| around.swap_remove(place));
            self.skin_counts[corner as usize] -= u16::from(is_skin);
        }
        self.cells[id as usize] = Cell {
            corners: [OUTSIDE; 4],
            quality: f32::INFINITY,
        };
        self.tet_count -= usize::from(!is_skin);
        self.free.push(id);
    }

    /// Makes the change if it keeps to the limits.
    pub fn try_replace(&mut self, patch: &Patch, limits: Limits) -> bool {
        let least = self
            .worst(&patch.old)
            .min(limits.quality)
            .max(f64::MIN_POSITIVE);
        let allowed = patch
            .new
            .iter()
            .all(|&corners| self.quality_of(corners) >= least)
            && self.skin_fits(
                &patch.old,
                patch.new.iter().copied(),
                Tolerance::OrNoWorse(limits.error),
            );
        if allowed {
            self.replace(patch);
        }
        allowed
    }

    pub fn replace(&mut self, patch: &Patch) {
        for &cell in &patch.old {
            self.loosen_samples(cell);
            self.remove_cell(cell);
        }
        for &corners in &patch.new {
            let cell = self.add_cell(corners);
            self.offer_to_samples(cell);
        }
        self.fit.settle();
    }

    /// Brings all else up to date with a vertex whose point has been changed.
    pub fn finish_move(&mut self, vertex: Vertex) {
        for place in 0..self.around(vertex).len() {
            let cell = self.around(vertex)[place];
            let corners = self.corners(cell);
            self.cells[cell as usize].quality = self.quality_of(corners) as f32;
            corners
                .into_iter()
                .filter(|&corner| corner != OUTSIDE)
                .for_each(|corner| self.changed[corner as usize] = self.time);
            self.loosen_samples(cell);
            self.offer_to_samples(cell);
        }
        self.fit.settle();
    }

    pub fn into_mesh(self) -> Result<TetMesh> {
        // In the order that the tets first use them, which keeps neighbours near each other in memory.
        let mut tets: Vec<_> = self.tets().map(|tet| self.corners(tet)).collect();
        tets.sort_unstable_by_key(|&corners| crate::mesh::sorted(corners));
        let (mut numbers, mut points) = (vec![OUTSIDE; self.points.len()], Vec::new());
        for corner in tets.as_flattened_mut() {
            if numbers[*corner as usize] == OUTSIDE {
                numbers[*corner as usize] = points.len() as u32;
                points.push(self.point(*corner));
            }
            *corner = numbers[*corner as usize];
        }
        TetMesh::new(&points, &tets)
    }
}

/// The same cell, with the same orientation, with this corner last.
pub(super) fn with_last([a, b, c, d]: [Vertex; 4], last: Vertex) -> [Vertex; 4] {
    match last {
        _ if last == a => [d, c, b, a],
        _ if last == b => [c, d, a, b],
        _ if last == c => [b, a, d, c],
        _ => [a, b, c, d],
    }
}

pub(super) fn with_corner_replaced(corners: [Vertex; 4], old: Vertex, new: Vertex) -> [Vertex; 4] {
    corners.map(|corner| if corner == old { new } else { corner })
}
