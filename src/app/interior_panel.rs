//! Editing the layers that a cut exposes.

use eframe::egui::{self, Button, DragValue, Ui};

use super::widgets::slider;
use crate::skin::{Interior, Layer};

pub(super) fn show(ui: &mut Ui, interior: &mut Interior) {
    ui.horizontal(|ui| {
        for (name, preset) in Interior::presets() {
            if ui
                .selectable_label(interior.layers == preset.layers, name)
                .clicked()
            {
                *interior = Interior {
                    region_colors: std::mem::take(&mut interior.region_colors),
                    ..preset
                };
            }
        }
    });
    let count = interior.layers.len();
    layer_grid(ui, &mut interior.layers);
    if ui
        .add_enabled(count < Interior::MAX_LAYERS, Button::new("Add a layer"))
        .clicked()
    {
        // The last layer fills the rest of the body, so a new one goes before it.
        interior.layers.insert(
            interior.layers.len().saturating_sub(1),
            Layer::new(0.005, [0.8, 0.75, 0.65]),
        );
    }
    ui.add(slider(&mut interior.wetness, 0.0..=1.0, "Wetness"));
    ui.add(slider(&mut interior.seeds, 0.0..=1.0, "Seeds"));
    for (tag, region_color) in &mut interior.region_colors {
        ui.horizontal(|ui| {
            color(ui, region_color);
            ui.label(format!("Region {tag}"));
        });
    }
}

fn layer_grid(ui: &mut Ui, layers: &mut Vec<Layer>) {
    let count = layers.len();
    let mut removed = None;
    egui::Grid::new("layers").show(ui, |ui| {
        for title in ["Colour", "Veins", "Thickness"] {
            ui.weak(title);
        }
        ui.end_row();
        for (index, layer) in layers.iter_mut().enumerate() {
            color(ui, &mut layer.color);
            color(ui, &mut layer.vein_color);
            if index + 1 == count {
                ui.label("the rest");
            } else {
                thickness(ui, layer);
            }
            if ui.add_enabled(count > 1, Button::new("Remove")).clicked() {
                removed = Some(index);
            }
            ui.end_row();
        }
    });
    if let Some(index) = removed {
        layers.remove(index);
    }
}

fn thickness(ui: &mut Ui, layer: &mut Layer) {
    let mut millimetres = layer.thickness * 1e3;
    let number = DragValue::new(&mut millimetres)
        .range(0.0..=1e4)
        .speed(0.1)
        .suffix(" mm");
    if ui.add(number).changed() {
        layer.thickness = millimetres / 1e3;
    }
}

/// The button rounds the colour that it is given, so it gets a copy until the user changes it.
fn color(ui: &mut Ui, color: &mut [f32; 3]) {
    let mut copy = *color;
    if ui.color_edit_button_rgb(&mut copy).changed() {
        *color = copy;
    }
}
