//! Smooth shading: a pass that changes only normals.

use std::f32::consts::PI;

use glam::{DVec3, Vec3A};

use super::boundary::Boundary;
use crate::mesh::DisjointSets;
use crate::mesh::geometry::area_vector;

/// In degrees. Where two cuts meet, and at the bottom of an incision, the edge stays sharp.
const EXPOSED_CREASE_ANGLE: f32 = 50.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Smoother {
    /// For each wedge, its group of wedges that share a normal, and its angle at rest. Weighing by
    /// angle keeps the thin triangles beside a cut from showing.
    pub wedges: Vec<(u32, f32)>,
    normals: Vec<Vec3A>,
}

impl Smoother {
    pub fn new(rest: &[DVec3], boundary: &Boundary, crease_angle: f32) -> Self {
        let triangles = || {
            boundary
                .corners
                .iter()
                .map(|corners| corners.map(|p| rest[p as usize]))
        };
        let normals: Vec<_> = triangles()
            .map(|triangle| area_vector(triangle).normalize_or_zero().as_vec3a())
            .collect();
        let least_cosines =
            [crease_angle, EXPOSED_CREASE_ANGLE].map(|angle| angle.to_radians().cos() - 1e-6);
        let mut sets = DisjointSets::new(3 * normals.len());
        boundary.for_each_shared_edge(|one_end, other_end| {
            let [a, b] = one_end.map(|wedge| wedge / 3);
            let exposed = a >= boundary.first_exposed;
            if exposed == (b >= boundary.first_exposed)
                && normals[a].dot(normals[b]) >= least_cosines[usize::from(exposed)]
            {
                sets.join(one_end);
                sets.join(other_end);
            }
        });
        let (groups, count) = sets.into_labels();
        let mut wedges = Vec::with_capacity(groups.len());
        for ([a, b, c], groups) in triangles().zip(groups.chunks_exact(3)) {
            let [u, v, w] =
                [b - a, c - b, a - c].map(|edge| edge.as_vec3a().normalize_or(Vec3A::X));
            let (first, second) = (u.angle_between(-w), v.angle_between(-u));
            wedges.extend([
                (groups[0], first),
                (groups[1], second),
                (groups[2], PI - first - second),
            ]);
        }
        Self {
            wedges,
            normals: vec![Vec3A::ZERO; count],
        }
    }

    /// Takes each face's normal.
    pub fn smooth(&mut self, faces: impl Iterator<Item = Vec3A>) {
        self.normals.fill(Vec3A::ZERO);
        for (normal, wedges) in faces.zip(self.wedges.as_chunks::<3>().0) {
            wedges
                .iter()
                .for_each(|&(group, angle)| self.normals[group as usize] += normal * angle);
        }
        self.normals
            .iter_mut()
            .for_each(|normal| *normal = normal.normalize_or(Vec3A::Y));
    }

    /// `None` if it was made for flat shading.
    #[inline]
    pub fn normals(&self, face: usize) -> Option<[Vec3A; 3]> {
        Some(
            self.wedges
                .as_chunks::<3>()
                .0
                .get(face)?
                .map(|(group, _)| self.normals[group as usize]),
        )
    }
}
