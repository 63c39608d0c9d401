//! The tree of nodes, and the triangles of their meshes.

use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Quat, Vec2, Vec3};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked;
use gltf_json::{Index, Node, Skin};

use super::materials::Materials;
use super::{Document, item};
use crate::error::ensure;
use crate::limits::NODE_DEPTH;
use crate::surface::Corner;
use crate::{Error, Result, Surface};

pub(super) fn add_scene(
    document: &Document,
    materials: &mut Materials,
    surface: &mut Surface,
) -> Result<()> {
    let root = &document.root;
    let placed = place_nodes(document)?;
    let mut instances = Vec::new();
    for (node, placement) in root.nodes.iter().zip(&placed) {
        let Some((mesh, placement)) = node.mesh.zip(*placement) else {
            continue;
        };
        let skin = node
            .skin
            .map(|skin| item(&root.skins, skin, "skin"))
            .transpose()?;
        let transform = skin.map_or(Ok(placement), |skin| bind_pose(document, skin, &placed))?;
        instances.push((item(&root.meshes, mesh, "mesh")?, transform));
    }
    // A file with no nodes is a library of meshes.
    if root.nodes.is_empty() {
        instances.extend(root.meshes.iter().map(|mesh| (mesh, DAffine3::IDENTITY)));
    }
    let primitives = instances.iter().flat_map(|(mesh, _)| &mesh.primitives);
    // A count that the buffers cannot hold is damage, which reading it will report.
    let most = document.buffer_bytes();
    let mut counts = primitives
        .map(|primitive| declared_triangles(document, primitive))
        .filter(|&count| count <= most);
    counts.try_fold(0, |sum: usize, count| {
        surface
            .check_room(sum.saturating_add(count))
            .map(|()| sum + count)
    })?;
    for (mesh, transform) in instances {
        let first = surface.triangles.len();
        mesh.primitives
            .iter()
            .try_for_each(|primitive| add_primitive(document, primitive, materials, surface))?;
        surface.transform_from(first, transform);
    }
    Ok(())
}

fn declared_triangles(document: &Document, primitive: &Primitive) -> usize {
    let corners = primitive.indices.or(primitive
        .attributes
        .get(&Checked::Valid(Semantic::Positions))
        .copied());
    let accessor = corners.and_then(|corners| document.root.accessors.get(corners.value()));
    let count = super::accessors::size(accessor.map(|accessor| accessor.count));
    match primitive.mode {
        Checked::Valid(Mode::Triangles) => count / 3,
        Checked::Valid(Mode::TriangleStrip | Mode::TriangleFan) => count,
        _ => 0,
    }
}

/// Each node's transform in the world, if it is in the scene.
fn place_nodes(document: &Document) -> Result<Vec<Option<DAffine3>>> {
    let root = &document.root;
    let children = |node: &Node| node.children.clone().unwrap_or_default();
    let tops = match root.scenes.get(root.scene.map_or(0, |scene| scene.value())) {
        Some(scene) => scene.nodes.clone(),
        None => {
            let below: std::collections::HashSet<_> =
                root.nodes.iter().flat_map(children).collect();
            (0..root.nodes.len() as u32)
                .map(Index::new)
                .filter(|node| !below.contains(node))
                .collect()
        }
    };
    let mut placed = vec![None; root.nodes.len()];
    let mut waiting: Vec<_> = tops
        .into_iter()
        .map(|node| (node, DAffine3::IDENTITY, 1u32))
        .collect();
    while let Some((index, parent, depth)) = waiting.pop() {
        NODE_DEPTH.check(depth)?;
        let node = item(&root.nodes, index, "node")?;
        let transform = parent * local_transform(node);
        ensure!(
            placed[index.value()].replace(transform).is_none(),
            "node {index} is in the scene twice, or in a loop"
        );
        waiting.extend(
            children(node)
                .into_iter()
                .map(|child| (child, transform, depth + 1)),
        );
    }
    Ok(placed)
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
    }
    let turn = node
        .rotation
        .and_then(|turn| glam::Vec4::from(turn.0).try_normalize());
    DAffine3::from_scale_rotation_translation(
        node.scale.map_or(Vec3::ONE, Vec3::from).into(),
        turn.map_or(DQuat::IDENTITY, |turn| {
            Quat::from_vec4(turn).as_dquat().normalize()
        }),
        node.translation.map_or(Vec3::ZERO, Vec3::from).into(),
    )
}

/// A skinned mesh ignores its own node. Unbent, it goes where its topmost joint puts it, which is
/// what carries the model's unit and up axis.
fn bind_pose(document: &Document, skin: &Skin, placed: &[Option<DAffine3>]) -> Result<DAffine3> {
    let joints = skin
        .joints
        .iter()
        .filter_map(|joint| document.root.nodes.get(joint.value()));
    let below: std::collections::HashSet<_> = joints
        .flat_map(|joint| joint.children.iter().flatten())
        .collect();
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
    let (material, uv_set) = primitive
        .material
        .map_or(Ok((0, 0)), |material| materials.number(material, surface))?;
    let (normals, colors) = (
        attribute(Semantic::Normals)?,
        attribute(Semantic::Colors(0))?,
    );
    let uvs = attribute(Semantic::TexCoords(uv_set))?;
    let indices = primitive
        .indices
        .map(|indices| document.rows(indices))
        .transpose()?;

    let count = indices.as_ref().unwrap_or(&positions).len();
    let corner = |place: usize| {
        let index = indices
            .as_ref()
            .and_then(|indices| indices.get(place))
            .map_or(place, |[index]| index as usize);
        let vector = |rows: Option<&super::accessors::Rows>| rows?.get(index).map(DVec3::from);
        let refuse = || {
            Error::invalid(format_args!(
                "index {index} is out of range for {} positions",
                positions.len()
            ))
        };
        Ok(Corner {
            position: vector(Some(&positions)).ok_or_else(refuse)?,
            normal: vector(normals.as_ref()).map(|normal| normal.as_vec3()),
            color: vector(colors.as_ref()).map(|color| color.as_vec3()),
            // glTF's v runs down the image.
            uv: uvs
                .as_ref()
                .and_then(|uvs| uvs.get(index))
                .map(|[u, v]| Vec2::new(u as f32, 1.0 - v as f32)),
        })
    };
    let corners = (0..count).map(corner).collect::<Result<Vec<_>>>()?;
    match mode {
        Mode::TriangleStrip => surface.add_strip(&corners, material),
        Mode::TriangleFan => (2..count)
            .for_each(|i| surface.add_polygon(&[0, i - 1, i].map(|i| corners[i]), material)),
        _ => corners
            .chunks_exact(3)
            .for_each(|triangle| surface.add_polygon(triangle, material)),
    }
    Ok(())
}
