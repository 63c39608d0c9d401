//! Telling whether a scene has changed since it was saved.

use crate::scene::Scene;
use crate::sim::Material;
use crate::skin::Interior;
use crate::surface::Texture;
use crate::world::Settings;

/// A snapshot of all that counts as the user's work. Playing, and ways of viewing, do not count.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Work {
    /// How many edits there have been to things that the other fields do not cover.
    edits: u64,
    settings: Settings,
    bodies: Vec<BodySettings>,
    looks: Vec<LookSettings>,
}

#[derive(Clone, PartialEq)]
struct BodySettings {
    material: Material,
    self_collision: bool,
    mask: u32,
}

#[derive(Clone, PartialEq)]
struct LookSettings {
    interior: Interior,
    albedo: Option<Texture>,
}

impl Work {
    pub fn of(scene: &Scene, edits: u64) -> Self {
        let bodies = scene.world.bodies().map(|(_, body)| BodySettings {
            material: body.material(),
            self_collision: body.self_collision(),
            mask: body.mask(),
        });
        let looks = scene.skins().map(|(_, skin)| LookSettings {
            interior: skin.look.interior.clone(),
            albedo: skin.look.albedo.clone(),
        });
        Self {
            edits,
            settings: scene.world.settings(),
            bodies: bodies.collect(),
            looks: looks.collect(),
        }
    }
}
