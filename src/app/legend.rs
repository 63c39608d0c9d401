//! The scale of a heat map, over the viewport.

use eframe::egui::{Align2, Color32, FontId, Painter, Rect, Rgba, vec2};

use super::Session;
use crate::{Look, Overlay};

pub(super) const OVERLAYS: [(Option<Overlay>, &str); 4] = [
    (None, "None"),
    (Some(Overlay::Strain), "Strain"),
    (Some(Overlay::Displacement), "Displacement"),
    (Some(Overlay::SmoothingVolume), "Smoothing volume"),
];
const STEPS: u8 = 48;

pub(super) fn next_overlay(look: &mut Look) {
    look.overlay = OVERLAYS
        .iter()
        .skip_while(|entry| entry.0 != look.overlay)
        .nth(1)
        .and_then(|entry| entry.0);
}

pub(super) fn paint(painter: &Painter, session: &Session) -> Option<()> {
    let (_, skin) = session
        .scene
        .skins()
        .find(|(id, _)| Some(*id) == session.selected)?;
    let (overlay, range) = (skin.look.overlay?, skin.overlay_range());
    let (scale, unit) = match overlay {
        Overlay::Strain => (100.0, ", %"),
        Overlay::Displacement => (1e3, ", mm"),
        Overlay::SmoothingVolume => (1.0, ""),
    };
    let frame = Rect::from_min_size(
        painter.clip_rect().right_top() + vec2(-212.0, 12.0),
        vec2(200.0, 66.0),
    );
    let bar = Rect::from_min_size(frame.min + vec2(14.0, 28.0), vec2(172.0, 12.0));
    painter.rect_filled(frame, 5.0, Color32::from_black_alpha(170));
    for step in 0..STEPS {
        let (share, width) = (
            f32::from(step) / f32::from(STEPS),
            bar.width() / f32::from(STEPS),
        );
        let [r, g, b] = Overlay::color(share);
        let cell = Rect::from_min_size(
            bar.lerp_inside(vec2(share, 0.0)),
            vec2(width + 0.5, bar.height()),
        );
        painter.rect_filled(cell, 0.0, Rgba::from_rgb(r, g, b));
    }
    let write = |at, anchor, text: String| {
        painter.text(at, anchor, text, FontId::proportional(13.0), Color32::WHITE)
    };
    let name = OVERLAYS.iter().find(|entry| entry.0 == Some(overlay))?.1;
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
    Some(())
}
