//! Painting a solid texture, which is a function of position, onto laid-out triangles.

use glam::{DVec3, Vec2, Vec3A};
use rayon::prelude::*;

use super::face::{Face, texel_center};
use super::{gutters, owners};
use crate::error::Result;
use crate::mesh::geometry::blend;
use crate::surface::{CornerFrames, Texture};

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
        Face::new(corners, CornerFrames::flat(corners, uvs), uvs, side)
    };
    let faces: Vec<_> = triangles.iter().zip(uvs).map(flat).collect();
    let owners = owners::of_texels(&faces, side);
    let texel = |(index, &owner): (usize, &u32)| {
        let Some(face) = faces.get(owner as usize) else {
            return [[0; 4]; N];
        };
        let weights = face.weights(texel_center(index % side, index / side));
        let frame = face.frames.at(weights);
        paint(Spot {
            triangle: owner as usize,
            point: blend(face.corners, weights),
            footprint: face.footprint.sqrt(),
            axes: [frame.x_axis, frame.y_axis],
        })
    };
    let (texels, nearest): (Vec<_>, _) = rayon::join(
        || owners.par_iter().enumerate().map(texel).collect(),
        || gutters::nearest_owned(&owners, side),
    );
    std::array::from_fn(|image| gutters::filled(&nearest, size, |texel| texels[texel][image]))
}
