//! Small widgets that the panel and the windows share.

use eframe::egui::{self, Color32, DragValue, Slider, SliderClamping, Ui};
use glam::DVec3;

use crate::error::Error;

pub(super) const ACCENT: Color32 = Color32::from_rgb(0xe8, 0x4a, 0x55);
/// That of what is selected, in the picture and on the timeline.
pub(super) const SELECTED: Color32 = Color32::from_rgb(0xff, 0xa8, 0x2e);
/// The size of a box that holds one number, in points. Three fit side by side.
pub(super) const NUMBER_BOX: [f32; 2] = [60.0, 18.0];

/// One named row of a grid.
pub(super) fn row(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    ui.label(name);
    ui.horizontal(content);
    ui.end_row();
}

/// Three number boxes. `speed` is the change for each point that the pointer is dragged.
pub(super) fn vector(ui: &mut Ui, vector: &mut DVec3, speed: f64, suffix: &str) {
    for value in vector.as_mut() {
        ui.add_sized(
            NUMBER_BOX,
            DragValue::new(value)
                .speed(speed)
                .suffix(suffix)
                .max_decimals(if suffix.is_empty() { 4 } else { 3 }),
        );
    }
}

/// A slider that leaves a value from a scene file as it is, even beyond its ends.
pub(super) fn slider<'a, T: egui::emath::Numeric>(
    value: &'a mut T,
    range: std::ops::RangeInclusive<T>,
    name: &str,
) -> Slider<'a> {
    Slider::new(value, range)
        .clamping(SliderClamping::Edits)
        .text(name)
}

pub(super) fn warnings<'a>(ui: &mut Ui, warnings: impl IntoIterator<Item = &'a String>) {
    for warning in warnings {
        ui.colored_label(ui.visuals().warn_fg_color, warning);
    }
}

/// A strip along the bottom of a window, which does not scroll away.
pub(super) fn footer(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new().inner_margin(egui::Margin::symmetric(0, 8));
    egui::Panel::bottom("footer")
        .frame(frame)
        .resizable(false)
        .show(ui, content);
}

/// A highlighted button of full width. Says whether it was clicked.
pub(super) fn main_button(ui: &mut Ui, text: &str) -> bool {
    ui.add_sized(
        [ui.available_width(), 26.0],
        egui::Button::new(text).selected(true),
    )
    .clicked()
}

pub(super) fn error_label(ui: &mut Ui, error: &Error) {
    ui.colored_label(ui.visuals().error_fg_color, error.to_string());
}

/// Says what is being done, and how much of it. Gives whether Cancel was clicked.
pub(super) fn progress_bar(ui: &mut Ui, label: &str, fraction: f32) -> bool {
    let row = ui.horizontal(|ui| {
        let cancel = ui.add_sized([70.0, 26.0], egui::Button::new("Cancel"));
        let text = format!("{label}: {:.0}%", 100.0 * fraction);
        ui.add(egui::ProgressBar::new(fraction).text(text));
        cancel.clicked()
    });
    row.inner
}

/// A linear colour as a scene file has it: `#rrggbb`.
pub(super) fn color_value([red, green, blue]: [f32; 3]) -> toml::Value {
    let [red, green, blue, _] = Color32::from(egui::Rgba::from_rgb(red, green, blue)).to_array();
    format!("#{red:02x}{green:02x}{blue:02x}").into()
}

/// Paints text on a dark ground, so that it can be read over any picture. Gives where that is.
pub(super) fn paint_caption(
    painter: &egui::Painter,
    bottom: egui::Pos2,
    text: String,
    width: f32,
) -> egui::Rect {
    const MARGIN: egui::Vec2 = egui::vec2(9.0, 4.0);
    let font = egui::FontId::proportional(13.0);
    let galley = painter.layout(text, font, Color32::from_gray(235), width - 2.0 * MARGIN.x);
    let ground = egui::Align2::CENTER_BOTTOM.anchor_size(bottom, galley.size() + 2.0 * MARGIN);
    painter.rect_filled(ground, 6.0, Color32::from_black_alpha(190));
    painter.galley(ground.min + MARGIN, galley, Color32::WHITE);
    ground
}

/// A step between ticks: 1, 2 or 5 times a power of ten, and at least `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power);
    steps
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(least)
}
