//! The `[[tie]]` table.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::numbering::{body_numbered, number_of};
use super::source::{Applied, Warning};
use super::values::{Vector, unless};
use crate::error::{Error, Result, ensure};
use crate::mesh::distinct;
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::object::Object;
use crate::scene::scripts::ScheduledTie;
use crate::sim::{TieId, next_constraint_id};
use crate::world::{ColliderId, Tie, TieEnd, World, check_length};

/// In edges: an end that has to go further than this to find flesh was probably meant to be elsewhere.
const NOTABLE_MISS: f64 = 0.5;

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[tie]] table")]
pub(super) struct TieTable {
    name: Option<String>,
    visible: Option<bool>,
    from: Option<EndTable>,
    to: Option<EndTable>,
    start_length: Option<f64>,
    length: Option<f64>,
    stiffness: Option<f64>,
    break_force: Option<f64>,
    frame: Option<u64>,
    frames: Option<u32>,
    until: Option<u64>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an end of a tie, such as { body = 0, at = [0, 0, 0] }"
)]
struct EndTable {
    body: Option<usize>,
    collider: Option<ColliderKey>,
    at: Option<Vector>,
    rest: Option<Vector>,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a collider's name, or its number")]
enum ColliderKey {
    Number(usize),
    Name(String),
}

impl TieTable {
    pub fn apply(&self, scene: &mut Scene) -> Result<Applied> {
        let scheduled = self.scheduled(scene)?;
        let id = match scheduled {
            Some(scheduled) => scene.schedule_tie(scheduled)?,
            None => TieId(next_constraint_id()),
        };
        let item = Item::Tie(id);
        scene.rename(item, self.name.as_deref());
        scene.set_visible(item, self.visible.unwrap_or(true));
        let warning = scheduled.and_then(|scheduled| {
            if scheduled.has_let_go(scheduled.frame) {
                return Some("the tie is taken out before it is made".to_owned());
            }
            miss_warning(&scheduled.tie, id, &scene.world)
        });
        Ok(Applied { item, warning })
    }

    /// `None` for a named tie that has parted, which is saved so that a trace keeps its columns.
    pub fn scheduled(&self, scene: &Scene) -> Result<Option<ScheduledTie>> {
        let (Some(from), Some(to)) = (&self.from, &self.to) else {
            ensure!(self.until == Some(0), "a tie needs both `from` and `to`");
            return Ok(None);
        };
        check_length(self.start_length.unwrap_or(0.0))
            .map_err(|error| error.at("`start_length`"))?;
        Ok(Some(ScheduledTie {
            tie: Tie {
                from: from.end(scene).map_err(|error| error.at("`from`"))?,
                to: to.end(scene).map_err(|error| error.at("`to`"))?,
                length: self.start_length,
                stiffness: self.stiffness,
                break_force: self.break_force,
            },
            length: self.length,
            frame: self.frame.unwrap_or(0),
            frames: self.frames.unwrap_or(1),
            until: self.until,
        }))
    }

    /// A table for each tie that holds, is yet to be made, or has a name.
    pub fn all_of(scene: &Scene) -> Vec<Self> {
        let scheduled = scene.timeline.ties().map(|(id, _)| id);
        let named = scene.names().filter_map(|(object, _)| match object {
            Object::Tie(id) => Some(id),
            _ => None,
        });
        let table = |id: TieId| {
            let name = scene.name(Object::Tie(id)).map(str::to_owned);
            let parted = Self {
                until: Some(0),
                ..Self::default()
            };
            let table = Self::of(scene, id).or(name.is_some().then_some(parted))?;
            Some(Self { name, ..table })
        };
        let ids = distinct(scene.world.ties().chain(scheduled).chain(named));
        ids.into_iter().filter_map(table).collect()
    }

    fn of(scene: &Scene, id: TieId) -> Option<Self> {
        let world = &scene.world;
        let script = scene.timeline.tie(id);
        let is_to_come =
            |script: &&ScheduledTie| script.frame >= world.frame() && !world.has_had_tie(id);
        let tie = (world.tie_at_rest(id)).or(script.filter(is_to_come).map(|script| script.tie))?;
        Some(Self {
            name: None,
            visible: unless(true, scene.is_visible(Item::Tie(id))),
            from: Some(EndTable::of(tie.from, world)?),
            to: Some(EndTable::of(tie.to, world)?),
            start_length: tie.length,
            length: script.and_then(|script| script.length),
            stiffness: tie.stiffness,
            break_force: tie.break_force,
            frame: script.map(|script| script.frame),
            frames: script.map(|script| script.frames),
            until: script.and_then(|script| script.until),
        })
    }
}

/// For a tie that has just been made, if an end had far to go to find flesh.
fn miss_warning(wanted: &Tie, id: TieId, world: &World) -> Option<Warning> {
    let made = world.tie(id)?;
    let ends = [("from", wanted.from, made.from), ("to", wanted.to, made.to)];
    ends.into_iter().find_map(|(key, wanted, made)| {
        let TieEnd::Flesh(body, at) = wanted else {
            return None;
        };
        let nearest = made.point();
        (nearest.distance(at) > NOTABLE_MISS * world.body(body).rest_metrics().edge).then(|| {
            format!("`{key}` is not in the flesh, so the tie holds the nearest, at {nearest:.4}")
        })
    })
}

impl EndTable {
    fn end(&self, scene: &Scene) -> Result<TieEnd> {
        let at = self.at.map(DVec3::from);
        match (self.body, &self.collider, at, self.rest) {
            (Some(number), None, Some(at), None) => {
                body_numbered(number, &scene.world).map(|id| TieEnd::Flesh(id, at))
            }
            (Some(number), None, None, Some(rest)) => {
                body_numbered(number, &scene.world).map(|id| TieEnd::Rest(id, rest.into()))
            }
            (None, Some(key), Some(at), None) => Ok(TieEnd::Collider(key.find(scene)?, at)),
            (None, None, Some(at), None) => Ok(TieEnd::World(at)),
            _ => Err(Error::invalid(
                "an end is `at` a point, with a `body`, a `collider` or neither. On a body it may have a `rest` point instead",
            )),
        }
    }

    /// `None` if what it names has been removed.
    fn of(end: TieEnd, world: &World) -> Option<Self> {
        let mut table = Self::default();
        if let Some(body) = end.body() {
            table.body = Some(number_of(body, world)?);
        }
        if let TieEnd::Collider(collider, _) = end {
            let number = world.colliders().position(|(id, _)| id == collider)?;
            table.collider = Some(ColliderKey::Number(number));
        }
        match end {
            TieEnd::Rest(_, point) => table.rest = Some(point.into()),
            _ => table.at = Some(end.point().into()),
        }
        Some(table)
    }
}

impl ColliderKey {
    fn find(&self, scene: &Scene) -> Result<ColliderId> {
        let mut ids = scene.world.colliders().map(|(id, _)| id);
        match self {
            Self::Number(number) => ids.nth(*number).ok_or_else(|| {
                Error::invalid(format_args!(
                    "the scene has no `collider` {number}, counted from 0"
                ))
            }),
            Self::Name(name) => ids
                .find(|&id| scene.name(Object::Collider(id)) == Some(name))
                .ok_or_else(|| Error::invalid(format_args!("no `collider` is named {name:?}"))),
        }
    }
}
