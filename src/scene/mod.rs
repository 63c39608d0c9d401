//! A world with its looks, camera, names and timeline: what a scene file describes.
//!
//! `contents` defines [`Scene`]. `open`, `scripting`, `names`, `reports`, `save` and `export` each
//! add one group of its methods. `tables` is the scene file's schema, for reading and for writing.

mod asset;
mod builtin;
mod camera;
mod contents;
mod export;
mod extending;
mod history;
mod items;
mod models;
mod motion;
mod names;
mod object;
mod open;
mod origin;
mod placing;
mod prop;
mod regions;
mod reports;
mod save;
mod scripting;
mod scripts;
mod spelling;
mod stand_ins;
mod steering;
mod tables;
mod thread;
mod timeline;
mod up;

#[cfg(feature = "app")]
pub(crate) use asset::Asset;
pub(crate) use asset::{Request, dress, mesh_warnings};
#[cfg(feature = "app")]
pub(crate) use builtin::model as builtin_model;
pub use camera::Camera;
#[cfg(feature = "render")]
pub(crate) use camera::RunBounds;
pub use contents::Scene;
pub use export::AnimationExport;
pub(crate) use export::ExportFormat;
pub use extending::Tables;
pub use history::SceneHistory;
#[cfg(feature = "app")]
pub(crate) use history::SceneSnapshot;
pub use items::Item;
pub use motion::{Keyframe, Motion};
pub use object::{CutId, Object};
#[cfg(feature = "app")]
pub(crate) use origin::Origin;
pub(crate) use placing::placement;
#[cfg(feature = "app")]
pub(crate) use placing::{degrees_of, turn};
#[cfg(feature = "app")]
pub(crate) use prop::STEEL_COLOR;
#[cfg(feature = "render")]
pub(crate) use prop::{Prop, Style};
pub use scripts::{ColliderScript, PinScript, RingScript, ScheduledCut, ScheduledTie};
pub use steering::Load;
pub use timeline::Timeline;
pub use up::Up;
