//! The mesh while it is being made: cells that are replaced a patch at a time.
//!
//! Each triangle of the skin is a cell too, whose fourth corner is [`OUTSIDE`]. The complex then has
//! no boundary, and one rule for collapsing, flipping or splitting serves both skin and inside.

use glam::DVec3;

use super::cell::{CellId, Edge, Limits, OUTSIDE, Patch, Vertex, skin_opposite};
use super::fit::{Facet, Fit, Tolerance};
use super::quality::quality;
use crate::error::Result;
use crate::mesh::geometry::{area_vector, signed_volume};
use crate::mesh::{TetMesh, sorted};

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
    /// Each vertex's cells.
    around: Vec<Vec<CellId>>,
    /// How many of each vertex's cells are skin.
    skin_counts: Vec<u16>,
    /// For each vertex, the time when a cell of it last changed.
    changed: Vec<u32>,
    time: u32,
    /// The slots of `cells` that can be used again.
    free: Vec<CellId>,
    tet_count: usize,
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

    /// Advances the clock, and returns a time for [`has_changed_since`](Self::has_changed_since).
    pub fn now(&mut self) -> u32 {
        self.time += 1;
        self.time
    }

    pub fn has_changed_since(&self, vertex: Vertex, time: u32) -> bool {
        self.changed[vertex as usize] >= time
    }

    /// The vertices that some cell still uses.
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

    /// Each edge once, from its lower vertex.
    pub fn edges(&self) -> Vec<Edge> {
        let mut edges = Vec::new();
        let mut seen_from = vec![OUTSIDE; self.points.len()];
        for vertex in self.vertices() {
            for &cell in self.around(vertex) {
                for other in self.corners(cell) {
                    if other > vertex && other != OUTSIDE && seen_from[other as usize] != vertex {
                        seen_from[other as usize] = vertex;
                        edges.push([vertex, other]);
                    }
                }
            }
        }
        edges
    }

    pub fn middle(&self, [a, b]: Edge) -> DVec3 {
        self.point(a).midpoint(self.point(b))
    }

    pub fn length(&self, [a, b]: Edge) -> f64 {
        self.point(a).distance(self.point(b))
    }

    /// The points of a cell of the skin, anticlockwise from outside.
    pub fn triangle(&self, [a, b, c, _]: [Vertex; 4]) -> [DVec3; 3] {
        [self.point(a), self.point(b), self.point(c)]
    }

    /// The mean normal of a vertex's skin, weighted by area.
    pub fn normal_at(&self, vertex: Vertex) -> DVec3 {
        let areas = self
            .skin_around(vertex)
            .map(|cell| area_vector(self.triangle(self.corners(cell))));
        areas.sum::<DVec3>().normalize_or_zero()
    }

    pub fn volume(&self, corners: [Vertex; 4]) -> f64 {
        signed_volume(corners.map(|corner| self.point(corner)))
    }

    /// The quality that a cell with these corners has now, or would have.
    #[inline]
    pub fn quality_of(&self, [a, b, c, d]: [Vertex; 4]) -> f64 {
        if d == OUTSIDE {
            f64::INFINITY
        } else {
            quality([self.point(a), self.point(b), self.point(c), self.point(d)])
        }
    }

    /// The lowest quality among the cells.
    pub fn worst(&self, cells: &[CellId]) -> f64 {
        cells
            .iter()
            .map(|&cell| self.quality(cell))
            .fold(f64::INFINITY, |a, b| if b < a { b } else { a })
    }

    /// The same tet, positively oriented.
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
        self.add_cell(skin_opposite(tet, apex));
    }

    pub fn add_cell(&mut self, corners: [Vertex; 4]) -> CellId {
        debug_assert!(
            !corners[..3].contains(&OUTSIDE),
            "only the last corner may be outside"
        );
        let is_skin = corners[3] == OUTSIDE;
        let cell = Cell {
            corners,
            quality: self.quality_of(corners) as f32,
        };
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
        let corners = self.corners(id);
        let is_skin = self.is_skin(id);
        debug_assert_ne!(corners[0], OUTSIDE, "cell {id} is free already");
        for &corner in &corners[..4 - usize::from(is_skin)] {
            let around = &mut self.around[corner as usize];
            if let Some(place) = around.iter().position(|&cell| cell == id) {
                around.swap_remove(place);
            }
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

    /// Makes the change, and hands the old skin's samples to the new.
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
            for corner in corners {
                if corner != OUTSIDE {
                    self.changed[corner as usize] = self.time;
                }
            }
            self.loosen_samples(cell);
            self.offer_to_samples(cell);
        }
        self.fit.settle();
    }

    fn loosen_samples(&mut self, cell: CellId) {
        if self.is_skin(cell) {
            self.fit.loosen(cell);
        }
    }

    fn offer_to_samples(&mut self, cell: CellId) {
        if self.is_skin(cell) {
            let facet = Facet::new(self.triangle(self.corners(cell)));
            self.fit.offer(cell, facet);
        }
    }

    pub fn into_mesh(self) -> Result<TetMesh> {
        let mut tets: Vec<_> = self.tets().map(|tet| self.corners(tet)).collect();
        tets.sort_unstable_by_key(|&corners| sorted(corners));
        // Points are numbered as the tets first use them, which keeps neighbours near in memory.
        let mut numbers = vec![OUTSIDE; self.points.len()];
        let mut points = Vec::new();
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
