//! Proxies: the pieces and colliders of a step, as the broad phase sees them.

use serde::{Deserialize, Serialize};

use super::groups::CollisionGroups;
use crate::mesh::Bounds;
use crate::sim::body::Body;
use crate::surface::Aabb;

/// Names a piece or a collider by its place among the world's. Pieces sort first.
///
/// Saved bodies hold these, so a new kind goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub(crate) enum ProxyId {
    Piece { body: usize, piece: usize },
    Collider(usize),
}

/// A body or a collider that has left the world, by the place that it had.
#[derive(Clone, Copy)]
pub(crate) enum Removed {
    Body(usize),
    Collider(usize),
}

/// Something that may touch, as the step begins.
pub(crate) struct Proxy {
    pub id: ProxyId,
    pub groups: CollisionGroups,
    pub bounds: Bounds,
    /// The box around the velocities of its points.
    pub velocities: Aabb,
    /// Its body's mean edge. A collider has none.
    pub edge: Option<f64>,
}

impl ProxyId {
    pub fn body(self) -> Option<usize> {
        match self {
            Self::Piece { body, .. } => Some(body),
            Self::Collider(_) => None,
        }
    }

    pub fn is_piece(self) -> bool {
        self.body().is_some()
    }

    /// What it is called once another body or collider has left the world. `None` if it left itself.
    pub(super) fn without(self, removed: Removed) -> Option<Self> {
        let shift =
            |index: usize, gone: usize| (index != gone).then(|| index - usize::from(index > gone));
        Some(match (self, removed) {
            (Self::Piece { body, piece }, Removed::Body(gone)) => Self::Piece {
                body: shift(body, gone)?,
                piece,
            },
            (Self::Collider(collider), Removed::Collider(gone)) => {
                Self::Collider(shift(collider, gone)?)
            }
            _ => self,
        })
    }

    /// It is false for a collider, and for a piece that is gone.
    pub fn is_asleep(self, bodies: &[Body]) -> bool {
        let Self::Piece { body, piece } = self else {
            return false;
        };
        let state = bodies
            .get(body)
            .and_then(|body| body.pieces.states.get(piece));
        state.is_some_and(|state| state.is_asleep)
    }
}
