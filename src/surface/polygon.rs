//! Adding polygons to a model, as triangles.

use earcut::Earcut;
use glam::{DVec3, Vec2, Vec3};

use super::model::{Shading, Surface};
use crate::mesh::geometry::area_vector;

/// A corner of a polygon, with whatever its file says about it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Corner {
    pub position: DVec3,
    pub uv: Option<Vec2>,
    pub normal: Option<Vec3>,
    pub color: Option<Vec3>,
}

impl Corner {
    pub fn at(position: DVec3) -> Self {
        Self {
            position,
            ..Self::default()
        }
    }
}

impl Surface {
    /// Adds a triangle strip. Every other triangle is turned round, so that all face the same way.
    pub(crate) fn add_strip(&mut self, corners: &[Corner], material: u32) {
        for (i, &[a, b, c]) in corners.array_windows().enumerate() {
            self.add_polygon(&if i % 2 == 0 { [a, b, c] } else { [a, c, b] }, material);
        }
    }

    /// Points and lines add nothing. An attribute that a corner lacks, or that is no number, is left out.
    pub(crate) fn add_polygon(&mut self, corners: &[Corner], material: u32) {
        if let Some(triangles) = concave_triangles(corners) {
            for triangle in triangles {
                self.add_triangle(triangle.map(|i| corners[i]), material);
            }
        } else {
            for i in 2..corners.len() {
                self.add_triangle([corners[0], corners[i - 1], corners[i]], material);
            }
        }
    }

    fn add_triangle(&mut self, corners: [Corner; 3], material: u32) {
        self.triangles.push(corners.map(|corner| corner.position));
        self.shading.push(Shading {
            uvs: all(corners.map(|corner| corner.uv.filter(|uv| uv.is_finite()))),
            normals: all(corners.map(|corner| corner.normal.and_then(Vec3::try_normalize))),
            colors: all(corners.map(|corner| corner.color.filter(|color| color.is_finite()))),
            alphas: None,
            material,
        });
    }
}

/// The three values, if none is missing.
fn all<T>([a, b, c]: [Option<T>; 3]) -> Option<[T; 3]> {
    Some([a?, b?, c?])
}

/// Triangulates a polygon by ear clipping, or gives `None` where a fan from the first corner will do.
fn concave_triangles(corners: &[Corner]) -> Option<Vec<[usize; 3]>> {
    if corners.len() <= 3 {
        return None;
    }
    let area_of = |triangle: [usize; 3]| area_vector(triangle.map(|i| corners[i].position));
    let fan = (2..corners.len()).map(|i| area_of([0, i - 1, i]));
    let normal = fan.clone().sum::<DVec3>().try_normalize()?;
    if fan.into_iter().all(|area| area.dot(normal) >= 0.0) {
        return None;
    }
    let (u, v) = normal.any_orthonormal_pair();
    let flat = corners
        .iter()
        .map(|corner| [u, v].map(|axis| (corner.position - corners[0].position).dot(axis)));
    let mut indices = Vec::new();
    Earcut::new().earcut(flat, &[], &mut indices);
    let facing = |&[a, b, c]: &[usize; 3]| {
        if area_of([a, b, c]).dot(normal) < 0.0 {
            [a, c, b]
        } else {
            [a, b, c]
        }
    };
    let (triangles, _) = indices.as_chunks();
    Some(triangles.iter().map(facing).collect())
}
