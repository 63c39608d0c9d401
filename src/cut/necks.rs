//! Necks: bridges that are found by what they join, where the fronts beside them are too tangled to go by.
//!
//! The flesh a little way out from the fronts is in one part around any ordinary cut, and in several
//! around a neck. The least area of faces between one of those and the rest is the neck's cross-section.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::chips::Opening;
use super::min_cut::Network;
use crate::mesh::{FaceId, ParticleId, TetId, TetMesh, distinct, sorted};

/// How many rings of tets around the fronts may be searched for the faces.
const RINGS: usize = 3;
/// At least this share of a neck's rim is on walls. With less it may be a stalk that the body always had.
const MIN_WALL_SHARE: f64 = 0.5;

/// The faces across a neck near these particles, if there is one. Its area is at most `max_area`, and
/// it frees nothing under `chip_volume`.
pub(super) fn faces_across(
    mesh: &TetMesh,
    particles: &[ParticleId],
    max_area: f64,
    chip_volume: f64,
) -> Option<Vec<FaceId>> {
    let mut region = tets_at(mesh, particles.iter().copied());
    for _ in 0..RINGS {
        let inner = region;
        region = tets_at(mesh, inner.iter().flat_map(|&tet| mesh.corners(tet)));
        let parts = parts_of_shell(mesh, &inner, &region);
        // The last part has been tried as the others' sink.
        for part in parts.iter().take(parts.len().saturating_sub(1)) {
            let others = parts.iter().filter(|&other| other != part).flatten();
            let network = Network::within(mesh, &region, part.clone(), distinct(others.copied()));
            let Some(faces) = network.least_cut(max_area) else {
                continue;
            };
            if has_rim_on_walls(mesh, &faces)
                && !Opening::new(mesh, &faces, chip_volume).frees_chip()
            {
                return Some(faces);
            }
        }
    }
    None
}

/// The tets around some particles, in order.
pub(super) fn tets_at(mesh: &TetMesh, particles: impl Iterator<Item = ParticleId>) -> Vec<TetId> {
    let particles = distinct(particles).into_iter();
    distinct(particles.flat_map(|particle| mesh.tets_around(particle)))
}

/// Groups the tets of a region's outer ring that are glued together, largest first. Each group is in order.
/// One with nothing beyond it is only the end of a flap, and is left out.
fn parts_of_shell(mesh: &TetMesh, inner: &[TetId], region: &[TetId]) -> Vec<Vec<TetId>> {
    let shell = region
        .iter()
        .filter(|tet| inner.binary_search(tet).is_err());
    let mut unseen: FxHashSet<_> = shell.clone().copied().collect();
    let is_outside = |tet: TetId| region.binary_search(&tet).is_err();
    let mut parts = Vec::new();
    for first in shell {
        if !unseen.remove(first) {
            continue;
        }
        let mut part = vec![*first];
        let mut visited = 0;
        while let Some(&tet) = part.get(visited) {
            visited += 1;
            part.extend(mesh.glued_tets(tet).filter(|other| unseen.remove(other)));
        }
        if part.iter().any(|&tet| mesh.glued_tets(tet).any(is_outside)) {
            parts.push(distinct(part));
        }
    }
    parts.sort_by_key(|part| Reverse(part.len()));
    parts
}

/// The edges that only one of these faces has.
pub(super) fn rim_of(mesh: &TetMesh, faces: &[FaceId]) -> Vec<[ParticleId; 2]> {
    let mut edges = Vec::new();
    for &face in faces {
        let [a, b, c] = mesh.face_corners(face);
        edges.extend([[a, b], [b, c], [c, a]].map(sorted));
    }
    edges.sort_unstable();
    let lone = edges.chunk_by(|a, b| a == b).filter(|same| same.len() == 1);
    lone.map(|same| same[0]).collect()
}

/// Whether all the rim of these faces is on the boundary, and enough of it on walls.
fn has_rim_on_walls(mesh: &TetMesh, faces: &[FaceId]) -> bool {
    let mut total = 0.0;
    let mut on_walls = 0.0;
    for [start, end] in rim_of(mesh, faces) {
        let has_edge = |&face: &FaceId| mesh.face_corners(face).contains(&end);
        let Some(beside) = mesh.boundary_around(start).find(has_edge) else {
            return false;
        };
        let length = mesh.positions()[start].distance(mesh.positions()[end]);
        total += length;
        if mesh.is_exposed(beside) {
            on_walls += length;
        }
    }
    on_walls > MIN_WALL_SHARE * total
}
