//! How far, and which way, flesh is stretched.
//!
//! For a deformation gradient F, the eigenvalues of the right Cauchy-Green tensor FᵀF are the squares
//! of the principal stretches. A *load* is the largest principal strain as a share of the tear strain.

use std::collections::BTreeSet;

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::mesh::geometry::{largest_eigenvalue, largest_eigenvector, mean};
use crate::mesh::{ParticleId, TetId};
use crate::sim::Body;

/// The radius over which a direction is averaged, in mean edges of the uncut body. The few tets at a
/// crack's tip would steer it along the mesh.
const DIRECTION_RADIUS: f64 = 2.0;
/// Fewer tets than this are not worth another thread.
const TETS_PER_TASK: usize = 2048;

/// The load around a particle, or 0 if it cannot tear.
///
/// It is averaged by volume, so that one sliver decides nothing.
pub(super) fn load_at(body: &Body, particle: ParticleId) -> f64 {
    let mut cauchy_green_sum = DMat3::ZERO;
    let mut tear_strain_sum = 0.0;
    let mut volume = 0.0;
    for tet in body.mesh().tets_around(particle) {
        if let Some(tear_strain) = body.tear_strain(tet)
            && let Some(f) = body.deformation(tet)
        {
            let weight = body.mesh().tet_volume(tet);
            cauchy_green_sum += f.transpose() * f * weight;
            tear_strain_sum += tear_strain * weight;
            volume += weight;
        }
    }
    if volume > 0.0 {
        let strain = largest_eigenvalue(cauchy_green_sum / volume).sqrt() - 1.0;
        strain * volume / tear_strain_sum
    } else {
        0.0
    }
}

/// The particles whose load is at least `min_load`, the most loaded first.
pub(super) fn loaded_particles(body: &Body, min_load: f64) -> Vec<ParticleId> {
    // A particle's load is an average over its tets, so only the corners of loaded tets can qualify.
    let mesh = body.mesh();
    let candidates: BTreeSet<_> = (0..mesh.tet_slots())
        .into_par_iter()
        .with_min_len(TETS_PER_TASK)
        .map(TetId::new)
        .filter(|&tet| mesh.has_tet(tet) && is_loaded(body, tet, min_load))
        .flat_map_iter(|tet| mesh.corners(tet))
        .collect();
    let mut loaded: Vec<_> = candidates
        .into_iter()
        .map(|particle| (load_at(body, particle), particle))
        .filter(|&(load, _)| load >= min_load)
        .collect();
    loaded.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    loaded.into_iter().map(|(_, particle)| particle).collect()
}

/// Whether one tet's own load is at least `min_load`.
fn is_loaded(body: &Body, tet: TetId, min_load: f64) -> bool {
    let Some(tear_strain) = body.tear_strain(tet) else {
        return false;
    };
    let Some(f) = body.deformation(tet) else {
        return false;
    };
    let min_squared_stretch = (1.0 + min_load * tear_strain).powi(2);
    let cauchy_green = f.transpose() * f;
    // Gershgorin's bound clears nearly every tet without an eigenvalue.
    let upper_bound = (cauchy_green.abs() * DVec3::ONE).max_element();
    upper_bound >= min_squared_stretch && largest_eigenvalue(cauchy_green) >= min_squared_stretch
}

/// The direction, in the rest shape, in which the flesh about a particle is stretched most.
pub(super) fn direction_at(body: &Body, particle: ParticleId) -> DVec3 {
    let mesh = body.mesh();
    let center = mesh.positions()[particle];
    let radius = DIRECTION_RADIUS * body.rest_metrics().edge;
    let is_near = |tet: TetId| mean(mesh.tet_points(tet)).distance(center) < radius;

    // Sum F by volume, spreading only through glued faces, so as not to jump across a crack.
    let mut waiting: Vec<_> = mesh.tets_around(particle).collect();
    let mut seen: BTreeSet<_> = waiting.iter().copied().collect();
    let mut f = DMat3::ZERO;
    while let Some(tet) = waiting.pop() {
        f += body.deformation(tet).unwrap_or(DMat3::ZERO) * mesh.tet_volume(tet);
        for neighbor in mesh.glued_tets(tet) {
            if is_near(neighbor) && seen.insert(neighbor) {
                waiting.push(neighbor);
            }
        }
    }
    largest_eigenvector(f.transpose() * f)
}
