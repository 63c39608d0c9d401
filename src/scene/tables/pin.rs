//! The `[[body.pin]]` table.

use serde::{Deserialize, Serialize};

use super::motion::{self, PathRow};
use super::source::Warning;
use super::tag::TagKey;
use super::values::Vector;
use crate::error::{Result, ensure};
use crate::mesh::{Bounds, ParticleId, TetMesh, distinct};
use crate::scene::contents::Scene;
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
    until: Option<u64>,
}

impl PinTable {
    pub fn apply(&self, scene: &mut Scene, id: BodyId) -> Result<Option<Warning>> {
        let body = scene.world.body_mut(id);
        let particles = self.select(body.mesh())?;
        let script = PinScript {
            motion: motion::read(self.velocity, self.path.as_deref())?,
            until: self.until,
        };
        // An empty list of `particles` is no mistake: it is how a pin that has let go is saved.
        let warning = (particles.is_empty() && self.particles.is_none()).then(|| {
            let Bounds { min, max } = body.bounds();
            format!("the pin holds nothing; the body spans {min:.4} to {max:.4}")
        });

        let pin = body.pin(particles);
        scene.script_pin(id, pin, script)?;
        if let Some(name) = &self.name {
            scene.set_name(Object::Pin(id, pin), name)?;
        }
        Ok(warning)
    }

    /// The particles with the tag, those that are listed, and those in the box.
    fn select(&self, mesh: &TetMesh) -> Result<Vec<ParticleId>> {
        ensure!(
            self.min.is_some() == self.max.is_some(),
            "a pin's box needs both `min` and `max`"
        );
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
        if let Some(min) = self.min
            && let Some(max) = self.max
        {
            let bounds = Bounds {
                min: min.into(),
                max: max.into(),
            };
            ensure!(
                bounds.min.cmple(bounds.max).all(),
                "`min` must not be above `max` on any axis"
            );
            let bounds = bounds.grown(BOX_TOLERANCE * mesh.bounds().size().max_element());
            particles.extend(
                mesh.particles()
                    .filter(|&p| bounds.contains(mesh.positions()[p])),
            );
        }
        Ok(particles)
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
        let particles = scene.world.body(id).pinned_particles(pin);
        let script = scene.timeline.pin(id, pin);
        let motion = script.map(|script| &script.motion);
        Self {
            name: scene.name(Object::Pin(id, pin)).map(str::to_owned),
            // The particles are listed, since a box or a tag would select others by now.
            min: None,
            max: None,
            tag: None,
            particles: Some(particles.iter().map(|particle| particle.0).collect()),
            velocity: motion.and_then(motion::velocity_of),
            path: motion.and_then(motion::path_of),
            until: script.and_then(|script| script.until),
        }
    }
}
