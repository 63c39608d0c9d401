//! Connected pieces: sets of tets joined through particles.

use super::{ParticleId, TetMesh};

/// Pieces are numbered in the order of their first particles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pieces {
    of_particle: Vec<u32>,
    first_particles: Vec<ParticleId>,
}

impl Pieces {
    pub fn of(mesh: &TetMesh) -> Self {
        // Union-find, in which a set's lowest particle is its root.
        let mut parent: Vec<u32> = (0..mesh.positions.len() as u32).collect();
        for tet in mesh.tets() {
            let roots = mesh.corners(tet).map(|p| find_root(&mut parent, p.0));
            let lowest = roots.into_iter().fold(u32::MAX, u32::min);
            roots.into_iter().for_each(|root| parent[root as usize] = lowest);
        }
        let mut pieces = Self { of_particle: vec![0; parent.len()], first_particles: Vec::new() };
        for particle in mesh.particles() {
            pieces.of_particle[particle] = if parent[particle] == particle.0 {
                pieces.first_particles.push(particle);
                pieces.count() as u32 - 1
            } else {
                pieces.of_particle[parent[particle] as usize]
            };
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

fn find_root(parent: &mut [u32], mut at: u32) -> u32 {
    while parent[at as usize] != at {
        parent[at as usize] = parent[parent[at as usize] as usize];
        at = parent[at as usize];
    }
    at
}
