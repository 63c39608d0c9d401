//! The split-cut: two tets come unglued where the blade passes between their centres.

use super::blade::Blade;
use super::stroke::Stroke;
use super::sweep::Sweep;
use crate::mesh::{Blend, FaceId, TetId, TetMesh};
use crate::sim::Edit;

/// The corners' weights at the centre of a tet or, with the first three, of a face. They are a little
/// uneven, so that a blade along a lattice passes through no centre exactly.
const CENTER_WEIGHTS: [f64; 4] = [0.250_31, 0.249_83, 0.250_07, 0.249_79];
/// A splinter is a group of at most this many tets, which would fall out of a rough cut.
const MAX_SPLINTER_TETS: usize = 6;
/// A body has at least this many tets for each one of a splinter, so that a small one can be cut.
const MIN_BODY_TO_SPLINTER: usize = 20;

/// Makes one sweep of a split-cut. `tets` are those near the blade.
pub(super) fn cut(edit: &mut Edit, stroke: &Stroke, blade: &Blade, tets: &[TetId]) {
    let sweep = stroke.sweep(edit.body(), blade);
    // The way between two centres bends at their face, so that it stays within the two tets. If the
    // blade crosses both halves of it, the centres are on the same side.
    let is_between_sides = |&face: &FaceId| {
        sweep.mesh.neighbor(face).is_some_and(|other| {
            crosses_way_to_face(&sweep, face) && !crosses_way_to_face(&sweep, other)
        })
    };
    let faces: Vec<_> = tets
        .iter()
        .flat_map(|tet| tet.faces())
        .filter(is_between_sides)
        .collect();
    separate_without_splinters(edit, faces);
}

/// Whether the blade passes between the centre of a face and the centre of its tet.
fn crosses_way_to_face(sweep: &Sweep, face: FaceId) -> bool {
    let tet_corners = sweep.mesh.corners(face.tet());
    let tet_center = Blend::new(tet_corners.into_iter().zip(CENTER_WEIGHTS));
    // Sorted, so that the face's two tets agree on its centre.
    let mut face_corners = sweep.mesh.face_corners(face);
    face_corners.sort_unstable();
    let face_center = Blend::new(face_corners.into_iter().zip(CENTER_WEIGHTS));

    let way = [sweep.path_of(&tet_center), sweep.path_of(&face_center)];
    sweep.crossing(way).is_some()
}

/// Opens the faces one by one, but leaves any that is all that holds a splinter.
pub(super) fn separate_without_splinters(edit: &mut Edit, faces: Vec<FaceId>) {
    let max_tets = MAX_SPLINTER_TETS.min(edit.mesh().tet_count() / MIN_BODY_TO_SPLINTER);
    for face in faces {
        let mesh = edit.mesh();
        let Some(other) = mesh.neighbor(face) else {
            continue;
        };
        if !holds_splinter(mesh, face, max_tets) && !holds_splinter(mesh, other, max_tets) {
            edit.separate_faces([face]);
        }
    }
}

/// Whether opening this face would leave its tet in a loose group of at most `max_tets`.
fn holds_splinter(mesh: &TetMesh, opened: FaceId, max_tets: usize) -> bool {
    // Search breadth first from the tet, through every face but this one.
    let mut group = vec![opened.tet()];
    let mut visited = 0;
    while let Some(&tet) = group.get(visited) {
        visited += 1;
        let other_faces = tet.faces().into_iter().filter(|&face| face != opened);
        for neighbor in other_faces.filter_map(|face| mesh.neighbor(face)) {
            if !group.contains(&neighbor.tet()) {
                group.push(neighbor.tet());
            }
        }
        if group.len() > max_tets {
            return false;
        }
    }
    // If the search came round to the tet across the face, opening it frees nothing.
    mesh.neighbor(opened)
        .is_some_and(|other| !group.contains(&other.tet()))
}
