//! The last phase of an exact cut: ungluing the faces that lie on it.

use glam::DVec3;

use super::stroke::Stroke;
use crate::mesh::geometry::{area_vector, mean};
use crate::mesh::{FaceId, ParticleId, TetId, distinct};
use crate::sim::{Body, Edit};

/// Opens the faces between the two sides of the cut, around the particles that a sweep has marked.
pub(super) fn faces_on_cut(edit: &mut Edit, stroke: &Stroke, marked: &[ParticleId]) {
    debug_assert!(marked.iter().all(|&particle| stroke.is_on_cut(particle)));
    let body = edit.body();
    let tets = distinct(marked.iter().flat_map(|&p| body.mesh().tets_around(p)));
    let faces: Vec<_> = tets
        .into_iter()
        .flat_map(TetId::faces)
        .filter(|&face| is_between_sides(body, stroke, face))
        .collect();
    edit.separate_faces(faces);

    // At the front of an open cut, its two sides still share edges. Splitting such an edge has
    // joined the sides at the new particle, so give each side a copy of it.
    let placed = edit.changes().particles_placed.iter();
    let placed: Vec<_> = placed.map(|&(particle, _)| particle).collect();
    for particle in placed {
        edit.separate_fans(particle);
    }
}

/// Whether a face is still glued, lies on the part of the cut that the blade has reached, and has
/// its two tets on opposite sides.
fn is_between_sides(body: &Body, stroke: &Stroke, face: FaceId) -> bool {
    let mesh = body.mesh();
    let Some(other) = mesh.neighbor(face) else {
        return false;
    };
    let corners = mesh.face_corners(face);
    if !corners.iter().all(|&corner| stroke.is_reached(corner)) {
        return false;
    }
    // Usually each tet has its fourth corner off the cut, and those are on opposite sides.
    if !is_tet_in_cut(body, stroke, face) && !is_tet_in_cut(body, stroke, other) {
        return true;
    }
    // Opening every face of a tet that lies in the cut would drop it out, so it is given a side.
    let normal: DVec3 = corners.iter().map(|corner| stroke.on_cut[corner]).sum();
    is_tet_above(body, stroke, face, normal) != is_tet_above(body, stroke, other, normal)
}

/// For a face on the cut: whether its tet's fourth corner is on the cut too.
fn is_tet_in_cut(body: &Body, stroke: &Stroke, face: FaceId) -> bool {
    let opposite_corner = body.mesh().corners(face.tet())[face.side()];
    stroke.is_on_cut(opposite_corner)
}

/// For a face on the cut: whether its tet belongs to the side that `normal` points to.
fn is_tet_above(body: &Body, stroke: &Stroke, face: FaceId, normal: DVec3) -> bool {
    let mesh = body.mesh();
    let points = |face: FaceId| mesh.face_corners(face).map(|p| body.positions()[p]);
    if is_tet_in_cut(body, stroke, face) {
        // Such a tet goes with the upper side, unless it has been parted from that already.
        let is_open_upward =
            |face: FaceId| mesh.is_exposed(face) && area_vector(points(face)).dot(normal) > 0.0;
        !face.tet().faces().into_iter().any(is_open_upward)
    } else {
        let into_tet = mean(body.tet_points(face.tet())) - mean(points(face));
        into_tet.dot(normal) > 0.0
    }
}
