//! Moving the camera with the mouse.

use eframe::egui::{self, PointerButton};
use glam::{DQuat, DVec3};

use crate::scene::Camera;

const RADIANS_PER_POINT: f64 = 0.007;
const ZOOM_PER_POINT: f64 = 0.002;
/// In radians. It stops short of straight down, where the picture would spin.
const MAX_PITCH: f64 = 1.5;
/// How near the eye may come to its target, and how far it may go, in metres.
const MIN_DISTANCE: f64 = 1e-4;
const MAX_DISTANCE: f64 = 1e5;

/// Pans, orbits and zooms. The left button orbits too if `left_is_free`, that is, if no tool is
/// using it.
pub(super) fn steer(camera: &mut Camera, response: &egui::Response, left_is_free: bool) {
    let drag = response.drag_delta();
    let axes = camera.axes();
    let shift = response.ctx.input(|input| input.modifiers.shift);
    let scroll = response.ctx.input(|input| input.smooth_scroll_delta.y);
    let pinch = response.ctx.input(|input| input.zoom_delta());
    let turning = response.dragged_by(PointerButton::Secondary)
        || (left_is_free && response.dragged_by(PointerButton::Primary));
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
            .clamp_length(MIN_DISTANCE, MAX_DISTANCE);
    }
    camera.eye = camera.target + arm;
}
