//! The `[[body.pin]]` table.

use serde::{Deserialize, Serialize};

use super::motion::{self, PathRow};
use super::patch::{self, Points};
use super::source::Applied;
use super::tag::TagKey;
use super::values::Vector;
use crate::error::{Result, ensure};
use crate::mesh::{Bounds, ParticleId, TetMesh, distinct};
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::motion::MotionKeys;
use crate::scene::object::Object;
use crate::scene::scripts::PinScript;
use crate::sim::{Body, Patch, PinId};
use crate::world::BodyId;

/// The box grows by this share of the mesh's size, since a face that is meant to lie on its side
/// may be a rounding error outside it.
const BOX_TOLERANCE: f64 = 1e-7;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[body.pin]] table")]
pub(super) struct PinTable {
    name: Option<String>,
    min: Option<Vector>,
    max: Option<Vector>,
    tag: Option<TagKey>,
    particles: Option<Vec<u32>>,
    at: Option<Points>,
    rest: Option<Points>,
    radius: Option<f64>,
    velocity: Option<Vector>,
    path: Option<Vec<PathRow>>,
    spin: Option<Vector>,
    turns: Option<Vec<PathRow>>,
    pivot: Option<Vector>,
    frame: Option<u64>,
    until: Option<u64>,
}

impl PinTable {
    /// `is_saved` says whether its body is from a `.tetbody`.
    pub fn apply(&self, scene: &mut Scene, id: BodyId, is_saved: bool) -> Result<Applied> {
        let now = scene.world.frame();
        let body = scene.world.body_mut(id);
        let script = self.script(body.mesh(), now)?;
        let is_never = script.frame > 0 && script.has_let_go(script.frame);
        let mut warning = is_never.then(|| "the pin lets go before it takes hold".to_owned());
        let pin = if self.is_to_come(now) {
            scene.schedule_pin(id, script)?
        } else {
            let particles = self.particles_now(body, is_saved, now)?;
            // An empty list of `particles` is no mistake: it is how a pin that has let go is saved.
            let takes_more = script.bounds.is_some() || script.patch.is_some();
            if particles.is_empty() && self.particles.is_none() && !takes_more {
                let Bounds { min, max } = body.bounds();
                warning = Some(format!(
                    "the pin holds nothing; the body spans {min:.4} to {max:.4}"
                ));
            }
            let pin = body.pin(particles);
            if self.is_late(now) {
                body.put_off_pin(pin);
            }
            if let Some(pivot) = self.pivot {
                body.set_pin_pivot(pin, pivot.into());
            }
            scene.script_pin(id, pin, script)?;
            pin
        };
        let item = Item::Pin(id, pin);
        scene.rename(item, self.name.as_deref());
        Ok(Applied { item, warning })
    }

    /// Whether the timeline is to make it, since it has nothing but a patch to take hold of.
    pub fn is_to_come(&self, now: u64) -> bool {
        self.has_patch() && !self.has_other_flesh() && self.frame.is_some_and(|frame| frame >= now)
    }

    fn has_patch(&self) -> bool {
        self.at.is_some() || self.rest.is_some()
    }

    fn has_other_flesh(&self) -> bool {
        self.min.is_some() || self.tag.is_some() || self.particles.is_some()
    }

    /// The box and the patch of a pin that takes hold later are for the flesh as it will be then.
    fn is_late(&self, now: u64) -> bool {
        self.is_to_come(now) || self.frame.is_some_and(|frame| frame > 0 && frame >= now)
    }

    pub fn script(&self, mesh: &TetMesh, now: u64) -> Result<PinScript> {
        let is_late = self.is_late(now);
        Ok(PinScript {
            bounds: self.bounds(mesh, is_late)?.filter(|_| is_late),
            patch: self.patch()?.filter(|_| is_late),
            motion: motion::read(self.velocity, self.path.as_deref(), MotionKeys::MOVING)?,
            turning: motion::read(self.spin, self.turns.as_deref(), MotionKeys::TURNING)?,
            frame: self.frame.unwrap_or(0),
            until: self.until,
            pivot: self.pivot.filter(|_| self.is_to_come(now)).map(Into::into),
        })
    }

    fn patch(&self) -> Result<Option<Patch>> {
        patch::read(self.at.as_ref(), self.rest.as_ref(), self.radius)
    }

    /// A saved body's box is in its rest shape. Any other's is around the flesh as it now is.
    fn particles_now(&self, body: &Body, is_saved: bool, now: u64) -> Result<Vec<ParticleId>> {
        let mesh = body.mesh();
        let mut particles = self.listed(mesh)?;
        if self.is_late(now) {
            return Ok(particles);
        }
        if let Some(bounds) = self.bounds(mesh, false)? {
            let positions = if is_saved {
                mesh.positions()
            } else {
                body.positions()
            };
            particles.extend(mesh.particles().filter(|&p| bounds.contains(positions[p])));
        }
        if let Some(patch) = self.patch()? {
            particles.extend(patch.particles_in(body));
        }
        Ok(particles)
    }

    /// The particles with the tag, and those that are listed.
    fn listed(&self, mesh: &TetMesh) -> Result<Vec<ParticleId>> {
        ensure!(
            self.has_patch() || self.has_other_flesh(),
            "a pin needs a box, from `min` to `max`, or a `tag`, or a point with a `radius`"
        );
        let mut particles = match &self.tag {
            Some(tag) => tag.particles(mesh)?,
            None => Vec::new(),
        };
        for &number in self.particles.iter().flatten() {
            let particle = ParticleId(number);
            ensure!(
                mesh.has_particle(particle),
                "`particles`: the mesh has no particle {number}"
            );
            particles.push(particle);
        }
        Ok(particles)
    }

    /// The box of a late pin is taken as it is, so that saving it does not make it grow.
    fn bounds(&self, mesh: &TetMesh, is_late: bool) -> Result<Option<Bounds>> {
        ensure!(
            self.min.is_some() == self.max.is_some(),
            "a pin's box needs both `min` and `max`"
        );
        let Some((min, max)) = self.min.zip(self.max) else {
            return Ok(None);
        };
        let bounds = Bounds {
            min: min.into(),
            max: max.into(),
        };
        ensure!(
            bounds.min.cmple(bounds.max).all(),
            "`min` must not be above `max` on any axis"
        );
        let tolerance = if is_late { 0.0 } else { BOX_TOLERANCE };
        Ok(Some(
            bounds.grown(tolerance * mesh.bounds().size().max_element()),
        ))
    }

    /// A table for each of a body's pins. One that has let go is kept if it has a name, so that a
    /// trace keeps its columns.
    pub fn all_of(scene: &Scene, id: BodyId) -> Vec<Self> {
        let body = scene.world.body(id);
        let named = scene.names().map(|(object, _)| object.into());
        let others = (named.chain(scene.items_to_come())).filter_map(|item| match item {
            Item::Pin(owner, pin) if owner == id => Some(pin),
            _ => None,
        });
        distinct(body.pins().chain(others))
            .into_iter()
            .map(|pin| Self::of(scene, id, pin))
            .collect()
    }

    fn of(scene: &Scene, id: BodyId, pin: PinId) -> Self {
        let body = scene.world.body(id);
        let particles = body.anchored_particles(pin);
        let script = scene.timeline.pin(id, pin);
        let motion = script.map(|script| &script.motion);
        let turning = script.map(|script| &script.turning);
        let is_unmade = !body.has_pin(pin) && scene.has(Item::Pin(id, pin));
        let to_come = script.filter(|_| is_unmade || body.is_pin_waiting(pin));
        let patch = to_come.and_then(|script| script.patch.as_ref());
        let pivot = body
            .pin_pivot(pin)
            .or(to_come.and_then(|script| script.pivot));
        let bounds = to_come.and_then(|script| script.bounds);
        Self {
            name: scene.name(Object::Pin(id, pin)).map(str::to_owned),
            // The particles are listed, since a box or a tag would select others by now.
            min: bounds.map(|bounds| bounds.min.into()),
            max: bounds.map(|bounds| bounds.max.into()),
            tag: None,
            particles: (!is_unmade).then(|| particles.iter().map(|particle| particle.0).collect()),
            at: patch.and_then(patch::at_of),
            rest: patch.and_then(patch::rest_of),
            radius: patch.map(|patch| patch.radius),
            velocity: motion.and_then(motion::velocity_of),
            path: motion.and_then(motion::path_of),
            spin: turning.and_then(motion::velocity_of),
            turns: turning.and_then(motion::path_of),
            pivot: pivot.map(Vector::from),
            frame: to_come.map(|script| script.frame),
            until: script.and_then(|script| script.until),
        }
    }
}
