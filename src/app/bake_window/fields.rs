//! The widgets for the window's files and settings.

use eframe::egui::{self, DragValue, Ui};
use glam::DVec3;

use super::inputs::{Inputs, Settings};
use super::state::BakeWindow;
use crate::app::handles::Alignment;
use crate::app::picker::{Files, Request};
use crate::app::widgets::{NUMBER_BOX, row, slider, vector};
use crate::mesh::Bounds;
use crate::progress::Progress;
use crate::scene::placement;
use crate::uv::{LayoutOptions, Mapping};

impl Alignment {
    /// Scales and moves the original onto the mesh's bounds, and keeps its rotation.
    fn fit(&mut self, original: &[[DVec3; 3]], mesh: Bounds) {
        let turn = placement(1.0, self.rotation, DVec3::ZERO);
        let turned = Bounds::around(
            original
                .as_flattened()
                .iter()
                .map(|&corner| turn.transform_point3(corner)),
        );
        self.scale = Some(mesh.size().length() / turned.size().length())
            .filter(|scale| scale.is_normal())
            .unwrap_or(1.0);
        self.position = mesh.center() - turned.center() * self.scale;
    }
}

impl BakeWindow {
    pub(super) fn fields(&mut self, ui: &mut Ui) {
        // The bounds set the scale of the lengths. A unit cube stands in until a mesh is loaded.
        let unit_cube = Bounds {
            min: DVec3::ZERO,
            max: DVec3::ONE,
        };
        let inputs = self.inputs.as_deref();
        let bounds = inputs.map_or(unit_cube, |inputs| inputs.mesh_bounds);
        egui::Grid::new("bake").min_col_width(108.0).show(ui, |ui| {
            let mesh_hint = if self.body.is_some() {
                "the selected body"
            } else {
                "a tet mesh"
            };
            self.mesh.show(
                ui,
                Request::to_read("Simulation Mesh", Files::Tets),
                mesh_hint,
            );
            self.original.show(
                ui,
                Request::to_read("Original Mesh", Files::Model),
                "a model or a sculpt",
            );
            self.albedo.show(
                ui,
                Request::to_read("Source Albedo", Files::Image),
                "the original's own",
            );
            layout_rows(ui, &mut self.settings.layout);
            ray_rows(ui, &mut self.settings, bounds);
            row(ui, "Occlusion", |ui| {
                for (choice, name) in [
                    (None, "If untextured"),
                    (Some(true), "On"),
                    (Some(false), "Off"),
                ] {
                    ui.selectable_value(&mut self.settings.occlusion, choice, name);
                }
            });
        });
        ui.separator();
        ui.horizontal(|ui| {
            ui.strong("Space Alignment");
            let mut shows_preview = !self.hides_preview;
            ui.checkbox(&mut shows_preview, "Show Preview");
            self.hides_preview = !shows_preview;
        });
        egui::Grid::new("alignment")
            .min_col_width(108.0)
            .show(ui, |ui| {
                alignment_rows(ui, &mut self.settings.alignment, inputs, bounds);
            });
        ui.separator();
    }
}

fn ray_rows(ui: &mut Ui, settings: &mut Settings, bounds: Bounds) {
    let [extrusion, max_distance] = settings.options(Progress::default()).ray_lengths(bounds);
    let speed = 1e-3 * bounds.size().length();
    row(ui, "Extrusion", |ui| {
        automatic(ui, &mut settings.extrusion, extrusion, speed);
    });
    row(ui, "Max Ray Distance", |ui| {
        automatic(ui, &mut settings.max_ray_distance, max_distance, speed);
    });
}

fn alignment_rows(ui: &mut Ui, alignment: &mut Alignment, inputs: Option<&Inputs>, bounds: Bounds) {
    row(ui, "Position", |ui| {
        let speed = 2e-3 * bounds.size().length();
        vector(ui, &mut alignment.position, speed, "");
    });
    row(ui, "Rotation", |ui| {
        vector(ui, &mut alignment.rotation, 0.5, "°");
    });
    row(ui, "Scale", |ui| {
        let speed = 3e-3 * alignment.scale;
        let scale = DragValue::new(&mut alignment.scale)
            .speed(speed)
            .range(1e-9..=1e9);
        ui.add_sized(NUMBER_BOX, scale);
        let fit = ui.add_enabled(inputs.is_some(), egui::Button::new("Fit Bounds"));
        if fit.clicked()
            && let Some(inputs) = inputs
        {
            alignment.fit(inputs.original.triangles(), bounds);
        }
        if ui.button("Reset").clicked() {
            *alignment = Alignment::default();
        }
    });
}

fn layout_rows(ui: &mut Ui, layout: &mut LayoutOptions) {
    row(ui, "Output Resolution", |ui| {
        ui.spacing_mut().button_padding.x = 3.0;
        for side in [256, 512, 1024, 2048, 4096] {
            ui.selectable_value(&mut layout.resolution, side, side.to_string());
        }
    });
    row(ui, "UV Mapping Mode", |ui| {
        mapping_list(ui, &mut layout.mapping);
    });
    // The other rows stay in their places, so that nothing moves under the pointer.
    let lays_out = layout.mapping != Mapping::Keep;
    row(ui, "Padding", |ui| {
        let mut texels = layout.padding() * f64::from(layout.resolution);
        let padding = slider(&mut texels, 0.0..=32.0, "texels").max_decimals(1);
        if ui.add_enabled(lays_out, padding).changed() {
            layout.padding = Some(texels / f64::from(layout.resolution));
        }
    });
    if layout.mapping == Mapping::TriangleAtlas {
        row(ui, "Min Cell", |ui| {
            ui.add(slider(&mut layout.min_cell, 0.0..=32.0, "texels").max_decimals(1));
        });
    } else {
        row(ui, "Chart Angle", |ui| {
            let angle = slider(&mut layout.chart_angle, 5.0..=90.0, "degrees").max_decimals(0);
            ui.add_enabled(lays_out, angle);
        });
    }
    row(ui, "Assume Hull", |ui| {
        ui.add_enabled(
            lays_out,
            egui::Checkbox::without_text(&mut layout.assume_hull),
        )
        .on_hover_text("Off: buried triangles get no space");
    });
}

fn mapping_list(ui: &mut Ui, mapping: &mut Mapping) {
    ui.spacing_mut().button_padding.x = 3.0;
    for (choice, name, hint) in [
        (
            Mapping::BoxProjection,
            "Box",
            "Box Projection: charts seen along the six axes",
        ),
        (
            Mapping::TriangleAtlas,
            "Per-Triangle",
            "The Per-Triangle Atlas: every triangle on its own",
        ),
        (
            Mapping::Keep,
            "Keep",
            "The wedge UVs that the body has, as from the round trip",
        ),
    ] {
        ui.selectable_value(mapping, choice, name)
            .on_hover_text(hint);
    }
}

/// A length that follows the mesh's size until it is edited.
fn automatic(ui: &mut Ui, length: &mut Option<f64>, mut shown: f64, speed: f64) {
    let is_edited = ui
        .add_sized(
            NUMBER_BOX,
            DragValue::new(&mut shown).speed(speed).range(0.0..=1e9),
        )
        .changed();
    let mut is_automatic = length.is_none() && !is_edited;
    ui.checkbox(&mut is_automatic, "From the size");
    *length = (!is_automatic).then_some(shown);
}
