//! The normals and tangents that a normal map was made for, kept on the wedges.
//!
//! They are a function of the uncut skin, so they cannot be worked out again after a cut. Kept here,
//! they are divided with their faces as UVs are.

use std::ops::{Add, Mul};

use glam::{Mat3A, Vec3};

/// A wedge's smooth normal and tangent. A mesh keeps them along the face's own
/// [axes](super::geometry::face_axes), which are the same for every part of a face, and turn with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WedgeFrame {
    pub normal: Vec3,
    pub tangent: Vec3,
}

impl WedgeFrame {
    /// The face's own normal and tangent.
    pub const FLAT: Self = Self {
        normal: Vec3::Z,
        tangent: Vec3::X,
    };

    /// Both directions, turned.
    pub fn turned(self, rotation: Mat3A) -> Self {
        Self {
            normal: rotation * self.normal,
            tangent: rotation * self.tangent,
        }
    }
}

impl Add for WedgeFrame {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            normal: self.normal + other.normal,
            tangent: self.tangent + other.tangent,
        }
    }
}

impl Mul<f32> for WedgeFrame {
    type Output = Self;

    fn mul(self, weight: f32) -> Self {
        Self {
            normal: self.normal * weight,
            tangent: self.tangent * weight,
        }
    }
}
