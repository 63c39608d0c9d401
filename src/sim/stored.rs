//! What a saved body holds of its motion and its past.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::{Body, Crumbs, PinId};
use crate::Result;
use crate::error::ensure;

/// The order of these fields is the file's.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredState {
    /// A position and a velocity for each particle.
    particles: Vec<[[f64; 3]; 2]>,
    /// The mean edge, the mean volume and the size of the uncut mesh.
    grain: [f64; 3],
    refinement: f64,
    crumbs: (u32, f64),
    /// For each ring: how far it has closed, and which of its strings are whole.
    straps: Vec<(f64, Vec<bool>)>,
}

impl StoredState {
    pub fn of(body: &Body) -> Self {
        Self {
            particles: body
                .mesh
                .particles()
                .map(|p| [body.positions[p].into(), body.velocities[p].into()])
                .collect(),
            grain: [body.grain.edge, body.grain.volume, body.grain.size],
            refinement: body.refinement,
            crumbs: (body.crumbs.count as u32, body.crumbs.mass),
            straps: body
                .rings
                .all
                .values()
                .map(|worn| worn.strap.stored())
                .collect(),
        }
    }

    /// On a body that has just been made from the saved mesh.
    pub fn restore(&self, body: &mut Body) -> Result<()> {
        ensure!(
            self.particles.len() == body.positions.len(),
            "the motion is for another number of particles"
        );
        let is_sound = |value: &f64| value.is_finite() && *value >= 0.0;
        let is_finite = self
            .particles
            .as_flattened()
            .as_flattened()
            .iter()
            .all(|value| value.is_finite());
        ensure!(
            is_finite && self.grain.iter().chain([&self.refinement]).all(is_sound),
            "a number is out of range"
        );
        (body.positions, body.velocities) = self
            .particles
            .iter()
            .map(|&[at, v]| (DVec3::from(at), DVec3::from(v)))
            .unzip();
        [body.grain.edge, body.grain.volume, body.grain.size] = self.grain;
        (body.refinement, body.crumbs) = (
            self.refinement,
            Crumbs {
                count: self.crumbs.0 as usize,
                mass: self.crumbs.1,
            },
        );
        Ok(())
    }

    /// Once it has its rings again.
    pub fn restore_straps(&self, body: &mut Body) {
        body.rings
            .all
            .values_mut()
            .zip(&self.straps)
            .for_each(|(worn, stored)| worn.strap.restore(stored));
    }
}

impl Body {
    /// Says that a pin has come this far already.
    pub(crate) fn set_pin_offset(&mut self, pin: PinId, offset: DVec3) {
        self.pins
            .all
            .get_mut(&pin)
            .into_iter()
            .for_each(|pin| (pin.offset, pin.next_offset) = (offset, offset));
    }

    pub(crate) fn regions(&self) -> &std::collections::BTreeMap<crate::mesh::Tag, super::Region> {
        &self.materials.regions
    }
}
