//! A real-time softbody simulator that you can cut.
//!
//! A [`World`] moves [`Body`]s, each a [`TetMesh`] with a [`Material`], and cuts them with a
//! [`Blade`]. A [`Skin`] turns a body into vertices for any renderer. A [`Scene`] holds all of
//! these, as a scene file describes them. Units are metres, kilograms, seconds and degrees; Y is up.
//!
//! ```
//! use tetskin::{Blade, Body, CutMode, Material, Skin, World, mesh::BoxBuilder};
//!
//! let mut world = World::default();
//! let jelly = world.add(Body::new(BoxBuilder::new([0.2; 3]).build()?, Material::default())?);
//!
//! let before = [[0.01, 1.0, -1.0], [0.01, 1.0, 1.0]];
//! let after = [[0.01, -1.0, -1.0], [0.01, -1.0, 1.0]];
//! world.cut(&Blade::sweep(before, after), CutMode::Exact);
//! world.advance(1.0 / 60.0);
//! assert_eq!(world.body(jelly).piece_count(), 2);
//!
//! let mut skin = Skin::default();
//! let vertices = skin.rebuild(world.body(jelly));
//! # assert!(!vertices.is_empty());
//! # Ok::<(), tetskin::Error>(())
//! ```

#[cfg(feature = "app")]
mod app;
pub mod bake;
#[doc(hidden)]
pub mod cli;
mod cut;
mod error;
pub mod io;
mod jobs;
mod limits;
pub mod mesh;
pub mod meshing;
mod progress;
#[cfg(feature = "render")]
pub mod render;
mod rig;
pub mod ring;
mod scene;
mod sim;
mod skin;
mod surface;
pub mod uv;
mod world;
mod zone;

/// The manual's code is compiled and run.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/tutorials/embedding.md")]
struct Manual;

pub use cut::{Blade, CutMode};
pub use error::{Error, ErrorKind, Result};
pub use glam;
pub use mesh::TetMesh;
pub use progress::Progress;
pub use rig::{Pose, Rig};
pub use ring::RingId;
pub use scene::{
    AnimationExport, Camera, ColliderScript, CutId, Item, Keyframe, Lighting, Load, Motion, Object,
    PinScript, Playback, RingScript, Scene, SceneHistory, ScheduledCut, ScheduledGrab,
    ScheduledTie, Tables, Timeline, Up,
};
pub use sim::{
    Body, Collider, CollisionGroups, Crumbs, Element, FRAME, ForceId, GrabId, Hit, Material, Noise,
    NoiseField, Patch, Piece, PinId, Ray, Region, Shape, Simd, SoftPart, Stress, TieId,
};
pub use skin::{
    IndexedSkin, Interior, Layer, Look, MaterialRange, ModelSkin, Overlay, Skin, SkinChange,
    SkinRevision, Tangents, UvStorage, Vertex,
};
pub use surface::{Environment, Filter, Surface, Texture};
pub use world::{
    BodyId, ColliderId, Contact, ContactPartner, Event, EventKind, FieldId, History, Settings, Tie,
    TieEnd, World,
};
pub use zone::Zone;
