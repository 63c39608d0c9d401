//! The triangles of one piece or collider, and how they join. It changes only with a cut.

use glam::Vec3A;
use rayon::prelude::*;

use crate::mesh::{ParticleId, Pieces, TetMesh};
use crate::surface::{Aabb, Adjacency, BoxTree};

/// The cosine of 25 degrees. Flatter edges cannot sink far into each other between their vertices.
const CREASE: f32 = 0.906;

#[derive(Debug)]
pub(in crate::sim) struct Shell {
    /// A piece's, one for each vertex.
    pub particles: Vec<ParticleId>,
    pub rest: Vec<Vec3A>,
    pub adjacency: Adjacency,
    /// Each edge once, as a side, with the creases first.
    pub edges: Vec<u32>,
    pub crease_count: usize,
    pub faces_tree: BoxTree,
    pub creases_tree: BoxTree,
    pub mean_edge: f32,
    /// Whether it has no inside, so that both faces of each triangle repel.
    pub is_sheet: bool,
}

impl Shell {
    pub fn of_pieces(mesh: &TetMesh, pieces: &Pieces) -> Vec<Self> {
        let mut lists = vec![(Vec::new(), Vec::new()); pieces.count()];
        let mut numbers = vec![None; mesh.positions().len()];
        for corners in mesh.boundary().map(|face| mesh.face_corners(face)) {
            let (particles, triangles) = &mut lists[pieces.of_particle(corners[0])];
            triangles.push(corners.map(|particle| {
                *numbers[particle].get_or_insert_with(|| {
                    particles.push(particle);
                    particles.len() as u32 - 1
                })
            }));
        }
        let shell = |(particles, triangles): (Vec<ParticleId>, _)| {
            let rest = particles
                .iter()
                .map(|&p| (mesh.positions()[p] - mesh.positions()[particles[0]]).as_vec3a())
                .collect();
            let adjacency = Adjacency::of_vertices(triangles, particles.len());
            Self {
                particles,
                ..Self::new(rest, adjacency, false)
            }
        };
        lists.into_par_iter().map(shell).collect()
    }

    pub fn new(rest: Vec<Vec3A>, adjacency: Adjacency, is_sheet: bool) -> Self {
        let corners =
            |triangle: usize| adjacency.vertices[triangle].map(|vertex| rest[vertex as usize]);
        let ends = |side: u32| {
            adjacency
                .ends(side as usize)
                .map(|vertex| rest[vertex as usize])
        };
        let normals: Vec<_> = (0..adjacency.vertices.len())
            .map(|triangle| normal_of(corners(triangle)))
            .collect();
        let is_crease = |&side: &u32| {
            adjacency.twin(side as usize).is_none_or(|twin| {
                let (normal, tip) = (
                    normals[side as usize / 3],
                    rest[adjacency.tip(twin) as usize],
                );
                let is_convex = normal.dot(tip - ends(side)[0]) < 0.0;
                let flip = if adjacency.agreeing_twin(twin).is_some() {
                    1.0
                } else {
                    -1.0
                };
                (is_convex || is_sheet) && flip * normal.dot(normals[twin / 3]) < CREASE
            })
        };
        let sides = (0..3 * normals.len() as u32).filter(|&side| {
            adjacency
                .twin(side as usize)
                .is_none_or(|twin| twin > side as usize)
        });
        let (mut edges, flat): (Vec<_>, Vec<_>) = sides.partition(is_crease);
        let creases_tree = BoxTree::new(edges.len(), |crease| Aabb::around(ends(edges[crease])));
        let crease_count = edges.len();
        edges.extend(flat);
        let mean_edge = edges
            .iter()
            .map(|&side| ends(side)[0].distance(ends(side)[1]))
            .sum::<f32>()
            / edges.len().max(1) as f32;
        let faces_tree = BoxTree::new(normals.len(), |triangle| Aabb::around(corners(triangle)));
        Self {
            particles: Vec::new(),
            rest,
            adjacency,
            edges,
            crease_count,
            faces_tree,
            creases_tree,
            mean_edge,
            is_sheet,
        }
    }

    #[inline]
    pub fn triangle(&self, triangle: usize) -> [usize; 3] {
        self.adjacency.vertices[triangle].map(|vertex| vertex as usize)
    }

    #[inline]
    pub fn ends(&self, side: usize) -> [usize; 2] {
        self.adjacency.ends(side).map(|vertex| vertex as usize)
    }
}

#[inline]
pub(super) fn normal_of([a, b, c]: [Vec3A; 3]) -> Vec3A {
    (b - a).cross(c - a).normalize_or_zero()
}
