//! Finding where a shape's points were in an earlier one, through their places in the rest shape.
//!
//! A point of the skin is found on the earlier skin. One on a face that was not yet cut is found in the earlier
//! tets, so that the face lies hidden inside.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cast::Shape;
use crate::error::Result;
use crate::mesh::geometry::{area_vector, closest_weights, mean};
use crate::mesh::{StoredMesh, StoredTopology, TetMesh};
use crate::surface::{Bvh, TetLocator};

/// The two sides of a cut coincide at rest. So a point is looked for this share of the way to the middle of one of
/// its triangles, which is on its own side.
const NUDGE: f64 = 0.05;
/// As a share of the body's size: a point of a cut face that is this near an earlier one is on it.
const REACH: f64 = 1e-3;

/// What is kept of a shape that has joined a later one's segment.
#[derive(Deserialize, Serialize)]
pub(super) struct EarlierShape {
    rest: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    first_exposed: usize,
    mesh: StoredMesh,
    topology: StoredTopology,
}

/// A point as a blend of a frame's positions.
#[derive(Clone, Copy, Default)]
pub(super) struct Lookup {
    places: [u32; 4],
    weights: [f32; 4],
}

impl Lookup {
    fn new(parts: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let mut lookup = Self::default();
        for (slot, (place, weight)) in parts.into_iter().enumerate() {
            lookup.places[slot] = place as u32;
            lookup.weights[slot] = weight as f32;
        }
        lookup
    }

    pub fn of(&self, positions: &[Vec3]) -> Vec3 {
        let parts = self.places.iter().zip(self.weights);
        parts
            .map(|(&place, weight)| positions[place as usize] * weight)
            .sum()
    }
}

impl EarlierShape {
    pub fn of(shape: &Shape, mesh: &TetMesh) -> Self {
        Self {
            rest: shape.rest.clone(),
            triangles: shape.skin.points.clone(),
            first_exposed: shape.first_exposed(),
            mesh: StoredMesh::of(mesh),
            topology: StoredTopology::of(mesh),
        }
    }

    /// One for each of the later shape's points. `size` is the body's.
    pub fn look_up(self, later: &Shape, size: f64) -> Result<Vec<Lookup>> {
        let mesh = self.mesh.restore(Some(&self.topology))?;
        let tets = TetLocator::of(&mesh);
        let skin = Bvh::new(
            self.triangles
                .iter()
                .map(|&each| corners(&self.rest, each))
                .collect(),
        );

        let look_up = |(&point, triangle): (&Vec3, usize)| {
            let point = point.as_dvec3();
            let own = corners(&later.rest, later.skin.points[triangle]);
            let normal = area_vector(own).normalize_or_zero();
            let probe = point.lerp(mean(own), NUDGE);
            let is_exposed = triangle >= later.first_exposed();
            let is_alike = |other: usize| {
                (other >= self.first_exposed) == is_exposed
                    && area_vector(skin.triangles()[other]).dot(normal) > 0.0
            };
            let reach = if is_exposed { REACH * size } else { size };
            if let Some(found) = skin.closest(probe, reach, is_alike) {
                let weights = closest_weights(point, skin.triangles()[found.triangle]);
                let places = self.triangles[found.triangle].map(|place| place as usize);
                return Lookup::new(places.into_iter().zip(weights));
            }
            let inside = tets.nearest(point - normal * REACH * size / 2.0);
            let parents = inside.iter().flat_map(|blend| blend.parents());
            Lookup::new(
                parents.map(|&(particle, weight)| (self.rest.len() + particle.index(), weight)),
            )
        };
        Ok(later
            .rest
            .par_iter()
            .zip(best_triangles(later))
            .map(look_up)
            .collect())
    }
}

fn corners(points: &[Vec3], triangle: [u32; 3]) -> [DVec3; 3] {
    triangle.map(|point| points[point as usize].into())
}

/// For each point, its largest triangle of the outer skin, or else its largest of all.
fn best_triangles(shape: &Shape) -> Vec<usize> {
    let rank = |triangle: usize| {
        let area = area_vector(corners(&shape.rest, shape.skin.points[triangle])).length();
        (triangle < shape.first_exposed() && area > 0.0, area)
    };
    let mut best: Vec<Option<usize>> = vec![None; shape.rest.len()];
    for (triangle, points) in shape.skin.points.iter().enumerate() {
        for &point in points {
            let best = &mut best[point as usize];
            if best.is_none_or(|best| rank(triangle) > rank(best)) {
                *best = Some(triangle);
            }
        }
    }
    best.into_iter().map(Option::unwrap_or_default).collect()
}
