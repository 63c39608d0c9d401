//! The control for each kind of value. Those for text and for keyframes have files of their own.

use std::path::Path;

use eframe::egui::{self, DragValue, Slider, SliderClamping, Ui};
use glam::DVec3;
use toml::Value;

use super::schema::{Control, Key};
use crate::app::widgets::color_value;
use crate::scene::linear_color;
use crate::scene::setup::{number, point};

/// In points.
pub(super) const HEIGHT: f32 = 18.0;
const GAP: f32 = 3.0;
const BUTTON_PADDING: f32 = 3.0;
const NUMBER_WIDTH: f32 = 54.0;
const MAX_CHOICES_HEIGHT: f32 = 300.0;
/// Longer lists scroll, or are cut short.
pub(super) const MAX_ROWS: usize = 8;
const MAX_POINT_ROWS: usize = MAX_ROWS / 2;

/// How much a number changes for each point that its box is dragged: a whole one, one in millimetres or degrees, and
/// any other.
pub(super) const WHOLE_SPEED: f64 = 0.3;
const COARSE_SPEED: f64 = 0.5;
const FINE_SPEED: f64 = 0.01;
/// Beside a slider, a drag of this many points crosses the range.
const POINTS_PER_RANGE: f64 = 300.0;
/// On a logarithmic scale, a drag of this many points multiplies the value by about e.
const POINTS_PER_E_FOLD: f64 = 100.0;

/// What the user has asked of a key.
pub(super) enum Request {
    Set(Value),
    Unset,
    Browse,
}

pub(super) struct Field<'a> {
    pub key: &'a Key,
    /// Its value, whether that is given or a default.
    pub value: Option<&'a Value>,
    pub is_given: bool,
    /// The words that it may be.
    pub options: Vec<String>,
    /// The id of its row's label, by which a screen reader knows it.
    pub label: egui::Id,
}

impl Field<'_> {
    pub fn show(&self, ui: &mut Ui) -> Option<Request> {
        tighten_spacing(ui);
        let Key { control, unset, .. } = self.key;
        // A key that means something by being left out is a tick box until it is given.
        if let Some(meaning) = unset
            && *control != Control::Choice
            && !self.is_given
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
            before.clamp(least, most) / POINTS_PER_E_FOLD
        } else {
            (most - least) / POINTS_PER_RANGE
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

    pub(super) fn number_box(
        &self,
        ui: &mut Ui,
        value: &mut f64,
        speed: f64,
        width: f32,
    ) -> egui::Response {
        let drag = DragValue::new(value)
            .speed(speed)
            .custom_formatter(|value, _| short(value))
            // Otherwise, typing "0.04" would set the key to 0 on the way.
            .update_while_editing(false);
        ui.add_sized([width, HEIGHT], drag).labelled_by(self.label)
    }

    fn whole(&self, ui: &mut Ui) -> Option<Request> {
        let before = self.value?.as_integer()?;
        let mut value = before;
        let drag = DragValue::new(&mut value)
            .speed(WHOLE_SPEED)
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
    pub(super) fn vector(&self, ui: &mut Ui, before: DVec3, reserved: f32) -> Option<DVec3> {
        let factor = self.key.factor();
        let width = (ui.available_width() - reserved - 2.0 * GAP) / 3.0;
        let speed = match self.key.unit.as_deref() {
            Some("mm" | "°" | "°/s") => COARSE_SPEED,
            _ => FINE_SPEED,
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
            for item in list.iter_mut().take(MAX_POINT_ROWS) {
                if let Some(changed) = ui.horizontal(|ui| self.points(ui, item)).inner {
                    *item = changed;
                    is_changed = true;
                }
            }
            if list.len() > MAX_POINT_ROWS {
                ui.weak(format!("and {} more", list.len() - MAX_POINT_ROWS));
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
            self.number_box(ui, &mut height, COARSE_SPEED, NUMBER_WIDTH);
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
            .height(MAX_CHOICES_HEIGHT);
        let list = list
            .selected_text(present.or(unset).unwrap_or_default())
            .show_ui(ui, |ui| {
                if let Some(meaning) = unset
                    && ui.selectable_label(present.is_none(), meaning).clicked()
                {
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
            let mut request = None;
            for option in &self.options {
                if ui.button(option).clicked() {
                    request = Some(Request::Set(option.as_str().into()));
                    break;
                }
            }
            if ui.button("A file…").clicked() {
                request = Some(Request::Browse);
            }
            request
        });
        menu?.inner
    }
}

/// Makes room for three number boxes in a row.
pub(super) fn tighten_spacing(ui: &mut Ui) {
    ui.spacing_mut().item_spacing.x = GAP;
    ui.spacing_mut().button_padding.x = BUTTON_PADDING;
}

/// To about four digits, which is what a box has room for.
fn short(value: f64) -> String {
    let decimals = (3.0 - value.abs().max(0.1).log10().floor()).max(0.0) as usize;
    let text = format!("{value:.decimals$}");
    text.parse::<f64>()
        .map_or(text, |rounded| (rounded + 0.0).to_string())
}
