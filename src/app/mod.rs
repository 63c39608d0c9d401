//! The window: a viewport, a panel and a menu around a scene.

mod bake_window;
mod files;
mod handles;
mod interior_panel;
mod job;
mod launch;
mod menu;
mod meshing_window;
mod objects;
mod opening;
mod orbit;
mod panel;
mod picker;
mod pose;
mod session;
mod tools;
mod uv_edits;
mod viewport;
mod widgets;
mod window;

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

pub(crate) use launch::run;

use crate::Error;
use crate::scene::Asset;
use files::{Action, Dialog};
use job::Job;
use objects::Inspector;
use session::Session;
use tools::{Tool, Tools};
use viewport::Viewport;
use window::Window;

const ACCENT: egui::Color32 = egui::Color32::from_rgb(0xe8, 0x4a, 0x55);

struct App {
    session: Session,
    tools: Tools,
    viewport: Viewport,
    window: Option<Window>,
    /// The user's session, while a window's preview has taken its place.
    backstage: Option<Session>,
    dialog: Option<Dialog>,
    opening: Job<(Session, Option<Error>)>,
    adding: Job<Asset>,
    inspector: Inspector,
}

impl App {
    fn new((session, refusal): (Session, Option<Error>), viewport: Viewport) -> Self {
        let dialog = refusal.map(Dialog::Failure);
        Self {
            session,
            tools: Tools::default(),
            viewport,
            window: None,
            backstage: None,
            dialog,
            opening: Job::default(),
            adding: Job::default(),
            inspector: Inspector::default(),
        }
    }

    /// Runs something that replaces the world, after letting go of the old one.
    fn rewind(&mut self, action: fn(&mut Session)) {
        self.tools.put_down(&mut self.session);
        action(&mut self.session);
    }

    fn take_keys(&mut self, ctx: &egui::Context) {
        if ctx.egui_wants_keyboard_input() || self.dialog.is_some() {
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
            self.ask(Action::Open);
        }
        if pressed(Modifiers::COMMAND, Key::T) {
            self.open_meshing_window();
        }
        if pressed(Modifiers::COMMAND, Key::B) {
            self.open_bake_window();
        }
        let plain = |key| pressed(Modifiers::NONE, key);
        if let Some(tool) = Tool::ALL.into_iter().find(|tool| plain(tool.key())) {
            self.tools.tool = tool;
        }
        self.session.playing ^= plain(Key::Space);
        self.viewport.renderer.wireframe ^= plain(Key::W);
        if plain(Key::Delete) && self.backstage.is_none() {
            self.rewind(Session::delete_selection);
        }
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
        self.take_dropped_files(&ctx);
        self.take_keys(&ctx);
        egui::Panel::top("menu").show(ui, |ui| self.menu_bar(ui));
        egui::Panel::right("panel").resizable(false).exact_size(panel::WIDTH).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.panel(ui));
        });
        self.docked_window(ui);
        egui::CentralPanel::no_frame().show(ui, |ui| {
            let lens = self.viewport.show(ui, &mut self.session, &mut self.tools);
            lens.into_iter().for_each(|lens| self.show_objects(ui, lens));
            if let (Some(Window::Bake(window)), Some(lens)) = (&mut self.window, lens) {
                window.show_handles(ui, lens);
            }
        });
        self.dialogs(&ctx);
        if self.session.playing {
            ctx.request_repaint();
        }
    }
}
