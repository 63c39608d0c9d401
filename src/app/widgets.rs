//! Rows of a grid of settings.

use eframe::egui::{DragValue, Ui};
use glam::DVec3;

pub(super) fn row(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui)) {
    ui.label(name);
    ui.horizontal(content);
    ui.end_row();
}

pub(super) fn vector(ui: &mut Ui, vector: &mut DVec3, speed: f64, suffix: &str) {
    for value in vector.as_mut() {
        ui.add_sized(
            [60.0, 18.0],
            DragValue::new(value)
                .speed(speed)
                .suffix(suffix)
                .max_decimals(if suffix.is_empty() { 4 } else { 3 }),
        );
    }
}
