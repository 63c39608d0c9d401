//! A shell as it is at one moment, and what can be asked of it. Points are measured from near it.

use std::sync::Arc;

use glam::Vec3A;

use super::shell::Shell;
use crate::mesh::geometry::{closest_weights, ray_triangle};
use crate::sim::reuse::refill;
use crate::surface::{Aabb, BoxTree};

/// Along no axis or diagonal, so that it seldom meets an edge.
const ASKEW: Vec3A = Vec3A::new(0.0913, 0.9931, 0.0737);

#[derive(Debug)]
pub(in crate::sim) struct Hull {
    pub shell: Arc<Shell>,
    pub points: Vec<Vec3A>,
    pub face_normals: Vec<Vec3A>,
    /// A third of each triangle's area around the vertex, along its normal.
    pub vertex_areas: Vec<Vec3A>,
    pub faces_tree: BoxTree,
    pub creases_tree: BoxTree,
    pub bounds: Aabb,
}

impl Hull {
    pub fn new(shell: &Arc<Shell>, points: impl IntoIterator<Item = Vec3A>) -> Self {
        let (faces_tree, creases_tree, none) = (
            shell.faces_tree.clone(),
            shell.creases_tree.clone(),
            Vec::new,
        );
        let mut hull = Self {
            shell: shell.clone(),
            points: none(),
            face_normals: none(),
            vertex_areas: none(),
            faces_tree,
            creases_tree,
            bounds: Aabb::EMPTY,
        };
        hull.refit(shell, points);
        hull
    }

    pub fn refit(&mut self, shell: &Arc<Shell>, points: impl IntoIterator<Item = Vec3A>) {
        self.shell = shell.clone();
        refill(&mut self.points, points);
        let Self {
            points,
            vertex_areas,
            ..
        } = self;
        let corners = |triangle: usize| shell.triangle(triangle).map(|vertex| points[vertex]);
        refill(vertex_areas, points.iter().map(|_| Vec3A::ZERO));
        let normal = |triangle: usize| {
            let [a, b, c] = corners(triangle);
            let area = (b - a).cross(c - a);
            shell
                .triangle(triangle)
                .into_iter()
                .for_each(|vertex| vertex_areas[vertex] += area / 6.0);
            area.normalize_or_zero()
        };
        refill(
            &mut self.face_normals,
            (0..shell.adjacency.vertices.len()).map(normal),
        );
        let crease_box = |crease: usize| {
            Aabb::around(
                shell
                    .ends(shell.edges[crease] as usize)
                    .map(|vertex| points[vertex]),
            )
        };
        self.faces_tree.refit(&shell.faces_tree, |triangle| {
            Aabb::around(corners(triangle))
        });
        self.creases_tree.refit(&shell.creases_tree, crease_box);
        self.bounds = Aabb::around(points.iter().copied());
    }

    #[inline]
    pub fn corners(&self, triangle: usize) -> [Vec3A; 3] {
        self.shell
            .triangle(triangle)
            .map(|vertex| self.points[vertex])
    }

    /// The closest triangle within `reach`, of those that `accept` takes by the point's height over them.
    #[inline]
    pub fn closest(
        &self,
        point: Vec3A,
        reach: f32,
        accept: impl Fn(usize, f32) -> bool,
    ) -> Option<usize> {
        let (mut best, mut least) = (None, reach * reach);
        self.faces_tree.visit_nearest(point, least, |triangle| {
            let corners = self.corners(triangle);
            let height = (point - corners[0]).dot(self.face_normals[triangle]);
            if height * height < least
                && Aabb::around(corners).distance_squared(point) < least
                && accept(triangle, height)
            {
                let squared = closest_on(point, corners).1.distance_squared(point);
                if squared < least && self.face_normals[triangle] != Vec3A::ZERO {
                    (best, least) = (Some(triangle), squared);
                }
            }
            least
        });
        best
    }

    /// Visits each crossing of a ray, with its distance and its triangle's weights.
    pub fn cast(&self, from: Vec3A, direction: Vec3A, mut visit: impl FnMut(usize, f32, [f32; 3])) {
        let length =
            self.bounds.min.distance(self.bounds.max) + self.bounds.distance_squared(from).sqrt();
        self.faces_tree
            .visit_along(from, direction * length, |triangle| {
                let corners = self.corners(triangle).map(|corner| corner.as_dvec3());
                if let Some((distance, weights)) =
                    ray_triangle(from.as_dvec3(), direction.as_dvec3(), corners)
                {
                    visit(
                        triangle,
                        distance as f32,
                        weights.map(|weight| weight as f32),
                    );
                }
            });
    }

    /// By the winding number, which also holds where it has folded through itself.
    pub fn contains(&self, point: Vec3A) -> bool {
        let mut layers = 0.0;
        if !self.shell.is_sheet && self.bounds.distance_squared(point) == 0.0 {
            self.cast(point, ASKEW, |triangle, _, _| {
                layers += self.face_normals[triangle].dot(ASKEW).signum()
            });
        }
        layers > 0.0
    }
}

/// The corners' weights at a triangle's closest point, and that point.
#[inline]
pub(super) fn closest_on(point: Vec3A, corners: [Vec3A; 3]) -> ([f32; 3], Vec3A) {
    let weights = closest_weights(point.as_dvec3(), corners.map(|corner| corner.as_dvec3()))
        .map(|weight| weight as f32);
    (
        weights,
        corners[0]
            + (corners[1] - corners[0]) * weights[1]
            + (corners[2] - corners[0]) * weights[2],
    )
}
