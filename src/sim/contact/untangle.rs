//! Vertices that are deep inside the other party, as when bodies start overlapped.

use glam::Vec3A;

use super::hull::closest_on;
use super::pair::{Contact, Pair, Spot};
use super::witness::{Plane, Witness, faces};
use crate::sim::reuse::refill;

/// Each pass looks at one vertex in so many, until one is found inside.
const SPOT_CHECKS: usize = 13;
/// In edges. Deeper than this, the nearest faces say little of how it came.
const SUNK: f32 = 0.5;

impl<'a> Pair<'a> {
    pub fn untangle(&mut self, was_tangled: bool, frame: usize) {
        if self.is_self || self.parties[1].radius().is_some() || self.parties[1].hull.shell.is_sheet
        {
            return;
        }
        if self.coincides(frame) {
            self.contacts.clear();
            let (way_out, all) = (self.way_out(&[]), self.vertices_near(0..1, self.shallow));
            all.iter()
                .for_each(|&(_, vertex)| self.add_buried(0, vertex, way_out));
            self.spots[0] = all;
            return;
        }
        let mut inside = self.vertices_near(0..2, 0.0);
        let is_deep = |&(party, vertex): &Spot| self.is_deep(party, vertex);
        if was_tangled
            || inside
                .iter()
                .any(|spot| (spot.1 + frame).is_multiple_of(SPOT_CHECKS) && is_deep(spot))
        {
            inside.retain(is_deep);
            self.free(&inside);
        }
        self.spots[0] = inside;
    }

    fn free(&mut self, inside: &[Spot]) {
        let (mut buried, first_new) = (std::mem::take(&mut self.spots[1]), self.contacts.len());
        self.is_tangled = !inside.is_empty();
        refill(
            &mut buried,
            inside
                .iter()
                .copied()
                .filter(|&(party, vertex)| !self.add_sunk(party, vertex)),
        );
        // Where much is buried, the nearest ways out disagree, and would crush the two rather than part them.
        let is_mostly_buried = 4 * buried.len()
            > self
                .contacts
                .iter()
                .filter(|contact| contact.plane.gap < self.shallow)
                .count();
        if is_mostly_buried {
            self.contacts.truncate(first_new);
            self.contacts
                .retain(|contact| contact.plane.gap > self.shallow);
        }
        let way_out = self.way_out(inside);
        for &(party, vertex) in if is_mostly_buried { inside } else { &buried } {
            self.add_buried(party, vertex, if party == 0 { way_out } else { -way_out });
        }
        self.spots[1] = buried;
    }

    /// Two copies in one place have no vertex inside each other.
    fn coincides(&self, frame: usize) -> bool {
        let [ours, theirs] = self.parties.map(|party| party.hull);
        let is_alike =
            |ours: Vec3A, theirs: Vec3A| ours.abs_diff_eq(theirs + self.offset, self.shallow);
        let vertex = frame % ours.points.len();
        is_alike(ours.bounds.min, theirs.bounds.min)
            && is_alike(ours.bounds.max, theirs.bounds.max)
            && theirs.contains(self.in_other(0, vertex) + self.parties[0].inward(vertex))
    }

    pub fn in_other(&self, party: usize, vertex: usize) -> Vec3A {
        self.parties[party].hull.points[vertex] - self.toward(party)
    }

    fn is_deep(&self, party: usize, vertex: usize) -> bool {
        let (hull, point) = (self.parties[1 - party].hull, self.in_other(party, vertex));
        hull.contains(point)
            && hull
                .closest(point, 0.9 * self.shallow, |_, _| true)
                .is_none()
    }

    /// One that is only a little way in goes back as it came, or else by the nearest way.
    fn add_sunk(&mut self, party: usize, vertex: usize) -> bool {
        let (hull, area) = (
            self.parties[1 - party].hull,
            self.parties[party].hull.vertex_areas[vertex],
        );
        let accept =
            |triangle: usize, height: f32| height < 0.0 && faces(hull.face_normals[triangle], area);
        let point = self.in_other(party, vertex);
        let witness = hull
            .closest(point, SUNK * self.edge, accept)
            .map(|triangle| Witness::Face {
                party,
                vertex,
                triangle,
                side: 1.0,
            });
        if let Some(contact) =
            witness.and_then(|witness| self.add(witness, |plane| plane.is_opposite))
        {
            contact.is_inside = true;
            return true;
        }
        // A face that looks the same way as the vertex is the far side of a deep overlap.
        let is_aside =
            |triangle: usize, _| hull.face_normals[triangle].dot(area) < 0.5 * area.length();
        let Some(triangle) = hull.closest(point, SUNK * self.edge / 2.0, is_aside) else {
            return false;
        };
        let (weights, nearest) = closest_on(point, hull.corners(triangle));
        let (way_out, depth) = (nearest - point).normalize_and_length();
        self.add_fixed(self.vertex_plane(party, vertex, triangle, weights, way_out, -depth));
        true
    }

    fn add_fixed(&mut self, plane: Plane<'a>) {
        self.contacts
            .push_mut(Contact::new(Witness::Buried, plane))
            .is_inside = true;
    }

    /// The way for the first party that most quickly shrinks the overlap, or else that leads from the other's middle.
    fn way_out(&self, inside: &[Spot]) -> Vec3A {
        let areas = inside.iter().map(|&(party, vertex)| {
            self.parties[party].hull.vertex_areas[vertex] * if party == 0 { -1.0 } else { 1.0 }
        });
        let (net, whole) = areas.fold((Vec3A::ZERO, 0.0), |(net, whole), area| {
            (net + area, whole + area.length())
        });
        let [ours, theirs] = self
            .parties
            .map(|party| party.hull.bounds.min.midpoint(party.hull.bounds.max));
        let apart =
            Some(ours - theirs - self.offset).filter(|apart| apart.length() > 0.1 * self.shallow);
        if net.length() > 0.05 * whole {
            net
        } else {
            apart.unwrap_or(Vec3A::Y)
        }
        .normalize()
    }

    fn add_buried(&mut self, party: usize, vertex: usize, way_out: Vec3A) {
        let mut exit = (f32::INFINITY, None);
        let hull = self.parties[1 - party].hull;
        hull.cast(
            self.in_other(party, vertex),
            way_out,
            |triangle, distance, weights| {
                if distance < exit.0 && hull.face_normals[triangle].dot(way_out) > 0.0 {
                    exit = (distance, Some((triangle, weights)));
                }
            },
        );
        if let (distance, Some((triangle, weights))) = exit {
            self.add_fixed(self.vertex_plane(party, vertex, triangle, weights, way_out, -distance));
        }
    }
}
