//! Adding polygons to a model, as triangles.

use earcut::Earcut;
use glam::{DVec3, Vec2, Vec3};

use super::{Shading, Surface};
use crate::Result;
use crate::limits::TRIANGLES;
use crate::mesh::geometry::area_vector;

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
    pub(crate) fn check_room(&self, more: usize) -> Result<()> {
        TRIANGLES.check(self.triangles.len().saturating_add(more))
    }

    pub(crate) fn add_strip(&mut self, corners: &[Corner], material: u32) {
        for (i, &[a, b, c]) in corners.array_windows().enumerate() {
            self.add_polygon(&if i % 2 == 0 { [a, b, c] } else { [a, c, b] }, material);
        }
    }

    /// Points and lines add nothing. An attribute that a corner lacks, or that is no number, is left out.
    pub(crate) fn add_polygon(&mut self, corners: &[Corner], material: u32) {
        let mut add = |triangle: [usize; 3]| {
            let triangle = triangle.map(|i| corners[i]);
            self.triangles.push(triangle.map(|corner| corner.position));
            self.shading.push(Shading {
                uvs: all(triangle.map(|corner| corner.uv.filter(|uv| uv.is_finite()))),
                normals: all(triangle.map(|corner| corner.normal.and_then(Vec3::try_normalize))),
                colors: all(triangle.map(|corner| corner.color.filter(|color| color.is_finite()))),
                material,
            });
        };
        match concave_triangles(corners) {
            Some(triangles) => triangles.into_iter().for_each(add),
            None => (2..corners.len()).for_each(|i| add([0, i - 1, i])),
        }
    }
}

fn all<T>([a, b, c]: [Option<T>; 3]) -> Option<[T; 3]> {
    Some([a?, b?, c?])
}

/// `None` where a fan from the first corner will do.
fn concave_triangles(corners: &[Corner]) -> Option<Vec<[usize; 3]>> {
    let area_of = |triangle: [usize; 3]| area_vector(triangle.map(|i| corners[i].position));
    let fan = (2..corners.len()).map(|i| area_of([0, i - 1, i]));
    let normal = (corners.len() > 3)
        .then(|| fan.clone().sum::<DVec3>())?
        .try_normalize()?;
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
    Some(indices.as_chunks().0.iter().map(facing).collect())
}
