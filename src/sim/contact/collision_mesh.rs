//! The triangles of one piece or collider, and how they join. They change only with an edit.
//!
//! A side is one edge of one triangle: side 3 t + i of triangle t starts at its corner i.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::groups::CollisionGroups;
use crate::mesh::{ParticleId, Pieces, Revision, TetMesh};
use crate::surface::{Aabb, Adjacency, BoxTree};

/// An edge is a crease if its triangles' normals have a smaller cosine than this, which is 25
/// degrees. Flatter edges cannot sink far into each other between their vertices.
pub(super) const CREASE: f32 = 0.906;

/// A body's part in contact.
#[derive(Clone, Debug, Default)]
pub(crate) struct Collision {
    pub groups: CollisionGroups,
    pub self_collision: bool,
    /// One for each piece. They are made when the narrow phase first needs them.
    pub(super) meshes: Vec<Arc<CollisionMesh>>,
    /// The revision of the tet mesh that those were made from.
    revision: Option<Revision>,
}

#[derive(Debug)]
pub(crate) struct CollisionMesh {
    /// A piece's particle for each vertex. A collider has none.
    pub particles: Vec<ParticleId>,
    pub rest: Vec<Vec3A>,
    pub adjacency: Adjacency,
    /// One side for each edge, with the creases first.
    pub edges: Vec<u32>,
    pub crease_count: usize,
    pub faces_tree: BoxTree,
    pub creases_tree: BoxTree,
    pub mean_edge: f32,
    /// Whether it has no inside, so that both faces of each triangle repel.
    pub is_sheet: bool,
}

/// One piece's boundary, with its vertices numbered from 0.
#[derive(Clone, Default)]
struct Boundary {
    particles: Vec<ParticleId>,
    triangles: Vec<[u32; 3]>,
}

impl Collision {
    pub(super) fn update_meshes(&mut self, mesh: &TetMesh, pieces: &Pieces) {
        if self.revision == Some(mesh.revision()) {
            return;
        }
        // An edit leaves most pieces as they were, and their trees need not be built again.
        let earlier: FxHashMap<_, _> = self
            .meshes
            .iter()
            .map(|own| (own.particles.first().copied(), own))
            .collect();
        let of_boundary = |boundary: Boundary| {
            let rest = boundary.rest(mesh);
            match earlier.get(&boundary.particles.first().copied()) {
                Some(&own) if own.rest == rest && own.has(&boundary) => own.clone(),
                _ => Arc::new(CollisionMesh::of_boundary(boundary, rest)),
            }
        };
        self.meshes = boundaries(mesh, pieces)
            .into_par_iter()
            .map(of_boundary)
            .collect();
        self.revision = Some(mesh.revision());
    }
}

impl Boundary {
    /// Its vertices at rest, measured from the first.
    fn rest(&self, mesh: &TetMesh) -> Vec<Vec3A> {
        let positions = mesh.positions();
        let from_first =
            |&particle: &ParticleId| positions[particle] - positions[self.particles[0]];
        self.particles
            .iter()
            .map(|particle| from_first(particle).as_vec3a())
            .collect()
    }
}

fn boundaries(mesh: &TetMesh, pieces: &Pieces) -> Vec<Boundary> {
    let mut boundaries = vec![Boundary::default(); pieces.count()];
    let mut vertex_of = vec![None; mesh.positions().len()];
    for face in mesh.boundary() {
        let corners = mesh.face_corners(face);
        let Boundary {
            particles,
            triangles,
        } = &mut boundaries[pieces.of_particle(corners[0])];
        let mut triangle = [0; 3];
        for (vertex, particle) in triangle.iter_mut().zip(corners) {
            *vertex = *vertex_of[particle].get_or_insert(particles.len() as u32);
            if *vertex as usize == particles.len() {
                particles.push(particle);
            }
        }
        triangles.push(triangle);
    }
    boundaries
}

impl CollisionMesh {
    fn has(&self, boundary: &Boundary) -> bool {
        self.particles == boundary.particles && self.adjacency.vertices == boundary.triangles
    }

    fn of_boundary(boundary: Boundary, rest: Vec<Vec3A>) -> Self {
        let Boundary {
            particles,
            triangles,
        } = boundary;
        let adjacency = Adjacency::of_vertices(triangles, particles.len());
        Self {
            particles,
            ..Self::new(rest, adjacency, false)
        }
    }

    /// The two ends of a capsule's axis, with no triangles.
    pub fn of_axis(half_length: f32) -> Self {
        let ends = vec![Vec3A::Y * half_length, Vec3A::NEG_Y * half_length];
        Self::new(ends, Adjacency::of(&[]), false)
    }

    /// It is solid if the triangles are closed and face outward, and is otherwise a sheet.
    pub fn of_triangles(triangles: &[[DVec3; 3]]) -> Self {
        let has_three_corners = |[a, b, c]: &[DVec3; 3]| a != b && b != c && c != a;
        let triangles: Vec<_> = triangles
            .iter()
            .copied()
            .filter(has_three_corners)
            .collect();
        let adjacency = Adjacency::of(&triangles);
        let mut rest = vec![Vec3A::ZERO; adjacency.vertex_count];
        for (&vertex, corner) in adjacency
            .vertices
            .as_flattened()
            .iter()
            .zip(triangles.as_flattened())
        {
            rest[vertex as usize] = corner.as_vec3a();
        }
        let is_closed =
            (0..3 * triangles.len()).all(|side| adjacency.agreeing_twin(side).is_some());
        let volume: f64 = triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c))).sum();
        let is_solid = is_closed && volume > 0.0;
        Self::new(rest, adjacency, !is_solid)
    }

    fn new(rest: Vec<Vec3A>, adjacency: Adjacency, is_sheet: bool) -> Self {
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

        // A rim is a crease. So is a sharp fold, unless it is a solid's valley, which no edge can reach.
        let is_crease = |&side: &u32| {
            let Some(twin) = adjacency.twin(side as usize) else {
                return true;
            };
            let normal = normals[side as usize / 3];
            let twin_tip = rest[adjacency.tip(twin) as usize];
            let is_convex = normal.dot(twin_tip - ends(side)[0]) < 0.0;
            let twin_facing = if adjacency.agreeing_twin(twin).is_some() {
                1.0
            } else {
                -1.0
            };
            (is_convex || is_sheet) && twin_facing * normal.dot(normals[twin / 3]) < CREASE
        };
        let is_first_of_edge = |&side: &u32| {
            adjacency
                .twin(side as usize)
                .is_none_or(|twin| twin > side as usize)
        };
        let sides = (0..3 * normals.len() as u32).filter(is_first_of_edge);
        let (mut edges, flat_edges): (Vec<_>, Vec<_>) = sides.partition(is_crease);
        let crease_count = edges.len();
        edges.extend(flat_edges);

        let total_length: f32 = edges
            .iter()
            .map(|&side| ends(side)[0].distance(ends(side)[1]))
            .sum();
        let mean_edge = total_length / edges.len().max(1) as f32;
        let creases_tree = BoxTree::new(crease_count, |crease| Aabb::around(ends(edges[crease])));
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

    /// A collider's vertices, turned about its origin.
    pub fn turned_points(&self, rotation: DQuat) -> impl Iterator<Item = Vec3A> {
        let turned = move |point: &Vec3A| (rotation * point.as_dvec3()).as_vec3a();
        self.rest.iter().map(turned)
    }

    /// A triangle's vertices.
    #[inline]
    pub fn triangle(&self, triangle: usize) -> [usize; 3] {
        self.adjacency.vertices[triangle].map(|vertex| vertex as usize)
    }

    /// A side's vertices.
    #[inline]
    pub fn ends(&self, side: usize) -> [usize; 2] {
        self.adjacency.ends(side).map(|vertex| vertex as usize)
    }

    /// A side, and the other side of its edge if there is one.
    #[inline]
    pub fn sides_of_edge(&self, side: usize) -> impl Iterator<Item = usize> + use<> {
        std::iter::once(side).chain(self.adjacency.twin(side))
    }
}

/// It is zero for a triangle with no area.
#[inline]
pub(super) fn normal_of([a, b, c]: [Vec3A; 3]) -> Vec3A {
    (b - a).cross(c - a).normalize_or_zero()
}
