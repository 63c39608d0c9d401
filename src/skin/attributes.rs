//! Filling in vertices: the attributes that change only with an edit, and those that change with
//! every move.

use glam::{DVec3, Mat3A, Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::boundary::Boundary;
use super::depth::DepthGrid;
use super::interior::exposed_color;
use super::look::{Look, UvStorage};
use super::smooth::Smoother;
use super::vertex::Vertex;
use crate::mesh::geometry::{mix, tangent_mix};
use crate::mesh::{FaceId, TetMesh};
use crate::ring::Deformer;

/// Fewer faces than this are not worth another thread.
pub(super) const FACES_PER_TASK: usize = 4096;

/// What the attributes that do not move are made from.
pub(super) struct RestSurface<'a> {
    pub mesh: &'a TetMesh,
    pub boundary: &'a Boundary,
    pub rings: Option<&'a Deformer>,
    /// Where each point is in the rest shape.
    pub points: &'a [DVec3],
    pub look: &'a Look,
    pub depths: &'a DepthGrid,
}

impl RestSurface<'_> {
    /// Writes each vertex's UV, colour, rest position, depth and tangent sign, and lists each
    /// triangle's tangent as a mix of its edges.
    pub fn write_fixed(&self, vertices: &mut [Vertex], tangent_mixes: &mut Vec<Vec3>) {
        debug_assert_eq!(vertices.len(), 3 * self.boundary.faces.len());
        tangent_mixes.clear();
        for (triangle, vertices) in vertices.chunks_exact_mut(3).enumerate() {
            let face = self.boundary.faces[triangle];
            let mut uvs = face_uvs(self.mesh, face, self.look);
            let mut colors = face_colors(self.mesh, face, self.look);
            if let Some(rings) = self.rings {
                // The triangle may be only a part of its face.
                let weights = rings.skin.parts[triangle].weights;
                let weights = weights.map(|weights| weights.as_dvec3().to_array());
                uvs = weights.map(|weights| mix(uvs, weights));
                colors = weights.map(|weights| mix(colors, weights));
            }
            let tangent = tangent_mix(uvs);
            tangent_mixes.push(tangent);

            for (corner, vertex) in vertices.iter_mut().enumerate() {
                let rest = self.points[self.boundary.corners[triangle][corner] as usize];
                vertex.uv = uvs[corner].into();
                vertex.color = colors[corner].into();
                vertex.rest = rest.as_vec3().into();
                vertex.tangent[3] = tangent.z;
                vertex.depth = if self.mesh.is_exposed(face) {
                    self.depths.sample(rest).max(0.0)
                } else {
                    0.0
                };
            }
        }
    }
}

/// The face's own UVs if the look asks for those, or else its particles', or else zeros.
fn face_uvs(mesh: &TetMesh, face: FaceId, look: &Look) -> [Vec2; 3] {
    if look.uv_storage == UvStorage::PerWedge
        && let Some(own) = mesh.wedge_uvs(face)
    {
        return own;
    }
    match mesh.particle_uvs() {
        Some(uvs) => mesh.face_corners(face).map(|particle| uvs[particle]),
        None => [Vec2::ZERO; 3],
    }
}

/// The values for [`Vertex::color`] at a face's corners.
fn face_colors(mesh: &TetMesh, face: FaceId, look: &Look) -> [Vec4; 3] {
    if mesh.is_exposed(face) {
        let color = exposed_color(&look.interior.region_colors, mesh.tet_tag(face.tet()));
        return [color; 3];
    }
    if let Some(own) = mesh.wedge_colors(face) {
        return own;
    }
    match mesh.particle_colors() {
        Some(colors) => mesh.face_corners(face).map(|particle| colors[particle]),
        None => [Vec4::ONE; 3],
    }
}

/// Writes each vertex's position, normal and tangent, for the points where they now are.
pub(super) fn write_moving(
    vertices: &mut [Vertex],
    points: &[DVec3],
    triangles: &[[u32; 3]],
    tangent_mixes: &[Vec3],
    smoother: &Smoother,
) {
    debug_assert_eq!(vertices.len(), 3 * triangles.len());
    debug_assert_eq!(tangent_mixes.len(), triangles.len());
    let (vertices, _) = vertices.as_chunks_mut::<3>();
    let faces = vertices.par_iter_mut().zip(triangles).zip(tangent_mixes);
    let faces = faces.enumerate().with_min_len(FACES_PER_TASK);
    faces.for_each(|(triangle, ((vertices, corners), mix))| {
        let [along, across] = edges_from_first(points, corners);
        let normals = smoother
            .normals(triangle)
            .unwrap_or_else(|| [unit_normal([along, across]); 3]);
        let tangent = (along * mix.x + across * mix.y).normalize_or(Vec3A::X);
        let tangent = tangent.extend(mix.z);
        for ((vertex, &point), normal) in vertices.iter_mut().zip(corners).zip(normals) {
            vertex.position = points[point as usize].as_vec3().into();
            vertex.normal = normal.into();
            vertex.tangent = tangent.into();
        }
    });
}

/// Each triangle's own normal.
pub(super) fn flat_normals(
    points: &[DVec3],
    triangles: &[[u32; 3]],
) -> impl Iterator<Item = Vec3A> {
    triangles
        .iter()
        .map(|corners| unit_normal(edges_from_first(points, corners)))
}

/// A triangle's own axes, as columns: its tangent, normal × tangent, and its normal.
#[inline]
pub(super) fn axes(points: &[DVec3], corners: &[u32; 3], tangent_mix: Vec3) -> Mat3A {
    let [along, across] = edges_from_first(points, corners);
    let normal = unit_normal([along, across]);
    let tangent = (along * tangent_mix.x + across * tangent_mix.y).normalize_or(Vec3A::X);
    Mat3A::from_cols(tangent, normal.cross(tangent), normal)
}

/// A triangle's two edges from its first corner. They are found in double precision, so that a
/// small triangle far from the origin keeps its normal.
#[inline]
fn edges_from_first(points: &[DVec3], corners: &[u32; 3]) -> [Vec3A; 2] {
    let [a, b, c] = corners.map(|point| points[point as usize]);
    [(b - a).as_vec3a(), (c - a).as_vec3a()]
}

#[inline]
fn unit_normal([along, across]: [Vec3A; 2]) -> Vec3A {
    along.cross(across).normalize_or(Vec3A::Y)
}
