//! The axes in the corner of the viewport. A click on one looks along it.

use eframe::egui::{self, Align2, Color32, FontId, Rect, Sense, Stroke, Ui, Vec2, vec2};
use glam::DVec3;

use super::handles::COLORS;
use crate::scene::Camera;

/// In points.
const ARM: f32 = 28.0;
const KNOB: f32 = 8.0;
pub(super) const SIZE: f32 = 2.0 * (ARM + KNOB + 4.0);
/// A view from straight above leans this much toward the front, so that the picture has a top.
const LEAN: f64 = 1e-4;

/// Each end of each axis, with the name of the view from there.
const ENDS: [(DVec3, &str); 6] = [
    (DVec3::X, "Side view"),
    (DVec3::Y, "Top view"),
    (DVec3::Z, "Front view"),
    (DVec3::NEG_X, "Other side"),
    (DVec3::NEG_Y, "Bottom view"),
    (DVec3::NEG_Z, "Back view"),
];

pub(super) fn look_from(camera: &mut Camera, way: DVec3) {
    let distance = camera.eye.distance(camera.target);
    camera.eye = camera.target + (way + DVec3::Z * LEAN * way.y.abs()).normalize() * distance;
}

pub(super) fn show(ui: &Ui, viewport: Rect, camera: &mut Camera) {
    // It has a layer of its own, so that the tools leave it alone.
    let area =
        egui::Area::new(egui::Id::unique("axes")).fixed_pos(viewport.right_top() - vec2(SIZE, 0.0));
    area.order(egui::Order::Background)
        .fade_in(false)
        .show(ui.ctx(), |ui| {
            let (rect, _) = ui.allocate_exact_size(Vec2::splat(SIZE), Sense::hover());
            let middle = rect.center();
            let to_camera = camera.axes().transpose();
            let mut ends: Vec<_> = ENDS.into_iter().enumerate().collect();
            ends.sort_by(|(_, (a, _)), (_, (b, _))| {
                (to_camera * *a).z.total_cmp(&(to_camera * *b).z)
            });
            ui.painter()
                .circle_filled(middle, ARM + KNOB + 1.0, Color32::from_black_alpha(70));
            for (index, (way, name)) in ends {
                let seen = (to_camera * way).as_vec3();
                let tip = middle + vec2(seen.x, -seen.y) * ARM;
                let knob = Rect::from_center_size(tip, Vec2::splat(2.0 * KNOB));
                let response = ui.interact(knob, egui::Id::unique(name), Sense::click());
                response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
                paint_end(ui.painter(), middle, tip, index, response.hovered());
                if response.on_hover_text(name).clicked() {
                    look_from(camera, way);
                }
            }
        });
}

fn paint_end(
    painter: &egui::Painter,
    middle: egui::Pos2,
    tip: egui::Pos2,
    index: usize,
    is_hovered: bool,
) {
    let color = COLORS[index % 3];
    let rim = Stroke::new(1.5, if is_hovered { Color32::WHITE } else { color });
    match ["X", "Y", "Z"].get(index) {
        Some(letter) => {
            painter.line_segment([middle, tip], Stroke::new(2.0, color));
            painter.circle(tip, KNOB, color, rim);
            painter.text(
                tip,
                Align2::CENTER_CENTER,
                letter,
                FontId::proportional(11.0),
                Color32::BLACK,
            );
        }
        None => _ = painter.circle(tip, KNOB - 2.0, Color32::from_black_alpha(120), rim),
    }
}
