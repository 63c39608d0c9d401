//! A ring's profile: how far its inner side is from the axis, and the model that is drawn for it.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3, dvec2};

use super::settings::Ring;
use super::shape::{RingMesh, RingShape};
use crate::surface::Surface;

/// Half the thickness of a drawn band, as a share of its radius.
const BAND_HALF_THICKNESS: f64 = 0.07;
/// A drawn band or torus has this many segments around its cross-section, which is enough to look round.
const PROFILE_SEGMENTS: u32 = 24;

impl Ring {
    /// Takes a model's shape and proportions, and keeps its radius.
    pub(crate) fn take_shape(&mut self, mesh: RingMesh) {
        self.height = self.radius * mesh.height() / mesh.radius();
        self.shape = RingShape::Mesh(mesh);
    }

    /// The radius of the hole at an angle from X toward Z, and a height from -1 to 1. It is infinite at a gap.
    pub(crate) fn inner_radius(&self, angle: f64, height: f64) -> f64 {
        match &self.shape {
            RingShape::Band => self.radius,
            RingShape::Torus => {
                self.radius + self.height / 2.0 * (1.0 - (1.0 - height * height).max(0.0).sqrt())
            }
            RingShape::Mesh(mesh) => self.radius * mesh.relative_radius(angle, height),
        }
    }

    /// The model to draw, in ring space, with its hole at this radius.
    pub(crate) fn model(&self, radius: f64) -> Surface {
        let half_height = self.height / 2.0;
        match &self.shape {
            RingShape::Mesh(mesh) => {
                let across = radius / mesh.radius();
                let scale = DVec3::new(across, self.height / mesh.height(), across);
                let mut model = mesh.model().clone();
                model.transform_from(0, DAffine3::from_scale(scale));
                model
            }
            RingShape::Torus => {
                revolve(|direction| DVec2::X * (radius + half_height) + direction * half_height)
            }
            RingShape::Band => {
                // The cross-section is two half circles, one at each edge of the band.
                let rounding = (BAND_HALF_THICKNESS * radius).min(half_height);
                revolve(|direction| {
                    let center = dvec2(radius, (half_height - rounding).copysign(direction.y));
                    center + direction * rounding
                })
            }
        }
    }
}

/// Revolves a convex cross-section about Y. `outline` gives the point of it that faces in each direction.
fn revolve(outline: impl Fn(DVec2) -> DVec2) -> Surface {
    // The last step comes back to exactly the first point, which closes the outline.
    let angle = |step: u32| TAU * f64::from(step % PROFILE_SEGMENTS) / f64::from(PROFILE_SEGMENTS);
    let profile: Vec<_> = (0..=PROFILE_SEGMENTS)
        .map(|step| outline(DVec2::from_angle(angle(step))))
        .collect();
    let segments_around_axis = 64;
    Surface::revolved(&profile, segments_around_axis)
}
