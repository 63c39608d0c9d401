//! The window's settings, and their widgets.

use eframe::egui::{self, DragValue, Ui};
use glam::DVec3;

use super::BakeWindow;
use crate::app::handles::Alignment;
use crate::app::panel::slider;
use crate::app::widgets::{row, vector};
use crate::bake;
use crate::mesh::Bounds;
use crate::scene::placement;
use crate::uv::{LayoutOptions, Mapping};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Settings {
    pub layout: LayoutOptions,
    pub extrusion: Option<f64>,
    pub max_ray_distance: Option<f64>,
    pub alignment: Alignment,
}

impl Alignment {
    /// Keeps the rotation.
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
        let bounds = self.inputs.as_ref().map_or(
            Bounds {
                min: DVec3::ZERO,
                max: DVec3::ONE,
            },
            |inputs| inputs.mesh_bounds,
        );
        egui::Grid::new("bake").min_col_width(108.0).show(ui, |ui| {
            let [mesh, original, albedo] = &mut self.files;
            mesh.show(ui, "Simulation Mesh", "a tet mesh");
            original.show(ui, "Original Mesh", "a textured model");
            albedo.show(ui, "Source Albedo", "the original's own");
            layout_rows(ui, &mut self.settings.layout);
            let Settings {
                extrusion,
                max_ray_distance,
                ..
            } = self.settings;
            let lengths = bake::Options {
                extrusion,
                max_ray_distance,
                ..Default::default()
            }
            .ray_lengths(bounds);
            let step = 1e-3 * bounds.size().length();
            row(ui, "Extrusion", |ui| {
                automatic(ui, &mut self.settings.extrusion, lengths[0], step)
            });
            row(ui, "Max Ray Distance", |ui| {
                automatic(ui, &mut self.settings.max_ray_distance, lengths[1], step)
            });
        });
        ui.separator();
        let alignment = &mut self.settings.alignment;
        ui.horizontal(|ui| {
            ui.strong("Space Alignment");
            let mut shows_preview = !self.hides_preview;
            ui.checkbox(&mut shows_preview, "Show Preview");
            self.hides_preview = !shows_preview;
        });
        egui::Grid::new("alignment")
            .min_col_width(108.0)
            .show(ui, |ui| {
                row(ui, "Position", |ui| {
                    vector(
                        ui,
                        &mut alignment.position,
                        2e-3 * bounds.size().length(),
                        "",
                    )
                });
                row(ui, "Rotation", |ui| {
                    vector(ui, &mut alignment.rotation, 0.5, "°")
                });
                row(ui, "Scale", |ui| {
                    let speed = 3e-3 * alignment.scale;
                    ui.add_sized(
                        [60.0, 18.0],
                        DragValue::new(&mut alignment.scale)
                            .speed(speed)
                            .range(1e-9..=1e9),
                    );
                    let fit = ui
                        .add_enabled(self.inputs.is_some(), egui::Button::new("Fit Bounds"))
                        .clicked();
                    self.inputs
                        .iter()
                        .filter(|_| fit)
                        .for_each(|inputs| alignment.fit(inputs.original.triangles(), bounds));
                    if ui.button("Reset").clicked() {
                        *alignment = Alignment::default();
                    }
                });
            });
        ui.separator();
    }
}

fn layout_rows(ui: &mut Ui, layout: &mut LayoutOptions) {
    row(ui, "Output Resolution", |ui| {
        ui.spacing_mut().button_padding.x = 3.0;
        [256, 512, 1024, 2048, 4096].into_iter().for_each(|side| {
            _ = ui.selectable_value(&mut layout.resolution, side, side.to_string())
        });
    });
    row(ui, "Padding", |ui| {
        let mut texels = layout.padding() * f64::from(layout.resolution);
        if ui
            .add(slider(&mut texels, 0.0..=32.0, "texels").max_decimals(1))
            .changed()
        {
            layout.padding = Some(texels / f64::from(layout.resolution));
        }
    });
    row(ui, "UV Mapping Mode", |ui| {
        ui.spacing_mut().button_padding.x = 3.0;
        ui.selectable_value(
            &mut layout.mapping,
            Mapping::BoxProjection,
            "Box Projection",
        );
        ui.selectable_value(
            &mut layout.mapping,
            Mapping::TriangleAtlas,
            "Per-Triangle Atlas",
        );
    });
    match layout.mapping {
        Mapping::BoxProjection => row(ui, "Chart Angle", |ui| {
            _ = ui.add(slider(&mut layout.chart_angle, 5.0..=90.0, "degrees").max_decimals(0))
        }),
        Mapping::TriangleAtlas => row(ui, "Min Cell", |ui| {
            _ = ui.add(slider(&mut layout.min_cell, 0.0..=32.0, "texels").max_decimals(1))
        }),
    }
    row(ui, "Assume Hull", |ui| {
        _ = ui
            .checkbox(&mut layout.assume_hull, "")
            .on_hover_text("Off: buried triangles get no space")
    });
}

/// A length that follows the mesh's size until it is edited.
fn automatic(ui: &mut Ui, length: &mut Option<f64>, mut shown: f64, speed: f64) {
    let is_edited = ui
        .add_sized(
            [60.0, 18.0],
            DragValue::new(&mut shown).speed(speed).range(0.0..=1e9),
        )
        .changed();
    let mut is_automatic = length.is_none() && !is_edited;
    ui.checkbox(&mut is_automatic, "From the size");
    *length = (!is_automatic).then_some(shown);
}
