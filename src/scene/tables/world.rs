//! The `[world]` table.

use serde::{Deserialize, Serialize};

use super::values::{Ground, Vector};
use crate::error::{Result, ensure};
use crate::sim::FRAME;
use crate::world::World;

/// Times and motions are worked out in floats, which cannot tell later frames apart.
const MAX_FRAME: u64 = 1 << f64::MANTISSA_DIGITS;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [world] table")]
pub(super) struct WorldTable {
    frame: Option<u64>,
    time_step: Option<f64>,
    gravity: Option<Vector>,
    substeps: Option<u32>,
    ground: Option<Ground>,
    friction: Option<f64>,
    bounce: Option<f64>,
    sleep: Option<bool>,
    clean_up: Option<bool>,
}

impl WorldTable {
    pub fn apply(&self, world: &mut World) -> Result<()> {
        let frame = self.frame.unwrap_or(world.frame());
        check_frame(frame)?;
        world.configure(|settings| {
            settings.time_step = self.time_step.unwrap_or(settings.time_step);
            settings.gravity = self.gravity.map_or(settings.gravity, Into::into);
            settings.substeps = self.substeps.or(settings.substeps);
            settings.ground = self.ground.map_or(settings.ground, Ground::height);
            settings.friction = self.friction.unwrap_or(settings.friction);
            settings.bounce = self.bounce.unwrap_or(settings.bounce);
            settings.clean_up = self.clean_up.unwrap_or(settings.clean_up);
            settings.sleep = self.sleep.unwrap_or(settings.sleep);
        })?;
        world.set_frame(frame);
        Ok(())
    }

    pub fn of(world: &World) -> Result<Self> {
        // A file that could not be opened again is not written.
        check_frame(world.frame())?;
        let settings = world.settings();
        Ok(Self {
            frame: Some(world.frame()),
            time_step: (settings.time_step != FRAME).then_some(settings.time_step),
            gravity: Some(settings.gravity.into()),
            substeps: settings.substeps,
            ground: Some(Ground::of(settings.ground)),
            friction: Some(settings.friction),
            bounce: (settings.bounce < 1.0).then_some(settings.bounce),
            sleep: Some(settings.sleep),
            clean_up: (!settings.clean_up).then_some(false),
        })
    }
}

fn check_frame(frame: u64) -> Result<()> {
    ensure!(
        frame <= MAX_FRAME,
        "`frame` must be at most {MAX_FRAME}, past which frames cannot be told apart, not {frame}"
    );
    Ok(())
}
