//! The menu bar.

use std::path::Path;

use eframe::egui::{self, Button};

use super::{Action, App, Session};
use crate::Scene;

impl App {
    pub(super) fn menu_bar(&mut self, ui: &mut egui::Ui) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                if ui.add(Button::new("Open…").shortcut_text("Ctrl+O")).clicked() {
                    self.ask(Action::Open);
                }
                if ui.button("Export…").clicked() {
                    self.ask(Action::Export);
                }
                if ui.button("Quit").clicked() {
                    ui.send_viewport_cmd(egui::ViewportCommand::Close);
                }
            });
            ui.menu_button("Edit", |ui| {
                if ui
                    .add_enabled(self.session.history.can_undo(), Button::new("Undo").shortcut_text("Ctrl+Z"))
                    .clicked()
                {
                    self.rewind(Session::undo);
                }
                if ui
                    .add_enabled(self.session.history.can_redo(), Button::new("Redo").shortcut_text("Ctrl+Y"))
                    .clicked()
                {
                    self.rewind(Session::redo);
                }
            });
            ui.menu_button("Scenes", |ui| {
                for name in Scene::builtin_names() {
                    if ui.button(name).clicked() {
                        self.open(Path::new(&format!("builtin:{name}")));
                    }
                }
            });
            ui.menu_button("Make", |ui| {
                if ui.add(Button::new("Tetrahedralize…").shortcut_text("Ctrl+T")).clicked() {
                    self.open_meshing_window();
                }
                if ui.add(Button::new("Bake UVs…").shortcut_text("Ctrl+B")).clicked() {
                    self.open_bake_window();
                }
            });
        });
    }
}
