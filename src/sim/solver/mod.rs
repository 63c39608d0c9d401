//! XPBD with small steps (Macklin et al. 2019): many substeps, and one sweep over the tets in each.
//!
//! Tets are grouped into compact blocks, and a block's tets into batches of pairs that share no particle.
//! A thread copies a block's particles to a scratch array, sweeps its batches with SIMD, and copies
//! them back. Blocks that share a particle run in a fixed order, so the threads change no result.

mod batch;
mod block;
mod crew;
mod kernel;
mod lanes;
mod order;
mod pairing;
mod particles;
mod partition;
mod schedule;
mod scratch;
mod shared;
mod simd;
mod sweep;
mod vacancies;
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86;

use std::ops::Range;

use glam::{DVec3, Vec3A};
use rayon::prelude::*;

pub(super) use crew::workers;
pub(super) use order::Order;
pub(super) use particles::{Handle, Launch, Spring};
pub(super) use schedule::Plan;
pub use simd::Simd;

use super::material::Materials;
use super::pin::Pins;
use super::reuse::{Transient, refill};
use super::{Body, FRAME};
use crate::mesh::{Changes, ParticleId, TetId, TetMesh};
use crate::surface::Aabb;
use block::Block;
use particles::{Outcome, Particles};
use schedule::Work;
use scratch::{Scratch, Slot};

/// All that the packed tets are made from.
pub(super) struct Model<'a> {
    pub mesh: &'a TetMesh,
    pub materials: &'a Materials,
    pub masses: &'a [f64],
    pub pins: &'a Pins,
}

pub(super) struct Substeps {
    pub count: u32,
    pub dt: f32,
    pub gravity: Vec3A,
    pub friction: f32,
    pub simd: Simd,
}

/// One body's tets, packed for the sweep.
#[derive(Clone, Debug)]
pub(super) struct Solver {
    blocks: Vec<Block>,
    block_size: usize,
    block_of_tet: Vec<u32>,
    order: Order,
    particles: Transient<Particles>,
}

impl Solver {
    /// Needs a [`rebuild`](Self::rebuild) before it runs.
    pub fn new(mesh: &TetMesh) -> Self {
        Self {
            blocks: vec![Block::unpacked(mesh.tets().collect())],
            block_size: partition::block_size(mesh.tet_count()),
            block_of_tet: vec![0; mesh.tet_slots()],
            order: Order::default(),
            particles: Transient::default(),
        }
    }

    pub fn invalidate(&mut self, tet: TetId) {
        self.blocks[self.block_of_tet[tet] as usize].stale.push(tet);
    }

    pub fn follow(&mut self, changes: &Changes) {
        for &(tet, parent) in &changes.tets_added {
            let block = self.block_of_tet[parent];
            self.block_of_tet.push(block);
            self.blocks[block as usize].tets.push(tet);
            self.invalidate(tet);
        }
        changes
            .tets_changed
            .iter()
            .chain(&changes.tets_removed)
            .for_each(|&tet| self.invalidate(tet));
    }

    pub fn heap_bytes(&self) -> usize {
        self.blocks.iter().map(Block::heap_bytes).sum::<usize>()
            + size_of_val(&self.block_of_tet[..])
    }

    /// Packs the stale tets again, dividing any block that has grown too large.
    pub fn rebuild(&mut self, model: &Model) {
        for index in 0..self.blocks.len() {
            let block = &mut self.blocks[index];
            if block.stale.is_empty() {
                continue;
            }
            block.tets.retain(|&tet| model.mesh.has_tet(tet));
            if !partition::is_overgrown(model.mesh, block, self.block_size) {
                continue;
            }
            let mut parts = partition::divide(model.mesh, &block.tets, self.block_size).into_iter();
            *block = Block::unpacked(parts.next().unwrap_or_default());
            for part in parts {
                part.iter()
                    .for_each(|&tet| self.block_of_tet[tet] = self.blocks.len() as u32);
                self.blocks.push(Block::unpacked(part));
            }
        }
        let stale: Vec<_> = self
            .blocks
            .iter_mut()
            .filter(|block| !block.stale.is_empty())
            .collect();
        stale.into_par_iter().for_each(|block| block.repack(model));
        let particles_of = |block: usize| {
            self.blocks[block]
                .particles
                .iter()
                .map(|particle| particle.index())
        };
        self.order
            .arrange(self.blocks.len(), model.masses.len(), particles_of);
        let mut has_guardian = vec![false; model.masses.len()];
        for place in 0..self.order.len() {
            let Block {
                particles, wards, ..
            } = &mut self.blocks[self.order.at(place).0];
            let is_new =
                |&slot: &usize| !std::mem::replace(&mut has_guardian[particles[slot]], true);
            refill(wards, (0..particles.len()).filter(is_new).map(Slot::new));
        }
    }

    /// One for each radian that the tets' mean natural vibration turns through in a frame.
    pub fn wanted_substeps(&self) -> f64 {
        let total = |of: fn(&Block) -> f64| self.blocks.iter().map(of).sum::<f64>();
        let volume = total(|block| block.volume);
        if volume > 0.0 {
            FRAME * total(|block| block.demand) / volume
        } else {
            0.0
        }
    }

    /// Before [`launch`](Self::launch): forgets the last frame's springs, and takes this one's.
    pub fn springs(&mut self) -> &mut Vec<Spring> {
        self.particles.springs.clear();
        &mut self.particles.springs
    }

    pub fn launch(
        &mut self,
        positions: &[DVec3],
        (drag, simd): (f64, Simd),
        is_awake: impl Fn(ParticleId) -> bool + Sync,
        launch: impl Fn(ParticleId) -> Launch + Sync,
    ) {
        let Particles {
            swept,
            forces,
            velocities,
            springs,
            ..
        } = &mut *self.particles;
        [swept, forces, velocities]
            .into_iter()
            .for_each(|list| list.resize_with(positions.len(), Default::default));
        springs.sort_unstable_by_key(|spring| spring.particle);
        self.particles.drag = drag as f32;
        self.blocks.par_iter_mut().for_each(|block| {
            block.is_awake = block.particles.iter().any(|&particle| is_awake(particle));
            if block.is_awake {
                block.launch(&self.particles, &launch);
                block.measure_edges(positions, &mut Scratch::default(), simd);
            }
        });
    }

    #[inline]
    pub fn outcome(&self, particle: ParticleId) -> Outcome {
        let (displacement, velocity) = (
            self.particles.swept[particle].get(),
            self.particles.velocities[particle].get(),
        );
        Outcome {
            displacement: displacement.truncate().as_dvec3(),
            velocity: velocity.truncate().as_dvec3(),
            floor_push: velocity.w.into(),
        }
    }

    pub fn is_finite(&self, particle: ParticleId) -> bool {
        (self.particles.swept[particle].get() + self.particles.velocities[particle].get())
            .is_finite()
    }

    #[inline]
    pub fn handle(&self, particle: ParticleId) -> Handle<'_> {
        Handle {
            swept: &self.particles.swept[particle],
            force: Some(&self.particles.forces[particle]),
        }
    }

    pub fn velocities(&self, particles: &[ParticleId]) -> Aabb {
        Aabb::around(
            particles
                .iter()
                .map(|&particle| Vec3A::from_vec4(self.particles.velocities[particle].get())),
        )
    }

    /// The force of the tets and of contact on a pinned particle, summed over the substeps.
    pub fn summed_force(&self, particle: ParticleId) -> DVec3 {
        self.particles.forces[particle].get().truncate().as_dvec3()
    }
}

/// Tasks that follow the tets in each substep.
pub(super) struct Touching<'a> {
    pub order: &'a Order,
    pub solve: &'a (dyn Fn(usize, u32) + Sync),
}

struct Frame<'a> {
    bodies: &'a [Body],
    substeps: &'a Substeps,
    touching: Touching<'a>,
    ends_frame: bool,
}

impl Work for Frame<'_> {
    fn sweepers(&self, body: usize) -> &Order {
        &self.bodies[body].solver.order
    }

    fn sweep(&self, body: usize, block: usize, scratch: &mut Scratch, substep: Option<u32>) {
        let Solver {
            blocks, particles, ..
        } = &self.bodies[body].solver;
        match substep {
            _ if !blocks[block].is_awake => {}
            Some(substep) => blocks[block].sweep(particles, scratch, substep, self.substeps),
            None => blocks[block].finish(particles, scratch, self.ends_frame, self.substeps),
        }
    }

    fn touchers(&self) -> &Order {
        self.touching.order
    }

    fn touch(&self, task: usize, substep: u32) {
        (self.touching.solve)(task, substep);
    }
}

/// Runs some of a frame's substeps on all the bodies that are awake.
pub(super) fn run(
    plan: &mut Plan,
    bodies: &[Body],
    substeps: &Substeps,
    range: Range<u32>,
    touching: Touching,
) {
    let awake = bodies
        .iter()
        .enumerate()
        .filter(|(_, body)| !body.is_asleep())
        .map(|(i, body)| (i, &body.solver));
    plan.lay_out(awake.clone().map(|(i, solver)| (i, solver.order.len())));
    let blocks = awake
        .flat_map(|(_, solver)| &solver.blocks)
        .filter(|block| block.is_awake);
    let (workers, ends_frame) = (
        workers(blocks.map(|block| block.tets.len()).sum()),
        range.end == substeps.count,
    );
    plan.run(
        &Frame {
            bodies,
            substeps,
            touching,
            ends_frame,
        },
        workers,
        range,
    );
}
