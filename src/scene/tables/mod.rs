//! The scene file's schema: one serde type for each table, which both reads and writes it.
//!
//! A table's file holds its keys, a method that applies them to a scene, and `of`, which makes the
//! table from a scene. `of` spells out every field, so a new key does not compile until it is saved.
//! A key that is `None` is left out of the file.
//!
//! An error names its key in backticks, before anything else in backticks, and
//! [`Source::within`] finds the line from that. Tables list their shared keys each for themselves,
//! since `#[serde(flatten)]` would lose both the spans and the check for unknown keys.

mod body;
mod camera;
mod collider;
mod cut;
#[cfg(feature = "app")]
pub(super) mod editing;
mod file;
mod force;
mod grab;
mod groups;
mod layer;
mod lighting;
mod loaded;
mod model;
mod motion;
mod noise;
mod numbering;
mod origin;
mod patch;
mod pin;
mod prop;
mod region;
mod ring;
mod shape;
mod skin;
mod source;
mod tag;
mod tie;
mod timeline;
mod values;
mod world;

pub(super) use body::BodyTable;
#[cfg(feature = "app")]
pub(super) use file::FORMAT;
pub(super) use file::SceneFile;
#[cfg(feature = "app")]
pub(crate) use loaded::Loaded;
#[cfg(feature = "app")]
pub(crate) use shape::{DEFAULT_HEIGHT, DEFAULT_RADIUS};
pub(super) use source::Source;
