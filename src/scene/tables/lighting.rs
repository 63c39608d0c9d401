//! The `[lighting]` table.

use serde::{Deserialize, Serialize};

use super::source::Source;
use super::values::{Color, Vector};
use crate::error::Result;
use crate::scene::contents::Scene;
use crate::scene::lighting::Lighting;
use crate::scene::save::side_files::SideFiles;

/// What `environment` is when it names no file.
const STUDIO: &str = "studio";

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [lighting] table")]
pub(super) struct LightingTable {
    environment: Option<String>,
    turn: Option<f64>,
    ambient: Option<f64>,
    sun: Option<Vector>,
    sun_strength: Option<f64>,
    exposure: Option<f64>,
    background: Option<bool>,
    floor: Option<bool>,
    floor_color: Option<Color>,
    grid: Option<bool>,
}

impl LightingTable {
    /// A key that is left out stays as it is.
    pub fn apply(&self, scene: &mut Scene, source: &Source) -> Result<()> {
        let old = &scene.lighting;
        let environment = match self.environment.as_deref() {
            None => old.environment.clone(),
            Some(STUDIO) => None,
            Some(name) => {
                scene.inputs.push(source.path(name));
                let loaded = source.environment(name);
                Some(loaded.map_err(|error| error.at("`environment`"))?)
            }
        };
        let lighting = Lighting {
            environment,
            turn: self.turn.unwrap_or(old.turn),
            ambient: self.ambient.unwrap_or(old.ambient),
            sun: self.sun.map(Into::into).or(old.sun),
            sun_strength: self.sun_strength.unwrap_or(old.sun_strength),
            exposure: self.exposure.unwrap_or(old.exposure),
            background: self.background.unwrap_or(old.background),
            floor: self.floor.unwrap_or(old.floor),
            floor_color: self
                .floor_color
                .map_or(old.floor_color, |color| color.linear),
            grid: self.grid.unwrap_or(old.grid),
        };
        lighting.check()?;
        scene.lighting = lighting;
        Ok(())
    }

    /// `None` for the default lighting.
    pub fn of(lighting: &Lighting, files: &mut SideFiles) -> Result<Option<Self>> {
        if *lighting == Lighting::default() {
            return Ok(None);
        }
        // A file that could not be opened again is not written.
        lighting.check()?;
        let environment = lighting.environment.as_ref();
        let copy = environment.map(|environment| files.copy(&environment.file, "_environment.hdr"));
        Ok(Some(Self {
            environment: copy.transpose()?,
            turn: Some(lighting.turn),
            ambient: Some(lighting.ambient),
            sun: lighting.sun.map(Into::into),
            sun_strength: Some(lighting.sun_strength),
            exposure: Some(lighting.exposure),
            background: Some(lighting.background),
            floor: Some(lighting.floor),
            floor_color: Some(Color {
                linear: lighting.floor_color,
            }),
            grid: Some(lighting.grid),
        }))
    }
}
