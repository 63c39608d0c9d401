//! A block: up to a few thousand neighbouring tets, packed into batches that share no particle.

use super::Model;
use super::batch::{Batch, CORNERS, LANES, TETS};
use super::pairing::{Couple, couples};
use super::scratch::{MAX_PARTICLES, Slot};
use super::sweep::Motions;
use super::vacancies::Vacancies;
use crate::mesh::{ParticleId, TetId, TetMesh, distinct};

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub tets: Vec<TetId>,
    /// Those that must be packed again, or taken out.
    pub stale: Vec<TetId>,
    /// Sorted. A particle's place here is its slot in the scratch array.
    pub particles: Vec<ParticleId>,
    /// Those that no earlier block in the order has, which this one moves on.
    pub wards: Vec<Slot>,
    pub motions: Motions,
    pub batches: Vec<Batch>,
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
    couple: Couple,
    volume: f32,
    frequency: f32,
}

pub(super) fn distinct_corners(mesh: &TetMesh, tets: &[TetId]) -> Vec<ParticleId> {
    distinct(tets.iter().flat_map(|&tet| mesh.corners(tet)))
}

impl Block {
    pub fn unpacked(tets: Vec<TetId>) -> Self {
        Self {
            stale: tets.clone(),
            tets,
            ..Self::default()
        }
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.batches[..])
            + size_of_val(&self.seats[..])
            + 4 * self.tets.len()
            + 6 * self.particles.len()
    }

    /// Takes the stale tets and their partners out of their lanes, and puts those that are left wherever there is room.
    pub fn repack(&mut self, model: &Model) {
        let mesh = model.mesh;
        self.stale.sort_unstable();
        self.stale.dedup();
        let is_patchy =
            10 * self.tets.len() < 13 * LANES * self.batches.len() && self.batches.len() > 32;
        if is_patchy
            || 2 * self.stale.len() > self.tets.len()
            || self.particles.len() + 4 * self.stale.len() > MAX_PARTICLES
        {
            *self = Self::unpacked(std::mem::take(&mut self.tets));
        }
        let (stale, mut unseated) = (std::mem::take(&mut self.stale), Vec::new());
        for (batch, seats) in self.batches.iter_mut().zip(&mut self.seats) {
            for (lane, seat) in seats.iter_mut().enumerate() {
                if let Some(seat) = seat.take_if(|seat| {
                    seat.couple
                        .tets()
                        .any(|tet| stale.binary_search(&tet).is_ok())
                }) {
                    batch.clear_lane(lane);
                    unseated.extend(seat.couple.tets());
                }
            }
        }

        // An edit brings only new particles to a block, so they go last and no slot moves.
        let mut waiting = distinct(
            stale
                .into_iter()
                .chain(unseated)
                .filter(|&tet| mesh.has_tet(tet)),
        );
        let known = self.particles.last().copied();
        self.particles.extend(
            distinct_corners(mesh, &waiting)
                .into_iter()
                .filter(|&p| Some(p) > known),
        );
        waiting.retain(|&tet| !mesh.is_flat(tet));
        self.seat(couples(mesh, &waiting), model);

        let seats = || self.seats.as_flattened().iter().flatten();
        self.volume = seats().map(|seat| f64::from(seat.volume)).sum();
        self.demand = seats()
            .map(|seat| f64::from(seat.volume) * f64::from(seat.frequency))
            .sum();
    }

    /// Puts each pair in the first batch that has a free lane and none of its particles.
    fn seat(&mut self, waiting: Vec<Couple>, model: &Model) {
        let with_slots = |couple: Couple| {
            let mut slots = couple
                .corners(model.mesh)
                .map(|p| self.particles.partition_point(|&other| other < p));
            let first = slots.next().unwrap_or_default();
            // A tet that is alone repeats a corner.
            (
                couple,
                std::array::from_fn::<_, CORNERS, _>(|i| {
                    if i == 0 {
                        first
                    } else {
                        slots.next().unwrap_or(first)
                    }
                }),
            )
        };
        let mut waiting: Vec<_> = waiting.into_iter().map(with_slots).collect();
        // A particle's pairs all need different batches, so the busiest particles choose first.
        let mut valence = vec![0u32; self.particles.len()];
        waiting
            .iter()
            .flat_map(|(_, slots)| slots)
            .for_each(|&slot| valence[slot] += 1);
        waiting.sort_by_cached_key(|(_, slots)| {
            std::cmp::Reverse(slots.iter().map(|&slot| valence[slot]).max())
        });

        let mut vacancies =
            Vacancies::new(self.particles.len(), self.batches.len() + waiting.len());
        for (index, (batch, seats)) in self.batches.iter().zip(&self.seats).enumerate() {
            for lane in (0..LANES).filter(|&lane| seats[lane].is_some()) {
                let slots = batch.slots.iter().map(|corner| corner[lane].index());
                vacancies.take(index, slots.filter(|&slot| slot < MAX_PARTICLES));
            }
        }
        let fewest = waiting
            .len()
            .div_ceil(LANES)
            .saturating_sub(self.batches.len());
        self.batches.reserve_exact(fewest + fewest / 8);
        for (couple, slots) in waiting {
            let batch = vacancies.first_for(slots);
            if batch == self.batches.len() {
                self.batches
                    .reserve_exact(if batch == self.batches.capacity() {
                        1 + batch / 8
                    } else {
                        0
                    });
                self.batches.push(Batch::default());
                self.seats.push([None; LANES]);
            }
            let lane = self.seats[batch]
                .iter()
                .take_while(|seat| seat.is_some())
                .count();
            self.seats[batch][lane] = Some(self.fill_lane(batch, lane, couple, slots, model));
            vacancies.take(batch, slots.into_iter());
        }
    }

    fn fill_lane(
        &mut self,
        batch: usize,
        lane: usize,
        couple: Couple,
        slots: [usize; CORNERS],
        model: &Model,
    ) -> Seat {
        let (batch, mut volume, mut demand) = (&mut self.batches[batch], 0.0, 0.0);
        for (corner, particle) in couple.corners(model.mesh).enumerate() {
            batch.set_corner(lane, corner, slots[corner], model.pins.holds(particle));
        }
        for ((tet, corners), elements) in couple.tets().zip(TETS).zip(&mut batch.tets) {
            let (corners, material) = (
                corners.map(|i| self.particles[slots[i]]),
                model.materials.of(model.mesh.tet_tag(tet)),
            );
            let [own, frequency] = elements.fill_lane(lane, corners, &material, model);
            (volume, demand) = (volume + own, demand + own * frequency);
        }
        Seat {
            couple,
            volume: volume as f32,
            frequency: (demand / volume) as f32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::{BoxBuilder, EllipsoidBuilder};
    use crate::{Blade, Body, CutMode, Material, World};

    #[test]
    fn after_cuts_each_tet_has_one_lane_and_no_batch_repeats_a_particle() {
        let mut world = World::default();
        let id = world.add(
            Body::new(
                EllipsoidBuilder::new([0.1; 3]).cells(8).build().unwrap(),
                Material::default(),
            )
            .unwrap(),
        );
        for (x, mode) in [
            (0.01, CutMode::Exact),
            (0.04, CutMode::Remove),
            (-0.03, CutMode::Split),
            (-0.05, CutMode::Exact),
        ] {
            let blade = Blade::sweep(
                [[x, 0.1, -1.0], [x, 0.1, 0.05]],
                [[x, -0.1, -1.0], [x, -0.1, 0.05]],
            );
            for part in 0..10 {
                world.cut(&blade.part(part, 10), mode);
                let (body, mut seated) = (world.body(id), Vec::new());
                for block in &body.solver.blocks {
                    for (batch, seats) in block.batches.iter().zip(&block.seats) {
                        let at = |corner: usize, lane: usize| {
                            block
                                .particles
                                .get(batch.slots[corner][lane].index())
                                .copied()
                        };
                        let used: Vec<_> = (0..CORNERS * LANES)
                            .filter_map(|i| at(i / LANES, i % LANES))
                            .collect();
                        let tets = |lane: usize| {
                            seats[lane].into_iter().flat_map(|seat| seat.couple.tets())
                        };
                        assert_eq!(distinct(used.clone()).len(), used.len());
                        assert_eq!(
                            distinct_corners(
                                &body.mesh,
                                &(0..LANES).flat_map(tets).collect::<Vec<_>>()
                            )
                            .len(),
                            used.len()
                        );
                        for (lane, (tet, corners)) in (0..LANES)
                            .flat_map(|lane| tets(lane).zip(TETS).map(move |both| (lane, both)))
                        {
                            assert_eq!(
                                distinct(corners.map(|corner| at(corner, lane).unwrap())),
                                distinct(body.mesh.corners(tet))
                            );
                            seated.push(tet);
                        }
                    }
                }
                seated.sort_unstable();
                assert!(body.mesh.tets().eq(seated));
            }
        }
    }

    #[test]
    fn batches_are_nearly_full() {
        let meshes = [
            BoxBuilder::new([0.4, 0.1, 0.1]).cells([24, 6, 6]).build(),
            EllipsoidBuilder::new([0.1; 3]).cells(20).build(),
        ];
        for body in meshes.map(|mesh| Body::new(mesh.unwrap(), Material::default()).unwrap()) {
            let lanes: usize = body
                .solver
                .blocks
                .iter()
                .map(|block| 2 * LANES * block.batches.len())
                .sum();
            println!("{:.3} full", body.mesh.tet_count() as f64 / lanes as f64);
            assert!(body.mesh.tet_count() as f64 > 0.9 * lanes as f64);
        }
    }
}
