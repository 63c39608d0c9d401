//! Editing the layers that a cut exposes.

use eframe::egui::{self, Button, DragValue, Ui};

use super::panel::slider;
use crate::{Interior, Layer};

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
    let (count, mut removed) = (interior.layers.len(), None);
    egui::Grid::new("layers").show(ui, |ui| {
        ["Colour", "Veins", "Thickness"]
            .into_iter()
            .for_each(|title| _ = ui.weak(title));
        ui.end_row();
        for (index, layer) in interior.layers.iter_mut().enumerate() {
            color(ui, &mut layer.color);
            color(ui, &mut layer.vein_color);
            let mut millimetres = layer.thickness * 1e3;
            if index + 1 == count {
                ui.label("the rest");
            } else if ui
                .add(
                    DragValue::new(&mut millimetres)
                        .range(0.0..=1e4)
                        .speed(0.1)
                        .suffix(" mm"),
                )
                .changed()
            {
                layer.thickness = millimetres / 1e3;
            }
            if ui.add_enabled(count > 1, Button::new("Remove")).clicked() {
                removed = Some(index);
            }
            ui.end_row();
        }
    });
    removed
        .into_iter()
        .for_each(|index| _ = interior.layers.remove(index));
    if ui
        .add_enabled(count < Interior::MAX_LAYERS, Button::new("Add a layer"))
        .clicked()
    {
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

/// The button rounds what it is given, so it gets a copy.
fn color(ui: &mut Ui, color: &mut [f32; 3]) {
    let mut copy = *color;
    if ui.color_edit_button_rgb(&mut copy).changed() {
        *color = copy;
    }
}
