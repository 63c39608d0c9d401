//! A rig together with the model that it moves, and putting one together as a file is read.

use std::collections::HashSet;
use std::sync::Arc;

use glam::DAffine3;

use super::clip::Clip;
use super::influences::Influences;
use super::pose::Pose;
use super::skeleton::{Joint, Morph, Node, Rig};

/// A model's rig. The model's triangles are in the rest pose, and each corner names its influences.
#[derive(Clone, Debug)]
pub(crate) struct Rigging {
    pub rig: Arc<Rig>,
    pub influences: Arc<Vec<Influences>>,
    /// From the rig's coordinates, which are its file's, to the model's.
    pub placement: DAffine3,
}

impl Rigging {
    /// The pose that the triangles are in, with matrices that lead to the model's coordinates.
    pub fn placed_rest_pose(&self) -> Pose {
        let mut pose = self.rig.rest_pose();
        for joint in &mut pose.joints {
            *joint = self.placement * *joint;
        }
        pose
    }
}

impl Influences {
    /// Takes a point in a pose back to where it is before the morph targets and the joints move it. Joints that
    /// flatten it cannot be undone, and are left out.
    pub fn unposing(&self, pose: &Pose) -> DAffine3 {
        let inverse = self.matrix(&pose.joints).inverse();
        let undo_joints = if inverse.is_finite() {
            inverse
        } else {
            DAffine3::IDENTITY
        };
        DAffine3::from_translation(-self.morph_offset(&pose.morphs)) * undo_joints
    }
}

/// Each of its methods gives the index of what it adds.
pub(crate) struct RiggingBuilder {
    rig: Rig,
    influences: Vec<Influences>,
    clip_names: HashSet<String>,
}

impl RiggingBuilder {
    pub fn new(nodes: Vec<Node>) -> Self {
        Self {
            rig: Rig {
                nodes,
                ..Rig::default()
            },
            influences: Vec::new(),
            clip_names: HashSet::new(),
        }
    }

    pub fn add_skin(&mut self, name: &str) -> usize {
        self.rig.skin_names.push(name.to_owned());
        self.rig.skin_names.len() - 1
    }

    pub fn add_joint(&mut self, joint: Joint) -> u32 {
        self.rig.joints.push(joint);
        self.rig.joints.len() as u32 - 1
    }

    /// Adds the joint by which a node carries a mesh that has no skin.
    pub fn add_carrier(&mut self, node: usize) -> u32 {
        self.add_joint(Joint {
            node,
            inverse_bind: DAffine3::IDENTITY,
            skin: None,
        })
    }

    pub fn add_morph(&mut self, morph: Morph) -> u32 {
        self.rig.morphs.push(morph);
        self.rig.morphs.len() as u32 - 1
    }

    pub fn add_influences(&mut self, influences: Influences) -> u32 {
        self.influences.push(influences.normalized(usize::MAX));
        self.influences.len() as u32 - 1
    }

    /// A clip with no name, or with one that is taken, is given a number. One with no tracks is left out.
    pub fn add_clip(&mut self, mut clip: Clip) {
        if clip.tracks.is_empty() {
            return;
        }
        if clip.name.is_empty() {
            clip.name = format!("clip {}", self.rig.clips.len());
        }
        while !self.clip_names.insert(clip.name.clone()) {
            clip.name = format!("{} {}", clip.name, self.rig.clips.len());
        }
        self.rig.clips.push(clip);
    }

    /// Gives `None` if nothing could move the model.
    pub fn finish(mut self) -> Option<Rigging> {
        let rig = &self.rig;
        if rig.skin_names.is_empty() && rig.morphs.is_empty() && rig.clips.is_empty() {
            return None;
        }
        self.put_carriers_last();
        debug_assert!(self.rig.check().is_ok());
        debug_assert!(self.influences.iter().all(|each| self.rig.can_move(each)));
        Some(Rigging {
            rig: Arc::new(self.rig),
            influences: Arc::new(self.influences),
            placement: DAffine3::IDENTITY,
        })
    }

    /// A skin's joints then have the numbers that an engine gives them.
    fn put_carriers_last(&mut self) {
        let joints = &self.rig.joints;
        let mut order: Vec<_> = (0..joints.len()).collect();
        order.sort_by_key(|&joint| joints[joint].skin.unwrap_or(usize::MAX));
        let mut numbers = vec![0; order.len()];
        for (number, &joint) in (0..).zip(&order) {
            numbers[joint] = number;
        }
        self.rig.joints = order.iter().map(|&joint| joints[joint]).collect();
        for each in self.influences.iter_mut().flat_map(|all| &mut all.joints) {
            each.joint = numbers[each.joint as usize];
        }
    }
}
