//! Connected pieces: sets of tets joined through particles.

use super::ids::ParticleId;
use super::sets::DisjointSets;
use super::tet_mesh::TetMesh;

impl TetMesh {
    /// How many sets of tets there are that share no particle with each other.
    pub fn piece_count(&self) -> usize {
        Pieces::of(self).count()
    }
}

/// Pieces are numbered in the order of their first particles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pieces {
    of_particle: Vec<u32>,
    first_particles: Vec<ParticleId>,
}

impl Pieces {
    pub fn of(mesh: &TetMesh) -> Self {
        let mut sets = DisjointSets::new(mesh.positions.len());
        for tet in mesh.tets() {
            sets.join(mesh.corners(tet).map(ParticleId::index));
        }
        // Removed particles are sets of their own, and get no number.
        let labels = sets.into_labels();
        let mut numbers = vec![None; labels.count];
        let mut pieces = Self {
            of_particle: vec![0; labels.of_member.len()],
            first_particles: Vec::new(),
        };
        for particle in mesh.particles() {
            let set = labels.of_member[particle] as usize;
            let next = pieces.count() as u32;
            let number = *numbers[set].get_or_insert(next);
            if number == next {
                pieces.first_particles.push(particle);
            }
            pieces.of_particle[particle] = number;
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
