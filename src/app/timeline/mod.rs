//! The timeline: its buttons and its clock, a ruler to scrub on, and the events under that.

mod lanes;
mod ruler;
mod transport;

use eframe::egui::Ui;

use super::session::Session;

pub(super) fn show(ui: &mut Ui, session: &mut Session, shows_plot: &mut bool) {
    ui.add_space(3.0);
    ui.horizontal_wrapped(|ui| transport::show(ui, session, shows_plot));
    ui.spacing_mut().item_spacing.y = 0.0;
    let scale = ruler::show(ui, session);
    let lanes = lanes::show(ui, scale, session);
    ruler::paint_playhead(ui, scale, lanes.bottom(), session);
    ui.add_space(3.0);
}
