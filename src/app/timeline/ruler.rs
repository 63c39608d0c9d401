//! The ruler of frames, on which the playhead is dragged.

use eframe::egui::{self, Align2, Color32, FontId, Rangef, Rect, Sense, Stroke, Ui, pos2, vec2};

use crate::app::session::Session;
use crate::app::widgets::{ACCENT, round_step};

/// In points.
const HEIGHT: f32 = 22.0;
const MARGIN: f32 = 8.0;
const MIN_TICK_SPACING: f32 = 56.0;
/// The frames that have been simulated.
const SIMULATED: Color32 = Color32::from_rgb(0x4f, 0x8f, 0x6b);

/// Where frames are across the timeline.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub ruler: Rect,
    first: u64,
    last: u64,
}

impl Scale {
    /// It takes in the range. Once the scene has gone past that, it grows in steps, so that it seldom moves.
    fn new(ruler: Rect, session: &Session) -> Self {
        let range = session.range();
        let first = range.start.min(session.playhead());
        let furthest = session.playhead().max(session.last_event());
        let length = (range.end - first) as f64;
        let doublings = (furthest.saturating_sub(first) as f64 / length)
            .log2()
            .ceil()
            .max(0.0);
        Self {
            ruler,
            first,
            last: first.saturating_add((length * doublings.exp2()) as u64),
        }
    }

    fn span(&self) -> Rangef {
        self.ruler.x_range().shrink(MARGIN)
    }

    pub fn x_of(&self, frame: f64) -> f32 {
        let share = (frame - self.first as f64) / (self.last - self.first) as f64;
        egui::lerp(self.span(), share.clamp(-0.1, 1.1) as f32)
    }

    /// It may be outside the ruler.
    pub fn frame_at(&self, x: f32) -> f64 {
        let share = (x - self.span().min) / self.span().span();
        self.first as f64 + f64::from(share) * (self.last - self.first) as f64
    }

    fn tick_step(&self) -> u64 {
        let least =
            (self.last - self.first) as f64 * f64::from(MIN_TICK_SPACING / self.span().span());
        (round_step(least) as u64).max(1)
    }
}

pub(super) fn show(ui: &mut Ui, session: &mut Session) -> Scale {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "Playhead"));
    // The scale keeps still during a drag, on the ruler or under it, or the drag would chase its own effect.
    let is_dragging =
        ui.input(|input| input.pointer.primary_down()) && ui.ctx().dragged_id().is_some();
    let pointer = ui.ctx().pointer_interact_pos();
    let is_near = pointer.is_some_and(|pointer| pointer.y >= rect.top());
    let scale = match ui.data(|data| data.get_temp::<Scale>(response.id)) {
        Some(earlier) if is_dragging && (is_near || response.dragged()) => earlier,
        _ => Scale::new(rect, session),
    };
    ui.data_mut(|data| data.insert_temp(response.id, scale));
    if let Some(pointer) = response.interact_pointer_pos() {
        session.pause_at((scale.frame_at(pointer.x).round() as u64).clamp(scale.first, scale.last));
    }

    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 3.0, ui.visuals().extreme_bg_color);
    let between = |from: u64, to: u64| {
        rect.with_min_x(scale.x_of(from as f64))
            .with_max_x(scale.x_of(to as f64))
    };
    let range = session.range();
    painter.rect_filled(between(range.start, range.end), 0.0, Color32::from_gray(52));
    if let Some(last) = session.trace.last_frame() {
        painter.rect_filled(
            between(session.first_frame(), last).with_min_y(rect.bottom() - 3.0),
            0.0,
            SIMULATED,
        );
    }
    let step = scale.tick_step();
    for frame in (scale.first.next_multiple_of(step)..=scale.last).step_by(step as usize) {
        let x = scale.x_of(frame as f64);
        painter.vline(
            x,
            rect.y_range().shrink(3.0),
            Stroke::new(1.0, Color32::from_gray(110)),
        );
        let text = painter.layout_no_wrap(
            frame.to_string(),
            FontId::proportional(11.0),
            Color32::from_gray(200),
        );
        if x + 3.0 + text.size().x < rect.right() {
            painter.galley(pos2(x + 3.0, rect.top() + 2.0), text, Color32::WHITE);
        }
    }
    scale
}

/// While the scene is on its way there, it says how far it has got.
pub(super) fn paint_playhead(ui: &Ui, scale: Scale, bottom: f32, session: &Session) {
    let painter = ui.painter_at(scale.ruler.with_max_y(bottom));
    painter.vline(
        scale.x_of(session.playhead() as f64),
        scale.ruler.top()..=bottom,
        Stroke::new(2.0, ACCENT),
    );
    let frame = session.scene().world.frame();
    if !session.is_building() && frame + 1 < session.playhead() {
        let text = format!("Simulating frame {frame} of {}", session.playhead());
        let corner = pos2(scale.ruler.right() - MARGIN, bottom - 2.0);
        painter.text(
            corner,
            Align2::RIGHT_BOTTOM,
            text,
            FontId::proportional(12.0),
            Color32::WHITE,
        );
    }
}
