//! The menu bar.

use std::path::Path;

use eframe::egui::{self, Button};

use super::{Action, App, Session, Tool};
use crate::scene::{Asset, Request, builtin_model};
use crate::{Result, Scene, Shape};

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
            ui.add_enabled_ui(self.backstage.is_none(), |ui| ui.menu_button("Add", |ui| self.add_menu(ui)));
        });
    }

    fn add_menu(&mut self, ui: &mut egui::Ui) {
        let bodies = ["watermelon", "cube", "cylinder", "slab"]
            .into_iter()
            .filter(|name| ui.button(format!("Body: {name}")).clicked());
        for name in bodies.collect::<Vec<_>>() {
            self.add(|session| session.add_body(Asset::builtin(name, &Request::default())?));
        }
        if ui.button("Body from a file…").clicked() {
            self.ask(Action::AddBody);
        }
        ui.separator();
        type Maker = fn() -> Result<Shape>;
        let shapes: [(_, Maker); 4] = [
            ("sphere", || Ok(Shape::Sphere(0.08))),
            ("capsule", || Ok(Shape::Capsule { radius: 0.04, height: 0.3 })),
            ("box", || Ok(Shape::Box([0.2, 0.1, 0.2].into()))),
            ("bowl", || builtin_model("bowl").map(Shape::Mesh)),
        ];
        for (_, shape) in shapes.into_iter().filter(|(name, _)| ui.button(format!("Collider: {name}")).clicked()) {
            self.add(|session| session.add_collider(shape()?));
        }
        if ui.button("Collider from a file…").clicked() {
            self.ask(Action::AddCollider);
        }
        ui.separator();
        if ui.button("Noise field").clicked() {
            self.add(Session::add_field);
        }
    }

    /// Leaves the new thing ready to be moved.
    pub(super) fn add(&mut self, add: impl FnOnce(&mut Session) -> Result<()>) {
        self.close_window();
        let added = add(&mut self.session);
        self.tools.tool = self.report(added).map_or(self.tools.tool, |()| Tool::Move);
    }
}
