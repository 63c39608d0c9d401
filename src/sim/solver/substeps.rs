//! The substep loop, and the order of its stages.

use super::integrator::Timing;
use crate::sim::body::Body;
use crate::sim::constraints::ConstraintStage;
use crate::sim::contact::{ContactStage, Pass};
use crate::sim::elements::Scratch;
use crate::sim::ids::BodyId;
use crate::sim::parallel::{Duration, Schedule, lock, workers_for};
use crate::sim::settings::Settings;

/// Runs one island's substeps.
#[derive(Default)]
pub(crate) struct Solver {
    schedule: Schedule<Task>,
    constraints: ConstraintStage,
}

/// One thread's turn in a substep.
#[derive(Clone, Copy)]
enum Task {
    Elements { body: usize, block: usize },
    Constraint(usize),
    Contacts(usize),
}

impl Solver {
    /// Runs the substeps of one pass on the bodies of an island.
    ///
    /// A substep is forces, prediction, elements, constraints, contacts and velocities. The parts
    /// that visit one particle at a time are done by the block that owns the particle, while that
    /// has it in its scratch array. So a block's turn first finishes the substep before, and the
    /// blocks get one more turn after the last substep.
    ///
    /// A pass over the particles that needs their neighbours would be one more [`Task`] and stage.
    pub fn run(
        &mut self,
        island: &[usize],
        bodies: &[Body],
        body_ids: &[BodyId],
        contacts: &ContactStage,
        pass: Pass,
        settings: &Settings,
    ) {
        let Self {
            schedule,
            constraints,
        } = self;
        constraints.arrange(island, bodies, body_ids);

        let blocks_of = |&body: &usize| {
            (&bodies[body].elements.order, move |block| Task::Elements {
                body,
                block,
            })
        };
        schedule.clear();
        schedule.add_stage(Duration::Short, island.iter().map(blocks_of));
        schedule.add_stage(Duration::Unknown, [(constraints.order(), Task::Constraint)]);
        schedule.add_stage(Duration::Unknown, [(contacts.order(), Task::Contacts)]);

        let tets = island
            .iter()
            .map(|&body| bodies[body].elements.awake_tets())
            .sum();
        let rounds = pass.len() as usize;
        schedule.run(workers_for(tets), rounds, |task, round, scratch| {
            let timing = Timing {
                substep: pass.start + round as u32,
                substeps: pass.substeps,
            };
            match task {
                Task::Elements { body, block } if round < rounds => {
                    solve_block(&bodies[body], block, scratch, timing, settings);
                }
                Task::Elements { body, block } => {
                    close_block(&bodies[body], block, scratch, timing, settings);
                }
                Task::Constraint(task) => {
                    constraints.solve(task, bodies, body_ids, pass.substeps, settings);
                }
                Task::Contacts(task) => contacts.solve(task, round as u32),
            }
        });
    }
}

/// A block's turn in a substep.
fn solve_block(
    body: &Body,
    index: usize,
    scratch: &mut Scratch,
    timing: Timing,
    settings: &Settings,
) {
    let block = &body.elements.blocks[index];
    if !block.is_awake {
        return;
    }
    let integrator = &body.integrator;
    block.gather(&integrator.particles, scratch);
    lock(&integrator.blocks[index]).integrate(
        &block.owned,
        scratch,
        timing,
        integrator.drag,
        settings.friction as f32,
    );
    block.solve(
        &integrator.particles,
        scratch,
        timing.substeps.dt,
        settings.simd,
    );
    block.scatter(&integrator.particles, scratch);
}

/// A block's turn after a pass. It shares its particles' velocities, which the next narrow phase
/// needs. After the last pass, it first finishes the last substep.
fn close_block(
    body: &Body,
    index: usize,
    scratch: &mut Scratch,
    timing: Timing,
    settings: &Settings,
) {
    let block = &body.elements.blocks[index];
    if !block.is_awake {
        return;
    }
    let integrator = &body.integrator;
    let mut owned = lock(&integrator.blocks[index]);
    if timing.is_past_the_end() {
        let displacements = &integrator.particles.displacements;
        for (&slot, particle) in block.owned.iter().zip(block.owned_particles()) {
            scratch.put(slot, displacements[particle].get());
        }
        owned.integrate(
            &block.owned,
            scratch,
            timing,
            integrator.drag,
            settings.friction as f32,
        );
        for (&slot, particle) in block.owned.iter().zip(block.owned_particles()) {
            displacements[particle].set(scratch.at(slot));
        }
    }
    for (particle, velocity) in block.owned_particles().zip(owned.velocities()) {
        integrator.particles.velocities[particle].set(velocity);
    }
}
