//! The menu bar.

use std::path::Path;
use std::time::Duration;

use eframe::egui::{self, Button};

use super::commands;
use super::dialog::Action;
use super::objects::RegionKind;
use super::session::Session;
use super::state::App;
use super::tools::Tool;
use crate::error::Result;
use crate::scene::{Asset, Request, Scene, builtin_model};
use crate::sim::Shape;

const ANNOUNCEMENT_LASTS: Duration = Duration::from_secs(5);

impl App {
    pub(super) fn menu_bar(&mut self, ui: &mut egui::Ui) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                self.menu_items(ui, &[commands::OPEN]);
                ui.add_enabled_ui(!self.recent.files.is_empty(), |ui| {
                    ui.menu_button("Open Recent", |ui| self.recent_menu(ui))
                });
                self.menu_items(ui, commands::FILE);
                ui.separator();
                ui.checkbox(
                    &mut self.viewport.has_clear_pngs,
                    "Clear background in PNGs",
                );
            });
            ui.menu_button("Edit", |ui| self.menu_items(ui, commands::EDIT));
            ui.menu_button("Scenes", |ui| {
                for name in Scene::builtin_names() {
                    if ui.button(name).clicked() {
                        self.open(Path::new(&format!("builtin:{name}")));
                    }
                }
            });
            ui.menu_button("Make", |ui| self.menu_items(ui, commands::MAKE));
            ui.add_enabled_ui(!self.is_previewing(), |ui| {
                ui.menu_button("Add", |ui| self.add_menu(ui))
            });
            ui.menu_button("View", |ui| self.menu_items(ui, commands::VIEW));
            ui.menu_button("Help", |ui| self.menu_items(ui, commands::HELP));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                self.status(ui);
            });
        });
    }

    fn recent_menu(&mut self, ui: &mut egui::Ui) {
        let mut chosen = None;
        for path in &self.recent.files {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let button = ui.button(name).on_hover_text(path.display().to_string());
            if button.clicked() {
                chosen = Some(path.clone());
            }
        }
        if let Some(path) = chosen {
            self.open(&path);
        }
    }

    fn status(&mut self, ui: &mut egui::Ui) {
        if let Some(recorder) = &self.recorder {
            let text = format!("Stop recording, at {:.1} s", recorder.seconds());
            if ui.add(Button::new(text).selected(true)).clicked() {
                self.stop_recording();
            }
            if ui.button("Cancel recording").clicked() {
                self.recorder = None;
            }
        } else if self.writing.is_running() {
            ui.weak("Writing…");
        } else if let Some(announcement) = &self.announcement
            && announcement.since.elapsed() < ANNOUNCEMENT_LASTS
        {
            ui.add(egui::Label::new(&announcement.text).truncate());
            ui.ctx().request_repaint_after(ANNOUNCEMENT_LASTS);
        } else if self.is_unsaved() {
            ui.weak("Not saved");
        }
    }

    fn add_menu(&mut self, ui: &mut egui::Ui) {
        for name in ["watermelon", "cube", "cylinder", "slab"] {
            if ui.button(format!("Body: {name}")).clicked() {
                self.add(|session| session.add_body(Asset::builtin(name, &Request::default())?));
            }
        }
        if ui.button("Body from a file…").clicked() {
            self.ask(Action::AddBody);
        }
        ui.separator();
        type Maker = fn() -> Result<Shape>;
        let shapes: [(_, Maker); 4] = [
            ("sphere", || Ok(Shape::Sphere(0.08))),
            ("capsule", || {
                Ok(Shape::Capsule {
                    radius: 0.04,
                    height: 0.3,
                })
            }),
            ("box", || Ok(Shape::Box([0.2, 0.1, 0.2].into()))),
            ("bowl", || builtin_model("bowl").map(Shape::Mesh)),
        ];
        for (name, make_shape) in shapes {
            if ui.button(format!("Collider: {name}")).clicked() {
                self.add(|session| session.add_collider(make_shape()?));
            }
        }
        if ui.button("Collider from a file…").clicked() {
            self.ask(Action::AddCollider);
        }
        ui.separator();
        if ui.button("Noise field").clicked() {
            self.add(Session::add_field);
        }
        ui.separator();
        for (name, kind) in RegionKind::ALL {
            if ui.button(format!("Region: {name}")).clicked() {
                self.add(|session| session.add_region(kind));
            }
        }
    }

    /// Adds something to the user's scene, and switches to the Move tool so that it can be placed.
    pub(super) fn add(&mut self, add: impl FnOnce(&mut Session) -> Result<()>) {
        self.close_window();
        let added = self.change_world(add);
        if self.report(added).is_some() {
            self.tools.tool = Tool::Move;
        }
    }
}
