//! Adding, selecting, moving and deleting bodies, colliders, fields and rings.

mod field_overlay;
mod inspector;
mod ring_panel;

use eframe::egui::Ui;
use glam::{DAffine3, DQuat, DVec3};

pub(super) use inspector::Inspector;

use super::handles::{self, Alignment};
use super::viewport::Lens;
use super::{App, Session, Tool, opening};
use crate::mesh::Bounds;
use crate::ring::RingMesh;
use crate::scene::{Asset, degrees_of, turn};
use crate::{
    BodyId, Collider, ColliderId, FieldId, Material, Noise, NoiseField, Ray, Result, RingId, Shape,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Object {
    Body(BodyId),
    Collider(ColliderId),
    Field(FieldId),
    Ring(BodyId, RingId),
}

impl Session {
    pub fn objects(&self) -> Vec<(Object, String)> {
        let world = &self.scene.world;
        let shape = |collider: &Collider| match collider.shape() {
            Shape::Sphere(_) => "Sphere",
            Shape::Capsule { .. } => "Capsule",
            Shape::Box(_) => "Box",
            Shape::Mesh(_) => "Mesh",
        };
        let bodies = world.bodies().map(|(id, _)| (Object::Body(id), "Body"));
        let colliders = world
            .colliders()
            .map(|(id, collider)| (Object::Collider(id), shape(collider)));
        let all = bodies
            .chain(colliders)
            .chain(world.fields().map(|(id, _)| (Object::Field(id), "Field")));
        let rings = world.bodies().flat_map(|(id, body)| {
            body.rings()
                .map(move |(ring, _)| (Object::Ring(id, ring), "Ring"))
        });
        let mut counts = rustc_hash::FxHashMap::default();
        let mut number = |kind| {
            *counts
                .entry(kind)
                .and_modify(|count| *count += 1)
                .or_insert(1)
        };
        all.chain(rings)
            .map(|(object, kind)| (object, format!("{kind} {}", number(kind))))
            .collect()
    }

    pub fn select(&mut self, object: Option<Object>) {
        self.object = object;
        if let Some(Object::Body(id) | Object::Ring(id, _)) = object {
            self.selected = Some(id);
        }
    }

    /// After something may have gone.
    pub fn check_selection(&mut self) {
        let (objects, world) = (self.objects(), &self.scene.world);
        self.object
            .take_if(|object| !objects.iter().any(|(known, _)| known == object));
        self.selected = self
            .selected
            .filter(|&id| world.get(id).is_some())
            .or(world.bodies().next().map(|(id, _)| id));
    }

    /// A field is taken only where the ray meets nothing solid, since it holds other things.
    pub fn select_under(&mut self, ray: Ray) {
        let world = &self.scene.world;
        let body = world
            .raycast(ray)
            .map(|(id, hit)| (hit.distance, Object::Body(id)));
        let colliders = world.colliders().filter_map(|(id, _)| {
            Some((
                self.scene.stand_ins.of_collider(id)?.raycast(ray)?,
                Object::Collider(id),
            ))
        });
        let fields = world.fields().filter_map(|(id, field)| {
            Some((
                field_overlay::raycast(&field.noise(), ray)?,
                Object::Field(id),
            ))
        });
        let rings = self
            .scene
            .stand_ins
            .of_rings()
            .filter_map(|((body, id), prop)| Some((prop.raycast(ray)?, Object::Ring(body, id))));
        let nearer = |a: &(f64, Object), b: &(f64, Object)| a.0.total_cmp(&b.0);
        self.select(
            body.into_iter()
                .chain(colliders)
                .chain(rings)
                .min_by(nearer)
                .or(fields.min_by(nearer))
                .map(|(_, object)| object),
        );
    }

    /// It is dropped from above whatever is there.
    pub fn add_body(&mut self, asset: Asset) -> Result<()> {
        let (mut asset, before) = (asset, self.scene.world.clone());
        let (fit, note) = opening::fit(asset.mesh.bounds());
        let top = self.scene.bounds().max.y.max(self.floor());
        asset.place(DAffine3::from_translation(self.camera.target.with_y(top)) * fit)?;
        self.notes
            .extend(note.into_iter().chain(asset.warnings.iter().cloned()));
        let id = self.scene.add_asset(asset, Material::default())?;
        self.start.replace(id, self.scene.world.body(id).clone());
        self.added(Object::Body(id), before);
        Ok(())
    }

    /// On the floor, beside whatever is there.
    pub fn add_collider(&mut self, shape: Shape) -> Result<()> {
        let (collider, before, all) = (
            Collider::new(shape)?,
            self.scene.world.clone(),
            self.scene.bounds(),
        );
        let Bounds { min, max } = collider.bounds();
        let beside = if all.min.is_finite() {
            all.max.x - min.x + 0.02
        } else {
            0.0
        };
        let place = DVec3::new(
            beside,
            self.floor() - min.y,
            all.center().z - (min.z + max.z) / 2.0,
        );
        let id = self.scene.world.add_collider(collider.at(place));
        self.added(Object::Collider(id), before);
        Ok(())
    }

    /// Around the bodies.
    pub fn add_field(&mut self) -> Result<()> {
        let (bounds, before) = (self.scene.bounds(), self.scene.world.clone());
        let size = DVec3::splat(1.2 * bounds.size().max_element().max(0.25));
        let (position, threshold, offset_speed) = (bounds.center(), size / 8.0, DVec3::X * 0.1);
        let field = NoiseField::new(Noise {
            position,
            size,
            threshold,
            offset_speed,
            ..Noise::default()
        })?;
        let id = self.scene.world.add_field(field);
        self.added(Object::Field(id), before);
        Ok(())
    }

    /// Around the limb that the ray meets.
    pub fn add_ring(&mut self, ray: Ray) -> Option<()> {
        let ((id, hit), before) = (self.scene.world.raycast(ray)?, self.scene.world.clone());
        let body = self.scene.world.body_mut(id);
        let added = body.ring_around(&hit).and_then(|ring| body.add_ring(ring));
        let ring = added
            .map_err(|error| self.notes.push(error.to_string()))
            .ok()?;
        self.scene.look_mut(id).rings = true;
        self.added(Object::Ring(id, ring), before);
        Some(())
    }

    /// The selected ring takes this model's shape, and its proportions.
    pub fn shape_ring(&mut self, model: &crate::Surface) -> Result<()> {
        let (Some(Object::Ring(body, id)), mesh) = (self.object, RingMesh::new(model)?) else {
            return Ok(());
        };
        self.record(self.scene.world.clone());
        self.scene
            .world
            .body_mut(body)
            .configure_ring(id, |ring| ring.take_shape(mesh))
    }

    fn added(&mut self, object: Object, before: crate::World) {
        self.record(before);
        self.select(Some(object));
    }

    fn floor(&self) -> f64 {
        self.scene
            .world
            .settings()
            .ground
            .unwrap_or(self.camera.target.y)
    }

    pub fn delete_selection(&mut self) {
        let Some(object) = self.object else { return };
        self.record(self.scene.world.clone());
        match object {
            Object::Body(id) => drop(self.scene.world.remove(id)),
            Object::Collider(id) => drop(self.scene.world.remove_collider(id)),
            Object::Field(id) => drop(self.scene.world.remove_field(id)),
            Object::Ring(body, id) => drop(self.scene.world.body_mut(body).remove_ring(id)),
        }
        self.check_selection();
    }

    /// A whole drag is one step of the history.
    fn begin_edit(&mut self) {
        if !std::mem::replace(&mut self.is_editing, true) {
            self.record(self.scene.world.clone());
        }
    }

    /// A body's rotation is what the user has given it.
    fn pose(&self, object: Object) -> Option<Alignment> {
        let world = &self.scene.world;
        let (position, rotation) = match object {
            Object::Body(id) => world
                .get(id)
                .map(|body| (body.center_of_mass(), body.carried.1))?,
            Object::Collider(id) => world
                .collider(id)
                .map(|collider| (collider.position(), collider.rotation()))?,
            Object::Field(id) => world
                .field(id)
                .map(|field| (field.noise().position, field.noise().rotation))?,
            Object::Ring(body, id) => {
                let (ring, carrier) = (
                    world.get(body)?.ring(id)?,
                    world.get(body)?.ring_carrier(id),
                );
                let axis = carrier.transform_vector3(ring.axis).normalize();
                (
                    carrier.transform_point3(ring.position),
                    DQuat::from_rotation_arc(DVec3::Y, axis),
                )
            }
        };
        Some(Alignment {
            position,
            rotation: degrees_of(rotation),
            scale: 1.0,
        })
    }

    fn set_pose(
        &mut self,
        object: Object,
        Alignment {
            position, rotation, ..
        }: Alignment,
    ) -> Option<()> {
        self.begin_edit();
        let (world, rotation) = (&mut self.scene.world, turn(rotation));
        match object {
            Object::Collider(id) => world.collider_mut(id)?.set_pose(position, rotation),
            Object::Field(id) => world
                .field_mut(id)?
                .configure(|noise| (noise.position, noise.rotation) = (position, rotation))
                .ok()?,
            Object::Ring(body, id) => {
                let back = world.get(body)?.ring_carrier(id).inverse();
                let place = (
                    back.transform_point3(position),
                    back.transform_vector3(rotation * DVec3::Y),
                );
                world
                    .get_mut(body)?
                    .configure_ring(id, |ring| (ring.position, ring.axis) = place)
                    .ok()?;
            }
            Object::Body(id) => {
                let body = world.get_mut(id)?;
                body.carry(
                    position - body.center_of_mass(),
                    rotation * body.carried.1.inverse(),
                );
            }
        }
        Some(())
    }
}

impl App {
    /// Over the viewport: every field's box, and the selection's handles.
    pub(super) fn show_objects(&mut self, ui: &Ui, lens: Lens) {
        let session = &mut self.session;
        session.is_editing &= ui.input(|input| input.pointer.any_down());
        for (id, field) in session.scene.world.fields() {
            field_overlay::paint(
                &ui.painter_at(lens.rect),
                lens,
                field,
                session.object == Some(Object::Field(id)),
            );
        }
        let Some((object, before)) = session
            .object
            .and_then(|object| Some((object, session.pose(object)?)))
        else {
            return;
        };
        match object {
            _ if self.tools.tool != Tool::Move || self.backstage.is_some() => {}
            Object::Field(id) if self.inspector.edits_size => {
                let resized = session
                    .scene
                    .world
                    .field(id)
                    .and_then(|field| field_overlay::resize(ui, lens, field.noise()));
                resized
                    .into_iter()
                    .for_each(|noise| session.set_noise(id, noise));
            }
            _ => {
                let mut after = before;
                handles::show(ui, lens, DAffine3::IDENTITY, DVec3::ZERO, &mut after, false);
                if after != before {
                    session.set_pose(object, after);
                }
            }
        }
    }
}
