//! Writing glTF 2 as one file: a node for each object, and in its mesh a primitive for each material.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::write_buffer::Buffer;
use super::write_materials::Materials;
use crate::io::welded::{Numbering, Welded, bits};
use crate::mesh::geometry::{area_vector, tangent};

pub(in crate::io) fn write_glb(model: &Welded, out: &mut dyn Write) -> io::Result<()> {
    let (root, binary) = document(model)?;
    let mut text = serde_json::to_vec(&root)?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let chunks = [(b"JSON", text), (b"BIN\0", binary)];
    let chunks = chunks.iter().filter(|(_, bytes)| !bytes.is_empty());
    let length = u32::try_from(
        12 + chunks
            .clone()
            .map(|(_, bytes)| 8 + bytes.len())
            .sum::<usize>(),
    );
    let length = length.map_err(|_| io::Error::other("it would be over a GLB's limit of 4 GiB"))?;
    out.write_all([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
    for &(kind, ref bytes) in chunks {
        out.write_all([(bytes.len() as u32).to_le_bytes(), *kind].as_flattened())?;
        out.write_all(bytes)?;
    }
    Ok(())
}

/// With its buffer embedded.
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

fn document(model: &Welded) -> io::Result<(Value, Vec<u8>)> {
    let (mut buffer, mut materials) = (Buffer::default(), Materials::default());
    let (mut nodes, mut meshes) = (Vec::new(), Vec::new());
    for (name, triangles) in &model.objects {
        // All of a primitive's vertices have the same attributes.
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for &triangle in triangles {
            let shading = &model.surface.shading[triangle];
            alike
                .entry((
                    shading.material,
                    shading.uvs.is_some(),
                    shading.colors.is_some(),
                ))
                .or_default()
                .push(triangle);
        }
        let mut primitives = Vec::new();
        for triangles in alike.values() {
            let mut primitive = primitive(model, triangles, &mut buffer);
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
    let Buffer {
        bytes,
        views,
        accessors,
    } = buffer;
    let buffers = Vec::from_iter((!bytes.is_empty()).then(|| json!({"byteLength": bytes.len()})));
    let geometry = [
        ("nodes", nodes),
        ("meshes", meshes),
        ("accessors", accessors),
        ("bufferViews", views),
        ("buffers", buffers),
    ];
    // glTF forbids an empty list.
    for (key, list) in materials
        .into_lists()
        .into_iter()
        .chain(geometry)
        .filter(|(_, list)| !list.is_empty())
    {
        root[key] = list.into();
    }
    Ok((root, bytes))
}

struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
    color: Vec3,
    /// The sum of its triangles' tangents by area, and their sign.
    tangent: Vec4,
}

fn primitive(model: &Welded, triangles: &[usize], buffer: &mut Buffer) -> Value {
    let (vertices, indices) = vertices(model, triangles);
    let position = buffer.add_attribute(vertices.iter().map(|vertex| vertex.position.to_array()));
    for (key, pick) in [("min", Vec3::min as fn(_, _) -> _), ("max", Vec3::max)] {
        let corner = vertices
            .iter()
            .map(|vertex| vertex.position)
            .reduce(pick)
            .unwrap_or_default();
        buffer.accessors[position][key] = json!(corner.to_array());
    }
    let (mut attributes, shading) = (
        json!({"POSITION": position}),
        model.surface.shading[triangles[0]],
    );
    if model.normals.is_some() {
        attributes["NORMAL"] = buffer
            .add_attribute(vertices.iter().map(|vertex| vertex.normal.to_array()))
            .into();
    }
    if model.normals.is_some() && shading.uvs.is_some() {
        let tangents = vertices.iter().map(
            |&Vertex {
                 normal, tangent, ..
             }| {
                let along = tangent
                    .truncate()
                    .normalize_or_zero()
                    .reject_from_normalized(normal);
                along
                    .try_normalize()
                    .unwrap_or_else(|| normal.any_orthonormal_vector())
                    .extend(tangent.w)
                    .to_array()
            },
        );
        attributes["TANGENT"] = buffer.add_attribute(tangents).into();
    }
    if shading.uvs.is_some() {
        // glTF's v runs down the image.
        let uvs = vertices
            .iter()
            .map(|vertex| [vertex.uv.x, 1.0 - vertex.uv.y]);
        attributes["TEXCOORD_0"] = buffer.add_attribute(uvs).into();
    }
    if shading.colors.is_some() {
        attributes["COLOR_0"] = buffer
            .add_attribute(vertices.iter().map(|vertex| vertex.color.to_array()))
            .into();
    }
    json!({"attributes": attributes, "indices": buffer.add_indices(&indices)})
}

/// Corners share a vertex where they are at one point and agree in all else.
fn vertices(model: &Welded, triangles: &[usize]) -> (Vec<Vertex>, Vec<u32>) {
    let (mut numbering, mut vertices, mut indices) = (Numbering::default(), Vec::new(), Vec::new());
    for &triangle in triangles {
        let (corners, uvs) = (
            model.surface.triangles[triangle],
            model.surface.uvs(triangle).unwrap_or_default(),
        );
        let normals = model
            .normals
            .as_ref()
            .map_or([Vec3::Y; 3], |normals| normals[triangle]);
        let ((along, sign), colors) = (tangent(corners, uvs), model.colors(triangle));
        let is_mirrored = sign < 0.0 && model.normals.is_some();
        for i in 0..3 {
            let (normal, uv, color) = (normals[i].normalize_or(Vec3::Y), uvs[i], colors[i]);
            let key = (
                model.points[triangle][i],
                bits(normal),
                bits(uv),
                bits(color),
                is_mirrored,
            );
            let (number, is_new) = numbering.number(key);
            if is_new {
                let tangent = if is_mirrored { Vec4::NEG_W } else { Vec4::W };
                vertices.push(Vertex {
                    position: corners[i].as_vec3(),
                    normal,
                    uv,
                    color,
                    tangent,
                });
            }
            vertices[number as usize].tangent +=
                (along * area_vector(corners).length() as f32).extend(0.0);
            indices.push(number);
        }
    }
    (vertices, indices)
}
