//! The remove-cut: tets that the blade touches go.

use super::Blade;
use super::stroke::Stroke;
use crate::mesh::TetId;
use crate::mesh::geometry::TET_EDGES;
use crate::sim::Edit;

pub(super) fn cut(edit: &mut Edit, stroke: &Stroke, blade: &Blade) {
    let sweep = stroke.sweep(edit.body(), blade);
    let is_touched = |&tet: &TetId| {
        let paths = sweep.mesh.corners(tet).map(|p| sweep.path(p));
        TET_EDGES
            .iter()
            .any(|&[i, j]| sweep.crossing([paths[i], paths[j]]).is_some())
            || sweep.rim_points_in(tet).next().is_some()
    };
    let touched: Vec<_> = sweep.nearby_tets().into_iter().filter(is_touched).collect();
    edit.remove_tets(touched);
}
