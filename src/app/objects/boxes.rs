//! A box over the picture, with a knob on each side that resizes it.

use eframe::egui::{Color32, Pos2, Shape, Stroke, Ui};
use glam::{DQuat, DVec3};

use crate::app::handles::{COLORS, along, knob};
use crate::app::projection::Projection;

/// A side is highlighted while the pointer is within this many points of its knob.
const HIGHLIGHT_DISTANCE: f32 = 20.0;
/// The most that one frame's drag may take off a side, as a share, so that the box cannot invert.
const MAX_SHRINK: f64 = 0.9;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cuboid {
    pub center: DVec3,
    pub rotation: DQuat,
    pub size: DVec3,
}

impl Cuboid {
    pub fn in_world(&self, local: DVec3) -> DVec3 {
        self.center + self.rotation * local
    }

    /// The corners of one side, in order around it.
    fn side(&self, axis: usize, sign: f64) -> [DVec3; 4] {
        let [out, u, v] = [0, 1, 2].map(|i| DVec3::AXES[(axis + i) % 3] * self.size / 2.0);
        [-u - v, u - v, u + v, v - u].map(|corner| self.in_world(corner + out * sign))
    }

    /// Its twelve edges, less any that reach behind the eye.
    pub fn edges(self, projection: Projection) -> impl Iterator<Item = [Pos2; 2]> {
        (0..3)
            .flat_map(move |axis| self.side(axis, -1.0).into_iter().zip(self.side(axis, 1.0)))
            .filter_map(move |(from, to)| {
                Some([projection.project(from)?, projection.project(to)?])
            })
    }

    /// Shows the knobs, and gives the new box if one was dragged.
    pub fn resize(&self, ui: &Ui, projection: Projection) -> Option<Self> {
        let mut resized = *self;
        for axis in 0..3 {
            for sign in [1.0, -1.0] {
                if let Some(growth) = self.drag_side(ui, projection, axis, sign) {
                    // The centre moves by half as much, so that the opposite side stays where it is.
                    resized.size[axis] += growth;
                    resized.center += self.rotation * (DVec3::AXES[axis] * sign) * growth / 2.0;
                }
            }
        }
        (resized != *self).then_some(resized)
    }

    /// Shows one side and its knob, if they are in front of the eye, and gives how far outward the knob was dragged.
    fn drag_side(&self, ui: &Ui, projection: Projection, axis: usize, sign: f64) -> Option<f64> {
        let out = DVec3::AXES[axis] * sign;
        let step = self.size.max_element() / 4.0;
        let corners = self
            .side(axis, sign)
            .map(|corner| projection.project(corner));
        let corners = corners.into_iter().collect::<Option<_>>()?;
        let middle = projection.project(self.in_world(out * self.size / 2.0))?;
        let beyond = projection.project(self.in_world(out * (self.size / 2.0 + step)))?;
        let pointer = ui.ctx().pointer_latest_pos();
        let is_near = pointer.is_some_and(|pointer| pointer.distance(middle) < HIGHLIGHT_DISTANCE);
        let color = COLORS[axis];
        let fill = color.gamma_multiply(if is_near { 0.35 } else { 0.06 });
        ui.painter_at(projection.rect)
            .add(Shape::convex_polygon(corners, fill, Stroke::NONE));
        let number = 2 * axis + usize::from(sign < 0.0);
        let drag = knob(
            ui,
            projection,
            "Resize",
            number,
            middle,
            color,
            Color32::WHITE,
        );
        Some((along(drag, beyond - middle) * step).max(-MAX_SHRINK * self.size[axis]))
    }
}
