//! What keys and menu items do. One table serves the keyboard, the menus and the list of shortcuts.

use eframe::egui::{self, Button, Event, Key, KeyboardShortcut, Modifiers, Ui};

use super::files::{Action, Dialog};
use super::saving::Leaving;
use super::{App, Session, Tool};
use crate::Look;
use crate::UvStorage::{PerParticle, PerWedge};

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

pub(super) struct Command(&'static str, Modifiers, Key, fn(&mut App));

pub(super) const OPEN: Command = Command("Open…", CTRL, Key::O, |app| app.ask(Action::Open));
pub(super) const FILE: &[Command] = &[
    Command("Save", CTRL, Key::S, App::save),
    Command("Save As…", CTRL_SHIFT, Key::S, |app| {
        app.ask(Action::Save)
    }),
    Command("Export…", CTRL, Key::E, |app| app.ask(Action::Export)),
    Command("Screenshot…", PLAIN, Key::F12, |app| {
        app.ask(Action::Screenshot)
    }),
    Command("Start or Stop Recording…", CTRL, Key::R, |app| {
        if app.recorder.is_some() {
            app.stop_recording()
        } else {
            app.ask(Action::Record)
        }
    }),
    Command("Quit", CTRL, Key::Q, |app| app.leave(Leaving::Quit)),
];
pub(super) const EDIT: &[Command] = &[
    Command("Undo", CTRL, Key::Z, |app| app.rewind(Session::undo)),
    Command("Redo", CTRL, Key::Y, |app| app.rewind(Session::redo)),
    Command("Delete", PLAIN, Key::Delete, |app| {
        if app.backstage.is_none() {
            app.rewind(Session::delete_selection);
        }
    }),
    Command("Play or Pause", PLAIN, Key::Space, |app| {
        app.session.playing ^= true
    }),
    Command("Step", PLAIN, Key::Period, |app| app.session.single_step()),
    Command("Reset", PLAIN, Key::R, |app| app.rewind(Session::reset)),
];
pub(super) const MAKE: &[Command] = &[
    Command("Tetrahedralize…", CTRL, Key::T, App::open_meshing_window),
    Command("Bake UVs…", CTRL, Key::B, App::open_bake_window),
];
pub(super) const VIEW: &[Command] = &[
    Command("Frame Everything", PLAIN, Key::F, |app| {
        app.session.frame_all()
    }),
    Command("Next View", PLAIN, Key::V, |app| app.viewport.next_view()),
    Command("Wireframe", PLAIN, Key::W, |app| {
        app.viewport.renderer.wireframe ^= true
    }),
    Command("Smooth Normals", PLAIN, Key::N, |app| {
        app.restyle(|look| look.smooth ^= true)
    }),
    Command("Per-Particle or Per-Wedge UVs", PLAIN, Key::U, |app| {
        app.restyle(|look| {
            look.uv_storage = if look.uv_storage == PerWedge {
                PerParticle
            } else {
                PerWedge
            }
        })
    }),
    Command("Before or After Rings", PLAIN, Key::A, |app| {
        app.restyle(|look| look.rings ^= true)
    }),
    Command("Next Heat Map", PLAIN, Key::H, |app| {
        app.restyle(super::legend::next_overlay)
    }),
    Command("Panel", PLAIN, Key::F9, |app| app.shows_panel ^= true),
];
pub(super) const HELP: &[Command] = &[Command("Shortcuts", PLAIN, Key::F1, |app| {
    app.dialog = Some(Dialog::Shortcuts)
})];

const POINTER: [(&str, &str); 4] = [
    ("Orbit", "Right-drag, Alt+drag"),
    ("Pan", "Middle-drag"),
    ("Zoom", "Wheel"),
    ("Size of the text", "Ctrl+Plus, Minus"),
];

fn all() -> impl Iterator<Item = &'static Command> {
    [&[OPEN], FILE, EDIT, MAKE, VIEW, HELP]
        .into_iter()
        .flatten()
}

impl Command {
    fn keys(&self, ui: &Ui) -> String {
        ui.ctx()
            .format_shortcut(&KeyboardShortcut::new(self.1, self.2))
    }
}

impl App {
    fn restyle(&mut self, edit: fn(&mut Look)) {
        self.session.look_mut().into_iter().for_each(edit);
    }

    /// One by one and in order, since a slow frame may bring several.
    pub(super) fn take_keys(&mut self, ctx: &egui::Context) {
        for event in ctx.input(|input| input.events.clone()) {
            let Event::Key {
                key,
                pressed: true,
                modifiers,
                ..
            } = event
            else {
                continue;
            };
            if ctx.egui_wants_keyboard_input() || self.dialog.is_some() || modifiers.alt {
                continue;
            }
            let pressed = match (modifiers.command, modifiers.shift, key) {
                (true, true, Key::Z) => (CTRL, Key::Y),
                (true, shift, _) => (if shift { CTRL_SHIFT } else { CTRL }, key),
                _ => (PLAIN, key),
            };
            all()
                .filter(|command| (command.1, command.2) == pressed)
                .for_each(|command| command.3(self));
            self.tools.tool = Tool::ALL
                .into_iter()
                .find(|tool| (PLAIN, tool.key()) == pressed)
                .unwrap_or(self.tools.tool);
        }
    }

    pub(super) fn menu_items(&mut self, ui: &mut Ui, commands: &[Command]) {
        for command in commands {
            let is_enabled = match (command.1, command.2) {
                (CTRL, Key::Z) => self.session.history.can_undo(),
                (CTRL, Key::Y) => self.session.history.can_redo(),
                (_, Key::Delete) => self.session.object.is_some(),
                _ => true,
            };
            if ui
                .add_enabled(
                    is_enabled,
                    Button::new(command.0).shortcut_text(command.keys(ui)),
                )
                .clicked()
            {
                command.3(self);
            }
        }
    }
}

/// Says whether it is still open.
pub(super) fn show_shortcuts(ctx: &egui::Context) -> bool {
    let dialog = egui::Modal::new(egui::Id::unique("shortcuts")).show(ctx, |ui| {
        ui.heading("Shortcuts");
        let tools = Tool::ALL.map(|tool| (format!("{tool:?} tool"), tool.key().name().to_owned()));
        let pointer = POINTER.map(|(name, input)| (name.to_owned(), input.to_owned()));
        let rows: Vec<_> = all()
            .map(|command| (command.0.to_owned(), command.keys(ui)))
            .chain(tools)
            .chain(pointer)
            .collect();
        let room = ctx.content_rect().size() - egui::vec2(40.0, 110.0);
        let height = if room.x > 620.0 {
            rows.len().div_ceil(2)
        } else {
            rows.len()
        };
        egui::ScrollArea::vertical()
            .max_height(room.y)
            .min_scrolled_height(room.y)
            .show(ui, |ui| {
                egui::Grid::new("shortcuts")
                    .striped(true)
                    .spacing([18.0, 3.0])
                    .show(ui, |ui| {
                        for row in 0..height {
                            rows[row..]
                                .iter()
                                .step_by(height)
                                .for_each(|(name, keys)| _ = (ui.label(name), ui.strong(keys)));
                            ui.end_row();
                        }
                    });
            });
        ui.button("Close").clicked()
    });
    !dialog.inner && !dialog.should_close()
}
