//! The nearest features of two parties, and the plane between them. They are followed as things slide,
//! so a vertex that passes through a thin wall in one substep is still held by the face where it went in.

use glam::Vec3A;

use super::hull::closest_on;
use super::pair::{Pair, RIM};
use super::shell::normal_of;
use crate::sim::solver::Handle;

/// A vertex touches only faces whose normals oppose its own, by at least this cosine. That tells the top of a
/// box from its side, for a vertex right on the edge between them.
const OPPOSED: f32 = -0.05;
/// Two edges touch only if the normal leans less than this sine toward each triangle beside them.
const LEAN: f32 = 0.25;
/// Edges that cross at a smaller sine are left to their vertices.
const PARALLEL: f32 = 0.1;
const MAX_HOPS: usize = 24;

#[derive(Clone, Copy)]
pub(super) enum Witness {
    /// A vertex of this party, and a triangle of the other, from its front (1) or its back (-1).
    Face {
        party: usize,
        vertex: usize,
        triangle: usize,
        side: f32,
    },
    /// A side of each party.
    Edges([usize; 2]),
    /// A vertex or a triangle of the first party, against a sphere or a capsule.
    RoundOnVertex(usize),
    RoundOnFace(usize),
    /// A vertex that is deep inside. Its plane is kept for the whole pass.
    Buried,
}

pub(super) struct Plane<'a> {
    /// The first party's weights add up to 1, and the second's to -1.
    pub handles: [Handle<'a>; 4],
    pub weights: [f32; 4],
    /// From the second party toward the first.
    pub normal: Vec3A,
    pub gap: f32,
    /// Whether the two are opposite each other, rather than one being past the other's rim.
    pub is_opposite: bool,
    /// They are at least this far apart.
    pub clearance: f32,
    /// Measured from the first party's anchor.
    pub point: Vec3A,
}

pub(super) fn faces(face_normal: Vec3A, vertex_area: Vec3A) -> bool {
    face_normal.dot(vertex_area) < OPPOSED * vertex_area.length()
}

impl<'a> Pair<'a> {
    /// So many seconds into the pass.
    pub fn measure(&self, witness: &mut Witness, time: f32) -> Option<Plane<'a>> {
        let offset = self.offset + self.drift * time;
        match witness {
            Witness::Face {
                party,
                vertex,
                triangle,
                side,
            } => Some(self.follow_face(*party, *vertex, triangle, side, offset)),
            Witness::Edges(sides) => self.cross_edges(*sides, offset),
            Witness::RoundOnVertex(vertex) => self.round_against([*vertex; 3], offset),
            Witness::RoundOnFace(triangle) => {
                self.round_against(self.parties[0].hull.shell.triangle(*triangle), offset)
            }
            Witness::Buried => None,
        }
    }

    /// `normal` is the one that would push the vertex out.
    pub fn vertex_plane(
        &self,
        party: usize,
        vertex: usize,
        triangle: usize,
        [u, v, w]: [f32; 3],
        normal: Vec3A,
        gap: f32,
    ) -> Plane<'a> {
        let (own, other, sign) = (
            self.parties[party],
            self.parties[1 - party],
            if party == 0 { 1.0 } else { -1.0 },
        );
        let [a, b, c] = other
            .hull
            .shell
            .triangle(triangle)
            .map(|corner| other.handle(corner));
        let (handles, weights) = (
            [own.handle(vertex), a, b, c],
            [sign, -sign * u, -sign * v, -sign * w],
        );
        let point = own.point(vertex) + self.offset * party as f32;
        Plane {
            handles,
            weights,
            normal: normal * sign,
            gap,
            clearance: gap,
            is_opposite: true,
            point,
        }
    }

    fn follow_face(
        &self,
        party: usize,
        vertex: usize,
        triangle: &mut usize,
        side: &mut f32,
        offset: Vec3A,
    ) -> Plane<'a> {
        let (own, other) = (self.parties[party], self.parties[1 - party]);
        let (point, shell) = (
            own.point(vertex) + if party == 0 { -offset } else { offset },
            &*other.hull.shell,
        );
        let corners_of =
            |triangle: usize| shell.triangle(triangle).map(|corner| other.point(corner));
        let (mut corners, mut came_from, mut is_in_valley) =
            (corners_of(*triangle), usize::MAX, false);
        let mut normal = normal_of(corners);
        for _ in 0..MAX_HOPS {
            let within = |i: usize| {
                (corners[(i + 1) % 3] - corners[i])
                    .cross(point - corners[i])
                    .dot(normal)
            };
            let [a, b, c] = [0, 1, 2].map(within);
            let crossed = if a <= b && a <= c {
                0
            } else {
                1 + usize::from(c < b)
            };
            let Some(twin) = shell
                .adjacency
                .twin(3 * *triangle + crossed)
                .filter(|_| [a, b, c][crossed] < 0.0)
            else {
                break;
            };
            let next_side = if shell.adjacency.agreeing_twin(twin).is_some() {
                *side
            } else {
                -*side
            };
            let next = corners_of(twin / 3);
            let next_normal = normal_of(next);
            is_in_valley = (next[(twin + 2) % 3] - corners[0]).dot(normal) * *side > 0.0;
            let is_clear = (point - next[0]).dot(next_normal) * next_side > self.shallow;
            let is_own = self.is_self && self.is_own_skin(vertex, twin / 3);
            if twin / 3 == came_from
                || is_own
                || !(is_clear || faces(next_normal * next_side, own.hull.vertex_areas[vertex]))
            {
                break;
            }
            (came_from, *triangle, *side, corners, normal) =
                (*triangle, twin / 3, next_side, next, next_normal);
        }
        let ((weights, nearest), normal) = (closest_on(point, corners), normal * *side);
        let gap = (point - corners[0]).dot(normal);
        // Under the floor of a valley, a vertex is past the rims of both its sides.
        let slack = RIM * self.shallow + if is_in_valley { (-gap).max(0.0) } else { 0.0 };
        // A face that only stands on the vertex's own surface slides over it, and must not catch on it.
        let area = own.hull.vertex_areas[vertex];
        let reaches_in = || {
            corners
                .iter()
                .any(|&corner| (point - corner).dot(area) > self.shallow * area.length())
        };
        let is_opposite = (point - nearest)
            .reject_from_normalized(normal)
            .length_squared()
            <= slack * slack
            && (faces(normal, area) || reaches_in());
        Plane {
            is_opposite,
            clearance: if gap > 0.0 {
                point.distance(nearest)
            } else {
                0.0
            },
            ..self.vertex_plane(party, vertex, *triangle, weights, normal, gap)
        }
    }

    fn cross_edges(&self, sides: [usize; 2], offset: Vec3A) -> Option<Plane<'a>> {
        let [ours, theirs] = [0, 1].map(|party| self.parties[party].hull.shell.ends(sides[party]));
        let ([a, b], [c, d]) = (
            ours.map(|end| self.parties[0].point(end)),
            theirs.map(|end| self.parties[1].point(end) + offset),
        );
        let (along, across) = (b - a, d - c);
        let crossing = along.cross(across);
        let squared = crossing.length_squared();
        if squared <= PARALLEL * PARALLEL * along.length_squared() * across.length_squared() {
            return None;
        }
        let hull = self.parties[0].hull;
        let outward = [Some(sides[0]), hull.shell.adjacency.twin(sides[0])]
            .into_iter()
            .flatten()
            .map(|side| hull.face_normals[side / 3]);
        let normal = crossing * (-crossing.dot(outward.sum()).signum() / squared.sqrt());
        let is_outermost = |party: usize, start: Vec3A, edge: Vec3A, out: Vec3A| {
            let adjacency = &self.parties[party].hull.shell.adjacency;
            [Some(sides[party]), adjacency.twin(sides[party])]
                .into_iter()
                .flatten()
                .all(|side| {
                    let wing = (self.parties[party].point(adjacency.tip(side) as usize) - start)
                        .reject_from(edge);
                    wing.dot(out) <= LEAN * wing.length()
                })
        };
        let [s, t] = [across, along].map(|edge| (c - a).cross(edge).dot(crossing) / squared);
        let is_opposite = (0.0..=1.0).contains(&s) && (0.0..=1.0).contains(&t);
        let (gap, [s, t]) = (
            (a - c).dot(normal),
            [s, t].map(|share| share.clamp(0.0, 1.0)),
        );
        (is_outermost(0, a, along, -normal) && is_outermost(1, c - offset, across, normal)).then(
            || {
                let ([p, q], [r, u]) = (
                    ours.map(|end| self.parties[0].handle(end)),
                    theirs.map(|end| self.parties[1].handle(end)),
                );
                Plane {
                    handles: [p, q, r, u],
                    weights: [1.0 - s, s, t - 1.0, -t],
                    normal,
                    gap,
                    clearance: gap,
                    is_opposite,
                    point: a + along * s,
                }
            },
        )
    }

    fn round_against(&self, vertices: [usize; 3], offset: Vec3A) -> Option<Plane<'a>> {
        let [flesh, round] = self.parties;
        let (corners, [from, to]) = (
            vertices.map(|vertex| flesh.point(vertex)),
            [0, 1].map(|end| round.point(end) + offset),
        );
        let on_axis = |point: Vec3A| {
            from.lerp(
                to,
                ((point - from).dot(to - from) / from.distance_squared(to).max(1e-30))
                    .clamp(0.0, 1.0),
            )
        };
        let (mut weights, mut point) = ([1.0, 0.0, 0.0], corners[0]);
        let face_normal = normal_of(corners);
        if face_normal != Vec3A::ZERO {
            point = (corners[0] + corners[1] + corners[2]) / 3.0;
            // Each turn brings the two points nearer. A sphere needs only one.
            for _ in 0..if from == to { 1 } else { 4 } {
                (weights, point) = closest_on(on_axis(point), corners);
            }
        }
        let arm = point - on_axis(point);
        // An axis that has just gone through a triangle is still pushed out of its front.
        let has_passed = arm.dot(face_normal) > 0.95 * arm.length();
        let normal = if has_passed {
            -face_normal
        } else {
            arm.normalize_or(Vec3A::Y)
        };
        let ([a, b, c], [u, v, w]) = (vertices.map(|vertex| flesh.handle(vertex)), weights);
        let (gap, is_opposite) = (
            arm.dot(normal) - round.radius()?,
            normal.dot(face_normal) <= 0.0,
        );
        Some(Plane {
            handles: [a, b, c, Handle::fixed()],
            weights: [u, v, w, -1.0],
            normal,
            gap,
            clearance: gap,
            is_opposite,
            point,
        })
    }
}
