//! The plot's window, which floats over the viewport.

use std::path::Path;

use eframe::egui::{self, Color32, Rect, Ui};
use egui_plot::{Line, Points};

use super::curve::{Curve, Quantity, Sample, Signal};
use crate::app::dialog::Action;
use crate::app::session::Session;
use crate::app::state::App;
use crate::app::tools::{Tool, Tools};
use crate::app::widgets::{ACCENT, round_step};
use crate::error::{Error, Result};
use crate::scene::setup::EntryId;

/// In points.
const SIZE: egui::Vec2 = egui::vec2(340.0, 260.0);
/// In points: the spacings between which the grid fades in, and those at which the axes show their labels in full.
const LEAST_GRID_SPACING: f32 = 8.0;
const MOST_GRID_SPACING: f32 = 300.0;
const X_LABEL_SPACING: f64 = 65.0;
const Y_LABEL_SPACING: f64 = 24.0;
const PARTS: [&str; 4] = ["size", "X", "Y", "Z"];

#[derive(Default)]
pub(in crate::app) struct Plot {
    pub is_open: bool,
    entry: Option<EntryId>,
    quantity: Option<Quantity>,
    /// Its place in [`PARTS`].
    part: usize,
    is_against_depth: bool,
}

impl Plot {
    pub fn open_on(&mut self, entry: EntryId) {
        self.is_open = true;
        self.entry = Some(entry);
    }

    /// Turns to a tool that has begun to feel a force. It opens by itself only for the probe, which is for
    /// nothing else, since it covers part of the picture.
    pub fn follow(&mut self, tools: &Tools) {
        if let Some(entry) = tools.feeling_entry()
            && self.entry != Some(entry)
        {
            self.entry = Some(entry);
            self.is_open |= tools.tool == Tool::Probe;
        }
    }

    /// The one that was chosen, or else the nearest to that.
    fn signal(&self, session: &Session) -> Option<Signal> {
        let all = signals_of(session);
        let rank = |signal: &Signal| {
            let is_chosen = Some(signal.entry) == self.entry;
            (
                is_chosen,
                is_chosen && Some(signal.quantity) == self.quantity,
                Some(signal.entry) == session.selection,
                signal.quantity != Quantity::Torque,
            )
        };
        all.into_iter().max_by_key(rank)
    }

    pub fn export(&self, session: &Session, path: &Path) -> Result<()> {
        let signal = self
            .signal(session)
            .ok_or_else(|| Error::invalid("there is nothing to plot"))?;
        Curve::of(signal, session).save(path, &session.scene().inputs)
    }

    /// Says whether the user asked to export it.
    fn content(&mut self, ui: &mut Ui, session: &Session) -> bool {
        let Some(signal) = self.signal(session) else {
            ui.weak(
                "Pins, colliders, stitches and blades are plotted here, once the scene has some.",
            );
            return false;
        };
        let curve = Curve::of(signal, session);
        ui.horizontal_wrapped(|ui| self.choosers(ui, signal, session));
        let frame = session.scene().world.frame();
        let present = curve.samples.iter().find(|sample| sample.frame == frame);
        let export = ui.horizontal(|ui| {
            let button =
                ui.add_enabled(!curve.samples.is_empty(), egui::Button::new("Export CSV…"));
            ui.label(summary(&curve, present));
            let tip = "Every frame that has been simulated, with its time and its depth";
            button.on_hover_text(tip).clicked()
        });
        let unit = signal.quantity.unit();
        let points: Vec<_> = curve
            .samples
            .iter()
            .filter_map(|sample| self.point_of(&curve, sample))
            .collect();
        let now = Vec::from_iter(present.and_then(|sample| self.point_of(&curve, sample)));
        let plot =
            egui_plot::Plot::new((signal.entry, signal.quantity.word(), self.is_against_depth))
                .x_axis_label(if self.is_against_depth {
                    "Depth, mm"
                } else {
                    "Time, s"
                })
                .y_axis_label(format!("{:?}, {unit}", signal.quantity))
                .x_grid_spacer(egui_plot::uniform_grid_spacer(|input| {
                    grid_steps(input, X_LABEL_SPACING)
                }))
                .y_grid_spacer(egui_plot::uniform_grid_spacer(|input| {
                    grid_steps(input, Y_LABEL_SPACING)
                }))
                .grid_spacing(LEAST_GRID_SPACING..=MOST_GRID_SPACING)
                .x_axis_formatter(|mark, _| tick_label(mark.value))
                .y_axis_formatter(|mark, _| tick_label(mark.value))
                .include_y(0.0);
        plot.show(ui, |plot| {
            plot.line(
                Line::new(curve.name.clone(), points)
                    .color(ACCENT)
                    .width(1.8_f32),
            );
            plot.points(
                Points::new("now", now)
                    .color(Color32::WHITE)
                    .radius(3.5_f32),
            );
        });
        export.inner
    }

    fn choosers(&mut self, ui: &mut Ui, signal: Signal, session: &Session) {
        let name_of = |signal: Signal| {
            format!(
                "{}: {}",
                session.label(signal.entry),
                signal.quantity.word()
            )
        };
        let list = egui::ComboBox::from_id_salt("signal").selected_text(name_of(signal));
        list.show_ui(ui, |ui| {
            for other in signals_of(session) {
                if ui
                    .selectable_label(other == signal, name_of(other))
                    .clicked()
                {
                    self.entry = Some(other.entry);
                    self.quantity = Some(other.quantity);
                }
            }
        });
        if signal.quantity != Quantity::Tension {
            egui::ComboBox::from_id_salt("part").width(44.0).show_index(
                ui,
                &mut self.part,
                PARTS.len(),
                |part| PARTS[part],
            );
        }
        ui.selectable_value(&mut self.is_against_depth, false, "Time");
        ui.selectable_value(&mut self.is_against_depth, true, "Depth")
            .on_hover_text("How far it has gone since it first touched");
    }

    fn point_of(&self, curve: &Curve, sample: &Sample) -> Option<[f64; 2]> {
        let x = if self.is_against_depth {
            1e3 * sample.depth?
        } else {
            curve.seconds_of(sample)
        };
        let axis = self
            .part
            .checked_sub(1)
            .filter(|_| curve.quantity != Quantity::Tension);
        Some([
            x,
            axis.map_or(sample.value.length(), |axis| sample.value[axis]),
        ])
    }
}

fn summary(curve: &Curve, present: Option<&Sample>) -> String {
    if curve.samples.is_empty() {
        return "Play the scene to draw it.".to_owned();
    }
    let unit = curve.quantity.unit();
    let sizes = curve.samples.iter().map(|sample| sample.value.length());
    let peak = sizes.fold(0.0, f64::max);
    let now = present.map_or(0.0, |now| now.value.length());
    format!("Now {now:.3} {unit}, peak {peak:.3} {unit}")
}

/// The usual grid has only powers of ten, which can leave a small plot with one label.
fn grid_steps(input: egui_plot::GridInput, points: f64) -> [f64; 3] {
    let per_point = input.base_step_size / f64::from(LEAST_GRID_SPACING);
    let step = round_step(per_point * points);
    [step, step, 10.0 * step]
}

/// The usual label would round a tick at 0.5 to 0. Single precision drops the noise in its last digits.
fn tick_label(value: f64) -> String {
    (value as f32).to_string()
}

fn signals_of(session: &Session) -> Vec<Signal> {
    let entries = session
        .setup()
        .entries()
        .filter(|(_, entry)| entry.keys.flag("resisted") != Some(false));
    let of_entry = |(entry, kind)| {
        Quantity::of(kind)
            .iter()
            .map(move |&quantity| Signal { entry, quantity })
    };
    entries
        .map(|(id, entry)| (id, entry.kind))
        .flat_map(of_entry)
        .collect()
}

impl App {
    pub(in crate::app) fn show_plot(&mut self, ctx: &egui::Context, room: Rect) {
        let mut is_open = self.plot.is_open;
        let window = egui::Window::new("Loads")
            .open(&mut is_open)
            .collapsible(false)
            .default_pos(room.left_top())
            .default_size(SIZE.min(room.size()))
            .constrain_to(ctx.content_rect());
        let shown = window.show(ctx, |ui| self.plot.content(ui, &self.session));
        self.plot.is_open = is_open;
        if shown.and_then(|shown| shown.inner) == Some(true) {
            self.ask(Action::ExportPlot);
        }
    }
}
