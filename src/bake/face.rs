//! A triangle of the skin as it lies in an image: the way from a texel to its point of the skin.

use glam::{DVec2, DVec3, Vec2, Vec4, dvec2};

use crate::mesh::geometry::{area_vector, blend, closest_weights};
use crate::surface::CornerFrames;

/// A face carries on past its edges until a barycentric weight falls to this.
const MIN_WEIGHT: f64 = -0.1;

/// The centre of the texel in column `x` and row `y`.
pub(super) fn texel_center(x: usize, y: usize) -> DVec2 {
    dvec2(x as f64, y as f64) + 0.5
}

/// A triangle with its place in an image.
#[derive(Clone)]
pub(super) struct Face {
    pub corners: [DVec3; 3],
    pub frames: CornerFrames,
    /// Its own tangent, if the normal map is for that and not for those of `frames`.
    pub own_tangent: Option<Vec4>,
    /// Its corners in the image, whose rows run down.
    pub texels: [DVec2; 3],
    /// The gradient of each corner's barycentric weight across the image.
    gradients: [DVec2; 3],
    /// Each corner's distance from the opposite edge, in texels.
    heights: [f64; 3],
    /// The area of skin under one texel.
    pub footprint: f32,
    /// A number that the faces of one island share.
    pub island: u32,
}

impl Face {
    /// `size` is the side of the image, in texels.
    pub fn new(corners: [DVec3; 3], frames: CornerFrames, uvs: [Vec2; 3], size: usize) -> Self {
        let texels = uvs.map(|uv| dvec2(uv.x.into(), 1.0 - f64::from(uv.y)) * size as f64);
        let [a, b, c] = texels;
        let double_area = (b - a).perp_dot(c - a);
        let gradients = [c - b, a - c, b - a].map(|edge| edge.perp() / double_area);
        Self {
            corners,
            frames,
            own_tangent: None,
            texels,
            gradients,
            heights: gradients.map(DVec2::length_recip),
            footprint: (area_vector(corners).length() / double_area.abs()) as f32,
            island: 0,
        }
    }

    /// Whether its UVs are wound the other way.
    pub fn is_mirrored(&self) -> bool {
        self.frames.tangents[0].w < 0.0
    }

    /// A copy that lies so many texels away in the image.
    pub fn moved(&self, by: DVec2) -> Self {
        Self {
            texels: self.texels.map(|at| at + by),
            ..self.clone()
        }
    }

    /// Whether a point of the image is inside it, and not on an edge that a neighbour shares.
    pub fn covers(&self, at: DVec2) -> bool {
        /// Far more than rounding.
        const MARGIN: f64 = 1e-6;
        let weights = self.unbounded_weights(at);
        weights.iter().all(|&weight| weight > MARGIN)
    }

    /// Whether it has any area in the image.
    pub fn has_texels(&self) -> bool {
        self.footprint.is_finite()
    }

    /// The distance to it from a point of the image, in texels, if that is less than `most`.
    pub fn distance_under(&self, at: DVec2, most: f64) -> Option<f64> {
        // How far the point is outside the line of an edge is a cheap lower bound.
        let weights = self.unbounded_weights(at);
        let past_edge = (0..3)
            .map(|i| -weights[i] * self.heights[i])
            .fold(0.0, |a, b| if b > a { b } else { a });
        if past_edge >= most {
            return None;
        }
        let distance = if past_edge > 0.0 {
            blend(self.flat(), self.clamped_weights(at)).distance(at.extend(0.0))
        } else {
            0.0
        };
        (distance < most).then_some(distance)
    }

    /// The barycentric weights of a point of the image. A little past its edges the face carries on, as
    /// filtering expects. Further out, a point takes the weights of the closest point on it.
    pub fn weights(&self, at: DVec2) -> [f64; 3] {
        let weights = self.unbounded_weights(at);
        if weights.iter().all(|&weight| weight > MIN_WEIGHT) {
            weights
        } else {
            self.clamped_weights(at)
        }
    }

    fn unbounded_weights(&self, at: DVec2) -> [f64; 3] {
        [0, 1, 2].map(|i| self.gradients[i].dot(at - self.texels[(i + 1) % 3]))
    }

    fn clamped_weights(&self, at: DVec2) -> [f64; 3] {
        closest_weights(at.extend(0.0), self.flat())
    }

    /// Its corners in the image, as a triangle in the plane z = 0.
    fn flat(&self) -> [DVec3; 3] {
        self.texels.map(|at| at.extend(0.0))
    }
}
