//! The control for each kind of value.

use std::path::Path;

use eframe::egui::{self, DragValue, Slider, SliderClamping, TextEdit, Ui};
use glam::DVec3;
use toml::Value;

use super::schema::{Control, Key};
use crate::app::widgets::color_value;
use crate::scene::linear_color;
use crate::scene::setup::{Channel, Keys, Track, number, point};

/// In points.
const HEIGHT: f32 = 18.0;
const GAP: f32 = 3.0;
const NUMBER_WIDTH: f32 = 54.0;
/// Longer lists scroll, or are cut short.
const MAX_ROWS: usize = 8;
const MAX_RAW_LENGTH: usize = 400;

/// What the user has asked of a key.
pub(super) enum Request {
    Set(Value),
    Unset,
    Browse,
}

pub(super) struct Field<'a> {
    pub key: &'a Key,
    /// What it comes to.
    pub value: Option<&'a Value>,
    pub is_given: bool,
    /// The words that it may be.
    pub options: Vec<String>,
    /// That of its row, by which a screen reader knows it.
    pub label: egui::Id,
}

impl Field<'_> {
    pub fn show(&self, ui: &mut Ui) -> Option<Request> {
        ui.spacing_mut().item_spacing.x = GAP;
        ui.spacing_mut().button_padding.x = 3.0;
        let Key { control, unset, .. } = self.key;
        if let Some(meaning) = unset
            .as_ref()
            .filter(|_| *control != Control::Choice && !self.is_given)
        {
            let is_ticked = ui
                .checkbox(&mut false, egui::RichText::new(meaning).weak())
                .labelled_by(self.label)
                .clicked();
            return self.value.cloned().filter(|_| is_ticked).map(Request::Set);
        }
        match control {
            Control::Flag => self.flag(ui),
            Control::Number => self.slider(ui),
            Control::Whole | Control::Bits => self.whole(ui),
            Control::Vector | Control::Points => self.points(ui, self.value?).map(Request::Set),
            Control::Ground => self.ground(ui),
            Control::Color => self.color(ui),
            Control::Choice => self.choice(ui),
            Control::File => self.file(ui),
            Control::Text | Control::Names | Control::Raw => self.text(ui),
            Control::Track => None,
        }
    }

    fn flag(&self, ui: &mut Ui) -> Option<Request> {
        let mut is_on = self.value?.as_bool()?;
        let checkbox = ui
            .add(egui::Checkbox::without_text(&mut is_on))
            .labelled_by(self.label);
        checkbox.changed().then(|| Request::Set(is_on.into()))
    }

    fn slider(&self, ui: &mut Ui) -> Option<Request> {
        let factor = self.key.factor();
        let before = factor * self.value?.clone().try_into::<f64>().ok()?;
        let [least, most] = self.key.range?.map(|end| end * factor);
        let mut shown = before;
        ui.spacing_mut().slider_width = ui.available_width() - NUMBER_WIDTH - GAP;
        let slider = Slider::new(&mut shown, least..=most).logarithmic(self.key.log);
        ui.add(slider.clamping(SliderClamping::Never).show_value(false))
            .labelled_by(self.label);
        let speed = if self.key.log {
            before.clamp(least, most) / 100.0
        } else {
            (most - least) / 300.0
        };
        // A drag stops at the slider's ends, but a number that is typed may be anything.
        let dragged = self.number_box(ui, &mut shown, speed, NUMBER_WIDTH);
        if dragged.dragged() {
            shown = shown.clamp(least.min(before), most.max(before));
        }
        (shown != before).then(|| {
            Request::Set(if self.key.whole {
                (shown.round() as i64).into()
            } else {
                number(shown / factor)
            })
        })
    }

    fn number_box(&self, ui: &mut Ui, value: &mut f64, speed: f64, width: f32) -> egui::Response {
        let drag = DragValue::new(value)
            .speed(speed)
            .custom_formatter(|value, _| short(value))
            // The 0 that "0.04" begins with is not meant.
            .update_while_editing(false);
        ui.add_sized([width, HEIGHT], drag).labelled_by(self.label)
    }

    fn whole(&self, ui: &mut Ui) -> Option<Request> {
        let before = self.value?.as_integer()?;
        let mut value = before;
        let drag = DragValue::new(&mut value)
            .speed(0.3)
            .update_while_editing(false)
            .clamp_existing_to_range(false);
        let drag = match self.key.control {
            Control::Bits => drag
                .range(0..=u32::MAX)
                .prefix("0x")
                .hexadecimal(1, false, true),
            _ => drag.range(self.key.least..=i64::MAX),
        };
        ui.add_sized([NUMBER_WIDTH, HEIGHT], drag)
            .labelled_by(self.label);
        (value != before).then(|| Request::Set(value.into()))
    }

    /// Three boxes that share the width that is left, less some for what follows them.
    fn vector(&self, ui: &mut Ui, before: DVec3, reserved: f32) -> Option<DVec3> {
        let factor = self.key.factor();
        let width = (ui.available_width() - reserved - 2.0 * GAP) / 3.0;
        let speed = match self.key.unit.as_deref() {
            Some("mm" | "°" | "°/s") => 0.5,
            _ => 0.01,
        };
        let mut after = before;
        for axis in 0..3 {
            let mut shown = before[axis] * factor;
            self.number_box(ui, &mut shown, speed, width);
            if shown != before[axis] * factor {
                after[axis] = shown / factor;
            }
        }
        (after != before).then_some(after)
    }

    /// A row for each point in a value, however deeply they are listed.
    fn points(&self, ui: &mut Ui, value: &Value) -> Option<Value> {
        let for_all = value.clone().try_into().map(DVec3::splat);
        if let Ok(before) = value.clone().try_into::<DVec3>().or(for_all) {
            return self.vector(ui, before, 0.0).map(point);
        }
        let mut list = value.as_array()?.clone();
        let mut is_changed = false;
        ui.vertical(|ui| {
            for item in list.iter_mut().take(MAX_ROWS / 2) {
                if let Some(changed) = ui.horizontal(|ui| self.points(ui, item)).inner {
                    *item = changed;
                    is_changed = true;
                }
            }
            if list.len() > MAX_ROWS / 2 {
                ui.weak(format!("and {} more", list.len() - MAX_ROWS / 2));
            }
        });
        is_changed.then_some(Value::Array(list))
    }

    fn ground(&self, ui: &mut Ui) -> Option<Request> {
        let before = match self.value? {
            Value::Boolean(is_there) => is_there.then_some(0.0),
            height => height.clone().try_into::<f64>().ok(),
        };
        let mut is_there = before.is_some();
        ui.add(egui::Checkbox::without_text(&mut is_there))
            .labelled_by(self.label);
        let shown = before.unwrap_or(0.0) * self.key.factor();
        let mut height = shown;
        if is_there {
            self.number_box(ui, &mut height, 0.5, NUMBER_WIDTH);
        }
        let value = if is_there {
            number(height / self.key.factor())
        } else {
            false.into()
        };
        (is_there != before.is_some() || height != shown).then_some(Request::Set(value))
    }

    fn color(&self, ui: &mut Ui) -> Option<Request> {
        let mut color = linear_color(self.value?)?;
        let button = ui.color_edit_button_rgb(&mut color).labelled_by(self.label);
        button.changed().then(|| Request::Set(color_value(color)))
    }

    fn choice(&self, ui: &mut Ui) -> Option<Request> {
        let unset = self.key.unset.as_deref();
        let present = self.value.and_then(Value::as_str);
        let mut request = None;
        let list = egui::ComboBox::from_id_salt(&self.key.name)
            .width(ui.available_width())
            .height(300.0);
        let list = list
            .selected_text(present.or(unset).unwrap_or_default())
            .show_ui(ui, |ui| {
                if unset.is_some_and(|meaning| {
                    ui.selectable_label(present.is_none(), meaning).clicked()
                }) {
                    request = Some(Request::Unset);
                }
                for option in &self.options {
                    if ui
                        .selectable_label(present == Some(option), option)
                        .clicked()
                    {
                        request = Some(Request::Set(option.as_str().into()));
                    }
                }
            });
        list.response.labelled_by(self.label);
        request
    }

    fn file(&self, ui: &mut Ui) -> Option<Request> {
        let path = self.value.and_then(Value::as_str).unwrap_or_default();
        let name = Path::new(path)
            .file_name()
            .map_or("Choose…".into(), |name| name.to_string_lossy());
        let button = egui::Button::new(name)
            .truncate()
            .min_size(egui::vec2(ui.available_width(), HEIGHT));
        let button = ui
            .add(button)
            .labelled_by(self.label)
            .on_hover_text(if path.is_empty() { &self.key.tip } else { path });
        if self.options.is_empty() {
            return button.clicked().then_some(Request::Browse);
        }
        let menu = egui::Popup::menu(&button).show(|ui| {
            let chosen = self
                .options
                .iter()
                .find(|&option| ui.button(option).clicked());
            let chosen = chosen.map(|option| Request::Set(option.as_str().into()));
            ui.button("A file…")
                .clicked()
                .then_some(Request::Browse)
                .or(chosen)
        });
        menu?.inner
    }

    /// The text is kept aside while it is being typed, and is read once that is over.
    fn text(&self, ui: &mut Ui) -> Option<Request> {
        let before = self
            .value
            .map_or(String::new(), |value| spelled(value, self.key.control));
        if before.len() > MAX_RAW_LENGTH {
            ui.weak(format!("a list of {}", self.value?.as_array()?.len()));
            return None;
        }
        let id = text_box_id(&self.key.name);
        let mut text = ui.data(|data| data.get_temp(id)).unwrap_or(before.clone());
        let edit = ui.add(
            TextEdit::singleline(&mut text)
                .id(id)
                .hint_text(if self.key.name == "name" {
                    "unnamed"
                } else {
                    ""
                })
                .desired_width(ui.available_width() - 8.0),
        );
        let edit = edit.labelled_by(self.label);
        if edit.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, text));
            return None;
        }
        ui.data_mut(|data| data.remove::<String>(id));
        let is_given_up = ui.input(|input| input.key_pressed(egui::Key::Escape));
        (edit.lost_focus() && text != before && !is_given_up)
            .then(|| read(text.trim(), self.key.control))
    }

    /// A row for each keyframe, and a button that adds one at the playhead.
    pub fn track(
        &self,
        ui: &mut Ui,
        keys: &Keys,
        playhead: u64,
        time_step: f64,
    ) -> Option<Request> {
        let channel = Channel::BOTH
            .into_iter()
            .find(|channel| channel.key() == self.key.name)?;
        let before = Track::of(keys, channel);
        let mut track = before.clone();
        let has_key = track.frames().any(|frame| frame == playhead as f64);
        let add = egui::Button::new(format!("Add a key at frame {playhead}"));
        if ui
            .add_enabled(!has_key, add)
            .on_hover_text(&self.key.tip)
            .clicked()
        {
            track.set(
                playhead as f64,
                channel.offset_at(keys, playhead, time_step),
            );
        }
        let count = before.keyframes.len();
        let list = egui::ScrollArea::vertical()
            .id_salt(&self.key.name)
            .max_height(MAX_ROWS as f32 * (HEIGHT + 5.0));
        list.show_rows(ui, HEIGHT, count, |ui, rows| {
            for index in rows {
                ui.horizontal(|ui| self.keyframe(ui, &before, index, &mut track));
            }
        });
        let mut changed = Keys::default();
        track.write(&mut changed, channel);
        (track != before).then(|| {
            changed
                .get(channel.key())
                .cloned()
                .map_or(Request::Unset, Request::Set)
        })
    }

    fn keyframe(&self, ui: &mut Ui, before: &Track, index: usize, track: &mut Track) {
        const REMOVE_WIDTH: f32 = 24.0;
        ui.spacing_mut().item_spacing.x = GAP;
        ui.spacing_mut().button_padding.x = 3.0;
        let keyframe = before.keyframes[index];
        let mut frame = keyframe.frame;
        ui.add_sized(
            [50.0, HEIGHT],
            egui::Label::new(egui::RichText::new(format!("Key {} at", index + 1)).weak()),
        );
        self.number_box(ui, &mut frame, 0.3, 42.0)
            .on_hover_text("Its frame");
        if frame != keyframe.frame {
            track.retime(index, frame.round());
        }
        if let Some(offset) = self.vector(ui, keyframe.offset, REMOVE_WIDTH) {
            track.keyframes[index].offset = offset;
        }
        if ui
            .small_button("×")
            .on_hover_text("Delete this key")
            .clicked()
        {
            track.keyframes.remove(index);
        }
    }
}

pub(super) fn text_box_id(key: &str) -> egui::Id {
    egui::Id::unique(("inspector text", key))
}

/// To about four digits, which is what a box has room for.
fn short(value: f64) -> String {
    let decimals = (3.0 - value.abs().max(0.1).log10().floor()).max(0.0) as usize;
    let text = format!("{value:.decimals$}");
    text.parse::<f64>()
        .map_or(text, |rounded| (rounded + 0.0).to_string())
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
