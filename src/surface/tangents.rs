//! Tangents by MikkTSpace (Mikkelsen 2008), and the frames in which normal maps are read and written.

use glam::{DVec3, Mat3A, Vec2, Vec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

use super::model::Surface;
use crate::mesh::geometry::{face_axes, mix, tangent};
use crate::mesh::{Bounds, WedgeFrame};

/// MikkTSpace takes time as the square of the triangles at a vertex, and recurses through them.
/// Those at a vertex with more than this keep their own tangents.
const MAX_VALENCE: u32 = 1024;

/// The normals and tangents at a triangle's corners.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CornerFrames {
    pub normals: [Vec3; 3],
    /// Each has in `w` the sign that makes normal × tangent the way that v grows.
    pub tangents: [Vec4; 3],
}

impl CornerFrames {
    /// The triangle's own normal and tangent at every corner.
    pub fn flat(corners: [DVec3; 3], uvs: [Vec2; 3]) -> Self {
        let tangent = tangent(corners, uvs);
        Self {
            normals: [face_axes(corners, uvs).z_axis.into(); 3],
            tangents: [tangent.direction.extend(tangent.handedness); 3],
        }
    }

    /// Each corner's normal and tangent.
    pub fn corners(&self) -> [WedgeFrame; 3] {
        std::array::from_fn(|corner| WedgeFrame {
            normal: self.normals[corner],
            tangent: self.tangents[corner].truncate(),
        })
    }

    /// The tangent, bitangent and normal at a point, as columns. As MikkTSpace prescribes, they are
    /// interpolated and not normalised, so only the inverse, and not the transpose, undoes them.
    pub fn at(&self, weights: [f64; 3]) -> Mat3A {
        let normal = Vec3A::from(mix(self.normals, weights));
        let tangent = Vec3A::from_vec4(mix(self.tangents, weights));
        let bitangent = normal.cross(tangent) * self.tangents[0].w;
        Mat3A::from_cols(tangent, bitangent, normal)
    }

    /// What a normal map must hold at a point to show this direction there.
    pub fn encode(&self, direction: Vec3A, weights: [f64; 3]) -> Vec3A {
        let inverse = self.at(weights).try_inverse();
        inverse
            .and_then(|inverse| (inverse * direction).try_normalize())
            .unwrap_or(Vec3A::Z)
    }
}

impl Surface {
    /// Its [`frames`](Self::frames), or none if it has no normal map to need them.
    pub(crate) fn normal_map_frames(&self, normals: &[[Vec3; 3]]) -> Vec<CornerFrames> {
        let mut materials = self.used_materials();
        if materials.any(|material| material.normal.is_some()) {
            self.frames(normals)
        } else {
            Vec::new()
        }
    }

    /// Each triangle's frames for its normal map, given its [`normals`](Self::normals).
    pub(crate) fn frames(&self, normals: &[[Vec3; 3]]) -> Vec<CornerFrames> {
        let uvs_of = |triangle: usize| match &self.material(triangle).normal {
            Some(map) => {
                let uvs = self.uvs_in_set(triangle, map.uv_set)?;
                Some(uvs.map(|uv| map.transform.transform_point2(uv)))
            }
            None => self.uvs(triangle),
        };
        let uvs: Vec<_> = (0..self.triangles.len())
            .map(|triangle| uvs_of(triangle).unwrap_or_default())
            .collect();
        mikktspace(&self.triangles, normals, &uvs)
    }
}

/// Each triangle's frames. Every tangent is of unit length, and perpendicular to its normal.
pub(crate) fn mikktspace(
    triangles: &[[DVec3; 3]],
    normals: &[[Vec3; 3]],
    uvs: &[[Vec2; 3]],
) -> Vec<CornerFrames> {
    debug_assert_eq!(triangles.len(), normals.len());
    debug_assert_eq!(triangles.len(), uvs.len());
    let own_frames = |t: usize| unshared_frames(triangles[t], normals[t], uvs[t]);
    let mut geometry = Geometry {
        faces: usable_faces(triangles, uvs),
        uvs,
        frames: (0..triangles.len()).map(own_frames).collect(),
    };
    let generated = bevy_mikktspace::generate_tangents(&mut geometry);
    debug_assert!(generated.is_ok(), "the crate defines no error");
    geometry.frames
}

/// The frames of a triangle to which MikkTSpace gives none.
fn unshared_frames(corners: [DVec3; 3], normals: [Vec3; 3], uvs: [Vec2; 3]) -> CornerFrames {
    let normals = normals.map(|normal| normal.normalize_or(Vec3::Y));
    let [a, b, c] = uvs;
    // UVs with no area point no way, and a tangent that depends only on the normal splits no vertex.
    let own = (b - a)
        .perp_dot(c - a)
        .is_normal()
        .then(|| tangent(corners, uvs));
    let tangent_at = |normal: Vec3| {
        let along = own.as_ref().and_then(|own| {
            let along = Vec3::from(own.direction).reject_from_normalized(normal);
            Some(along.try_normalize()?.extend(own.handedness))
        });
        along.unwrap_or_else(|| normal.any_orthonormal_vector().extend(1.0))
    };
    CornerFrames {
        normals,
        tangents: normals.map(tangent_at),
    }
}

/// A triangle as MikkTSpace is given it.
struct Face {
    triangle: usize,
    /// In a model of size 1 about the origin, which single precision holds well.
    corners: [Vec3; 3],
}

/// The triangles that MikkTSpace handles quickly. For each with two corners in one place, it would
/// search all the others.
fn usable_faces(triangles: &[[DVec3; 3]], uvs: &[[Vec2; 3]]) -> Vec<Face> {
    let bounds = Bounds::around(triangles.as_flattened().iter().copied());
    let center = bounds.center();
    let size = bounds.size().max_element().max(f64::MIN_POSITIVE);
    let key = |corner: Vec3| corner.to_array().map(f32::to_bits);

    let mut faces = Vec::with_capacity(triangles.len());
    let mut valences = FxHashMap::<_, u32>::default();
    for (triangle, corners) in triangles.iter().enumerate() {
        // Adding zero turns -0 into 0.
        let corners @ [a, b, c] = corners.map(|at| ((at - center) / size).as_vec3() + 0.0);
        if a != b && b != c && c != a && uvs[triangle].iter().all(|uv| uv.is_finite()) {
            faces.push(Face { triangle, corners });
            for corner in corners {
                *valences.entry(key(corner)).or_default() += 1;
            }
        }
    }
    let is_hub = |&corner: &Vec3| valences[&key(corner)] > MAX_VALENCE;
    faces.retain(|face| !face.corners.iter().any(is_hub));
    faces
}

struct Geometry<'a> {
    faces: Vec<Face>,
    uvs: &'a [[Vec2; 3]],
    frames: Vec<CornerFrames>,
}

impl bevy_mikktspace::Geometry for Geometry<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.faces[face].corners[corner].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        (self.frames[self.faces[face].triangle].normals[corner] + 0.0).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        (self.uvs[self.faces[face].triangle][corner] + 0.0).into()
    }

    fn set_tangent(
        &mut self,
        space: Option<bevy_mikktspace::TangentSpace>,
        face: usize,
        corner: usize,
    ) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        // Where the triangles' tangents cancel, as they may around a pole, it gives zero.
        if let Some(tangent) = tangent.filter(|tangent| tangent.truncate().is_normalized()) {
            self.frames[self.faces[face].triangle].tangents[corner] = tangent;
        }
    }
}
