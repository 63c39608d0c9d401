//! The remove-cut: the tets that the blade touches are removed.

use super::blade::Blade;
use super::stroke::Stroke;
use super::sweep::Sweep;
use crate::mesh::TetId;
use crate::mesh::geometry::TET_EDGES;
use crate::sim::Edit;

/// Makes one sweep of a remove-cut.
pub(super) fn cut(edit: &mut Edit, stroke: &Stroke, blade: &Blade) {
    let sweep = stroke.sweep(edit.body(), blade);
    let mut tets = sweep.nearby_tets();
    tets.retain(|&tet| is_touched(&sweep, tet));
    edit.remove_tets(tets);
}

/// The swept surface meets a tet if it crosses one of its edges, or if its rim enters the tet.
fn is_touched(sweep: &Sweep, tet: TetId) -> bool {
    let paths = sweep.mesh.corners(tet).map(|corner| sweep.path(corner));
    let is_crossed = |&[i, j]: &[usize; 2]| sweep.crossing([paths[i], paths[j]]).is_some();
    TET_EDGES.iter().any(is_crossed) || sweep.rim_points_in(tet).next().is_some()
}
