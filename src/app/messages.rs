//! What the app tells the user. Each message shows for a while over the viewport, and then stays in a list.

use std::collections::VecDeque;

use eframe::egui::{self, Align2, Color32, Rect, Ui};

/// In seconds: how long any message shows, and how much longer for each character.
const LEAST_SECONDS: f64 = 3.0;
const SECONDS_PER_CHARACTER: f64 = 0.06;
const MAX_SHOWN: usize = 3;
const MAX_KEPT: usize = 200;

#[derive(Default)]
pub(super) struct Messages {
    /// The latest is last.
    all: VecDeque<Message>,
}

struct Message {
    text: String,
    is_warning: bool,
    /// When it goes, by egui's clock. `None` until it is first shown.
    until: Option<f64>,
}

impl Message {
    fn label(&self, ui: &Ui) -> egui::Label {
        let color = if self.is_warning {
            ui.visuals().warn_fg_color
        } else {
            Color32::from_gray(235)
        };
        egui::Label::new(egui::RichText::new(&self.text).color(color))
    }
}

impl Messages {
    /// It takes the place of the news before it.
    pub fn tell(&mut self, text: String) {
        for earlier in self.all.iter_mut().filter(|earlier| !earlier.is_warning) {
            earlier.until = Some(0.0);
        }
        self.add(text, false);
    }

    pub fn warn(&mut self, text: String) {
        self.add(text, true);
    }

    fn add(&mut self, text: String, is_warning: bool) {
        self.all.retain(|earlier| earlier.text != text);
        self.all.push_back(Message {
            text,
            is_warning,
            until: None,
        });
        if self.all.len() > MAX_KEPT {
            self.all.pop_front();
        }
    }

    /// Shows the latest ones, upward from the bottom of a rectangle. They never take a click.
    pub fn show(&mut self, ctx: &egui::Context, room: Rect) {
        let now = ctx.input(|input| input.time);
        for message in &mut self.all {
            let seconds = LEAST_SECONDS + SECONDS_PER_CHARACTER * message.text.len() as f64;
            message.until.get_or_insert(now + seconds);
        }
        let current: Vec<_> = self
            .all
            .iter()
            .filter(|message| message.until > Some(now))
            .collect();
        let Some(first_to_go) = current
            .iter()
            .filter_map(|message| message.until)
            .reduce(f64::min)
        else {
            return;
        };
        ctx.request_repaint_after_secs((first_to_go - now) as f32);
        let area = egui::Area::new(egui::Id::unique("messages"))
            .pivot(Align2::LEFT_BOTTOM)
            .fixed_pos(room.left_bottom())
            .interactable(false);
        area.show(ctx, |ui| {
            ui.set_max_width(room.width().min(460.0));
            let hidden = current.len().saturating_sub(MAX_SHOWN);
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                if hidden > 0 {
                    ui.weak(format!("{hidden} more, in Help > Messages"));
                }
                for message in &current[hidden..] {
                    ui.add(message.label(ui).wrap());
                }
            });
        });
    }

    /// Shows them all, and says whether the list is still open.
    pub fn show_list(&self, ctx: &egui::Context) -> bool {
        let dialog = egui::Modal::new(egui::Id::unique("message list")).show(ctx, |ui| {
            let room = ctx.content_rect().size() - egui::vec2(60.0, 120.0);
            ui.set_width(room.x.min(560.0));
            ui.heading("Messages");
            egui::ScrollArea::vertical()
                .max_height(room.y)
                .show(ui, |ui| {
                    if self.all.is_empty() {
                        ui.weak("There have been none.");
                    }
                    for message in self.all.iter().rev() {
                        ui.add(message.label(ui).selectable(true));
                    }
                });
            ui.button("Close").clicked()
        });
        !dialog.inner && !dialog.should_close()
    }
}
