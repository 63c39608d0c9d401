//! The `[[prop]]` table.

use serde::{Deserialize, Serialize};

use super::model;
use super::source::Source;
use super::values::{Vector, unless};
use crate::error::Result;
use crate::scene::contents::Scene;
use crate::scene::placing::placement;
use crate::scene::prop::Prop;
use crate::scene::save::side_files::SideFiles;
use crate::scene::up::Up;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[prop]] table")]
pub(super) struct PropTable {
    name: Option<String>,
    visible: Option<bool>,
    mesh: String,
    up: Option<Up>,
    scale: Option<f64>,
    rotation: Option<Vector>,
    position: Option<Vector>,
}

impl PropTable {
    pub fn apply(&self, scene: &mut Scene, source: &Source) -> Result<()> {
        let mut model = model::load(&self.mesh, self.up, self.scale, scene, source)?;
        let rotation = self.rotation.unwrap_or_default();
        let position = self.position.unwrap_or_default();
        model
            .transform(placement(1.0, rotation.into(), position.into()))
            .map_err(|error| error.at("`position`"))?;
        let mut prop = Prop::kept(&model);
        prop.name.clone_from(&self.name);
        prop.is_visible = self.visible.unwrap_or(true);
        scene.props.push(prop);
        Ok(())
    }

    /// `number` is its place among the props, which names its model's file.
    pub fn of(prop: &Prop, number: usize, files: &mut SideFiles) -> Result<Self> {
        Ok(Self {
            name: prop.name.clone(),
            visible: unless(true, prop.is_visible),
            mesh: files.model(&prop.model, &format!("_prop{number}.glb"))?,
            // The saved model is in its place already.
            up: None,
            scale: None,
            rotation: None,
            position: None,
        })
    }
}
