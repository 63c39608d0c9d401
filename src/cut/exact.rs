//! The exact cut: put particles on the swept surface until it is made of faces, then open those.
//!
//! A particle is put on the surface in one of three ways. A *slide* moves one that is nearly there,
//! in the rest shape. A *snap* counts one that is very near as there, without moving it. A *split*
//! makes a new one, and divides the tets that hold the point. Splits come last, since they alone add
//! tets. However it got there, the particle is then *marked* as on the cut.
//!
//! An edge with a marked end does not cross the cut: it only touches it. So once every edge that the
//! blade passed through has been split or has a marked end, no edge joins the two sides, and the
//! faces with three marked corners are the cut.

use glam::DVec3;

use super::blade::Blade;
use super::stroke::Stroke;
use super::sweep::{Crossing, Sweep, position_at};
use super::{open, refine};
use crate::mesh::geometry::{TET_EDGES, rms_edge};
use crate::mesh::{Blend, ParticleId, TetId, TetMesh, distinct};
use crate::sim::Edit;

/// A particle with at least this weight at a point is slid there, if it can be. A split so near to
/// it would make thin tets.
const MIN_SLIDE_WEIGHT: f64 = 0.65;
/// The snap distance, as a share of the edge that the point is on.
const SNAP_SHARE: f64 = 0.07;
/// Limits on the snap distance, as shares of the target edge. The lower one keeps repeated cuts from
/// dividing a tet for ever, and the upper one keeps the cut true where tets are large.
const MIN_SNAP: f64 = 0.05;
const MAX_SNAP: f64 = 0.12;
/// How far a blade goes back over its path for the edges that others have made there, in edges of
/// the largest tet concerned. That is enough to start from outside the tet.
const RETRACE_EDGES: f64 = 2.0;
/// Pieces smaller than this many mean tets of the uncut body are dropped: they simulate badly.
const CRUMB_TETS: f64 = 0.25;

/// Makes one sweep of an exact cut. `tets` are those near the blade.
pub(super) fn cut(edit: &mut Edit, stroke: &mut Stroke, blade: &Blade, tets: &[TetId]) {
    edit.drop_crumbs_under(CRUMB_TETS);

    // 1. Refine the skin along the rim, so that a shallow cut has particles enough to open.
    let target_edge = refine::along_rim(edit, stroke, blade);
    let mut cutter = Cutter::new(edit, stroke, blade, target_edge);

    // 2. Catch up with the particles that earlier sweeps marked ahead of the edge.
    cutter.mark_newly_reached();

    // 3. Mark the rim, so that the cut ends where the blade did and not at the nearest edge.
    cutter.mark_rim(with_added_tets(tets, cutter.edit));

    // 4. Mark the inside of the swept surface: a particle for each edge that the blade crossed.
    let crossed = cutter.crossed_edges(&with_added_tets(tets, cutter.edit));
    cutter.mark_crossed_edges(&crossed);

    // 5. Do the same for the edges that other blades have made across this one's recent path.
    cutter.retrace_for_others_edges();

    // 6. Unglue the faces that lie on the cut, which gives each side its own particles.
    open::faces_on_cut(cutter.edit, cutter.stroke, &cutter.marked);
    cutter.update_stroke();
}

/// The tets, and all that the edit has added so far by splitting.
fn with_added_tets(tets: &[TetId], edit: &Edit) -> Vec<TetId> {
    let added = edit.changes().tets_added.iter().map(|&(tet, _)| tet);
    tets.iter().copied().chain(added).collect()
}

/// An edge of the mesh that the blade passes through.
#[derive(Clone, Copy)]
struct CrossedEdge {
    ends: [ParticleId; 2],
    crossing: Crossing,
}

impl CrossedEdge {
    /// The point of the edge that the blade passes through.
    fn point(&self) -> Blend {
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

/// The state of one sweep while it marks particles.
struct Cutter<'a, 'b> {
    edit: &'a mut Edit<'b>,
    stroke: &'a mut Stroke,
    blade: Blade,
    /// Whether to take the flesh as standing still where it now is.
    ignores_flesh_motion: bool,
    /// The length of the edges that the cut aims for, which sets the scale of its tolerances.
    target_edge: f64,
    /// How many of the edit's placed particles the stroke has been told of.
    followed: usize,
    /// The particles that this sweep has marked.
    marked: Vec<ParticleId>,
}

/// What every phase uses.
impl<'a, 'b> Cutter<'a, 'b> {
    fn new(
        edit: &'a mut Edit<'b>,
        stroke: &'a mut Stroke,
        blade: &Blade,
        target_edge: f64,
    ) -> Self {
        Self {
            followed: edit.changes().particles_placed.len(),
            edit,
            stroke,
            blade: *blade,
            ignores_flesh_motion: false,
            target_edge,
            marked: Vec::new(),
        }
    }

    fn sweep(&self) -> Sweep<'_> {
        let mut sweep = self.stroke.sweep(self.edit.body(), &self.blade);
        if self.ignores_flesh_motion {
            sweep.before = sweep.after;
        }
        sweep
    }

    /// Tells the stroke of the particles that were made or slid since it was last told.
    fn update_stroke(&mut self) {
        let placed = &self.edit.changes().particles_placed;
        self.stroke.follow(&placed[self.followed..]);
        self.followed = placed.len();
        debug_assert_eq!(
            self.stroke.positions.len(),
            self.edit.body().positions().len(),
            "the stroke knows where every particle started"
        );
    }

    /// Records that a particle is on the cut, where the cut has this normal.
    fn mark(&mut self, particle: ParticleId, normal: DVec3) {
        self.update_stroke();
        self.stroke.on_cut.insert(particle, normal);
        self.stroke.unreached.remove(&particle);
        self.marked.push(particle);
    }

    /// Whether the edge has yet to come to a particle, going as it goes in this sweep.
    fn is_ahead(&self, particle: ParticleId) -> bool {
        // The particle's offset from the edge's line shrinks as the edge closes in, so the change
        // in it is the edge's heading. The particle is ahead if what is left points the same way.
        let [from, to] = self.sweep().path(particle);
        let before = offset_from_line(from, self.blade.before);
        let after = offset_from_line(to, self.blade.after);
        let heading = (before - after).normalize_or_zero();
        after.dot(heading) > MIN_SNAP * self.target_edge
    }

    /// How near to this point a particle, edge or face must be to count as at it.
    fn snap_distance(&self, point: &Blend) -> f64 {
        let rest = self.edit.mesh().positions();
        let nearest = point.heaviest();
        let edge = point
            .particles()
            .map(|particle| rest[particle].distance(rest[nearest]))
            .fold(0.0, f64::max);
        (SNAP_SHARE * edge).clamp(MIN_SNAP * self.target_edge, MAX_SNAP * self.target_edge)
    }

    /// Whether marking the particle would put all four corners of a tet on the cut. Such a tet
    /// belongs to neither side.
    fn would_put_a_tet_in_cut(&self, particle: ParticleId) -> bool {
        let mesh = self.edit.mesh();
        mesh.tets_around(particle).any(|tet| {
            mesh.corners(tet)
                .iter()
                .all(|&corner| corner == particle || self.stroke.is_on_cut(corner))
        })
    }

    /// Slides the point's nearest particle to it and gives that particle, if it is near enough and
    /// free to move. One that is on the cut must stay where it is.
    fn try_slide(&mut self, to: Blend) -> Option<ParticleId> {
        let particle = to.heaviest();
        let may_slide = to.greatest_weight() >= MIN_SLIDE_WEIGHT
            && !self.stroke.is_on_cut(particle)
            && !self.would_put_a_tet_in_cut(particle);
        (may_slide && self.edit.slide(to)).then_some(particle)
    }
}

/// Phases 2 and 3: the particles ahead of the edge, and the rim.
impl Cutter<'_, '_> {
    /// Marks again the particles that the edge has now reached, so that their faces open.
    fn mark_newly_reached(&mut self) {
        let unreached = self.stroke.unreached.iter().copied();
        let reached: Vec<_> = unreached.filter(|&p| !self.is_ahead(p)).collect();
        for particle in reached {
            debug_assert!(self.stroke.is_on_cut(particle));
            self.mark(particle, self.stroke.on_cut[&particle]);
        }
    }

    /// Marks a particle wherever the rim passes through a face of these tets, or turns in one.
    fn mark_rim(&mut self, mut waiting: Vec<TetId>) {
        let normal = self.blade.normal();
        while let Some(tet) = waiting.pop() {
            let points: Vec<_> = self.sweep().rim_points_in(tet).collect();
            for point in points {
                if let Some(particle) = self.particle_for_rim(point) {
                    self.mark(particle, normal);
                    // The mesh has changed, so the other points are stale, and the rim may pass
                    // through new faces. Look at all the tets concerned again.
                    waiting.push(tet);
                    waiting.extend(self.edit.mesh().tets_around(particle));
                    break;
                }
            }
        }
    }

    /// Finds or makes the particle to mark for a point of the rim. Gives `None` if the cut already
    /// passes through the point, or if no particle can be put there.
    fn particle_for_rim(&mut self, point: Blend) -> Option<ParticleId> {
        let snapped = self.snap_to_side(point);
        if snapped.particles().all(|p| self.stroke.is_reached(p)) {
            return None;
        }
        if let Some(slid) = self.try_slide(point) {
            return Some(slid);
        }
        if let Some(made) = self.edit.split(snapped) {
            return Some(made);
        }
        // Either the point snapped to a corner, or a split would flatten a tet. In the second case,
        // a gap in the rim is better than marking a corner that is far from it.
        match snapped.parents() {
            &[(corner, _)] => Some(corner),
            _ => None,
        }
    }

    /// Moves a point onto a face, edge or corner within the snap distance, so that a split there
    /// makes no sliver.
    fn snap_to_side(&self, mut point: Blend) -> Blend {
        let rest = self.edit.mesh().positions();
        let snap_distance = self.snap_distance(&point);
        let start = point.of(rest);
        let moved = |to: &Blend| to.of(rest).distance(start);

        // Dropping a parent takes the point from a tet to a face, from there to an edge, and from
        // there to a corner. Each step drops the parent that moves it least.
        while point.parents().len() > 1 {
            let nearest_side = point
                .particles()
                .map(|dropped| without_parent(&point, dropped))
                .map(|side| (moved(&side), side))
                .min_by(|(a, _), (b, _)| a.total_cmp(b));
            match nearest_side {
                Some((distance, side)) if distance <= snap_distance => {
                    debug_assert!(side.parents().len() < point.parents().len());
                    point = side;
                }
                _ => break,
            }
        }
        point
    }
}

/// Phases 4 and 5: the edges that the blade crossed.
impl Cutter<'_, '_> {
    /// The edges of these tets that the blade passes through, and that have no end on the cut.
    /// Those crossed nearest an end come first, since they have most to gain from a slide.
    fn crossed_edges(&self, tets: &[TetId]) -> Vec<CrossedEdge> {
        let sweep = self.sweep();
        let edges = distinct(tets.iter().flat_map(|&tet| edges_of(sweep.mesh, tet)));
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
    fn mark_crossed_edges(&mut self, edges: &[CrossedEdge]) {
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
        choose: impl Fn(&mut Self, Blend, Crossing) -> Option<ParticleId>,
    ) {
        for edge in edges {
            if self.stroke.touches_cut(&edge.ends) {
                continue;
            }
            let point = edge.point();
            let normal = self.sweep().frame_at(edge.crossing, &point).z_axis;
            let Some(particle) = choose(self, point, edge.crossing) else {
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
    fn slide_or_snap_an_end(&mut self, point: Blend, crossing: Crossing) -> Option<ParticleId> {
        self.try_slide(point).or_else(|| {
            point.particles().find(|&end| {
                self.passes_near(end, crossing, &point) && !self.would_put_a_tet_in_cut(end)
            })
        })
    }

    /// A new particle at the crossing. Where that would flatten a tet, the nearer end has to do:
    /// the cut is then a little off, but an edge left whole would hold it shut.
    fn split_or_take_an_end(&mut self, point: Blend, _: Crossing) -> Option<ParticleId> {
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
    fn retrace_for_others_edges(&mut self) {
        let mesh = self.edit.mesh();
        let shared_tets: Vec<_> = (self.stroke.placed_by_others.iter())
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

/// A tet's six edges, each with its lower id first, so that tets agree on an edge that they share.
fn edges_of(mesh: &TetMesh, tet: TetId) -> [[ParticleId; 2]; 6] {
    let corners = mesh.corners(tet);
    TET_EDGES.map(|[i, j]| [corners[i].min(corners[j]), corners[i].max(corners[j])])
}

/// The point projected from one of its parents onto the side opposite.
fn without_parent(point: &Blend, dropped: ParticleId) -> Blend {
    let parents = point.parents().iter().copied();
    Blend::new(parents.filter(|&(parent, _)| parent != dropped))
}

/// The shortest vector from the line through two points to `point`.
fn offset_from_line(point: DVec3, [a, b]: [DVec3; 2]) -> DVec3 {
    (point - a).reject_from_normalized((b - a).normalize_or_zero())
}
