//! The world owns the bodies, the colliders and the fields. `step` runs one frame.

mod history;
mod registry;
#[cfg(feature = "app")]
mod restart;
mod state;
mod step;

pub use history::History;
pub use state::World;

pub use crate::sim::{BodyId, ColliderId, FieldId, Settings};
