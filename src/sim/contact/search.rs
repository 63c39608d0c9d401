//! Finding the features of a pair that may meet during a pass.

use glam::Vec3A;

use super::closing_speed;
use super::pair::{Contact, Pair};
use super::witness::{Plane, Witness, faces};
use crate::surface::Aabb;

/// In edges: the margin beyond what speeds account for, and how deep two edges may have crossed.
const MARGIN: f32 = 0.1;
const CROSSED: f32 = 0.15;
/// A collider's valley may hold a vertex with up to three faces, whose normals differ by this cosine.
const VALLEY: f32 = 0.85;
/// A sphere or a capsule that is thinner than so many edges could slip between particles.
const SLENDER: f32 = 3.0;

impl Pair<'_> {
    /// `fall` is how far gravity takes something from rest in the pass.
    pub fn search(&mut self, duration: f32, fall: f32) {
        let margin = closing_speed(self.parties.map(|party| party.velocities)) * duration + fall + MARGIN * self.edge;
        if let Some(radius) = self.parties[1].radius() {
            return self.search_round(radius, margin);
        }
        if self.seen_by(0, self.parties[1].hull.bounds).grown(margin).meets(self.parties[0].hull.bounds) {
            self.search_faces(0, margin);
            if !self.is_self && !self.parties[1].hull.shell.is_sheet {
                self.search_faces(1, margin);
            }
            self.search_edges(margin);
        }
    }

    /// From the other party's terms to this one's.
    pub fn toward(&self, party: usize) -> Vec3A {
        if party == 0 { self.offset } else { -self.offset }
    }

    fn seen_by(&self, party: usize, bounds: Aabb) -> Aabb {
        Aabb { min: bounds.min + self.toward(party), max: bounds.max + self.toward(party) }
    }

    pub fn add(&mut self, mut witness: Witness, keep: impl Fn(&Plane) -> bool) -> bool {
        let plane = self.measure(&mut witness, 0.0).filter(keep);
        plane.map(|plane| self.contacts.push(Contact::new(witness, plane))).is_some()
    }

    /// This party's vertices that are in the other's bounds, or within a margin of them.
    pub fn vertices_near(&self, party: usize, margin: f32) -> Vec<usize> {
        let (hull, near) =
            (&self.parties[party].hull, self.seen_by(party, self.parties[1 - party].hull.bounds).grown(margin));
        let is_near = |&vertex: &usize| near.distance_squared(hull.points[vertex]) == 0.0;
        if self.parties[party].is_flesh() {
            return (0..hull.points.len()).filter(is_near).collect();
        }
        // A collider may have very many, and only those on its creases could slip between particles.
        let mut ends = Vec::new();
        hull.creases_tree.visit(
            |bounds| bounds.meets(near),
            |crease| ends.extend(hull.shell.ends(hull.shell.edges[crease] as usize)),
        );
        crate::mesh::distinct(ends.into_iter().filter(is_near))
    }

    fn search_faces(&mut self, party: usize, margin: f32) {
        let ([own, other], shallow) = ([self.parties[party], self.parties[1 - party]], self.shallow);
        let (hull, shell, is_self) = (&*other.hull, &*other.hull.shell, self.is_self);
        // Nothing else would find a vertex that has sunk into its own piece, or through a sheet.
        let deepest = if is_self || shell.is_sheet { 0.4 * self.edge } else { shallow };
        for vertex in self.vertices_near(party, margin) {
            let (point, area) = (own.hull.points[vertex] - self.toward(party), own.hull.vertex_areas[vertex]);
            let mut taken = [Vec3A::ZERO; 3];
            for slot in 0..if other.is_flesh() { 1 } else { taken.len() } {
                let accept = |triangle: usize, height: f32| {
                    let normal = hull.face_normals[triangle];
                    let is_in_front = height > shallow || (height > -deepest && faces(normal, area));
                    (shell.is_sheet || is_in_front)
                        && taken[..slot].iter().all(|other| other.dot(normal).abs() < VALLEY)
                        && !(is_self && self.is_own_skin(vertex, triangle))
                };
                let Some(triangle) = hull.closest(point, margin.max(deepest), accept) else { break };
                taken[slot] = hull.face_normals[triangle];
                let height = (point - hull.corners(triangle)[0]).dot(taken[slot]);
                let side = if shell.is_sheet { self.side_of_sheet(vertex, taken[slot], height, deepest) } else { 1.0 };
                self.add(Witness::Face { party, vertex, triangle, side }, |plane| plane.gap > -deepest);
            }
        }
    }

    /// A vertex that is close to a sheet belongs on the side that held it last, or else where its flesh is.
    fn side_of_sheet(&self, vertex: usize, normal: Vec3A, height: f32, close: f32) -> f32 {
        if height.abs() > close {
            return height.signum();
        }
        let (flesh, particle) = (self.parties[0], self.parties[0].hull.shell.particles[vertex]);
        let earlier = &self.sides[self.sides.partition_point(|side| side.0 < particle)..];
        let mut leans = earlier.iter().take_while(|side| side.0 == particle).map(|side| side.1.dot(normal));
        leans.find(|lean| lean.abs() > VALLEY).unwrap_or_else(|| height + flesh.inward(vertex).dot(normal)).signum()
    }

    /// Whether a triangle is beside a vertex, or is the far side of the flesh under it.
    fn is_own_skin(&self, vertex: usize, triangle: usize) -> bool {
        let shell = &self.parties[0].hull.shell;
        let corners = shell.triangle(triangle).map(|corner| shell.rest[corner]);
        let (arm, normal) = (shell.rest[vertex] - corners[0], super::shell::normal_of(corners));
        let is_twin =
            super::hull::closest_on(shell.rest[vertex], corners).1.distance(shell.rest[vertex]) < 0.01 * self.shallow;
        shell.triangle(triangle).contains(&vertex)
            || (!is_twin && arm.length() < 3.0 * self.edge && arm.dot(normal) < self.shallow)
    }

    fn search_edges(&mut self, margin: f32) {
        let [ours, theirs] = self.parties.map(|party| &*party.hull);
        // A collider's creases also meet the flat edges of the flesh, or a blade-like one would sink in.
        let count = if self.parties[1].is_flesh() { ours.shell.crease_count } else { ours.shell.edges.len() };
        let (deepest, offset) = (CROSSED * self.edge, self.offset);
        for &side in ours.shell.edges[..count].iter().filter(|_| theirs.shell.crease_count > 0) {
            let ends = ours.shell.ends(side as usize);
            let near = Aabb::around(ends.map(|end| ours.points[end] - offset)).grown(margin);
            theirs.creases_tree.visit(
                |bounds| bounds.meets(near),
                |crease| {
                    let other = theirs.shell.edges[crease];
                    let other_ends = theirs.shell.ends(other as usize);
                    let is_apart =
                        |rest: &[Vec3A]| side < other && rest[ends[0]].distance(rest[other_ends[0]]) > 3.0 * self.edge;
                    if Aabb::around(other_ends.map(|end| theirs.points[end])).meets(near)
                        && (!self.is_self || is_apart(&ours.shell.rest))
                    {
                        self.add(Witness::Edges([side as usize, other as usize]), |plane| {
                            (-deepest..margin).contains(&plane.gap)
                        });
                    }
                },
            );
        }
    }

    fn search_round(&mut self, radius: f32, margin: f32) {
        let hull = &*self.parties[0].hull;
        for vertex in self.vertices_near(0, radius + margin) {
            self.add(Witness::RoundOnVertex(vertex), |plane| plane.gap < margin);
        }
        if radius < SLENDER * self.edge {
            let near = self.seen_by(0, self.parties[1].hull.bounds).grown(radius + margin);
            let keep = |plane: &Plane| plane.is_opposite && (-radius..margin).contains(&plane.gap);
            hull.faces_tree
                .visit(|bounds| bounds.meets(near), |triangle| _ = self.add(Witness::RoundOnFace(triangle), keep));
        }
    }
}
