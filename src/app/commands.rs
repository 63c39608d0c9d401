//! What keys and menu items do. One table serves the keyboard, the menus and the list of shortcuts.

use eframe::egui::{self, Button, Event, Key, KeyboardShortcut, Modifiers, Ui};

use super::dialog::{Action, Dialog};
use super::legend::next_overlay;
use super::session::Session;
use super::state::{App, Leaving};
use super::tools::Tool;
use crate::skin::{Look, UvStorage};

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;
/// The list of shortcuts needs this many points for two columns.
const TWO_COLUMN_WIDTH: f32 = 620.0;

pub(super) struct Command {
    name: &'static str,
    shortcut: KeyboardShortcut,
    run: fn(&mut App),
}

pub(super) const OPEN: Command = Command::new("Open…", CTRL, Key::O, |app| app.ask(Action::Open));
pub(super) const FILE: &[Command] = &[
    Command::new("Save", CTRL, Key::S, App::save),
    Command::new("Save As…", CTRL_SHIFT, Key::S, |app| {
        app.ask(Action::Save);
    }),
    Command::new("Export…", CTRL, Key::E, |app| app.ask(Action::Export)),
    Command::new("Screenshot…", PLAIN, Key::F12, |app| {
        app.ask(Action::Screenshot);
    }),
    Command::new(
        "Start or Stop Recording…",
        CTRL,
        Key::R,
        App::toggle_recording,
    ),
    Command::new("Quit", CTRL, Key::Q, |app| app.leave(Leaving::Quit)),
];
pub(super) const EDIT: &[Command] = &[
    Command::new("Undo", CTRL, Key::Z, |app| app.change_world(Session::undo)),
    Command::new("Redo", CTRL, Key::Y, |app| app.change_world(Session::redo)),
    Command::new("Delete", PLAIN, Key::Delete, |app| {
        if !app.is_previewing() {
            app.change_world(Session::delete_selection);
        }
    }),
    Command::new("Play or Pause", PLAIN, Key::Space, |app| {
        app.session.playing ^= true;
    }),
    Command::new("Step", PLAIN, Key::Period, |app| app.session.single_step()),
    Command::new("Reset", PLAIN, Key::R, |app| {
        app.change_world(Session::reset);
    }),
];
pub(super) const MAKE: &[Command] = &[
    Command::new("Tetrahedralize…", CTRL, Key::T, App::open_meshing_window),
    Command::new("Bake UVs…", CTRL, Key::B, App::open_bake_window),
];
pub(super) const VIEW: &[Command] = &[
    Command::new("Frame Everything", PLAIN, Key::F, |app| {
        app.session.frame_all();
    }),
    Command::new("Next View", PLAIN, Key::V, |app| app.viewport.next_view()),
    Command::new("Wireframe", PLAIN, Key::W, |app| {
        app.viewport.wireframe ^= true;
    }),
    Command::new("Smooth Normals", PLAIN, Key::N, |app| {
        app.restyle(|look| look.smooth ^= true);
    }),
    Command::new("Per-Particle or Per-Wedge UVs", PLAIN, Key::U, |app| {
        app.restyle(toggle_uv_storage);
    }),
    Command::new("Before or After Rings", PLAIN, Key::A, |app| {
        app.restyle(|look| look.rings ^= true);
    }),
    Command::new("Next Heat Map", PLAIN, Key::H, |app| {
        app.restyle(next_overlay);
    }),
    Command::new("Panel", PLAIN, Key::F9, |app| app.shows_panel ^= true),
];
pub(super) const HELP: &[Command] = &[Command::new("Shortcuts", PLAIN, Key::F1, |app| {
    app.dialog = Some(Dialog::Shortcuts);
})];

/// What the list of shortcuts shows besides the commands and the tools.
const OTHER_INPUTS: [(&str, &str); 4] = [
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
    const fn new(name: &'static str, modifiers: Modifiers, key: Key, run: fn(&mut App)) -> Self {
        Self {
            name,
            shortcut: KeyboardShortcut::new(modifiers, key),
            run,
        }
    }

    /// The shortcut as this platform writes it.
    fn keys(&self, ui: &Ui) -> String {
        ui.ctx().format_shortcut(&self.shortcut)
    }
}

/// The shortcut that a key press stands for. Shift counts only together with Ctrl.
fn shortcut_of(key: Key, modifiers: Modifiers) -> KeyboardShortcut {
    if !modifiers.command {
        KeyboardShortcut::new(PLAIN, key)
    } else if !modifiers.shift {
        KeyboardShortcut::new(CTRL, key)
    } else if key == Key::Z {
        // Ctrl+Shift+Z is the other common shortcut for Redo.
        KeyboardShortcut::new(CTRL, Key::Y)
    } else {
        KeyboardShortcut::new(CTRL_SHIFT, key)
    }
}

fn toggle_uv_storage(look: &mut Look) {
    look.uv_storage = if look.uv_storage == UvStorage::PerWedge {
        UvStorage::PerParticle
    } else {
        UvStorage::PerWedge
    };
}

impl App {
    /// Changes the look of the selected body, if there is one.
    fn restyle(&mut self, edit: fn(&mut Look)) {
        if let Some(look) = self.session.look_mut() {
            edit(look);
        }
    }

    fn toggle_recording(&mut self) {
        if self.recorder.is_some() {
            self.stop_recording();
        } else {
            self.ask(Action::Record);
        }
    }

    /// Handles key presses one by one and in order, since a slow frame may bring several.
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
            let pressed = shortcut_of(key, modifiers);
            if let Some(command) = all().find(|command| command.shortcut == pressed) {
                (command.run)(self);
            }
            let is_pressed = |tool: &Tool| KeyboardShortcut::new(PLAIN, tool.key()) == pressed;
            if let Some(tool) = Tool::ALL.into_iter().find(is_pressed) {
                self.tools.tool = tool;
            }
        }
    }

    pub(super) fn menu_items(&mut self, ui: &mut Ui, commands: &[Command]) {
        for command in commands {
            let button = Button::new(command.name).shortcut_text(command.keys(ui));
            if ui.add_enabled(self.is_enabled(command), button).clicked() {
                (command.run)(self);
            }
        }
    }

    fn is_enabled(&self, command: &Command) -> bool {
        match (command.shortcut.modifiers, command.shortcut.logical_key) {
            (CTRL, Key::Z) => self.session.history.can_undo(),
            (CTRL, Key::Y) => self.session.history.can_redo(),
            (_, Key::Delete) => self.session.object.is_some(),
            _ => true,
        }
    }
}

/// One entry in the list of shortcuts.
struct Entry {
    name: String,
    keys: String,
}

/// Shows the list of shortcuts, and says whether it is still open.
pub(super) fn show_shortcuts(ctx: &egui::Context) -> bool {
    let dialog = egui::Modal::new(egui::Id::unique("shortcuts")).show(ctx, |ui| {
        ui.heading("Shortcuts");
        let entries = shortcut_entries(ui);
        let room = ctx.content_rect().size() - egui::vec2(40.0, 110.0);
        let columns = if room.x > TWO_COLUMN_WIDTH { 2 } else { 1 };
        egui::ScrollArea::vertical()
            .max_height(room.y)
            .min_scrolled_height(room.y)
            .show(ui, |ui| shortcut_grid(ui, &entries, columns));
        ui.button("Close").clicked()
    });
    !dialog.inner && !dialog.should_close()
}

fn shortcut_entries(ui: &Ui) -> Vec<Entry> {
    let commands = all().map(|command| Entry {
        name: command.name.to_owned(),
        keys: command.keys(ui),
    });
    let tools = Tool::ALL.map(|tool| Entry {
        name: format!("{tool:?} tool"),
        keys: tool.key().name().to_owned(),
    });
    let others = OTHER_INPUTS.map(|(name, keys)| Entry {
        name: name.to_owned(),
        keys: keys.to_owned(),
    });
    commands.chain(tools).chain(others).collect()
}

/// The entries run down the first column, and then down the next.
fn shortcut_grid(ui: &mut Ui, entries: &[Entry], columns: usize) {
    let rows = entries.len().div_ceil(columns);
    egui::Grid::new("shortcuts")
        .striped(true)
        .spacing([18.0, 3.0])
        .show(ui, |ui| {
            for row in 0..rows {
                for entry in entries[row..].iter().step_by(rows) {
                    ui.label(&entry.name);
                    ui.strong(&entry.keys);
                }
                ui.end_row();
            }
        });
}
