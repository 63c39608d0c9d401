//! A softbody: what it holds, what can be asked of it, and edits to its mesh.

mod edit;
mod piece;
mod placing;
mod push;
mod ray;
mod rest;
mod skin_fit;
mod state;
mod stored;
mod tissue;

pub(crate) use edit::Edit;
pub use piece::Piece;
pub use ray::{Hit, Ray};
pub(crate) use rest::RestMetrics;
pub(crate) use skin_fit::SkinFit;
pub(crate) use state::Renaming;
pub use state::{Body, Crumbs};
pub(crate) use stored::{StoredSleep, StoredState};
