//! Standing a body upright, when its file has another axis than Y for up.

use eframe::egui::Ui;
use glam::{DMat3, DQuat, DVec3};

use super::session::Session;
use crate::scene::Up;

/// An axis within 8 degrees of the vertical counts as up. This is the cosine.
const UPRIGHT: f64 = 0.99;

impl Session {
    /// The axis of the selected body's file that points up at the start, if any does.
    pub fn up_axis(&self) -> Option<Up> {
        let turn = self.scene.world.turn_of(self.selected?) * self.turn_from_file()?;
        let vertical = turn.inverse() * DVec3::Y;
        let is_up = |up: &Up| up.to_upright().transform_vector3(vertical).y > UPRIGHT;
        Up::ALL.into_iter().map(|(_, up)| up).find(is_up)
    }

    /// Starts the scene again, with the selected body turned so that this axis of its file is up.
    /// Its lowest point stays as high as it was.
    pub fn stand_upright(&mut self, up: Up) {
        let Some((id, from_file)) = self.selected.zip(self.turn_from_file()) else {
            return;
        };
        self.reset();
        let world = &mut self.scene.world;
        let foot = world.body(id).bounds().min.y;
        let wanted = DQuat::from_mat3(&up.to_upright().matrix3);
        let present = world.turn_of(id) * from_file;
        world.move_body(id, DVec3::ZERO, wanted * present.inverse());
        let lift = foot - world.body(id).bounds().min.y;
        world.move_body(id, DVec3::Y * lift, DQuat::IDENTITY);
    }

    /// How the selected body's rest shape is turned from its file.
    fn turn_from_file(&self) -> Option<DQuat> {
        let axes = self.origin()?.placement.matrix3;
        let x = axes.x_axis.normalize();
        let y = axes.y_axis.reject_from_normalized(x).normalize();
        Some(DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))))
    }
}

/// A button for each axis, which stands the selected body upright.
pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    if let Some(up) = axis_buttons(ui, session.up_axis()) {
        session.stand_upright(up);
    }
}

/// Marks the present axis, and gives the one that was clicked.
pub(super) fn axis_buttons(ui: &mut Ui, present: Option<Up>) -> Option<Up> {
    ui.spacing_mut().item_spacing.x = 1.0;
    let mut clicked = None;
    for (name, up) in Up::ALL {
        let name = format!(
            "{}{}",
            if name.starts_with('-') { "" } else { "+" },
            name.to_uppercase()
        );
        let button = ui
            .selectable_label(present == Some(up), name)
            .on_hover_text("Which of the file's axes is up. Blender, CAD and most scans have +Z.");
        if button.clicked() {
            clicked = Some(up);
        }
    }
    clicked
}
