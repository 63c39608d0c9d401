//! The world owns the bodies, the colliders and the fields. `step` runs one frame.

mod cutting;
mod events;
mod history;
mod registry;
mod reporting;
mod settling;
mod state;
mod step;
mod stored;
mod stored_tools;
mod tie;
mod ties;
mod watch;

pub use events::{Contact, ContactPartner, Event, EventKind};
pub use history::History;
pub(crate) use history::{Shared, Snapshot, Snapshots};
pub use state::World;
pub(crate) use stored::StoredResting;

pub use crate::sim::{BodyId, ColliderId, FieldId, Settings};
pub(crate) use cutting::Toughness;
pub(crate) use stored_tools::StoredTools;
pub(crate) use tie::check_length;
pub use tie::{Tie, TieEnd};
