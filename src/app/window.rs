//! The Tetrahedralize and Bake UVs windows. They dock on the left, and preview on a stage of their own,
//! so closing one brings the scene back as it was.

use std::path::Path;

use eframe::egui::{self, Ui};

use super::bake_window::BakeWindow;
use super::meshing_window::MeshingWindow;
use super::{App, Session};

pub(super) const WIDTH: f32 = 335.0;

pub(super) enum Window {
    Meshing(Box<MeshingWindow>),
    Bake(Box<BakeWindow>),
}

impl Window {
    pub fn take_file(&mut self, path: &Path) {
        match self {
            Self::Meshing(window) => window.take_model(path),
            Self::Bake(window) => window.take_file(path),
        }
    }
}

impl App {
    pub(super) fn open_meshing_window(&mut self) {
        self.close_window();
        self.window = Some(Window::Meshing(Box::new(MeshingWindow::new(
            self.session.origin(),
        ))));
    }

    pub(super) fn open_bake_window(&mut self) {
        self.close_window();
        self.window = Some(Window::Bake(Box::new(BakeWindow::new(
            self.session.origin(),
        ))));
    }

    pub(super) fn close_window(&mut self) {
        self.window = None;
        self.leave_stage();
    }

    pub(super) fn enter_stage(&mut self, stage: Session) {
        self.leave_stage();
        self.backstage = Some(std::mem::replace(&mut self.session, stage));
    }

    pub(super) fn leave_stage(&mut self) {
        self.tools.put_down(&mut self.session);
        if let Some(session) = self.backstage.take() {
            self.session = session;
        }
    }

    pub(super) fn docked_window(&mut self, ui: &mut Ui) {
        let Some(mut window) = self.window.take() else {
            return;
        };
        let panel = egui::Panel::left("window")
            .resizable(false)
            .exact_size(WIDTH)
            .show(ui, |ui| {
                ui.add_space(6.0);
                let title = if matches!(window, Window::Bake(_)) {
                    "Bake UVs"
                } else {
                    "Tetrahedralize"
                };
                let is_closed = egui::Sides::new()
                    .show(
                        ui,
                        |ui| ui.heading(title),
                        |ui| ui.button("Close").clicked(),
                    )
                    .1;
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

pub(super) fn warnings<'a>(ui: &mut Ui, warnings: impl IntoIterator<Item = &'a String>) {
    warnings
        .into_iter()
        .for_each(|warning| _ = ui.colored_label(ui.visuals().warn_fg_color, warning));
}

/// The strip along the bottom that stays in sight.
pub(super) fn footer(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new().inner_margin(egui::Margin::symmetric(0, 8));
    egui::Panel::bottom("footer")
        .frame(frame)
        .resizable(false)
        .show(ui, content);
}

pub(super) fn main_button(ui: &mut Ui, text: &str) -> bool {
    ui.add_sized(
        [ui.available_width(), 26.0],
        egui::Button::new(text).selected(true),
    )
    .clicked()
}
