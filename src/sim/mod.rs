//! Softbodies and what acts on them.

mod body;
mod body_frame;
mod collider;
mod contact;
mod edit;
mod footing;
mod grab;
mod material;
mod noise;
mod piece;
mod pin;
mod ray;
mod reuse;
mod rigid;
mod rings;
mod sleep;
mod solver;
mod step;
mod stored;
mod strap;
mod tally;

pub use body::Body;
pub use collider::{Collider, Shape};
pub use edit::Crumbs;
pub(crate) use edit::Edit;
pub use grab::GrabId;
pub use material::{Material, Region};
pub use noise::{Noise, NoiseField};
pub use piece::Piece;
pub use pin::PinId;
pub use ray::{Hit, Ray};
pub use rings::RingId;
pub use solver::Simd;
pub(crate) use step::{Conditions, Stepper};
pub(crate) use stored::StoredState;

/// The length of one step, in seconds.
pub const FRAME: f64 = 1.0 / 60.0;
