//! Painting a solid texture, which is a function of position, onto laid-out triangles.

use glam::{DVec3, Vec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::face::{Face, texel_center};
use super::{gutters, owners};
use crate::error::Result;
use crate::mesh::geometry::{area_vector, blend};
use crate::surface::Texture;

/// What one texel shows.
pub(crate) struct Spot {
    pub triangle: usize,
    pub point: DVec3,
    /// The length on the surface of the texel's side.
    pub footprint: f32,
    /// The directions in which u and v grow, which are the axes of a normal map.
    pub axes: [Vec3A; 2],
}

/// Paints `N` square images at once, and fills their gutters. `paint` gives a texel of each.
pub(crate) fn paint_solid<const N: usize>(
    triangles: &[[DVec3; 3]],
    uvs: &[[Vec2; 3]],
    size: u32,
    paint: impl Fn(Spot) -> [[u8; 4]; N] + Sync,
) -> [Result<Texture>; N] {
    let side = size as usize;
    let flat = |(&corners, &uvs): (&[DVec3; 3], _)| {
        let normal: Vec3 = area_vector(corners).normalize_or_zero().as_vec3();
        Face::new(corners, [normal; 3], uvs, side)
    };
    let faces: Vec<_> = triangles.iter().zip(uvs).map(flat).collect();
    let owners = owners::of_texels(&faces, side);
    let texel = |(index, &owner): (usize, &u32)| {
        let Some(face) = faces.get(owner as usize) else {
            return [[0; 4]; N];
        };
        let center = texel_center(index % side, index / side);
        let bitangent = face.normals[0].cross(face.tangent) * face.handedness;
        paint(Spot {
            triangle: owner as usize,
            point: blend(face.corners, face.weights(center)),
            footprint: face.footprint.sqrt(),
            axes: [face.tangent, bitangent],
        })
    };
    let (texels, nearest): (Vec<_>, _) = rayon::join(
        || owners.par_iter().enumerate().map(texel).collect(),
        || gutters::nearest_owned(&owners, side),
    );
    std::array::from_fn(|image| gutters::filled(&nearest, size, |texel| texels[texel][image]))
}
