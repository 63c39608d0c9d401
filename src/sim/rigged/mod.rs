//! A body that a rig drives. `docs/animation.md` has the method.
//!
//! Each particle has a *target*, where the pose puts it, and a *goal*, which trails the target on a soft
//! spring. The goal is what lags and overshoots. A spring that is stiff enough to bend the flesh then ties
//! the particle to its goal, so the motion is the same whatever the material.

mod calls;
mod channel;
mod drive;
mod hold;
mod state;
mod stored;
mod transfer;

pub(super) use channel::RiggedParticle;
pub(crate) use drive::drive_rigs;
pub(super) use drive::load_springs;
pub(crate) use hold::DEFAULT_HOLD;
pub(super) use hold::{ParticleHold, firmness_of};
pub(crate) use state::BodyRig;
pub(crate) use stored::StoredRig;
