//! The menu bar, and the dialogs that it leads to.

use std::path::Path;

use eframe::egui::{self, Button};

use super::{App, Session};
use crate::Scene;

impl App {
    pub(super) fn menu_bar(&mut self, ui: &mut egui::Ui) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                if ui.add(Button::new("Open…").shortcut_text("Ctrl+O")).clicked() {
                    self.typed_path = Some(String::new());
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
        });
    }

    pub(super) fn dialogs(&mut self, ctx: &egui::Context) {
        if let Some(error) = &self.error {
            let dialog = egui::Modal::new(egui::Id::unique("error")).show(ctx, |ui| {
                ui.set_max_width(480.0);
                ui.heading("That did not open");
                ui.add(egui::Label::new(error).selectable(true));
                ui.button("OK").clicked()
            });
            if dialog.inner || dialog.should_close() {
                self.error = None;
            }
        } else if let Some(mut path) = self.typed_path.take() {
            let dialog = egui::Modal::new(egui::Id::unique("open")).show(ctx, |ui| {
                ui.label(
                    "The path of a scene (.toml) or a tet mesh (.node, .mesh, .vtu). Dropping a file opens it too.",
                );
                ui.add(egui::TextEdit::singleline(&mut path).desired_width(f32::INFINITY)).request_focus();
                ui.button("Open").clicked() || ui.input(|input| input.key_pressed(egui::Key::Enter))
            });
            if dialog.inner {
                self.open(Path::new(path.trim().trim_matches(['"', '\''])));
            } else if !dialog.should_close() {
                self.typed_path = Some(path);
            }
        }
    }
}
