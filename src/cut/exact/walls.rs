//! The walls of earlier cuts that are near a sweep, as the flesh now lies.

use glam::DVec3;
use rustc_hash::FxHashSet;

use crate::cut::blade::Blade;
use crate::cut::stroke::Stroke;
use crate::mesh::geometry::{area_vector, closest_on_triangle, ray_triangle};
use crate::mesh::{Bounds, ParticleId, TetId};
use crate::sim::Body;

/// A wall runs beside a cut if the cosine between their normals is more than this.
const PARALLEL_COSINE: f64 = 0.7;

/// They are copies, so they outlast the splits that the sweep makes.
#[derive(Default)]
pub(super) struct Walls {
    walls: Vec<Wall>,
    corners: FxHashSet<ParticleId>,
}

struct Wall {
    corners: [DVec3; 3],
    bounds: Bounds,
    piece: usize,
}

impl Wall {
    fn runs_beside(&self, normal: DVec3) -> bool {
        let area = area_vector(self.corners);
        area.dot(normal).abs() > PARALLEL_COSINE * area.length()
    }
}

impl Walls {
    /// The walls of these tets, but for those that the stroke is still making.
    pub fn of(body: &Body, stroke: &Stroke, tets: &[TetId]) -> Self {
        let mesh = body.mesh();
        let mut walls = Vec::new();
        let mut all_corners = FxHashSet::default();
        for face in tets.iter().flat_map(|tet| tet.faces()) {
            if mesh.neighbor(face).is_some() || !mesh.is_exposed(face) {
                continue;
            }
            let particles = mesh.face_corners(face);
            if particles
                .into_iter()
                .all(|particle| stroke.has_made(particle))
            {
                continue;
            }
            let corners = particles.map(|particle| body.positions()[particle]);
            all_corners.extend(particles);
            walls.push(Wall {
                corners,
                bounds: Bounds::around(corners),
                piece: body.piece_of(particles[0]),
            });
        }
        Self {
            walls,
            corners: all_corners,
        }
    }

    pub fn has_corner(&self, particle: ParticleId) -> bool {
        self.corners.contains(&particle)
    }

    /// Whether any is about parallel to the swept surface, and within reach of it.
    pub fn any_run_beside(&self, blade: &Blade, reach: f64) -> bool {
        let normal = blade.normal();
        let is_near = |wall: &Wall| {
            wall.corners
                .iter()
                .any(|&at| blade.distance_to(at) <= reach)
        };
        self.walls
            .iter()
            .any(|wall| wall.runs_beside(normal) && is_near(wall))
    }

    pub fn is_empty(&self) -> bool {
        self.walls.is_empty()
    }

    fn within(&self, reach: f64, from: DVec3, piece: usize) -> impl Iterator<Item = &Wall> {
        let walls = self.walls.iter();
        walls.filter(move |wall| wall.piece == piece && wall.bounds.grown(reach).contains(from))
    }

    /// Whether a point in the flesh of a piece is under a wall that is parallel to a cut with this normal.
    pub fn cover(&self, from: DVec3, piece: usize, reach: f64, normal: DVec3) -> bool {
        let start = from - normal * reach;
        self.within(reach, from, piece).any(|wall| {
            wall.runs_beside(normal)
                && ray_triangle(start, normal, wall.corners)
                    .is_some_and(|(at, _)| at <= 2.0 * reach)
        })
    }

    /// The nearest point of a wall to one in the flesh of a piece, if any is within reach.
    pub fn nearest(&self, from: DVec3, piece: usize, reach: f64) -> Option<DVec3> {
        let walls = self.within(reach, from, piece);
        let points = walls.map(|wall| closest_on_triangle(from, wall.corners));
        let points = points.filter(|point| point.distance(from) <= reach);
        points.min_by(|a, b| a.distance(from).total_cmp(&b.distance(from)))
    }
}
