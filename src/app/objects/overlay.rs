//! What is drawn over the viewport for objects: every field's box, and the selection's handles.

use eframe::egui::Ui;
use glam::{DAffine3, DVec3};

use super::field_overlay;
use crate::app::handles;
use crate::app::projection::Projection;
use crate::app::session::Object;
use crate::app::state::App;
use crate::app::tools::Tool;

impl App {
    pub(in crate::app) fn show_objects(&mut self, ui: &Ui, projection: Projection) {
        let session = &mut self.session;
        // Placing ends when the pointer's buttons are let go.
        session.is_placing &= ui.input(|input| input.pointer.any_down());
        for (id, field) in session.scene.world.fields() {
            let is_selected = session.object == Some(Object::Field(id));
            field_overlay::paint(
                &ui.painter_at(projection.rect),
                projection,
                field,
                is_selected,
            );
        }
        if let Some(object) = session.object
            && self.tools.tool == Tool::Move
            && !self.is_previewing()
        {
            self.show_handles(ui, projection, object);
        }
    }

    fn show_handles(&mut self, ui: &Ui, projection: Projection, object: Object) {
        let session = &mut self.session;
        if let Object::Field(id) = object
            && self.inspector.edits_size
        {
            if let Some(field) = session.scene.world.field(id)
                && let Some(resized) = field_overlay::resize(ui, projection, field.noise())
            {
                session.set_noise(id, resized);
            }
        } else if let Some(before) = session.pose(object) {
            let mut after = before;
            handles::show(
                ui,
                projection,
                DAffine3::IDENTITY,
                DVec3::ZERO,
                &mut after,
                false,
            );
            if after != before {
                session.set_pose(object, after);
            }
        }
    }
}
