//! The `[[cut]]` table.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::numbering::number_of;
use super::source::Applied;
use super::values::{Vector, unless};
use crate::cut::{Blade, CutMode};
use crate::error::{Error, Result, ensure};
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::object::Object;
use crate::scene::scripts::ScheduledCut;
use crate::world::{BodyId, World};

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[cut]] table")]
pub(super) struct CutTable {
    name: Option<String>,
    #[serde(default)]
    frame: u64,
    frames: Option<u32>,
    #[serde(default)]
    mode: CutMode,
    bodies: Option<Vec<usize>>,
    /// The corners go around the quad, so the edge's second place is listed backward.
    blade: Option<Vec<Vector>>,
    edges: Option<Vec<Vec<Vector>>>,
    arrivals: Option<Vec<u32>>,
    resisted: Option<bool>,
    snap: Option<f64>,
    push: Option<f64>,
}

impl CutTable {
    pub fn apply(&self, scene: &mut Scene) -> Result<Applied> {
        let cut = self.scheduled(&scene.world)?;
        let warning = if !cut.stretches().iter().any(Blade::has_area) {
            Some("the blade sweeps no area, and cuts nothing")
        } else if self.snap.is_some() && self.mode != CutMode::Exact {
            Some("only an exact cut has a `snap`, so it is ignored")
        } else {
            None
        };
        let item = Item::Cut(scene.schedule_cut(cut)?);
        scene.rename(item, self.name.as_deref());
        Ok(Applied {
            item,
            warning: warning.map(str::to_owned),
        })
    }

    pub fn scheduled(&self, world: &World) -> Result<ScheduledCut> {
        ensure!(
            self.frames.is_none() || self.arrivals.is_none(),
            "give `frames` or `arrivals`, not both"
        );
        let places = self.places()?;
        let [first, via @ .., last] = &places[..] else {
            return Err(Error::invalid(format_args!(
                "`edges` needs at least two places of the edge, not {}",
                places.len()
            )));
        };
        let bodies = self
            .bodies
            .as_ref()
            .map(|numbers| find_bodies(numbers, world));
        Ok(ScheduledCut {
            blade: Blade {
                snap: self.snap,
                push: self.push.unwrap_or(0.0),
                ..Blade::sweep(*first, *last)
            },
            via: via.to_vec(),
            mode: self.mode,
            frame: self.frame,
            frames: self.frames.unwrap_or(1),
            arrivals: self.arrivals.clone().unwrap_or_default(),
            is_resisted: self.resisted.unwrap_or(true),
            bodies: bodies.transpose()?,
        })
    }

    /// The places of the edge, in order.
    fn places(&self) -> Result<Vec<[DVec3; 2]>> {
        match (&self.blade, &self.edges) {
            (Some(corners), None) => match corners[..] {
                [a, b, c, d] => Ok(vec![[a.into(), b.into()], [d.into(), c.into()]]),
                _ => Err(Error::invalid(format_args!(
                    "`blade` needs the four corners of a quad, not {}",
                    corners.len()
                ))),
            },
            (None, Some(edges)) => edges.iter().map(|ends| place_of(ends)).collect(),
            _ => Err(Error::invalid(
                "a cut needs either `blade` or `edges`, and not both",
            )),
        }
    }

    /// A table for each cut that is not over, or has a name, so that a trace keeps its columns.
    pub fn all_of(scene: &Scene) -> Vec<Self> {
        let table = |(id, cut): (_, &ScheduledCut)| {
            let name = scene.name(Object::Cut(id));
            let is_kept = name.is_some() || !cut.is_over(scene.world.frame());
            is_kept.then(|| Self::of(cut, name, &scene.world))
        };
        scene.timeline.cuts().filter_map(table).collect()
    }

    fn of(cut: &ScheduledCut, name: Option<&str>, world: &World) -> Self {
        let Blade { before, after, .. } = cut.blade;
        let corners = [before[0], before[1], after[1], after[0]];
        let places = [&before].into_iter().chain(&cut.via).chain([&after]);
        let edges = places.map(|ends| ends.map(Vector::from).to_vec());
        let is_straight = cut.via.is_empty();
        Self {
            name: name.map(str::to_owned),
            frame: cut.frame,
            frames: cut.arrivals.is_empty().then_some(cut.frames),
            mode: cut.mode,
            bodies: cut.bodies.as_ref().map(|ids| numbers_of(ids, world)),
            blade: is_straight.then(|| corners.map(Vector::from).to_vec()),
            edges: (!is_straight).then(|| edges.collect()),
            arrivals: unless(Vec::new(), cut.arrivals.clone()),
            resisted: unless(true, cut.is_resisted),
            snap: cut.blade.snap,
            push: (cut.blade.push > 0.0).then_some(cut.blade.push),
        }
    }
}

fn place_of(ends: &[Vector]) -> Result<[DVec3; 2]> {
    ensure!(
        ends.len() == 2,
        "each of `edges` needs the two ends of the edge, not {}",
        ends.len()
    );
    Ok([ends[0].into(), ends[1].into()])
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
    ids.iter().filter_map(|&id| number_of(id, world)).collect()
}
