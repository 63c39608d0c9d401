//! Connected pieces: sets of tets joined through particles.

use rustc_hash::FxHashMap;

use super::changes::Blend;
use super::ids::ParticleId;
use super::sets::DisjointSets;
use super::tet_mesh::TetMesh;

impl TetMesh {
    /// How many sets of tets there are that share no particle with each other.
    pub fn piece_count(&self) -> usize {
        Pieces::of(self).count()
    }
}

/// Pieces are numbered in the order of their first particles. A removed particle is in piece 0.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pieces {
    of_particle: Vec<u32>,
    first_particles: Vec<ParticleId>,
}

/// Searches that spread from each particle that an edit touched, and merge where they meet.
struct Flood {
    /// The search that reached each particle first.
    finders: FxHashMap<ParticleId, usize>,
    queue: Vec<ParticleId>,
    merged: DisjointSets,
    /// For the root of each merged search: how many of its particles are yet to be visited.
    unvisited: Vec<usize>,
    /// For each old piece: how many of its searches are neither merged away nor finished.
    rivals: Vec<usize>,
}

impl Pieces {
    pub fn of(mesh: &TetMesh) -> Self {
        let mut sets = DisjointSets::new(mesh.positions.len());
        for tet in mesh.tets() {
            sets.join(mesh.corners(tet).map(ParticleId::index));
        }
        let labels = sets.into_labels();
        let mut pieces = Self {
            of_particle: labels.of_member,
            first_particles: Vec::new(),
        };
        pieces.renumber(mesh, labels.count);
        for index in (0..mesh.positions.len()).map(ParticleId::new) {
            if !mesh.has_particle(index) {
                pieces.of_particle[index] = 0;
            }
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

    /// Puts a particle that has just been made in its parents' piece.
    pub fn carry(&mut self, particle: ParticleId, from: &Blend) {
        if particle.index() == self.of_particle.len() {
            self.of_particle.push(self.of_particle[from.heaviest()]);
        }
    }

    /// Follows an edit, and gives for each piece the number of the one that it was, or was part of.
    ///
    /// `touched` has each particle that has lost a neighbour or been removed, once. The search stops
    /// when at most one part of each old piece is still growing, so the largest part costs nothing.
    pub fn follow(&mut self, mesh: &TetMesh, touched: &[ParticleId]) -> Vec<usize> {
        let (seeds, removed): (Vec<_>, Vec<_>) =
            touched.iter().partition(|&&p| mesh.has_particle(p));
        let mut flood = Flood::new(&seeds, self);
        flood.spread(mesh, self);

        let mut origins: Vec<_> = (0..self.count()).collect();
        let mut new_labels = vec![None; seeds.len()];
        for &particle in &flood.queue {
            let root = flood.merged.root(flood.finders[&particle]);
            if flood.unvisited[root] == 0 {
                // A search that finished has covered a whole piece, which gets a label of its own.
                let label = *new_labels[root].get_or_insert_with(|| {
                    origins.push(self.of_particle(particle));
                    origins.len() as u32 - 1
                });
                self.of_particle[particle] = label;
            }
        }
        let mut lost_a_first = false;
        for particle in removed {
            lost_a_first |= self.first_particles.binary_search(&particle).is_ok();
            self.of_particle[particle] = 0;
        }
        if origins.len() == self.count() && !lost_a_first {
            return origins;
        }
        let labels = self.renumber(mesh, origins.len());
        labels.into_iter().map(|label| origins[label]).collect()
    }

    /// Turns labels under `label_count` into numbers, and gives the label that each piece had.
    fn renumber(&mut self, mesh: &TetMesh, label_count: usize) -> Vec<usize> {
        let mut numbers = vec![None; label_count];
        let mut labels = Vec::new();
        self.first_particles.clear();
        for particle in mesh.particles() {
            let label = self.of_particle(particle);
            self.of_particle[particle] = *numbers[label].get_or_insert_with(|| {
                self.first_particles.push(particle);
                labels.push(label);
                labels.len() as u32 - 1
            });
        }
        labels
    }
}

impl Flood {
    fn new(seeds: &[ParticleId], pieces: &Pieces) -> Self {
        let mut rivals = vec![0; pieces.count()];
        for &seed in seeds {
            rivals[pieces.of_particle(seed)] += 1;
        }
        Self {
            finders: seeds.iter().copied().zip(0..).collect(),
            queue: seeds.to_vec(),
            merged: DisjointSets::new(seeds.len()),
            unvisited: vec![1; seeds.len()],
            rivals,
        }
    }

    fn spread(&mut self, mesh: &TetMesh, pieces: &Pieces) {
        let mut neighbors = Vec::new();
        let mut visited = 0;
        while let Some(&particle) = self.queue.get(visited) {
            visited += 1;
            let piece = pieces.of_particle(particle);
            if self.rivals[piece] <= 1 {
                continue;
            }
            let mut root = self.merged.root(self.finders[&particle]);
            mesh.list_neighbors(particle, &mut neighbors);
            for &neighbor in &neighbors {
                let finder = *self.finders.entry(neighbor).or_insert_with(|| {
                    self.queue.push(neighbor);
                    self.unvisited[root] += 1;
                    root
                });
                let other = self.merged.root(finder);
                if other != root {
                    let unvisited = self.unvisited[root] + self.unvisited[other];
                    self.merged.join([root, other]);
                    root = root.min(other);
                    self.unvisited[root] = unvisited;
                    self.rivals[piece] -= 1;
                }
            }
            self.unvisited[root] -= 1;
            if self.unvisited[root] == 0 {
                self.rivals[piece] -= 1;
            }
        }
    }
}
