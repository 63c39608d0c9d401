//! A body's channels: the values that it keeps for each particle.

use std::num::NonZeroU64;

use glam::{DVec3, Vec3};

use super::rigged::RiggedParticle;
use crate::mesh::geometry::TET_EDGES;
use crate::mesh::{Blend, ParticleId, TetMesh, put};

/// Every list is indexed by [`ParticleId`], and keeps the slots of removed particles.
#[derive(Clone, Debug)]
pub(crate) struct Particles {
    pub positions: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    /// A quarter of the mass of each tet around the particle, and so 0 once it is removed.
    pub masses: Vec<f64>,
    /// The id of the constraint that holds the particle rigidly. If several would, the oldest does.
    pub holders: Vec<Option<NonZeroU64>>,
    /// How far the particle has gone since its piece's stillness was last measured afresh.
    pub strays: Vec<Vec3>,
    /// How long edges are meant to be here: as the uncut mesh's were, unless a small cut needs them shorter.
    pub spacings: Vec<f32>,
    /// How far under the boundary the visible skin is. It is empty if the boundary is the skin.
    pub insets: Vec<f32>,
    /// As a step begins: from the particle to the visible skin. It is empty if `insets` is.
    pub ways_to_skin: Vec<Vec3>,
    /// What a rig does with the particle. It is empty if there is no rig.
    pub rigged: Vec<RiggedParticle>,
    /// Where that rig's pose puts it. It is empty if `rigged` is.
    pub targets: Vec<DVec3>,
    /// A running total that grows by at least as much as any particle moves. So a box that was once
    /// around some particles, grown by what this has gained since, is around them still.
    pub travel: f64,
}

impl Particles {
    /// Particles that are still, free, and yet to be weighed.
    pub fn of(mesh: &TetMesh) -> Self {
        let positions = mesh.positions();
        let count = positions.len();
        Self {
            positions: positions.to_vec(),
            velocities: vec![DVec3::ZERO; count],
            masses: vec![0.0; count],
            holders: vec![None; count],
            strays: vec![Vec3::ZERO; count],
            spacings: mean_edges(mesh),
            insets: Vec::new(),
            ways_to_skin: Vec::new(),
            rigged: Vec::new(),
            targets: Vec::new(),
            travel: 0.0,
        }
    }

    /// Gives a particle that an edit has made or moved its value in each channel.
    ///
    /// A new channel follows cuts and tears by a line here.
    pub fn carry(&mut self, particle: ParticleId, from: &Blend) {
        debug_assert!(
            particle.index() <= self.positions.len(),
            "a new particle takes the next index"
        );
        let position = from.of(&self.positions);
        let velocity = from.of(&self.velocities);
        let spacing = from.mix(|parent, weight| self.spacings[parent] * weight as f32);
        put(&mut self.spacings, particle, spacing);
        if self.has_insets() {
            let inset = from.mix(|parent, weight| self.insets[parent] * weight as f32);
            put(&mut self.insets, particle, inset);
        }
        if !self.rigged.is_empty() {
            let rigged = RiggedParticle::blend(&self.rigged, from);
            let target = from.of(&self.targets);
            put(&mut self.rigged, particle, rigged);
            put(&mut self.targets, particle, target);
        }
        put(&mut self.positions, particle, position);
        put(&mut self.velocities, particle, velocity);

        // These are not blended. The edit weighs the particle when it ends, and the constraints
        // say whether they hold it.
        let count = self.positions.len();
        self.masses.resize(count, 0.0);
        self.holders.resize(count, None);
        self.strays.resize(count, Vec3::ZERO);
    }

    #[inline]
    pub fn is_held(&self, particle: ParticleId) -> bool {
        self.holders[particle].is_some()
    }

    /// Where a particle meets the floor, colliders and other bodies, as a step begins.
    #[inline]
    pub fn on_skin(&self, particle: ParticleId) -> DVec3 {
        match self.ways_to_skin.get(particle.index()) {
            Some(way) => self.positions[particle] + way.as_dvec3(),
            None => self.positions[particle],
        }
    }

    /// The height by which a particle is judged to be under the floor. The way to the skin turns from
    /// step to step, which must not count as sinking.
    #[inline]
    pub fn sunk_height(&self, particle: ParticleId) -> f64 {
        /// As a share of the inset.
        const SLACK: f32 = 0.5;
        let slack = self.insets.get(particle.index()).map(|inset| SLACK * inset);
        self.on_skin(particle).y + f64::from(slack.unwrap_or(0.0))
    }

    /// It is 0 for a particle that is held.
    pub fn free_inverse_mass(&self, particle: ParticleId) -> f64 {
        if self.is_held(particle) {
            0.0
        } else {
            self.masses[particle].recip()
        }
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.positions[..])
            + size_of_val(&self.velocities[..])
            + size_of_val(&self.masses[..])
            + size_of_val(&self.holders[..])
            + size_of_val(&self.strays[..])
            + size_of_val(&self.spacings[..])
            + size_of_val(&self.insets[..])
            + size_of_val(&self.ways_to_skin[..])
            + size_of_val(&self.rigged[..])
            + size_of_val(&self.targets[..])
    }
}

/// For each particle, the mean length of the edges of its tets.
fn mean_edges(mesh: &TetMesh) -> Vec<f32> {
    let mut sums = vec![0.0; mesh.positions().len()];
    let mut counts = vec![0u32; sums.len()];
    for tet in mesh.tets() {
        let points = mesh.tet_points(tet);
        let lengths = TET_EDGES.map(|[i, j]| points[i].distance(points[j]));
        for corner in mesh.corners(tet) {
            sums[corner] += lengths.iter().sum::<f64>();
            counts[corner] += TET_EDGES.len() as u32;
        }
    }
    let mean = |(sum, count): (f64, u32)| (sum / f64::from(count.max(1))) as f32;
    sums.into_iter().zip(counts).map(mean).collect()
}
