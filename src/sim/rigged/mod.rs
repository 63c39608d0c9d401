//! A body that a rig drives. `docs/animation.md` has the method.
//!
//! Three things stand between the pose and the flesh. Each bone swings a little on its joint, which is what makes
//! a tail lag. That gives each particle a *target*. Its *goal* trails the target by more the further it is from a
//! bone, which is what makes a belly jiggle. A spring that is stiff enough to bend the flesh then ties the particle
//! to its goal. The material has no part in the first two, so the motion is the same whatever that is.

mod bones;
mod calls;
mod channel;
mod drive;
mod hold;
mod oscillator;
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
