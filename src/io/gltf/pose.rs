//! The shape that morph targets and a skin give a primitive. The morph comes first.

use glam::{DAffine3, DMat4, DVec3, Vec3};
use gltf_json::Skin;
use gltf_json::mesh::Semantic;

use super::accessors::Rows;
use super::document::{Document, item};
use super::primitives::{Geometry, PrimitiveData};
use crate::error::{Error, Result, ensure};
use crate::io::morphed_normals::MorphedNormals;
use crate::mesh::geometry::area_vector;
use crate::rig::Influences;

/// Adds each of the primitive's morph targets, times its weight.
pub(super) fn morph(geometry: &mut Geometry, data: &PrimitiveData, weights: &[f32]) -> Result<()> {
    let targets = data.primitive.targets.iter().flatten().zip(weights);
    let active = targets.filter(|&(_, &weight)| weight != 0.0);
    for (target, &weight) in active {
        let offsets = |accessor| weighted_offsets(&data.document.rows(accessor)?, geometry, weight);
        let position_offsets = target.positions.map(offsets).transpose()?;
        let normal_offsets = target.normals.map(offsets).transpose()?;
        if let Some(offsets) = &normal_offsets {
            for (vertex, offset) in geometry.vertices.iter_mut().zip(offsets) {
                vertex.base.normal = vertex.base.normal.map(|normal| normal + offset.as_vec3());
            }
        }
        if let Some(offsets) = position_offsets {
            if normal_offsets.is_none() {
                turn_normals(geometry, &offsets);
            }
            for (vertex, offset) in geometry.vertices.iter_mut().zip(offsets) {
                vertex.base.position += offset;
            }
        }
    }
    Ok(())
}

/// What a target adds to each vertex.
fn weighted_offsets(target: &Rows, geometry: &Geometry, weight: f32) -> Result<Vec<DVec3>> {
    let offset = |&row: &usize| match target.get(row) {
        Some(offset) => Ok(DVec3::from_array(offset) * f64::from(weight)),
        None => Err(Error::invalid(format_args!(
            "a morph target has no offset for vertex {row}"
        ))),
    };
    geometry.rows.iter().map(offset).collect()
}

/// Turns the normals to suit a move that the vertices are about to make.
fn turn_normals(geometry: &mut Geometry, offsets: &[DVec3]) {
    let mut normals = MorphedNormals::default();
    for triangle in &geometry.triangles {
        normals.add_triangle(
            triangle.map(|vertex| geometry.vertices[vertex].base),
            triangle.map(|vertex| offsets[vertex]),
        );
    }
    for vertex in &mut geometry.vertices {
        vertex.base.normal = normals.of(&vertex.base);
    }
}

/// For each of a skin's joints, the transform from the mesh to the world. `world` has each node's own.
pub(super) fn joint_matrices(
    document: &Document,
    skin: &Skin,
    world: &[DAffine3],
) -> Result<Vec<DAffine3>> {
    let joints = skin.joints.iter().zip(inverse_binds(document, skin)?);
    let matrices = joints.map(|(joint, inverse_bind)| world[joint.value()] * inverse_bind);
    Ok(matrices.collect())
}

/// One for each of a skin's joints. Fails if one of those is no node.
pub(super) fn inverse_binds(document: &Document, skin: &Skin) -> Result<Vec<DAffine3>> {
    let rows = skin
        .inverse_bind_matrices
        .map(|accessor| document.rows(accessor))
        .transpose()?;
    let mut matrices = Vec::new();
    for (number, &joint) in skin.joints.iter().enumerate() {
        item(&document.root.nodes, joint, "node")?;
        let row = rows.as_ref().and_then(|rows| rows.get(number));
        let matrix = row.map_or(DMat4::IDENTITY, |row| DMat4::from_cols_array(&row));
        matrices.push(DAffine3::from_mat4(matrix));
    }
    Ok(matrices)
}

/// The joints that move a primitive's vertices, and their weights, in sets of four.
pub(super) struct SkinWeights<'a>(Vec<InfluenceSet<'a>>);

struct InfluenceSet<'a> {
    joints: Rows<'a>,
    weights: Rows<'a>,
}

impl<'a> SkinWeights<'a> {
    /// Gives `None` if the primitive has none.
    pub fn of(data: &PrimitiveData<'a>) -> Result<Option<Self>> {
        let mut sets = Vec::new();
        loop {
            let set = sets.len() as u32;
            let joints = data.attribute(Semantic::Joints(set))?;
            let weights = data.attribute(Semantic::Weights(set))?;
            let Some((joints, weights)) = joints.zip(weights) else {
                return Ok((set > 0).then_some(Self(sets)));
            };
            sets.push(InfluenceSet { joints, weights });
        }
    }

    /// Moves the geometry into the world, by linear blend skinning.
    pub fn skin(&self, geometry: &mut Geometry, joint_matrices: &[DAffine3]) -> Result<()> {
        let mut determinants = Vec::new();
        for (vertex, &row) in geometry.vertices.iter_mut().zip(&geometry.rows) {
            let transform = self
                .of_vertex(row, joint_matrices.len())?
                .matrix(joint_matrices);
            vertex.transform(transform);
            determinants.push(transform.matrix3.determinant());
        }
        // Joints that mirror would leave their triangles facing in.
        for triangle in &mut geometry.triangles {
            let sum: f64 = triangle.iter().map(|&vertex| determinants[vertex]).sum();
            if sum < 0.0 {
                triangle.swap(1, 2);
            }
        }
        // Blender puts a rig's mirroring into the vertices themselves, and then only the normals tell of it.
        if faces_against_normals(geometry) {
            for triangle in &mut geometry.triangles {
                triangle.swap(1, 2);
            }
        }
        Ok(())
    }

    /// The joints of a vertex, among so many of its skin. The file's weights need not add up to 1.
    pub fn of_vertex(&self, row: usize, joint_count: usize) -> Result<Influences> {
        let checked = |joint: f64| {
            ensure!(
                (0.0..joint_count as f64).contains(&joint),
                "vertex {row} follows joint {joint}, and its skin has only {joint_count}"
            );
            Ok(joint as u32)
        };
        let mut influences = Influences::default();
        let mut first_joint = None;
        for set in &self.0 {
            let Some((joints, weights)) = set.joints.get::<4>(row).zip(set.weights.get::<4>(row))
            else {
                return Err(Error::invalid(format_args!(
                    "vertex {row} has no joints or no weights"
                )));
            };
            first_joint.get_or_insert(joints[0]);
            for (joint, weight) in joints.into_iter().zip(weights) {
                if weight > 0.0 {
                    influences.add_joint(checked(joint)?, weight as f32);
                }
            }
        }
        if influences.joints.is_empty() {
            // Blender, too, gives a vertex with no weight to the first joint that it lists.
            influences.add_joint(checked(first_joint.unwrap_or_default())?, 1.0);
        }
        Ok(influences)
    }

    /// Whether a vertex has a weight that is negative or is not finite.
    pub fn is_damaged(&self, row: usize) -> bool {
        let weights = self.0.iter().filter_map(|set| set.weights.get::<4>(row));
        weights
            .flatten()
            .any(|weight| !weight.is_finite() || weight < 0.0)
    }
}

/// Whether most of the area is wound against its normals.
fn faces_against_normals(geometry: &Geometry) -> bool {
    let agreement = |triangle: &[usize; 3]| {
        let corners = triangle.map(|vertex| geometry.vertices[vertex].base);
        let normal: Vec3 = corners.iter().filter_map(|corner| corner.normal).sum();
        area_vector(corners.map(|corner| corner.position)).dot(normal.as_dvec3())
    };
    geometry.triangles.iter().map(agreement).sum::<f64>() < 0.0
}
