//! A world with its looks, camera, names and timeline: what a scene file describes.
//!
//! `contents` defines [`Scene`]. `open`, `scripting`, `names`, `reports`, `save` and `export` each
//! add one group of its methods. `tables` is the scene file's schema, for reading and for writing.
//! `setup` is a scene file as the app edits it.

mod asset;
mod builtin;
mod camera;
mod contents;
#[cfg(feature = "app")]
mod event;
mod export;
mod extending;
mod history;
mod items;
mod lighting;
mod models;
mod motion;
mod names;
mod object;
mod open;
mod origin;
mod placing;
mod playback;
mod playing;
mod prop;
mod regions;
mod reports;
mod save;
mod scripting;
mod scripts;
#[cfg(feature = "app")]
pub(crate) mod setup;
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
pub(crate) use builtin::{look_for_material, look_names, model as builtin_model, takes_sides};
pub use camera::Camera;
#[cfg(feature = "render")]
pub(crate) use camera::RunBounds;
pub use contents::Scene;
pub use export::AnimationExport;
pub(crate) use export::ExportFormat;
pub use extending::Tables;
pub use history::SceneHistory;
pub use items::Item;
pub use lighting::Lighting;
pub use motion::{Keyframe, Motion};
pub use object::{CutId, Object};
#[cfg(feature = "app")]
pub(crate) use origin::Origin;
pub(crate) use placing::placement;
#[cfg(feature = "app")]
pub(crate) use placing::{degrees_of, turn};
pub use playback::Playback;
#[cfg(feature = "render")]
pub(crate) use prop::{Prop, Style};
pub use scripts::{
    ColliderScript, PinScript, RingScript, ScheduledCut, ScheduledGrab, ScheduledTie,
};
pub use steering::Load;
#[cfg(feature = "app")]
pub(crate) use tables::{DEFAULT_HEIGHT, DEFAULT_RADIUS, Loaded, editing::linear_color};
pub use timeline::Timeline;
pub use up::Up;
