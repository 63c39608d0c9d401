//! Islands: the sets of pieces that can act on each other in a step.
//!
//! Pieces are joined by the broad phase's pairs and by constraints. An island sleeps only as a
//! whole, so a sleeper is never touched, and one rule both puts pieces to sleep and wakes them.
//! The islands that are awake are solved apart from each other, each with its own substeps, so
//! one neither slows another nor changes how it moves.

use glam::DVec3;

use super::body::Body;
use super::collider::Collider;
use super::constraints;
use super::contact::{BroadPhase, ContactCache, Manifold, NarrowPhase, Pass, ProxyId};
use super::ids::BodyId;
use super::reuse::refill;
use super::settings::Settings;
use super::sleep::Stillness;
use super::solver::Solver;
use super::substep::Substeps;
use crate::mesh::DisjointSets;

/// Bodies that are awake and are solved together, with the memory that solving them takes.
///
/// A body's pieces share its blocks of tets, so islands that share a body are solved as one.
#[derive(Default)]
pub(crate) struct Island {
    /// Indices of bodies, in rising order.
    pub bodies: Vec<usize>,
    pub substeps: Substeps,
    pub narrow_phase: NarrowPhase,
    pub solver: Solver,
    pass_count: u32,
}

#[derive(Default)]
pub(crate) struct Islands {
    /// The first `awake_count` are in use. The rest are kept for their memory.
    pool: Vec<Island>,
    awake_count: usize,
    /// Sets of the broad phase's proxies.
    sets: DisjointSets,
    /// For the root of each set: whether any of the set is not still.
    is_awake: Vec<bool>,
    /// For the root of each set: its place in `pool`, once it has one.
    places: Vec<Option<usize>>,
}

impl Island {
    /// The runs of substeps between one narrow phase and the next.
    pub fn passes(&self) -> impl Iterator<Item = Pass> + use<> {
        Pass::dividing(self.substeps, self.pass_count)
    }
}

impl Islands {
    /// Joins pieces into islands, and settles which sleep in this step.
    pub fn update_sleep(
        &mut self,
        bodies: &mut [Body],
        body_ids: &[BodyId],
        colliders: &[Collider],
        broad_phase: &BroadPhase,
        settings: &Settings,
    ) {
        self.join_pieces(bodies, body_ids, broad_phase);

        // An island is awake if any piece of it is not still, or is near a collider that moves.
        let stillness = Stillness::of(settings);
        refill(
            &mut self.is_awake,
            std::iter::repeat_n(false, broad_phase.proxies.len()),
        );
        for (proxy, piece) in bodies
            .iter()
            .flat_map(|body| &body.pieces.states)
            .enumerate()
        {
            self.is_awake[self.sets.root(proxy)] |= !stillness.is_still(piece);
        }
        for pair in &broad_phase.pairs {
            let ids = pair.map(|proxy| broad_phase.proxies[proxy].id);
            if let [ProxyId::Piece { body, piece }, ProxyId::Collider(collider)] = ids
                && colliders[collider].is_moving()
            {
                self.is_awake[self.sets.root(pair[0])] = true;
                // It must be still afresh, since the collider may be taking its support away.
                bodies[body].pieces.states[piece].still_steps = 0;
            }
        }

        for (index, body) in bodies.iter_mut().enumerate() {
            let mut any_fell_asleep = false;
            for (piece, state) in body.pieces.states.iter_mut().enumerate() {
                if self.is_awake[self.sets.root(broad_phase.proxy_of(index, piece))] {
                    state.is_asleep = false;
                } else if !state.is_asleep {
                    state.fall_asleep();
                    any_fell_asleep = true;
                }
            }
            if any_fell_asleep {
                zero_sleeping_velocities(body);
            }
        }
    }

    fn join_pieces(&mut self, bodies: &[Body], body_ids: &[BodyId], broad_phase: &BroadPhase) {
        self.sets.reset(broad_phase.proxies.len());
        for &pair in &broad_phase.pairs {
            // Nothing moves a collider, so it carries nothing from one piece to another.
            if broad_phase.proxies[pair[1]].id.is_piece() {
                self.sets.join(pair);
            }
        }
        constraints::visit_links(bodies, body_ids, |ends| {
            self.sets
                .join(ends.map(|end| broad_phase.proxy_of(end.body, end.piece)));
        });
    }

    /// Lists the islands that are awake, each with its bodies, its pairs and its substeps. It goes on
    /// from the sets that [`update_sleep`](Self::update_sleep) left.
    pub fn plan(&mut self, bodies: &[Body], broad_phase: &BroadPhase, settings: &Settings) {
        let awake_proxies = |body: usize| {
            let pieces = bodies[body].pieces.states.iter().enumerate();
            pieces
                .filter(|(_, state)| !state.is_asleep)
                .map(move |(piece, _)| broad_phase.proxy_of(body, piece))
        };
        for body in 0..bodies.len() {
            let mut proxies = awake_proxies(body);
            if let Some(first) = proxies.next() {
                for proxy in proxies {
                    self.sets.join([first, proxy]);
                }
            }
        }

        self.awake_count = 0;
        refill(
            &mut self.places,
            std::iter::repeat_n(None, broad_phase.proxies.len()),
        );
        for body in 0..bodies.len() {
            if let Some(proxy) = awake_proxies(body).next() {
                self.island_of(proxy).bodies.push(body);
            }
        }
        for &pair in &broad_phase.pairs {
            if !broad_phase.proxies[pair[0]].id.is_asleep(bodies) {
                self.island_of(pair[0]).narrow_phase.add_pair(pair);
            }
        }

        for island in self.awake_mut() {
            let wanted = island
                .bodies
                .iter()
                .map(|&body| bodies[body].measured_substeps());
            let count = settings.substeps_for(wanted.fold(0.0, f64::max));
            island.substeps = Substeps::dividing(settings.time_step, count);
            island.pass_count = island
                .narrow_phase
                .passes_needed(broad_phase, settings)
                .min(count);
        }
    }

    /// The island of a piece that is awake. It is begun if this is the first piece of it to be seen.
    fn island_of(&mut self, proxy: usize) -> &mut Island {
        let place = *self.places[self.sets.root(proxy)].get_or_insert(self.awake_count);
        if place == self.awake_count {
            self.awake_count += 1;
            if place == self.pool.len() {
                self.pool.push(Island::default());
            }
            self.pool[place].bodies.clear();
            self.pool[place].narrow_phase.clear();
        }
        &mut self.pool[place]
    }

    pub fn awake(&self) -> &[Island] {
        &self.pool[..self.awake_count]
    }

    pub fn awake_mut(&mut self) -> &mut [Island] {
        &mut self.pool[..self.awake_count]
    }

    /// What touched what in this step, island by island and pass by pass.
    pub fn manifolds(&self) -> impl Iterator<Item = &Manifold> + Clone {
        self.awake()
            .iter()
            .flat_map(|island| island.narrow_phase.manifolds())
    }

    /// Replaces what the cache knows of the pairs that were awake.
    pub fn update_cache(&self, cache: &mut ContactCache, bodies: &[Body]) {
        let hints = self
            .awake()
            .iter()
            .map(|island| island.narrow_phase.hints());
        cache.replace_awake(hints, bodies);
    }
}

fn zero_sleeping_velocities(body: &mut Body) {
    for particle in body.mesh.particles() {
        if body.pieces.state_of(particle).is_asleep {
            body.particles.velocities[particle] = DVec3::ZERO;
        }
    }
}
