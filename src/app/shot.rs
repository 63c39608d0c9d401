//! The settings of a shot: what it is written as, its range, its rate and its size.

use eframe::egui::{self, DragValue, Ui};

use super::dialog::{Action, Dialog};
use super::state::App;
use super::widgets::row;

/// In pixels. A larger GIF would be too large to send.
const LONGEST_GIF_SIDE: u32 = 720;
const MAX_SIDE: u32 = 8192;
/// In frames a second.
const DEFAULT_RATE: f64 = 30.0;
/// Viewers slow down a GIF that has more.
const MAX_GIF_RATE: f64 = 50.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Medium {
    Gltf,
    Usd,
    Gif,
    Pictures,
    Series,
}

impl Medium {
    const ALL: [(Self, &str); 5] = [
        (Self::Gltf, "Animated GLB"),
        (Self::Usd, "USD"),
        (Self::Gif, "GIF"),
        (Self::Pictures, "PNGs"),
        (Self::Series, "ParaView"),
    ];

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Gltf => &["glb", "gltf"],
            Self::Usd => &["usda"],
            Self::Gif => &["gif"],
            Self::Pictures => &["png"],
            Self::Series => &["pvd"],
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub medium: Medium,
    /// The first frame and the last.
    pub from: u64,
    pub to: u64,
    /// In pictures a second.
    pub rate: f64,
    /// In pixels.
    pub size: [u32; 2],
}

impl Shot {
    fn fields(&mut self, ui: &mut Ui, first_frame: u64, time_step: f64) {
        row(ui, "Write as", |ui| {
            for (medium, name) in Medium::ALL {
                if ui
                    .selectable_value(&mut self.medium, medium, name)
                    .changed()
                    && medium == Medium::Gif
                {
                    let longest = self.size[0].max(self.size[1]).max(LONGEST_GIF_SIDE);
                    self.size = self
                        .size
                        .map(|side| (side * LONGEST_GIF_SIDE / longest).max(1));
                }
            }
        });
        row(ui, "Frames", |ui| {
            ui.add(
                DragValue::new(&mut self.from)
                    .range(first_frame..=u64::MAX)
                    .update_while_editing(false),
            );
            ui.label("to");
            ui.add(
                DragValue::new(&mut self.to)
                    .range(self.from..=u64::MAX)
                    .update_while_editing(false),
            );
            ui.weak(format!(
                "{:.2} s",
                self.to.saturating_sub(self.from) as f64 * time_step
            ));
        });
        row(ui, "Rate", |ui| {
            let most = if self.medium == Medium::Gif {
                MAX_GIF_RATE
            } else {
                f64::INFINITY
            };
            let rates = 0.1..=most.min(time_step.recip());
            ui.add(
                DragValue::new(&mut self.rate)
                    .range(rates)
                    .speed(0.2)
                    .max_decimals(3)
                    .suffix(" a second"),
            );
        });
        row(ui, "Size", |ui| {
            if !matches!(self.medium, Medium::Gif | Medium::Pictures) {
                ui.disable();
            }
            for side in &mut self.size {
                ui.add(DragValue::new(side).range(1..=MAX_SIDE).suffix(" px"));
            }
        });
    }
}

impl App {
    pub(super) fn plan_shot(&mut self) {
        self.close_window();
        let range = self.idle_session().range();
        let shot = Shot {
            medium: Medium::Gltf,
            from: range.start,
            to: range.end,
            rate: DEFAULT_RATE,
            size: self.viewport.size,
        };
        let last = self.shot.map(|last| Shot {
            from: shot.from,
            to: shot.to,
            ..last
        });
        self.dialog = Some(Dialog::Shot(last.unwrap_or(shot)));
    }

    pub(super) fn ask_about_shot(&mut self, ctx: &egui::Context, mut shot: Shot) {
        let dialog = egui::Modal::new(egui::Id::unique("shot")).show(ctx, |ui| {
            ui.heading("Record a shot");
            ui.weak("It plays the timeline, as seen from here.");
            let session = &self.session;
            egui::Grid::new("shot").show(ui, |ui| {
                shot.fields(ui, session.first_frame(), session.time_step());
            });
            ui.horizontal(|ui| {
                [
                    ui.button("Record…").clicked(),
                    ui.button("Cancel").clicked(),
                ]
            })
            .inner
        });
        let [is_accepted, is_cancelled] = dialog.inner;
        self.shot = Some(shot);
        if is_accepted {
            self.ask(Action::Record(shot.medium));
        } else if !is_cancelled && !dialog.should_close() {
            self.dialog = Some(Dialog::Shot(shot));
        }
    }
}
