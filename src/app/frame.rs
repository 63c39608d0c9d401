//! One frame of the app, in order.

use eframe::egui;

use super::state::App;
use super::window::Window;
use super::{dock, panel};

/// The narrowest viewport that the side panel may leave beside a docked window, in points.
const MIN_VIEWPORT_WIDTH: f32 = 200.0;

impl App {
    pub(super) fn frame(&mut self, ui: &mut egui::Ui) {
        let ctx = ui.ctx().clone();
        if ctx.input(|input| input.pointer.primary_pressed()) {
            self.session.end_step();
        }
        self.watch_for_edits(&ctx);
        self.take_dropped_files(&ctx);
        self.take_keys(&ctx);
        egui::Panel::top("menu").show(ui, |ui| self.menu_bar(ui));
        self.side_panel(ui);
        self.record_frame();
        self.docked_window(ui);
        egui::CentralPanel::no_frame().show(ui, |ui| self.viewport_and_handles(ui));
        self.poll_jobs(&ctx);
        self.show_dialog(&ctx);
        self.collect_edits(&ctx);
        self.poll_leaving(&ctx);
        if self.session.playing {
            ctx.request_repaint();
        }
    }

    /// Watching copies the world, so it is done only when there is input that could be an edit. A
    /// tool's gesture is never one: a grab and a probe pass, and a knife records its own step.
    fn watch_for_edits(&mut self, ctx: &egui::Context) {
        let has_input =
            ctx.input(|input| input.pointer.primary_down() || input.events.iter().any(could_edit));
        if (has_input || ctx.text_edit_focused()) && !self.tools.is_busy() {
            self.session.watch();
        }
    }

    /// Puts this frame's changes in an undo step. That stays open while the button is held, or while
    /// the user goes on typing in one box.
    fn collect_edits(&mut self, ctx: &egui::Context) {
        let was_unsaved = self.session.is_unsaved();
        self.session.notice_changes();
        if self.session.is_unsaved() != was_unsaved {
            ctx.request_repaint();
        }

        let focused = ctx.memory(|memory| memory.focused());
        let is_typing = ctx.text_edit_focused() && focused == self.focused;
        self.focused = focused;
        if !is_typing && !ctx.input(|input| input.pointer.primary_down()) {
            self.session.end_step();
        }
    }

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
        // The world has stepped, which ends the watch.
        self.watch_for_edits(ui.ctx());
        self.show_objects(ui, projection);
        if let Some(Window::Bake(window)) = &mut self.window {
            window.show_handles(ui, projection);
        }
    }
}

fn could_edit(event: &egui::Event) -> bool {
    use egui::Event::{MouseMoved, MouseWheel, PointerGone, PointerMoved, Zoom};
    !matches!(
        event,
        PointerMoved(_) | MouseMoved(_) | PointerGone | MouseWheel { .. } | Zoom(_)
    )
}
