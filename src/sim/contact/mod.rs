//! Contact of pieces with each other, with themselves and with colliders. `docs/contact.md` explains it.
//!
//! A frame is one pass, or several if things move fast. Each pass searches for features that may meet, and
//! then runs its substeps, with every pair solved after the tets.

mod hull;
mod pair;
mod party;
mod search;
mod shell;
mod untangle;
mod witness;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3A;
use rayon::prelude::*;

pub(super) use hull::Hull;
pub(super) use pair::Pressure;
pub(super) use shell::Shell;

use super::solver::{self, Substeps, Touching};
use super::{Body, Collider, FRAME};
use crate::mesh::{Bounds, ParticleId};
use crate::surface::{Aabb, BoxTree};
use pair::Pair;
use party::Party;

/// In edges: how far two parties may close in one pass.
const STRIDE: f64 = 1.5;
const MAX_PASSES: u32 = 8;
/// Fewer contacts than this are not worth a thread's turn.
const CONTACTS_PER_TASK: usize = 256;

/// By their places among the bodies, pieces and colliders of this frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Member {
    Piece { body: usize, piece: usize },
    Collider(usize),
}

/// Something that may touch, as the frame begins.
pub(super) struct Extent {
    pub member: Member,
    pub bounds: Bounds,
    pub velocities: Aabb,
}

impl Extent {
    fn is_flesh(&self) -> bool {
        matches!(self.member, Member::Piece { .. })
    }
}

pub(super) struct Touch {
    pub members: [Member; 2],
    pub pressure: Pressure,
    pub friction: f64,
    /// Whether it is from the frame's last pass.
    pub is_current: bool,
}

/// All that contact keeps between passes. It is only a hint, so a cut need not update it.
#[derive(Clone, Debug, Default)]
pub(crate) struct ContactMemory {
    tangled: BTreeSet<[Member; 2]>,
    sides: BTreeMap<[Member; 2], Vec<(ParticleId, Vec3A)>>,
    passes: usize,
}

/// Runs a frame's substeps.
pub(super) fn run(
    bodies: &mut [&mut Body],
    colliders: &[&Collider],
    extents: &[Extent],
    memory: &mut ContactMemory,
    substeps: &Substeps,
) -> Vec<Touch> {
    let edge_of = |extent: &Extent| {
        if let Member::Piece { body, .. } = extent.member { bodies[body].grain.edge } else { f64::INFINITY }
    };
    let fall = f64::from(substeps.gravity.length()) * FRAME * FRAME / 2.0;
    let mut near =
        near_pairs(extents, |extent| fall + 0.1 * Some(edge_of(extent)).filter(|edge| edge.is_finite()).unwrap_or(0.0));
    let touches_itself =
        |&i: &usize| matches!(extents[i].member, Member::Piece { body, .. } if bodies[body].self_collision);
    near.extend((0..extents.len()).filter(touches_itself).map(|i| [i; 2]));
    let strides = |&[a, b]: &[usize; 2]| {
        f64::from(closing_speed([a, b].map(|i| extents[i].velocities))) * FRAME
            / (STRIDE * edge_of(&extents[a]).min(edge_of(&extents[b])))
    };
    let passes = (near.iter().map(strides).fold(0.0, f64::max).ceil() as u32).clamp(1, MAX_PASSES.min(substeps.count));

    let (mut is_near, mut needs_shells) = (vec![false; extents.len()], vec![false; bodies.len()]);
    for &i in near.as_flattened() {
        is_near[i] = true;
        if let Member::Piece { body, .. } = extents[i].member {
            needs_shells[body] = true;
        }
    }
    bodies.par_iter_mut().zip(needs_shells).filter(|(_, needs)| *needs).for_each(|(body, _)| body.make_shells());
    let (bodies, mut touches) = (&*bodies, Vec::new());
    let solvers: Vec<_> = bodies.iter().map(|body| &body.solver).collect();
    let strapped: Vec<_> = (0..bodies.len()).filter(|&body| bodies[body].has_taut_straps()).collect();

    for pass in 0..passes {
        let (range, dt) = (substeps.count * pass / passes..substeps.count * (pass + 1) / passes, substeps.dt);
        let party = |(extent, &is_near): (&Extent, &bool)| {
            is_near.then(|| match extent.member {
                Member::Piece { body, piece } => Party::of_piece(bodies[body], &bodies[body].shells.1[piece]),
                Member::Collider(collider) => {
                    Party::of_collider(colliders[collider], f64::from(range.start as f32 * dt))
                }
            })
        };
        let parties: Vec<_> = extents.par_iter().zip(&is_near).with_min_len(4).map(party).collect();
        let search = |&ends: &[usize; 2]| {
            let members = ends.map(|i| extents[i].member);
            let own_friction =
                if let Member::Collider(collider) = members[1] { colliders[collider].friction() } else { None };
            let mut pair = Pair::new(
                [parties[ends[0]].as_ref()?, parties[ends[1]].as_ref()?],
                own_friction.map_or(substeps.friction, |mu| mu as f32),
            );
            pair.sides = memory.sides.get(&members).cloned().unwrap_or_default();
            pair.search(range.len() as f32 * dt, fall as f32 / passes as f32);
            pair.untangle(memory.tangled.contains(&members), memory.passes);
            (!pair.contacts.is_empty()).then_some((ends, pair))
        };
        let tasks = into_tasks(near.par_iter().with_min_len(4).filter_map(search).collect());
        // Nothing moves a collider, so any number of tasks may have one at once.
        let is_flesh = |&i: &usize| extents[i].is_flesh();
        let pieces_of = |&strapped: &usize| {
            let is_its = |&i: &usize| matches!(extents[i].member, Member::Piece { body, .. } if body == strapped);
            (0..extents.len()).filter(is_its).collect()
        };
        let in_contact = tasks.iter().map(|task| task.iter().flat_map(|pair| pair.0).filter(is_flesh).collect());
        let shared: Vec<Vec<_>> = strapped.iter().map(pieces_of).chain(in_contact).collect();
        let order = solver::task_order(shared.len(), extents.len(), |task| shared[task].iter().copied());
        let tasks: Vec<_> = tasks.into_iter().map(Mutex::new).collect();
        let solve = |task: usize, substep: u32| {
            let Some(task) = task.checked_sub(strapped.len()) else { return bodies[strapped[task]].pull_straps(dt) };
            let mut pairs = tasks[task].lock().unwrap_or_else(PoisonError::into_inner);
            pairs.iter_mut().for_each(|(_, pair)| pair.solve((substep + 1 - range.start) as f32 * dt, dt));
        };
        solver::run(&solvers, substeps, range.clone(), Touching { order: &order, solve: &solve });

        *memory = ContactMemory { passes: memory.passes + 1, ..ContactMemory::default() };
        for (ends, mut pair) in
            tasks.into_iter().flat_map(|task| task.into_inner().unwrap_or_else(PoisonError::into_inner))
        {
            let (members, pressure) = (ends.map(|i| extents[i].member), pair.pressure(dt));
            memory.tangled.extend(pair.is_tangled.then_some(members));
            memory.sides.extend((!pair.sides.is_empty()).then_some((members, pair.sides)));
            touches.push(Touch { members, pressure, friction: pair.friction.into(), is_current: pass + 1 == passes });
        }
    }
    touches
}

/// How fast two things with these velocities may close, if either can be stopped at any moment.
fn closing_speed(velocities: [Aabb; 2]) -> f32 {
    let [a, b] = velocities.map(|velocities| velocities.with(Aabb::around([Vec3A::ZERO])));
    (a.max - b.min).max(b.max - a.min).length()
}

/// Those whose bounds may meet in this frame, each with a piece first. Colliders come last among the extents.
fn near_pairs(extents: &[Extent], slack: impl Fn(&Extent) -> f64) -> Vec<[usize; 2]> {
    let Some(origin) = extents.first().map(|first| first.bounds.min).filter(|_| extents.len() > 1) else {
        return Vec::new();
    };
    let top_speed = |extent: &Extent| f64::from(closing_speed([extent.velocities, Aabb::EMPTY]));
    let (mut speeds, mut pairs): (Vec<_>, _) = (extents.iter().map(top_speed).collect(), Vec::new());
    // What is struck may go as fast as what strikes it, so a second round uses that speed.
    for _ in 0..2 {
        let swept = |(extent, speed): (&Extent, &f64)| {
            let Bounds { min, max } = extent.bounds.grown(speed * FRAME + slack(extent));
            Aabb::around([min, max].map(|corner| (corner - origin).as_vec3a()))
        };
        let boxes: Vec<_> = extents.iter().zip(&speeds).map(swept).collect();
        let tree = BoxTree::new(boxes.len(), |i| boxes[i]);
        pairs.clear();
        for a in (0..boxes.len()).filter(|&a| extents[a].is_flesh()) {
            tree.visit(
                |bounds| bounds.meets(boxes[a]),
                |b| pairs.extend((a < b && boxes[a].meets(boxes[b])).then_some([a, b])),
            );
        }
        for (a, b) in pairs.iter().flat_map(|&[a, b]| [(a, b), (b, a)]).filter(|&(a, _)| extents[a].is_flesh()) {
            speeds[a] = speeds[a].max(top_speed(&extents[b]));
        }
    }
    pairs.sort_unstable();
    pairs
}

fn into_tasks<T>(pairs: Vec<(T, Pair)>) -> Vec<Vec<(T, Pair)>> {
    let (mut tasks, mut task, mut load) = (Vec::new(), Vec::new(), 0);
    for pair in pairs {
        load += pair.1.contacts.len();
        task.push(pair);
        if load >= CONTACTS_PER_TASK {
            tasks.push(std::mem::take(&mut task));
            load = 0;
        }
    }
    if !task.is_empty() {
        tasks.push(task);
    }
    tasks
}

impl Body {
    fn make_shells(&mut self) {
        if self.shells.0 != Some(self.mesh.revision()) {
            let shells = Shell::of_pieces(&self.mesh, &self.pieces).into_iter().map(Arc::new).collect();
            self.shells = (Some(self.mesh.revision()), shells);
        }
    }
}
