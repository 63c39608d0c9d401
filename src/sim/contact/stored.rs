//! What a saved body holds of the contact cache: the entries whose first proxy is one of its pieces.
//!
//! The order of the fields in each struct is the file's.

use glam::{DVec3, Vec3A};
use serde::{Deserialize, Serialize};

use super::cache::{ColliderForce, ContactCache, Support};
use super::proxy::ProxyId;
use crate::error::{Result, ensure};
use crate::mesh::ParticleId;
use crate::sim::wrench::Wrench;

#[derive(Deserialize, Serialize)]
pub(crate) struct StoredContacts {
    tangled: Vec<StoredPair>,
    supports: Vec<StoredSupport>,
    forces: Vec<StoredForce>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
struct StoredPair {
    piece: usize,
    other: ProxyId,
}

#[derive(Deserialize, Serialize)]
struct StoredSupport {
    pair: StoredPair,
    particle: u32,
    normal: [f32; 3],
}

#[derive(Deserialize, Serialize)]
struct StoredForce {
    piece: usize,
    collider: usize,
    force: [f64; 3],
}

impl ContactCache {
    pub fn stored(&self, body: usize) -> StoredContacts {
        let own = |pair: [ProxyId; 2]| match pair {
            [ProxyId::Piece { body: owner, piece }, other] if owner == body => {
                Some(StoredPair { piece, other })
            }
            _ => None,
        };
        let support = |support: &Support| {
            Some(StoredSupport {
                pair: own(support.pair)?,
                particle: support.particle.0,
                normal: support.normal.into(),
            })
        };
        let entry = |entry: &ColliderForce| match own(entry.pair)? {
            StoredPair {
                piece,
                other: ProxyId::Collider(collider),
            } => Some(StoredForce {
                piece,
                collider,
                force: entry.load.force.into(),
            }),
            StoredPair { .. } => None,
        };
        StoredContacts {
            tangled: self.hints.tangled.iter().copied().filter_map(own).collect(),
            supports: self.hints.supports.iter().filter_map(support).collect(),
            forces: self.forces.iter().filter_map(entry).collect(),
        }
    }

    /// Hints need no check, since they are only ever looked up.
    pub fn restore(
        &mut self,
        body: usize,
        stored: &StoredContacts,
        collider_count: usize,
    ) -> Result<()> {
        let ids = |StoredPair { piece, other }| [ProxyId::Piece { body, piece }, other];
        self.hints
            .tangled
            .extend(stored.tangled.iter().copied().map(ids));
        for support in &stored.supports {
            self.hints.supports.push(Support {
                pair: ids(support.pair),
                particle: ParticleId(support.particle),
                normal: Vec3A::from(support.normal),
            });
        }
        self.hints.sort();
        for &StoredForce {
            piece,
            collider,
            force,
        } in &stored.forces
        {
            ensure!(
                collider < collider_count,
                "it rests on a collider that is not in the scene"
            );
            let other = ProxyId::Collider(collider);
            let load = Wrench::at(DVec3::ZERO, force.into());
            self.add_force(ids(StoredPair { piece, other }), load);
        }
        Ok(())
    }

    /// The torque of each of a body's stored forces.
    pub fn stored_torques(&self, body: usize) -> Vec<[f64; 3]> {
        let own = self
            .forces
            .iter()
            .filter(|entry| entry.pair[0].body() == Some(body));
        own.map(|entry| entry.load.torque.into()).collect()
    }

    pub fn restore_torques(&mut self, body: usize, torques: &[[f64; 3]]) {
        let own = self
            .forces
            .iter_mut()
            .filter(|entry| entry.pair[0].body() == Some(body));
        for (entry, &torque) in own.zip(torques) {
            entry.load.torque = torque.into();
        }
    }
}
