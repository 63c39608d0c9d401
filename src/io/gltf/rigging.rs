//! A document's skins and morph targets, as a rig.

use std::collections::HashMap;
use std::ops::Range;

use glam::DVec3;
use gltf_json::{Index, Mesh, Root, Skin};
use serde::Deserialize;
use serde_json::Value;

use super::accessors::Rows;
use super::animations::{Targets, read_clip};
use super::document::{Document, item};
use super::nodes::{Branch, local_parts};
use super::pose::{SkinWeights, inverse_binds};
use super::primitives::{Geometry, PrimitiveData};
use crate::error::{Error, Result};
use crate::limits::RIG_NUMBERS;
use crate::rig::{Influences, Joint, Morph, Node, RiggingBuilder};
use crate::surface::Surface;

pub(super) fn has_rig(root: &Root, animations: &[Value]) -> bool {
    let mut primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    !animations.is_empty()
        || !root.skins.is_empty()
        || primitives.any(|primitive| primitive.targets.is_some())
}

/// The rig's nodes are the tree's branches.
pub(super) struct RigReader<'a> {
    document: &'a Document<'a>,
    builder: RiggingBuilder,
    targets: Targets,
    /// The rig's joints for each skin that has been used.
    skins: HashMap<Index<Skin>, Range<u32>>,
    /// The joint of each node that carries a mesh with no skin.
    carriers: HashMap<usize, u32>,
    /// How many numbers have been read for it.
    numbers: usize,
}

/// The specification has no place for the names of morph targets, so exporters put them in a mesh's extras.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct MeshExtras {
    target_names: Vec<String>,
}

impl<'a> RigReader<'a> {
    pub fn new(document: &'a Document<'a>, branches: &[Branch]) -> Self {
        let root = &document.root;
        let node_of = |branch: &Branch| {
            let node = &root.nodes[branch.node.value()];
            let mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh.value()));
            let name = node.name.as_ref().or_else(|| mesh?.name.as_ref());
            Node {
                name: name.cloned().unwrap_or_default(),
                parent: branch.parent,
                transform: local_parts(node),
            }
        };
        let places = branches.iter().enumerate();
        Self {
            document,
            builder: RiggingBuilder::new(branches.iter().map(node_of).collect()),
            targets: Targets {
                nodes: places.map(|(place, at)| (at.node.value(), place)).collect(),
                morphs: HashMap::new(),
            },
            skins: HashMap::new(),
            carriers: HashMap::new(),
            numbers: 0,
        }
    }

    /// Gives each vertex of one of a node's primitives its influences.
    pub fn add_primitive(
        &mut self,
        index: Index<gltf_json::Node>,
        data: &PrimitiveData,
        geometry: &mut Geometry,
        surface: &mut Surface,
    ) -> Result<()> {
        let node = &self.document.root.nodes[index.value()];
        let place = self.targets.nodes[&index.value()];
        let mut all = match node.skin.zip(SkinWeights::of(data).ok().flatten()) {
            Some((skin, weights)) => self.skinned(skin, &weights, geometry, surface)?,
            None => {
                let entry = self.carriers.entry(place);
                let joint = *entry.or_insert_with(|| self.builder.add_carrier(place));
                vec![Influences::of_joint(joint); geometry.rows.len()]
            }
        };

        let targets = data.primitive.targets.iter().flatten();
        for (morph, target) in self.morphs_of(node, place).zip(targets) {
            let Some(accessor) = target.positions else {
                continue;
            };
            let added = self
                .document
                .rows(accessor)
                .and_then(|rows| self.add_offsets(morph as u32, &rows, geometry, &mut all));
            if let Err(error) = added {
                surface.warn(format!("a morph target is left out: {error}"));
            }
        }
        for (vertex, influences) in geometry.vertices.iter_mut().zip(all) {
            vertex.influences = self.builder.add_influences(influences);
        }
        Ok(())
    }

    /// Reads the clips, and gives the surface its rig.
    pub fn finish(mut self, animations: &[Value], surface: &mut Surface) {
        for json in animations {
            let clip = read_clip(
                self.document,
                json,
                &self.targets,
                &mut self.numbers,
                surface,
            );
            self.builder.add_clip(clip);
        }
        surface.rigging = self.builder.finish();
    }

    fn skinned(
        &mut self,
        skin: Index<Skin>,
        weights: &SkinWeights,
        geometry: &Geometry,
        surface: &mut Surface,
    ) -> Result<Vec<Influences>> {
        let joints = self.joints_of(skin)?;
        if geometry.rows.iter().any(|&row| weights.is_damaged(row)) {
            surface.warn("skin weights that are negative or not finite are ignored".to_owned());
        }
        let of_vertex = |&row: &usize| {
            let mut influences = weights.of_vertex(row, joints.len())?;
            for each in &mut influences.joints {
                each.joint += joints.start;
            }
            Ok(influences)
        };
        geometry.rows.iter().map(of_vertex).collect()
    }

    fn joints_of(&mut self, index: Index<Skin>) -> Result<Range<u32>> {
        if let Some(known) = self.skins.get(&index) {
            return Ok(known.clone());
        }
        let skin = item(&self.document.root.skins, index, "skin")?;
        let number = self
            .builder
            .add_skin(skin.name.as_deref().unwrap_or_default());
        let mut end = 0;
        for (node, inverse_bind) in skin.joints.iter().zip(inverse_binds(self.document, skin)?) {
            let Some(&node) = self.targets.nodes.get(&node.value()) else {
                return Err(Error::invalid(format_args!(
                    "node {node}, a joint of skin {index}, is its own ancestor"
                )));
            };
            let joint = self.builder.add_joint(Joint {
                node,
                inverse_bind,
                skin: Some(number),
            });
            end = joint + 1;
        }
        let joints = end - skin.joints.len() as u32..end;
        self.skins.insert(index, joints.clone());
        Ok(joints)
    }

    /// The rig's morph targets for the mesh of a node, which is at this place among the rig's.
    fn morphs_of(&mut self, node: &gltf_json::Node, place: usize) -> Range<usize> {
        let Some(mesh) = node
            .mesh
            .map(|mesh| &self.document.root.meshes[mesh.value()])
        else {
            return 0..0;
        };
        let add_all = || {
            let names = target_names(mesh);
            let weights = node.weights.as_ref().or(mesh.weights.as_ref());
            let mut end = 0;
            for (number, name) in names.iter().enumerate() {
                let weight = weights.and_then(|weights| weights.get(number));
                let morph = self.builder.add_morph(Morph {
                    name: name.clone(),
                    node: place,
                    weight: weight.copied().unwrap_or(0.0).into(),
                });
                end = morph as usize + 1;
            }
            end - names.len()..end
        };
        self.targets
            .morphs
            .entry(place)
            .or_insert_with(add_all)
            .clone()
    }

    fn add_offsets(
        &mut self,
        morph: u32,
        offsets: &Rows,
        geometry: &Geometry,
        all: &mut [Influences],
    ) -> Result<()> {
        self.numbers += 3 * geometry.rows.len();
        RIG_NUMBERS.check(self.numbers)?;
        for (influences, &row) in all.iter_mut().zip(&geometry.rows) {
            let offset = offsets.get(row).map_or(DVec3::ZERO, DVec3::from_array);
            influences.add_morph(morph, offset.as_vec3());
        }
        Ok(())
    }
}

/// One for each of a mesh's morph targets.
fn target_names(mesh: &Mesh) -> Vec<String> {
    let extras = mesh.extras.as_ref();
    let extras = extras.and_then(|json| serde_json::from_str::<MeshExtras>(json.get()).ok());
    let mut names = extras.unwrap_or_default().target_names;
    let targets = mesh
        .primitives
        .iter()
        .flat_map(|primitive| &primitive.targets);
    let count = targets.map(Vec::len).max().unwrap_or(0);
    names.truncate(count);
    names.extend((names.len()..count).map(|number| format!("target {number}")));
    names
}
