//! The `[timeline]` table.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::scene::contents::Scene;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [timeline] table")]
pub(super) struct TimelineTable {
    #[serde(default)]
    start: u64,
    end: u64,
}

impl TimelineTable {
    pub fn apply(&self, scene: &mut Scene) -> Result<()> {
        let Self { start, end } = *self;
        ensure!(
            start < end,
            "`end` must be after the start, which is frame {start}"
        );
        scene.range = Some(start..end);
        Ok(())
    }

    /// `None` for a range that is over, as that of a scene which is saved after its run is.
    pub fn of(scene: &Scene) -> Option<Self> {
        let Range { start, end } = scene.range.clone()?;
        (start.max(scene.world.frame()) < end).then_some(Self { start, end })
    }
}
