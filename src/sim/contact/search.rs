//! Finding the features of a pair that may meet during a pass.

use glam::Vec3A;

use super::axis::Axis;
use super::broad_phase::{MARGIN, closing_speed};
use super::cache::Support;
use super::constraint::Contact;
use super::cores::Core;
use super::features::{Face, Features, PairGeometry, Plane, Vertex, are_opposed};
use super::pair::Pair;
use crate::surface::Aabb;

/// In edges: how deep two edges may have crossed, and still be found.
const MAX_EDGE_DEPTH: f32 = 0.15;
/// In edges: how deep a vertex may be in its own piece, or through a sheet, and still be found.
const MAX_UNSEEN_DEPTH: f32 = 0.4;
/// A collider's valley or corner may hold a vertex with this many faces, if their normals differ by this cosine.
const MAX_VALLEY_FACES: usize = 3;
const VALLEY: f32 = 0.85;
/// A sphere or a capsule whose radius is less than so many edges could slip between particles.
const SLENDER: f32 = 3.0;
/// In edges: any other collider needs those of its cores whose radius is less than this.
const THIN_CORE: f32 = 0.5;
/// In edges: a core looks at least this far. Flesh that slips from under a thin tool snaps past it, much
/// faster than it was going.
const SNAP_REACH: f32 = 0.3;
/// In slops: features that are nearer than this count as touching. One that bears a load in some substeps
/// may end the last of them three slops clear.
const TOUCHING: f32 = 4.0;
/// In edges: how far flesh looks for other flesh that is not closing on it, in case either is struck.
const SURPRISE_REACH: f32 = 0.2;
/// Two edges of flesh that cross within this share of an end are left to the vertex there.
const END_SHARE: f32 = 0.05;
/// A vertex cannot meet flesh that faces the way that it does, with a cosine over this, before its
/// neighbours have.
const SAME_FACING: f32 = 0.3;

/// The search of one pair.
pub(super) struct Search<'a> {
    pub geometry: &'a PairGeometry<'a>,
    /// How the second body, if it is a collider, held the first in the last pass. Sorted by particle.
    supports: &'a [Support],
    /// Of the pass, in seconds.
    duration: f32,
    /// How near two features must be to count, if they are not closing.
    slack: f32,
    /// The same for the features that close fastest.
    margin: f32,
    /// Only two different pieces have one.
    axis: Option<Axis>,
}

/// An edge of one body, measured from the other's origin.
struct Edge {
    body: usize,
    side: usize,
    points: [Vec3A; 2],
    /// All that it may reach in the pass.
    near: Aabb,
}

impl<'a> Search<'a> {
    /// For a pass that lasts so many seconds, and in which gravity takes something `fall` metres. An impact
    /// could have the two close at `top_speed`. Gives `None` if their boxes are too far apart.
    pub fn new(
        geometry: &'a PairGeometry<'a>,
        supports: &'a [Support],
        top_speed: f32,
        duration: f32,
        fall: f32,
    ) -> Option<Self> {
        let [first, second] = &geometry.bodies;
        let speed = closing_speed(first.pose.velocities, second.pose.velocities);
        let least = fall + MARGIN * geometry.edge;
        let most = least + top_speed * duration;
        // Flesh that is taken by surprise overlaps a little, and is then untangled. A collider could be passed through.
        let slack = if second.is_flesh() {
            most.min(least + SURPRISE_REACH * geometry.edge)
        } else {
            most
        };
        let margin = slack.max(least + speed * duration);
        let reach = margin + second.radius().unwrap_or(0.0);
        if !bounds_of_other(geometry, 0)
            .grown(reach)
            .meets(first.mesh.bounds)
        {
            return None;
        }
        let has_axis = second.is_flesh() && !geometry.is_self;
        Some(Self {
            geometry,
            supports,
            duration,
            slack,
            margin,
            axis: has_axis.then(|| Axis::between(geometry, duration, slack)),
        })
    }

    #[inline]
    fn may_reach(&self, vertex: Vertex) -> bool {
        self.axis
            .as_ref()
            .is_none_or(|axis| axis.may_reach(self.geometry, vertex))
    }

    /// How far from a vertex to look. Most go more slowly against the other body than the fastest.
    fn margin_at(&self, vertex: Vertex) -> f32 {
        let body = &self.geometry.bodies[vertex.body];
        let velocity = Aabb::around([body.velocity(body.particle(vertex.index))]);
        let speed = closing_speed(velocity, self.geometry.other(vertex).pose.velocities);
        self.margin.min(self.slack + speed * self.duration)
    }

    /// Whether the features of a plane may meet in the pass, going as they now go.
    fn may_close(&self, plane: &Plane) -> bool {
        let distance = plane.clearance.max(plane.gap);
        let velocity = |corner: usize| {
            let body = &self.geometry.bodies[usize::from(plane.bodies[corner])];
            body.velocity(plane.particles[corner]) * plane.weights[corner]
        };
        distance <= self.slack || {
            let relative: Vec3A = (0..4).map(velocity).sum();
            let speed = if plane.is_opposite {
                -plane.normal.dot(relative)
            } else {
                relative.length()
            };
            distance <= self.slack + speed * self.duration
        }
    }

    pub fn find_contacts(&self, pair: &mut Pair) {
        let geometry = self.geometry;
        let second = &geometry.bodies[1];
        let margin = self.margin;
        if let Some(radius) = second.radius() {
            self.find_round_contacts(pair, radius, margin);
            self.find_core_contacts(&mut pair.contacts, SLENDER * geometry.edge);
        } else {
            self.find_vertex_contacts(pair, 0, margin);
            if !geometry.is_self && !second.mesh.topology.is_sheet {
                self.find_vertex_contacts(pair, 1, margin);
            }
            self.find_edge_contacts(&mut pair.contacts);
            self.find_core_contacts(&mut pair.contacts, THIN_CORE * geometry.edge);
        }
    }

    /// Adds a contact between features, if they have a plane and it passes the test.
    pub fn try_add<'c>(
        &self,
        contacts: &'c mut Vec<Contact>,
        mut features: Features,
        keep: impl Fn(&Plane) -> bool,
    ) -> Option<&'c mut Contact> {
        let plane = self.geometry.measure(&mut features, 0.0).filter(keep)?;
        Some(contacts.push_mut(Contact::new(features, plane, self.geometry)))
    }

    /// Adds to a sorted list those of a body's vertices that are within a margin of the other's box.
    pub fn list_vertices_near(&self, body: usize, margin: f32, vertices: &mut Vec<Vertex>) {
        let own = &self.geometry.bodies[body];
        let mesh = own.mesh;
        let near = bounds_of_other(self.geometry, body).grown(margin);
        let is_near = |&index: &usize| near.distance_squared(mesh.points[index]) == 0.0;
        let vertex = |index: usize| Vertex { body, index };
        if own.is_flesh() {
            let near = (0..mesh.points.len()).filter(is_near).map(vertex);
            vertices.extend(near.filter(|&vertex| self.may_reach(vertex)));
            return;
        }
        // A collider may have very many, and only those on its creases could slip between particles.
        let add_ends = |crease: usize| {
            let ends = mesh.topology.ends(mesh.topology.edges[crease] as usize);
            vertices.extend(ends.into_iter().filter(is_near).map(vertex));
        };
        mesh.creases_tree
            .visit(|bounds| bounds.meets(near), add_ends);
        vertices.sort_unstable();
        vertices.dedup();
    }

    /// Gives each of one body's vertices its closest triangle on the other.
    fn find_vertex_contacts(&self, pair: &mut Pair, body: usize, margin: f32) {
        let geometry = self.geometry;
        let other = &geometry.bodies[1 - body];
        let mesh = other.mesh;
        let is_sheet = mesh.topology.is_sheet;
        // Untangling cannot find a vertex that has sunk into its own piece, or through a sheet.
        let max_depth = if geometry.is_self || is_sheet {
            MAX_UNSEEN_DEPTH * geometry.edge
        } else {
            geometry.slop
        };
        let max_faces = if geometry.bodies[1].is_flesh() {
            1
        } else {
            MAX_VALLEY_FACES
        };

        pair.candidates.clear();
        self.list_vertices_near(body, margin, &mut pair.candidates);
        for &vertex in &pair.candidates {
            let point = geometry.in_other(vertex);
            let area = geometry.area_of(vertex);
            let reach = self.margin_at(vertex).max(max_depth);
            let mut normals_taken = [Vec3A::ZERO; MAX_VALLEY_FACES];
            for count in 0..max_faces {
                let accept = |triangle: usize, height: f32| {
                    let normal = mesh.face_normals[triangle];
                    // Flesh that is crushed flat has no normals to go by.
                    let was_held =
                        || body == 0 && self.last_facing(vertex.index, normal) == Some(1.0);
                    let faces_away =
                        other.is_flesh() && normal.dot(area) >= SAME_FACING * area.length();
                    let is_in_front = (height > geometry.slop && !faces_away)
                        || (height > -max_depth && (are_opposed(normal, area) || was_held()));
                    (is_sheet || is_in_front)
                        && normals_taken[..count]
                            .iter()
                            .all(|taken| taken.dot(normal).abs() < VALLEY)
                        && !(geometry.is_self && geometry.is_own_skin(vertex.index, triangle))
                };
                let Some(triangle) = mesh.closest(point, reach, accept) else {
                    break;
                };
                let normal = mesh.face_normals[triangle];
                normals_taken[count] = normal;
                let facing = if is_sheet {
                    let height = (point - mesh.corners(triangle)[0]).dot(normal);
                    self.facing_of_sheet(vertex.index, normal, height, max_depth)
                } else {
                    1.0
                };
                let features = Features::VertexFace(vertex, Face { triangle, facing });
                self.try_add(&mut pair.contacts, features, |plane| {
                    plane.gap > -max_depth && self.may_close(plane)
                });
            }
        }
    }

    /// 1 or -1, if the collider held a vertex of the flesh along this normal or against it in the last pass.
    fn last_facing(&self, vertex: usize, normal: Vec3A) -> Option<f32> {
        let particle = self.geometry.bodies[0].particle(vertex);
        let later = &self.supports[self
            .supports
            .partition_point(|support| support.particle < particle)..];
        let own = later
            .iter()
            .take_while(|support| support.particle == particle);
        let mut cosines = own.map(|support| support.normal.dot(normal));
        cosines
            .find(|cosine| cosine.abs() > VALLEY)
            .map(f32::signum)
    }

    /// A vertex that is close to a sheet belongs on the side that held it last, or else where its flesh is.
    fn facing_of_sheet(&self, vertex: usize, normal: Vec3A, height: f32, close: f32) -> f32 {
        if height.abs() > close {
            return height.signum();
        }
        let side_of_flesh =
            || (height + self.geometry.bodies[0].inward(vertex).dot(normal)).signum();
        self.last_facing(vertex, normal)
            .unwrap_or_else(side_of_flesh)
    }

    /// Finds the edges that may cross.
    fn find_edge_contacts(&self, contacts: &mut Vec<Contact>) {
        let [first, second] = &self.geometry.bodies;
        let topology = &first.mesh.topology;
        if self.geometry.is_one_body {
            // The pieces of one body come in hundreds and bear little, so only their creases meet.
            self.find_crossed_creases(contacts, &topology.edges[..topology.crease_count]);
        } else if second.is_flesh() {
            self.find_crossed_ridges(contacts, 0);
            self.find_crossed_ridges(contacts, 1);
        } else {
            self.find_crossed_creases(contacts, &topology.edges);
        }
    }

    /// Finds the second body's creases that may cross each of these sides of the first.
    fn find_crossed_creases(&self, contacts: &mut Vec<Contact>, sides: &[u32]) {
        let geometry = self.geometry;
        let [first, second] = geometry.bodies.map(|body| body.mesh);
        if second.topology.crease_count == 0 {
            return;
        }
        let box_at_rest = |side: usize| {
            let ends = first.topology.ends(side);
            Aabb::around(ends.map(|end| first.topology.rest[end])).grown(geometry.edge)
        };
        for edge in sides.iter().filter_map(|&side| self.edge_in_reach(0, side)) {
            let try_crease = |crease: usize| {
                let side = second.topology.edges[crease] as usize;
                // Within one piece, take each pair of edges once, and not those that are neighbours at rest.
                let is_distinct =
                    || edge.side < side && !box_at_rest(edge.side).meets(box_at_rest(side));
                if self.may_cross(&edge, side) && (!geometry.is_self || is_distinct()) {
                    self.add_crossing(contacts, [edge.side, side]);
                }
            };
            second
                .creases_tree
                .visit(|bounds| bounds.meets(edge.near), try_crease);
        }
    }

    /// Finds the other body's edges that may cross each ridge of one. Flesh that is pressed hard folds
    /// into new ridges, and those sink in between the particles unless they meet the flat edges too.
    fn find_crossed_ridges(&self, contacts: &mut Vec<Contact>, body: usize) {
        let own = self.geometry.bodies[body].mesh;
        let other = self.geometry.bodies[1 - body].mesh;
        let ridges = own
            .topology
            .edges
            .iter()
            .filter(|&&side| own.is_ridge(side as usize));
        for edge in ridges.filter_map(|&side| self.edge_in_reach(body, side)) {
            let try_sides = |triangle: usize| {
                for side in 3 * triangle..3 * triangle + 3 {
                    let is_first = other.topology.sides_of_edge(side).all(|twin| side <= twin);
                    let is_known = || body == 1 && other.is_ridge(side);
                    if is_first && self.may_cross(&edge, side) && !is_known() {
                        let mut sides = [edge.side, side];
                        sides.rotate_left(body);
                        self.add_crossing(contacts, sides);
                    }
                }
            };
            other
                .faces_tree
                .visit(|bounds| bounds.meets(edge.near), try_sides);
        }
    }

    fn edge_in_reach(&self, body: usize, side: u32) -> Option<Edge> {
        let side = side as usize;
        let ends = self.geometry.bodies[body].mesh.topology.ends(side);
        let ends = ends.map(|index| Vertex { body, index });
        ends.into_iter().any(|end| self.may_reach(end)).then(|| {
            let points = ends.map(|end| self.geometry.in_other(end));
            Edge {
                body,
                side,
                points,
                near: Aabb::around(points).grown(self.margin),
            }
        })
    }

    /// Whether an edge is near a side of the other body, and they cross well within their lengths or one
    /// is a collider's.
    #[inline]
    fn may_cross(&self, edge: &Edge, side: usize) -> bool {
        let other = self.geometry.bodies[1 - edge.body].mesh;
        let [a, b] = edge.points;
        let [c, d] = other.topology.ends(side).map(|end| other.points[end]);
        if !Aabb::around([c, d]).meets(edge.near) {
            return false;
        }
        let crossing = (b - a).cross(d - c);
        let squared = crossing.length_squared();
        let inner = END_SHARE * squared..(1.0 - END_SHARE) * squared;
        let is_within = |other: Vec3A| inner.contains(&(c - a).cross(other).dot(crossing));
        !self.geometry.bodies[1].is_flesh() || (is_within(d - c) && is_within(b - a))
    }

    fn add_crossing(&self, contacts: &mut Vec<Contact>, sides: [usize; 2]) {
        let gaps = -MAX_EDGE_DEPTH * self.geometry.edge..self.margin;
        self.try_add(contacts, Features::EdgeEdge(sides), |plane| {
            gaps.contains(&plane.gap) && self.may_close(plane)
        });
    }

    /// Finds the vertices near a sphere or a capsule.
    fn find_round_contacts(&self, pair: &mut Pair, radius: f32, margin: f32) {
        pair.candidates.clear();
        self.list_vertices_near(0, radius + margin, &mut pair.candidates);
        for vertex in &pair.candidates {
            self.try_add(
                &mut pair.contacts,
                Features::VertexRound(vertex.index),
                |plane| plane.gap < margin,
            );
        }
    }

    /// Finds the triangles near those of a collider's cores that are thinner than this radius.
    fn find_core_contacts(&self, contacts: &mut Vec<Contact>, max_radius: f32) {
        let [flesh, collider] = &self.geometry.bodies;
        let earlier = contacts.len();
        let margin = self.margin.max(SNAP_REACH * self.geometry.edge);
        let cores = collider.cores().take_while(|core| core.radius < max_radius);
        for (core, Core { axis, radius }) in cores.enumerate() {
            let ends = axis.map(|end| end + self.geometry.offset);
            let near = Aabb::around(ends).grown(radius + margin);
            let keep = |plane: &Plane| (-radius..margin).contains(&plane.gap);
            let try_triangle = |triangle: usize| {
                self.try_add(contacts, Features::FaceCore { triangle, core }, keep);
            };
            flesh
                .mesh
                .faces_tree
                .visit(|bounds| bounds.meets(near), try_triangle);
        }
        if contacts.len() > earlier {
            self.put_closest_first(contacts);
        }
    }

    /// The closest contacts bear the load, and in doing so clear most of the others. Those that
    /// touch keep a fixed order. The one that is solved last ends closest, so ordering them by gap
    /// would reverse them in every frame, and keep the flesh shaking.
    fn put_closest_first(&self, contacts: &mut [Contact]) {
        let touching = TOUCHING * self.geometry.slop;
        let gap = |contact: &Contact| contact.plane.gap.max(touching);
        contacts.sort_unstable_by(|a, b| {
            let by_gap = gap(a).total_cmp(&gap(b));
            by_gap.then_with(|| a.plane.particles.cmp(&b.plane.particles))
        });
    }
}

/// The box around the body that is not this one, measured from this one's origin.
fn bounds_of_other(geometry: &PairGeometry, body: usize) -> Aabb {
    let bounds = geometry.bodies[1 - body].mesh.bounds;
    let offset = geometry.offset_from(body);
    Aabb {
        min: bounds.min + offset,
        max: bounds.max + offset,
    }
}
