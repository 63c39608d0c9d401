//! Which of a list of separate triangles touch: corners at one position are one vertex.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::mesh::DisjointSets;
use crate::mesh::geometry::area_vector;

/// A side, 3 × triangle + i, runs from the triangle's corner i to the next.
#[derive(Debug)]
pub(crate) struct Adjacency {
    pub vertices: Vec<[u32; 3]>,
    pub vertex_count: usize,
    /// For each side, the other side along the same edge, or `NO_TWIN`.
    twins: Vec<u32>,
}

const NO_TWIN: u32 = u32::MAX;

impl Adjacency {
    pub fn of(triangles: &[[DVec3; 3]]) -> Self {
        let mut numbers = FxHashMap::default();
        let mut number = |point: DVec3| {
            let next = numbers.len() as u32;
            // Adding zero turns -0 into 0.
            *numbers
                .entry((point + 0.0).to_array().map(f64::to_bits))
                .or_insert(next)
        };
        let vertices: Vec<_> = triangles
            .iter()
            .map(|triangle| triangle.map(&mut number))
            .collect();
        Self::of_vertices(vertices, numbers.len())
    }

    pub fn of_vertices(vertices: Vec<[u32; 3]>, vertex_count: usize) -> Self {
        let mut adjacency = Self {
            twins: vec![NO_TWIN; 3 * vertices.len()],
            vertices,
            vertex_count,
        };
        // Sorting by edge brings twins together.
        let key = |side: usize| {
            let [a, b] = adjacency.ends(side).map(u64::from);
            (a.min(b) << 32 | a.max(b), side as u32)
        };
        let mut sides: Vec<_> = (0..adjacency.twins.len()).map(key).collect();
        sides.sort_unstable();
        for same in sides.chunk_by(|(a, _), (b, _)| a == b) {
            if let [(_, a), (_, b)] = *same {
                adjacency.twins[a as usize] = b;
                adjacency.twins[b as usize] = a;
            }
        }
        adjacency
    }

    /// The other triangle's side, where exactly two meet.
    pub fn twin(&self, side: usize) -> Option<usize> {
        let twin = self.twins[side];
        (twin != NO_TWIN).then_some(twin as usize)
    }

    /// The twin, if its triangle is wound the same way as this one.
    pub fn agreeing_twin(&self, side: usize) -> Option<usize> {
        self.twin(side)
            .filter(|&twin| self.ends(twin)[0] == self.ends(side)[1])
    }

    /// The vertices at which a side starts and ends.
    pub fn ends(&self, side: usize) -> [u32; 2] {
        [side, Self::next(side)].map(|corner| self.vertices.as_flattened()[corner])
    }

    /// The vertex opposite a side.
    pub fn tip(&self, side: usize) -> u32 {
        self.vertices[side / 3][(side + 2) % 3]
    }

    /// The corner at which a side ends.
    pub fn next(side: usize) -> usize {
        side - side % 3 + (side + 1) % 3
    }
}

/// Each corner's normal, shared across edges that turn by no more than so many degrees.
pub(crate) fn smooth_normals(triangles: &[[DVec3; 3]], crease_angle: f32) -> Vec<[Vec3; 3]> {
    let adjacency = Adjacency::of(triangles);
    let least_cosine = f64::from(crease_angle).to_radians().cos();
    let normals: Vec<_> = triangles
        .iter()
        .map(|&triangle| area_vector(triangle).normalize_or_zero())
        .collect();
    let corners = triangles.as_flattened();

    // Group the corners that meet across smooth edges.
    let mut sets = DisjointSets::new(corners.len());
    for side in 0..corners.len() {
        let is_smooth = |twin: &usize| normals[side / 3].dot(normals[twin / 3]) >= least_cosine;
        if let Some(twin) = adjacency.agreeing_twin(side).filter(is_smooth) {
            sets.join([side, Adjacency::next(twin)]);
        }
    }
    let groups = sets.into_labels();

    // A group's normal is the mean of its triangles', weighted by their angles there.
    let mut sums = vec![DVec3::ZERO; groups.count];
    for (corner, &at) in corners.iter().enumerate() {
        if normals[corner / 3] == DVec3::ZERO {
            continue;
        }
        let next = Adjacency::next(corner);
        let angle = (corners[next] - at).angle_between(corners[Adjacency::next(next)] - at);
        sums[groups.of_member[corner] as usize] += normals[corner / 3] * angle;
    }
    let normal = |group: u32| sums[group as usize].normalize_or(DVec3::Y).as_vec3();
    let (by_triangle, _) = groups.of_member.as_chunks();
    by_triangle
        .iter()
        .map(|groups| groups.map(normal))
        .collect()
}
