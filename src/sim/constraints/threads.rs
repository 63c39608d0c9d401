//! What a world does for all its threads together, since their ends are in many things.

use glam::DVec3;

use super::thread::{End, Thread};
use crate::mesh::distinct;
use crate::sim::body::Body;
use crate::sim::collider::Collider;
use crate::sim::ids::{BodyId, ColliderId, ConstraintId};
use crate::sim::rigid::{RigidMotion, RigidProxy};
use crate::sim::settings::Settings;
use crate::sim::wrench::Wrench;

/// A world's bodies and colliders, each with its sorted ids.
pub(crate) struct Tied<'a> {
    pub bodies: &'a mut [Body],
    pub body_ids: &'a [BodyId],
    pub colliders: &'a mut [Collider],
    pub collider_ids: &'a [ColliderId],
}

/// The index of the body that one end of a thread is in, or of the thread's own if it is in none.
pub(crate) fn body_at(thread: &Thread, side: usize, owner: usize, ids: &[BodyId]) -> usize {
    let other = thread.anchors[side].body;
    other
        .and_then(|id| ids.binary_search(&id).ok())
        .unwrap_or(owner)
}

impl Tied<'_> {
    /// Has something done to each thread that is not known to have parted. It is given the index of the thread's body,
    /// which meanwhile has no constraints.
    pub fn each(&mut self, mut work: impl FnMut(&mut Self, usize, ConstraintId, &mut Thread)) {
        for owner in 0..self.bodies.len() {
            let mut constraints = std::mem::take(&mut self.bodies[owner].constraints);
            for (id, thread) in constraints.of_kind_mut::<Thread>() {
                if !thread.is_told {
                    work(self, owner, id, thread);
                }
            }
            self.bodies[owner].constraints = constraints;
        }
    }

    /// Parts a thread between steps, and wakes what it held.
    pub fn part(&mut self, owner: usize, thread: &mut Thread) {
        self.wake(owner, thread);
        thread.part();
    }

    /// Wakes what a thread holds.
    pub fn wake(&mut self, owner: usize, thread: &Thread) {
        for side in 0..2 {
            self.bodies[body_at(thread, side, owner, self.body_ids)].mark_changed();
        }
    }

    /// Tells each end that is on a collider where that goes in the next step.
    pub fn follow_colliders(&mut self) {
        self.each(|tied, owner, _, thread| {
            for side in 0..2 {
                let End::Collider { id, point, path } = &mut thread.ends[side] else {
                    continue;
                };
                let Ok(index) = tied.collider_ids.binary_search(id) else {
                    tied.part(owner, thread);
                    return;
                };
                let expected = path[1];
                *path = tied.colliders[index].path_of(*point);
                if path[0] != expected {
                    tied.wake(owner, thread);
                }
            }
        });
    }

    /// Finds the bites in a body again, after its mesh has changed.
    pub fn follow_edit(&mut self, edited: usize) {
        self.each(|tied, owner, _, thread| {
            for side in 0..2 {
                if body_at(thread, side, owner, tied.body_ids) != edited {
                    continue;
                }
                let anchor = &mut thread.anchors[side];
                let End::Flesh(point) = &mut thread.ends[side] else {
                    continue;
                };
                let body = &tied.bodies[edited];
                let near = anchor
                    .particles()
                    .iter()
                    .flat_map(|&p| body.mesh().tets_around(p));
                let Some(mut bite) = body.bite_at(point, distinct(near).into_iter()) else {
                    tied.part(owner, thread);
                    return;
                };
                bite.body = anchor.body;
                *anchor = bite;
            }
        });
    }

    /// Damps the bouncing of pieces on taut threads. That is a rigid motion, which their own damping leaves.
    pub fn damp(&mut self, settings: &Settings) {
        self.each(|tied, owner, _, thread| {
            if thread.is_whole() {
                tied.damp_thread(owner, thread, settings);
            }
        });
    }

    /// Gives `None` if there is nothing to damp, as when the thread is slack or a piece of it sleeps.
    fn damp_thread(&mut self, owner: usize, thread: &Thread, settings: &Settings) -> Option<()> {
        let time_step = settings.time_step;
        let pull = thread.pull_so_far();
        let direction = pull.try_normalize()?;
        let bodies = [0, 1].map(|side| body_at(thread, side, owner, self.body_ids));
        let pieces = [0, 1].map(|side| {
            let &particle = thread.anchors[side].particles().first()?;
            Some((bodies[side], self.bodies[bodies[side]].piece_of(particle)))
        });
        let proxy_at = |side: usize| match pieces[side] {
            Some((body, piece)) => {
                let state = self.bodies[body].pieces.states.get(piece)?;
                state.damped_motion.filter(|_| !state.is_asleep)
            }
            None => Some(RigidProxy::kinematic(RigidMotion {
                velocity: thread.ends[side].stride() / time_step,
                ..RigidMotion::STILL
            })),
        };
        let mut proxies = [proxy_at(0)?, proxy_at(1)?];
        let points = [0, 1].map(|side| {
            thread.ends[side].point(&thread.anchors[side], self.bodies[bodies[side]].positions())
        });
        let [first, second] = [0, 1].map(|side| proxies[side].motion.velocity_at(points[side]));
        let responses =
            [0, 1].map(|side| proxies[side].response(points[side], direction, DVec3::ZERO));
        let inverse_mass = (responses[0].velocity + responses[1].velocity).dot(direction);
        if pieces[0] == pieces[1] || inverse_mass <= 0.0 {
            return None;
        }

        let stretching =
            (second - first).dot(direction) - (thread.next_length - thread.length) / time_step;
        let [own, other] = bodies.map(|body| self.bodies[body].material().damping);
        let wanted = settings.share_per_step(own.max(other)) * stretching / inverse_mass;
        let impulse = direction * wanted.max(-pull.length() * time_step);
        thread.add_pull(impulse / time_step);
        for (side, impulse) in [impulse, -impulse].into_iter().enumerate() {
            if let Some((body, piece)) = pieces[side] {
                proxies[side].apply(points[side], impulse, DVec3::ZERO);
                self.bodies[body].pieces.states[piece].damped_motion = Some(proxies[side]);
            }
        }
        Some(())
    }

    /// Adds each thread's pull to the load on any collider that it is tied to, once that has arrived.
    pub fn load_colliders(&mut self) {
        self.each(|tied, _, _, thread| {
            for (end, pull) in thread.ends.iter_mut().zip([thread.pull, -thread.pull]) {
                if let End::Collider { id, point, path } = end
                    && let Ok(index) = tied.collider_ids.binary_search(id)
                {
                    let collider = &mut tied.colliders[index];
                    *path = collider.path_of(*point);
                    collider.load += Wrench::at(path[0] - collider.position(), pull);
                }
            }
        });
    }
}
