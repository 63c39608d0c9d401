//! Connected pieces: sets of tets joined through particles.

use super::{DisjointSets, ParticleId, TetMesh};

/// Pieces are numbered in the order of their first particles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pieces {
    of_particle: Vec<u32>,
    first_particles: Vec<ParticleId>,
}

impl Pieces {
    pub fn of(mesh: &TetMesh) -> Self {
        let mut sets = DisjointSets::new(mesh.positions.len());
        mesh.tets()
            .for_each(|tet| sets.join(mesh.corners(tet).map(ParticleId::index)));
        // Removed particles are sets of their own, and get no number.
        let (sets, count) = sets.into_labels();
        let mut numbers = vec![None; count];
        let mut pieces = Self {
            of_particle: vec![0; sets.len()],
            first_particles: Vec::new(),
        };
        for particle in mesh.particles() {
            pieces.of_particle[particle] =
                *numbers[sets[particle] as usize].get_or_insert_with(|| {
                    pieces.first_particles.push(particle);
                    pieces.first_particles.len() as u32 - 1
                });
        }
        pieces
    }

    pub fn count(&self) -> usize {
        self.first_particles.len()
    }

    pub fn of_particle(&self, particle: ParticleId) -> usize {
        self.of_particle[particle] as usize
    }

    pub fn first_particles(&self) -> &[ParticleId] {
        &self.first_particles
    }
}
