//! One frame of the app, in order.

use eframe::egui;

use super::state::App;
use super::window::Window;
use super::{dock, panel};

/// The narrowest viewport that the side panel may leave beside a docked window, in points.
const MIN_VIEWPORT_WIDTH: f32 = 200.0;

impl eframe::App for App {
    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        if self.input.release_due(&mut input.events) {
            ctx.request_repaint();
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        self.take_dropped_files(&ctx);
        self.take_keys(&ctx);
        egui::Panel::top("menu").show(ui, |ui| self.menu_bar(ui));
        self.side_panel(ui);
        self.record_frame();
        self.docked_window(ui);
        egui::CentralPanel::no_frame().show(ui, |ui| self.viewport_and_handles(ui));
        self.poll_jobs(&ctx);
        self.show_dialog(&ctx);
        self.poll_leaving(&ctx);
        if self.session.playing {
            ctx.request_repaint();
        }
    }
}

impl App {
    fn side_panel(&mut self, ui: &mut egui::Ui) {
        // When the app is narrow, the panel gives way to a docked window.
        let has_room = self.window.is_none()
            || ui.available_width() > panel::WIDTH + dock::WIDTH + MIN_VIEWPORT_WIDTH;
        if self.shows_panel && has_room {
            egui::Panel::right("panel")
                .resizable(false)
                .exact_size(panel::WIDTH)
                .show(ui, |ui| {
                    egui::ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| self.panel(ui));
                });
        }
    }

    fn viewport_and_handles(&mut self, ui: &mut egui::Ui) {
        let Some(projection) = self.viewport.show(ui, &mut self.session, &mut self.tools) else {
            return;
        };
        self.show_objects(ui, projection);
        if let Some(Window::Bake(window)) = &mut self.window {
            window.show_handles(ui, projection);
        }
    }
}
