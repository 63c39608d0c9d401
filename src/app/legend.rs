//! The scale of a heat map, over the viewport.

use eframe::egui::{Align2, Color32, FontId, Painter, Rect, Rgba, vec2};

use super::axes;
use super::session::Session;
use crate::skin::Overlay;

/// Each heat map, with its word in a scene file and its title.
const OVERLAYS: [(Overlay, &str, &str); 4] = [
    (Overlay::Strain, "strain", "Strain"),
    (Overlay::Displacement, "displacement", "Displacement"),
    (
        Overlay::SmoothingVolume,
        "smoothing-volume",
        "Smoothing volume",
    ),
    (Overlay::Stress, "stress", "Von Mises stress"),
];
/// The bar is drawn as this many cells, each of one colour.
const STEPS: u8 = 48;

/// The word for the heat map after this one. After the last there is none.
pub(super) fn next_overlay(present: Option<Overlay>) -> Option<&'static str> {
    let place = OVERLAYS
        .iter()
        .position(|&(overlay, ..)| Some(overlay) == present);
    let &(_, word, _) = OVERLAYS.get(place.map_or(0, |place| place + 1))?;
    Some(word)
}

/// Paints the scale of the selected body's heat map, if it has one.
pub(super) fn paint(painter: &Painter, session: &Session) {
    let Some(skin) = session.skin() else {
        return;
    };
    let is_shown = |(overlay, ..): &(Overlay, _, _)| skin.look.overlay == Some(*overlay);
    let Some((overlay, _, name)) = OVERLAYS.into_iter().find(is_shown) else {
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
        painter.clip_rect().right_top() + vec2(-208.0, axes::SIZE),
        vec2(200.0, 66.0),
    );
    let bar = Rect::from_min_size(frame.min + vec2(14.0, 28.0), vec2(172.0, 12.0));
    painter.rect_filled(frame, 5.0, Color32::from_black_alpha(170));
    paint_gradient(painter, bar);
    let write = |at, anchor, text: String| {
        painter.text(at, anchor, text, FontId::proportional(13.0), Color32::WHITE)
    };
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
