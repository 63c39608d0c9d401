//! Marking the inside of an exact cut: a particle for each edge that the blade crossed.

use super::cutter::Cutter;
use crate::cut::sweep::{Crossing, Reach, Sweep, position_at};
use crate::mesh::geometry::{TET_EDGES, rms_edge};
use crate::mesh::{Blend, ParticleId, TetId, TetMesh, distinct, sorted};

/// How far a blade goes back over its path for the edges that others have made there, in edges of
/// the largest tet concerned. That is enough to start from outside the tet.
const RETRACE_EDGES: f64 = 2.0;

/// An edge of the mesh that the blade passes through.
#[derive(Clone, Copy)]
pub(super) struct CrossedEdge {
    pub ends: [ParticleId; 2],
    pub crossing: Crossing,
}

impl CrossedEdge {
    /// The point of the edge that the blade passes through.
    pub fn point(&self) -> Blend {
        let [start, end] = self.ends;
        let along = self.crossing.along_segment;
        Blend::new([(start, 1.0 - along), (end, along)])
    }

    /// How far that point is from the middle, from 0 to 0.5.
    fn off_center(&self) -> f64 {
        (self.crossing.along_segment - 0.5).abs()
    }

    /// Whether the mesh still has this edge. A split replaces it with two.
    fn is_in(&self, mesh: &TetMesh) -> bool {
        let [start, end] = self.ends;
        mesh.tets_around(start)
            .any(|tet| mesh.corners(tet).contains(&end))
    }
}

impl Cutter<'_, '_> {
    /// The edges of these tets that the blade passes through, and that have no end on the cut.
    /// Those crossed nearest an end come first, since they have most to gain from a slide.
    pub fn crossed_edges(&self, tets: &[TetId]) -> Vec<CrossedEdge> {
        let sweep = self.sweep();
        let reach = sweep.reach(0.0);
        let edges = distinct(tets.iter().flat_map(|&tet| edges_in(reach, &sweep, tet)));
        let mut crossed: Vec<_> = edges
            .into_iter()
            .filter(|ends| !self.stroke.touches_cut(ends))
            .filter_map(|ends| {
                let crossing = sweep.crossing(ends.map(|end| sweep.path(end)))?;
                Some(CrossedEdge { ends, crossing })
            })
            .collect();
        crossed.sort_by(|a, b| b.off_center().total_cmp(&a.off_center()));
        crossed
    }

    /// Leaves none of these edges joining the two sides of the cut.
    pub fn mark_crossed_edges(&mut self, edges: &[CrossedEdge]) {
        // Marking an end settles every edge that meets there, so all the slides and snaps come
        // first, and only the edges that they leave are split.
        self.mark_edges_by(edges, Self::slide_or_snap_an_end);
        self.mark_edges_by(edges, Self::split_or_take_an_end);

        for edge in edges {
            debug_assert!(
                self.stroke.touches_cut(&edge.ends) || !edge.is_in(self.edit.mesh()),
                "no edge that the blade crossed joins the two sides"
            );
        }
    }

    /// For each edge that has no end on the cut yet, marks the particle that `choose` gives.
    fn mark_edges_by(
        &mut self,
        edges: &[CrossedEdge],
        choose: impl Fn(&mut Self, &CrossedEdge) -> Option<ParticleId>,
    ) {
        for edge in edges {
            if self.stroke.touches_cut(&edge.ends) {
                continue;
            }
            let point = edge.point();
            let normal = self.sweep().frame_at(edge.crossing, &point).z_axis;
            let Some(particle) = choose(self, edge) else {
                continue;
            };
            self.mark(particle, normal);
            // An end may lie further along the blade's way than the blade has come.
            if self.is_ahead(particle) {
                self.stroke.unreached.insert(particle);
            }
        }
    }

    /// An end of a crossed edge that can stand for the crossing, so that the edge needs no split.
    fn slide_or_snap_an_end(&mut self, edge: &CrossedEdge) -> Option<ParticleId> {
        let point = edge.point();
        self.try_slide(point).or_else(|| {
            point.particles().find(|&end| {
                self.passes_near(end, edge.crossing, &point) && !self.would_put_a_tet_in_cut(end)
            })
        })
    }

    /// A new particle at the crossing. Where that would flatten a tet, the nearer end has to do:
    /// the cut is then a little off, but an edge left whole would hold it shut.
    fn split_or_take_an_end(&mut self, edge: &CrossedEdge) -> Option<ParticleId> {
        let point = edge.point();
        let nearer_end = point.heaviest();
        Some(self.edit.split(point).unwrap_or(nearer_end))
    }

    /// Whether the blade, going on as it goes at this crossing, passes within the snap distance of
    /// the particle.
    fn passes_near(&self, particle: ParticleId, crossing: Crossing, point: &Blend) -> bool {
        let sweep = self.sweep();
        let position = |particle| position_at(sweep.path(particle), crossing.time);
        let offset = position(particle) - point.mix(|parent, weight| position(parent) * weight);
        let snap_distance = self.snap_distance(point);
        if offset.length() <= snap_distance {
            return true;
        }

        // A particle that is far along the edge may still be near the swept surface, if the edge
        // meets that at a shallow angle. In the surface's frame, x is in lengths of the blade, y is
        // in sweeps, and z is the height above the surface.
        let Some(to_surface) = sweep.frame_at(crossing, point).try_inverse() else {
            return false;
        };
        let local = to_surface * offset;
        let along_blade = crossing.along_blade + local.x;
        let time = crossing.time + local.y;

        // It must also be inside the rim. The surface goes on past this sweep if the stroke does.
        let is_between_tips = (0.0..=1.0).contains(&along_blade);
        let is_after_start = time >= 0.0 || !sweep.is_first;
        let is_before_finish = time <= 1.0 || !self.blade.finished;
        local.z.abs() <= snap_distance && is_between_tips && is_after_start && is_before_finish
    }

    /// Another blade that works in the same tets makes new edges where this one has already been.
    /// They would bridge the cut, so the blade goes over the last of its path again, for those alone.
    ///
    /// This leaves the cutter with the longer sweep, so it is the last phase that marks.
    pub fn retrace_for_others_edges(&mut self) {
        let mesh = self.edit.mesh();
        let shared_tets: Vec<_> = self
            .stroke
            .placed_by_others
            .iter()
            .flat_map(|&particle| mesh.tets_around(particle))
            .filter(|&tet| self.stroke.touches_cut(&mesh.corners(tet)))
            .collect();
        let distance = shared_tets
            .iter()
            .map(|&tet| RETRACE_EDGES * rms_edge(mesh.tet_points(tet)))
            .fold(0.0, f64::max);

        // Nothing records where the flesh was that long ago, so it is taken as it now is.
        for (before, after) in self.blade.before.iter_mut().zip(self.blade.after) {
            let backward = (*before - after).normalize_or_zero();
            *before += backward * distance;
        }
        self.ignores_flesh_motion = true;

        let mut crossed = self.crossed_edges(&shared_tets);
        let placed_by_others = &self.stroke.placed_by_others;
        crossed.retain(|edge| edge.ends.iter().any(|end| placed_by_others.contains(end)));
        self.mark_crossed_edges(&crossed);
    }
}

/// The edges of a tet that are not wholly to one side of a box. Each has its lower id first, so that tets
/// agree on an edge that they share.
fn edges_in(
    reach: Reach,
    sweep: &Sweep,
    tet: TetId,
) -> impl Iterator<Item = [ParticleId; 2]> + use<> {
    let corners = sweep.mesh.corners(tet);
    let outcodes = corners.map(|corner| reach.outcode(sweep.path(corner)));
    let edges = TET_EDGES
        .into_iter()
        .filter(move |&[i, j]| outcodes[i] & outcodes[j] == 0);
    edges.map(move |ends| sorted(ends.map(|end| corners[end])))
}
