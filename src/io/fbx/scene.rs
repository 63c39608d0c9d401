//! Adding the meshes of an FBX's nodes to a surface.

use std::collections::HashMap;

use glam::Vec2;

use super::convert::{at_corner, corners_of, is_from_blender, rest_corner, rgb};
use super::materials::{MaterialUse, Materials};
use super::pose::{Pose, has_a_skin_for_each_node};
use super::rigging::{RigReader, has_rig};
use crate::error::{Result, ensure};
use crate::io::find::Images;
use crate::io::shown_nodes::{Omission, Shown, TreeNode, shown};
use crate::surface::{Alpha, LayeredCorner, Surface, to_linear};

pub(super) fn add_scene(
    scene: &ufbx::Scene,
    surface: &mut Surface,
    images: &mut Images,
) -> Result<()> {
    let shown = shown(describe(scene), surface);
    let meshes = shown
        .iter()
        .filter_map(|shown| scene.nodes[shown.place].mesh.as_deref());
    surface.check_room(meshes.map(|mesh| mesh.num_triangles).sum())?;

    let mut materials = Materials::new(scene, images);
    let mut rig = has_rig(scene).then(|| RigReader::new(scene));
    for Shown { place, part } in shown {
        let node = &scene.nodes[place];
        if let Some(mesh) = node.mesh.as_deref() {
            let first = surface.triangles.len();
            let influences = rig.as_mut().map(|rig| rig.add_mesh(node, mesh, surface));
            let influences = influences.unwrap_or_default();
            add_instance(node, mesh, &influences, &mut materials, surface);
            surface.set_part_from(first, part);
            warn_of_mesh(mesh, surface);
        }
    }

    if let Some(rig) = rig {
        rig.finish(scene, surface);
    }

    // Exporters disagree on what their transparency means, and no one saves a model that cannot be seen.
    if surface.is_invisible() {
        for material in &mut surface.materials {
            material.alpha = Alpha::default();
        }
        surface
            .warn("all its materials are wholly transparent, so they are made opaque".to_owned());
    }
    if !scene.nurbs_surfaces.is_empty() {
        ensure!(
            !surface.triangles.is_empty(),
            "there are no triangles in it, only NURBS; convert them to polygons"
        );
        surface.warn("its NURBS surfaces are left out".to_owned());
    }
    Ok(())
}

fn warn_of_mesh(mesh: &ufbx::Mesh, surface: &mut Surface) {
    if mesh.num_point_faces + mesh.num_line_faces > 0 {
        surface.warn("its points and lines are left out".to_owned());
    }
    if mesh.skin_deformers.len() > 1 && !has_a_skin_for_each_node(mesh) {
        surface.warn("a mesh has several skins, and only the first poses it".to_owned());
    }
    if !mesh.cache_deformers.is_empty() {
        surface.warn("its geometry caches are ignored".to_owned());
    }
}

/// One for each of the scene's nodes, which ufbx lists with parents first.
fn describe(scene: &ufbx::Scene) -> Vec<TreeNode<'_>> {
    let mut described: Vec<TreeNode> = Vec::new();
    for node in &scene.nodes {
        let parent = node
            .parent
            .as_ref()
            .map(|parent| parent.element.typed_id as usize)
            .filter(|&parent| parent < described.len());
        let above = parent.map(|parent| &described[parent]);
        // A group hides all its levels but one, by how far the camera was at the time of the export.
        let is_level = above.is_some_and(|above| above.is_lod_group);
        // In Blender a hidden parent, such as an armature, hides nothing else, whatever its files say.
        let inherits = !is_from_blender(scene) && inherits_visibility(node);
        let is_in_hidden = inherits && above.is_some_and(|above| above.omission.is_hidden);
        described.push(TreeNode {
            name: &node.element.name,
            parent,
            triangles: node.mesh.as_ref().map_or(0, |mesh| mesh.num_triangles),
            has_material: !node.materials.is_empty(),
            is_lod_group: node.attrib_type == ufbx::ElementType::LodGroup,
            omission: Omission {
                is_hidden: is_in_hidden || !(node.visible || is_level),
                ..Omission::default()
            },
        });
    }
    described
}

fn inherits_visibility(node: &ufbx::Node) -> bool {
    let stated = node.element.props.find_prop("Visibility Inheritance");
    stated.is_none_or(|stated| stated.value_int != 0)
}

/// How a mesh's corners are read for one of its materials.
struct Layers<'a> {
    /// The material's index in the surface.
    material: u32,
    /// In the order of the material's sets.
    uv_sets: Vec<&'a ufbx::VertexVec2>,
    colors: Option<&'a ufbx::VertexVec4>,
}

impl<'a> Layers<'a> {
    fn new(mesh: &'a ufbx::Mesh, material: MaterialUse, surface: &Surface) -> Self {
        // Exporters often name a set that does not exist, such as `default`, and mean the first.
        let named = |name: &&str| {
            let set = mesh
                .uv_sets
                .iter()
                .find(|set| !name.is_empty() && set.name == *name);
            set.map_or(&mesh.vertex_uv, |set| &set.vertex_uv)
        };
        let mut uv_sets: Vec<_> = material.uv_sets.iter().map(named).collect();
        if uv_sets.is_empty() {
            uv_sets.push(&mesh.vertex_uv);
        }
        // Where there is a texture, vertex colours are a mask for some shader, and not paint.
        let has_albedo = surface.materials[material.material as usize]
            .albedo
            .is_some();
        let is_textured = has_albedo && mesh.vertex_uv.exists;
        Self {
            material: material.material,
            uv_sets,
            colors: (!is_textured).then_some(&mesh.vertex_color),
        }
    }

    fn corner(&self, mesh: &ufbx::Mesh, index: usize) -> Option<LayeredCorner> {
        let mut corner = LayeredCorner {
            base: rest_corner(mesh, index)?,
            ..LayeredCorner::default()
        };
        let color = self
            .colors
            .and_then(|colors| at_corner(&colors.values, &colors.indices, index));
        corner.base.color = color.map(|color| rgb(color).map(to_linear));
        for (set, uvs) in self.uv_sets.iter().enumerate() {
            let uv = at_corner(&uvs.values, &uvs.indices, index);
            *corner.uv_mut(set) = uv.map(|uv| Vec2::new(uv.x as f32, uv.y as f32));
        }
        Some(corner)
    }
}

/// `influences` has one for each of the mesh's vertices, if the model has a rig.
fn add_instance<'a>(
    node: &'a ufbx::Node,
    mesh: &ufbx::Mesh,
    influences: &[u32],
    materials: &mut Materials<'a>,
    surface: &mut Surface,
) {
    let pose = Pose::of(node, mesh);
    let first_triangle = surface.triangles.len();
    let mut layers_of_slots = HashMap::new();
    let mut corners = Vec::new();
    for (number, &face) in mesh.faces.iter().enumerate() {
        let slot = mesh.face_material.get(number).copied().unwrap_or(0);
        let layers = layers_of_slots.entry(slot).or_insert_with(|| {
            let material = node.materials.get(slot as usize);
            let material = material.map(|material| materials.add(material, surface));
            Layers::new(mesh, material.unwrap_or_default(), surface)
        });

        corners.clear();
        let mut determinants = 0.0;
        for index in corners_of(face) {
            let vertex = mesh.vertex_indices.get(index);
            if let Some((mut corner, &vertex)) = layers.corner(mesh, index).zip(vertex) {
                determinants += pose.apply(&mut corner, vertex as usize);
                corner.influences = influences.get(vertex as usize).copied().unwrap_or(0);
                corners.push(corner);
            }
        }
        // Bones that mirror would leave the face facing in. Keeping its first corner keeps its diagonals.
        if determinants < 0.0 {
            corners[1..].reverse();
        }
        surface.add_layered_polygon(&corners, layers.material);
    }
    surface.transform_from(first_triangle, pose.to_world);
}
