//! The `[[cut]]` table.

use serde::{Deserialize, Serialize};

use super::source::Warning;
use super::values::Vector;
use crate::cut::{Blade, CutMode};
use crate::error::{Error, Result, ensure};
use crate::scene::contents::Scene;
use crate::scene::scripts::ScheduledCut;
use crate::world::{BodyId, World};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[cut]] table")]
pub(super) struct CutTable {
    #[serde(default)]
    frame: u64,
    frames: Option<u32>,
    #[serde(default)]
    mode: CutMode,
    bodies: Option<Vec<usize>>,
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
        let bodies = self
            .bodies
            .as_ref()
            .map(|numbers| find_bodies(numbers, &scene.world));
        scene.schedule_cut(ScheduledCut {
            blade,
            mode: self.mode,
            frame: self.frame,
            frames: self.frames.unwrap_or(1),
            bodies: bodies.transpose()?,
        })?;
        Ok((!blade.has_area()).then(|| "the blade sweeps no area, and cuts nothing".to_owned()))
    }

    pub fn of(cut: &ScheduledCut, world: &World) -> Self {
        let Blade { before, after, .. } = cut.blade;
        let corners = [before[0], before[1], after[1], after[0]];
        Self {
            frame: cut.frame,
            frames: Some(cut.frames),
            mode: cut.mode,
            bodies: cut.bodies.as_ref().map(|ids| numbers_of(ids, world)),
            blade: corners.map(Vector::from).to_vec(),
        }
    }
}

fn find_bodies(numbers: &[usize], world: &World) -> Result<Vec<BodyId>> {
    let ids: Vec<_> = world.bodies().map(|(id, _)| id).collect();
    let find = |&number: &usize| {
        ids.get(number).copied().ok_or_else(|| {
            Error::invalid(format_args!(
                "`bodies` lists {number}, but the scene has {}, counted from 0",
                ids.len()
            ))
        })
    };
    numbers.iter().map(find).collect()
}

/// Each body's place in the saved scene. Those that have been removed are left out.
fn numbers_of(ids: &[BodyId], world: &World) -> Vec<usize> {
    ids.iter()
        .filter_map(|&id| world.bodies().position(|(other, _)| other == id))
        .collect()
}
