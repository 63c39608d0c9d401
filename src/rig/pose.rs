//! Where a rig's joints are at one time.

use glam::DAffine3;
use serde::{Deserialize, Serialize};

/// A matrix for each of a [`Rig`](crate::Rig)'s joints, and a weight for each of its morph targets.
///
/// Take one from the rig, change it, and give it to [`Body::set_pose`](crate::Body::set_pose).
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Pose {
    /// In the order of [`Rig::joints`](crate::Rig::joints). Each is what an engine gives its vertex shader: the
    /// joint's transform in the model's own coordinates, times its inverse bind matrix.
    pub joints: Vec<DAffine3>,
    /// In the order of [`Rig::morphs`](crate::Rig::morphs).
    pub morphs: Vec<f64>,
}
