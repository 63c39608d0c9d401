//! A scene file as a document that can be edited, and the scene that is made from it.
//!
//! The app changes only a [`Setup`]. Its [`Stage`] is always what opening that as a file would give, so a
//! performance is the same bytes live, replayed, and saved and run.

mod carrying;
mod document;
mod entry;
mod files;
mod keys;
mod revising;
mod stage;
mod text;
mod track;

pub(crate) use document::Setup;
pub(crate) use entry::{Entry, EntryId, Kind};
pub(crate) use keys::{Keys, length, number, point, rounded};
pub(crate) use stage::Stage;
pub(crate) use track::{Channel, Track};
