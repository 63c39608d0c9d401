//! The split-cut: two tets come unglued where the blade passes between their centres.

use super::Blade;
use super::stroke::Stroke;
use crate::mesh::{Blend, FaceId, TetId, TetMesh};
use crate::sim::Edit;

/// A little off centre, so that a blade along a lattice passes through no centre exactly.
const CENTER: [f64; 4] = [0.250_31, 0.249_83, 0.250_07, 0.249_79];
/// The largest group of tets that is kept from falling out of the cut's rough face.
const MAX_SPLINTER: usize = 6;

pub(super) fn cut(edit: &mut Edit, stroke: &Stroke, blade: &Blade, tets: Vec<TetId>) {
    let sweep = stroke.sweep(edit.body(), blade);
    let mesh = sweep.mesh;
    let center = |tet: TetId| {
        let center = Blend::new(mesh.corners(tet).into_iter().zip(CENTER));
        [center.of(sweep.before), center.of(sweep.after)]
    };
    // The way between two centres bends at their face, so that it stays within the two tets.
    let is_crossed = |face: FaceId| {
        let mut corners = mesh.face_corners(face);
        corners.sort_unstable();
        let door = Blend::new(corners.into_iter().zip(CENTER));
        sweep
            .crossing([
                center(face.tet()),
                [door.of(sweep.before), door.of(sweep.after)],
            ])
            .is_some()
    };
    let parted = |&face: &FaceId| {
        mesh.neighbor(face)
            .is_some_and(|other| is_crossed(face) && !is_crossed(other))
    };
    let faces: Vec<_> = tets
        .into_iter()
        .flat_map(TetId::faces)
        .filter(parted)
        .collect();
    separate_without_splinters(edit, faces);
}

/// Opens the faces one by one, but leaves any that is the last hold of a splinter.
pub(super) fn separate_without_splinters(edit: &mut Edit, faces: Vec<FaceId>) {
    let limit = MAX_SPLINTER.min(edit.mesh().tet_count() / 20);
    for face in faces {
        let Some(other) = edit.mesh().neighbor(face) else {
            continue;
        };
        if !holds_splinter(edit.mesh(), face, limit) && !holds_splinter(edit.mesh(), other, limit) {
            edit.separate_faces([face]);
        }
    }
}

/// Whether this face is all that glues its tet, and at most `limit` in all, to the rest.
fn holds_splinter(mesh: &TetMesh, hold: FaceId, limit: usize) -> bool {
    let (mut group, mut visited) = (vec![hold.tet()], 0);
    while let Some(&tet) = group.get(visited) {
        visited += 1;
        for neighbor in tet
            .faces()
            .into_iter()
            .filter(|&face| face != hold)
            .filter_map(|face| mesh.neighbor(face))
        {
            if !group.contains(&neighbor.tet()) {
                group.push(neighbor.tet());
            }
        }
        if group.len() > limit {
            return false;
        }
    }
    mesh.neighbor(hold)
        .is_some_and(|other| !group.contains(&other.tet()))
}
