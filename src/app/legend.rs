//! The scale of a heat map, over the viewport.

use eframe::egui::{Align2, Color32, FontId, Painter, Rect, Rgba, vec2};

use super::session::Session;
use crate::skin::{Look, Overlay};

pub(super) const OVERLAYS: [(Option<Overlay>, &str); 5] = [
    (None, "None"),
    (Some(Overlay::Strain), "Strain"),
    (Some(Overlay::Displacement), "Displacement"),
    (Some(Overlay::SmoothingVolume), "Smoothing volume"),
    (Some(Overlay::Stress), "Von Mises stress"),
];
/// The bar is drawn as this many cells, each of one colour.
const STEPS: u8 = 48;

pub(super) fn next_overlay(look: &mut Look) {
    look.overlay = OVERLAYS
        .iter()
        .skip_while(|&&(overlay, _)| overlay != look.overlay)
        .nth(1)
        .and_then(|&(overlay, _)| overlay);
}

pub(super) fn overlay_name(overlay: Option<Overlay>) -> &'static str {
    OVERLAYS
        .iter()
        .find(|&&(known, _)| known == overlay)
        .map_or("", |&(_, name)| name)
}

/// Paints the scale of the selected body's heat map, if it has one.
pub(super) fn paint(painter: &Painter, session: &Session) {
    let Some((_, skin)) = session
        .scene
        .skins()
        .find(|(id, _)| Some(*id) == session.selected)
    else {
        return;
    };
    let Some(overlay) = skin.look.overlay else {
        return;
    };
    let range = skin.overlay_range();
    let (scale, unit) = match overlay {
        Overlay::Strain => (100.0, ", %"),
        Overlay::Stress => (1e-3, ", kPa"),
        Overlay::Displacement => (1e3, ", mm"),
        Overlay::SmoothingVolume => (1.0, ""),
    };
    let frame = Rect::from_min_size(
        painter.clip_rect().right_top() + vec2(-212.0, 12.0),
        vec2(200.0, 66.0),
    );
    let bar = Rect::from_min_size(frame.min + vec2(14.0, 28.0), vec2(172.0, 12.0));
    painter.rect_filled(frame, 5.0, Color32::from_black_alpha(170));
    paint_gradient(painter, bar);
    let write = |at, anchor, text: String| {
        painter.text(at, anchor, text, FontId::proportional(13.0), Color32::WHITE)
    };
    let name = overlay_name(Some(overlay));
    write(
        frame.min + vec2(14.0, 7.0),
        Align2::LEFT_TOP,
        format!("{name}{unit}"),
    );
    for share in [0.0, 0.5, 1.0] {
        let value = (share * range * scale * 1e3).round() / 1e3;
        write(
            bar.lerp_inside(vec2(share, 1.3)),
            Align2::CENTER_TOP,
            value.to_string(),
        );
    }
}

fn paint_gradient(painter: &Painter, bar: Rect) {
    // The cells overlap a little, so that no gaps show between them.
    let cell_size = vec2(bar.width() / f32::from(STEPS) + 0.5, bar.height());
    for step in 0..STEPS {
        let share = f32::from(step) / f32::from(STEPS);
        let [r, g, b] = Overlay::color(share);
        let cell = Rect::from_min_size(bar.lerp_inside(vec2(share, 0.0)), cell_size);
        painter.rect_filled(cell, 0.0, Rgba::from_rgb(r, g, b));
    }
}
