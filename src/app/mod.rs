//! The window: a viewport, a panel and a menu around a scene.

mod interior_panel;
mod launch;
mod menu;
mod orbit;
mod panel;
mod session;
mod tools;
mod viewport;

use std::path::{Path, PathBuf};

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

pub(crate) use launch::run;

use session::Session;
use tools::{Tool, Tools};
use viewport::Viewport;

const ACCENT: egui::Color32 = egui::Color32::from_rgb(0xe8, 0x4a, 0x55);

struct App {
    session: Session,
    tools: Tools,
    viewport: Viewport,
    /// The text of the Open dialog, while it shows.
    typed_path: Option<String>,
    error: Option<String>,
}

impl App {
    /// A file that fails to open leaves the scene as it was.
    fn open(&mut self, path: &Path) {
        match Session::open(path) {
            Ok(session) => {
                self.tools.put_down(&mut self.session);
                self.session = session;
            }
            Err(error) => self.error = Some(error.to_string()),
        }
    }

    /// Runs something that replaces the world, after letting go of the old one.
    fn rewind(&mut self, action: fn(&mut Session)) {
        self.tools.put_down(&mut self.session);
        action(&mut self.session);
    }

    fn take_dropped_file(&mut self, ctx: &egui::Context) {
        let dropped: Option<PathBuf> =
            ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
        if let Some(path) = dropped {
            self.open(&path);
        }
    }

    fn take_keys(&mut self, ctx: &egui::Context) {
        if ctx.egui_wants_keyboard_input() || self.typed_path.is_some() || self.error.is_some() {
            return;
        }
        let pressed =
            |modifiers, key| ctx.input_mut(|input| input.consume_shortcut(&KeyboardShortcut::new(modifiers, key)));
        let rewinds: [(_, _, fn(&mut Session)); 4] = [
            (Modifiers::COMMAND | Modifiers::SHIFT, Key::Z, Session::redo),
            (Modifiers::COMMAND, Key::Y, Session::redo),
            (Modifiers::COMMAND, Key::Z, Session::undo),
            (Modifiers::NONE, Key::R, Session::reset),
        ];
        for (modifiers, key, action) in rewinds {
            if pressed(modifiers, key) {
                self.rewind(action);
            }
        }
        if pressed(Modifiers::COMMAND, Key::O) {
            self.typed_path = Some(String::new());
        }
        let plain = |key| pressed(Modifiers::NONE, key);
        if let Some(tool) = Tool::ALL.into_iter().find(|tool| plain(tool.key())) {
            self.tools.tool = tool;
        }
        self.session.playing ^= plain(Key::Space);
        self.viewport.renderer.wireframe ^= plain(Key::W);
        if plain(Key::Period) {
            self.session.single_step();
        }
        if plain(Key::F) {
            self.session.frame_all();
        }
        if plain(Key::V) {
            self.viewport.next_view();
        }
        if let Some(look) = self.session.look_mut() {
            look.smooth ^= plain(Key::N);
            if plain(Key::U) {
                use crate::UvStorage::{PerParticle, PerWedge};
                look.uv_storage = if look.uv_storage == PerWedge { PerParticle } else { PerWedge };
            }
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        self.take_dropped_file(&ctx);
        self.take_keys(&ctx);
        egui::Panel::top("menu").show(ui, |ui| self.menu_bar(ui));
        egui::Panel::right("panel").resizable(false).exact_size(panel::WIDTH).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.panel(ui));
        });
        egui::CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, &mut self.session, &mut self.tools));
        self.dialogs(&ctx);
        if self.session.playing {
            ctx.request_repaint();
        }
    }
}
