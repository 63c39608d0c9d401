//! An FBX's skins and blend shapes, as a rig. The rig's nodes are the scene's.

use std::collections::HashMap;

use glam::{DAffine3, DMat3};

use super::clips::{Channels, read_clip};
use super::convert::{affine, rotation, vector};
use super::pose::{skin_of, to_bound, weights_of};
use crate::rig::{Influences, Joint, Morph, Node, RiggingBuilder, Transform};
use crate::surface::Surface;

pub(super) fn has_rig(scene: &ufbx::Scene) -> bool {
    !(scene.skin_deformers.is_empty()
        && scene.blend_channels.is_empty()
        && scene.anim_curves.is_empty())
}

pub(super) struct RigReader {
    builder: RiggingBuilder,
    channels: Channels,
}

impl RigReader {
    pub fn new(scene: &ufbx::Scene) -> Self {
        let node_of = |node: &ufbx::Node| Node {
            name: node.element.name.to_string(),
            parent: node
                .parent
                .as_ref()
                .map(|parent| parent.element.typed_id as usize)
                .filter(|&parent| parent < node.element.typed_id as usize),
            transform: Transform {
                translation: vector(node.local_transform.translation),
                rotation: rotation(node.local_transform.rotation),
                scale: vector(node.local_transform.scale),
            },
        };
        Self {
            builder: RiggingBuilder::new((&scene.nodes).into_iter().map(node_of).collect()),
            channels: HashMap::new(),
        }
    }

    /// Gives the place of each vertex's influences.
    pub fn add_mesh(
        &mut self,
        node: &ufbx::Node,
        mesh: &ufbx::Mesh,
        surface: &mut Surface,
    ) -> Vec<u32> {
        let mut all;
        let mut to_bindings = DMat3::IDENTITY;
        if let Some(skin) = skin_of(node, mesh) {
            all = self.skinned(skin, node, mesh);
            if !matches!(
                skin.skinning_method,
                ufbx::SkinningMethod::Linear | ufbx::SkinningMethod::Rigid
            ) {
                let warning = "a skin of dual quaternions is animated by linear blending";
                surface.warn(warning.to_owned());
            }
        } else {
            let joint = self.builder.add_carrier(node.element.typed_id as usize);
            all = vec![Influences::of_joint(joint); mesh.num_vertices];
            to_bindings = affine(&node.geometry_to_node).matrix3;
        }
        for deformer in &mesh.blend_deformers {
            for channel in &deformer.channels {
                self.add_channel(channel, node, to_bindings, &mut all);
                if channel.keyframes.len() > 1 {
                    let warning = "a blend shape is animated without its in-between shapes";
                    surface.warn(warning.to_owned());
                }
            }
        }
        let add = |influences| self.builder.add_influences(influences);
        all.into_iter().map(add).collect()
    }

    /// Reads the clips, and gives the surface its rig.
    pub fn finish(mut self, scene: &ufbx::Scene, surface: &mut Surface) {
        for stack in &scene.anim_stacks {
            let clip = read_clip(scene, stack, &self.channels, surface);
            self.builder.add_clip(clip);
        }
        surface.rigging = self.builder.finish();
    }

    fn skinned(
        &mut self,
        skin: &ufbx::SkinDeformer,
        node: &ufbx::Node,
        mesh: &ufbx::Mesh,
    ) -> Vec<Influences> {
        let number = self.builder.add_skin(&skin.element.name);
        let mut add_joint = |bone: &ufbx::Node, inverse_bind: DAffine3| {
            self.builder.add_joint(Joint {
                node: bone.element.typed_id as usize,
                inverse_bind,
                skin: Some(number),
            })
        };
        let to_bound = to_bound(skin, node, mesh);
        let mut joints = Vec::new();
        for cluster in &skin.clusters {
            let inverse_bind = affine(&cluster.geometry_to_bone) * to_bound;
            let bone = cluster.bone_node.as_deref();
            joints.push(bone.map(|bone| add_joint(bone, inverse_bind)));
        }

        let mut all = vec![Influences::default(); mesh.num_vertices];
        let mut own_joint = None;
        for (vertex, influences) in all.iter_mut().enumerate() {
            for given in weights_of(skin, vertex) {
                if let Some(&Some(joint)) = joints.get(given.cluster_index as usize) {
                    influences.add_joint(joint, given.weight as f32);
                }
            }
            // A vertex with no weight stays with its node.
            if influences.joints.is_empty() {
                let add_own = || add_joint(node, affine(&node.geometry_to_node));
                influences.add_joint(*own_joint.get_or_insert_with(add_own), 1.0);
            }
        }
        all
    }

    /// `to_bindings` takes an offset to the coordinates that the mesh's joints expect.
    fn add_channel(
        &mut self,
        channel: &ufbx::BlendChannel,
        node: &ufbx::Node,
        to_bindings: DMat3,
        all: &mut [Influences],
    ) {
        let Some(shape) = channel.target_shape.as_deref() else {
            return;
        };
        let morph = self.builder.add_morph(Morph {
            name: channel.element.name.to_string(),
            node: node.element.typed_id as usize,
            weight: channel.weight,
        });
        let morphs = self.channels.entry(channel.element.element_id).or_default();
        morphs.push(morph as usize);
        for (&vertex, &offset) in shape.offset_vertices.iter().zip(&shape.position_offsets) {
            if let Some(influences) = all.get_mut(vertex as usize) {
                influences.add_morph(morph, (to_bindings * vector(offset)).as_vec3());
            }
        }
    }
}
