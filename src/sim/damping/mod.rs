//! What damping leaves alone: the motion that hardly deforms the flesh.
//!
//! In a stout piece, that is the rigid motion. A cord or a flap can also swing and fall with next to
//! no strain. So a piece is divided into `segments`, and its slow motion is a rigid one for each. It
//! is the nearest to the true velocities that the flesh between the segments allows:
//!
//! ```text
//! minimise  ω₀² Σ m |u − v|²  +  uᵀ K u
//! ```
//!
//! A vibration at ω then gets a share ω² / (ω² + ω₀²) of the damping. Below ω₀ this is a Kelvin–Voigt
//! solid, and above it the rate does not depend on the frequency.

mod segments;
mod slow_motion;
mod spatial;

pub(crate) use slow_motion::{HELD_WEIGHT, SlowMotion, weight_in_fit};
