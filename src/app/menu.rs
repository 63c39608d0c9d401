//! The menu bar.

use std::path::Path;

use eframe::egui::{self, Ui};

use super::commands;
use super::dialog::Action;
use super::session::{Face, Form, Session, Solid};
use super::state::App;
use super::tools::Tool;
use super::viewport::{QUALITIES, VIEWS};
use crate::error::Result;
use crate::scene::Scene;
use crate::scene::setup::Kind;

impl App {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| scrolled(ui, |ui| self.file_menu(ui)));
            ui.menu_button("Edit", |ui| {
                self.groups(
                    ui,
                    &[commands::HISTORY, commands::SELECTION, commands::PLAY],
                );
            });
            ui.add_enabled_ui(!self.is_previewing(), |ui| {
                ui.menu_button("Add", |ui| self.add_menu(ui))
            });
            ui.menu_button("Make", |ui| self.menu_items(ui, commands::MAKE));
            ui.menu_button("View", |ui| scrolled(ui, |ui| self.view_menu(ui)));
            ui.menu_button("Scenes", |ui| scrolled(ui, |ui| self.scenes_menu(ui)));
            ui.menu_button("Help", |ui| self.menu_items(ui, commands::HELP));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let state = if self.is_unsaved() { ", not saved" } else { "" };
                let status = egui::RichText::new(format!("{}{state}", self.users_session().stem()));
                ui.add(egui::Label::new(status.weak()).truncate());
            });
        });
    }

    fn groups(&mut self, ui: &mut Ui, groups: &[&[commands::Command]]) {
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            self.menu_items(ui, group);
        }
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        self.menu_items(ui, commands::OPEN);
        ui.add_enabled_ui(!self.recent.files.is_empty(), |ui| {
            ui.menu_button("Open Recent", |ui| self.recent_menu(ui))
        });
        ui.separator();
        self.groups(ui, &[commands::SAVE, commands::EXPORT]);
        ui.checkbox(
            &mut self.viewport.has_clear_pngs,
            "Clear background in PNGs",
        );
        ui.separator();
        self.menu_items(ui, commands::QUIT);
    }

    fn recent_menu(&mut self, ui: &mut Ui) {
        for path in self.recent.files.clone() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if ui
                .button(name)
                .on_hover_text(path.display().to_string())
                .clicked()
            {
                self.open(&path);
            }
        }
    }

    fn scenes_menu(&mut self, ui: &mut Ui) {
        for name in Scene::builtin_names() {
            if ui.button(name).clicked() {
                self.open(Path::new(&format!("builtin:{name}")));
            }
        }
    }

    fn view_menu(&mut self, ui: &mut Ui) {
        ui.menu_button("Quality", |ui| {
            for (quality, name) in QUALITIES {
                ui.radio_value(&mut self.viewport.quality, quality, name);
            }
        });
        ui.menu_button("Shading", |ui| {
            for (view, name) in VIEWS {
                ui.radio_value(&mut self.viewport.view, view, name);
            }
        });
        self.groups(ui, &[commands::VIEW, commands::CAMERA, commands::LOOK]);
    }

    fn add_menu(&mut self, ui: &mut Ui) {
        ui.menu_button("Body", |ui| {
            for form in [Form::Box, Form::Ball, Form::Rod] {
                self.add_item(ui, &format!("{form:?}"), |session| {
                    session.add_form(form);
                    Ok(())
                });
            }
            self.file_item(ui, Action::AddBody);
        });
        ui.menu_button("Region", |ui| {
            for solid in Solid::ALL {
                self.add_item(ui, &format!("{solid:?}"), |session| {
                    session.add_region(Some(solid))
                });
            }
            self.add_item(ui, "Layer Under the Skin", |session| {
                session.add_region(None)
            });
        });
        ui.menu_button("Pin", |ui| {
            for face in Face::ALL {
                self.add_item(ui, &format!("{face:?}"), |session| session.add_pin(face));
            }
        });
        ui.menu_button("Collider", |ui| {
            for solid in Solid::ALL {
                self.add_item(ui, &format!("{solid:?}"), |session| {
                    session.add_collider(solid);
                    Ok(())
                });
            }
            self.add_item(ui, "Bowl", Session::add_bowl);
            self.file_item(ui, Action::AddModel(Kind::Collider));
        });
        self.add_item(ui, "Force", Session::add_force);
        self.add_item(ui, "Noise Field", |session| {
            session.add_field();
            Ok(())
        });
        if ui
            .button("Prop…")
            .on_hover_text("A model that is only drawn")
            .clicked()
        {
            self.ask(Action::AddModel(Kind::Prop));
        }
    }

    fn file_item(&mut self, ui: &mut Ui, action: Action) {
        if ui.button("From a File…").clicked() {
            self.ask(action);
        }
    }

    fn add_item(&mut self, ui: &mut Ui, text: &str, add: impl FnOnce(&mut Session) -> Result<()>) {
        if ui.button(text).clicked() {
            let added = self.add(add);
            self.report(added);
        }
    }

    /// Adds something to the user's scene, and switches to the Move tool so that it can be placed.
    pub(super) fn add(&mut self, add: impl FnOnce(&mut Session) -> Result<()>) -> Result<()> {
        self.close_window();
        self.idle_session().finish_building();
        add(&mut self.session)?;
        self.tools.tool = Tool::Move;
        Ok(())
    }
}

/// A long menu scrolls in a low window.
fn scrolled(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let height = ui.ctx().content_rect().height() - 50.0;
    egui::ScrollArea::vertical()
        .max_height(height)
        .min_scrolled_height(height)
        .show(ui, content);
}
