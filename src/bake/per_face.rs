//! Normal maps that are for each face's own tangent, and turning one into a map for MikkTSpace, which
//! is what other programs assume.

use glam::{DVec3, Mat3A, Vec2, Vec3, Vec3A, Vec4};

use super::face::{Face, texel_center};
use super::{gutters, owners, tiles};
use crate::mesh::geometry::mix;
use crate::skin::Vertex;
use crate::surface::{Encoding, Texture, mikktspace};
use crate::uv::{self, LayoutOptions};

/// The map that looks on these triangles, with MikkTSpace's tangents, as this one does with their own.
///
/// `None` unless it could have been baked for them. A map that tiles has no one answer for each texel.
pub(crate) fn to_mikktspace(map: &Texture, vertices: &[Vertex]) -> Option<Texture> {
    let is_in_square = |vertex: &Vertex| vertex.uv.iter().all(|x| (0.0..=1.0).contains(x));
    if map.width() != map.height()
        || !LayoutOptions::RESOLUTIONS.contains(&map.width())
        || !vertices.iter().all(is_in_square)
    {
        return None;
    }
    let (wedges, _) = vertices.as_chunks::<3>();
    let triangles: Vec<[DVec3; 3]> = of_each(wedges, |at| Vec3::from(at.position).as_dvec3());
    let uvs = of_each(wedges, |vertex| Vec2::from(vertex.uv));
    uv::check_extent(&uvs).ok()?;
    let normals = of_each(wedges, |vertex| Vec3::from(vertex.normal));
    let frames = mikktspace(&triangles, &normals, &uvs);

    let size = map.width() as usize;
    let faces: Vec<_> = (0..wedges.len())
        .map(|t| Face::new(triangles[t], frames[t], uvs[t], size))
        .collect();
    let owners = owners::of_texels(&faces, size);
    if tiles::overlap(&faces, &owners, size) > tiles::NOTABLE_OVERLAP {
        return None;
    }

    let convert = |texel: usize| {
        let stored = map.pixels()[texel];
        let triangle = owners[texel] as usize;
        let Some(face) = faces.get(triangle) else {
            return stored;
        };
        let weights = face.weights(texel_center(texel % size, texel / size));
        let local = Vec3A::from([0, 1, 2].map(|channel| f32::from(stored[channel]))) / 127.5 - 1.0;
        let normal = mix(normals[triangle], weights);
        let direction = frame(normal.into(), wedges[triangle][0].tangent.into()) * local;
        Encoding::Linear.encode(0.5 + 0.5 * face.frames.encode(direction, weights))
    };
    let nearest = gutters::nearest_owned(&owners, size);
    gutters::filled(&nearest, map.width(), convert).ok()
}

fn of_each<T>(triangles: &[[Vertex; 3]], attribute: impl Fn(Vertex) -> T) -> Vec<[T; 3]> {
    let of_corners = |corners: &[Vertex; 3]| corners.map(&attribute);
    triangles.iter().map(of_corners).collect()
}

/// The orthonormal frame that skin.wgsl makes of a smooth normal and a face's own tangent.
pub(super) fn frame(normal: Vec3A, tangent: Vec4) -> Mat3A {
    let normal = normal.normalize_or_zero();
    let up = normal.cross(Vec3A::from_vec4(tangent)).normalize_or_zero();
    Mat3A::from_cols(up.cross(normal), up * tangent.w, normal)
}
