//! The text box for a name, a list of names, or any value as it is written in a file.

use eframe::egui::{self, TextEdit, Ui};
use toml::Value;

use super::controls::{Field, Request};
use super::schema::Control;

/// In bytes. A value that is longer gets no box.
const MAX_RAW_LENGTH: usize = 400;
/// In points: the box's own margins, which are outside the width that it is given.
const MARGINS: f32 = 8.0;

impl Field<'_> {
    /// The text is kept aside while it is being typed, and is read once that is over.
    pub(super) fn text(&self, ui: &mut Ui) -> Option<Request> {
        let before = self
            .value
            .map_or(String::new(), |value| spelled(value, self.key.control));
        if let Some(list) = self.value.and_then(Value::as_array)
            && before.len() > MAX_RAW_LENGTH
        {
            ui.weak(format!("a list of {}", list.len()));
            return None;
        }
        let id = text_box_id(&self.key.name);
        let mut text = ui.data(|data| data.get_temp(id)).unwrap_or(before.clone());
        let hint = if self.key.name == "name" {
            "unnamed"
        } else {
            ""
        };
        let edit = TextEdit::singleline(&mut text)
            .id(id)
            .hint_text(hint)
            .desired_width(ui.available_width() - MARGINS);
        let edit = ui.add(edit).labelled_by(self.label);
        if edit.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, text));
            return None;
        }
        ui.data_mut(|data| data.remove::<String>(id));
        let is_given_up = ui.input(|input| input.key_pressed(egui::Key::Escape));
        (edit.lost_focus() && text != before && !is_given_up)
            .then(|| read(text.trim(), self.key.control))
    }
}

pub(super) fn text_box_id(key: &str) -> egui::Id {
    egui::Id::unique(("inspector text", key))
}

fn spelled(value: &Value, control: Control) -> String {
    match (value, control) {
        (Value::String(text), _) => text.clone(),
        (Value::Array(names), Control::Names) => names
            .iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(", "),
        _ => value.to_string(),
    }
}

fn read(text: &str, control: Control) -> Request {
    match control {
        _ if text.is_empty() => Request::Unset,
        Control::Names => Request::Set(text.split(',').map(str::trim).collect::<Vec<_>>().into()),
        Control::Raw => Request::Set(text.parse().unwrap_or_else(|_| text.into())),
        _ => Request::Set(text.into()),
    }
}
