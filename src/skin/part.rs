//! A model's triangles, grouped by material and ready to draw.
#![cfg_attr(
    not(feature = "render"),
    allow(dead_code, reason = "only the renderer reads most of a part")
)]

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use crate::mesh::Bounds;
use crate::mesh::geometry::area_vector;
use crate::surface::{Alpha, AlphaMode, CornerFrames, Map, Surface, SurfaceMaterial};

/// The most triangles in a part. Even with their backs added, they fit the 256 MiB that every adapter
/// allows a buffer.
const MAX_TRIANGLES: usize = 1 << 18;
/// Each layer is drawn a little nearer the eye than the last, and too many would show through walls.
const TOP_LAYER: u32 = 8;

/// How many maps a material can have.
pub(crate) const MAP_COUNT: usize = 6;

/// Triangles of one material.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    /// Three in a row for each triangle.
    pub vertices: Arc<[PartVertex]>,
    /// The model's number for each of those triangles.
    pub triangles: Arc<[u32]>,
    /// Its colour is in the vertices, and so are its maps' transforms.
    pub material: SurfaceMaterial,
    /// Of two parts that lie in one surface, as a decal and its wall do, the higher layer shows.
    pub layer: u32,
    pub bounds: Bounds,
}

/// `Corner` in prop.wgsl.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PartVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// MikkTSpace's, for the normal map's UVs.
    pub tangent: [f32; 4],
    /// Linear RGBA, to multiply the maps.
    pub color: [f32; 4],
    /// Where it is in each of [`maps_of`], with (0, 0) at the image's upper left corner.
    pub uvs: [[f32; 2]; MAP_COUNT],
}

impl PartVertex {
    /// The vertex at a point of a triangle.
    pub fn blend(corners: [&Self; 3], weights: Vec3) -> Self {
        const FLOATS: usize = size_of::<PartVertex>() / size_of::<f32>();
        let [a, b, c] = corners.map(bytemuck::cast_ref::<Self, [f32; FLOATS]>);
        let floats: [f32; FLOATS] =
            std::array::from_fn(|i| weights.dot(Vec3::new(a[i], b[i], c[i])));
        let mut vertex: Self = bytemuck::cast(floats);
        vertex.tangent[3] = vertex.tangent[3].signum();
        vertex
    }
}

/// A material's maps, in the order that prop.wgsl has them.
pub(crate) fn maps_of(material: &SurfaceMaterial) -> [Option<&Map>; MAP_COUNT] {
    [
        &material.albedo,
        &material.normal,
        &material.occlusion,
        &material.roughness_map,
        &material.metal_map,
        &material.alpha.map,
    ]
    .map(Option::as_ref)
}

impl Part {
    pub fn all_of(model: &Surface) -> Vec<Self> {
        let normals = model.normals();
        let frames = model.normal_map_frames(&normals);
        let material_of = |triangle: usize| model.shading[triangle].material;
        let mut order: Vec<_> = (0..model.triangles.len()).collect();
        order.sort_by_key(|&triangle| material_of(triangle));
        let groups: Vec<_> = order
            .chunk_by(|&a, &b| material_of(a) == material_of(b))
            .collect();

        let mut parts = Vec::new();
        for (group, layer) in groups.iter().zip(layers(model, &groups)) {
            for triangles in group.chunks(MAX_TRIANGLES) {
                parts.push(Self::new(model, triangles, &normals, &frames, layer));
            }
        }
        parts
    }

    /// `normals` is for all of the model's triangles. So is `frames`, unless it has no normal map.
    fn new(
        model: &Surface,
        triangles: &[usize],
        normals: &[[Vec3; 3]],
        frames: &[CornerFrames],
        layer: u32,
    ) -> Self {
        let mut material = model.material(triangles[0]).clone();
        if is_opaque(&material) {
            material.alpha = Alpha::default();
        }
        let vertices = triangles
            .iter()
            .flat_map(|&triangle| {
                let tangents = frames.get(triangle).map(|frames| frames.tangents);
                let tangents = tangents.unwrap_or([Vec4::X; 3]);
                vertices_of(model, triangle, &material, normals[triangle], tangents)
            })
            .collect();
        let corners = triangles
            .iter()
            .flat_map(|&triangle| model.triangles[triangle]);
        Self {
            vertices,
            triangles: triangles.iter().map(|&triangle| triangle as u32).collect(),
            material,
            layer,
            bounds: Bounds::around(corners),
        }
    }

    /// Adds the same triangles, facing the other way.
    pub fn add_backs(&mut self) {
        let flip = |vertex: &PartVertex| PartVertex {
            normal: vertex.normal.map(|x| -x),
            ..*vertex
        };
        let fronts = self.vertices.iter().copied();
        let backs = self.vertices.iter().rev().map(flip);
        self.vertices = fronts.chain(backs).collect();
    }
}

/// Whether it hides all that is behind it whatever its alpha is, as a mask with a cutoff of 0 does too.
fn is_opaque(material: &SurfaceMaterial) -> bool {
    material.alpha.mode.coverage(0.0) == 1.0
}

/// The layer of each group of triangles. Opaque ones are lowest. Of the others the smaller is the
/// higher, since a decal is no larger than what it lies on.
fn layers(model: &Surface, groups: &[&[usize]]) -> Vec<u32> {
    let area_of = |group: usize| -> f64 {
        let triangles = groups[group].iter();
        triangles
            .map(|&triangle| area_vector(model.triangles[triangle]).length())
            .sum()
    };
    let mut areas: Vec<_> = (0..groups.len())
        .filter(|&group| !is_opaque(model.material(groups[group][0])))
        .map(|group| (group, area_of(group)))
        .collect();
    areas.sort_by(|(_, a), (_, b)| b.total_cmp(a));

    let mut layers = vec![0; groups.len()];
    for ((group, _), layer) in areas.into_iter().zip(1..) {
        layers[group] = TOP_LAYER.min(layer);
    }
    layers
}

/// Where a triangle lies in a map's image, with (0, 0) at the lower left corner.
fn uvs_in(map: Option<&Map>, model: &Surface, triangle: usize) -> [Vec2; 3] {
    let Some(map) = map else {
        return Default::default();
    };
    let uvs = model.uvs_in_set(triangle, map.uv_set).unwrap_or_default();
    uvs.map(|uv| map.transform.transform_point2(uv))
}

fn vertices_of(
    model: &Surface,
    triangle: usize,
    material: &SurfaceMaterial,
    normals: [Vec3; 3],
    tangents: [Vec4; 3],
) -> [PartVertex; 3] {
    let shading = &model.shading[triangle];
    let colors = shading.colors.unwrap_or([Vec3::ONE; 3]);
    let alphas = match shading.alphas {
        Some(bytes) if material.alpha.mode != AlphaMode::Opaque => {
            bytes.map(|byte| f32::from(byte) / 255.0)
        }
        _ => [1.0; 3],
    };
    let tint = model.tint(triangle).extend(material.alpha.factor);
    // The colour texture's UVs are wanted even where there is none, for the checkerboard.
    let mut uvs = maps_of(material).map(|map| uvs_in(map, model, triangle));
    uvs[0] = model.uvs(triangle).unwrap_or_default();
    std::array::from_fn(|corner| PartVertex {
        position: model.triangles[triangle][corner].as_vec3().into(),
        normal: normals[corner].into(),
        tangent: tangents[corner].into(),
        color: (colors[corner].extend(alphas[corner]) * tint).into(),
        uvs: uvs.map(|uvs| [uvs[corner].x, 1.0 - uvs[corner].y]),
    })
}
