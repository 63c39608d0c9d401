//! The exact cut: put particles on the swept surface until it is made of faces, then open those.
//!
//! Particles go where the surface's rim meets faces, and where the surface meets edges. An edge from
//! a particle that is on the cut needs nothing more, so no edge is left joining the two sides.

use glam::DVec3;

use super::stroke::Stroke;
use super::sweep::{Crossing, Sweep, at};
use super::{Blade, refine};
use crate::mesh::geometry::{TET_EDGES, area_vector, mean, rms_edge};
use crate::mesh::{Blend, FaceId, ParticleId, TetId, distinct};
use crate::sim::Edit;

/// A particle with at least this weight at a point is slid there, if it can be.
const SLIDE_WEIGHT: f64 = 0.65;
/// One that is this near counts as there. It is a share of the edge in question, kept between two
/// shares of the edges that the cut aims for, so repeated cuts cannot divide a tet for ever.
const NEAR: f64 = 0.07;
const NEAR_RANGE: (f64, f64) = (0.05, 0.12);
/// In tets of the uncut body.
const CRUMB: f64 = 0.25;

/// `tets` are those near the blade.
pub(super) fn cut(edit: &mut Edit, stroke: &mut Stroke, blade: &Blade, tets: Vec<TetId>) {
    edit.drop_crumbs_under(CRUMB);
    let scale = refine::along_rim(edit, stroke, blade);
    let with_children = |edit: &Edit| {
        tets.iter()
            .copied()
            .chain(edit.changes().tets_added.iter().map(|&(tet, _)| tet))
            .collect()
    };
    let followed = edit.changes().particles_placed.len();
    let mut cutter = Cutter {
        edit,
        stroke,
        blade: *blade,
        still: false,
        scale,
        followed,
        marked: Vec::new(),
    };
    cutter.reach_marked();
    cutter.mark_rim(with_children(cutter.edit));
    let crossings = cutter.crossed_edges(with_children(cutter.edit));
    cutter.mark_crossings(crossings);
    cutter.mend_intrusions();
    cutter.open();
}

struct Cutter<'a, 'b> {
    edit: &'a mut Edit<'b>,
    stroke: &'a mut Stroke,
    blade: Blade,
    /// Whether to take the flesh as standing still where it now is.
    still: bool,
    /// The length of the edges that the cut aims for.
    scale: f64,
    /// How many of the placed particles the stroke knows of.
    followed: usize,
    /// The particles that this sweep put on the cut.
    marked: Vec<ParticleId>,
}

impl Cutter<'_, '_> {
    fn sweep(&self) -> Sweep<'_> {
        let sweep = self.stroke.sweep(self.edit.body(), &self.blade);
        Sweep {
            before: if self.still {
                sweep.after
            } else {
                sweep.before
            },
            ..sweep
        }
    }

    fn is_on_cut(&self, particle: ParticleId) -> bool {
        self.stroke.on_cut.contains_key(&particle)
    }

    fn follow(&mut self) {
        let placed = &self.edit.changes().particles_placed;
        self.stroke.follow(&placed[self.followed..]);
        self.followed = placed.len();
    }

    fn mark(&mut self, particle: ParticleId, normal: DVec3) {
        self.follow();
        self.stroke.on_cut.insert(particle, normal);
        self.stroke.unreached.remove(&particle);
        self.marked.push(particle);
    }

    fn is_reached(&self, particle: ParticleId) -> bool {
        self.is_on_cut(particle) && !self.stroke.unreached.contains(&particle)
    }

    /// Whether the edge has yet to come to a particle, going as it goes in this sweep.
    fn is_ahead(&self, particle: ParticleId) -> bool {
        let [from, to] = self.sweep().path(particle);
        let offset = |point: DVec3, [a, b]: [DVec3; 2]| {
            (point - a).reject_from_normalized((b - a).normalize_or_zero())
        };
        let (before, after) = (
            offset(from, self.blade.before),
            offset(to, self.blade.after),
        );
        after.dot((before - after).normalize_or_zero()) > NEAR_RANGE.0 * self.scale
    }

    fn reach_marked(&mut self) {
        let reached: Vec<_> = self
            .stroke
            .unreached
            .iter()
            .copied()
            .filter(|&p| !self.is_ahead(p))
            .collect();
        reached
            .into_iter()
            .for_each(|particle| self.mark(particle, self.stroke.on_cut[&particle]));
    }

    fn near(&self, point: &Blend) -> f64 {
        let rest = self.edit.mesh().positions();
        let edge = point
            .particles()
            .map(|p| rest[p].distance(rest[point.heaviest().0]))
            .fold(0.0, f64::max);
        (NEAR * edge).clamp(NEAR_RANGE.0 * self.scale, NEAR_RANGE.1 * self.scale)
    }

    /// A tet with all its corners on the cut would belong to neither side.
    fn would_strand_a_tet(&self, particle: ParticleId) -> bool {
        let mesh = self.edit.mesh();
        mesh.tets_around(particle).any(|tet| {
            mesh.corners(tet)
                .iter()
                .all(|&p| p == particle || self.is_on_cut(p))
        })
    }

    fn try_slide(&mut self, to: Blend) -> bool {
        let (particle, weight) = to.heaviest();
        weight >= SLIDE_WEIGHT
            && !self.is_on_cut(particle)
            && !self.would_strand_a_tet(particle)
            && self.edit.slide(to)
    }

    /// Each new particle makes new faces for the rim to meet, so this works until there are none.
    fn mark_rim(&mut self, mut waiting: Vec<TetId>) {
        let ([a, b], [c, d]) = (self.blade.before, self.blade.after);
        let normal = (b - a + d - c).cross(c - a + d - b).normalize_or_zero();
        while let Some(tet) = waiting.pop() {
            let points: Vec<_> = self.sweep().rim_points_in(tet).collect();
            if let Some(particle) = points
                .into_iter()
                .find_map(|point| self.particle_for_rim(point))
            {
                self.mark(particle, normal);
                waiting.push(tet);
                waiting.extend(self.edit.mesh().tets_around(particle));
            }
        }
    }

    /// The particle to put on the cut for this point, or `None` if one already stands for it.
    fn particle_for_rim(&mut self, point: Blend) -> Option<ParticleId> {
        let simpler = self.on_nearby_side(point);
        let nearest = simpler.heaviest().0;
        if simpler.particles().all(|p| self.is_reached(p)) {
            None
        } else if self.try_slide(point) {
            Some(point.heaviest().0)
        } else {
            // Where no split is sound, a gap in the rim is better than a corner far from it.
            let is_there = simpler.parents().len() == 1;
            self.edit.split(simpler).or(is_there.then_some(nearest))
        }
    }

    /// Moves a point onto the face, edge or corner that it is near, so that no sliver is made.
    fn on_nearby_side(&self, mut point: Blend) -> Blend {
        let (rest, near) = (self.edit.mesh().positions(), self.near(&point));
        let start = point.of(rest);
        while point.parents().len() > 1 {
            let without = |dropped| {
                Blend::new(
                    point
                        .parents()
                        .iter()
                        .copied()
                        .filter(|&(p, _)| p != dropped),
                )
            };
            let moves = point
                .particles()
                .map(without)
                .map(|blend| (blend.of(rest).distance(start), blend));
            match moves.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((distance, simpler)) if distance <= near => point = simpler,
                _ => break,
            }
        }
        point
    }

    /// Crossings nearest an end come first, since they have most to gain from a slide.
    fn crossed_edges(&self, tets: Vec<TetId>) -> Vec<([ParticleId; 2], Crossing)> {
        let sweep = self.sweep();
        let edges_of = |corners: [ParticleId; 4]| {
            TET_EDGES.map(|[i, j]| [corners[i].min(corners[j]), corners[i].max(corners[j])])
        };
        let mut edges = distinct(
            tets.into_iter()
                .flat_map(|tet| edges_of(sweep.mesh.corners(tet))),
        );
        edges.retain(|ends| !ends.iter().any(|&p| self.is_on_cut(p)));
        let crossed =
            |ends: [ParticleId; 2]| Some((ends, sweep.crossing(ends.map(|p| sweep.path(p)))?));
        let mut crossings: Vec<_> = edges.into_iter().filter_map(crossed).collect();
        let off_center = |crossing: &Crossing| (crossing.along_segment - 0.5).abs();
        crossings.sort_by(|a, b| off_center(&b.1).total_cmp(&off_center(&a.1)));
        crossings
    }

    fn mark_crossings(&mut self, crossings: Vec<([ParticleId; 2], Crossing)>) {
        for splitting in [false, true] {
            for &([p, q], crossing) in &crossings {
                if self.is_on_cut(p) || self.is_on_cut(q) {
                    continue;
                }
                let point = Blend::new([
                    (p, 1.0 - crossing.along_segment),
                    (q, crossing.along_segment),
                ]);
                let normal = self.sweep().frame_at(crossing, &point).z_axis;
                let particle = if splitting {
                    self.edit.split(point).or(Some(point.heaviest().0))
                } else if self.try_slide(point) {
                    Some(point.heaviest().0)
                } else {
                    point.particles().find(|&end| {
                        self.grazes(end, crossing, &point) && !self.would_strand_a_tet(end)
                    })
                };
                if let Some(particle) = particle {
                    self.mark(particle, normal);
                    self.stroke
                        .unreached
                        .extend(self.is_ahead(particle).then_some(particle));
                }
            }
        }
    }

    /// Another blade that works in the same tets makes new edges where this one has already been.
    /// They would bridge the cut, so it goes over the last of its way again, for those alone.
    fn mend_intrusions(&mut self) {
        let (mesh, Blade { before, after, .. }) = (self.edit.mesh(), self.blade);
        let around = self
            .stroke
            .intruders
            .iter()
            .flat_map(|&p| mesh.tets_around(p));
        let entered: Vec<_> = around
            .filter(|&tet| mesh.corners(tet).iter().any(|&p| self.is_on_cut(p)))
            .collect();
        let reach = entered
            .iter()
            .map(|&tet| 2.0 * rms_edge(mesh.tet_points(tet)))
            .fold(0.0, f64::max);
        self.blade.before =
            [0, 1].map(|end| before[end] + (before[end] - after[end]).normalize_or_zero() * reach);
        self.still = true;
        let mut crossings = self.crossed_edges(entered);
        crossings.retain(|(ends, _)| ends.iter().any(|end| self.stroke.intruders.contains(end)));
        self.mark_crossings(crossings);
    }

    /// Whether the blade, going on as it goes at this crossing, passes near the particle.
    fn grazes(&self, particle: ParticleId, crossing: Crossing, point: &Blend) -> bool {
        let sweep = self.sweep();
        let offset = at(sweep.path(particle), crossing.time)
            - point.mix(|p, w| at(sweep.path(p), crossing.time) * w);
        let near = self.near(point);
        let within_stroke = |local: DVec3| {
            let time = crossing.time + local.y;
            local.z.abs() <= near
                && (0.0..=1.0).contains(&(crossing.along_blade + local.x))
                && (time >= 0.0 || !sweep.fresh)
                && (time <= 1.0 || !self.blade.finished)
        };
        offset.length() <= near
            || sweep
                .frame_at(crossing, point)
                .try_inverse()
                .is_some_and(|frame| within_stroke(frame * offset))
    }

    fn open(&mut self) {
        let mesh = self.edit.mesh();
        let tets = distinct(self.marked.iter().flat_map(|&p| mesh.tets_around(p)));
        let faces: Vec<_> = tets
            .into_iter()
            .flat_map(TetId::faces)
            .filter(|&face| self.parts_the_sides(face))
            .collect();
        self.edit.separate_faces(faces);
        // Halving an edge that two lips share has joined them at the new particle.
        let placed: Vec<_> = self
            .edit
            .changes()
            .particles_placed
            .iter()
            .map(|&(particle, _)| particle)
            .collect();
        placed
            .into_iter()
            .for_each(|particle| self.edit.separate_fans(particle));
        self.follow();
    }

    fn parts_the_sides(&self, face: FaceId) -> bool {
        let mesh = self.edit.mesh();
        let corners = mesh.face_corners(face);
        let Some(other) = mesh
            .neighbor(face)
            .filter(|_| corners.iter().all(|&p| self.is_reached(p)))
        else {
            return false;
        };
        let stranded = |face: FaceId| self.is_on_cut(mesh.corners(face.tet())[face.side()]);
        if !stranded(face) && !stranded(other) {
            return true;
        }
        let normal: DVec3 = corners.iter().map(|p| self.stroke.on_cut[p]).sum();
        let points = |face: FaceId| {
            mesh.face_corners(face)
                .map(|p| self.edit.body().positions()[p])
        };
        let is_above = |face: FaceId| match stranded(face) {
            // A stranded tet goes with the upper side, unless it has been parted from it already.
            true => !face
                .tet()
                .faces()
                .iter()
                .any(|&f| mesh.is_exposed(f) && area_vector(points(f)).dot(normal) > 0.0),
            false => {
                (mean(self.edit.body().tet_points(face.tet())) - mean(points(face))).dot(normal)
                    > 0.0
            }
        };
        is_above(face) != is_above(other)
    }
}
