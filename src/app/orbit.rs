//! Moving the camera with the mouse.

use eframe::egui::{self, PointerButton};
use glam::{DQuat, DVec3};

use super::projection::Projection;
use super::session::Session;

const RADIANS_PER_POINT: f64 = 0.007;
const ZOOM_PER_POINT: f64 = 0.002;
/// In radians. It stops short of straight down, where the picture would spin.
const MAX_PITCH: f64 = 1.5;
/// How near the eye may come to its target, and how far it may go, in metres.
const MIN_DISTANCE: f64 = 1e-4;
const MAX_DISTANCE: f64 = 1e5;

/// Pans, orbits and zooms. The left button orbits too if `left_is_free`, that is, if no tool is
/// using it.
pub(super) fn steer(session: &mut Session, response: &egui::Response, left_is_free: bool) {
    zoom(session, response);
    let camera = &mut session.camera;
    let drag = response.drag_delta();
    let axes = camera.axes();
    let shift = response.ctx.input(|input| input.modifiers.shift);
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
    if response.dragged() {
        camera.eye = camera.target + arm;
    }
}

/// Moves the camera toward what is under the pointer, so that this stays there.
fn zoom(session: &mut Session, response: &egui::Response) {
    let scroll = response.ctx.input(|input| input.smooth_scroll_delta.y);
    let pinch = response.ctx.input(|input| input.zoom_delta());
    let Some(pointer) = response
        .hover_pos()
        .filter(|_| scroll != 0.0 || pinch != 1.0)
    else {
        return;
    };
    let camera = session.camera;
    let projection = Projection {
        camera,
        rect: response.rect,
    };
    let ray = projection.ray(pointer);
    let flesh = session.stage.scene.raycast(ray).map(|(_, hit)| hit.point);
    let focus = flesh.unwrap_or(projection.as_far_as(camera.target, ray));
    let distance = camera.eye.distance(camera.target);
    let wanted = distance * (-f64::from(scroll) * ZOOM_PER_POINT).exp() / f64::from(pinch);
    let factor = wanted.clamp(MIN_DISTANCE, MAX_DISTANCE) / distance;
    session.camera.eye = focus.lerp(camera.eye, factor);
    session.camera.target = focus.lerp(camera.target, factor);
}
