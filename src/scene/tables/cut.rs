//! The `[[cut]]` table.

use serde::{Deserialize, Serialize};

use super::source::Warning;
use super::values::Vector;
use crate::cut::{Blade, CutMode};
use crate::error::{Result, ensure};
use crate::scene::contents::Scene;
use crate::scene::scripts::ScheduledCut;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[cut]] table")]
pub(super) struct CutTable {
    #[serde(default)]
    frame: u64,
    frames: Option<u32>,
    #[serde(default)]
    mode: CutMode,
    /// The corners go around the quad, so the edge's second place is listed backward.
    blade: Vec<Vector>,
}

impl CutTable {
    pub fn apply(&self, scene: &mut Scene) -> Result<Option<Warning>> {
        let corners = &self.blade;
        ensure!(
            corners.len() == 4,
            "`blade` needs the four corners of a quad, not {}",
            corners.len()
        );
        let blade = Blade::sweep([corners[0], corners[1]], [corners[3], corners[2]]);
        scene.schedule_cut(ScheduledCut {
            blade,
            mode: self.mode,
            frame: self.frame,
            frames: self.frames.unwrap_or(1),
        })?;
        Ok((!blade.has_area()).then(|| "the blade sweeps no area, and cuts nothing".to_owned()))
    }

    pub fn of(cut: &ScheduledCut) -> Self {
        let Blade { before, after, .. } = cut.blade;
        let corners = [before[0], before[1], after[1], after[0]];
        Self {
            frame: cut.frame,
            frames: Some(cut.frames),
            mode: cut.mode,
            blade: corners.map(Vector::from).to_vec(),
        }
    }
}
