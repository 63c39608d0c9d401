//! The rows of a `path` or of `turns`: one for each keyframe.

use eframe::egui::{self, Ui};

use super::controls::{Field, HEIGHT, MAX_ROWS, Request, WHOLE_SPEED, tighten_spacing};
use crate::scene::setup::{Channel, Keys, Track};

/// In points: the space between rows, and the widths of a row's label, its frame and its button.
const ROW_GAP: f32 = 5.0;
const LABEL_WIDTH: f32 = 50.0;
const FRAME_WIDTH: f32 = 42.0;
const REMOVE_WIDTH: f32 = 24.0;

impl Field<'_> {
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
        let add = ui.add_enabled(!has_key, add).on_hover_text(&self.key.tip);
        if add.clicked() {
            let offset = channel.offset_at(keys, playhead, time_step);
            track.set(playhead as f64, offset);
        }
        let count = before.keyframes.len();
        let list = egui::ScrollArea::vertical()
            .id_salt(&self.key.name)
            .max_height(MAX_ROWS as f32 * (HEIGHT + ROW_GAP));
        list.show_rows(ui, HEIGHT, count, |ui, rows| {
            for index in rows {
                ui.horizontal(|ui| self.keyframe(ui, &before, index, &mut track));
            }
        });
        if track == before {
            return None;
        }
        let mut changed = Keys::default();
        track.write(&mut changed, channel);
        let value = changed.get(channel.key()).cloned();
        Some(value.map_or(Request::Unset, Request::Set))
    }

    fn keyframe(&self, ui: &mut Ui, before: &Track, index: usize, track: &mut Track) {
        tighten_spacing(ui);
        let keyframe = before.keyframes[index];
        let mut frame = keyframe.frame;
        let label = egui::RichText::new(format!("Key {} at", index + 1)).weak();
        ui.add_sized([LABEL_WIDTH, HEIGHT], egui::Label::new(label));
        self.number_box(ui, &mut frame, WHOLE_SPEED, FRAME_WIDTH)
            .on_hover_text("Its frame");
        if frame != keyframe.frame {
            track.retime(index, frame.round());
        }
        if let Some(offset) = self.vector(ui, keyframe.offset, REMOVE_WIDTH) {
            track.keyframes[index].offset = offset;
        }
        let remove = ui.small_button("×").on_hover_text("Delete this key");
        if remove.clicked() {
            track.keyframes.remove(index);
        }
    }
}
