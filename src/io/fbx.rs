//! FBX, through ufbx, which also brings it to metres with Y up.

use std::collections::HashMap;

use glam::{Affine2, DAffine3, DVec3, Vec2, Vec3};

use super::fields::unmarked;
use super::find::Images;
use super::text::{decode_text, opening};
use crate::error::{Error, Result};
use crate::limits::NODE_DEPTH;
use crate::surface::{Corner, Map, Surface, SurfaceMaterial, Texture, Wrap, to_linear};

/// What a binary FBX starts with.
const BINARY: &[u8] = b"Kaydara FBX Binary";
/// What ufbx may allocate for any file. The limit keeps a small, compressed file from filling the memory.
const BASE_MEMORY: usize = 64 << 20;
/// What ufbx may allocate on top of that for each byte of the file.
const MEMORY_PER_BYTE: usize = 200;

pub(super) fn recognises(bytes: &[u8]) -> bool {
    let is_start =
        |line: &str| line.starts_with("; fbx") || line.starts_with("fbxheaderextension:");
    bytes.starts_with(BINARY) || opening(bytes).lines().map(str::trim_start).any(is_start)
}

pub(super) fn read(bytes: &[u8], surface: &mut Surface, images: &mut Images) -> Result<()> {
    let scene = parse(bytes)?;
    let is_from_blender = matches!(
        scene.metadata.exporter,
        ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii
    );
    let mut materials = Materials {
        images,
        is_from_blender,
        numbers: HashMap::new(),
        embedded: HashMap::new(),
    };
    let instances = || {
        scene
            .nodes
            .iter()
            .filter(|node| node.visible)
            .filter_map(|node| Some((node, node.mesh.as_ref()?)))
    };
    surface.check_room(instances().map(|(_, mesh)| mesh.num_triangles).sum())?;

    let mut corners = Vec::new();
    for (node, mesh) in instances() {
        let first_triangle = surface.triangles.len();
        for (number, face) in mesh.faces.iter().enumerate() {
            let start = face.index_begin as usize;
            let end = start + face.num_indices as usize;
            corners.clear();
            corners.extend((start..end).filter_map(|index| corner(mesh, index)));
            let slot = mesh
                .face_material
                .get(number)
                .map_or(0, |&slot| slot as usize);
            let material = node
                .materials
                .get(slot)
                .map_or(0, |material| materials.number(material, surface));
            // Where there is a texture, vertex colours are a mask for some shader, and not paint.
            if surface.materials[material as usize].albedo.is_some() {
                for corner in &mut corners {
                    corner.color = None;
                }
            }
            surface.add_polygon(&corners, material);
        }
        surface.transform_from(first_triangle, affine(&node.geometry_to_world));
    }
    Ok(())
}

/// Runs ufbx on the file, within the limits on memory and depth.
fn parse(bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    let limited = || ufbx::AllocatorOpts {
        memory_limit: BASE_MEMORY + MEMORY_PER_BYTE * bytes.len(),
        ..Default::default()
    };
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ignore_animation: true,
        use_blender_pbr_material: true,
        index_error_handling: ufbx::IndexErrorHandling::Clamp,
        node_depth_limit: NODE_DEPTH.most as u32,
        temp_allocator: limited(),
        result_allocator: limited(),
        ..Default::default()
    };
    // A text file is brought to plain UTF-8 first, whatever an editor saved it as.
    let text = (!bytes.starts_with(BINARY)).then(|| decode_text(&unmarked(bytes)).into_owned());
    ufbx::load_memory(text.as_ref().map_or(bytes, String::as_bytes), options).map_err(explain)
}

fn explain(error: ufbx::Error) -> Error {
    let mib = BASE_MEMORY >> 20;
    Error::invalid(match error.type_ {
        ufbx::ErrorType::NodeDepthLimit => NODE_DEPTH.to_string(),
        ufbx::ErrorType::MemoryLimit => {
            format!(
                "it unpacks to over the limit of {mib} MiB and {MEMORY_PER_BYTE} times its size"
            )
        }
        _ => format!(
            "the FBX is damaged or cut short: {}",
            error.description.to_lowercase()
        ),
    })
}

/// The attributes of one of a mesh's face corners, or `None` if it has no position.
fn corner(mesh: &ufbx::Mesh, index: usize) -> Option<Corner> {
    fn at<T: Copy>(values: &[T], indices: &[u32], index: usize) -> Option<T> {
        values.get(*indices.get(index)? as usize).copied()
    }
    let vector = |list: &ufbx::VertexVec3| {
        at(&list.values, &list.indices, index).map(|v| DVec3::new(v.x, v.y, v.z))
    };
    let uv = at(&mesh.vertex_uv.values, &mesh.vertex_uv.indices, index);
    let color = at(&mesh.vertex_color.values, &mesh.vertex_color.indices, index);
    Some(Corner {
        position: vector(&mesh.vertex_position)?,
        normal: vector(&mesh.vertex_normal).map(|normal| normal.as_vec3()),
        uv: uv.map(|uv| Vec2::new(uv.x as f32, uv.y as f32)),
        color: color.map(|color| rgb(color).map(to_linear)),
    })
}

fn wrap(mode: ufbx::WrapMode) -> Wrap {
    match mode {
        ufbx::WrapMode::Clamp => Wrap::Clamp,
        ufbx::WrapMode::Repeat => Wrap::Repeat,
    }
}

fn rgb(color: ufbx::Vec4) -> Vec3 {
    DVec3::new(color.x, color.y, color.z).as_vec3()
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

/// Reads each material, and each embedded image, when it is first used.
struct Materials<'a> {
    images: &'a mut Images,
    is_from_blender: bool,
    /// Each material's index in the surface, by its element id.
    numbers: HashMap<u32, u32>,
    embedded: HashMap<u32, Option<Texture>>,
}

impl Materials<'_> {
    /// The material's index in the surface, to which it is added if it is new.
    fn number(&mut self, material: &ufbx::Material, surface: &mut Surface) -> u32 {
        let id = material.element.element_id;
        let next = surface.materials.len() as u32;
        let number = *self.numbers.entry(id).or_insert(next);
        if number == next {
            surface.materials.push(self.read(material));
        }
        number
    }

    fn read(&mut self, material: &ufbx::Material) -> SurfaceMaterial {
        let pbr = &material.pbr;
        // The older shading models have a shininess, from which ufbx only guesses a roughness.
        let is_pbr = material.features.pbr.enabled;
        let value = |map: &ufbx::MaterialMap| {
            (is_pbr && map.has_value && map.texture.is_none()).then_some(map.value_vec4.x as f32)
        };
        let albedo = self.map(&pbr.base_color);
        SurfaceMaterial {
            name: material.element.name.to_string(),
            color: (albedo.is_none() && pbr.base_color.has_value)
                .then(|| rgb(pbr.base_color.value_vec4)),
            albedo,
            normal: self.map(&pbr.normal_map).filter(Map::looks_like_normals),
            occlusion: self.map(&pbr.ambient_occlusion),
            roughness: value(&pbr.roughness),
            metal: value(&pbr.metalness),
            roughness_map: is_pbr.then(|| self.map(&pbr.roughness)).flatten(),
            metal_map: self.map(&pbr.metalness),
            ..SurfaceMaterial::default()
        }
    }

    fn map(&mut self, map: &ufbx::MaterialMap) -> Option<Map> {
        let texture = map.texture.as_ref()?.file_textures.as_ref().first()?;
        let image = self.image(texture)?;
        Some(Map {
            transform: self.uv_transform(texture),
            wrap: [wrap(texture.wrap_u), wrap(texture.wrap_v)],
            ..Map::new(image)
        })
    }

    /// The texture's embedded image, or else the file that it names.
    fn image(&mut self, texture: &ufbx::Texture) -> Option<Texture> {
        // Take the first name that leads to a file. If none does, the first is the one to warn of.
        let names = [
            &*texture.relative_filename,
            &texture.absolute_filename,
            &texture.filename,
        ];
        let mut names = names.into_iter().filter(|name| !name.is_empty());
        let name = names
            .clone()
            .find(|name| self.images.find(name, None).is_some())
            .or_else(|| names.next());
        if texture.content.is_empty() {
            return self.images.load(name?, None);
        }
        // Textures that share a file share its image. The complement keeps element ids apart from file indices.
        let key = if texture.has_file {
            texture.file_index
        } else {
            !texture.element.element_id
        };
        let decode = || {
            self.images
                .decode(name.unwrap_or_default(), &texture.content)
        };
        self.embedded.entry(key).or_insert_with(decode).clone()
    }

    fn uv_transform(&self, texture: &ufbx::Texture) -> Affine2 {
        if self.is_from_blender {
            // Blender stores a mapping node's scale inverted. It negates the angle, and writes radians where degrees belong.
            let ufbx::Transform {
                translation,
                rotation,
                scale,
            } = texture.uv_transform;
            let angle = -(2.0 * rotation.z.atan2(rotation.w)).to_degrees() as f32;
            let scale = Vec2::new(scale.x as f32, scale.y as f32).recip();
            let scale = if scale.is_finite() { scale } else { Vec2::ONE };
            let shift = Vec2::new(translation.x as f32, translation.y as f32);
            return Affine2::from_scale_angle_translation(scale, angle, shift);
        }
        let m = affine(&texture.texture_to_uv).as_affine3a();
        Affine2::from_cols(
            m.x_axis.truncate(),
            m.y_axis.truncate(),
            m.translation.truncate(),
        )
    }
}
