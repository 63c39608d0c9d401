//! What a saved body holds of its rig.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

use super::bones::Bone;
use super::channel::RiggedParticle;
use super::state::{BodyRig, Driver};
use crate::error::{Result, ensure};
use crate::rig::{Pose, Rig};
use crate::sim::body::Body;

/// The order of these fields is the file's.
#[derive(Deserialize, Serialize)]
pub(crate) struct StoredRig {
    rig: Arc<Rig>,
    binding: DAffine3,
    placement: DAffine3,
    driver: Driver,
    pose: Pose,
    is_limp: Vec<bool>,
    bones: Vec<Bone>,
    particles: Vec<RiggedParticle>,
    targets: Vec<DVec3>,
}

impl StoredRig {
    pub fn of(body: &Body) -> Option<Self> {
        let own = body.rig.as_ref()?;
        Some(Self {
            rig: own.rig.clone(),
            binding: own.binding,
            placement: own.placement,
            driver: own.driver,
            pose: own.pose.clone(),
            is_limp: own.is_limp.clone(),
            bones: own.bones.clone(),
            particles: body.particles.rigged.clone(),
            targets: body.particles.targets.clone(),
        })
    }

    pub fn restore(self, body: &mut Body) -> Result<()> {
        self.rig.check()?;
        let has_driver = match self.driver {
            Driver::Clip { index, seconds } => index < self.rig.clips.len() && seconds.is_finite(),
            _ => true,
        };
        let is_sound = |own: &RiggedParticle| {
            self.rig.can_move(&own.influences)
                && (own.lag + own.follower.offset + own.follower.velocity).is_finite()
        };
        let count = body.positions().len();
        ensure!(
            has_driver
                && self.pose.joints.len() == self.rig.joints.len()
                && self.pose.morphs.len() == self.rig.morphs.len()
                && self.bones.len() == self.rig.joints.len()
                && self
                    .bones
                    .iter()
                    .all(|bone| bone.is_sound(self.bones.len()))
                && self.is_limp.len() == body.piece_count()
                && self.particles.len() == count
                && self.targets.len() == count
                && self.particles.iter().all(is_sound),
            "its rig does not fit its mesh"
        );

        let mut own = BodyRig::new(self.rig, self.binding, self.bones, 0);
        own.placement = self.placement;
        own.driver = self.driver;
        own.pose = self.pose;
        own.is_limp = self.is_limp;
        own.follow_pose(|_, _, _| {});
        body.rig = Some(Box::new(own));
        body.particles.rigged = self.particles;
        body.particles.targets = self.targets;
        Ok(())
    }
}

impl Body {
    /// Its rig, with the transform from that to the rest shape.
    pub(crate) fn bound_rig(&self) -> Option<(Arc<Rig>, DAffine3)> {
        self.rig.as_ref().map(|own| (own.rig.clone(), own.binding))
    }
}
