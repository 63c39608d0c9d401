//! Softbodies and what acts on them. [`World::step`](crate::World::step) calls the parts in order.
//!
//! | Part | Job |
//! |---|---|
//! | `body` | a mesh with its material, its particles and its constraints, and edits to it |
//! | `elements` | the tets and the nodes, packed for SIMD, and their elastic response |
//! | `rest_strain`, `statics` | the relaxed shape of each tet, and the strain that bears a settled body's weight |
//! | `constraints` | pins, grabs, forces, ties, blades, the cords of rings, and the anchors that they act on |
//! | `rigged` | the weights that a rig gives the particles, and the springs that keep them to its pose |
//! | `contact` | the broad phase, the narrow phase, and contacts |
//! | `islands`, `sleep` | what must be solved together, and what can be left out |
//! | `solver` | the substeps, whose stages are the elements, the constraints and the contacts |
//! | `damping` | telling a swing or a fall from a vibration |
//! | `parallel` | sharing the substeps among threads, with the same result on any number |

mod body;
mod collider;
pub(crate) mod constraints;
pub(crate) mod contact;
mod damping;
mod elements;
mod ids;
pub(crate) mod islands;
mod material;
mod moduli;
mod noise;
pub(crate) mod parallel;
pub(crate) mod particles;
mod piece_state;
mod rest_strain;
mod reuse;
pub(crate) mod rigged;
mod rigid;
mod rigid_links;
mod settings;
pub(crate) mod sleep;
pub(crate) mod solver;
mod statics;
mod substep;
mod wrench;

pub use body::{Body, Crumbs, Hit, Piece, Ray};
pub(crate) use body::{Edit, Renaming, RestMetrics, SkinFit, StoredSleep, StoredState};
pub(crate) use collider::shorter_turn;
pub use collider::{Collider, Shape};
pub(crate) use constraints::StoredGrab;
pub use constraints::{ForceId, GrabId, Patch, PinId};
pub use contact::CollisionGroups;
pub use elements::Simd;
pub(crate) use elements::StoredPacking;
pub use ids::{BodyId, ColliderId, FieldId, TieId};
pub(crate) use ids::{ConstraintId, IdSource, id_type, next_constraint_id};
pub use material::{Element, Material, Region};
pub use noise::{Noise, NoiseField};
pub(crate) use rest_strain::StoredStrains;
pub(crate) use reuse::Transient;
pub use settings::{FRAME, Settings};
pub use solver::{SoftPart, Stress};
pub(crate) use statics::Statics;
