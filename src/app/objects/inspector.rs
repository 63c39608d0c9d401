//! The panel's settings for the selected collider, field or ring.

use eframe::egui::{self, Color32, ColorImage, DragValue, Ui};
use glam::{DVec3, dvec3};

use super::editing::MIN_LENGTH;
use super::ring_panel;
use crate::app::session::{Object, Session};
use crate::app::widgets::{row, slider, vector};
use crate::ring::RingId;
use crate::sim::{Collider, NoiseField, Shape};
use crate::world::{BodyId, ColliderId, FieldId};

/// The side of the picture of a slice through a field, in pixels.
const SLICE: usize = 64;

#[derive(Default)]
pub(in crate::app) struct Inspector {
    /// Whether a field's handles resize it, rather than move it.
    pub edits_size: bool,
    /// Set when the user asks to choose a model for the selected ring.
    pub wants_ring_model: bool,
    slice_depth: f64,
    slice: Option<egui::TextureHandle>,
}

impl Inspector {
    /// Shows the selected object's settings. Gives `None` if there is no such object.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) -> Option<()> {
        let object = session.object?;
        let before = session.pose(object)?;
        let mut pose = before;
        egui::Grid::new("object")
            .min_col_width(62.0)
            .show(ui, |ui| {
                row(ui, "Position", |ui| {
                    vector(ui, &mut pose.position, 0.002, " m");
                });
                row(ui, "Rotation", |ui| {
                    vector(ui, &mut pose.rotation, 0.5, "°");
                });
                match object {
                    Object::Collider(id) => collider_rows(ui, session, id),
                    Object::Field(id) => field_rows(ui, session, id),
                    Object::Body(_) | Object::Ring(..) => None,
                }
            });
        if pose != before {
            session.set_pose(object, pose);
        }
        if let Object::Ring(body, id) = object {
            self.show_ring(ui, session, body, id)?;
        }
        if let Object::Field(id) = object {
            ui.toggle_value(&mut self.edits_size, "Edit Size")
                .on_hover_text("Drag the box's sides, with the Move tool");
            self.show_slice(ui, session.scene.world.field(id)?);
        }
        Some(())
    }

    fn show_ring(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        body_id: BodyId,
        id: RingId,
    ) -> Option<()> {
        let body = session.scene.world.get(body_id)?;
        let mut ring = body.ring(id)?.clone();
        self.wants_ring_model = ring_panel::show(ui, &mut ring, body.ring_tension(id));
        if body.ring(id) != Some(&ring) {
            session.begin_edit();
            let body = session.scene.world.body_mut(body_id);
            // A value that is refused leaves the widget where it was.
            _ = body.configure_ring(id, |old| *old = ring);
        }
        Some(())
    }

    /// Shows a slice through the field's noise as colours, and a slider for its depth.
    fn show_slice(&mut self, ui: &mut Ui, field: &NoiseField) {
        let pixel = |i: usize| {
            let x = ((i % SLICE) as f64 + 0.5) / SLICE as f64;
            let y = ((SLICE - 1 - i / SLICE) as f64 + 0.5) / SLICE as f64;
            let rgb = (field.color(dvec3(x, y, self.slice_depth)) * 255.0).as_u8vec3();
            Color32::from_rgb(rgb.x, rgb.y, rgb.z)
        };
        let picture = ColorImage::new([SLICE; 2], (0..SLICE * SLICE).map(pixel).collect());
        let texture = self.slice.get_or_insert_with(|| {
            ui.ctx()
                .load_texture("noise", picture.clone(), Default::default())
        });
        texture.set(picture, Default::default());
        ui.horizontal(|ui| {
            ui.image((texture.id(), egui::Vec2::splat(96.0)));
            ui.add(slider(&mut self.slice_depth, 0.0..=1.0, "Slice").show_value(false));
        });
    }
}

fn collider_rows(ui: &mut Ui, session: &mut Session, id: ColliderId) -> Option<()> {
    let collider = session.scene.world.collider(id)?;
    let resized = shape_rows(ui, collider.shape());
    row(ui, "Force", |ui| {
        ui.label(format!("{:.2} N", collider.force().length()));
    });
    // A collider keeps its shape for life, so a resized one is a new one.
    let mut new = Collider::new(resized?).ok()?;
    new.set_pose(collider.position(), collider.rotation());
    new.set_friction(collider.friction()).ok()?;
    session.begin_edit();
    *session.scene.world.collider_mut(id)? = new;
    Some(())
}

/// Shows a shape's dimensions, and gives the new shape if one of them was edited.
fn shape_rows(ui: &mut Ui, shape: &Shape) -> Option<Shape> {
    match *shape {
        Shape::Sphere(radius) => {
            let new_radius = length_row(ui, "Radius", radius);
            (new_radius != radius).then_some(Shape::Sphere(new_radius))
        }
        Shape::Capsule { radius, height } => {
            let new_radius = length_row(ui, "Radius", radius);
            let new_height = length_row(ui, "Height", height);
            (new_radius != radius || new_height != height).then_some(Shape::Capsule {
                radius: new_radius,
                height: new_height,
            })
        }
        Shape::Box(size) => {
            let mut new = size;
            row(ui, "Size", |ui| vector(ui, &mut new, 0.002, " m"));
            (new != size).then(|| Shape::Box(new.max(DVec3::splat(MIN_LENGTH))))
        }
        Shape::Mesh(_) => None,
    }
}

/// Shows a length, and gives it back as edited.
fn length_row(ui: &mut Ui, name: &str, mut metres: f64) -> f64 {
    row(ui, name, |ui| {
        ui.add(
            DragValue::new(&mut metres)
                .speed(0.002)
                .suffix(" m")
                .range(MIN_LENGTH..=1e3)
                .clamp_existing_to_range(false),
        );
    });
    metres
}

fn field_rows(ui: &mut Ui, session: &mut Session, id: FieldId) -> Option<()> {
    let before = session.scene.world.field(id)?.noise();
    let mut noise = before;
    row(ui, "Size", |ui| vector(ui, &mut noise.size, 0.005, " m"));
    row(ui, "Threshold", |ui| {
        vector(ui, &mut noise.threshold, 0.002, " m");
    });
    row(ui, "Step", |ui| vector(ui, &mut noise.step, 0.01, ""));
    row(ui, "Offset", |ui| vector(ui, &mut noise.offset, 0.005, ""));
    row(ui, "Its speed", |ui| {
        vector(ui, &mut noise.offset_speed, 0.005, "");
    });
    row(ui, "Force", |ui| {
        ui.add(slider(&mut noise.force, 0.0..=200.0, "N/kg").logarithmic(true));
    });
    row(ui, "Scale", |ui| {
        ui.add(slider(&mut noise.scale, 0.0..=1.0, ""));
    });
    row(ui, "Frequency", |ui| {
        ui.add(slider(&mut noise.frequency, 0..=16, "octaves"));
    });
    row(ui, "Image size", |ui| {
        ui.add(slider(&mut noise.image_size, 2..=64, "texels"));
    });
    row(ui, "Seed", |ui| {
        ui.add(DragValue::new(&mut noise.seed).speed(0.1));
        ui.label("Mask");
        ui.add(DragValue::new(&mut noise.mask).speed(0.1));
    });
    if noise != before {
        session.set_noise(id, noise);
    }
    Some(())
}
