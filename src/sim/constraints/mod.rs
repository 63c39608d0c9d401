//! The constraints stage: everything that holds or pulls flesh, other than tets and contacts.
//!
//! Each kind is a type that implements [`Constraint`], and names the flesh that it acts on by
//! [`Anchor`]s. The rest of this folder is shared by all kinds: it carries anchors through edits,
//! joins and wakes their islands, orders their turns in the substeps, and sums their forces.

mod anchor;
mod bite;
mod constraint;
mod edge;
mod force;
mod grab;
mod list;
mod patch;
mod pin;
mod stage;
mod strap;
mod thread;
pub(crate) mod threads;

pub(crate) use anchor::Anchor;
pub(crate) use constraint::{Constraint, Context};
pub(crate) use edge::{CuttingEdge, Hold};
pub use force::ForceId;
pub use grab::GrabId;
pub(crate) use grab::StoredGrab;
pub(super) use list::Constraints;
pub use patch::Patch;
pub use pin::PinId;
pub(super) use stage::{ConstraintStage, visit_links, wake_driven_pieces};
pub(crate) use stage::{carry_anchors_in, finish, prepare, release_anchors_in};
pub(crate) use strap::{Cord, Knot, Strap};
pub(crate) use thread::{End, Thread};

pub(crate) use super::substep::Loads;

#[cfg(test)]
mod tests;
