//! Normals for a morph that moves the vertices and says nothing of their normals.
//!
//! Each normal is turned as far as the faces that share it have turned, so that sharp edges stay sharp.

use glam::{DQuat, DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::mesh::geometry::area_vector;
use crate::surface::Corner;

/// Corners that agree in these are shaded as one. The arrays are the bits of floats.
#[derive(PartialEq, Eq, Hash)]
struct SmoothVertex {
    position: [u64; 3],
    normal: [u32; 3],
}

impl SmoothVertex {
    fn of(corner: &Corner) -> Option<Self> {
        Some(Self {
            position: corner.position.to_array().map(f64::to_bits),
            normal: corner.normal?.to_array().map(f32::to_bits),
        })
    }
}

/// The sums of the normals of a vertex's faces.
#[derive(Default)]
struct FaceNormals {
    before: DVec3,
    after: DVec3,
}

#[derive(Default)]
pub(super) struct MorphedNormals(FxHashMap<SmoothVertex, FaceNormals>);

impl MorphedNormals {
    /// Takes a triangle as it is before the morph, and how far the morph moves each corner.
    pub fn add_triangle(&mut self, corners: [Corner; 3], offsets: [DVec3; 3]) {
        let before = area_vector(corners.map(|corner| corner.position));
        let after = area_vector([0, 1, 2].map(|i| corners[i].position + offsets[i]));
        // Both sums are weighted by the first area, so that a stretch alone turns nothing.
        let after = after.normalize_or_zero() * before.length();
        for vertex in corners.iter().filter_map(SmoothVertex::of) {
            let sums = self.0.entry(vertex).or_default();
            sums.before += before;
            sums.after += after;
        }
    }

    /// The normal after the morph of a corner that is given as it is before.
    pub fn of(&self, corner: &Corner) -> Option<Vec3> {
        let normal = corner.normal?;
        let turn = self.turn(corner).unwrap_or_default();
        Some(turn.as_quat() * normal)
    }

    fn turn(&self, corner: &Corner) -> Option<DQuat> {
        let sums = self.0.get(&SmoothVertex::of(corner)?)?;
        let before = sums.before.try_normalize()?;
        let after = sums.after.try_normalize()?;
        Some(DQuat::from_rotation_arc(before, after))
    }
}
