//! The broad phase: which pieces and colliders may meet in a step, by sweep and prune over their boxes.

use glam::Vec3A;

use super::proxy::{Proxy, ProxyId};
use crate::mesh::Bounds;
use crate::sim::body::Body;
use crate::sim::collider::Collider;
use crate::sim::reuse::refill;
use crate::sim::settings::Settings;
use crate::surface::Aabb;

/// In edges: how far contact looks beyond what speeds account for.
pub(super) const MARGIN: f32 = 0.1;

#[derive(Default)]
pub(crate) struct BroadPhase {
    /// The pieces, body by body, and then the colliders.
    pub(in crate::sim) proxies: Vec<Proxy>,
    /// Indices of proxies, of which the first is always a piece. They are sorted, except that the
    /// pieces which touch themselves come last.
    pub(in crate::sim) pairs: Vec<[usize; 2]>,
    /// For each body, its first proxy.
    first_proxies: Vec<usize>,
    /// For each proxy, how fast it may go in this step.
    speeds: Vec<f64>,
    swept: Vec<SweptBox>,
}

/// All that a proxy may reach in the step.
struct SweptBox {
    bounds: Bounds,
    proxy: usize,
}

/// How fast two things with these velocities may close, if either can be stopped at any moment.
pub(super) fn closing_speed(first: Aabb, second: Aabb) -> f32 {
    let still = Aabb::around([Vec3A::ZERO]);
    let first = first.with(still);
    let second = second.with(still);
    (first.max - second.min)
        .max(second.max - first.min)
        .length()
}

/// How far gravity of this strength takes something from rest in a step.
pub(super) fn fall(gravity: f64, time_step: f64) -> f64 {
    gravity * time_step * time_step / 2.0
}

fn top_speed(proxy: &Proxy) -> f64 {
    closing_speed(proxy.velocities, Aabb::EMPTY).into()
}

impl BroadPhase {
    pub(in crate::sim) fn proxy_of(&self, body: usize, piece: usize) -> usize {
        self.first_proxies[body] + piece
    }

    pub fn find_pairs(&mut self, bodies: &[Body], colliders: &[Collider], settings: &Settings) {
        self.list_proxies(bodies, colliders, settings.time_step);
        let piece_count = self.proxies.len() - colliders.len();
        let centers = self.proxies[..piece_count]
            .iter()
            .map(|proxy| proxy.bounds.center());
        let axis = Bounds::around(centers).size().max_position();

        refill(&mut self.speeds, self.proxies.iter().map(top_speed));
        self.sweep_and_prune(axis, settings);

        // A piece that is struck may go as fast as what strikes it, so look again at that speed.
        for &[piece, other] in &self.pairs {
            self.speeds[piece] = self.speeds[piece].max(top_speed(&self.proxies[other]));
            if other < piece_count {
                self.speeds[other] = self.speeds[other].max(top_speed(&self.proxies[piece]));
            }
        }
        self.sweep_and_prune(axis, settings);
        self.pairs.sort_unstable();

        for (index, proxy) in self.proxies.iter().enumerate() {
            if proxy
                .id
                .body()
                .is_some_and(|body| bodies[body].collision.self_collision)
            {
                self.pairs.push([index, index]);
            }
        }
    }

    fn list_proxies(&mut self, bodies: &[Body], colliders: &[Collider], time_step: f64) {
        self.proxies.clear();
        self.first_proxies.clear();
        for (index, body) in bodies.iter().enumerate() {
            debug_assert!(body.pieces.is_measured());
            self.first_proxies.push(self.proxies.len());
            for (piece, state) in body.pieces.states.iter().enumerate() {
                self.proxies.push(Proxy {
                    id: ProxyId::Piece { body: index, piece },
                    groups: body.collision.groups,
                    bounds: state.bounds,
                    velocities: state.velocities,
                    edge: Some(body.rest.edge),
                });
            }
        }
        for (index, collider) in colliders.iter().enumerate() {
            self.proxies.push(Proxy {
                id: ProxyId::Collider(index),
                groups: collider.collision_groups(),
                bounds: collider.bounds(),
                velocities: collider.velocities(time_step),
                edge: None,
            });
        }
    }

    fn sweep_and_prune(&mut self, axis: usize, settings: &Settings) {
        let fall = fall(settings.gravity.length(), settings.time_step);
        self.swept.clear();
        for (index, (proxy, speed)) in self.proxies.iter().zip(&self.speeds).enumerate() {
            let reach =
                speed * settings.time_step + fall + f64::from(MARGIN) * proxy.edge.unwrap_or(0.0);
            self.swept.push(SweptBox {
                bounds: proxy.bounds.grown(reach),
                proxy: index,
            });
        }
        self.swept
            .sort_unstable_by(|a, b| a.bounds.min[axis].total_cmp(&b.bounds.min[axis]));

        self.pairs.clear();
        for (place, own) in self.swept.iter().enumerate() {
            let later = self.swept[place + 1..].iter();
            for other in later.take_while(|other| other.bounds.min[axis] <= own.bounds.max[axis]) {
                if !own.bounds.meets(other.bounds) {
                    continue;
                }
                let pair = [own.proxy.min(other.proxy), own.proxy.max(other.proxy)];
                let [first, second] = pair.map(|proxy| &self.proxies[proxy]);
                if first.id.is_piece() && first.groups.can_collide(second.groups) {
                    self.pairs.push(pair);
                }
            }
        }
    }
}
