//! The list of all that is in the scene.

use eframe::egui::{self, Button, Ui};

use super::commands;
use super::inspector::{Inspector, schema, set_keys};
use super::session::Session;
use super::state::App;
use crate::scene::setup::{EntryId, Keys, Kind};

/// In points.
const INDENT: f32 = 14.0;
const ROW_HEIGHT: f32 = 18.0;
const TICK_WIDTH: f32 = 34.0;
const KIND_SIZE: f32 = 10.0;

impl App {
    pub(super) fn outliner(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.horizontal(|ui| {
            for kind in Kind::SETTINGS {
                let id = self.session.setup().settings(kind);
                if ui
                    .selectable_label(self.session.selection == Some(id), format!("{kind:?}"))
                    .clicked()
                {
                    self.idle_session().selection = Some(id);
                }
            }
        });
        ui.separator();
        let entries = self.session.setup().in_order();
        let rows: Vec<_> = entries
            .iter()
            .filter(|(_, entry)| !Kind::SETTINGS.contains(&entry.kind))
            .map(|&(id, _)| id)
            .collect();
        let list = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(ROW_HEIGHT);
        list.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
            if rows.is_empty() {
                ui.weak("Nothing yet. The Add menu has bodies.");
            }
            for &id in &rows[shown] {
                ui.push_id(id, |ui| ui.horizontal(|ui| self.outliner_row(ui, id)));
            }
        });
    }

    fn outliner_row(&mut self, ui: &mut Ui, id: EntryId) -> Option<()> {
        let entry = self.session.setup().get(id)?;
        let kind = entry.kind;
        let is_visible = entry.keys.is_visible();
        ui.add_space(if entry.parent.is_some() { INDENT } else { 0.0 });
        let label = self.session.label(id);
        let size = egui::vec2(ui.available_width() - TICK_WIDTH, ROW_HEIGHT);
        let button = Button::selectable(self.session.selection == Some(id), &label)
            .right_text(egui::RichText::new(kind.name()).size(KIND_SIZE));
        let row = ui.add(button.truncate().min_size(size));
        if row.clicked() || row.secondary_clicked() {
            self.idle_session().selection = Some(id);
        }
        if row.double_clicked() && kind != Kind::Layer {
            Inspector::start_renaming(ui.ctx());
        }
        row.context_menu(|ui| self.menu_items(ui, commands::SELECTION));
        if can_be_hidden(kind) {
            let tick = ui.add(egui::Checkbox::without_text(&mut is_visible.clone()));
            tick.widget_info(|| {
                egui::WidgetInfo::selected(
                    egui::Role::CheckBox,
                    true,
                    is_visible,
                    format!("Show {label}"),
                )
            });
            if tick.on_hover_text("Shows or hides it").clicked() {
                toggle_visible(self.idle_session(), id);
            }
        }
        Some(())
    }
}

fn can_be_hidden(kind: Kind) -> bool {
    schema::keys_of(kind).any(|key| key.name == "visible")
}

pub(super) fn toggle_visible(session: &mut Session, id: EntryId) -> Option<()> {
    let entry = session.setup().get(id)?;
    if !can_be_hidden(entry.kind) {
        return None;
    }
    let is_visible = entry.keys.is_visible();
    let name = format!(
        "{} {}",
        if is_visible { "Hide" } else { "Show" },
        session.label(id)
    );
    session.end_step();
    set_keys(
        session,
        &name,
        id,
        Keys::default().with("visible", !is_visible),
    );
    Some(())
}
