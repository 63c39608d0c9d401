//! The tree of nodes: where each is, whether it is seen, and where its instances are.

use std::collections::HashSet;

use glam::{DAffine3, DQuat, DVec3, DVec4, Mat4, Vec3, Vec4};
use gltf_json::{Accessor, Index, Node, Root};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::accessors::Rows;
use super::document::{Document, item};
use super::extensions::{INSTANCING, LEVELS_OF_DETAIL, VISIBILITY, extension};
use crate::error::{Result, ensure};
use crate::io::shown_nodes::Omission;
use crate::limits::NODE_DEPTH;
use crate::rig::Transform;

/// The nodes of a document, whether they are in its scene or not. A joint need not be.
pub(super) struct Tree {
    /// Parents come before their children.
    pub branches: Vec<Branch>,
    /// Each node's transform in the world, by its index in the document.
    pub world: Vec<DAffine3>,
}

#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub node: Index<Node>,
    /// Its parent's place in the tree's branches.
    pub parent: Option<usize>,
    pub omission: Omission,
    depth: u32,
}

#[derive(Deserialize)]
struct Visibility {
    visible: Option<bool>,
}

/// The nodes that stand in for a node from further and further away.
#[derive(Deserialize)]
struct CoarserLevels {
    ids: Vec<Index<Node>>,
}

fn node_extension<T: DeserializeOwned>(node: &Node, name: &str) -> Result<Option<T>> {
    extension(node.extensions.as_ref().map(|all| &all.others), name)
}

impl Tree {
    pub fn of(root: &Root) -> Result<Self> {
        let mut walk = Walk {
            root,
            tree: Self {
                branches: Vec::new(),
                world: vec![DAffine3::IDENTITY; root.nodes.len()],
            },
            is_visited: vec![false; root.nodes.len()],
            coarse: HashSet::new(),
        };
        for node in &root.nodes {
            let levels = node_extension::<CoarserLevels>(node, LEVELS_OF_DETAIL)?;
            walk.coarse
                .extend(levels.into_iter().flat_map(|levels| levels.ids));
        }

        let all: Vec<_> = (0..root.nodes.len() as u32).map(Index::new).collect();
        let parentless = topmost(root, &all);
        // Without a scene, every node is shown.
        let chosen = root.scene.and_then(|scene| root.scenes.get(scene.value()));
        let in_scene = match chosen.or(root.scenes.first()) {
            Some(scene) => topmost(root, &scene.nodes),
            None => parentless.clone(),
        };
        walk.descend(&in_scene, Omission::default())?;
        let outside = Omission {
            is_outside_scene: true,
            ..Omission::default()
        };
        walk.descend(&parentless, outside)?;
        Ok(walk.tree)
    }
}

/// Those of the nodes that are not children of the others, each once. Some exporters list children in a scene.
fn topmost(root: &Root, nodes: &[Index<Node>]) -> Vec<Index<Node>> {
    let mut below = HashSet::new();
    for &parent in nodes {
        let node = root.nodes.get(parent.value());
        let children = node.into_iter().flat_map(children);
        below.extend(children.filter(|&child| child != parent));
    }
    // Adding each node to the set as it is taken also leaves out its repeats.
    let nodes = nodes.iter().copied();
    nodes.filter(|&node| below.insert(node)).collect()
}

fn children(node: &Node) -> impl DoubleEndedIterator<Item = Index<Node>> {
    node.children.iter().flatten().copied()
}

struct Walk<'a> {
    root: &'a Root,
    tree: Tree,
    is_visited: Vec<bool>,
    /// The nodes that are named as a coarser level of another.
    coarse: HashSet<Index<Node>>,
}

impl Walk<'_> {
    /// Adds these nodes to the tree, with all that is below them.
    fn descend(&mut self, tops: &[Index<Node>], omission: Omission) -> Result<()> {
        let top = |&node| Branch {
            node,
            parent: None,
            omission,
            depth: 1,
        };
        let mut waiting: Vec<_> = tops.iter().rev().map(top).collect();
        while let Some(mut branch) = waiting.pop() {
            let index = branch.node;
            // Scenes may share nodes, and a fault outside the chosen one need not stop us.
            if omission.is_outside_scene && self.is_visited.get(index.value()) != Some(&false) {
                continue;
            }
            NODE_DEPTH.check(branch.depth)?;
            let node = item(&self.root.nodes, index, "node")?;
            ensure!(
                !self.is_visited[index.value()],
                "node {index} is in the scene twice, or in a loop"
            );
            self.is_visited[index.value()] = true;

            let visibility = node_extension::<Visibility>(node, VISIBILITY)?;
            branch.omission.is_hidden |= visibility.and_then(|given| given.visible) == Some(false);
            branch.omission.is_coarse |= self.coarse.contains(&index);
            let Tree { branches, world } = &mut self.tree;
            let parent = branch.parent.map_or(DAffine3::IDENTITY, |parent| {
                world[branches[parent].node.value()]
            });
            world[index.value()] = parent * local_transform(node);

            waiting.extend(children(node).rev().map(|child| Branch {
                node: child,
                parent: Some(branches.len()),
                omission: branch.omission,
                depth: branch.depth + 1,
            }));
            branches.push(branch);
        }
        Ok(())
    }
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
    }
    local_parts(node).matrix()
}

/// A node's transform in its parent's coordinates, as the parts that clips move.
pub(super) fn local_parts(node: &Node) -> Transform {
    if node.matrix.is_some() {
        return Transform::of(local_transform(node));
    }
    composed(
        node.scale.map(|scale| Vec3::from(scale).into()),
        node.rotation.map(|turn| Vec4::from(turn.0).into()),
        node.translation.map(|shift| Vec3::from(shift).into()),
    )
}

fn composed(
    scale: Option<DVec3>,
    rotation: Option<DVec4>,
    translation: Option<DVec3>,
) -> Transform {
    let rotation = rotation.and_then(DVec4::try_normalize);
    Transform {
        scale: scale.unwrap_or(DVec3::ONE),
        rotation: rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation: translation.unwrap_or_default(),
    }
}

#[derive(Deserialize)]
struct Instancing {
    attributes: InstanceAccessors,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
struct InstanceAccessors {
    scale: Option<Index<Accessor>>,
    rotation: Option<Index<Accessor>>,
    translation: Option<Index<Accessor>>,
}

/// The places where a node shows its mesh. An ordinary node has one.
pub(super) struct Instances<'a> {
    scales: Option<Rows<'a>>,
    rotations: Option<Rows<'a>>,
    translations: Option<Rows<'a>>,
}

impl<'a> Instances<'a> {
    pub fn of(document: &'a Document, node: &Node) -> Result<Self> {
        let instancing = node_extension::<Instancing>(node, INSTANCING)?;
        let accessors = instancing.map(|given| given.attributes).unwrap_or_default();
        let rows = |accessor: Option<_>| {
            accessor
                .map(|index| document.counted_rows(index))
                .transpose()
        };
        Ok(Self {
            scales: rows(accessors.scale)?,
            rotations: rows(accessors.rotation)?,
            translations: rows(accessors.translation)?,
        })
    }

    pub fn count(&self) -> usize {
        let all = [&self.scales, &self.rotations, &self.translations];
        all.into_iter().flatten().map(Rows::len).max().unwrap_or(1)
    }

    /// Each one's transform relative to the node.
    pub fn transforms(&self) -> impl Iterator<Item = DAffine3> {
        fn at<const N: usize>(rows: &Option<Rows>, row: usize) -> Option<[f64; N]> {
            rows.as_ref()?.get(row)
        }
        (0..self.count()).map(|row| {
            composed(
                at(&self.scales, row).map(DVec3::from_array),
                at(&self.rotations, row).map(DVec4::from_array),
                at(&self.translations, row).map(DVec3::from_array),
            )
            .matrix()
        })
    }
}
