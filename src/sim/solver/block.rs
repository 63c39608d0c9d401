//! A block: up to a few thousand neighbouring tets, packed into batches that share no particle.

use glam::{DMat3, DVec3};

use super::kernel::{self, Batch, LANES};
use super::particles::Particles;
use super::scratch::{Scratch, Slot};
use super::{Model, Substeps};
use crate::mesh::geometry::{edge_matrix, largest_eigenvalue, rms_edge};
use crate::mesh::{ParticleId, TetId, TetMesh};

/// A sweep softens shear more than volume. Fitted to beams with Poisson's ratios from 0 to 0.49.
const SHEAR_DEMAND: f64 = 4.5;

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub tets: Vec<TetId>,
    /// Whether all that follows must be made again.
    pub stale: bool,
    /// Sorted. A particle's place here is its slot in the scratch array.
    pub particles: Vec<ParticleId>,
    pub batches: Vec<Batch>,
    pub volume: f64,
    /// The sum of each tet's volume times its natural frequency.
    pub demand: f64,
}

pub(super) fn distinct_corners(mesh: &TetMesh, tets: &[TetId]) -> Vec<ParticleId> {
    let mut corners: Vec<_> = tets.iter().flat_map(|&tet| mesh.corners(tet)).collect();
    corners.sort_unstable();
    corners.dedup();
    corners
}

impl Block {
    pub fn unpacked(tets: Vec<TetId>) -> Self {
        Self { tets, stale: true, ..Self::default() }
    }

    pub fn pack(&mut self, model: &Model) {
        let mesh = model.mesh;
        let tets = std::mem::take(&mut self.tets);
        *self = Self { particles: distinct_corners(mesh, &tets), tets, ..Self::default() };
        self.particles.shrink_to_fit();
        let slot = |p: ParticleId| self.particles.partition_point(|&other| other < p);
        let solid = self.tets.iter().filter(|&&tet| !mesh.is_flat(tet));
        let mut waiting: Vec<_> = solid.map(|&tet| (tet, mesh.corners(tet).map(slot))).collect();

        // A particle's tets all need different batches, so the busiest particles choose first.
        let mut valence = vec![0u32; self.particles.len()];
        waiting.iter().flat_map(|(_, slots)| slots).for_each(|&slot| valence[slot] += 1);
        waiting.sort_by_cached_key(|(_, slots)| std::cmp::Reverse(slots.iter().map(|&slot| valence[slot]).max()));

        // Bit sets over batches: those that are full, and those that use each slot.
        let words = waiting.len().div_ceil(64);
        let (mut full, mut used) = (vec![0u64; words], vec![0u64; words * self.particles.len()]);
        let mut filled: Vec<usize> = Vec::new();
        for (tet, slots) in waiting {
            let taken = |word: usize| slots.iter().fold(full[word], |taken, &slot| taken | used[slot * words + word]);
            // There are at most as many batches as tets so far, so some word has room.
            let word = (0..words).find(|&word| taken(word) != u64::MAX).unwrap_or(0);
            let bit = taken(word).trailing_ones();
            let batch = 64 * word + bit as usize;
            if batch == self.batches.len() {
                self.batches.push(Batch::EMPTY);
                filled.push(0);
            }
            self.fill_lane(batch, filled[batch], tet, slots, model);
            filled[batch] += 1;
            full[word] |= u64::from(filled[batch] == LANES) << bit;
            slots.iter().for_each(|&slot| used[slot * words + word] |= 1 << bit);
        }
        self.batches.shrink_to_fit();
    }

    fn fill_lane(&mut self, batch: usize, lane: usize, tet: TetId, slots: [usize; 4], model: &Model) {
        let (mesh, batch) = (model.mesh, &mut self.batches[batch]);
        let material = model.materials.of(mesh.tet_tag(tet));
        let (shear, bulk) = (material.shear_modulus(), material.volume_modulus());
        let edges = edge_matrix(mesh.tet_points(tet));
        let volume = edges.determinant() / 6.0;
        let DMat3 { x_axis: g1, y_axis: g2, z_axis: g3 } = edges.inverse().transpose();

        // How readily the corners give way, direction by direction: sum(w g gᵀ).
        let (mut mobility, mut free_mobility, mut inverse_masses) = (DMat3::ZERO, 0.0, 0.0);
        for (corner, (particle, g)) in mesh.corners(tet).into_iter().zip([-g1 - g2 - g3, g1, g2, g3]).enumerate() {
            let weighted = g / model.masses[particle];
            free_mobility += weighted.dot(g);
            batch.slots[corner][lane] = Slot::new(slots[corner]);
            if model.pins.holds(particle) {
                batch.pinned |= 1 << (corner * LANES + lane);
            } else {
                inverse_masses += model.masses[particle].recip();
                mobility += DMat3::from_cols(weighted * g.x, weighted * g.y, weighted * g.z);
            }
        }
        for (entry, (a, b)) in [(g1, g1), (g2, g2), (g3, g3), (g1, g2), (g1, g3), (g2, g3)].into_iter().enumerate() {
            batch.metric[entry][lane] = (shear * volume * a.dot(b)) as f32;
        }
        batch.shear_rate[lane] = (shear * volume * largest_eigenvalue(mobility)) as f32;
        batch.twist_rate[lane] = (rms_edge(mesh.tet_points(tet)) * inverse_masses / 4.0) as f32;
        batch.pressure_slope[lane] = (bulk / (36.0 * volume)) as f32;
        batch.rest_pressure[lane] = (-shear / 6.0) as f32;
        batch.rest_triple[lane] = (6.0 * volume) as f32;

        self.volume += volume;
        self.demand += volume * ((bulk + SHEAR_DEMAND * shear) * volume * free_mobility).sqrt();
    }

    pub fn measure_edges(&mut self, positions: &[DVec3]) {
        let position = |slot: Slot| self.particles.get(slot.index()).map_or(DVec3::ZERO, |&p| positions[p]);
        for Batch { slots, start_edges, .. } in &mut self.batches {
            for (lane, &first) in slots[0].iter().enumerate() {
                let origin = position(first);
                for (ends, [x, y, z]) in slots[1..].iter().zip(&mut *start_edges) {
                    [x[lane], y[lane], z[lane]] = (position(ends[lane]) - origin).as_vec3().to_array();
                }
            }
        }
    }

    pub fn sweep(&self, particles: &Particles, scratch: &mut Scratch, substeps: &Substeps) {
        for (&particle, slot) in self.particles.iter().zip(&mut scratch.0) {
            *slot = particles.swept[particle].get().to_array();
        }
        kernel::sweep(&self.batches, scratch, substeps, &|slot, force| {
            let sum = &particles.forces[self.particles[slot]];
            sum.set(sum.get() + force.extend(0.0));
        });
        for (&particle, &slot) in self.particles.iter().zip(&scratch.0) {
            particles.swept[particle].set(slot.into());
        }
    }
}
