//! The buttons that play and step, the clock, and the range.

use eframe::egui::{self, DragValue, Ui};

use crate::app::session::Session;

pub(super) fn show(ui: &mut Ui, session: &mut Session, shows_plot: &mut bool) {
    ui.spacing_mut().item_spacing.x = 4.0;
    if ui
        .button("Rewind")
        .on_hover_text("To the start of the range (R)")
        .clicked()
    {
        session.rewind();
    }
    if ui
        .button("Back")
        .on_hover_text("One frame back (comma)")
        .clicked()
    {
        session.pause_at(session.playhead().saturating_sub(1));
    }
    let verb = if session.playing { "Pause" } else { "Play" };
    let play = egui::Button::new(verb)
        .selected(session.playing)
        .min_size(egui::vec2(52.0, 0.0));
    if ui.add(play).on_hover_text("Space").clicked() {
        session.playing ^= true;
    }
    if ui
        .button("Step")
        .on_hover_text("One frame on (full stop)")
        .clicked()
    {
        session.pause_at(session.playhead() + 1);
    }
    ui.add_space(6.0);
    if let Some(frame) = frame_box(ui, "Frame", session.playhead()) {
        session.pause_at(frame);
    }
    let clock = format!("{:.2} s", session.playhead() as f64 * session.time_step());
    ui.add_sized(
        [50.0, ui.spacing().interact_size.y],
        egui::Label::new(clock),
    );

    let range = session.range();
    let start = frame_box(ui, "Range", range.start);
    let end = frame_box(ui, "to", range.end);
    if start.is_some() || end.is_some() {
        session.set_range(
            "Set the range",
            start.unwrap_or(range.start)..end.unwrap_or(range.end),
        );
    }
    ui.checkbox(&mut session.is_looping, "Loop")
        .on_hover_text("Without it, the scene plays on past the range");
    ui.toggle_value(shows_plot, "Plot")
        .on_hover_text("Forces, torques and tensions");
}

/// Gives the new frame if it was edited.
fn frame_box(ui: &mut Ui, name: &str, before: u64) -> Option<u64> {
    let mut frame = before;
    let label = ui.label(name);
    let number = DragValue::new(&mut frame)
        .speed(0.5)
        .update_while_editing(false);
    let number = ui
        .add_sized([48.0, ui.spacing().interact_size.y], number)
        .labelled_by(label.id);
    (number.changed() && frame != before).then_some(frame)
}
