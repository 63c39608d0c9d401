//! The narrow phase of one island: from the broad phase's pairs to contacts, and from those to manifolds.

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use super::broad_phase::{BroadPhase, closing_speed, fall};
use super::cache::{ContactCache, Hints};
use super::contact_body::{ContactBody, Pose};
use super::features::{PairGeometry, SLOP};
use super::pair::{ContactImpulse, Pair};
use super::proxy::ProxyId;
use super::seams::Neighbor;
use super::search::Search;
use super::untangle::untangle;
use crate::sim::body::Body;
use crate::sim::collider::Collider;
use crate::sim::parallel::{Order, lock};
use crate::sim::reuse::refill;
use crate::sim::settings::Settings;
use crate::sim::substep::Substeps;

/// In edges: how far two bodies may close in one pass.
const MAX_APPROACH: f64 = 1.5;
const MAX_PASSES: u32 = 8;
/// An island with many pairs gets fewer passes, so that it searches no more pairs than this in a step.
/// Its contacts are then found further ahead and are less exact, which a crowd hides.
const MAX_SEARCHES: usize = 2048;
/// However many pairs it has, it may have this many passes.
const CROWDED_PASSES: u32 = 2;
/// Fewer contacts than this are not worth a thread's turn.
const CONTACTS_PER_TASK: usize = 256;
/// Fewer poses or searches than this are not worth a thread's turn.
const ITEMS_PER_THREAD: usize = 4;
/// The pairs may keep room for so many times the contacts in use, and so many more.
const SPARE_FACTOR: usize = 4;
const SPARE_CONTACTS: usize = 1 << 15;

/// A run of substeps that share one narrow phase.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pass {
    /// Those of the whole step.
    pub substeps: Substeps,
    /// Its first substep, and the one after its last.
    pub start: u32,
    end: u32,
    /// Which pass of how many it is.
    index: u32,
    count: u32,
}

/// All that contact reads of the world in a step.
#[derive(Clone, Copy)]
pub(crate) struct ContactScene<'a> {
    pub bodies: &'a [Body],
    pub colliders: &'a [Collider],
    pub broad_phase: &'a BroadPhase,
    pub cache: &'a ContactCache,
    pub settings: &'a Settings,
    pub frame: u64,
}

/// What two things that touch did to each other in a pass.
pub(crate) struct Manifold {
    pub proxies: [ProxyId; 2],
    pub impulse: ContactImpulse,
    pub friction: f64,
    pub is_from_last_pass: bool,
}

#[derive(Default)]
pub(crate) struct NarrowPhase {
    /// The broad phase's pairs that are in this island.
    proxy_pairs: Vec<[usize; 2]>,
    /// The proxies that are in those, sorted, with a pose for each.
    proxies: Vec<usize>,
    poses: Vec<Pose>,
    /// For each pair: its two places in `proxies`, and its contacts. `pairs` may have spare ones too.
    ends: Vec<[usize; 2]>,
    pairs: Vec<Mutex<Pair>>,
    /// The pairs that have contacts.
    touching: Vec<usize>,
    /// Runs of those, each of which is one thread's turn in a substep.
    tasks: Vec<Range<usize>>,
    order: Order,
    /// What the latest pass left for the next.
    hints: Hints,
    manifolds: Vec<Manifold>,
}

/// The contacts of one pass, as a stage of its substeps.
pub(crate) struct ContactStage<'a> {
    narrow_phase: &'a NarrowPhase,
    scene: ContactScene<'a>,
    dt: f32,
}

impl Pass {
    pub fn dividing(substeps: Substeps, count: u32) -> impl Iterator<Item = Self> {
        debug_assert!((1..=substeps.count).contains(&count));
        let boundary = move |index: u32| substeps.count * index / count;
        (0..count).map(move |index| Self {
            substeps,
            start: boundary(index),
            end: boundary(index + 1),
            index,
            count,
        })
    }

    /// How many substeps it has.
    pub fn len(self) -> u32 {
        self.end - self.start
    }
}

/// Makes the collision meshes of the bodies that may touch something, unless they are up to date.
pub(crate) fn update_collision_meshes(bodies: &mut [Body], broad_phase: &BroadPhase) {
    for pair in &broad_phase.pairs {
        let ids = pair.map(|proxy| broad_phase.proxies[proxy].id);
        if ids[0].is_asleep(bodies) {
            continue;
        }
        for body in ids.into_iter().filter_map(ProxyId::body) {
            let Body {
                collision,
                mesh,
                pieces,
                ..
            } = &mut bodies[body];
            collision.update_meshes(mesh, &pieces.labels);
        }
    }
}

impl NarrowPhase {
    /// Empties it for another step.
    pub(in crate::sim) fn clear(&mut self) {
        self.proxy_pairs.clear();
        self.manifolds.clear();
    }

    pub(in crate::sim) fn add_pair(&mut self, pair: [usize; 2]) {
        self.proxy_pairs.push(pair);
    }

    /// How many passes keep every pair from closing too far in one, as far as they can be afforded.
    pub(in crate::sim) fn passes_needed(
        &self,
        broad_phase: &BroadPhase,
        settings: &Settings,
    ) -> u32 {
        let passes_for = |pair: &[usize; 2]| {
            let [first, second] = pair.map(|proxy| &broad_phase.proxies[proxy]);
            let edge = first
                .edge
                .into_iter()
                .chain(second.edge)
                .fold(f64::INFINITY, f64::min);
            let [first, second] = pair.map(|proxy| broad_phase.possible_velocities[proxy]);
            let approach = f64::from(closing_speed(first, second)) * settings.time_step;
            approach / (MAX_APPROACH * edge)
        };
        let most = self.proxy_pairs.iter().map(passes_for).fold(0.0, f64::max);
        let affordable = (MAX_SEARCHES / self.proxy_pairs.len().max(1)) as u32;
        (most.ceil() as u32).clamp(1, affordable.clamp(CROWDED_PASSES, MAX_PASSES))
    }

    /// Finds the features that may meet during a pass.
    pub fn find_contacts<'a>(
        &'a mut self,
        scene: ContactScene<'a>,
        pass: Pass,
    ) -> ContactStage<'a> {
        if pass.index == 0 {
            self.list_proxies();
        }
        self.pose_proxies(scene, pass);
        self.search_pairs(scene, pass);
        self.divide_into_tasks(scene);
        ContactStage {
            narrow_phase: self,
            scene,
            dt: pass.substeps.dt,
        }
    }

    fn list_proxies(&mut self) {
        refill(
            &mut self.proxies,
            self.proxy_pairs.as_flattened().iter().copied(),
        );
        self.proxies.sort_unstable();
        self.proxies.dedup();
        let place_of = |proxy: usize| self.proxies.partition_point(|&other| other < proxy);
        refill(
            &mut self.ends,
            self.proxy_pairs.iter().map(|pair| pair.map(place_of)),
        );
    }

    fn pose_proxies(&mut self, scene: ContactScene, pass: Pass) {
        let time = f64::from(pass.start as f32 * pass.substeps.dt);
        if self.poses.len() < self.proxies.len() {
            self.poses.resize_with(self.proxies.len(), Pose::default);
        }
        let edges = self
            .proxies
            .iter()
            .filter_map(|&proxy| scene.broad_phase.proxies[proxy].edge);
        let slop = SLOP * edges.fold(0.0, f64::max) as f32;
        let poses = self
            .proxies
            .par_iter()
            .zip(&mut self.poses)
            .with_min_len(ITEMS_PER_THREAD);
        poses.for_each(|(&proxy, pose)| match scene.broad_phase.proxies[proxy].id {
            ProxyId::Piece { body, piece } => pose.take_from_piece(&scene.bodies[body], piece),
            ProxyId::Collider(collider) => {
                let collider = &scene.colliders[collider];
                pose.take_from_collider(collider, time, scene.settings.time_step);
                let neighbors = Neighbor::all_of(collider, scene.colliders, slop);
                refill(&mut pose.neighbors, neighbors);
            }
        });
    }

    fn search_pairs(&mut self, scene: ContactScene, pass: Pass) {
        if self.pairs.len() < self.ends.len() {
            self.pairs.resize_with(self.ends.len(), Mutex::default);
        }
        let settings = scene.settings;
        let duration = pass.len() as f32 * pass.substeps.dt;
        let gravity = f64::from(settings.gravity.as_vec3a().length());
        let fall = fall(gravity, settings.time_step) as f32 / pass.count as f32;
        let hints = if pass.index == 0 {
            &scene.cache.hints
        } else {
            &self.hints
        };
        let phase = (scene.frame as usize).wrapping_add(pass.index as usize);

        let indices = (0..self.ends.len())
            .into_par_iter()
            .with_min_len(ITEMS_PER_THREAD);
        indices.for_each(|index| {
            let ids = self.ids(index, scene);
            let geometry = self.geometry(index, scene);
            let own_friction = geometry.bodies[1].collider().and_then(Collider::friction);
            let mut pair = lock(&self.pairs[index]);
            pair.reset(own_friction.unwrap_or(settings.friction) as f32);

            let [first, second] =
                self.proxy_pairs[index].map(|proxy| scene.broad_phase.possible_velocities[proxy]);
            let [own, other] = geometry.bodies.map(|body| body.pose.velocities);
            pair.top_speed = closing_speed(first.with(own), second.with(other));
            let search = Search::new(
                &geometry,
                hints.supports_of(ids),
                pair.top_speed,
                duration,
                fall,
            );
            if let Some(search) = search {
                search.find_contacts(&mut pair);
                untangle(&search, &mut pair, hints.is_tangled(ids), phase);
                pair.begin_pass();
            }
        });
    }

    /// Groups the pairs into tasks, and orders those so that two which share a piece never run at once.
    fn divide_into_tasks(&mut self, scene: ContactScene) {
        let contact_count = |index: usize| lock(&self.pairs[index]).contacts.len();
        let touching = (0..self.ends.len()).filter(|&pair| contact_count(pair) > 0);
        refill(&mut self.touching, touching);
        self.tasks.clear();
        let mut load = 0;
        for (index, &pair) in self.touching.iter().enumerate() {
            let contacts = contact_count(pair);
            match self.tasks.last_mut() {
                Some(task) if load < CONTACTS_PER_TASK => {
                    task.end = index + 1;
                    load += contacts;
                }
                _ => {
                    self.tasks.push(index..index + 1);
                    load = contacts;
                }
            }
        }

        // Nothing moves a collider, so any number of tasks may have one at once.
        let is_piece =
            |&place: &usize| scene.broad_phase.proxies[self.proxies[place]].id.is_piece();
        self.order
            .arrange(self.tasks.len(), self.proxies.len(), |task| {
                let pairs = self.touching[self.tasks[task].clone()].iter();
                pairs.flat_map(|&pair| self.ends[pair]).filter(is_piece)
            });
    }

    /// After a pass's substeps, sums each pair's impulses and keeps its hints.
    pub fn end_pass(&mut self, scene: ContactScene, pass: Pass) {
        // These are taken out while the pairs' geometry is borrowed.
        let mut hints = std::mem::take(&mut self.hints);
        let mut manifolds = std::mem::take(&mut self.manifolds);
        hints.clear();
        let mut contacts_in_use = 0;
        for &index in &self.touching {
            let pair = lock(&self.pairs[index]);
            contacts_in_use += pair.contacts.len();
            let proxies = self.ids(index, scene);
            let geometry = self.geometry(index, scene);
            pair.leave_hints(&geometry, proxies, &mut hints);
            manifolds.push(Manifold {
                proxies,
                impulse: pair.impulse(&geometry, pass.substeps.dt),
                friction: pair.friction.into(),
                is_from_last_pass: pass.end == pass.substeps.count,
            });
        }
        hints.sort();
        self.hints = hints;
        self.manifolds = manifolds;

        // A list passes from pair to pair, so in time each would grow as large as the largest.
        let capacity: usize = self
            .pairs
            .iter()
            .map(|pair| lock(pair).contacts.capacity())
            .sum();
        if capacity > SPARE_FACTOR * contacts_in_use + SPARE_CONTACTS {
            self.pairs.clear();
        }
    }

    pub(in crate::sim) fn manifolds(&self) -> &[Manifold] {
        &self.manifolds
    }

    pub(in crate::sim) fn hints(&self) -> &Hints {
        &self.hints
    }

    fn ids(&self, pair: usize, scene: ContactScene) -> [ProxyId; 2] {
        self.proxy_pairs[pair].map(|proxy| scene.broad_phase.proxies[proxy].id)
    }

    #[inline]
    fn geometry<'a>(&'a self, pair: usize, scene: ContactScene<'a>) -> PairGeometry<'a> {
        let [first_id, second_id] = self.ids(pair, scene);
        let is_one_body = first_id.body() == second_id.body();
        let contact_body = |place: usize| match scene.broad_phase.proxies[self.proxies[place]].id {
            ProxyId::Piece { body, .. } => {
                ContactBody::of_piece(&scene.bodies[body], &self.poses[place], is_one_body)
            }
            ProxyId::Collider(collider) => {
                ContactBody::of_collider(&scene.colliders[collider], &self.poses[place])
            }
        };
        let [first, second] = self.ends[pair];
        PairGeometry::new([contact_body(first), contact_body(second)])
    }
}

impl ContactStage<'_> {
    pub(in crate::sim) fn is_empty(&self) -> bool {
        self.narrow_phase.tasks.is_empty()
    }

    pub(in crate::sim) fn order(&self) -> &Order {
        &self.narrow_phase.order
    }

    /// Solves one task's contacts, at the end of a substep. That is counted from the start of the pass.
    pub(in crate::sim) fn solve(&self, task: usize, substep: u32) {
        let narrow_phase = self.narrow_phase;
        for &index in &narrow_phase.touching[narrow_phase.tasks[task].clone()] {
            let mut pair = lock(&narrow_phase.pairs[index]);
            if pair.is_due(substep) {
                pair.solve(&narrow_phase.geometry(index, self.scene), substep, self.dt);
            }
        }
    }
}
