//! Putting particles on a zone's border until it is made of faces.
//!
//! 1. Tets are halved until flat faces can follow the border.
//! 2. An edge that goes in and out again is split between the two.
//! 3. Each edge that crosses the border gets a particle there: an end that slides or is near, or a new one.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::field::Field;
use crate::error::{Error, Result, ensure};
use crate::mesh::bisect::{Edge, edge_to_halve};
use crate::mesh::geometry::{TET_EDGES, area_vector, mean};
use crate::mesh::{Blend, ParticleId, TetId, distinct, sorted};
use crate::sim::Edit;

/// At least this many of the longest edges go into a zone's width, however small it is.
const EDGES_ACROSS: f64 = 1.5;
const MAX_ADDED_TETS: usize = 500_000;
/// In the zone's thickness: how far the middle of a face may be from the border.
const TOLERANCE: f64 = 0.06;
/// A crease never fits that, so edges are halved for it only down to this share of the mesh's own.
const FINEST_SHARE: f64 = 0.6;
/// In the zone's thickness: an edge that goes less deep than this to the other side only grazes it.
const GRAZE: f64 = 0.3;
/// An edge is searched for the other side in steps of at least this share of it.
const LEAST_STEP: f64 = 1.0 / 256.0;
/// An end slides to a crossing that is within this share of its edge.
const SLIDE_SHARE: f64 = 0.35;
/// One that cannot slide counts as on the border within this share of its edge, and of the zone's thickness.
const SNAP_SHARE: f64 = 0.12;

/// What splitting has found.
pub(super) struct Division {
    pub inside: Vec<TetId>,
    /// The particles that are on the border.
    pub border: Vec<ParticleId>,
    /// How far the border must move outward for its flat faces to enclose the zone's volume.
    pub shortfall: f64,
}

struct Splitter<'a, 'b> {
    edit: &'a mut Edit<'b>,
    field: &'a Field,
    /// The field at each particle that has been asked about.
    values: FxHashMap<ParticleId, f64>,
    border: FxHashSet<ParticleId>,
}

/// An edge with an end on each side.
#[derive(Clone, Copy)]
struct Crossing {
    ends: [ParticleId; 2],
    along: f64,
}

impl Crossing {
    fn point(self) -> Blend {
        let [start, end] = self.ends;
        Blend::new([(start, 1.0 - self.along), (end, self.along)])
    }

    /// The share of the edge between it and the nearer end.
    fn gap(self) -> f64 {
        self.along.min(1.0 - self.along)
    }
}

pub(super) fn divide(edit: &mut Edit, field: &Field) -> Result<Division> {
    let mut splitter = Splitter {
        edit,
        field,
        values: FxHashMap::default(),
        border: FxHashSet::default(),
    };
    splitter.refine()?;
    splitter.split_edges_that_return();
    splitter.mark_crossings();

    let mut inside: Vec<_> = splitter.edit.mesh().tets().collect();
    inside.retain(|&tet| splitter.is_inside(tet));
    ensure!(!inside.is_empty(), "none of the body is inside the region");
    Ok(Division {
        shortfall: splitter.shortfall(&inside),
        inside,
        border: distinct(splitter.border),
    })
}

impl Splitter<'_, '_> {
    fn value(&mut self, particle: ParticleId) -> f64 {
        let point = self.edit.mesh().positions()[particle];
        *self
            .values
            .entry(particle)
            .or_insert_with(|| self.field.at(point))
    }

    fn points(&self, ends: [ParticleId; 2]) -> [DVec3; 2] {
        ends.map(|end| self.edit.mesh().positions()[end])
    }

    /// Whether the border may pass through a tet.
    fn is_near(&mut self, tet: TetId) -> bool {
        let mesh = self.edit.mesh();
        let longest = Edge::longest_of(mesh, tet).length;
        let corners = mesh.corners(tet);
        corners
            .into_iter()
            .all(|corner| self.value(corner).abs() <= longest)
    }

    fn edges_of(&self, tet: TetId) -> [[ParticleId; 2]; 6] {
        let corners = self.edit.mesh().corners(tet);
        TET_EDGES.map(|ends| sorted(ends.map(|end| corners[end])))
    }

    fn near_edges(&mut self) -> Vec<[ParticleId; 2]> {
        let mut tets: Vec<_> = self.edit.mesh().tets().collect();
        tets.retain(|&tet| self.is_near(tet));
        distinct(tets.into_iter().flat_map(|tet| self.edges_of(tet)))
    }

    fn crossing(&mut self, ends: [ParticleId; 2]) -> Option<Crossing> {
        let [start, end] = ends.map(|end| self.value(end) < 0.0);
        (start != end).then(|| Crossing {
            ends,
            along: self.field.crossing(self.points(ends)),
        })
    }

    fn refine(&mut self) -> Result<()> {
        let mut waiting: Vec<_> = self.edit.mesh().tets().collect();
        let most_tets = self.edit.mesh().tet_count() + MAX_ADDED_TETS;
        while let Some(tet) = waiting.pop() {
            if self.edit.mesh().tet_count() > most_tets {
                return Err(Error::invalid(format_args!(
                    "the region is so fine that it would add over {MAX_ADDED_TETS} tets"
                )));
            }
            if !(self.is_near(tet) && self.is_too_coarse(tet)) {
                continue;
            }
            let edge = edge_to_halve(self.edit.mesh(), tet);
            if let Some(made) = edge.and_then(|edge| self.edit.split(edge.middle)) {
                // The edge may have been a neighbour's, and then this tet is still as large as it was.
                waiting.push(tet);
                waiting.extend(self.edit.mesh().tets_around(made));
            }
        }
        Ok(())
    }

    fn is_too_coarse(&mut self, tet: TetId) -> bool {
        let mesh = self.edit.mesh();
        let longest = Edge::longest_of(mesh, tet).length;
        let corners = mesh.tet_points(tet);
        let center = mean(corners);
        if longest > self.field.width / EDGES_ACROSS {
            let distance = self.field.at(center).abs();
            return corners
                .iter()
                .any(|corner| corner.distance(center) >= distance);
        }
        if longest <= FINEST_SHARE * self.edit.body().spacing_at(mesh.corners(tet)[0]) {
            return false;
        }

        let edges = self.edges_of(tet).into_iter();
        let crossings: Vec<_> = edges.filter_map(|ends| self.crossing(ends)).collect();
        let rest = self.edit.mesh().positions();
        let points = crossings.iter().map(|crossing| crossing.point().of(rest));
        let middle = points.sum::<DVec3>() / crossings.len() as f64;
        let tolerance = TOLERANCE * self.field.thickness.max(longest);
        !crossings.is_empty() && self.field.at(middle).abs() > tolerance
    }

    /// A zone that is thinner than the tets may have no particle in it until this has been done.
    fn split_edges_that_return(&mut self) {
        for ends in self.near_edges() {
            let [start, end] = ends.map(|end| self.value(end));
            if (start < 0.0) == (end < 0.0)
                && let Some(along) = self.furthest_across(ends, start.signum())
            {
                self.edit.split(Crossing { ends, along }.point());
            }
        }
    }

    /// Where an edge whose ends have this sign is furthest on the other side, unless it only grazes that.
    fn furthest_across(&self, ends: [ParticleId; 2], sign: f64) -> Option<f64> {
        let [start, end] = self.points(ends);
        let length = start.distance(end);
        let mut deepest = GRAZE * self.field.thickness.min(length);
        let mut found = None;
        let mut along = 0.0;
        while along < 1.0 {
            let depth = -sign * self.field.at(start.lerp(end, along));
            if depth > deepest {
                deepest = depth;
                found = Some(along);
            }
            // A distance changes no faster than one moves, so nothing nearer than this is deeper.
            along += ((deepest - depth) / length).max(LEAST_STEP);
        }
        found
    }

    fn mark_crossings(&mut self) {
        let edges = self.near_edges().into_iter();
        let mut crossings: Vec<_> = edges.filter_map(|ends| self.crossing(ends)).collect();
        crossings.sort_by(|a, b| a.gap().total_cmp(&b.gap()));

        // An end that is on the border settles all its edges, so the splits come last.
        for &crossing in &crossings {
            if self.is_unsettled(crossing) && self.takes_nearer_end(crossing) {
                self.border.insert(crossing.point().heaviest());
            }
        }
        for crossing in crossings {
            if self.is_unsettled(crossing) {
                let point = crossing.point();
                let particle = self.edit.split(point).unwrap_or(point.heaviest());
                self.border.insert(particle);
            }
        }
    }

    fn is_unsettled(&self, crossing: Crossing) -> bool {
        !crossing.ends.iter().any(|end| self.border.contains(end))
    }

    fn takes_nearer_end(&mut self, crossing: Crossing) -> bool {
        let point = crossing.point();
        let distance = self.value(point.heaviest()).abs();
        let is_near = crossing.gap() <= SNAP_SHARE && distance <= SNAP_SHARE * self.field.thickness;
        // The only particles in a thin zone must stay in it.
        let may_slide = crossing.gap() <= SLIDE_SHARE
            && (self.value(point.heaviest()) >= 0.0
                || distance <= SLIDE_SHARE * self.field.thickness);
        (may_slide && self.edit.slide(point)) || is_near
    }

    fn is_inside(&mut self, tet: TetId) -> bool {
        let corners = self.edit.mesh().corners(tet);
        match corners
            .into_iter()
            .find(|corner| !self.border.contains(corner))
        {
            Some(corner) => self.value(corner) < 0.0,
            None => self.field.at(mean(self.edit.mesh().tet_points(tet))) < 0.0,
        }
    }

    /// The mean depth of the border's faces in the zone. The middles of a triangle's edges give the mean of
    /// any quadratic.
    fn shortfall(&self, inside: &[TetId]) -> f64 {
        let mesh = self.edit.mesh();
        let mut total_area = f64::MIN_POSITIVE;
        let mut volume = 0.0;
        for face in inside.iter().flat_map(|tet| tet.faces()) {
            if mesh
                .neighbor(face)
                .is_some_and(|other| inside.binary_search(&other.tet()).is_err())
            {
                let corners @ [a, b, c] = mesh.face_points(face);
                let area = area_vector(corners).length();
                let middles = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
                total_area += area;
                volume -= area * middles.map(|at| self.field.at(at)).iter().sum::<f64>() / 3.0;
            }
        }
        volume / total_area
    }
}
