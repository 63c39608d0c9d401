//! Handles that move, turn and scale something.

use eframe::egui::{self, Color32, Pos2, Sense, Stroke, Ui, Vec2};
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::viewport::Lens;
use crate::scene::{degrees_of, placement, turn};

pub(super) const COLORS: [Color32; 3] = [
    Color32::from_rgb(240, 80, 80),
    Color32::from_rgb(110, 215, 90),
    Color32::from_rgb(80, 150, 255),
];
/// An arrow's length, as a share of half the picture's height.
const LENGTH: f64 = 0.3;
const RADIUS: f32 = 7.0;

/// From a thing's own coordinates to those that it is placed in.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Alignment {
    pub position: DVec3,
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
    pub fn transform(&self) -> DAffine3 {
        placement(self.scale, self.rotation, self.position)
    }
}

/// `pivot` is in its own coordinates, and `to_world` takes those that it is placed in to the scene's.
pub(super) fn show(
    ui: &Ui,
    lens: Lens,
    to_world: DAffine3,
    pivot: DVec3,
    alignment: &mut Alignment,
    can_scale: bool,
) -> Option<()> {
    let mut center = alignment.transform().transform_point3(pivot);
    let (before, painter) = ((*alignment, center), ui.painter_at(lens.rect));
    let distance = lens.camera.eye.distance(to_world.transform_point3(center));
    let length = LENGTH * lens.camera.slope() * distance / to_world.matrix3.x_axis.length();
    let on_screen =
        |offset: DVec3| lens.project(to_world.transform_point3(before.1 + offset * length));
    let middle = on_screen(DVec3::ZERO)?;

    for (i, (axis, color)) in DVec3::AXES.into_iter().zip(COLORS).enumerate() {
        let around = |degrees: f64| {
            DMat3::from_axis_angle(axis, degrees.to_radians()) * DVec3::AXES[(i + 1) % 3] * 0.65
        };
        let arc = (0..=9)
            .map(|step| on_screen(around(10.0 * f64::from(step))))
            .collect::<Option<_>>()?;
        painter.line(arc, Stroke::new(1.5, color));
        let (at, ahead) = (
            on_screen(around(45.0))?,
            on_screen(around(45.0) + axis.cross(around(45.0)))?,
        );
        let angle = along(
            knob(ui, lens, ("Turn", i), at, Color32::from_gray(30), color),
            ahead - at,
        );
        if angle != 0.0 {
            alignment.rotation =
                degrees_of(DQuat::from_axis_angle(axis, angle) * turn(alignment.rotation));
        }
        let tip = on_screen(axis)?;
        painter.line_segment([middle, tip], Stroke::new(2.5, color));
        center += axis
            * length
            * along(
                knob(ui, lens, ("Move", i), tip, color, Color32::WHITE),
                tip - middle,
            );
    }
    if can_scale {
        let growth = knob(
            ui,
            lens,
            ("Scale", 0),
            middle,
            Color32::WHITE,
            Color32::from_gray(30),
        );
        alignment.scale *= f64::from((growth.x - growth.y) / 200.0).exp();
    }
    if (*alignment, center) != before {
        alignment.position += center - alignment.transform().transform_point3(pivot);
    }
    Some(())
}

/// How far it was dragged in this frame. It has a layer of its own, so the tools leave it alone.
pub(super) fn knob(
    ui: &Ui,
    lens: Lens,
    name: (&str, usize),
    at: Pos2,
    fill: Color32,
    rim: Color32,
) -> Vec2 {
    if !lens.rect.shrink(RADIUS).contains(at) {
        return Vec2::ZERO;
    }
    let area = egui::Area::new(egui::Id::unique(name))
        .fixed_pos(at - Vec2::splat(RADIUS + 3.0))
        .fade_in(false);
    let knob = |ui: &mut Ui| {
        let (rect, response) =
            ui.allocate_exact_size(Vec2::splat(2.0 * (RADIUS + 3.0)), Sense::DRAG);
        ui.painter().circle(
            rect.center(),
            RADIUS + f32::from(response.hovered()),
            fill,
            Stroke::new(2.0, rim),
        );
        response.on_hover_text(name.0).drag_delta()
    };
    area.show(ui.ctx(), knob).inner
}

/// How many times a step a drag is. A step that points at the eye must not fling things away.
pub(super) fn along(drag: Vec2, step: Vec2) -> f64 {
    (drag.dot(step) / step.length_sq().max(400.0)).into()
}
