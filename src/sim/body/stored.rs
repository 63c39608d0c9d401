//! What a saved body holds of its motion and its past.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::state::{Body, Crumbs};
use crate::error::{Result, ensure};
use crate::mesh::ParticleId;

/// The order of these fields is the file's.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredState {
    particles: Vec<StoredParticle>,
    rest_edge: f64,
    rest_volume: f64,
    rest_size: f64,
    refinement: f64,
    crumb_count: u32,
    crumb_mass: f64,
}

#[derive(Deserialize, Serialize)]
struct StoredParticle {
    position: [f64; 3],
    velocity: [f64; 3],
}

impl StoredState {
    pub fn of(body: &Body) -> Self {
        let particle = |particle: ParticleId| StoredParticle {
            position: body.positions()[particle].into(),
            velocity: body.velocities()[particle].into(),
        };
        Self {
            particles: body.mesh.particles().map(particle).collect(),
            rest_edge: body.rest.edge,
            rest_volume: body.rest.volume,
            rest_size: body.rest.size,
            refinement: body.edits.refinement,
            crumb_count: body.edits.crumbs.count as u32,
            crumb_mass: body.edits.crumbs.mass,
        }
    }

    /// Puts it on a body that has just been made from the saved mesh.
    pub fn restore(&self, body: &mut Body) -> Result<()> {
        ensure!(
            self.particles.len() == body.positions().len(),
            "the motion is for another number of particles"
        );
        let positions: Vec<_> = self
            .particles
            .iter()
            .map(|particle| DVec3::from(particle.position))
            .collect();
        let velocities: Vec<_> = self
            .particles
            .iter()
            .map(|particle| DVec3::from(particle.velocity))
            .collect();
        let is_finite = positions
            .iter()
            .chain(&velocities)
            .all(|vector| vector.is_finite());
        let measures = [
            self.rest_edge,
            self.rest_volume,
            self.rest_size,
            self.refinement,
        ];
        let is_sound = measures
            .iter()
            .all(|measure| measure.is_finite() && *measure >= 0.0);
        ensure!(is_finite && is_sound, "a number is out of range");

        body.particles.positions = positions;
        body.particles.velocities = velocities;
        body.rest.edge = self.rest_edge;
        body.rest.volume = self.rest_volume;
        body.rest.size = self.rest_size;
        body.edits.refinement = self.refinement;
        body.edits.crumbs = Crumbs {
            count: self.crumb_count as usize,
            mass: self.crumb_mass,
        };
        Ok(())
    }
}
