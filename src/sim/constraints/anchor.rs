//! Anchors: the flesh that a constraint acts on, and how that follows cuts and tears.

use glam::DVec3;

use crate::mesh::{Blend, ParticleId, TetMesh};
use crate::sim::ids::BodyId;

/// A place in the flesh, as a set of particles.
#[derive(Clone, Debug)]
pub(crate) struct Anchor {
    /// The body that the particles are of, if that is not the one which has the constraint.
    pub body: Option<BodyId>,
    /// Sorted.
    particles: Vec<ParticleId>,
    /// One for each particle, if the anchor fades toward its rim.
    grips: Option<Vec<Grip>>,
}

/// One particle's part in an anchor that fades.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grip {
    /// From 0 to 1, except in a tie's anchor, where some are negative.
    pub weight: f64,
    /// From the anchor's centre to the particle, as they were when the anchor was made.
    pub offset: DVec3,
}

impl Anchor {
    /// An anchor with a sharp rim, whose particles all count alike. They must be sorted and distinct.
    pub fn sharp(particles: Vec<ParticleId>) -> Self {
        debug_assert!(particles.is_sorted_by(|a, b| a < b));
        Self {
            body: None,
            particles,
            grips: None,
        }
    }

    /// An anchor about a centre, whose particles have these weights. They must be sorted and distinct.
    pub fn fading(center: DVec3, weights: &[(ParticleId, f64)], positions: &[DVec3]) -> Self {
        let grip = |&(particle, weight): &(ParticleId, f64)| Grip {
            weight,
            offset: positions[particle] - center,
        };
        Self {
            grips: Some(weights.iter().map(grip).collect()),
            ..Self::sharp(weights.iter().map(|&(particle, _)| particle).collect())
        }
    }

    /// An anchor that fades, from what [`grips`](Self::grips) gave.
    pub(super) fn of_grips(grips: impl Iterator<Item = (ParticleId, Grip)>) -> Self {
        let (particles, grips) = grips.unzip();
        Self {
            grips: Some(grips),
            ..Self::sharp(particles)
        }
    }

    pub fn particles(&self) -> &[ParticleId] {
        &self.particles
    }

    /// Each particle of an anchor that fades, with its grip.
    pub fn grips(&self) -> impl Iterator<Item = (ParticleId, Grip)> {
        let grips = self.grips.iter().flatten().copied();
        self.particles.iter().copied().zip(grips)
    }

    /// The mass of an anchor that fades, with each particle counted by its weight.
    pub fn weighted_mass(&self, masses: &[f64]) -> f64 {
        self.grips()
            .map(|(particle, grip)| masses[particle] * grip.weight)
            .sum()
    }

    /// Follows an edit that makes or moves a particle, and says whether that is now in the anchor.
    ///
    /// A sharp anchor takes a particle that lies wholly between its own. One that fades gives the
    /// particle the grip that the flesh has there.
    pub(super) fn carry(
        &mut self,
        particle: ParticleId,
        from: &Blend,
        positions: &[DVec3],
    ) -> bool {
        let place = self.particles.binary_search(&particle);
        if let Some(grips) = &mut self.grips {
            let grip_of =
                |parent: ParticleId| Some(grips[self.particles.binary_search(&parent).ok()?]);
            let Some(grip) = blend_grips(from, positions, grip_of) else {
                return false;
            };
            match place {
                Ok(place) => grips[place] = grip,
                Err(place) => grips.insert(place, grip),
            }
        } else if !from
            .particles()
            .all(|parent| self.particles.binary_search(&parent).is_ok())
        {
            return false;
        }
        if let Err(place) = place {
            self.particles.insert(place, particle);
        }
        true
    }

    /// Whether it would hold the same flesh if a particle were merged into one of its neighbours.
    pub(super) fn allows_merge(
        &self,
        particle: ParticleId,
        into: ParticleId,
        mesh: &TetMesh,
    ) -> bool {
        let has = |particle: ParticleId| self.particles.binary_search(&particle).is_ok();
        if !has(particle) {
            return true;
        }
        if self.grips.is_some() {
            return has(into);
        }
        // A sharp anchor keeps its rim, so it must have all that is around the particle: on the
        // skin if the particle is there, since it may hold nothing deeper.
        let skin = mesh.boundary_around(particle);
        let mut skin = skin.filter(|&face| !mesh.is_exposed(face)).peekable();
        let is_surrounded = if skin.peek().is_some() {
            skin.flat_map(|face| mesh.face_corners(face)).all(has)
        } else {
            let tets = mesh.tets_around(particle);
            tets.flat_map(|tet| mesh.corners(tet)).all(has)
        };
        has(into) && is_surrounded
    }

    /// Lets go of all its flesh.
    pub(super) fn release(&mut self) {
        *self = Self::sharp(Vec::new());
    }

    /// Lets go of the particles that an edit has removed.
    pub(super) fn drop_removed(&mut self, mesh: &TetMesh) {
        if let Some(grips) = &mut self.grips {
            debug_assert_eq!(grips.len(), self.particles.len());
            let mut is_kept = self
                .particles
                .iter()
                .map(|&particle| mesh.has_particle(particle));
            grips.retain(|_| is_kept.next() == Some(true));
        }
        self.particles
            .retain(|&particle| mesh.has_particle(particle));
    }
}

/// The grip at a point between particles, unless none of them has one.
fn blend_grips(
    from: &Blend,
    positions: &[DVec3],
    grip_of: impl Fn(ParticleId) -> Option<Grip>,
) -> Option<Grip> {
    let weight = from.mix(|parent, share| grip_of(parent).map_or(0.0, |grip| grip.weight * share));
    // The new particle is to be as far from where the anchor wants it as its parents are, on average.
    let lag = |parent: ParticleId, share: f64| {
        grip_of(parent).map_or(DVec3::ZERO, |grip| {
            (grip.offset - positions[parent]) * grip.weight / weight * share
        })
    };
    (weight > 0.0).then(|| Grip {
        weight,
        offset: from.of(positions) + from.mix(lag),
    })
}
