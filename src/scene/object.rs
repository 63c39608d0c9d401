//! One id for every kind of thing that can be named and scripted.

use crate::ring::RingId;
use crate::sim::PinId;
use crate::world::{BodyId, ColliderId, World};

/// Something in a [`Scene`](crate::Scene) that can have a name and a script.
///
/// See [`Scene::set_name`](crate::Scene::set_name) for an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Object {
    /// A pin of this body.
    Pin(BodyId, PinId),
    /// A collider.
    Collider(ColliderId),
    /// A ring on this body.
    Ring(BodyId, RingId),
}

impl Object {
    /// Whether it is in the world now. A pin that has let go is not.
    pub(super) fn is_in(self, world: &World) -> bool {
        match self {
            Self::Pin(body, pin) => world
                .get(body)
                .is_some_and(|body| body.pins().any(|other| other == pin)),
            Self::Collider(collider) => world.collider(collider).is_some(),
            Self::Ring(body, ring) => world
                .get(body)
                .is_some_and(|body| body.ring(ring).is_some()),
        }
    }

    /// The word for its kind, for messages.
    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Pin(..) => "pin",
            Self::Collider(_) => "collider",
            Self::Ring(..) => "ring",
        }
    }
}
