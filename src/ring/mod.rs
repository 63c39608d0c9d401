//! Rings that press a groove into flesh, which bulges beside it: straps, stockings and tourniquets.
//!
//! [`Body::add_ring`](crate::Body::add_ring) puts one on a softbody, and [`Ring::apply`] on a model.

// To follow a surface ring through the code, start at `deformer`. It finds each ring's `limb`, divides the
// skin there (`subdivide`), and builds a `patch`, whose passes run in every frame: first `grip`, and then the
// refinement stages `spread`, `radial`, `smooth` and `edges`, within the smoothing `volume`.

mod attached;
mod body;
mod deformer;
mod edges;
mod fit;
mod grip;
mod limb;
mod math;
mod model;
mod neighbors;
mod node;
mod patch;
mod profile;
mod radial;
mod refinement;
mod section;
mod settings;
mod shape;
mod smooth;
mod spread;
mod subdivide;
mod volume;

pub(crate) use attached::StoredRing;
pub use body::RingId;
pub(crate) use deformer::{Deformer, Workspace};
#[cfg(feature = "render")]
pub(crate) use node::Node;
#[cfg(feature = "render")]
pub(crate) use patch::{Pass, Patch};
pub use refinement::{Curve, Refinement, Smoothing, Volume};
pub(crate) use section::WeldedSurface;
pub(crate) use settings::DEFAULT_SQUEEZE;
pub use settings::{BulgeSide, Ring, RingMode};
pub use shape::{RingMesh, RingShape};
