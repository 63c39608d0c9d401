//! The bodies that are drawn with a model's own skin.

use super::contents::Scene;
use super::items::Item;
use crate::error::{Error, Result};
use crate::sim::{Hit, Ray};
use crate::skin::ModelSkin;
use crate::surface::Surface;
use crate::world::BodyId;

impl Scene {
    /// Gives a body a model as its skin, as [`ModelSkin::bind`] does, and shows that. It is a scene
    /// file's `skin`, and is saved, undone, drawn and exported with the scene.
    ///
    /// ```
    /// use tetskin::{Body, Look, Material, Scene, Surface, mesh::BoxBuilder, meshing};
    ///
    /// let model = Surface::of_boundary(&BoxBuilder::new([0.2; 3]).cells([1; 3]).build()?);
    /// let cage = meshing::tetrahedralize(&model, &meshing::Options::cage(200))?.mesh;
    /// let mut scene = Scene::default();
    /// let id = scene.add(Body::new(cage, Material::default())?, Look::default());
    /// scene.set_model(id, &model)?;
    /// assert!((scene.world.body(id).mass() - 8.0).abs() < 1e-6);
    ///
    /// let (_, skin) = scene.rebuild_skins().next().unwrap();
    /// assert!(skin.model().is_some_and(|model| !model.indices().is_empty()));
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn set_model(&mut self, id: BodyId, model: &Surface) -> Result<()> {
        let body = self.world.get_mut(id);
        let body = body.ok_or_else(|| Error::invalid("the body was removed"))?;
        let skin = ModelSkin::bind(model, body)?;
        self.add_model_skin(id, skin);
        self.look_mut(id).model = true;
        Ok(())
    }

    pub(super) fn add_model_skin(&mut self, id: BodyId, model: ModelSkin) {
        self.warnings.extend_from_slice(model.warnings());
        let skin = self.skins.entry(id).or_default();
        skin.set_model(self.world.body(id), model);
    }

    /// As [`World::raycast`](crate::World::raycast), on the skin that each body is drawn with.
    pub fn raycast(&mut self, ray: Ray) -> Option<(BodyId, Hit)> {
        let mut hits = Vec::new();
        for (id, body) in self.world.bodies() {
            if self.hidden.contains(&Item::Body(id)) {
                continue;
            }
            let skin = self.skins.entry(id).or_default();
            if skin.shown_model().is_some() {
                skin.rebuild_for(body, 0);
            }
            let hit = match skin.shown_model() {
                Some(model) => model.raycast(ray, body),
                None => body.raycast(ray),
            };
            hits.extend(hit.map(|hit| (id, hit)));
        }
        hits.into_iter()
            .min_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance))
    }
}
