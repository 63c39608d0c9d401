//! The inspector's sections and rows.

use eframe::egui::{self, Align, Layout, Ui, vec2};

use super::controls::{Field, Request};
use super::editing::set_key;
use super::extras::offer_look;
use super::schema::{self, Bodies, Control, Key, Presets, Section};
use super::text_box::text_box_id;
use super::values::values_of;
use crate::app::dialog::Action;
use crate::app::session::Session;
use crate::app::state::App;
use crate::scene::setup::{EntryId, Keys, Kind};
use crate::scene::{look_names, takes_sides};
use crate::sim::Material;
use crate::skin::Interior;

/// In points: those of the side panel, of a row's label, and of its button for going back to the default.
pub(in crate::app) const WIDTH: f32 = 320.0;
pub(super) const LABEL_WIDTH: f32 = 104.0;
const RESET_WIDTH: f32 = 24.0;

#[derive(Default)]
pub(in crate::app) struct Inspector {
    /// The table that it showed last. What was being typed there is for that one.
    shown: Option<EntryId>,
    /// How deep in a noise field its picture is, from 0 to 1.
    pub(super) slice_depth: f64,
    pub(super) slice: Option<egui::TextureHandle>,
}

impl Inspector {
    /// Gives the keyboard to the box for the selection's name.
    pub fn start_renaming(ctx: &egui::Context) {
        ctx.memory_mut(|memory| memory.request_focus(text_box_id("name")));
    }
}

/// The table that is being shown.
struct Subject {
    id: EntryId,
    kind: Kind,
    keys: Keys,
    values: Keys,
}

impl App {
    pub(in crate::app) fn show_inspector(&mut self, ui: &mut Ui) {
        let setup = self.session.setup();
        let selected = self
            .session
            .selection
            .unwrap_or(setup.settings(Kind::World));
        // A box that has just lost the keyboard gives its value in this frame, so its table is shown once more.
        let last = self.inspector.shown.replace(selected);
        let id = last
            .filter(|&last| setup.get(last).is_some())
            .unwrap_or(selected);
        if id != selected {
            ui.ctx().request_repaint();
        }
        let Some(entry) = setup.get(id) else { return };
        let subject = Subject {
            id,
            kind: entry.kind,
            keys: entry.keys.clone(),
            values: values_of(&self.session, id),
        };
        ui.add_space(4.0);
        ui.strong(format!("{:?}", subject.kind));
        let area = egui::ScrollArea::vertical()
            .id_salt(subject.kind)
            .auto_shrink(false);
        area.show(ui, |ui| {
            for (name, section) in schema::sections_of(subject.kind) {
                self.section(ui, &subject, name, section);
            }
            self.figures(ui, id);
        });
    }

    fn section(&mut self, ui: &mut Ui, subject: &Subject, name: &str, section: &'static Section) {
        let is_shown =
            |key: &&Key| subject.keys.has(&key.name) || applies(key, subject, &self.session);
        let keys: Vec<_> = section.keys.iter().filter(is_shown).collect();
        if keys.is_empty() {
            return;
        }
        let mut rows = |ui: &mut Ui| {
            for &key in &keys {
                ui.push_id((subject.id, &key.name), |ui| self.key_row(ui, subject, key));
                if subject.kind == Kind::Body && key.presets == Some(Presets::Material) {
                    ui.horizontal(|ui| offer_look(ui, &mut self.session, subject.id));
                }
            }
            self.extras(ui, name);
        };
        match &section.title {
            None => rows(ui),
            Some(title) => {
                ui.separator();
                let header =
                    egui::CollapsingHeader::new(egui::RichText::new(title).strong()).id_salt(name);
                header.default_open(section.open).show_unindented(ui, rows);
            }
        }
    }

    fn key_row(&mut self, ui: &mut Ui, subject: &Subject, key: &'static Key) {
        let session = &mut self.session;
        let is_given = subject.keys.has(&key.name);
        let is_unset_choice = !is_given && key.unset.is_some() && key.control == Control::Choice;
        let mut field = Field {
            key,
            value: subject.values.get(&key.name).filter(|_| !is_unset_choice),
            is_given,
            options: options_of(key, session),
            label: egui::Id::NULL,
        };
        let can_reset =
            is_given && !key.required && key.name != "name" && subject.kind != Kind::Camera;
        let row = ui.horizontal_top(|ui| {
            field.label = label_cell(ui, &key.title()).on_hover_text(&key.tip).id;
            let size = vec2(
                ui.available_width() - RESET_WIDTH,
                ui.spacing().interact_size.y,
            );
            let control =
                ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Min), |ui| {
                    ui.set_min_width(size.x);
                    field.show(ui)
                });
            if can_reset && reset_button(ui, key) {
                Some(Request::Unset)
            } else {
                control.inner
            }
        });
        let mut request = row.inner;
        if key.control == Control::Track {
            request =
                request.or(field.track(ui, &subject.keys, session.playhead(), session.time_step()));
        }
        match request {
            Some(Request::Set(value)) => set_key(session, subject.id, key, Some(value)),
            Some(Request::Unset) => set_key(session, subject.id, key, None),
            Some(Request::Browse) => self.ask(Action::SetKey(subject.id, key)),
            None => {}
        }
    }
}

/// Says whether it was clicked.
fn reset_button(ui: &mut Ui, key: &Key) -> bool {
    let button = ui.add(egui::Button::new("×").frame(false).small());
    button.widget_info(|| {
        let name = format!("Reset {}", key.label);
        egui::WidgetInfo::labeled(egui::Role::Button, true, name)
    });
    let meaning = key.unset.as_deref().unwrap_or("its default");
    button.on_hover_text(format!("Back to {meaning}")).clicked()
}

/// A label of a fixed width, so that the controls line up.
pub(super) fn label_cell(ui: &mut Ui, text: &str) -> egui::Response {
    let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
    let cell = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(LABEL_WIDTH);
        ui.add(egui::Label::new(text).wrap())
    });
    cell.inner
}

fn applies(key: &Key, subject: &Subject, session: &Session) -> bool {
    let mesh = subject.keys.text("mesh").unwrap_or_default();
    let is_from_model = session.origin().is_some_and(|origin| origin.is_model);
    let suits_body = match key.bodies {
        Some(Bodies::Rigged) => !clips_of(session).is_empty(),
        Some(Bodies::Model) => is_from_model || subject.keys.has("skin"),
        Some(Bodies::Meshed) => is_from_model || takes_sides(mesh),
        _ => true,
    };
    suits_body && key.applies(&subject.keys)
}

fn clips_of(session: &Session) -> Vec<&str> {
    let body = session
        .body_id()
        .and_then(|id| session.stage.start().get(id));
    body.and_then(|body| body.rig())
        .map_or(Vec::new(), |rig| rig.clips().collect())
}

fn options_of(key: &Key, session: &Session) -> Vec<String> {
    let names = match key.presets {
        None => return key.options.clone(),
        Some(Presets::Material) => Material::PRESETS.map(|(name, _)| name).to_vec(),
        Some(Presets::Look) => look_names().collect(),
        Some(Presets::Interior) => Interior::presets().map(|(name, _)| name).to_vec(),
        Some(Presets::Clip) => clips_of(session),
    };
    names.into_iter().map(str::to_owned).collect()
}
