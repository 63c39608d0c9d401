//! Moving the camera with the mouse.

use eframe::egui::{self, PointerButton};
use glam::{DQuat, DVec3};

use crate::Camera;

const RADIANS_PER_POINT: f64 = 0.007;
const ZOOM_PER_POINT: f64 = 0.002;
/// Short of straight down, where the picture would spin.
const MAX_PITCH: f64 = 1.5;
const DISTANCES: (f64, f64) = (1e-4, 1e5);

/// `borrowed_left` lets the left button orbit too, when no tool is using it.
pub(super) fn steer(camera: &mut Camera, response: &egui::Response, borrowed_left: bool) {
    let (drag, axes) = (response.drag_delta(), camera.axes());
    let (shift, scroll, pinch) = response.ctx.input(|input| {
        (
            input.modifiers.shift,
            input.smooth_scroll_delta.y,
            input.zoom_delta(),
        )
    });
    let turning = response.dragged_by(PointerButton::Secondary)
        || (borrowed_left && response.dragged_by(PointerButton::Primary));
    let mut arm = camera.eye - camera.target;

    if response.dragged_by(PointerButton::Middle) || (turning && shift) {
        let metres_per_point =
            2.0 * camera.slope() * arm.length() / f64::from(response.rect.height());
        camera.target +=
            (axes.y_axis * f64::from(drag.y) - axes.x_axis * f64::from(drag.x)) * metres_per_point;
    } else if turning {
        let pitch = axes.z_axis.y.asin();
        let raised = (pitch + f64::from(drag.y) * RADIANS_PER_POINT).clamp(-MAX_PITCH, MAX_PITCH);
        let yaw = DQuat::from_axis_angle(DVec3::Y, -f64::from(drag.x) * RADIANS_PER_POINT);
        arm = yaw * DQuat::from_axis_angle(axes.x_axis, pitch - raised) * arm;
    }
    if response.hovered() && (scroll != 0.0 || pinch != 1.0) {
        arm = (arm * (-f64::from(scroll) * ZOOM_PER_POINT).exp() / f64::from(pinch))
            .clamp_length(DISTANCES.0, DISTANCES.1);
    }
    camera.eye = camera.target + arm;
}
