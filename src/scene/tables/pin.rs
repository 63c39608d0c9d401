//! The `[[body.pin]]` table.

use serde::{Deserialize, Serialize};

use super::motion::{self, PathRow};
use super::source::Warning;
use super::tag::TagKey;
use super::values::Vector;
use crate::error::{Result, ensure};
use crate::mesh::{Bounds, ParticleId, TetMesh, distinct};
use crate::scene::contents::Scene;
use crate::scene::motion::MotionKeys;
use crate::scene::object::Object;
use crate::scene::scripts::PinScript;
use crate::sim::PinId;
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
    velocity: Option<Vector>,
    path: Option<Vec<PathRow>>,
    spin: Option<Vector>,
    turns: Option<Vec<PathRow>>,
    pivot: Option<Vector>,
    frame: Option<u64>,
    until: Option<u64>,
}

impl PinTable {
    /// A saved body's box is in its rest shape. Any other's is around the flesh as it now is.
    pub fn apply(&self, scene: &mut Scene, id: BodyId, is_saved: bool) -> Result<Option<Warning>> {
        let frame = self.frame.unwrap_or(0);
        // The box of a pin that takes hold later is for the flesh as it will be then.
        let is_late = frame > 0 && frame >= scene.world.frame();
        let body = scene.world.body_mut(id);
        let mesh = body.mesh();
        let bounds = self.bounds(mesh, is_late)?;
        let mut particles = self.listed(mesh)?;
        if let Some(bounds) = bounds.filter(|_| !is_late) {
            let positions = if is_saved {
                mesh.positions()
            } else {
                body.positions()
            };
            particles.extend(mesh.particles().filter(|&p| bounds.contains(positions[p])));
        }
        let script = PinScript {
            motion: motion::read(self.velocity, self.path.as_deref(), MotionKeys::MOVING)?,
            turning: motion::read(self.spin, self.turns.as_deref(), MotionKeys::TURNING)?,
            frame,
            bounds: bounds.filter(|_| is_late),
            until: self.until,
        };
        // An empty list of `particles` is no mistake: it is how a pin that has let go is saved.
        let is_empty = particles.is_empty() && self.particles.is_none() && script.bounds.is_none();
        let warning = if is_empty {
            let Bounds { min, max } = body.bounds();
            Some(format!(
                "the pin holds nothing; the body spans {min:.4} to {max:.4}"
            ))
        } else {
            let is_never = frame > 0 && script.has_let_go(frame);
            is_never.then(|| "the pin lets go before it takes hold".to_owned())
        };

        let pin = body.pin(particles);
        if is_late {
            body.put_off_pin(pin);
        }
        if let Some(pivot) = self.pivot {
            body.set_pin_pivot(pin, pivot.into());
        }
        scene.script_pin(id, pin, script)?;
        if let Some(name) = &self.name {
            scene.set_name(Object::Pin(id, pin), name)?;
        }
        Ok(warning)
    }

    /// The particles with the tag, and those that are listed.
    fn listed(&self, mesh: &TetMesh) -> Result<Vec<ParticleId>> {
        ensure!(
            self.min.is_some() || self.tag.is_some() || self.particles.is_some(),
            "a pin needs a box, from `min` to `max`, or a `tag`"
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
        let named = scene.names().filter_map(|(object, _)| match object {
            Object::Pin(owner, pin) if owner == id => Some(pin),
            _ => None,
        });

        distinct(body.pins().chain(named))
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
        let to_come = script.filter(|_| body.is_pin_waiting(pin));
        let bounds = to_come.and_then(|script| script.bounds);
        Self {
            name: scene.name(Object::Pin(id, pin)).map(str::to_owned),
            // The particles are listed, since a box or a tag would select others by now.
            min: bounds.map(|bounds| bounds.min.into()),
            max: bounds.map(|bounds| bounds.max.into()),
            tag: None,
            particles: Some(particles.iter().map(|particle| particle.0).collect()),
            velocity: motion.and_then(motion::velocity_of),
            path: motion.and_then(motion::path_of),
            spin: turning.and_then(motion::velocity_of),
            turns: turning.and_then(motion::path_of),
            pivot: body.pin_pivot(pin).map(Vector::from),
            frame: to_come.map(|script| script.frame),
            until: script.and_then(|script| script.until),
        }
    }
}
