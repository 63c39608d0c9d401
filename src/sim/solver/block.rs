//! A block: up to a few thousand neighbouring tets, packed into batches that share no particle.

use glam::{DMat3, DVec3};

use super::kernel::{self, Batch, LANES};
use super::particles::Particles;
use super::scratch::{MAX_PARTICLES, Scratch, Slot};
use super::vacancies::Vacancies;
use super::{Model, Substeps};
use crate::mesh::geometry::{edge_matrix, largest_eigenvalue, rms_edge};
use crate::mesh::{ParticleId, TetId, TetMesh, distinct};

/// A sweep softens shear more than volume. Fitted to beams with Poisson's ratios from 0 to 0.49.
const SHEAR_DEMAND: f64 = 4.5;

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub tets: Vec<TetId>,
    /// Those that must be packed again, or taken out.
    pub stale: Vec<TetId>,
    /// Sorted. A particle's place here is its slot in the scratch array.
    pub particles: Vec<ParticleId>,
    batches: Vec<Batch>,
    /// What is in each batch's lanes.
    seats: Vec<[Option<Seat>; LANES]>,
    /// Whether any of it is in a piece that is awake.
    pub is_awake: bool,
    pub volume: f64,
    /// The sum of each tet's volume times its natural frequency.
    pub demand: f64,
}

#[derive(Clone, Copy, Debug)]
struct Seat {
    tet: TetId,
    volume: f32,
    frequency: f32,
}

pub(super) fn distinct_corners(mesh: &TetMesh, tets: &[TetId]) -> Vec<ParticleId> {
    distinct(tets.iter().flat_map(|&tet| mesh.corners(tet)))
}

impl Block {
    pub fn unpacked(tets: Vec<TetId>) -> Self {
        Self { stale: tets.clone(), tets, ..Self::default() }
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.batches[..]) + size_of_val(&self.seats[..]) + 4 * (self.tets.len() + self.particles.len())
    }

    /// Takes the stale tets out of their lanes, and puts those that are left wherever there is room.
    pub fn repack(&mut self, model: &Model) {
        let mesh = model.mesh;
        self.stale.sort_unstable();
        self.stale.dedup();
        let is_patchy = 2 * self.tets.len() < LANES * self.batches.len() || 2 * self.stale.len() > self.tets.len();
        if is_patchy || self.particles.len() + 4 * self.stale.len() > MAX_PARTICLES {
            *self = Self::unpacked(std::mem::take(&mut self.tets));
        }
        let mut stale = std::mem::take(&mut self.stale);
        for (batch, seats) in self.batches.iter_mut().zip(&mut self.seats) {
            for (lane, seat) in seats.iter_mut().enumerate() {
                if seat.take_if(|seat| stale.binary_search(&seat.tet).is_ok()).is_some() {
                    batch.clear_lane(lane);
                }
            }
        }

        // An edit brings only new particles to a block, so they go last and no slot moves.
        stale.retain(|&tet| mesh.has_tet(tet));
        let known = self.particles.last().copied();
        self.particles.extend(distinct_corners(mesh, &stale).into_iter().filter(|&p| Some(p) > known));
        let slot = |p: ParticleId| self.particles.partition_point(|&other| other < p);
        let waiting = stale.into_iter().filter(|&tet| !mesh.is_flat(tet)).map(|tet| (tet, mesh.corners(tet).map(slot)));
        self.seat(waiting.collect(), model);

        let seats = || self.seats.as_flattened().iter().flatten();
        self.volume = seats().map(|seat| f64::from(seat.volume)).sum();
        self.demand = seats().map(|seat| f64::from(seat.volume) * f64::from(seat.frequency)).sum();
    }

    /// Puts each tet in the first batch that has a free lane and none of its particles.
    fn seat(&mut self, mut waiting: Vec<(TetId, [usize; 4])>, model: &Model) {
        // A particle's tets all need different batches, so the busiest particles choose first.
        let mut valence = vec![0u32; self.particles.len()];
        waiting.iter().flat_map(|(_, slots)| slots).for_each(|&slot| valence[slot] += 1);
        waiting.sort_by_cached_key(|(_, slots)| std::cmp::Reverse(slots.iter().map(|&slot| valence[slot]).max()));

        let mut vacancies = Vacancies::new(self.particles.len(), self.batches.len() + waiting.len());
        for (index, (batch, seats)) in self.batches.iter().zip(&self.seats).enumerate() {
            for lane in (0..LANES).filter(|&lane| seats[lane].is_some()) {
                vacancies.take(index, batch.slots.each_ref().map(|corner| corner[lane].index()));
            }
        }
        for (tet, slots) in waiting {
            let batch = vacancies.first_for(slots);
            if batch == self.batches.len() {
                self.batches.push(Batch::EMPTY);
                self.seats.push([None; LANES]);
            }
            let lane = self.seats[batch].iter().take_while(|seat| seat.is_some()).count();
            self.fill_lane(batch, lane, tet, slots, model);
            vacancies.take(batch, slots);
        }
    }

    fn fill_lane(&mut self, index: usize, lane: usize, tet: TetId, slots: [usize; 4], model: &Model) {
        let (mesh, batch) = (model.mesh, &mut self.batches[index]);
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

        let frequency = ((bulk + SHEAR_DEMAND * shear) * volume * free_mobility).sqrt();
        self.seats[index][lane] = Some(Seat { tet, volume: volume as f32, frequency: frequency as f32 });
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
        if !self.is_awake {
            return;
        }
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

#[cfg(test)]
mod tests {
    use glam::Vec3A;

    use super::*;
    use crate::mesh::EllipsoidBuilder;
    use crate::{Blade, Body, CutMode, Material, Simd, World};

    fn ball() -> Body {
        Body::new(EllipsoidBuilder::new([0.1; 3]).cells(8).build().unwrap(), Material::default()).unwrap()
    }

    #[test]
    fn after_cuts_each_tet_has_one_lane_and_no_batch_repeats_a_particle() {
        let mut world = World::default();
        let id = world.add(ball());
        for (x, mode) in
            [(0.01, CutMode::Exact), (0.04, CutMode::Remove), (-0.03, CutMode::Split), (-0.05, CutMode::Exact)]
        {
            let blade = Blade::sweep([[x, 0.1, -1.0], [x, 0.1, 0.05]], [[x, -0.1, -1.0], [x, -0.1, 0.05]]);
            for part in 0..10 {
                world.cut(&blade.part(part, 10), mode);
                let (body, mut seated) = (world.body(id), Vec::new());
                for block in &body.solver.blocks {
                    for (batch, seats) in block.batches.iter().zip(&block.seats) {
                        let tets: Vec<_> = seats.iter().flatten().map(|seat| seat.tet).collect();
                        assert_eq!(distinct_corners(&body.mesh, &tets).len(), 4 * tets.len());
                        for (lane, seat) in seats.iter().enumerate() {
                            let packed = batch.slots.map(|corner| block.particles.get(corner[lane].index()).copied());
                            assert_eq!(packed, seat.map_or([None; 4], |seat| body.mesh.corners(seat.tet).map(Some)));
                        }
                        seated.extend(tets);
                    }
                }
                seated.sort_unstable();
                assert!(body.mesh.tets().eq(seated));
            }
        }
    }

    /// Most machines cannot run AVX-512, but any can run its code with emulated registers.
    #[test]
    fn sixteen_lanes_at_once_give_what_four_do() {
        let body = ball();
        let mut block = body.solver.blocks[0].clone();
        block.measure_edges(&body.positions.iter().map(|p| *p * (1.0 + p.x)).collect::<Vec<_>>());
        let start = || {
            let mut scratch = Scratch::default();
            block.particles.iter().zip(&mut scratch.0).for_each(|(&p, slot)| slot[3] = body.masses[p].recip() as f32);
            scratch
        };
        let (mut narrow, mut wide, portable) = (start(), start(), *Simd::available().last().unwrap());
        let substeps = Substeps { count: 1, dt: 1e-3, gravity: Vec3A::ZERO, friction: 0.0, simd: portable };
        kernel::sweep(&block.batches, &mut narrow, &substeps, &|_, _| {});
        let emulated = fearless_simd::Fallback::new();
        kernel::sweep_with::<_, fearless_simd::f32x16<_>, 1>(emulated, &block.batches, &mut wide, 1e-3, &|_, _| {});
        assert!(narrow.0 == wide.0 && narrow.0 != start().0);
    }
}
