//! The shape that blend shapes and a skin give a mesh. The blend shapes come first.

use glam::{DAffine3, DVec3};

use super::convert::{affine, corners_of, rest_corner, vector};
use crate::io::morphed_normals::MorphedNormals;
use crate::surface::LayeredCorner;

/// How a mesh's vertices are moved from where the file stores them.
pub(super) struct Pose {
    morph: Option<Morph>,
    /// Each vertex's transform by its bones. It is empty if there is no skin.
    skinning: Vec<DAffine3>,
    /// What takes the posed mesh to its node's place in the world.
    pub to_world: DAffine3,
}

struct Morph {
    /// One for each vertex.
    offsets: Vec<DVec3>,
    /// The normals in blend shapes are not used, since most exporters leave them out or write zeros.
    normals: MorphedNormals,
}

impl Pose {
    pub fn of(node: &ufbx::Node, mesh: &ufbx::Mesh) -> Self {
        let mut pose = Self {
            morph: Morph::of(mesh),
            skinning: Vec::new(),
            to_world: affine(&node.geometry_to_world),
        };
        if let Some(skin) = skin_of(node, mesh) {
            pose.skinning = skinning(skin, node, mesh);
            pose.to_world = DAffine3::IDENTITY;
        }
        pose
    }

    /// Poses a corner at one of the mesh's vertices. Returns the determinant of its transform, which is negative if
    /// that mirrors.
    pub fn apply(&self, corner: &mut LayeredCorner, vertex: usize) -> f64 {
        if let Some(morph) = &self.morph {
            corner.base.normal = morph.normals.of(&corner.base);
            corner.base.position += morph.offsets.get(vertex).copied().unwrap_or_default();
        }
        let Some(&transform) = self.skinning.get(vertex) else {
            return 1.0;
        };
        corner.transform(transform);
        transform.matrix3.determinant()
    }
}

/// This is usually true of a mesh with one node, and also of one that several of Blender's rigs share.
pub(super) fn has_a_skin_for_each_node(mesh: &ufbx::Mesh) -> bool {
    mesh.skin_deformers.len() == mesh.element.instances.len()
}

pub(super) fn skin_of<'a>(
    node: &ufbx::Node,
    mesh: &'a ufbx::Mesh,
) -> Option<&'a ufbx::SkinDeformer> {
    let mut pairs = mesh.skin_deformers.iter().zip(&mesh.element.instances);
    let (skin, _) = if has_a_skin_for_each_node(mesh) {
        pairs.find(|&(_, owner)| std::ptr::eq(owner, node))?
    } else {
        pairs.next()?
    };
    Some(skin)
}

/// Each vertex's transform into the world.
fn skinning(skin: &ufbx::SkinDeformer, node: &ufbx::Node, mesh: &ufbx::Mesh) -> Vec<DAffine3> {
    let placement = affine(&node.geometry_to_world);
    let to_bound = to_bound(skin, node, mesh);
    let transform = |vertex: usize| {
        // A vertex with no weight stays with its node.
        if weights_of(skin, vertex)
            .iter()
            .all(|given| given.weight <= 0.0)
        {
            return placement;
        }
        affine(&skin.get_skin_vertex_matrix(vertex, &node.geometry_to_world)) * to_bound
    };
    (0..mesh.num_vertices).map(transform).collect()
}

/// Nodes that share a skin were not all where it was bound, so each is first taken into that space.
pub(super) fn to_bound(
    skin: &ufbx::SkinDeformer,
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
) -> DAffine3 {
    match bind_pose(skin) {
        Some(bound) if !has_a_skin_for_each_node(mesh) => {
            bound.inverse() * affine(&node.geometry_to_world)
        }
        _ => DAffine3::IDENTITY,
    }
}

pub(super) fn weights_of(skin: &ufbx::SkinDeformer, vertex: usize) -> &[ufbx::SkinWeight] {
    let weights = skin.vertices.get(vertex).and_then(|given| {
        let rest = skin.weights.get(given.weight_begin as usize..)?;
        rest.get(..given.num_weights as usize)
    });
    weights.unwrap_or_default()
}

/// Where the mesh was in the world when the skin was bound to it.
fn bind_pose(skin: &ufbx::SkinDeformer) -> Option<DAffine3> {
    let cluster = skin.clusters.first()?;
    let bound = affine(&cluster.bind_to_world) * affine(&cluster.geometry_to_bone);
    bound.matrix3.determinant().is_normal().then_some(bound)
}

impl Morph {
    /// Gives `None` if no blend shape has any weight.
    fn of(mesh: &ufbx::Mesh) -> Option<Self> {
        let deformers = mesh.blend_deformers.iter();
        let mut channels = deformers.flat_map(|deformer| deformer.channels.iter());
        if channels.all(|channel| channel.weight == 0.0) {
            return None;
        }
        let mut offsets = vec![ufbx::Vec3::default(); mesh.num_vertices];
        for deformer in &mesh.blend_deformers {
            ufbx::add_blend_vertex_offsets(deformer, &mut offsets, 1.0);
        }
        let mut morph = Self {
            offsets: offsets.into_iter().map(vector).collect(),
            normals: MorphedNormals::default(),
        };
        for &face in &mesh.faces {
            let corners = corners_of(face);
            for last in corners.clone().skip(2) {
                morph.add_triangle(mesh, [corners.start, last - 1, last]);
            }
        }
        Some(morph)
    }

    fn add_triangle(&mut self, mesh: &ufbx::Mesh, corners: [usize; 3]) {
        let offset = |corner: usize| {
            let vertex = mesh.vertex_indices.get(corner)?;
            self.offsets.get(*vertex as usize).copied()
        };
        let offsets = corners.map(|corner| offset(corner).unwrap_or_default());
        if let [Some(a), Some(b), Some(c)] = corners.map(|corner| rest_corner(mesh, corner)) {
            self.normals.add_triangle([a, b, c], offsets);
        }
    }
}
