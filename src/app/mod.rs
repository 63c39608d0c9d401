//! The window: a viewport, a panel and a menu around a scene.

mod bake_window;
mod files;
mod handles;
mod interior_panel;
mod job;
mod launch;
mod legend;
mod menu;
mod meshing_window;
mod objects;
mod opening;
mod orbit;
mod panel;
mod picker;
mod session;
mod tools;
mod uv_edits;
mod viewport;
mod widgets;
mod window;

use eframe::egui::{self, Event, Key};

pub(crate) use launch::run;

use crate::Error;
use crate::UvStorage::{PerParticle, PerWedge};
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

    /// One by one and in order, since a slow frame may bring several.
    fn take_keys(&mut self, ctx: &egui::Context) {
        for event in ctx.input(|input| input.events.clone()) {
            let is_free = !ctx.egui_wants_keyboard_input() && self.dialog.is_none();
            match event {
                Event::Key { key, pressed: true, modifiers, .. } if is_free && modifiers.command => {
                    self.command(key, modifiers.shift)
                }
                Event::Key { key, pressed: true, modifiers, .. } if is_free && !modifiers.alt => self.plain_key(key),
                _ => {}
            }
        }
    }

    fn command(&mut self, key: Key, shift: bool) {
        match key {
            Key::Z if !shift => self.rewind(Session::undo),
            Key::Z | Key::Y => self.rewind(Session::redo),
            Key::O => self.ask(Action::Open),
            Key::T => self.open_meshing_window(),
            Key::B => self.open_bake_window(),
            _ => {}
        }
    }

    fn plain_key(&mut self, key: Key) {
        match (key, self.session.look_mut()) {
            (Key::N, Some(look)) => look.smooth ^= true,
            (Key::A, Some(look)) => look.rings ^= true,
            (Key::U, Some(look)) => look.uv_storage = if look.uv_storage == PerWedge { PerParticle } else { PerWedge },
            (Key::R, _) => self.rewind(Session::reset),
            (Key::Delete, _) if self.backstage.is_none() => self.rewind(Session::delete_selection),
            (Key::Space, _) => self.session.playing ^= true,
            (Key::Period, _) => self.session.single_step(),
            (Key::F, _) => self.session.frame_all(),
            (Key::V, _) => self.viewport.next_view(),
            (Key::W, _) => self.viewport.renderer.wireframe ^= true,
            _ => self.tools.tool = Tool::ALL.into_iter().find(|tool| tool.key() == key).unwrap_or(self.tools.tool),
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
