//! Contact of pieces with each other, with themselves and with colliders. `docs/contact.md` explains it.
//!
//! A frame is one pass, or several if things move fast. Each pass searches for features that may meet, and
//! then runs its substeps, with every pair solved after the tets.

mod hull;
mod near;
mod pair;
mod party;
mod search;
mod shell;
mod untangle;
mod witness;

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec3A;
use rayon::prelude::*;

pub(super) use hull::Hull;
pub(super) use near::{Member, Nearness};
pub(super) use pair::Pressure;
pub(super) use shell::Shell;

use super::reuse::{Transient, recycle, refill};
use super::solver::{self, Order, Plan, Substeps, Touching};
use super::{Body, Collider, FRAME};
use crate::mesh::ParticleId;
use near::closing_speed;
use pair::{Lists, Pair};
use party::{Party, Posed};

/// In edges: how far two parties may close in one pass.
const STRIDE: f64 = 1.5;
const MAX_PASSES: u32 = 8;
/// Fewer contacts than this are not worth a thread's turn.
const CONTACTS_PER_TASK: usize = 256;
/// Room for so many contacts is kept, beside four times those in use.
const SPARE_CONTACTS: usize = 1 << 15;

pub(super) struct Touch {
    pub members: [Member; 2],
    pub pressure: Pressure,
    pub friction: f64,
    /// Whether it is from the frame's last pass.
    pub is_current: bool,
}

/// All that contact keeps between passes. It is only a hint, so a cut need not update it.
#[derive(Clone, Debug, Default)]
pub(super) struct Contacts {
    /// Both are sorted.
    tangled: Vec<[Member; 2]>,
    sides: Vec<([Member; 2], ParticleId, Vec3A)>,
    passes: usize,
    work: Transient<Work>,
}

#[derive(Default)]
struct Work {
    /// For each extent.
    is_near: Vec<bool>,
    posed: Vec<Posed>,
    parties: Vec<Option<Party<'static>>>,
    /// For each pair that is near.
    lists: Vec<Lists<'static>>,
    pairs: Vec<Mutex<Pair<'static>>>,
    /// The bodies with taut straps, and then runs of pairs.
    strapped: Vec<usize>,
    tasks: Vec<Range<usize>>,
    order: Order,
    plan: Plan,
    touches: Vec<Touch>,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Contacts {
    /// Runs a frame's substeps.
    pub fn run(
        &mut self,
        bodies: &mut [Body],
        colliders: &[Collider],
        near: &Nearness,
        substeps: &Substeps,
    ) -> &[Touch] {
        let Work {
            is_near,
            strapped,
            touches,
            ..
        } = &mut *self.work;
        refill(is_near, near.extents.iter().map(|_| false));
        for &i in near.pairs.as_flattened() {
            is_near[i] = true;
            if let Member::Piece { body, .. } = near.extents[i].member {
                bodies[body].make_shells();
            }
        }
        refill(
            strapped,
            (0..bodies.len())
                .filter(|&body| bodies[body].has_taut_straps() && !bodies[body].is_asleep()),
        );
        touches.clear();

        let strides = |ends: &[usize; 2]| {
            let extents = ends.map(|i| &near.extents[i]);
            let edge = extents
                .iter()
                .filter_map(|extent| extent.edge)
                .fold(f64::INFINITY, f64::min);
            f64::from(closing_speed(extents.map(|extent| extent.velocities))) * FRAME
                / (STRIDE * edge)
        };
        let passes = near.pairs.iter().map(strides).fold(0.0, f64::max).ceil() as u32;
        let passes = passes.clamp(1, MAX_PASSES.min(substeps.count));
        let fall = near::fall(substeps.gravity.length().into()) as f32 / passes as f32;
        for pass in 0..passes {
            let range = substeps.count * pass / passes..substeps.count * (pass + 1) / passes;
            self.pass(bodies, colliders, near, substeps, range, fall);
        }
        &self.work.touches
    }

    fn pass(
        &mut self,
        bodies: &[Body],
        colliders: &[Collider],
        near: &Nearness,
        substeps: &Substeps,
        range: Range<u32>,
        fall: f32,
    ) {
        let (work, extents, dt) = (&mut *self.work, &near.extents[..], substeps.dt);
        work.posed.resize_with(extents.len(), Posed::default);
        let mut parties: Vec<Option<Party>> = recycle(&mut work.parties);
        let near_ones = work
            .posed
            .par_iter_mut()
            .zip(extents)
            .zip(&work.is_near)
            .with_min_len(4);
        parties.par_extend(near_ones.map(|((posed, extent), &is_near)| {
            is_near.then(|| match extent.member {
                Member::Piece { body, piece } => {
                    Party::of_piece(&bodies[body], &bodies[body].shells.1[piece], posed)
                }
                Member::Collider(collider) => {
                    Party::of_collider(&colliders[collider], f64::from(range.start as f32 * dt))
                }
            })
        }));

        work.lists
            .resize_with(work.lists.len().max(near.pairs.len()), Lists::default);
        let mut pairs: Vec<Mutex<Pair>> = recycle(&mut work.pairs);
        pairs.par_extend(
            near.pairs
                .par_iter()
                .zip(&mut work.lists)
                .with_min_len(4)
                .map(|(ends, lists)| {
                    let members = ends.map(|i| extents[i].member);
                    let own_friction = if let Member::Collider(i) = members[1] {
                        colliders[i].friction()
                    } else {
                        None
                    };
                    let both =
                        ends.map(|i| parties[i].as_ref().expect("both ends of a pair are near"));
                    let mut pair = Pair::new(
                        both,
                        own_friction.map_or(substeps.friction, |mu| mu as f32),
                        std::mem::take(lists),
                    );
                    let sides =
                        self.sides[self.sides.partition_point(|side| side.0 < members)..].iter();
                    pair.sides.extend(
                        sides
                            .take_while(|side| side.0 == members)
                            .map(|side| (side.1, side.2)),
                    );
                    pair.search(range.len() as f32 * dt, fall);
                    pair.untangle(self.tangled.binary_search(&members).is_ok(), self.passes);
                    Mutex::new(pair)
                }),
        );

        let Work {
            strapped,
            tasks,
            order,
            plan,
            ..
        } = work;
        share_out(tasks, pairs.iter().map(|pair| lock(pair).contacts.len()));
        // Nothing moves a collider, so any number of tasks may have one at once.
        order.arrange(strapped.len() + tasks.len(), extents.len(), |task| {
            let (body, run) =
                (strapped.get(task).copied(), task.checked_sub(strapped.len()).map_or(0..0, |run| tasks[run].clone()));
            let is_its =
                move |&i: &usize| matches!(extents[i].member, Member::Piece { body: own, .. } if Some(own) == body);
            let touching =
                run.filter(|&pair| !lock(&pairs[pair]).contacts.is_empty()).flat_map(|pair| near.pairs[pair]);
            (0..body.map_or(0, |_| extents.len())).filter(is_its).chain(touching.filter(|&i| extents[i].edge.is_some()))
        });
        let solve = |task: usize, substep: u32| match task.checked_sub(strapped.len()) {
            None => bodies[strapped[task]].pull_straps(dt),
            Some(run) => {
                let time = (substep + 1 - range.start) as f32 * dt;
                pairs[tasks[run].clone()]
                    .iter()
                    .for_each(|pair| lock(pair).solve(time, dt));
            }
        };
        solver::run(
            plan,
            bodies,
            substeps,
            range.clone(),
            Touching {
                order,
                solve: &solve,
            },
        );

        let sleeps = |members: &[Member; 2]| members[0].sleeps(bodies);
        self.tangled.retain(sleeps);
        self.sides.retain(|side| sleeps(&side.0));
        let in_use: usize = pairs.iter().map(|pair| lock(pair).contacts.len()).sum();
        for ((pair, ends), lists) in pairs.drain(..).zip(&near.pairs).zip(&mut work.lists) {
            let (mut pair, members) = (
                pair.into_inner().unwrap_or_else(PoisonError::into_inner),
                ends.map(|i| extents[i].member),
            );
            if !pair.contacts.is_empty() {
                let (pressure, is_current) = (pair.pressure(dt), range.end == substeps.count);
                self.tangled.extend(pair.is_tangled.then_some(members));
                self.sides.extend(
                    pair.sides
                        .iter()
                        .map(|&(particle, normal)| (members, particle, normal)),
                );
                work.touches.push(Touch {
                    members,
                    pressure,
                    friction: pair.friction.into(),
                    is_current,
                });
            }
            *lists = pair.into_lists();
        }
        // Lists pass from pair to pair, so in time each would grow as large as the largest.
        if work.lists.iter().map(Lists::capacity).sum::<usize>() > 4 * in_use + SPARE_CONTACTS {
            work.lists.clear();
        }
        self.tangled.sort_unstable();
        self.sides.sort_unstable_by_key(|side| (side.0, side.1));
        self.passes += 1;
        work.pairs = recycle(&mut pairs);
        drop(pairs);
        work.parties = recycle(&mut parties);
    }
}

/// Divides pairs with so many contacts into runs.
fn share_out(tasks: &mut Vec<Range<usize>>, contacts: impl Iterator<Item = usize>) {
    let mut load = CONTACTS_PER_TASK;
    tasks.clear();
    for (pair, contacts) in contacts.enumerate().filter(|&(_, contacts)| contacts > 0) {
        match tasks.last_mut().filter(|_| load < CONTACTS_PER_TASK) {
            Some(task) => (task.end, load) = (pair + 1, load + contacts),
            None => load = (tasks.push(pair..pair + 1), contacts).1,
        }
    }
}

impl Body {
    fn make_shells(&mut self) {
        if self.shells.0 != Some(self.mesh.revision()) {
            let shells = Shell::of_pieces(&self.mesh, &self.pieces)
                .into_iter()
                .map(Arc::new)
                .collect();
            self.shells = (Some(self.mesh.revision()), shells);
        }
    }
}
