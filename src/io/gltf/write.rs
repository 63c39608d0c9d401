//! Writing glTF 2 as one file: a node for each object, and in its mesh a primitive for each material.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::write_buffer::{Buffer, set_list};
use super::write_materials::{Materials, last_uv_set};
use crate::io::welded::{NamedObject, Numbering, Welded, bits};
use crate::surface::CornerFrames;

/// A GLB starts with its signature, version and length.
const GLB_HEADER_BYTES: usize = 12;
/// A chunk starts with its length and type.
const CHUNK_HEADER_BYTES: usize = 8;

pub(in crate::io) fn write_glb(model: &Welded, out: &mut dyn Write) -> io::Result<()> {
    let (root, binary) = document(model)?;
    let mut text = serde_json::to_vec(&root)?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let mut length = GLB_HEADER_BYTES + CHUNK_HEADER_BYTES + text.len();
    if !binary.is_empty() {
        length += CHUNK_HEADER_BYTES + binary.len();
    }
    let length = u32::try_from(length)
        .map_err(|_| io::Error::other("it would be over a GLB's limit of 4 GiB"))?;

    out.write_all(b"glTF")?;
    out.write_all(&2u32.to_le_bytes())?;
    out.write_all(&length.to_le_bytes())?;
    write_chunk(b"JSON", &text, out)?;
    if !binary.is_empty() {
        write_chunk(b"BIN\0", &binary, out)?;
    }
    Ok(())
}

fn write_chunk(kind: &[u8; 4], bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
    debug_assert!(bytes.len().is_multiple_of(4), "a chunk must be padded");
    out.write_all(&(bytes.len() as u32).to_le_bytes())?;
    out.write_all(kind)?;
    out.write_all(bytes)
}

/// Writes the JSON with its buffer embedded.
pub(in crate::io) fn write_gltf(model: &Welded, out: &mut dyn Write) -> io::Result<()> {
    let (mut root, binary) = document(model)?;
    if !binary.is_empty() {
        root["buffers"][0]["uri"] = format!(
            "data:application/octet-stream;base64,{}",
            STANDARD.encode(binary)
        )
        .into();
    }
    writeln!(out, "{root:#}")
}

/// The JSON, and the bytes of its one buffer.
fn document(model: &Welded) -> io::Result<(Value, Vec<u8>)> {
    let mut buffer = Buffer::default();
    let mut materials = Materials::default();
    let mut nodes = Vec::new();
    let mut meshes = Vec::new();
    let frames = match &model.normals {
        Some(normals) if model.surface.has_uvs() => model.surface.frames(normals),
        _ => Vec::new(),
    };
    for NamedObject { name, triangles } in &model.objects {
        let mut primitives = Vec::new();
        for triangles in group_into_primitives(model, triangles).values() {
            let mut primitive = primitive(model, &frames, triangles, &mut buffer);
            if let Some(material) =
                materials.of_triangle(model.surface, triangles[0], &mut buffer)?
            {
                primitive["material"] = material.into();
            }
            primitives.push(primitive);
        }
        nodes.push(json!({"name": name, "mesh": meshes.len()}));
        meshes.push(json!({"name": name, "primitives": primitives}));
    }

    let scene = if nodes.is_empty() {
        json!({})
    } else {
        json!({"nodes": Vec::from_iter(0..nodes.len())})
    };
    let mut root =
        json!({"asset": {"version": "2.0", "generator": "tetskin"}, "scene": 0, "scenes": [scene]});
    materials.add_to(&mut root);
    set_list(&mut root, "nodes", nodes);
    set_list(&mut root, "meshes", meshes);
    set_list(&mut root, "accessors", buffer.accessors);
    set_list(&mut root, "bufferViews", buffer.views);
    if !buffer.bytes.is_empty() {
        root["buffers"] = json!([{"byteLength": buffer.bytes.len()}]);
    }
    Ok((root, buffer.bytes))
}

/// What a primitive's triangles must agree in, since all of its vertices have the same attributes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PrimitiveKey {
    material: u32,
    has_uvs: bool,
    has_colors: bool,
    has_alphas: bool,
}

fn group_into_primitives(
    model: &Welded,
    triangles: &[usize],
) -> BTreeMap<PrimitiveKey, Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &triangle in triangles {
        let shading = &model.surface.shading[triangle];
        let key = PrimitiveKey {
            material: shading.material,
            has_uvs: shading.uvs.is_some(),
            has_colors: shading.colors.is_some(),
            has_alphas: shading.alphas.is_some(),
        };
        groups.entry(key).or_default().push(triangle);
    }
    groups
}

struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
    /// The sets after the first that its material uses.
    other_uvs: Vec<Vec2>,
    color: Vec4,
    /// MikkTSpace's, as glTF prescribes. Its `w` is -1 where the UVs are mirrored, and else 1.
    tangent: Vec4,
}

/// What corners must agree in to share a vertex. The arrays are the bits of floats.
#[derive(PartialEq, Eq, Hash)]
struct VertexKey {
    point: u32,
    normal: [u32; 3],
    uv: [u32; 2],
    other_uvs: Vec<[u32; 2]>,
    color: [u32; 4],
    tangent: [u32; 4],
}

/// Adds the data of some triangles to the buffer, and returns their primitive without its material.
fn primitive(
    model: &Welded,
    frames: &[CornerFrames],
    triangles: &[usize],
    buffer: &mut Buffer,
) -> Value {
    let (vertices, indices) = vertices(model, frames, triangles);
    let positions = || vertices.iter().map(|vertex| vertex.position);
    let position = buffer.add_attribute(positions().map(|position| position.to_array()));
    // glTF requires the bounds of the positions.
    let min = positions().reduce(Vec3::min).unwrap_or_default();
    let max = positions().reduce(Vec3::max).unwrap_or_default();
    buffer.accessors[position]["min"] = json!(min.to_array());
    buffer.accessors[position]["max"] = json!(max.to_array());

    let mut attributes = json!({"POSITION": position});
    let shading = model.surface.shading[triangles[0]];
    if model.normals.is_some() {
        attributes["NORMAL"] = buffer
            .add_attribute(vertices.iter().map(|vertex| vertex.normal.to_array()))
            .into();
    }
    if model.normals.is_some() && shading.uvs.is_some() {
        let tangents = vertices.iter().map(|vertex| vertex.tangent.to_array());
        attributes["TANGENT"] = buffer.add_attribute(tangents).into();
    }
    if shading.uvs.is_some() {
        // glTF's v runs down the image.
        let flipped = |uv: Vec2| [uv.x, 1.0 - uv.y];
        let uvs = vertices.iter().map(|vertex| flipped(vertex.uv));
        attributes["TEXCOORD_0"] = buffer.add_attribute(uvs).into();
        for other in 0..vertices[0].other_uvs.len() {
            let uvs = vertices
                .iter()
                .map(|vertex| flipped(vertex.other_uvs[other]));
            attributes[format!("TEXCOORD_{}", other + 1)] = buffer.add_attribute(uvs).into();
        }
    }
    let colors = vertices.iter().map(|vertex| vertex.color);
    if shading.alphas.is_some() {
        attributes["COLOR_0"] = buffer
            .add_attribute(colors.map(|color| color.to_array()))
            .into();
    } else if shading.colors.is_some() {
        attributes["COLOR_0"] = buffer
            .add_attribute(colors.map(|color| color.truncate().to_array()))
            .into();
    }
    json!({"attributes": attributes, "indices": buffer.add_indices(&indices)})
}

/// The distinct vertices of some triangles, and each corner's index among them.
/// `frames` has one for each triangle of the model, or none if no tangents are written.
fn vertices(
    model: &Welded,
    frames: &[CornerFrames],
    triangles: &[usize],
) -> (Vec<Vertex>, Vec<u32>) {
    let mut numbering = Numbering::default();
    let mut vertices = Vec::new();
    let mut indices = Vec::new();
    let last_uv_set = last_uv_set(model.surface.material(triangles[0]));
    for &triangle in triangles {
        let corners = model.surface.triangles[triangle];
        let uvs = model.surface.uvs(triangle).unwrap_or_default();
        let normals = model
            .normals
            .as_ref()
            .map_or([Vec3::Y; 3], |normals| normals[triangle]);
        let colors = model.colors(triangle);
        let alphas = model.surface.shading[triangle].alphas.unwrap_or([255; 3]);
        let tangents = frames
            .get(triangle)
            .map_or([Vec4::X; 3], |frames| frames.tangents);
        for i in 0..3 {
            let normal = normals[i].normalize_or(Vec3::Y);
            let uv = uvs[i];
            let other_uvs: Vec<_> = (1..=last_uv_set)
                .map(|set| model.surface.uvs_in_set(triangle, set).unwrap_or_default()[i])
                .collect();
            let color = colors[i].extend(f32::from(alphas[i]) / 255.0);
            let key = VertexKey {
                point: model.points[triangle][i],
                normal: bits(normal),
                uv: bits(uv),
                other_uvs: other_uvs.iter().copied().map(bits).collect(),
                color: bits(color),
                tangent: bits(tangents[i]),
            };
            let (number, is_new) = numbering.number(key);
            if is_new {
                vertices.push(Vertex {
                    position: corners[i].as_vec3(),
                    normal,
                    uv,
                    other_uvs,
                    color,
                    tangent: tangents[i],
                });
            }
            indices.push(number);
        }
    }
    (vertices, indices)
}
