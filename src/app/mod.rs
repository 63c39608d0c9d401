//! The window: a viewport, a panel and a menu around a scene.

mod bake_window;
mod capture;
mod commands;
mod files;
mod handles;
mod input_queue;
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
mod recent;
mod saving;
mod session;
mod tools;
mod uv_edits;
mod viewport;
mod widgets;
mod window;

use std::path::PathBuf;
use std::time::Instant;

use eframe::egui;

pub(crate) use launch::run;

use crate::scene::Asset;
use capture::Recorder;
use files::{Action, Dialog};
use input_queue::InputQueue;
use job::Job;
use objects::Inspector;
use recent::Recent;
use saving::{Leaving, Opened};
use session::Session;
use tools::{Tool, Tools};
use viewport::Viewport;
use window::Window;

const ACCENT: egui::Color32 = egui::Color32::from_rgb(0xe8, 0x4a, 0x55);
/// In points.
const LEAST_VIEW: f32 = 200.0;

struct App {
    session: Session,
    tools: Tools,
    viewport: Viewport,
    window: Option<Window>,
    /// The user's session, while a window's preview has taken its place.
    backstage: Option<Session>,
    dialog: Option<Dialog>,
    opening: Job<(PathBuf, Opened)>,
    adding: Job<Asset>,
    /// Gives the file that it wrote.
    writing: Job<PathBuf>,
    recorder: Option<Recorder>,
    /// What is to be done once the scene is saved or given up.
    leaving: Option<Leaving>,
    may_close: bool,
    recent: Recent,
    news: Option<(String, Instant)>,
    shows_panel: bool,
    inspector: Inspector,
    input: InputQueue,
}

impl App {
    fn new(Opened { session, refusal }: Opened, recent: Recent, viewport: Viewport) -> Self {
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
            writing: Job::default(),
            recorder: None,
            leaving: None,
            may_close: false,
            recent,
            news: None,
            shows_panel: true,
            inspector: Inspector::default(),
            input: InputQueue::default(),
        }
    }

    /// Runs something that replaces the world, after letting go of the old one.
    fn rewind(&mut self, action: fn(&mut Session)) {
        self.tools.put_down(&mut self.session);
        action(&mut self.session);
    }

    /// Shows a line in the menu bar for a while.
    fn announce(&mut self, news: String) {
        self.news = Some((news, Instant::now()));
    }
}

impl eframe::App for App {
    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        if self.input.ration(&mut input.events) {
            ctx.request_repaint();
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        self.take_dropped_files(&ctx);
        self.take_keys(&ctx);
        egui::Panel::top("menu").show(ui, |ui| self.menu_bar(ui));
        // In a small window, the panel gives way to a docked one.
        let has_room = self.window.is_none()
            || ui.available_width() > panel::WIDTH + window::WIDTH + LEAST_VIEW;
        if self.shows_panel && has_room {
            egui::Panel::right("panel")
                .resizable(false)
                .exact_size(panel::WIDTH)
                .show(ui, |ui| {
                    egui::ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| self.panel(ui));
                });
        }
        self.record_frame();
        self.docked_window(ui);
        egui::CentralPanel::no_frame().show(ui, |ui| {
            let lens = self.viewport.show(ui, &mut self.session, &mut self.tools);
            lens.into_iter()
                .for_each(|lens| self.show_objects(ui, lens));
            if let (Some(Window::Bake(window)), Some(lens)) = (&mut self.window, lens) {
                window.show_handles(ui, lens);
            }
        });
        self.dialogs(&ctx);
        self.follow_leaving(&ctx);
        if self.session.playing {
            ctx.request_repaint();
        }
    }
}
