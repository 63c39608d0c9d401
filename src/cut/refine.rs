//! Halving the tets around a shallow cut, so that its lips have particles enough to open.
//!
//! Only an edge that is the longest of all its tets is halved, which keeps their shapes (Rivara 1984).

use glam::DVec3;

use super::Blade;
use super::stroke::Stroke;
use crate::mesh::geometry::TET_EDGES;
use crate::mesh::{Blend, TetId, TetMesh};
use crate::sim::Edit;

/// The longest edge to leave, in mean edges of the uncut body: at most, and at least.
const COARSEST: f64 = 0.6;
const FINEST: f64 = 1.0 / 16.0;
/// A short nick gets this many edges along it.
const EDGES_PER_CUT: f64 = 3.0;
/// How far ahead of an unfinished sweep to work, in mean edges. Tets that the blade is in cannot be
/// halved: their new edges might lie where it has already been.
const LEAD: f64 = 1.5;

/// Halves the tets at the skin that the rim of the cut passes through. Gives the length aimed for.
pub(super) fn along_rim(edit: &mut Edit, stroke: &mut Stroke, blade: &Blade) -> f64 {
    let grain = edit.body().rest_metrics().edge;
    let lengths = [
        blade.before,
        blade.after,
        [blade.before[0], blade.after[0]],
        [blade.before[1], blade.after[1]],
    ];
    let size = lengths
        .map(|[a, b]| a.distance(b))
        .into_iter()
        .fold(0.0, f64::max);
    let size = if stroke.fresh && blade.finished {
        size
    } else {
        f64::INFINITY
    };
    let longest = (size / EDGES_PER_CUT).clamp(FINEST * grain, COARSEST * grain);

    let lead =
        |end: usize| (blade.after[end] - blade.before[end]).normalize_or_zero() * LEAD * grain;
    let ahead = |end: usize| {
        blade.after[end]
            + if blade.finished {
                DVec3::ZERO
            } else {
                lead(end)
            }
    };
    let reach = Blade {
        after: [ahead(0), ahead(1)],
        ..*blade
    };

    let sweep = stroke.sweep(edit.body(), &reach);
    let mut waiting = if sweep.rim_is_near() {
        sweep.nearby_tets()
    } else {
        Vec::new()
    };
    while let Some(tet) = waiting.pop() {
        let mesh = edit.mesh();
        let wanted = stroke
            .sweep(edit.body(), &reach)
            .rim_points_in(tet)
            .next()
            .is_some()
            && longest_edge(mesh, tet).0 > longest
            && is_at_skin(mesh, tet);
        let Some(middle) = wanted.then(|| edge_to_halve(mesh, tet)).flatten() else {
            continue;
        };
        let entered = |tet| {
            mesh.corners(tet)
                .iter()
                .any(|p| stroke.on_cut.contains_key(p))
        };
        if mesh.tets_holding(&middle).any(entered) {
            continue;
        }
        if let Some(made) = edit.split(middle) {
            stroke.follow(&[(made, middle)]);
            waiting.push(tet);
            waiting.extend(edit.mesh().tets_around(made));
        }
    }
    longest
}

/// Whether it has an edge or more on the boundary.
fn is_at_skin(mesh: &TetMesh, tet: TetId) -> bool {
    let on_skin = |&particle: &_| {
        let mut faces = mesh.tets_around(particle).flat_map(TetId::faces);
        faces.any(|face| {
            mesh.neighbor(face).is_none() && mesh.face_corners(face).contains(&particle)
        })
    };
    mesh.corners(tet).iter().filter(|p| on_skin(p)).count() >= 2
}

/// Climbs from this tet's longest edge to one that is the longest of all its tets. Gives its middle.
fn edge_to_halve(mesh: &TetMesh, tet: TetId) -> Option<Blend> {
    let mut edge = longest_edge(mesh, tet);
    loop {
        let beside = mesh
            .tets_holding(&edge.1)
            .map(|tet| longest_edge(mesh, tet))
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        if beside.0 <= edge.0 * 1.01 {
            return Some(edge.1);
        }
        edge = beside;
    }
}

/// Its length, and its middle.
fn longest_edge(mesh: &TetMesh, tet: TetId) -> (f64, Blend) {
    let (corners, points) = (mesh.corners(tet), mesh.tet_points(tet));
    let length = |[i, j]: [usize; 2]| points[i].distance(points[j]);
    let edge = TET_EDGES.into_iter().fold([0, 1], |best, edge| {
        if length(edge) > length(best) {
            edge
        } else {
            best
        }
    });
    (
        length(edge),
        Blend::new(edge.map(|end| (corners[end], 0.5))),
    )
}
