//! Skeletons, morph targets and the clips that move them, in glTF's terms.
//!
//! A saved body holds these types as they are, so the order of their fields is a file's.

mod clip;
mod influences;
mod pose;
mod rigging;
mod skeleton;

pub(crate) use clip::{Clip, Interpolation, Property, Track};
pub(crate) use influences::Influences;
pub use pose::Pose;
pub(crate) use rigging::{Rigging, RiggingBuilder};
pub use skeleton::Rig;
pub(crate) use skeleton::{Joint, Morph, Node, Sampler, Transform};
