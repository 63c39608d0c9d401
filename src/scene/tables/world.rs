//! The `[world]` table.

use serde::{Deserialize, Serialize};

use super::values::{Ground, Vector};
use crate::error::Result;
use crate::world::World;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [world] table")]
pub(super) struct WorldTable {
    #[serde(default)]
    frame: u64,
    gravity: Option<Vector>,
    substeps: Option<u32>,
    ground: Option<Ground>,
    friction: Option<f64>,
    sleep: Option<bool>,
}

impl WorldTable {
    pub fn apply(&self, world: &mut World) -> Result<()> {
        world.configure(|settings| {
            settings.gravity = self.gravity.map_or(settings.gravity, Into::into);
            settings.substeps = self.substeps;
            settings.ground = self.ground.map_or(settings.ground, Ground::height);
            settings.friction = self.friction.unwrap_or(settings.friction);
            settings.sleep = self.sleep.unwrap_or(settings.sleep);
        })?;
        world.set_frame(self.frame);
        Ok(())
    }

    pub fn of(world: &World) -> Self {
        let settings = world.settings();
        Self {
            frame: world.frame(),
            gravity: Some(settings.gravity.into()),
            substeps: settings.substeps,
            ground: Some(Ground::of(settings.ground)),
            friction: Some(settings.friction),
            sleep: Some(settings.sleep),
        }
    }
}
