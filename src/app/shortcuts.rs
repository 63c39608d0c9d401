//! The list of all the shortcuts.

use eframe::egui::{self, Ui};

use super::commands::all;
use super::tools::Tool;

/// The list of shortcuts needs this many points for two columns.
const TWO_COLUMN_WIDTH: f32 = 700.0;

/// What the list of shortcuts shows besides the commands and the tools.
const OTHER_INPUTS: [(&str, &str); 4] = [
    ("Orbit", "Right-drag, Alt+drag"),
    ("Pan", "Middle-drag, Shift+right-drag"),
    ("Zoom", "Wheel"),
    ("Size of the text", "Ctrl+Plus, Minus"),
];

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
