//! How far, and which way, flesh is stretched.

use std::collections::BTreeSet;

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::mesh::geometry::{largest_eigenvalue, largest_eigenvector, mean};
use crate::mesh::{ParticleId, TetId};
use crate::sim::Body;

/// In mean edges of the uncut body. The few tets at a crack's tip would steer it along the mesh.
const DIRECTION_REACH: f64 = 2.0;

/// The strain around a particle as a share of its tear strain, or 0 if it cannot tear.
///
/// It is averaged by volume, so that one sliver decides nothing.
pub(super) fn load_at(body: &Body, particle: ParticleId) -> f64 {
    let (mut squared_stretch, mut limit, mut volume) = (DMat3::ZERO, 0.0, 0.0);
    for tet in body.mesh().tets_around(particle) {
        if let Some((tear_strain, f)) = body.tear_strain(tet).zip(body.deformation(tet)) {
            let weight = body.mesh().tet_volume(tet);
            squared_stretch += f.transpose() * f * weight;
            limit += tear_strain * weight;
            volume += weight;
        }
    }
    if volume > 0.0 {
        (largest_eigenvalue(squared_stretch / volume).sqrt() - 1.0) * volume / limit
    } else {
        0.0
    }
}

/// The particles whose load is at least `least`, the most loaded first.
pub(super) fn loaded_particles(body: &Body, least: f64) -> Vec<ParticleId> {
    let mesh = body.mesh();
    let is_loaded = |tet: TetId| {
        let (limit, f) = (
            (1.0 + least * body.tear_strain(tet)?).powi(2),
            body.deformation(tet)?,
        );
        let squared_stretch = f.transpose() * f;
        // Gershgorin's bound clears nearly every tet without an eigenvalue.
        Some(
            (squared_stretch.abs() * DVec3::ONE).max_element() >= limit
                && largest_eigenvalue(squared_stretch) >= limit,
        )
    };
    let tets = (0..mesh.tet_slots())
        .into_par_iter()
        .with_min_len(2048)
        .map(TetId::new);
    let tets = tets.filter(|&tet| mesh.has_tet(tet) && is_loaded(tet) == Some(true));
    let particles: BTreeSet<_> = tets.flat_map_iter(|tet| mesh.corners(tet)).collect();
    let mut loads: Vec<_> = particles
        .into_iter()
        .map(|p| (load_at(body, p), p))
        .filter(|load| load.0 >= least)
        .collect();
    loads.sort_by(|a, b| b.0.total_cmp(&a.0));
    loads.into_iter().map(|(_, particle)| particle).collect()
}

/// The direction, in the rest shape, in which the flesh about a particle is stretched most.
pub(super) fn direction_at(body: &Body, particle: ParticleId) -> DVec3 {
    let (mesh, reach) = (body.mesh(), DIRECTION_REACH * body.rest_metrics().edge);
    let is_near =
        |&tet: &TetId| mean(mesh.tet_points(tet)).distance(mesh.positions()[particle]) < reach;
    let mut waiting: Vec<_> = mesh.tets_around(particle).collect();
    let (mut seen, mut f) = (BTreeSet::from_iter(waiting.iter().copied()), DMat3::ZERO);
    while let Some(tet) = waiting.pop() {
        f += body.deformation(tet).unwrap_or(DMat3::ZERO) * mesh.tet_volume(tet);
        waiting.extend(
            mesh.glued_tets(tet)
                .filter(is_near)
                .filter(|&other| seen.insert(other)),
        );
    }
    largest_eigenvector(f.transpose() * f)
}
