//! Finding the features of a pair that may meet during a pass.

use std::ops::Range;

use glam::Vec3A;

use super::hull::closest_on;
use super::near::{MARGIN, closing_speed};
use super::pair::{Contact, Pair, Spot};
use super::shell::normal_of;
use super::witness::{Plane, Witness, faces};
use crate::surface::Aabb;

/// In edges: how deep two edges may have crossed.
const CROSSED: f32 = 0.15;
/// A collider's valley may hold a vertex with up to three faces, whose normals differ by this cosine.
const VALLEY: f32 = 0.85;
/// A sphere or a capsule that is thinner than so many edges could slip between particles.
const SLENDER: f32 = 3.0;

impl<'a> Pair<'a> {
    /// `fall` is how far gravity takes something from rest in the pass.
    pub fn search(&mut self, duration: f32, fall: f32) {
        let margin = closing_speed(self.parties.map(|party| party.velocities)) * duration
            + fall
            + MARGIN * self.edge;
        if let Some(radius) = self.parties[1].radius() {
            return self.search_round(radius, margin);
        }
        if self
            .seen_by(0, self.parties[1].hull.bounds)
            .grown(margin)
            .meets(self.parties[0].hull.bounds)
        {
            self.search_faces(0, margin);
            if !self.is_self && !self.parties[1].hull.shell.is_sheet {
                self.search_faces(1, margin);
            }
            self.search_edges(margin);
        }
    }

    /// From the other party's terms to this one's.
    pub fn toward(&self, party: usize) -> Vec3A {
        if party == 0 {
            self.offset
        } else {
            -self.offset
        }
    }

    fn seen_by(&self, party: usize, bounds: Aabb) -> Aabb {
        Aabb {
            min: bounds.min + self.toward(party),
            max: bounds.max + self.toward(party),
        }
    }

    pub fn add(
        &mut self,
        mut witness: Witness,
        keep: impl Fn(&Plane) -> bool,
    ) -> Option<&mut Contact<'a>> {
        let plane = self.measure(&mut witness, 0.0).filter(keep)?;
        Some(self.contacts.push_mut(Contact::new(witness, plane)))
    }

    /// These parties' vertices that are in the other's bounds, or within a margin of them. The list is lent: it
    /// goes back to `spots[0]`.
    pub fn vertices_near(&mut self, parties: Range<usize>, margin: f32) -> Vec<Spot> {
        let mut spots = std::mem::take(&mut self.spots[0]);
        spots.clear();
        for party in parties {
            let (hull, near) = (
                self.parties[party].hull,
                self.seen_by(party, self.parties[1 - party].hull.bounds)
                    .grown(margin),
            );
            let spot = |vertex: usize| {
                (near.distance_squared(hull.points[vertex]) == 0.0).then_some((party, vertex))
            };
            if self.parties[party].is_flesh() {
                spots.extend((0..hull.points.len()).filter_map(spot));
                continue;
            }
            // A collider may have very many, and only those on its creases could slip between particles.
            hull.creases_tree.visit(
                |bounds| bounds.meets(near),
                |crease| {
                    spots.extend(
                        hull.shell
                            .ends(hull.shell.edges[crease] as usize)
                            .into_iter()
                            .filter_map(spot),
                    )
                },
            );
            spots.sort_unstable();
            spots.dedup();
        }
        spots
    }

    fn search_faces(&mut self, party: usize, margin: f32) {
        let ([own, other], shallow) =
            ([self.parties[party], self.parties[1 - party]], self.shallow);
        let (hull, shell, is_self) = (other.hull, &*other.hull.shell, self.is_self);
        // Nothing else would find a vertex that has sunk into its own piece, or through a sheet.
        let deepest = if is_self || shell.is_sheet {
            0.4 * self.edge
        } else {
            shallow
        };
        let spots = self.vertices_near(party..party + 1, margin);
        for &(_, vertex) in &spots {
            let (point, area) = (self.in_other(party, vertex), own.hull.vertex_areas[vertex]);
            let mut taken = [Vec3A::ZERO; 3];
            for slot in 0..if other.is_flesh() { 1 } else { taken.len() } {
                let accept = |triangle: usize, height: f32| {
                    let normal = hull.face_normals[triangle];
                    // Flesh that is crushed flat has no normals to go by.
                    let was_held = || party == 0 && self.last_side(vertex, normal) == Some(1.0);
                    let is_in_front = height > shallow
                        || (height > -deepest && (faces(normal, area) || was_held()));
                    (shell.is_sheet || is_in_front)
                        && taken[..slot]
                            .iter()
                            .all(|other| other.dot(normal).abs() < VALLEY)
                        && !(is_self && self.is_own_skin(vertex, triangle))
                };
                let Some(triangle) = hull.closest(point, margin.max(deepest), accept) else {
                    break;
                };
                taken[slot] = hull.face_normals[triangle];
                let height = (point - hull.corners(triangle)[0]).dot(taken[slot]);
                let side = if shell.is_sheet {
                    self.side_of_sheet(vertex, taken[slot], height, deepest)
                } else {
                    1.0
                };
                self.add(
                    Witness::Face {
                        party,
                        vertex,
                        triangle,
                        side,
                    },
                    |plane| plane.gap > -deepest,
                );
            }
        }
        self.spots[0] = spots;
    }

    /// 1 or -1, if a collider held this vertex along this normal or against it in the last pass.
    fn last_side(&self, vertex: usize, normal: Vec3A) -> Option<f32> {
        let particle = self.parties[0].hull.shell.particles[vertex];
        let earlier = &self.sides[self.sides.partition_point(|side| side.0 < particle)..];
        let mut leans = earlier
            .iter()
            .take_while(|side| side.0 == particle)
            .map(|side| side.1.dot(normal));
        leans.find(|lean| lean.abs() > VALLEY).map(f32::signum)
    }

    /// A vertex that is close to a sheet belongs on the side that held it last, or else where its flesh is.
    fn side_of_sheet(&self, vertex: usize, normal: Vec3A, height: f32, close: f32) -> f32 {
        let by_flesh = || (height + self.parties[0].inward(vertex).dot(normal)).signum();
        if height.abs() > close {
            height.signum()
        } else {
            self.last_side(vertex, normal).unwrap_or_else(by_flesh)
        }
    }

    /// Whether a triangle is beside a vertex, or has it close behind even at rest, as the far side of a thin part has.
    pub fn is_own_skin(&self, vertex: usize, triangle: usize) -> bool {
        let shell = &self.parties[0].hull.shell;
        let (point, corners) = (
            shell.rest[vertex],
            shell.triangle(triangle).map(|corner| shell.rest[corner]),
        );
        let is_behind = (point - corners[0]).dot(normal_of(corners)) < -0.1 * self.shallow;
        shell.triangle(triangle).contains(&vertex)
            || (is_behind && closest_on(point, corners).1.distance(point) < 2.0 * self.edge)
    }

    fn search_edges(&mut self, margin: f32) {
        let [ours, theirs] = self.parties.map(|party| party.hull);
        // A collider's creases also meet the flat edges of the flesh, or a blade-like one would sink in.
        let count = if self.parties[1].is_flesh() {
            ours.shell.crease_count
        } else {
            ours.shell.edges.len()
        };
        let (deepest, offset) = (CROSSED * self.edge, self.offset);
        for &side in ours.shell.edges[..count]
            .iter()
            .filter(|_| theirs.shell.crease_count > 0)
        {
            let ends = ours.shell.ends(side as usize);
            let near = Aabb::around(ends.map(|end| ours.points[end] - offset)).grown(margin);
            theirs.creases_tree.visit(
                |bounds| bounds.meets(near),
                |crease| {
                    let other = theirs.shell.edges[crease];
                    let other_ends = theirs.shell.ends(other as usize);
                    let at_rest = |ends: [usize; 2]| {
                        Aabb::around(ends.map(|end| ours.shell.rest[end])).grown(self.edge)
                    };
                    let is_apart = || side < other && !at_rest(ends).meets(at_rest(other_ends));
                    if Aabb::around(other_ends.map(|end| theirs.points[end])).meets(near)
                        && (!self.is_self || is_apart())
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
        let hull = self.parties[0].hull;
        let spots = self.vertices_near(0..1, radius + margin);
        for &(_, vertex) in &spots {
            self.add(Witness::RoundOnVertex(vertex), |plane| plane.gap < margin);
        }
        self.spots[0] = spots;
        if radius < SLENDER * self.edge {
            let near = self
                .seen_by(0, self.parties[1].hull.bounds)
                .grown(radius + margin);
            let keep = |plane: &Plane| plane.is_opposite && (-radius..margin).contains(&plane.gap);
            hull.faces_tree.visit(
                |bounds| bounds.meets(near),
                |triangle| _ = self.add(Witness::RoundOnFace(triangle), keep),
            );
        }
    }
}
