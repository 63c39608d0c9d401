//! The `[[grab]]` table.

use serde::{Deserialize, Serialize};

use super::motion::{self, PathRow};
use super::numbering::{body_numbered, number_of};
use super::patch::{self, Points};
use super::source::Applied;
use super::values::Vector;
use crate::error::{Error, Result};
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::motion::MotionKeys;
use crate::scene::scripts::ScheduledGrab;
use crate::sim::GrabId;
use crate::world::World;

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a [[grab]] table")]
pub(super) struct GrabTable {
    name: Option<String>,
    body: usize,
    at: Option<Points>,
    rest: Option<Points>,
    radius: Option<f64>,
    frame: u64,
    until: Option<u64>,
    velocity: Option<Vector>,
    path: Option<Vec<PathRow>>,
}

impl GrabTable {
    pub fn apply(&self, scene: &mut Scene) -> Result<Applied> {
        let grab = self.scheduled(&scene.world)?;
        let is_never = grab.has_let_go(grab.frame);
        let item = Item::Grab(grab.body, scene.schedule_grab(grab)?);
        scene.rename(item, self.name.as_deref());
        Ok(Applied {
            item,
            warning: is_never.then(|| "the grab lets go before it takes hold".to_owned()),
        })
    }

    pub fn scheduled(&self, world: &World) -> Result<ScheduledGrab> {
        let patch = patch::read(self.at.as_ref(), self.rest.as_ref(), self.radius)?;
        Ok(ScheduledGrab {
            body: body_numbered(self.body, world)?,
            patch: patch.ok_or_else(|| Error::invalid("a grab needs an `at` or a `rest`"))?,
            frame: self.frame,
            motion: motion::read(self.velocity, self.path.as_deref(), MotionKeys::MOVING)?,
            until: self.until,
        })
    }

    /// A table for each grab of the timeline that has not let go.
    pub fn all_of(scene: &Scene) -> Vec<Self> {
        scene
            .timeline
            .grabs()
            .filter(|(_, grab)| !grab.has_let_go(scene.world.frame()))
            .filter_map(|(id, grab)| Self::of(scene, id, grab))
            .collect()
    }

    fn of(scene: &Scene, id: GrabId, grab: &ScheduledGrab) -> Option<Self> {
        let body = number_of(grab.body, &scene.world)?;
        // The saved body has its hold. If the file is edited, it takes hold again where its hand now is.
        let hand = scene.world.body(grab.body).grab_target(id);
        if hand.is_none() && grab.frame < scene.world.frame() {
            return None;
        }
        let at = patch::at_of(&grab.patch);
        Some(Self {
            name: scene.name_of(Item::Grab(grab.body, id)).map(str::to_owned),
            body,
            at: at.map(|at| hand.map_or(at, |hand| Points::One(hand.into()))),
            rest: patch::rest_of(&grab.patch),
            radius: Some(grab.patch.radius),
            frame: grab.frame,
            until: grab.until,
            velocity: motion::velocity_of(&grab.motion),
            path: motion::path_of(&grab.motion),
        })
    }
}
