//! Giving each point of a model an anchor in the tets.
//!
//! In a cage nearly every point is its own anchor. Any other is anchored just under the boundary, and
//! is drawn at its offset from there. Cuts are made in the anchored model, which is wholly in the
//! tets, so caps stretch to reach what is outside.

use glam::{DVec3, dvec3};
use rayon::prelude::*;

use super::divided::DividedModel;
use crate::mesh::geometry::{area_vector, blend, mean};
use crate::mesh::predicates::{intersection, tet_contains};
use crate::mesh::{FaceId, TetId, TetMesh, distinct};
use crate::surface::{Bvh, Nearest, PlacedTree};

/// In edges: every anchor is moved by this, so that a cut along a model's own edges has a side to take.
const SHIFT: DVec3 = dvec3(0.63e-4, 0.37e-4, 0.68e-4);
/// In edges: how far under the boundary a point that is outside is anchored.
const DEPTH: f64 = 0.02;
/// In edges: how far a point may have strayed across a gap, and still find its own side.
const STRAY_REACH: f64 = 0.3;
/// A face looks the way that a point does if the cosine of their normals is over this.
const ALIKE: f64 = 0.3;
/// A triangle that still leaves the tets after its anchors have been sunk so many times is left so.
const SINKINGS: usize = 10;

pub(super) struct Anchors {
    /// One for each point.
    pub points: Vec<DVec3>,
    /// Over the anchored triangles.
    pub tree: PlacedTree,
    /// The triangles that pass outside the tets between their anchors.
    pub leaving: Vec<u32>,
}

/// The uncut mesh, made ready for searches.
struct Volume<'a> {
    mesh: &'a TetMesh,
    edge: f64,
    tets: Vec<TetId>,
    tet_tree: PlacedTree,
    faces: Vec<FaceId>,
    boundary: Bvh,
    /// One for each particle.
    normals: Vec<DVec3>,
}

impl Anchors {
    pub fn new(model: &DividedModel, mesh: &TetMesh, edge: f64) -> Self {
        let volume = Volume::new(mesh, edge);
        let mut normals = vec![DVec3::ZERO; model.points.len()];
        for triangle in 0..model.triangles.len() {
            let points = model.points_of(triangle);
            let area = area_vector(points.map(|point| model.points[point]));
            for point in points {
                normals[point] += area;
            }
        }
        let mut points: Vec<_> = model
            .points
            .par_iter()
            .zip(normals)
            .map(|(&point, normal)| volume.anchor(point + SHIFT * edge, normal.normalize_or_zero()))
            .collect();

        // Where the boundary is hollow, a triangle may pass outside it though its corners are inside.
        let corners = |points: &[DVec3], triangle| model.points_of(triangle).map(|i| points[i]);
        let mut tree = PlacedTree::new(model.triangles.len(), |i| corners(&points, i));
        let mut sinkings = 0;
        loop {
            let crossings = volume.crossings(&tree, |triangle| corners(&points, triangle));
            if crossings.is_empty() || sinkings == SINKINGS {
                let leaving = distinct(crossings.iter().map(|crossing| crossing.triangle as u32));
                return Self {
                    points,
                    tree,
                    leaving,
                };
            }
            sinkings += 1;
            let mut inward = vec![DVec3::ZERO; points.len()];
            for crossing in crossings {
                for point in model.points_of(crossing.triangle) {
                    inward[point] -= crossing.normal;
                }
            }
            for (point, inward) in points.iter_mut().zip(inward) {
                let sunk = *point + inward.normalize_or_zero() * DEPTH * edge;
                if sunk != *point && volume.hosts(sunk) == 1 {
                    *point = sunk;
                }
            }
            tree.refit(|triangle| corners(&points, triangle));
        }
    }
}

/// A triangle that crosses the boundary, and the boundary's normal there.
struct Crossing {
    triangle: usize,
    normal: DVec3,
}

impl<'a> Volume<'a> {
    fn new(mesh: &'a TetMesh, edge: f64) -> Self {
        let tets: Vec<_> = mesh.tets().collect();
        let faces: Vec<_> = mesh.boundary().filter(|&f| !mesh.is_exposed(f)).collect();
        let triangles = faces.iter().map(|&face| mesh.face_points(face));
        Self {
            mesh,
            edge,
            tet_tree: PlacedTree::new(tets.len(), |index| mesh.tet_points(tets[index])),
            tets,
            boundary: Bvh::new(triangles.collect()),
            faces,
            normals: mesh.skin_normals(),
        }
    }

    /// How many tets hold a point. It is more than one only where the mesh overlaps itself.
    fn hosts(&self, point: DVec3) -> usize {
        let mut count = 0;
        self.tet_tree.visit_near([point], |index| {
            count += usize::from(tet_contains(self.mesh, self.tets[index], point));
        });
        count
    }

    fn face_normal(&self, face: usize) -> DVec3 {
        area_vector(self.boundary.triangles()[face]).normalize_or_zero()
    }

    /// The anchor of a point of the model, which has this normal there.
    fn anchor(&self, point: DVec3, normal: DVec3) -> DVec3 {
        let is_over_face = |near: &Nearest| near.weights.iter().all(|&weight| weight > 0.0);
        let near = match self.hosts(point) {
            0 => self
                .across_gap(point, normal)
                .or_else(|| self.boundary.nearest(point)),
            1 => self.across_gap(point, normal).filter(is_over_face),
            _ => return self.out_of_overlap(point, normal),
        };
        near.map_or(point, |near| self.under(&near, point))
    }

    /// The face that a point belongs to, if it has strayed to the far side of a gap, as between fingers.
    /// The nearest face then looks back at it, and its own looks the way that it does.
    fn across_gap(&self, point: DVec3, normal: DVec3) -> Option<Nearest> {
        let reach = STRAY_REACH * self.edge;
        let facing = |face: usize| self.face_normal(face).dot(normal);
        let nearest = self.boundary.closest(point, reach, |_| true)?;
        if facing(nearest.triangle) > -ALIKE {
            return None;
        }
        let reach = nearest.distance + reach;
        let own = self
            .boundary
            .closest(point, reach, |face| facing(face) > ALIKE)?;
        let height = (point - self.boundary.point(&own)).dot(self.face_normal(own.triangle));
        (height > 0.0).then_some(own)
    }

    /// The first place under a point that is in only one tet.
    fn out_of_overlap(&self, point: DVec3, normal: DVec3) -> DVec3 {
        let steps = (STRAY_REACH / DEPTH) as u32;
        let mut under =
            (1..=steps).map(|step| point - normal * f64::from(step) * DEPTH * self.edge);
        under.find(|&at| self.hosts(at) == 1).unwrap_or(point)
    }

    /// An anchor under a place on the boundary, for a point that is outside there.
    fn under(&self, near: &Nearest, point: DVec3) -> DVec3 {
        let face = self.faces[near.triangle];
        let foot = self.boundary.point(near);
        let normals = self.mesh.face_corners(face).map(|p| self.normals[p]);
        let depth = DEPTH * self.edge;
        // A trace of the offset keeps apart the points that have one foot, as they do over a corner.
        let trace = (point - foot) * 0.5 * depth / (near.distance + depth);
        let anchor = foot - blend(normals, near.weights).normalize_or_zero() * depth + trace;
        if self.hosts(anchor) == 1 {
            return anchor;
        }
        // That fails at a sharp edge, but the way to the tet's middle never does.
        let middle = mean(self.mesh.tet_points(face.tet()));
        foot.lerp(middle, 0.1 + 0.1 * depth / (near.distance + depth))
    }

    fn crossings(
        &self,
        tree: &PlacedTree,
        corners: impl Fn(usize) -> [DVec3; 3] + Sync,
    ) -> Vec<Crossing> {
        let of_face = |(face, &points): (usize, &[DVec3; 3])| {
            let mut found = Vec::new();
            tree.visit_near(points, |triangle| {
                if intersection(corners(triangle), points).is_some() {
                    let normal = self.face_normal(face);
                    found.push(Crossing { triangle, normal });
                }
            });
            found
        };
        let faces = self.boundary.triangles().par_iter().enumerate();
        faces.flat_map_iter(of_face).collect()
    }
}
