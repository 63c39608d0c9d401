//! What a saved body holds of the tools around it, beyond what the scene's tables say: the torques that
//! go on being reported while it sleeps, and the poses that a table would round.
//!
//! The order of the fields in each struct is the file's.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::state::World;
use crate::error::{Result, ensure};
use crate::sim::constraints::{End, Thread};
use crate::sim::{BodyId, TieId};

#[derive(Deserialize, Serialize)]
pub(crate) struct StoredTools {
    /// One for each force that the body's record of resting has.
    pin_torques: Vec<[f64; 3]>,
    contact_torques: Vec<[f64; 3]>,
    /// One for each of the body's ties that holds.
    ties: Vec<StoredTie>,
    /// These are the world's, and are the same in each of its bodies.
    colliders: Vec<StoredCollider>,
}

#[derive(Deserialize, Serialize)]
struct StoredTie {
    pull: [f64; 3],
    earlier_points: Option<[[f64; 3]; 2]>,
    /// For each end that is on a collider, its point in that one's own frame.
    own_points: [Option<[f64; 3]>; 2],
}

#[derive(Deserialize, Serialize)]
struct StoredCollider {
    rotation: [f64; 4],
    pivot: [f64; 3],
}

impl StoredTie {
    fn of(thread: &Thread) -> Self {
        let own_point = |end: End| match end {
            End::Collider { point, .. } => Some(point.into()),
            End::Flesh(_) | End::Fixed(_) => None,
        };
        Self {
            pull: thread.pull.into(),
            earlier_points: thread.earlier_points.map(|points| points.map(Into::into)),
            own_points: thread.ends.map(own_point),
        }
    }

    fn restore(&self, thread: &mut Thread) {
        thread.pull = self.pull.into();
        thread.earlier_points = self.earlier_points.map(|points| points.map(Into::into));
        for (end, stored) in thread.ends.iter_mut().zip(self.own_points) {
            if let (End::Collider { point, .. }, Some(stored)) = (end, stored) {
                *point = stored.into();
            }
        }
    }
}

impl World {
    fn whole_threads(&self, body: BodyId) -> impl Iterator<Item = (TieId, &Thread)> {
        let threads = self.body(body).constraints_of_kind::<Thread>();
        threads.filter_map(|(id, thread)| thread.is_whole().then_some((TieId(id), thread)))
    }

    pub(crate) fn stored_tools(&self, id: BodyId) -> StoredTools {
        let colliders = self.colliders().map(|(_, collider)| StoredCollider {
            rotation: collider.rotation().into(),
            pivot: collider.own_pivot().into(),
        });
        StoredTools {
            pin_torques: self.body(id).stored_pin_torques(),
            contact_torques: self.contact_cache.stored_torques(self.index_of(id)),
            ties: self
                .whole_threads(id)
                .map(|(_, thread)| StoredTie::of(thread))
                .collect(),
            colliders: colliders.collect(),
        }
    }

    pub(super) fn restore_tools(&mut self, id: BodyId, stored: &StoredTools) -> Result<()> {
        for (collider, own) in self.colliders.items.iter_mut().zip(&stored.colliders) {
            let rotation = DQuat::from_array(own.rotation);
            let pivot = DVec3::from(own.pivot);
            ensure!(
                rotation.is_normalized() && pivot.is_finite(),
                "a collider's pose in it is out of range"
            );
            collider.set_rotation(rotation);
            collider.set_own_pivot(pivot);
        }
        let ties: Vec<_> = self.whole_threads(id).map(|(tie, _)| tie).collect();
        for (tie, own) in ties.into_iter().zip(&stored.ties) {
            if let Some(thread) = self.thread_mut(tie) {
                own.restore(thread);
            }
        }
        let index = self.index_of(id);
        self.bodies.items[index].restore_pin_torques(&stored.pin_torques);
        self.contact_cache
            .restore_torques(index, &stored.contact_torques);
        Ok(())
    }
}
