//! A rig: a tree of nodes, the joints and morph targets that follow them, and its clips.

use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::clip::{Clip, Property, rotation_of};
use super::influences::Influences;
use super::pose::Pose;
use crate::error::{Error, Result, ensure};

/// What moves a model: its skeletons, its morph targets and its clips.
///
/// ```no_run
/// let fox = tetskin::io::load_surface("fox.glb")?;
/// let rig = fox.rig().expect("the fox is rigged");
/// println!("{:?}", rig.clips().collect::<Vec<_>>());
/// let pose = rig.pose("Run", 0.25)?;
/// assert_eq!(pose.joints.len(), rig.joints().len());
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Rig {
    /// Parents come before their children.
    pub(crate) nodes: Vec<Node>,
    pub(crate) joints: Vec<Joint>,
    pub(crate) skin_names: Vec<String>,
    pub(crate) morphs: Vec<Morph>,
    pub(crate) clips: Vec<Clip>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Node {
    pub name: String,
    pub parent: Option<usize>,
    /// In its parent's coordinates, where no clip moves it.
    pub transform: Transform,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Transform {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

/// A node as something that moves vertices.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct Joint {
    pub node: usize,
    /// From the vertices' coordinates to the node's.
    pub inverse_bind: DAffine3,
    /// `None` for a node that simply carries its own mesh.
    pub skin: Option<usize>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Morph {
    pub name: String,
    /// That of the mesh which it changes.
    pub node: usize,
    /// Where no clip sets it.
    pub weight: f64,
}

impl Transform {
    pub const IDENTITY: Self = Self {
        translation: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        scale: DVec3::ONE,
    };

    /// Any shear is lost, and so is the rotation of a matrix that flattens.
    pub fn of(matrix: DAffine3) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self {
            translation,
            rotation: rotation_of(rotation.into()),
            scale,
        }
    }

    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// Samples clips. It keeps its memory from frame to frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sampler {
    locals: Vec<Transform>,
    /// Each node's transform in the model.
    pub globals: Vec<DAffine3>,
}

impl Sampler {
    /// With no clip, it gives the pose that the file has.
    pub fn sample(&mut self, rig: &Rig, clip: Option<&Clip>, seconds: f64, pose: &mut Pose) {
        self.locals.clear();
        self.locals
            .extend(rig.nodes.iter().map(|node| node.transform));
        pose.morphs.clear();
        pose.morphs
            .extend(rig.morphs.iter().map(|morph| morph.weight));
        for track in clip.iter().flat_map(|clip| &clip.tracks) {
            let value = track.sample(seconds);
            match track.property {
                Property::Translation(node) => self.locals[node].translation = value.truncate(),
                Property::Rotation(node) => self.locals[node].rotation = rotation_of(value),
                Property::Scale(node) => self.locals[node].scale = value.truncate(),
                Property::Weight(morph) => pose.morphs[morph] = value.x,
            }
        }

        self.globals.clear();
        for (node, local) in rig.nodes.iter().zip(&self.locals) {
            let parent = node
                .parent
                .map_or(DAffine3::IDENTITY, |parent| self.globals[parent]);
            self.globals.push(parent * local.matrix());
        }
        let matrix_of = |joint: &Joint| self.globals[joint.node] * joint.inverse_bind;
        pose.joints.clear();
        pose.joints.extend(rig.joints.iter().map(matrix_of));
    }
}

impl Rig {
    /// The names of its joints: those of each skin in the file's order, and then each node that has a
    /// mesh with no skin.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = &str> {
        self.joints
            .iter()
            .map(|joint| self.nodes[joint.node].name.as_str())
    }

    /// The names of its morph targets.
    pub fn morphs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.morphs.iter().map(|morph| morph.name.as_str())
    }

    /// The names of its clips, which all differ.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = &str> {
        self.clips.iter().map(|clip| clip.name.as_str())
    }

    /// A clip's length in seconds. If there is no such clip, the error lists those that there are.
    pub fn duration(&self, clip: &str) -> Result<f64> {
        Ok(self.clips[self.find_clip(clip)?].duration())
    }

    /// The pose that the model has in its file.
    pub fn rest_pose(&self) -> Pose {
        self.sampled(None, 0.0)
    }

    /// The pose so many seconds into a clip. Beyond its ends, it is the pose at those.
    pub fn pose(&self, clip: &str, seconds: f64) -> Result<Pose> {
        Ok(self.sampled(Some(&self.clips[self.find_clip(clip)?]), seconds))
    }

    pub(crate) fn sampled(&self, clip: Option<&Clip>, seconds: f64) -> Pose {
        let mut pose = Pose::default();
        Sampler::default().sample(self, clip, seconds, &mut pose);
        pose
    }

    /// Each node's transform in the model, in the pose that the file has.
    pub(crate) fn rest_transforms(&self) -> Vec<DAffine3> {
        let mut sampler = Sampler::default();
        sampler.sample(self, None, 0.0, &mut Pose::default());
        sampler.globals
    }

    /// An FBX from Blender calls the action `Run` something like `Armature|Run`, and either will do.
    pub(crate) fn find_clip(&self, name: &str) -> Result<usize> {
        let is_action = |full: &str| full.rsplit('|').next() == Some(name);
        let exact = self.clips().position(|full| full == name);
        let found = exact.or_else(|| self.clips().position(is_action));
        found.ok_or_else(|| {
            let names: Vec<_> = self.clips().map(|name| format!("{name:?}")).collect();
            let known = if names.is_empty() {
                "none".to_owned()
            } else {
                names.join(", ")
            };
            Error::invalid(format_args!(
                "no clip of the model is named {name:?}; it has {known}"
            ))
        })
    }

    /// Fails if a rig that was read from a saved body names something that it lacks.
    pub(crate) fn check(&self) -> Result<()> {
        let has_node = |node: usize| node < self.nodes.len();
        let follows_parent = |(place, node): (usize, &Node)| node.parent < Some(place);
        let is_whole =
            |joint: &Joint| has_node(joint.node) && joint.skin < Some(self.skin_names.len());
        let exists = |property: Property| match property {
            Property::Translation(node) | Property::Rotation(node) | Property::Scale(node) => {
                has_node(node)
            }
            Property::Weight(morph) => morph < self.morphs.len(),
        };
        let mut tracks = self.clips.iter().flat_map(|clip| &clip.tracks);
        ensure!(
            self.nodes.iter().enumerate().all(follows_parent)
                && self.joints.iter().all(is_whole)
                && self.morphs.iter().all(|morph| has_node(morph.node))
                && tracks.all(|track| exists(track.property) && track.check().is_ok()),
            "its rig is damaged"
        );
        Ok(())
    }

    /// Fails unless the pose is one of this rig's.
    pub(crate) fn check_pose(&self, pose: &Pose) -> Result<()> {
        ensure!(
            pose.joints.len() == self.joints.len() && pose.morphs.len() == self.morphs.len(),
            "the pose has {} joints and {} morph targets, and the rig has {} and {}",
            pose.joints.len(),
            pose.morphs.len(),
            self.joints.len(),
            self.morphs.len()
        );
        ensure!(
            pose.joints.iter().all(DAffine3::is_finite)
                && pose.morphs.iter().all(|weight| weight.is_finite()),
            "a pose's numbers must be finite"
        );
        Ok(())
    }

    /// Whether a point has a joint, and names only what the rig has.
    pub(crate) fn can_move(&self, point: &Influences) -> bool {
        !point.joints.is_empty()
            && point
                .joints
                .iter()
                .all(|each| (each.joint as usize) < self.joints.len())
            && point
                .morphs
                .iter()
                .all(|each| (each.morph as usize) < self.morphs.len())
    }
}
