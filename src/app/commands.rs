//! What keys and menu items do. One table serves the keyboard, the menus and the list of shortcuts.

use eframe::egui::{self, Button, Event, Key, KeyboardShortcut, Modifiers, Ui};
use glam::DVec3;

use super::axes::look_from;
use super::dialog::{Action, Dialog};
use super::inspector::{Inspector, set_keys, values_of};
use super::legend::next_overlay;
use super::opening;
use super::outliner::toggle_visible;
use super::state::{App, Leaving};
use super::tools::Tool;
use crate::scene::setup::{Channel, Entry, Keys, Kind, Track};

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

pub(super) struct Command {
    pub name: &'static str,
    shortcut: KeyboardShortcut,
    run: fn(&mut App, &egui::Context),
}

pub(super) const OPEN: &[Command] = &[
    Command::new("New", CTRL, Key::N, |app, _| app.new_scene()),
    Command::new("Open…", CTRL, Key::O, |app, _| app.ask(Action::Open)),
];
pub(super) const SAVE: &[Command] = &[
    Command::new("Save", CTRL, Key::S, |app, _| app.save()),
    Command::new("Save As…", CTRL_SHIFT, Key::S, |app, _| {
        app.ask(Action::Save);
    }),
    Command::new(
        "Save This Frame as a New Start…",
        CTRL_SHIFT,
        Key::N,
        |app, _| app.ask(Action::SaveState),
    ),
];
pub(super) const EXPORT: &[Command] = &[
    Command::new("Export This Frame…", CTRL, Key::E, |app, _| {
        app.ask(Action::Export);
    }),
    Command::new("Record a Shot…", CTRL, Key::R, |app, _| app.plan_shot()),
    Command::new("Screenshot…", PLAIN, Key::F12, |app, _| {
        app.ask(Action::Screenshot);
    }),
];
pub(super) const QUIT: &[Command] = &[Command::new("Quit", CTRL, Key::Q, |app, _| {
    app.leave(Leaving::Quit);
})];
pub(super) const HISTORY: &[Command] = &[
    Command::new("Undo", CTRL, Key::Z, |app, _| app.undo()),
    Command::new("Redo", CTRL, Key::Y, |app, _| app.redo()),
];
pub(super) const SELECTION: &[Command] = &[
    Command::new("Rename", PLAIN, Key::F2, |_, ctx| {
        Inspector::start_renaming(ctx);
    }),
    Command::new("Duplicate", CTRL, Key::D, |app, _| {
        app.idle_session().duplicate_selection();
    }),
    Command::new("Hide or Show", CTRL, Key::H, |app, _| {
        if let Some(entry) = app.session.selection {
            toggle_visible(app.idle_session(), entry);
        }
    }),
    Command::new("Delete", PLAIN, Key::Delete, |app, _| {
        app.idle_session().delete_selection();
    }),
    Command::new("Add a Key", PLAIN, Key::I, |app, _| _ = app.add_keyframe()),
    Command::new("Select Nothing", PLAIN, Key::Escape, |app, _| {
        app.session.selection = None;
    }),
];
pub(super) const PLAY: &[Command] = &[
    Command::new("Play or Pause", PLAIN, Key::Space, |app, _| {
        app.session.playing ^= true;
    }),
    Command::new("Step", PLAIN, Key::Period, |app, _| app.step_by(1)),
    Command::new("Step Back", PLAIN, Key::Comma, |app, _| app.step_by(-1)),
    Command::new("Rewind", PLAIN, Key::R, |app, _| {
        app.idle_session().rewind();
    }),
];
pub(super) const MAKE: &[Command] = &[
    Command::new("Tetrahedralize…", CTRL, Key::T, |app, _| {
        app.open_meshing_window();
    }),
    Command::new("Bake UVs…", CTRL, Key::B, |app, _| app.open_bake_window()),
];
pub(super) const CAMERA: &[Command] = &[
    Command::new("Frame the Selection", PLAIN, Key::F, |app, _| {
        app.session.frame_selection();
    }),
    Command::new("Frame Everything", PLAIN, Key::Home, |app, _| {
        app.session.frame_all();
    }),
    Command::new("Front", PLAIN, Key::Num1, |app, _| {
        look_from(&mut app.session.camera, DVec3::Z);
    }),
    Command::new("Side", PLAIN, Key::Num3, |app, _| {
        look_from(&mut app.session.camera, DVec3::X);
    }),
    Command::new("Top", PLAIN, Key::Num7, |app, _| {
        look_from(&mut app.session.camera, DVec3::Y);
    }),
];
pub(super) const VIEW: &[Command] = &[
    Command::new("Next View", PLAIN, Key::V, |app, _| {
        app.viewport.next_view();
    }),
    Command::new("Wireframe", PLAIN, Key::W, |app, _| {
        app.viewport.wireframe ^= true;
    }),
    Command::new("Show or Hide Pins", PLAIN, Key::D, |app, _| {
        app.viewport.shows_pins ^= true;
    }),
    Command::new("Panel", PLAIN, Key::F9, |app, _| app.shows_panel ^= true),
];
/// These set keys of the selected body.
pub(super) const LOOK: &[Command] = &[
    Command::new("Smooth Normals", PLAIN, Key::N, |app, _| {
        _ = app.toggle_look("smooth");
    }),
    Command::new("Per-Particle or Per-Wedge UVs", PLAIN, Key::U, |app, _| {
        _ = app.toggle_look("uv_storage");
    }),
    Command::new("Before or After Rings", PLAIN, Key::A, |app, _| {
        _ = app.toggle_look("show_rings");
    }),
    Command::new("Next Heat Map", PLAIN, Key::H, |app, _| {
        _ = app.show_next_heat_map();
    }),
];
pub(super) const HELP: &[Command] = &[
    Command::new("Shortcuts", PLAIN, Key::F1, |app, _| {
        app.dialog = Some(Dialog::Shortcuts);
    }),
    Command::new("Messages", PLAIN, Key::F4, |app, _| {
        app.dialog = Some(Dialog::Messages);
    }),
];

pub(super) fn all() -> impl Iterator<Item = &'static Command> {
    [
        OPEN, SAVE, EXPORT, QUIT, HISTORY, SELECTION, PLAY, MAKE, CAMERA, VIEW, LOOK, HELP,
    ]
    .into_iter()
    .flatten()
}

impl Command {
    const fn new(
        name: &'static str,
        modifiers: Modifiers,
        key: Key,
        run: fn(&mut App, &egui::Context),
    ) -> Self {
        Self {
            name,
            shortcut: KeyboardShortcut::new(modifiers, key),
            run,
        }
    }

    /// The shortcut as this platform writes it.
    pub fn keys(&self, ui: &Ui) -> String {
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

impl App {
    fn new_scene(&mut self) {
        if let Some(session) = self.report(opening::empty()) {
            self.leave(Leaving::For(Box::new(session.into())));
        }
    }

    fn undo(&mut self) {
        if let Some(name) = self.idle_session().undo() {
            self.messages.tell(format!("Undone: {name}"));
        }
    }

    fn redo(&mut self) {
        if let Some(name) = self.idle_session().redo() {
            self.messages.tell(format!("Redone: {name}"));
        }
    }

    fn step_by(&mut self, frames: i64) {
        let session = self.idle_session();
        session.pause_at(session.playhead().saturating_add_signed(frames));
    }

    /// Gives the selection a keyframe at the playhead, where it now is.
    fn add_keyframe(&mut self) -> Option<()> {
        let session = self.idle_session();
        let id = session
            .selection
            .filter(|&id| session.setup().get(id).is_some_and(takes_keyframes))?;
        let now = session.playhead();
        let offset = Channel::Moving.offset_at(session.keys(id)?, now, session.time_step());
        session.end_step();
        session.edit_keys(&format!("Add a key to {}", session.label(id)), id, |keys| {
            let mut track = Track::of(keys, Channel::Moving);
            track.set(now as f64, offset);
            track.write(keys, Channel::Moving);
        });
        Some(())
    }

    /// Gives a key of the selected body the other of its two values.
    fn toggle_look(&mut self, key: &str) -> Option<()> {
        let session = self.idle_session();
        let body = session.body_entry()?;
        let values = values_of(session, body);
        let other = match values.text(key) {
            Some("per-wedge") => Keys::default().with(key, "per-particle"),
            Some(_) => Keys::default().with(key, "per-wedge"),
            None => Keys::default().with(key, !values.flag(key)?),
        };
        session.end_step();
        set_keys(
            session,
            &format!("Change the look of {}", session.label(body)),
            body,
            other,
        );
        Some(())
    }

    fn show_next_heat_map(&mut self) -> Option<()> {
        let session = self.idle_session();
        let body = session.body_entry()?;
        let next = next_overlay(session.skin()?.look.overlay);
        session.end_step();
        session.edit_keys(
            &format!("Set heat map of {}", session.label(body)),
            body,
            |keys| match next {
                Some(word) => keys.set("overlay", word),
                None => keys.remove("overlay"),
            },
        );
        Some(())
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
            if ctx.egui_wants_keyboard_input()
                || self.dialog.is_some()
                || egui::Popup::is_any_open(ctx)
                || modifiers.alt
            {
                continue;
            }
            let pressed = shortcut_of(key, modifiers);
            if let Some(command) = all().find(|command| command.shortcut == pressed) {
                (command.run)(self, ctx);
            }
            let is_pressed = |tool: &Tool| KeyboardShortcut::new(PLAIN, tool.key()) == pressed;
            if let Some(tool) = Tool::ALL.into_iter().find(is_pressed) {
                self.tools.tool = tool;
            }
        }
    }

    pub(super) fn menu_items(&mut self, ui: &mut Ui, commands: &[Command]) {
        for command in commands {
            let step = match command.name {
                "Undo" => self.session.undo_name(),
                "Redo" => self.session.redo_name(),
                _ => None,
            };
            let text = step.map_or(command.name.to_owned(), |step| {
                format!("{}: {step}", command.name)
            });
            let is_enabled = step.is_some() || self.is_enabled(command);
            let button = Button::new(text).shortcut_text(command.keys(ui));
            if ui.add_enabled(is_enabled, button).clicked() {
                (command.run)(self, ui.ctx());
            }
        }
    }

    /// Undo and Redo are enabled by having a step.
    fn is_enabled(&self, command: &Command) -> bool {
        let is_among =
            |commands: &[Command]| commands.iter().any(|other| other.name == command.name);
        let selected = self
            .session
            .selection
            .and_then(|id| self.session.setup().get(id));
        match command.name {
            "Add a Key" => selected.is_some_and(takes_keyframes),
            _ if is_among(SELECTION) => self.session.has_object_selected(),
            _ => !is_among(HISTORY),
        }
    }
}

fn takes_keyframes(entry: &Entry) -> bool {
    matches!(entry.kind, Kind::Collider | Kind::Pin | Kind::Grab)
}
