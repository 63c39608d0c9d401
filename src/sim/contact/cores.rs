//! Cores: capsules that lie just inside the thin parts of a collider.
//!
//! A corner or an edge has no thickness, so flesh under a great load can get past it between one
//! substep and the next, and nothing then says which way it came. A capsule's distance still does.
//! So the triangles of the flesh are kept out of the cores too, as they are out of a slender capsule.

use std::sync::Arc;

use glam::{Mat3A, Vec3A};
use rustc_hash::FxHashSet;

use super::collision_mesh::{CREASE, CollisionMesh};
use super::posed_mesh::{PosedCollisionMesh, closest_on};

/// How deep a core's axis lies, as a share of the thickness there.
const DEPTH_SHARE: f32 = 0.5;
/// In depths: how far from a sharp tip its core may end.
const MAX_INSET: f32 = 4.0;
/// In thicknesses: an edge that is curved more gently than this radius needs no core.
const MAX_CURVE_RADIUS: f32 = 2.0;
/// Keeps the faces of a flat or a straight part from giving a singular system.
const REGULARIZATION: f32 = 1e-3;

/// All that is within a radius of a line between two points, in the collider's own frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Core {
    pub axis: [Vec3A; 2],
    pub radius: f32,
}

#[derive(Clone, Copy)]
struct Ball {
    center: Vec3A,
    radius: f32,
}

/// A core under each sharply curved edge of a solid, thinnest first. Those that nearly coincide are one.
pub(crate) fn cores_of(topology: &Arc<CollisionMesh>) -> Vec<Core> {
    if topology.is_sheet {
        return Vec::new();
    }
    let mesh = PosedCollisionMesh::new(topology, topology.rest.iter().copied());
    let balls = balls_under_vertices(&mesh);
    let mut taken = FxHashSet::default();
    let mut cores = Vec::new();
    for &side in &topology.edges {
        let [from, to] = topology.ends(side as usize).map(|end| balls[end]);
        let core = Core {
            axis: [from.center, to.center],
            radius: from.radius.min(to.radius),
        };
        let greatest_radius = MAX_CURVE_RADIUS * core.radius / DEPTH_SHARE;
        if curvature_across(&mesh, side as usize) * greatest_radius > 1.0
            && taken.insert(core.cells())
        {
            cores.push(core);
        }
    }
    cores.sort_by(|a, b| a.radius.total_cmp(&b.radius));
    cores
}

impl Core {
    /// The cells that its ends are in, on a grid that is about as fine as its radius.
    fn cells(&self) -> (i32, [[i32; 3]; 2]) {
        let level = self.radius.log2().floor();
        let cell = |end: Vec3A| (end / level.exp2()).round().as_ivec3().to_array();
        let mut cells = self.axis.map(cell);
        cells.sort_unstable();
        (level as i32, cells)
    }
}

/// It is positive where the surface is convex, and infinite at a crease.
fn curvature_across(mesh: &PosedCollisionMesh, side: usize) -> f32 {
    let topology = &mesh.topology;
    let Some(twin) = topology.adjacency.twin(side) else {
        return 0.0;
    };
    let [start, end] = topology.ends(side).map(|end| mesh.points[end]);
    let wing = |side: usize| {
        (mesh.points[topology.adjacency.tip(side) as usize] - start).reject_from(end - start)
    };
    let normal = mesh.face_normals[side / 3];
    let angle = normal.angle_between(mesh.face_normals[twin / 3]);
    if normal.dot(wing(twin)) >= 0.0 {
        0.0
    } else if angle.cos() < CREASE {
        f32::INFINITY
    } else {
        2.0 * angle / (wing(side).length() + wing(twin).length())
    }
}

/// For each vertex, a ball that is about as far from each of its faces as the solid is thick there.
fn balls_under_vertices(mesh: &PosedCollisionMesh) -> Vec<Ball> {
    let count = mesh.points.len();
    let mut thicknesses = vec![f32::INFINITY; count];
    let mut normal_sums = vec![Vec3A::ZERO; count];
    let mut spreads = vec![Mat3A::IDENTITY * REGULARIZATION; count];
    for (triangle, &normal) in mesh.face_normals.iter().enumerate() {
        let thickness = thickness_under(mesh, triangle);
        for vertex in mesh.topology.triangle(triangle) {
            thicknesses[vertex] = thicknesses[vertex].min(thickness);
            normal_sums[vertex] += normal;
            spreads[vertex] +=
                Mat3A::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
        }
    }
    let ball = |vertex: usize| {
        let depth = DEPTH_SHARE * thicknesses[vertex];
        let outward = spreads[vertex].inverse() * normal_sums[vertex];
        let center = mesh.points[vertex] - outward.clamp_length_max(MAX_INSET) * depth;
        let is_inside = center.is_finite() && mesh.contains(center);
        let radius = if !is_inside {
            0.0
        } else if let Some(face) = mesh.closest(center, depth, |_, _| true) {
            closest_on(center, mesh.corners(face))
                .point
                .distance(center)
        } else {
            depth
        };
        Ball { center, radius }
    };
    (0..count).map(ball).collect()
}

/// How far it is from the middle of a triangle straight in to the other side.
fn thickness_under(mesh: &PosedCollisionMesh, triangle: usize) -> f32 {
    let inward = -mesh.face_normals[triangle];
    let middle = mesh.corners(triangle).into_iter().sum::<Vec3A>() / 3.0;
    let mut nearest = f32::INFINITY;
    if inward != Vec3A::ZERO {
        mesh.cast(middle, inward, |hit| {
            if mesh.face_normals[hit.triangle].dot(inward) > 0.0 {
                nearest = nearest.min(hit.distance);
            }
        });
    }
    nearest
}
