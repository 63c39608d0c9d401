//! Adding objects to the scene. Each is left selected.

use glam::{DAffine3, DVec3};

use crate::app::opening::{self, Fit};
use crate::app::session::{Object, Session};
use crate::error::Result;
use crate::mesh::Bounds;
use crate::scene::Asset;
use crate::sim::{Collider, Noise, NoiseField, Ray, Shape};

/// The gap between a new collider and the rest of the scene, in metres.
const COLLIDER_GAP: f64 = 0.02;
/// A new field is this many times as long as the scene, so that the bodies are well inside it.
const FIELD_MARGIN: f64 = 1.2;
/// For that purpose a scene counts as at least this long, in metres, since it may be empty.
const MIN_SCENE_LENGTH: f64 = 0.25;

impl Session {
    /// Drops a body from above whatever is there.
    pub fn add_body(&mut self, mut asset: Asset) -> Result<()> {
        let Fit { placement, note } = opening::fit(&asset);
        let top = self.scene.bounds().max.y.max(self.floor());
        asset.place(DAffine3::from_translation(self.camera.target.with_y(top)) * placement)?;
        self.notes
            .extend(note.into_iter().chain(asset.warnings.iter().cloned()));
        let id = self.scene.add_asset(asset, opening::material())?;
        let body = self.scene.world.body(id).clone();
        self.start_mut().replace(id, body);
        self.select(Some(Object::Body(id)));
        Ok(())
    }

    /// Puts a collider on the floor, beside whatever is there.
    pub fn add_collider(&mut self, shape: Shape) -> Result<()> {
        let collider = Collider::new(shape)?;
        let all = self.scene.bounds();
        let Bounds { min, max } = collider.bounds();
        let beside = if all.min.is_finite() {
            all.max.x - min.x + COLLIDER_GAP
        } else {
            0.0
        };
        let place = DVec3::new(
            beside,
            self.floor() - min.y,
            all.center().z - (min.z + max.z) / 2.0,
        );
        let id = self.scene.world.add_collider(collider.at(place));
        self.select(Some(Object::Collider(id)));
        Ok(())
    }

    /// Puts a noise field around the bodies.
    pub fn add_field(&mut self) -> Result<()> {
        let bounds = self.scene.bounds();
        let size = DVec3::splat(FIELD_MARGIN * bounds.size().max_element().max(MIN_SCENE_LENGTH));
        let field = NoiseField::new(Noise {
            position: bounds.center(),
            size,
            threshold: size / 8.0,
            offset_speed: DVec3::X * 0.1,
            ..Noise::default()
        })?;
        let id = self.scene.world.add_field(field);
        self.select(Some(Object::Field(id)));
        Ok(())
    }

    /// Puts a ring around the limb that the ray meets, and says whether it could.
    pub fn add_ring(&mut self, ray: Ray) -> bool {
        let Some((id, hit)) = self.scene.raycast(ray) else {
            return false;
        };
        let body = self.scene.world.body_mut(id);
        let added = body.ring_around(&hit).and_then(|ring| body.add_ring(ring));
        let ring = match added {
            Ok(ring) => ring,
            Err(error) => {
                self.notes.push(error.to_string());
                return false;
            }
        };
        self.scene.look_mut(id).rings = true;
        self.select(Some(Object::Ring(id, ring)));
        true
    }

    /// The height of the ground, or of the camera's target if there is none.
    fn floor(&self) -> f64 {
        self.scene
            .world
            .settings()
            .ground
            .unwrap_or(self.camera.target.y)
    }
}
