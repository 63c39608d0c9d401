//! Adding the meshes of a document's scene to a surface, each in its pose and in all its places.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::DAffine3;
use gltf_json::mesh::Primitive;
use gltf_json::{Index, Mesh, Node, Skin};
use serde_json::Value;

use super::document::{Document, item};
use super::materials::Materials;
use super::nodes::{Branch, Instances, Tree};
use super::pose::{SkinWeights, joint_matrices, morph};
use super::primitives::{PrimitiveData, declared_triangles, has_faces};
use super::rigging::{RigReader, has_rig};
use crate::error::{Error, Result};
use crate::io::shown_nodes::{Shown, TreeNode, shown};
use crate::surface::Surface;

/// What the JSON says of a mesh. It is worked out once, since many nodes may share one.
struct MeshSummary<'a> {
    /// Those that have triangles.
    primitives: Vec<&'a Primitive>,
    triangles: usize,
    has_material: bool,
}

impl<'a> MeshSummary<'a> {
    fn of(document: &Document, mesh: &'a Mesh) -> Self {
        let triangles = |primitive: &Primitive| declared_triangles(document, primitive);
        let all = mesh.primitives.iter();
        Self {
            primitives: all.clone().filter(|&given| triangles(given) > 0).collect(),
            triangles: all.clone().map(triangles).fold(0, usize::saturating_add),
            has_material: all.clone().any(|given| given.material.is_some()),
        }
    }
}

pub(super) fn add_scene<'a>(
    document: &'a Document<'a>,
    animations: &[Value],
    materials: Materials<'a>,
    surface: &mut Surface,
) -> Result<()> {
    let root = &document.root;
    let tree = Tree::of(root)?;
    let meshes: Vec<_> = root
        .meshes
        .iter()
        .map(|mesh| MeshSummary::of(document, mesh))
        .collect();
    let mut builder = Builder {
        document,
        meshes,
        rig: has_rig(root, animations).then(|| RigReader::new(document, &tree.branches)),
        world: tree.world,
        materials,
        joint_matrices: HashMap::new(),
    };

    let described = tree.branches.iter().map(|branch| builder.describe(branch));
    let mut shown = shown(described.collect::<Result<_>>()?, surface);
    let node_of = |shown: &Shown| tree.branches[shown.place].node;
    shown.sort_by_key(node_of);
    let nodes: Vec<_> = shown.iter().map(node_of).collect();
    builder.check_room(&nodes, surface)?;
    for (node, shown) in nodes.into_iter().zip(shown) {
        let first = surface.triangles.len();
        builder.add_node(node, surface)?;
        surface.set_part_from(first, shown.part);
    }
    builder.materials.keep_something_visible(surface);
    if let Some(rig) = builder.rig {
        rig.finish(animations, surface);
    }

    let mut primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if !primitives.all(has_faces) {
        if surface.triangles.is_empty() {
            return Err(Error::invalid(
                "there are no triangles in it, only points or lines",
            ));
        }
        surface.warn("its points and lines are left out".to_owned());
    }
    Ok(())
}

struct Builder<'a> {
    document: &'a Document<'a>,
    /// One for each of the document's meshes.
    meshes: Vec<MeshSummary<'a>>,
    /// Each node's transform in the world.
    world: Vec<DAffine3>,
    materials: Materials<'a>,
    /// Those of the skins that have been used.
    joint_matrices: HashMap<Index<Skin>, Vec<DAffine3>>,
    /// `None` if nothing in the file can move.
    rig: Option<RigReader<'a>>,
}

impl<'a> Builder<'a> {
    fn describe(&self, branch: &Branch) -> Result<TreeNode<'a>> {
        let root = &self.document.root;
        let node = &root.nodes[branch.node.value()];
        let mut described = TreeNode {
            name: node.name.as_deref().unwrap_or_default(),
            parent: branch.parent,
            omission: branch.omission,
            ..TreeNode::default()
        };
        let Some(index) = node.mesh else {
            return Ok(described);
        };
        let mesh = match item(&root.meshes, index, "mesh") {
            Err(_) if branch.omission.is_outside_scene => return Ok(described),
            mesh => mesh?,
        };
        if described.name.is_empty() {
            described.name = mesh.name.as_deref().unwrap_or_default();
        }
        described.triangles = self.meshes[index.value()].triangles;
        described.has_material = self.meshes[index.value()].has_material;
        Ok(described)
    }

    /// Fails if the nodes declare too many triangles, before any memory is spent on them.
    fn check_room(&self, nodes: &[Index<Node>], surface: &Surface) -> Result<()> {
        let mut total: usize = 0;
        for node in nodes {
            let node = &self.document.root.nodes[node.value()];
            let each = node
                .mesh
                .map_or(0, |mesh| self.meshes[mesh.value()].triangles);
            let instances = Instances::of(self.document, node)?;
            total = total.saturating_add(each.saturating_mul(instances.count()));
            surface.check_room(total).map_err(|error| {
                let accessors = self.document.root.accessors.iter();
                let most = accessors
                    .map(|accessor| accessor.count.0)
                    .max()
                    .unwrap_or(0);
                Error::invalid(format_args!(
                    "{error}; its largest accessor declares {most} elements"
                ))
            })?;
        }
        Ok(())
    }

    fn add_node(&mut self, index: Index<Node>, surface: &mut Surface) -> Result<()> {
        let document = self.document;
        let node = &document.root.nodes[index.value()];
        let Some(mesh) = node.mesh.map(|mesh| mesh.value()) else {
            return Ok(());
        };
        let default_weights = document.root.meshes[mesh].weights.as_deref();
        let weights = node.weights.as_deref().or(default_weights);
        let instances = Instances::of(document, node)?;

        for primitive in self.meshes[mesh].primitives.clone() {
            let material = self.materials.add(primitive.material, surface)?;
            let data = PrimitiveData::open(document, primitive)?;
            let mut geometry = data.geometry(&material, surface)?;
            morph(&mut geometry, &data, weights.unwrap_or_default())?;

            let mut to_world = self.world[index.value()];
            if let Some(rig) = &mut self.rig {
                rig.add_primitive(index, &data, &mut geometry, surface)?;
            }
            if let Some(skin) = node.skin
                && let Some(weights) = SkinWeights::of(&data)?
            {
                weights.skin(&mut geometry, self.joint_matrices(skin)?)?;
                // The joints alone place a skinned mesh.
                to_world = DAffine3::IDENTITY;
            }

            for instance in instances.transforms() {
                let first = surface.triangles.len();
                for triangle in &geometry.triangles {
                    let corners = triangle.map(|vertex| geometry.vertices[vertex]);
                    surface.add_layered_polygon(&corners, material.material);
                }
                surface.transform_from(first, to_world * instance);
            }
        }
        Ok(())
    }

    fn joint_matrices(&mut self, index: Index<Skin>) -> Result<&[DAffine3]> {
        Ok(match self.joint_matrices.entry(index) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let skin = item(&self.document.root.skins, index, "skin")?;
                place.insert(joint_matrices(self.document, skin, &self.world)?)
            }
        })
    }
}
