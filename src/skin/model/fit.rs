//! What a body must know of its model, so as to weigh what that does and touch things where that does.

use glam::DVec3;
use rayon::prelude::*;

use crate::mesh::geometry::mean;
use crate::mesh::{FaceId, ParticleId, TetMesh};
use crate::meshing::SolidModel;
use crate::sim::SkinFit;
use crate::surface::Bvh;

/// A model that is all sheets has no volume, and is given this share of its tets'.
const MIN_FILL: f64 = 0.05;
/// In edges: a particle sinks no further than this, or its tets would be no help in keeping things out.
const MAX_INSET: f64 = 0.5;
/// A particle sinks no further than this share of the way through the tets, so that a thin part keeps some thickness.
const MAX_THICKNESS_SHARE: f64 = 0.45;
/// A ray through the tets starts this share of its length in, so that it misses its own particle's faces.
const RAY_START_SHARE: f64 = 1e-3;
/// How many times the insets are adjusted.
const ROUNDS: usize = 6;

pub(super) fn measure(solid: &SolidModel, mesh: &TetMesh, edge: f64) -> SkinFit {
    SkinFit {
        fill: (solid.volume_within(mesh) / mesh.volume()).max(MIN_FILL),
        insets: insets(solid, mesh, edge),
    }
}

/// How far in along its normal each particle must go, for the boundary to lie through the model's surface.
fn insets(solid: &SolidModel, mesh: &TetMesh, edge: f64) -> Vec<f32> {
    let rest = mesh.positions();
    let normals = mesh.skin_normals();
    let boundary = Bvh::new(mesh.boundary_triangles());
    let particles = || (0..rest.len()).into_par_iter().map(ParticleId::new);
    let limit_at = |particle: ParticleId| {
        let reach = -normals[particle] * edge * MAX_INSET / MAX_THICKNESS_SHARE;
        if reach == DVec3::ZERO {
            return 0.0;
        }
        let mut hits = Vec::new();
        let start = rest[particle] + reach * RAY_START_SHARE;
        boundary.crossings([start, start + reach], &mut hits);
        MAX_INSET * edge * hits.first().map_or(1.0, |hit| hit.distance)
    };
    let limits: Vec<_> = particles().map(limit_at).collect();

    let mut insets = vec![0.0; rest.len()];
    for _ in 0..ROUNDS {
        let sunk = |particle: ParticleId| rest[particle] - normals[particle] * insets[particle];
        let adjusted = |particle: ParticleId| {
            let height_of = |face: FaceId| {
                let middle = mean(mesh.face_corners(face).map(sunk));
                (middle - solid.nearest(middle)).dot(normals[particle])
            };
            let heights: Vec<_> = mesh.boundary_around(particle).map(height_of).collect();
            // What sticks out most is what meets the floor, so the lowest face counts for half.
            let lowest = heights.iter().copied().reduce(f64::min).unwrap_or(0.0);
            let typical = heights.iter().sum::<f64>() / heights.len().max(1) as f64;
            (insets[particle] + lowest.midpoint(typical)).clamp(0.0, limits[particle])
        };
        insets = particles().map(adjusted).collect();
    }
    insets.into_iter().map(|inset| inset as f32).collect()
}
