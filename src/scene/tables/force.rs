//! The `[[body.force]]` table.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::values::Vector;
use crate::error::{Error, Result, ensure};
use crate::mesh::{ParticleId, TetMesh};
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::world::BodyId;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a [[body.force]] table")]
pub(super) struct ForceTable {
    name: Option<String>,
    force: Vector,
    at: Option<Vector>,
    radius: Option<f64>,
    particles: Option<Vec<u32>>,
    weights: Option<Vec<f64>>,
}

impl ForceTable {
    pub fn apply(&self, scene: &mut Scene, id: BodyId) -> Result<Item> {
        let body = scene.world.body_mut(id);
        let newtons = self.force.into();
        let force = match (self.at, self.radius, &self.particles, &self.weights) {
            (Some(at), Some(radius), None, None) => {
                ensure!(radius > 0.0, "`radius` must be above 0, not {radius}");
                body.add_force(at.into(), radius, newtons)
            }
            (None, None, Some(particles), Some(weights)) => {
                let weights = weights_by_particle(particles, weights, body.mesh())?;
                body.add_weighted_force(weights, newtons)
            }
            _ => {
                return Err(Error::invalid(
                    "a force needs either `at` and `radius`, or `particles` and `weights`",
                ));
            }
        };
        let item = Item::Force(id, force);
        scene.rename(item, self.name.as_deref());
        Ok(item)
    }

    /// A table for each of a body's forces that still has flesh to push.
    pub fn all_of(scene: &Scene, owner: BodyId) -> Vec<Self> {
        let body = scene.world.body(owner);
        let mut tables = Vec::new();
        for (id, force) in body.forces() {
            let (particles, weights): (Vec<_>, Vec<_>) = body
                .force_weights(id)
                .filter(|&(_, weight)| is_weight(weight))
                .map(|(particle, weight)| (particle.0, weight))
                .unzip();
            if !particles.is_empty() {
                tables.push(Self {
                    name: scene.name_of(Item::Force(owner, id)).map(str::to_owned),
                    force: force.into(),
                    // The particles are listed, since a point and a radius would select others by now.
                    at: None,
                    radius: None,
                    particles: Some(particles),
                    weights: Some(weights),
                });
            }
        }
        tables
    }
}

fn weights_by_particle(
    particles: &[u32],
    weights: &[f64],
    mesh: &TetMesh,
) -> Result<BTreeMap<ParticleId, f64>> {
    ensure!(!particles.is_empty(), "`particles` must not be empty");
    ensure!(
        weights.len() == particles.len(),
        "`weights` needs a number for each of the {} particles, and has {}",
        particles.len(),
        weights.len()
    );
    let mut by_particle = BTreeMap::new();
    for (&number, &weight) in particles.iter().zip(weights) {
        let particle = ParticleId(number);
        ensure!(
            mesh.has_particle(particle),
            "`particles`: the mesh has no particle {number}"
        );
        ensure!(
            is_weight(weight),
            "`weights` must be finite and above 0, not {weight:?}"
        );
        let earlier = by_particle.insert(particle, weight);
        ensure!(earlier.is_none(), "`particles` lists {number} twice");
    }
    Ok(by_particle)
}

/// Whether a body would use this weight, rather than ignore it.
fn is_weight(weight: f64) -> bool {
    weight.is_normal() && weight > 0.0
}
