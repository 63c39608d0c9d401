//! Changing a body that is in a scene, by some of its table's keys.

use toml::Spanned;

use super::keys::{BodyTable, first_given};
use crate::error::{Error, Result};
use crate::scene::contents::Scene;
use crate::scene::tables::source::Source;
use crate::world::BodyId;

impl BodyTable {
    /// What has no key stays as it is. Regions, pins and forces are added to those that it has.
    pub(in crate::scene) fn change(
        spanned: &Spanned<Self>,
        scene: &mut Scene,
        id: BodyId,
        source: &Source,
    ) -> Result<()> {
        let table = spanned.get_ref();
        source.within(spanned, |table| table.set_keys(scene, id, source))?;
        table.fill(scene, id, source)?;
        table.configure(scene.world.body_mut(id));
        table.load(scene, id, source)?;
        match table.settled {
            Some(true) => scene.world.settle(id)?,
            Some(false) => scene.world.body_mut(id).unsettle(),
            None => {}
        }
        Ok(())
    }

    fn set_keys(&self, scene: &mut Scene, id: BodyId, source: &Source) -> Result<()> {
        self.refuse_keys_of_making()?;
        let body = scene.world.body_mut(id);
        let material = self.material(body.material())?;
        if material != body.material() {
            body.set_material(material)?;
        }
        if let Some(clip) = &self.animation {
            body.play_as_it_holds(clip)
                .map_err(|error| error.at("`animation`"))?;
        }
        let look = scene.look_mut(id);
        if let Some(name) = &self.albedo {
            look.albedo = Some(source.texture(name).map_err(|error| error.at("`albedo`"))?);
        }
        self.apply_look(look, source)?;
        let images = [&self.albedo, &self.normal_map, &self.orm_map];
        scene
            .inputs
            .extend(images.into_iter().flatten().map(|name| source.path(name)));
        Ok(())
    }

    fn refuse_keys_of_making(&self) -> Result<()> {
        let making = first_given([
            ("mesh", !self.mesh.is_empty()),
            ("tets", self.tets.is_some()),
            ("source", self.source.is_some()),
            ("source_placement", self.source_placement.is_some()),
            ("original", self.original.is_some()),
            ("original_placement", self.original_placement.is_some()),
            ("rotation", self.rotation.is_some()),
            ("position", self.position.is_some()),
            ("skin", self.skin.is_some()),
        ]);
        match making.or(self.shaping_key()) {
            Some(key) => Err(Error::invalid(format_args!(
                "`{key}` can be given only as a body is added"
            ))),
            None => Ok(()),
        }
    }
}
