//! The panel's settings for the selected collider, field or ring.

use eframe::egui::{self, Color32, ColorImage, DragValue, Ui};
use glam::{DVec3, dvec3};

use super::{Object, Session, ring_panel};
use crate::app::panel::slider;
use crate::app::widgets::{row, vector};
use crate::{Collider, ColliderId, FieldId, Noise, NoiseField, Shape};

const SLICE: usize = 64;
const LEAST_LENGTH: f64 = 1e-3;

#[derive(Default)]
pub(in crate::app) struct Inspector {
    pub edits_size: bool,
    pub wants_ring_model: bool,
    slice_depth: f64,
    slice: Option<egui::TextureHandle>,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) -> Option<()> {
        let object = session.object?;
        let before = session.pose(object)?;
        let mut pose = before;
        egui::Grid::new("object")
            .min_col_width(62.0)
            .show(ui, |ui| {
                row(ui, "Position", |ui| {
                    vector(ui, &mut pose.position, 0.002, " m")
                });
                row(ui, "Rotation", |ui| {
                    vector(ui, &mut pose.rotation, 0.5, "°")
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
            let wearer = session.scene.world.get(body)?;
            let mut ring = wearer.ring(id)?.clone();
            self.wants_ring_model = ring_panel::show(ui, &mut ring, wearer.ring_tension(id));
            if wearer.ring(id) != Some(&ring) {
                session.begin_edit();
                // A value that is refused leaves the widget where it was.
                _ = session
                    .scene
                    .world
                    .body_mut(body)
                    .configure_ring(id, |old| *old = ring);
            }
        }
        if let Object::Field(id) = object {
            ui.toggle_value(&mut self.edits_size, "Edit Size")
                .on_hover_text("Drag the box's sides, with the Move tool");
            self.show_slice(ui, session.scene.world.field(id)?);
        }
        Some(())
    }

    fn show_slice(&mut self, ui: &mut Ui, field: &NoiseField) {
        let pixel = |i: usize| {
            let [x, y] =
                [i % SLICE, SLICE - 1 - i / SLICE].map(|at| (at as f64 + 0.5) / SLICE as f64);
            let [r, g, b] = (field.color(dvec3(x, y, self.slice_depth)) * 255.0)
                .as_u8vec3()
                .to_array();
            Color32::from_rgb(r, g, b)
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
    let length = |ui: &mut Ui, name, mut value: f64| {
        row(ui, name, |ui| {
            _ = ui.add(
                DragValue::new(&mut value)
                    .speed(0.002)
                    .suffix(" m")
                    .range(LEAST_LENGTH..=1e3)
                    .clamp_existing_to_range(false),
            )
        });
        value
    };
    let resized = match *collider.shape() {
        Shape::Sphere(radius) => Some(length(ui, "Radius", radius))
            .filter(|&new| new != radius)
            .map(Shape::Sphere),
        Shape::Capsule { radius, height } => {
            let new = (length(ui, "Radius", radius), length(ui, "Height", height));
            (new != (radius, height)).then_some(Shape::Capsule {
                radius: new.0,
                height: new.1,
            })
        }
        Shape::Box(size) => {
            let mut new = size;
            row(ui, "Size", |ui| vector(ui, &mut new, 0.002, " m"));
            (new != size).then(|| Shape::Box(new.max(DVec3::splat(LEAST_LENGTH))))
        }
        Shape::Mesh(_) => None,
    };
    row(ui, "Force", |ui| {
        _ = ui.label(format!("{:.2} N", collider.force().length()))
    });
    let mut new = Collider::new(resized?).ok()?;
    new.set_pose(collider.position(), collider.rotation());
    new.set_friction(collider.friction()).ok()?;
    session.begin_edit();
    session
        .scene
        .world
        .collider_mut(id)
        .map(|collider| *collider = new)
}

fn field_rows(ui: &mut Ui, session: &mut Session, id: FieldId) -> Option<()> {
    let before = session.scene.world.field(id)?.noise();
    let mut noise = before;
    row(ui, "Size", |ui| vector(ui, &mut noise.size, 0.005, " m"));
    row(ui, "Threshold", |ui| {
        vector(ui, &mut noise.threshold, 0.002, " m")
    });
    row(ui, "Step", |ui| vector(ui, &mut noise.step, 0.01, ""));
    row(ui, "Offset", |ui| vector(ui, &mut noise.offset, 0.005, ""));
    row(ui, "Its speed", |ui| {
        vector(ui, &mut noise.offset_speed, 0.005, "")
    });
    row(ui, "Force", |ui| {
        _ = ui.add(slider(&mut noise.force, 0.0..=200.0, "N/kg").logarithmic(true))
    });
    row(ui, "Scale", |ui| {
        _ = ui.add(slider(&mut noise.scale, 0.0..=1.0, ""))
    });
    row(ui, "Frequency", |ui| {
        _ = ui.add(slider(&mut noise.frequency, 0..=16, "octaves"))
    });
    row(ui, "Image size", |ui| {
        _ = ui.add(slider(&mut noise.image_size, 2..=64, "texels"))
    });
    row(ui, "Seed", |ui| {
        ui.add(DragValue::new(&mut noise.seed).speed(0.1));
        ui.label("Mask");
        ui.add(DragValue::new(&mut noise.mask).speed(0.1));
    });
    (noise != before).then(|| session.set_noise(id, noise))
}

impl Session {
    /// The threshold gives way to the size.
    pub(super) fn set_noise(&mut self, id: FieldId, mut noise: Noise) {
        noise.size = noise.size.max(DVec3::splat(LEAST_LENGTH));
        noise.threshold = noise.threshold.clamp(DVec3::ZERO, 0.99 * noise.size);
        self.begin_edit();
        // A value that is refused leaves the widget where it was.
        _ = self
            .scene
            .world
            .field_mut(id)
            .map(|field| field.configure(|old| *old = noise));
    }
}
