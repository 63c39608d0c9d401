//! One frame of the app, in order.

use eframe::egui::{self, Rect};

use super::projection::Projection;
use super::state::App;
use super::window::Window;
use super::{axes, dock, inspector, legend, orbit, timeline};

/// The narrowest viewport that the side panel may leave beside a docked window, in points.
const MIN_VIEWPORT_WIDTH: f32 = 200.0;
/// The outliner's share of the side panel's height, at first and at most.
const OUTLINER_SHARE: f32 = 0.3;
const MAX_OUTLINER_SHARE: f32 = 0.6;
/// In points.
const MIN_OUTLINER_HEIGHT: f32 = 70.0;
/// In points, around what floats over the viewport.
const MARGIN: f32 = 8.0;

impl App {
    pub(super) fn frame(&mut self, ui: &mut egui::Ui) {
        let ctx = ui.ctx().clone();
        self.session.poll_build(&ctx);
        self.take_dropped_files(&ctx);
        self.take_keys(&ctx);
        egui::Panel::top("menu").show(ui, |ui| self.menu_bar(ui));
        self.side_panel(ui);
        self.docked_window(ui);
        egui::Panel::top("tools").show(ui, |ui| self.toolbar(ui));
        let timeline = egui::Panel::bottom("timeline").resizable(false);
        timeline.show(ui, |ui| {
            timeline::show(ui, &mut self.session, &mut self.plot.is_open);
        });
        egui::CentralPanel::no_frame().show(ui, |ui| self.picture(ui));
        self.poll_jobs(&ctx);
        self.show_dialog(&ctx);

        // A drag is one step of undo.
        if !ctx.input(|input| input.pointer.primary_down()) && !self.tools.is_busy() {
            self.gizmo.let_go(&mut self.session);
            self.session.end_step();
        }
        self.pass_on_notes();
        self.poll_leaving(&ctx);
        self.autosave_when_due(&ctx);
        if self.is_time_running() || !self.session.is_ready() {
            ctx.request_repaint();
        }
    }

    /// Some tools need time to pass, even while the scene is paused.
    fn is_time_running(&self) -> bool {
        (self.session.playing || self.tools.needs_time())
            && !self.tools.stops_time()
            && self.dialog.is_none()
    }

    fn side_panel(&mut self, ui: &mut egui::Ui) {
        // When the app is narrow, the panel gives way to a docked window.
        let has_room = self.window.is_none()
            || ui.available_width() > inspector::WIDTH + dock::WIDTH + MIN_VIEWPORT_WIDTH;
        if !self.shows_panel || !has_room || self.is_previewing() {
            return;
        }
        let panel = egui::Panel::right("panel")
            .resizable(false)
            .exact_size(inspector::WIDTH);
        panel.show(ui, |ui| {
            let height = ui.available_height();
            let outliner = egui::Panel::top("outliner")
                .frame(egui::Frame::new().inner_margin(egui::Margin::symmetric(0, 4)))
                .resizable(true)
                .default_size(OUTLINER_SHARE * height)
                .size_range(MIN_OUTLINER_HEIGHT..=MAX_OUTLINER_SHARE * height);
            outliner.show(ui, |ui| self.outliner(ui));
            self.show_inspector(ui);
        });
    }

    /// Handles the pointer, advances the scene, and draws it with all that lies over it.
    fn picture(&mut self, ui: &mut egui::Ui) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Viewport"));
        // A minimised window has no size.
        if rect.size().min_elem() < 1.0 {
            return;
        }
        // The tools see the camera as it was in the picture that the user acted on.
        self.tools
            .handle(&response, self.projection(rect), &mut self.session);
        orbit::steer(&mut self.session, &response, !self.tools.is_busy());
        self.plot.follow(&self.tools);
        self.advance(ui.input(|input| input.stable_dt).into());

        let projection = self.projection(rect);
        let is_moving = self.is_time_running() || ui.input(|input| input.pointer.any_down());
        self.viewport.show(ui, rect, &mut self.session, is_moving);
        let painter = ui.painter_at(rect);
        self.show_objects(ui, projection);
        if let Some(Window::Bake(window)) = &mut self.window {
            window.show_handles(ui, projection);
        }
        self.tools.paint(&painter, projection);
        legend::paint(&painter, &self.session);
        axes::show(ui, rect, &mut self.session.camera);
        let hint = self.paint_hint(&painter);
        self.show_plot(ui.ctx(), rect.shrink(MARGIN));
        self.messages
            .show(ui.ctx(), rect.with_max_y(hint.top()).shrink(MARGIN));
    }

    fn projection(&self, rect: Rect) -> Projection {
        Projection {
            camera: self.session.camera,
            rect,
        }
    }

    fn advance(&mut self, elapsed: f64) {
        let is_running = self.is_time_running();
        let Self {
            session,
            tools,
            gizmo,
            ..
        } = self;
        if !is_running {
            session.catch_up();
            return;
        }
        if !tools.is_busy() && !gizmo.is_steering() {
            session.lose_patience();
            if session.is_looping && session.playhead() >= session.range().end {
                session.rewind();
            }
        }
        session.play(elapsed, |session| {
            tools.drive(session);
            gizmo.drive(session);
        });
    }

    fn pass_on_notes(&mut self) {
        let warnings = self.viewport.take_warnings();
        for note in self.session.notes.drain(..).chain(warnings) {
            self.messages.warn(note);
        }
    }
}
