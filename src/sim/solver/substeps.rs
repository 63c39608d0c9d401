//! The substep loop, and the order of its stages.

use super::clusters::Clusters;
use super::integrator::{InScratch, InShared, Timing};
use crate::sim::body::Body;
use crate::sim::constraints::ConstraintStage;
use crate::sim::contact::{ContactStage, Pass};
use crate::sim::elements::Scratch;
use crate::sim::ids::BodyId;
use crate::sim::parallel::{Duration, Order, Schedule, lock, workers_for};
use crate::sim::settings::Settings;
use crate::sim::substep::SubstepParticles;

/// Runs one island's substeps.
#[derive(Default)]
pub(crate) struct Solver {
    schedule: Schedule<Task>,
    constraints: ConstraintStage,
    /// The order of a list of one task.
    lone_task: Order,
}

/// One thread's turn in a substep.
#[derive(Clone, Copy)]
enum Task {
    Predict { body: usize, block: usize },
    Pressure { body: usize },
    Nodes { body: usize, block: usize },
    Subcycles { body: usize },
    Tets { body: usize, block: usize },
    ShapeKeeping { body: usize },
    Constraint(usize),
    ClustersBefore { body: usize },
    Contacts(usize),
    ClustersAfter { body: usize },
}

impl Solver {
    /// Runs the substeps of one pass on the bodies of an island.
    ///
    /// A substep is forces, prediction, elements, constraints, contacts and velocities. The parts
    /// that visit one particle at a time are done by the block that owns the particle. So a block's
    /// turn first finishes the substep before, and the blocks get one more turn after the last substep.
    ///
    /// Linear tets are solved in that same turn. The smoothed element takes three more stages: its
    /// nodes, its subcycles, and then its tets, which are implicit and so must come last. Rigid
    /// flesh takes one on each side of the contacts, and a pressure one after the prediction.
    /// A hold with no rig takes one before the constraints.
    pub fn run(
        &mut self,
        island: &[usize],
        bodies: &[Body],
        body_ids: &[BodyId],
        contacts: &ContactStage,
        pass: Pass,
        settings: &Settings,
    ) {
        self.constraints.arrange(island, bodies, body_ids);
        self.list_stages(island, bodies, contacts);
        let Self {
            schedule,
            constraints,
            ..
        } = self;

        let tets = island
            .iter()
            .map(|&body| bodies[body].elements.awake_tets())
            .sum();
        let dt = pass.substeps.dt;
        let rounds = pass.len() as usize;
        schedule.run(
            workers_for(tets),
            rounds,
            |task, round, scratches: &mut [Scratch; 2]| {
                let [scratch, _] = scratches;
                let timing = Timing {
                    substep: pass.start + round as u32,
                    substeps: pass.substeps,
                };
                match task {
                    Task::Predict { body, block } if round < rounds => {
                        predict_block(&bodies[body], block, scratch, timing, settings);
                    }
                    Task::Predict { body, block } => {
                        close_block(&bodies[body], block, timing, settings);
                    }
                    Task::Pressure { body } => push_cavities(&bodies[body], dt),
                    Task::Nodes { body, block } => {
                        solve_nodes(&bodies[body], block, scratches, dt, settings);
                    }
                    Task::Subcycles { body } => {
                        let integrator = &bodies[body].integrator;
                        lock(&integrator.subcycles).solve(&integrator.particles, dt, settings.simd);
                    }
                    Task::Tets { body, block } => {
                        solve_tets(&bodies[body], block, scratches, dt, settings);
                    }
                    Task::ShapeKeeping { body } => keep_shapes(&bodies[body], dt),
                    Task::Constraint(task) => {
                        let Timing { substep, substeps } = timing;
                        constraints.solve(task, bodies, body_ids, substeps, substep, settings);
                    }
                    Task::ClustersBefore { body } => {
                        with_clusters(&bodies[body], |clusters, state| {
                            clusters.before_contacts(state, timing);
                        });
                    }
                    Task::Contacts(task) => contacts.solve(task, round as u32),
                    Task::ClustersAfter { body } => {
                        with_clusters(&bodies[body], |clusters, state| {
                            clusters.after_contacts(state, !contacts.is_empty(), timing, settings);
                        });
                    }
                }
            },
        );
    }

    fn list_stages(&mut self, island: &[usize], bodies: &[Body], contacts: &ContactStage) {
        let Self {
            schedule,
            constraints,
            lone_task,
        } = self;
        let those =
            |test: fn(&Body) -> bool| island.iter().filter(move |&&body| test(&bodies[body]));
        let blocks_of = |task: fn(usize, usize) -> Task| {
            move |&body: &usize| (&bodies[body].elements.order, move |block| task(body, block))
        };
        let predictions_of = blocks_of(|body, block| Task::Predict { body, block });
        let tets_of = blocks_of(|body, block| Task::Tets { body, block });
        let nodes_of = |&body: &usize| {
            (&bodies[body].elements.nodes.order, move |block| {
                Task::Nodes { body, block }
            })
        };
        lone_task.arrange(1, 1, |_| 0..1);
        let lone_task = &*lone_task;
        let lone = |task: fn(usize) -> Task| move |&body: &usize| (lone_task, move |_| task(body));
        let subcycles_of = lone(|body| Task::Subcycles { body });
        let subcycled = those(|body| body.integrator.has_subcycles);

        schedule.clear();
        schedule.add_stage(Duration::Short, island.iter().map(predictions_of));
        let inflated = those(|body| body.integrator.cavities.is_some());
        schedule.add_stage(
            Duration::Unknown,
            inflated.map(lone(|body| Task::Pressure { body })),
        );
        schedule.add_stage(Duration::Short, those(Body::has_nodes).map(nodes_of));
        schedule.add_stage(Duration::Unknown, subcycled.map(subcycles_of));
        schedule.add_stage(Duration::Short, those(has_stage_for_tets).map(tets_of));
        let kept = those(|body| !lock(&body.integrator.shape_keeping).is_empty());
        schedule.add_stage(
            Duration::Unknown,
            kept.map(lone(|body| Task::ShapeKeeping { body })),
        );
        schedule.add_stage(Duration::Unknown, [(constraints.order(), Task::Constraint)]);
        let touched = those(has_clusters).filter(|_| !contacts.is_empty());
        schedule.add_stage(
            Duration::Unknown,
            touched.map(lone(|body| Task::ClustersBefore { body })),
        );
        schedule.add_stage(Duration::Unknown, [(contacts.order(), Task::Contacts)]);
        schedule.add_stage(
            Duration::Unknown,
            those(has_clusters).map(lone(|body| Task::ClustersAfter { body })),
        );
    }
}

fn push_cavities(body: &Body, dt: f32) {
    if let Some(cavities) = &body.integrator.cavities {
        let pressure = body.materials.base.pressure as f32;
        cavities.push(pressure, &body.integrator.particles, dt);
    }
}

fn keep_shapes(body: &Body, dt: f32) {
    lock(&body.integrator.shape_keeping).project(&body.integrator.particles, dt);
}

fn has_clusters(body: &Body) -> bool {
    body.integrator
        .clusters
        .as_ref()
        .is_some_and(|clusters| lock(clusters).any_awake())
}

fn with_clusters(body: &Body, work: impl FnOnce(&mut Clusters, &SubstepParticles)) {
    if let Some(clusters) = &body.integrator.clusters {
        work(&mut lock(clusters), &body.integrator.particles);
    }
}

fn has_stage_for_tets(body: &Body) -> bool {
    body.has_nodes() || body.integrator.particles.keeps_remainders()
}

/// Finishes the substep before and predicts this one, for the particles that a block owns. With no
/// nodes to wait for, the block's tets are solved at once, while it has its particles in the cache.
fn predict_block(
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
    let state = &integrator.particles;
    let mut owned = lock(&integrator.blocks[index]);
    let friction = settings.friction as f32;
    if has_stage_for_tets(body) {
        owned.integrate(
            InShared::new(block, integrator),
            timing,
            integrator.drag,
            friction,
        );
        return;
    }
    block.gather(state, scratch);
    let slots = &block.owned;
    owned.integrate(
        InScratch { slots, scratch },
        timing,
        integrator.drag,
        friction,
    );
    block.solve(state, scratch, timing.substeps.dt, settings.simd);
    block.scatter(state, scratch);
}

fn solve_nodes(
    body: &Body,
    index: usize,
    scratches: &mut [Scratch; 2],
    dt: f32,
    settings: &Settings,
) {
    let block = &body.elements.nodes.blocks[index];
    if block.is_awake {
        block.solve(&body.integrator.particles, scratches, dt, settings.simd);
    }
}

fn solve_tets(
    body: &Body,
    index: usize,
    scratches: &mut [Scratch; 2],
    dt: f32,
    settings: &Settings,
) {
    let block = &body.elements.blocks[index];
    if !block.is_awake {
        return;
    }
    let state = &body.integrator.particles;
    if state.keeps_remainders() {
        block.solve_exactly(state, scratches, dt, settings.simd);
    } else {
        let [scratch, _] = scratches;
        block.gather(state, scratch);
        block.solve(state, scratch, dt, settings.simd);
        block.scatter(state, scratch);
    }
}

/// A block's turn after a pass. It shares its particles' velocities, which the next narrow phase
/// needs. After the last pass, it first finishes the last substep.
fn close_block(body: &Body, index: usize, timing: Timing, settings: &Settings) {
    let block = &body.elements.blocks[index];
    if !block.is_awake {
        return;
    }
    let integrator = &body.integrator;
    let state = &integrator.particles;
    let mut owned = lock(&integrator.blocks[index]);
    if timing.is_past_the_end() {
        let friction = settings.friction as f32;
        owned.integrate(
            InShared::new(block, integrator),
            timing,
            integrator.drag,
            friction,
        );
    }
    for (particle, velocity) in block.owned_particles().zip(owned.velocities()) {
        state.velocities[particle].set(velocity);
    }
}
