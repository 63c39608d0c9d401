//! Docking a window on the left. A window shows its preview in a session of its own, so closing it
//! brings the user's scene back as it was.

use eframe::egui::{self, Ui};

use super::bake_window::BakeWindow;
use super::meshing_window::MeshingWindow;
use super::session::Session;
use super::state::App;
use super::window::Window;

pub(super) const WIDTH: f32 = 335.0;

impl App {
    pub(super) fn open_meshing_window(&mut self) {
        self.close_window();
        self.session.finish_building();
        self.window = Some(Window::Meshing(Box::new(MeshingWindow::new(&self.session))));
    }

    pub(super) fn open_bake_window(&mut self) {
        self.close_window();
        self.session.arrive();
        self.window = Some(Window::Bake(Box::new(BakeWindow::new(&self.session))));
    }

    pub(super) fn close_window(&mut self) {
        self.window = None;
        self.end_preview();
    }

    /// Puts the user's session aside, and shows this one in the viewport.
    pub(super) fn begin_preview(&mut self, preview: Session) {
        self.end_preview();
        self.session.end_step();
        self.viewport.invalidate();
        self.user_session = Some(std::mem::replace(&mut self.session, preview));
    }

    /// Brings the user's session back, if a preview is showing.
    pub(super) fn end_preview(&mut self) {
        self.tools.end_gesture(&mut self.session);
        if let Some(session) = self.user_session.take() {
            self.session = session;
            self.viewport.invalidate();
        }
    }

    pub(super) fn docked_window(&mut self, ui: &mut Ui) {
        // The window is taken out while it is shown, since it needs the rest of the app.
        let Some(mut window) = self.window.take() else {
            return;
        };
        let panel = egui::Panel::left("window")
            .resizable(false)
            .exact_size(WIDTH)
            .show(ui, |ui| {
                ui.add_space(6.0);
                let (_, is_closed) = egui::Sides::new().show(
                    ui,
                    |ui| ui.heading(window.title()),
                    |ui| ui.button("Close").clicked(),
                );
                ui.separator();
                match &mut window {
                    Window::Meshing(window) => window.show(ui, self),
                    Window::Bake(window) => window.show(ui, self),
                }
                is_closed
            });
        self.window = Some(window);
        if panel.inner {
            self.close_window();
        }
    }
}
