//! The row of tools over the viewport, with the settings of the one that is in the hand.

use std::ops::RangeInclusive;

use eframe::egui::{self, DragValue, Painter, Rect, Ui};

use super::state::App;
use super::tools::{Settings, Tool};
use super::widgets::paint_caption;
use crate::cut::CutMode;

/// What the snap distance is when its box is ticked.
const FIRST_SNAP_MM: f64 = 2.0;

impl App {
    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        ui.add_space(2.0);
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.horizontal_wrapped(|ui| {
            for tool in Tool::ALL {
                let button = egui::Button::selectable(self.tools.tool == tool, format!("{tool:?}"));
                let button =
                    ui.add_enabled(tool.works_on_previews() || !self.is_previewing(), button);
                if button
                    .on_hover_text(format!("{} ({})", tool.hint(), tool.key().name()))
                    .clicked()
                {
                    self.tools.tool = tool;
                }
            }
        });
        ui.horizontal_wrapped(|ui| tool_settings(ui, self.tools.tool, &mut self.tools.settings));
    }

    /// Says along the bottom of the picture what the mouse does, and gives where.
    pub(super) fn paint_hint(&self, painter: &Painter) -> Rect {
        let text = match self.session.body_id() {
            Some(_) => format!("{}  ·  Right-drag orbits", self.tools.tool.hint()),
            None if self.is_previewing() => "Drag orbits, and the wheel zooms".to_owned(),
            None => "Add > Body makes something to simulate".to_owned(),
        };
        let rect = painter.clip_rect().shrink(6.0);
        paint_caption(painter, rect.center_bottom(), text, rect.width())
    }
}

fn tool_settings(ui: &mut Ui, tool: Tool, settings: &mut Settings) {
    let length =
        |ui: &mut Ui, name, value: &mut f64, tip| amount(ui, name, value, " mm", 0.1..=1e3, tip);
    match tool {
        Tool::Move | Tool::Ring => _ = ui.weak("Its settings are in the inspector"),
        Tool::Grab => amount(
            ui,
            "Reach",
            &mut settings.reach_percent,
            " %",
            2.0..=50.0,
            "As a share of the body's length",
        ),
        Tool::Pin => length(
            ui,
            "Brush",
            &mut settings.brush_mm,
            "The radius of what it pins",
        ),
        Tool::Knife => {
            cut_modes(ui, &mut settings.mode);
            amount(
                ui,
                "Push",
                &mut settings.push,
                " m/s",
                0.0..=3.0,
                "How fast the pieces that it frees move apart",
            );
            snap_distance(ui, &mut settings.snap_mm);
        }
        Tool::Scalpel => {
            cut_modes(ui, &mut settings.mode);
            length(ui, "Depth", &mut settings.incision_mm, "Below the skin");
            snap_distance(ui, &mut settings.snap_mm);
        }
        Tool::Probe => {
            length(ui, "Radius", &mut settings.probe_radius_mm, "Of the sphere");
            length(
                ui,
                "Depth",
                &mut settings.probe_depth_mm,
                "How far it is pressed in",
            );
        }
        Tool::Grasp => {
            length(
                ui,
                "Jaws",
                &mut settings.jaw_radius_mm,
                "The radius of what they hold",
            );
            ui.checkbox(&mut settings.keeps_hold, "Keep hold")
                .on_hover_text("It stays as a retractor when the button is let go");
        }
        Tool::Suture => {
            let tip = "As a share of the length that it is made with";
            amount(
                ui,
                "Draw in to",
                &mut settings.stitch_percent,
                " %",
                5.0..=100.0,
                tip,
            );
        }
    }
}

fn amount(
    ui: &mut Ui,
    name: &str,
    value: &mut f64,
    unit: &str,
    range: RangeInclusive<f64>,
    tip: &str,
) {
    let label = ui.label(name).on_hover_text(tip);
    let speed = value.max(0.5) / 100.0;
    let number = DragValue::new(value)
        .range(range)
        .speed(speed)
        .max_decimals(2)
        .suffix(unit);
    ui.add(number).labelled_by(label.id).on_hover_text(tip);
    ui.add_space(6.0);
}

fn snap_distance(ui: &mut Ui, millimetres: &mut Option<f64>) {
    const TIP: &str = "A stroke joins an earlier cut that is this near. Unset, it goes by the mesh";
    let mut is_set = millimetres.is_some();
    ui.checkbox(&mut is_set, "Set snap").on_hover_text(TIP);
    *millimetres = is_set.then(|| millimetres.unwrap_or(FIRST_SNAP_MM));
    if let Some(millimetres) = millimetres {
        amount(ui, "Within", millimetres, " mm", 0.0..=100.0, TIP);
    }
}

fn cut_modes(ui: &mut Ui, mode: &mut CutMode) {
    for (choice, tip) in [
        (CutMode::Exact, "New faces where the blade went"),
        (CutMode::Split, "Unglues the nearest faces"),
        (CutMode::Remove, "Takes out the tets that it touches"),
    ] {
        ui.selectable_value(mode, choice, format!("{choice:?}"))
            .on_hover_text(tip);
    }
    ui.add_space(6.0);
}
