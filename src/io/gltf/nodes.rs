//! The tree of nodes, and the triangles of their meshes.

use std::collections::HashSet;

use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Quat, Vec2, Vec3, Vec4};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked;
use gltf_json::{Index, Mesh, Node, Skin};

use super::accessors::{Rows, size};
use super::document::{Document, item};
use super::materials::{MaterialUse, Materials};
use crate::error::{Error, Result, ensure};
use crate::limits::NODE_DEPTH;
use crate::surface::{Corner, Surface};

/// A mesh, and one place where it appears.
struct Instance<'a> {
    mesh: &'a Mesh,
    transform: DAffine3,
}

/// Adds the triangles of every mesh in the document's scene.
pub(super) fn add_scene(
    document: &Document,
    materials: &mut Materials,
    surface: &mut Surface,
) -> Result<()> {
    let instances = instances(document)?;
    check_room(document, &instances, surface)?;
    for Instance { mesh, transform } in instances {
        let first = surface.triangles.len();
        for primitive in &mesh.primitives {
            add_primitive(document, primitive, materials, surface)?;
        }
        surface.transform_from(first, transform);
    }
    Ok(())
}

fn instances<'a>(document: &'a Document) -> Result<Vec<Instance<'a>>> {
    let root = &document.root;
    let placed = place_nodes(document)?;
    let mut instances = Vec::new();
    for (node, placement) in root.nodes.iter().zip(&placed) {
        let Some((mesh, placement)) = node.mesh.zip(*placement) else {
            continue;
        };
        let transform = match node.skin {
            Some(skin) => bind_pose(document, item(&root.skins, skin, "skin")?, &placed)?,
            None => placement,
        };
        let mesh = item(&root.meshes, mesh, "mesh")?;
        instances.push(Instance { mesh, transform });
    }
    // A file with no nodes is a library of meshes.
    if root.nodes.is_empty() {
        instances.extend(root.meshes.iter().map(|mesh| Instance {
            mesh,
            transform: DAffine3::IDENTITY,
        }));
    }
    Ok(instances)
}

/// Fails if the instances declare too many triangles, before any memory is spent on them.
fn check_room(document: &Document, instances: &[Instance], surface: &Surface) -> Result<()> {
    let most = document.buffer_bytes();
    let mut total: usize = 0;
    for primitive in instances
        .iter()
        .flat_map(|instance| &instance.mesh.primitives)
    {
        let count = declared_triangles(document, primitive);
        // A count that the buffers cannot hold is damage, which reading it will report.
        if count <= most {
            total = total.saturating_add(count);
            surface.check_room(total)?;
        }
    }
    Ok(())
}

fn declared_triangles(document: &Document, primitive: &Primitive) -> usize {
    let positions = primitive
        .attributes
        .get(&Checked::Valid(Semantic::Positions));
    let corners = primitive.indices.or(positions.copied());
    let accessor = corners.and_then(|corners| document.root.accessors.get(corners.value()));
    let count = size(accessor.map(|accessor| accessor.count));
    match primitive.mode {
        Checked::Valid(Mode::Triangles) => count / 3,
        Checked::Valid(Mode::TriangleStrip | Mode::TriangleFan) => count,
        _ => 0,
    }
}

/// A node that the walk down the tree has still to visit.
struct Visit {
    index: Index<Node>,
    /// Its parent's transform in the world.
    parent: DAffine3,
    depth: u32,
}

/// Each node's transform in the world, or `None` if it is not in the scene.
fn place_nodes(document: &Document) -> Result<Vec<Option<DAffine3>>> {
    let root = &document.root;
    let mut placed = vec![None; root.nodes.len()];
    let mut waiting: Vec<_> = top_nodes(document)
        .into_iter()
        .map(|index| Visit {
            index,
            parent: DAffine3::IDENTITY,
            depth: 1,
        })
        .collect();
    while let Some(Visit {
        index,
        parent,
        depth,
    }) = waiting.pop()
    {
        NODE_DEPTH.check(depth)?;
        let node = item(&root.nodes, index, "node")?;
        ensure!(
            placed[index.value()].is_none(),
            "node {index} is in the scene twice, or in a loop"
        );
        let transform = parent * local_transform(node);
        placed[index.value()] = Some(transform);
        waiting.extend(children(node).map(|&index| Visit {
            index,
            parent: transform,
            depth: depth + 1,
        }));
    }
    Ok(placed)
}

/// The nodes that the scene lists. Without a scene, they are all the nodes that have no parent.
fn top_nodes(document: &Document) -> Vec<Index<Node>> {
    let root = &document.root;
    if let Some(scene) = root.scenes.get(root.scene.map_or(0, |scene| scene.value())) {
        return scene.nodes.clone();
    }
    let below: HashSet<_> = root.nodes.iter().flat_map(children).collect();
    (0..root.nodes.len() as u32)
        .map(Index::new)
        .filter(|node| !below.contains(node))
        .collect()
}

fn children(node: &Node) -> impl Iterator<Item = &Index<Node>> {
    node.children.iter().flatten()
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
    }
    let turn = node
        .rotation
        .and_then(|turn| Vec4::from(turn.0).try_normalize());
    DAffine3::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from).into(),
        turn.map_or(DQuat::IDENTITY, |turn| {
            Quat::from_vec4(turn).as_dquat().normalize()
        }),
        node.translation.map_or(Vec3::ZERO, Vec3::from).into(),
    )
}

/// The transform of a skinned mesh in its bind pose.
///
/// glTF ignores such a mesh's own node. The mesh goes where its topmost joint puts it, since that joint carries the
/// model's unit and up axis.
fn bind_pose(document: &Document, skin: &Skin, placed: &[Option<DAffine3>]) -> Result<DAffine3> {
    let joints = skin
        .joints
        .iter()
        .filter_map(|joint| document.root.nodes.get(joint.value()));
    let below: HashSet<_> = joints.flat_map(children).collect();
    let top = skin
        .joints
        .iter()
        .position(|joint| !below.contains(joint))
        .unwrap_or(0);
    let Some(joint) = skin
        .joints
        .get(top)
        .and_then(|joint| *placed.get(joint.value())?)
    else {
        return Ok(DAffine3::IDENTITY);
    };
    let inverses = skin
        .inverse_bind_matrices
        .map(|accessor| document.rows(accessor))
        .transpose()?;
    let inverse = inverses
        .and_then(|rows| rows.get(top))
        .map_or(DMat4::IDENTITY, |m| DMat4::from_cols_array(&m));
    Ok(joint * DAffine3::from_mat4(inverse))
}

fn add_primitive(
    document: &Document,
    primitive: &Primitive,
    materials: &mut Materials,
    surface: &mut Surface,
) -> Result<()> {
    // Points and lines have no surface.
    let Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) =
        primitive.mode
    else {
        return Ok(());
    };
    let attribute = |semantic| {
        primitive
            .attributes
            .get(&Checked::Valid(semantic))
            .map(|&rows| document.rows(rows))
            .transpose()
    };
    let Some(positions) = attribute(Semantic::Positions)? else {
        return Ok(());
    };
    let MaterialUse { material, uv_set } = match primitive.material {
        Some(material) => materials.add(material, surface)?,
        None => MaterialUse::default(),
    };
    let attributes = Attributes {
        positions,
        normals: attribute(Semantic::Normals)?,
        colors: attribute(Semantic::Colors(0))?,
        uvs: attribute(Semantic::TexCoords(uv_set))?,
    };
    let indices = primitive
        .indices
        .map(|indices| document.rows(indices))
        .transpose()?;

    // Without indices, the vertices are used in order.
    let count = indices.as_ref().unwrap_or(&attributes.positions).len();
    let corner = |place: usize| {
        let index = indices.as_ref().and_then(|indices| indices.get(place));
        attributes.corner(index.map_or(place, |[index]| index as usize))
    };
    let corners = (0..count).map(corner).collect::<Result<Vec<_>>>()?;
    match mode {
        Mode::TriangleStrip => surface.add_strip(&corners, material),
        Mode::TriangleFan => {
            for i in 2..count {
                surface.add_polygon(&[corners[0], corners[i - 1], corners[i]], material);
            }
        }
        _ => {
            for triangle in corners.chunks_exact(3) {
                surface.add_polygon(triangle, material);
            }
        }
    }
    Ok(())
}

/// The attributes of a primitive's vertices.
struct Attributes {
    positions: Rows,
    normals: Option<Rows>,
    colors: Option<Rows>,
    uvs: Option<Rows>,
}

impl Attributes {
    fn corner(&self, index: usize) -> Result<Corner> {
        let Some(position) = self.positions.get(index) else {
            return Err(Error::invalid(format_args!(
                "index {index} is out of range for {} positions",
                self.positions.len()
            )));
        };
        let vector = |rows: &Rows| Some(DVec3::from_array(rows.get(index)?).as_vec3());
        let uv = self.uvs.as_ref().and_then(|uvs| uvs.get(index));
        Ok(Corner {
            position: DVec3::from_array(position),
            normal: self.normals.as_ref().and_then(vector),
            color: self.colors.as_ref().and_then(vector),
            // glTF's v runs down the image.
            uv: uv.map(|[u, v]| Vec2::new(u as f32, 1.0 - v as f32)),
        })
    }
}
