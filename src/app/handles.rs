//! Handles that move, turn and scale something.

use eframe::egui::{self, Color32, Pos2, Sense, Stroke, Ui, Vec2};
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::projection::Projection;
use crate::scene::{degrees_of, placement, turn};

/// The colours of X, Y and Z.
pub(super) const COLORS: [Color32; 3] = [
    Color32::from_rgb(240, 80, 80),
    Color32::from_rgb(110, 215, 90),
    Color32::from_rgb(80, 150, 255),
];
/// An arrow's length, as a share of half the picture's height.
const LENGTH: f64 = 0.3;
/// The radius of the arcs that turn, as a share of an arrow's length.
const ARC_RADIUS: f64 = 0.65;
/// A knob's radius as it is drawn, and the radius within which it can be taken, in points.
const RADIUS: f32 = 7.0;
const REACH: f32 = RADIUS + 3.0;
/// A drag of this many points scales by a factor of e.
const POINTS_PER_E_FOLD: f32 = 200.0;
/// A step that points at the eye is very short on the screen, and a drag along it would fling
/// things away. So every step counts as at least this many points long.
const MIN_STEP: f32 = 20.0;
const DARK: Color32 = Color32::from_gray(30);

/// A scale, a rotation and a position, which take a thing's own coordinates to those that it is
/// placed in.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Alignment {
    pub position: DVec3,
    /// In degrees about X, then Y, then Z.
    pub rotation: DVec3,
    pub scale: f64,
}

impl Default for Alignment {
    fn default() -> Self {
        Self {
            position: DVec3::ZERO,
            rotation: DVec3::ZERO,
            scale: 1.0,
        }
    }
}

impl Alignment {
    /// The inverse of [`transform`](Self::transform).
    pub fn of(transform: DAffine3) -> Self {
        let (scale, rotation, position) = transform.to_scale_rotation_translation();
        Self {
            position,
            rotation: degrees_of(rotation),
            scale: scale.y,
        }
    }

    pub fn transform(&self) -> DAffine3 {
        placement(self.scale, self.rotation, self.position)
    }
}

/// Shows the handles and applies this frame's drags to `alignment`. They sit at `pivot`, which is in
/// the thing's own coordinates. `to_world` takes the coordinates that it is placed in to the scene's.
///
/// Gives `None`, and stops early, if a handle is behind the eye.
pub(super) fn show(
    ui: &Ui,
    projection: Projection,
    to_world: DAffine3,
    pivot: DVec3,
    alignment: &mut Alignment,
    can_scale: bool,
) -> Option<()> {
    let before = *alignment;
    let center = before.transform().transform_point3(pivot);
    let distance = projection
        .camera
        .eye
        .distance(to_world.transform_point3(center));
    let length = LENGTH * projection.camera.slope() * distance / to_world.matrix3.x_axis.length();
    let gizmo = Gizmo {
        ui,
        projection,
        to_world,
        center,
        length,
    };
    let middle = gizmo.on_screen(DVec3::ZERO)?;

    let mut new_center = center;
    for (index, axis) in DVec3::AXES.into_iter().enumerate() {
        let angle = gizmo.turn_handle(index)?;
        if angle != 0.0 {
            alignment.rotation =
                degrees_of(DQuat::from_axis_angle(axis, angle) * turn(alignment.rotation));
        }
        new_center += axis * length * gizmo.move_handle(index, middle)?;
    }
    if can_scale {
        let drag = knob(ui, projection, "Scale", 0, middle, Color32::WHITE, DARK);
        alignment.scale *= f64::from((drag.x - drag.y) / POINTS_PER_E_FOLD).exp();
    }
    // Turning and scaling move the pivot, so the position is set last, to put it where it belongs.
    if *alignment != before || new_center != center {
        alignment.position += new_center - alignment.transform().transform_point3(pivot);
    }
    Some(())
}

/// Where the handles are in this frame.
struct Gizmo<'a> {
    ui: &'a Ui,
    projection: Projection,
    to_world: DAffine3,
    center: DVec3,
    /// The length of an arrow, chosen so that it looks the same at any distance.
    length: f64,
}

impl Gizmo<'_> {
    /// `offset` is from the centre, in lengths of an arrow.
    fn on_screen(&self, offset: DVec3) -> Option<Pos2> {
        self.projection.project(
            self.to_world
                .transform_point3(self.center + offset * self.length),
        )
    }

    /// Shows a quarter circle about an axis, and gives the angle that it was dragged by, in radians.
    fn turn_handle(&self, index: usize) -> Option<f64> {
        let axis = DVec3::AXES[index];
        let color = COLORS[index];
        let around = |degrees: f64| {
            DMat3::from_axis_angle(axis, degrees.to_radians())
                * DVec3::AXES[(index + 1) % 3]
                * ARC_RADIUS
        };
        let arc = (0..=90)
            .step_by(10)
            .map(|degrees| self.on_screen(around(f64::from(degrees))))
            .collect::<Option<_>>()?;
        self.ui
            .painter_at(self.projection.rect)
            .line(arc, Stroke::new(1.5, color));

        let halfway = around(45.0);
        let at = self.on_screen(halfway)?;
        let ahead = self.on_screen(halfway + axis.cross(halfway))?;
        let drag = knob(self.ui, self.projection, "Turn", index, at, DARK, color);
        Some(along(drag, ahead - at))
    }

    /// Shows an arrow along an axis, and gives how far it was dragged, in its own lengths.
    fn move_handle(&self, index: usize, middle: Pos2) -> Option<f64> {
        let color = COLORS[index];
        let tip = self.on_screen(DVec3::AXES[index])?;
        self.ui
            .painter_at(self.projection.rect)
            .line_segment([middle, tip], Stroke::new(2.5, color));
        let drag = knob(
            self.ui,
            self.projection,
            "Move",
            index,
            tip,
            color,
            Color32::WHITE,
        );
        Some(along(drag, tip - middle))
    }
}

/// Shows a knob, and gives how far it was dragged in this frame. `number` tells apart knobs of the
/// same name. Each has a layer of its own, so that the tools leave it alone.
pub(super) fn knob(
    ui: &Ui,
    projection: Projection,
    name: &str,
    number: usize,
    at: Pos2,
    fill: Color32,
    rim: Color32,
) -> Vec2 {
    if !projection.rect.shrink(RADIUS).contains(at) {
        return Vec2::ZERO;
    }
    let area = egui::Area::new(egui::Id::unique((name, number)))
        .fixed_pos(at - Vec2::splat(REACH))
        .fade_in(false);
    let knob = |ui: &mut Ui| {
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(2.0 * REACH), Sense::DRAG);
        ui.painter().circle(
            rect.center(),
            RADIUS + f32::from(response.hovered()),
            fill,
            Stroke::new(2.0, rim),
        );
        response.widget_info(|| {
            egui::WidgetInfo::labeled(
                egui::Role::Button,
                true,
                format!("{name} handle {}", number + 1),
            )
        });
        response.on_hover_text(name).drag_delta()
    };
    area.show(ui.ctx(), knob).inner
}

/// Projects a drag onto a step on the screen, and gives it as a multiple of that step.
pub(super) fn along(drag: Vec2, step: Vec2) -> f64 {
    (drag.dot(step) / step.length_sq().max(MIN_STEP * MIN_STEP)).into()
}
