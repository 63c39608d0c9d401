//! The events under the ruler. A click selects one, and a drag moves it, or one of its keyframes, in time.

use std::ops::Range;

use eframe::egui::{self, Color32, FontId, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::ruler::Scale;
use crate::app::session::Session;
use crate::app::widgets::SELECTED;
use crate::scene::setup::{Channel, EntryId, Kind, Track};

const LANES: usize = 3;
/// In points.
const LANE_HEIGHT: f32 = 15.0;
const MIN_BAR_WIDTH: f32 = 8.0;
const KEY_RADIUS: f32 = 5.0;

struct Bar {
    id: EntryId,
    kind: Kind,
    span: Range<u64>,
}

fn color_of(kind: Kind) -> Color32 {
    match kind {
        Kind::Cut => Color32::from_rgb(0xa8, 0x40, 0x48),
        Kind::Tie | Kind::Ring => Color32::from_rgb(0x46, 0x62, 0xb4),
        Kind::Collider => Color32::from_rgb(0x5c, 0x6e, 0x7e),
        _ => Color32::from_rgb(0x8a, 0x6e, 0x2c),
    }
}

/// Gives the room that they take.
pub(super) fn show(ui: &mut Ui, scale: Scale, session: &mut Session) -> Rect {
    let (rect, _) = ui.allocate_exact_size(
        vec2(ui.available_width(), LANES as f32 * LANE_HEIGHT + 2.0),
        Sense::hover(),
    );
    let bars = session.setup().entries().filter_map(|(id, entry)| {
        Some(Bar {
            id,
            kind: entry.kind,
            span: entry.span()?,
        })
    });
    let mut bars: Vec<_> = bars.collect();
    bars.sort_by_key(|bar| bar.span.start);

    // Each goes in the first lane that has room, or else over the bar that ends first.
    let mut lane_ends = [f32::MIN; LANES];
    let mut selected = None;
    for bar in bars {
        let left = scale.x_of(bar.span.start as f64);
        let right = scale.x_of(bar.span.end as f64).max(left + MIN_BAR_WIDTH);
        let emptiest = (0..LANES).min_by(|&a, &b| lane_ends[a].total_cmp(&lane_ends[b]));
        let lane = lane_ends
            .iter()
            .position(|&end| end <= left)
            .or(emptiest)
            .unwrap_or(0);
        lane_ends[lane] = right;
        let top = rect.top() + 2.0 + lane as f32 * LANE_HEIGHT;
        let place = Rect::from_min_max(pos2(left, top), pos2(right, top + LANE_HEIGHT - 1.0))
            .intersect(rect);
        if session.selection == Some(bar.id) {
            selected = Some((bar, place));
        } else if place.is_positive() {
            show_bar(ui, scale, session, &bar, place);
        }
    }
    if let Some((bar, place)) = selected.filter(|(_, place)| place.is_positive()) {
        show_bar(ui, scale, session, &bar, place);
        for channel in Channel::BOTH {
            show_keyframes(ui, scale, session, bar.id, channel, place.center().y);
        }
    }
    rect
}

fn show_bar(ui: &Ui, scale: Scale, session: &mut Session, bar: &Bar, place: Rect) {
    let label = session.label(bar.id);
    let response = ui.interact(
        place,
        egui::Id::unique(("event", bar.id)),
        Sense::click_and_drag(),
    );
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Event {label}"))
    });
    let painter = ui.painter_at(place.expand(1.0));
    let rim = if session.selection == Some(bar.id) {
        SELECTED
    } else {
        Color32::from_gray(25)
    };
    painter.rect(
        place,
        3.0,
        color_of(bar.kind),
        Stroke::new(1.0, rim),
        egui::StrokeKind::Inside,
    );
    let text = painter.layout_no_wrap(label.clone(), FontId::proportional(11.0), Color32::WHITE);
    if text.size().x + 8.0 < place.width() {
        painter.galley(place.left_top() + vec2(4.0, 0.5), text, Color32::WHITE);
    }
    if response.clicked() || response.drag_started() {
        session.selection = Some(bar.id);
    }
    let frames = dragged_frames(ui, &response, scale);
    if frames != 0 {
        session.edit(&format!("Move {label} in time"), |setup| {
            setup.change(bar.id, |entry| entry.shift(frames));
        });
    }
    response.on_hover_text(format!(
        "{label}: frames {} to {}",
        bar.span.start, bar.span.end
    ));
}

/// Keyframes that are too close to be told apart, as those of a recorded path are, are not shown.
fn show_keyframes(
    ui: &Ui,
    scale: Scale,
    session: &mut Session,
    id: EntryId,
    channel: Channel,
    y: f32,
) -> Option<()> {
    let mut track = Track::of(session.keys(id)?, channel);
    let places: Vec<_> = track
        .frames()
        .map(|frame| pos2(scale.x_of(frame), y))
        .collect();
    let width = places.last()?.x - places.first()?.x;
    if width < 2.0 * KEY_RADIUS * (places.len() - 1) as f32 {
        return None;
    }
    for (index, place) in places.into_iter().enumerate() {
        let reach = Rect::from_center_size(place, egui::Vec2::splat(2.0 * KEY_RADIUS + 2.0));
        let response = ui.interact(
            reach,
            egui::Id::unique((channel.key(), index)),
            Sense::drag(),
        );
        let corners = [
            vec2(-1.0, 0.0),
            vec2(0.0, -1.0),
            vec2(1.0, 0.0),
            vec2(0.0, 1.0),
        ];
        let diamond = corners.map(|corner| place + corner * KEY_RADIUS).to_vec();
        ui.painter().add(Shape::convex_polygon(
            diamond,
            Color32::WHITE,
            Stroke::new(1.0, Color32::BLACK),
        ));
        let frames = dragged_frames(ui, &response, scale);
        if frames != 0 {
            track.retime(index, track.keyframes[index].frame + frames as f64);
            let name = format!("Move a key of {}", session.label(id));
            session.edit_keys(&name, id, |keys| track.write(keys, channel));
        }
    }
    Some(())
}

/// The whole frames by which something has been dragged since the last call.
fn dragged_frames(ui: &Ui, response: &egui::Response, scale: Scale) -> i64 {
    let origin = ui.input(|input| input.pointer.press_origin());
    let ends = origin.zip(response.interact_pointer_pos());
    let Some((from, to)) = ends.filter(|_| response.dragged()) else {
        ui.data_mut(|data| data.remove::<i64>(response.id));
        return 0;
    };
    let total = (scale.frame_at(to.x) - scale.frame_at(from.x)).round() as i64;
    let earlier: i64 = ui.data(|data| data.get_temp(response.id)).unwrap_or(0);
    ui.data_mut(|data| data.insert_temp(response.id, total));
    total - earlier
}
