//! A scene file's `body.pin` tables.

use serde::Deserialize;
use toml::Spanned;

use super::Scene;
use super::source::Source;
use super::timeline::{Motion, ScriptedPin};
use super::values::{Numbers, TagKey, Vector};
use crate::error::ensure;
use crate::mesh::{Bounds, ParticleId, TetMesh};
use crate::{BodyId, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[body.pin]] table")]
pub(super) struct PinTable {
    name: Option<String>,
    min: Option<Vector>,
    max: Option<Vector>,
    tag: Option<TagKey>,
    particles: Option<Vec<u32>>,
    velocity: Option<Vector>,
    path: Option<Vec<Numbers<4>>>,
    until: Option<u64>,
}

impl PinTable {
    pub fn add_to(
        table: &Spanned<Self>,
        id: BodyId,
        scene: &mut Scene,
        source: &Source,
    ) -> Result<()> {
        let (frame, body) = (scene.world.frame() as f64, scene.world.body_mut(id));
        let (particles, motion) = source.within(table, |table| {
            Ok((
                table.particles(body.mesh())?,
                Motion::read(table.velocity, table.path.as_deref())?,
            ))
        })?;
        if particles.is_empty() && table.get_ref().particles.is_none() {
            let (line, Bounds { min, max }) = (source.line_at(table.span().start), body.bounds());
            scene.warnings.push(format!(
                "line {line}: the pin holds nothing; the body spans {min:.4} to {max:.4}"
            ));
        }
        let (Self { name, until, .. }, pin) = (table.get_ref(), body.pin(particles));
        if frame > 0.0 {
            body.set_pin_offset(pin, motion.offset(frame));
        }
        scene.timeline.pins.push(ScriptedPin {
            name: name.clone(),
            body: id,
            pin,
            motion,
            until: *until,
        });
        Ok(())
    }

    /// Those in the box, those with the tag, and those that are listed.
    fn particles(&self, mesh: &TetMesh) -> Result<Vec<ParticleId>> {
        ensure!(
            self.min.is_some() == self.max.is_some(),
            "a pin's box needs both `min` and `max`"
        );
        ensure!(
            self.min.is_some() || self.tag.is_some() || self.particles.is_some(),
            "a pin needs a box, from `min` to `max`, or a `tag`"
        );
        let mut particles = self
            .tag
            .as_ref()
            .map_or(Ok(Vec::new()), |tag| tag.particles(mesh))?;
        for particle in self
            .particles
            .iter()
            .flatten()
            .map(|&number| ParticleId(number))
        {
            ensure!(
                mesh.has_particle(particle),
                "`particles`: the mesh has no particle {}",
                particle.index()
            );
            particles.push(particle);
        }
        if let Some((min, max)) = self.min.zip(self.max) {
            let bounds = Bounds {
                min: min.into(),
                max: max.into(),
            };
            ensure!(
                bounds.min.cmple(bounds.max).all(),
                "`min` must not be above `max` on any axis"
            );
            // A face that is meant to lie on the box's side may be a rounding error outside it.
            let bounds = bounds.grown(1e-7 * mesh.bounds().size().max_element());
            particles.extend(
                mesh.particles()
                    .filter(|&p| bounds.contains(mesh.positions()[p])),
            );
        }
        Ok(particles)
    }
}
