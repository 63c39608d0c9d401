//! Adding polygons to a model, as triangles.

use earcut::Earcut;
use glam::{DAffine3, DVec3, Vec2, Vec3};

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

/// A corner with the further layers that glTF and FBX can give it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LayeredCorner {
    pub base: Corner,
    pub alpha: Option<f32>,
    /// The sets of UVs after the first. A material has six maps, so it cannot name more.
    pub other_uvs: [Option<Vec2>; 5],
    /// Its place among the influences of the model's rig, if there is one.
    pub influences: u32,
}

impl LayeredCorner {
    /// Its UV in a set, numbered as a map's `uv_set` is.
    pub fn uv_mut(&mut self, set: usize) -> &mut Option<Vec2> {
        match set.checked_sub(1) {
            None => &mut self.base.uv,
            Some(other) => &mut self.other_uvs[other],
        }
    }

    /// Moves its position and turns its normal. If the transform mirrors, the caller must reverse the polygon.
    pub fn transform(&mut self, transform: DAffine3) {
        self.base.position = transform.transform_point3(self.base.position);
        self.base.normal = self.base.normal.and_then(|normal| {
            let for_normals = transform.matrix3.try_inverse()?.transpose();
            Some((for_normals * normal.as_dvec3()).try_normalize()?.as_vec3())
        });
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
        triangulate(
            corners,
            |corner| corner.position,
            |triangle| {
                self.add_triangle(triangle, material);
            },
        );
    }

    /// As [`Self::add_polygon`], with the corners' alphas and further UVs.
    pub(crate) fn add_layered_polygon(&mut self, corners: &[LayeredCorner], material: u32) {
        triangulate(
            corners,
            |corner| corner.base.position,
            |triangle| {
                self.add_layered_triangle(triangle, material);
            },
        );
    }

    fn add_layered_triangle(&mut self, corners: [LayeredCorner; 3], material: u32) {
        let triangle = self.triangles.len();
        self.add_triangle(corners.map(|corner| corner.base), material);
        self.shading[triangle].influences = corners.map(|corner| corner.influences);

        let alphas = all(corners.map(|corner| corner.alpha.filter(|alpha| alpha.is_finite())));
        self.shading[triangle].alphas = alphas
            .map(|alphas| alphas.map(|alpha| (alpha * 255.0).round() as u8))
            .filter(|&alphas| alphas != [255; 3]);

        for set in 0..corners[0].other_uvs.len() {
            let uvs = all(corners.map(|corner| corner.other_uvs[set].filter(|uv| uv.is_finite())));
            if uvs.is_none() {
                continue;
            }
            if self.other_uvs.len() <= set {
                self.other_uvs.resize(set + 1, Vec::new());
            }
            self.other_uvs[set].resize(triangle, None);
            self.other_uvs[set].push(uvs);
        }
    }

    fn add_triangle(&mut self, corners: [Corner; 3], material: u32) {
        self.triangles.push(corners.map(|corner| corner.position));
        self.shading.push(Shading {
            uvs: all(corners.map(|corner| corner.uv.filter(|uv| uv.is_finite()))),
            normals: all(corners.map(|corner| corner.normal.and_then(Vec3::try_normalize))),
            colors: all(corners.map(|corner| corner.color.filter(|color| color.is_finite()))),
            material,
            ..Shading::default()
        });
    }
}

/// The three values, if none is missing.
fn all<T>([a, b, c]: [Option<T>; 3]) -> Option<[T; 3]> {
    Some([a?, b?, c?])
}

/// Hands each of a polygon's triangles to `add`.
fn triangulate<C: Copy>(
    corners: &[C],
    position: impl Fn(&C) -> DVec3,
    mut add: impl FnMut([C; 3]),
) {
    if let Some(triangles) = concave_triangles(corners, position) {
        for triangle in triangles {
            add(triangle.map(|i| corners[i]));
        }
    } else {
        for i in 2..corners.len() {
            add([corners[0], corners[i - 1], corners[i]]);
        }
    }
}

/// Triangulates a polygon by ear clipping, or gives `None` where a fan from the first corner will do.
fn concave_triangles<C>(corners: &[C], position: impl Fn(&C) -> DVec3) -> Option<Vec<[usize; 3]>> {
    if corners.len() <= 3 {
        return None;
    }
    let area_of = |triangle: [usize; 3]| area_vector(triangle.map(|i| position(&corners[i])));
    let fan = (2..corners.len()).map(|i| area_of([0, i - 1, i]));
    let normal = fan.clone().sum::<DVec3>().try_normalize()?;
    if fan.into_iter().all(|area| area.dot(normal) >= 0.0) {
        return None;
    }
    let (u, v) = normal.any_orthonormal_pair();
    let flat = corners
        .iter()
        .map(|corner| [u, v].map(|axis| (position(corner) - position(&corners[0])).dot(axis)));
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
