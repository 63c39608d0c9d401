//! Writing glTF 2 as one file: a node for each object, and in its mesh a primitive for each material.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::write_buffer::{Buffer, push, set_list};
use super::write_materials::Materials;
use crate::io::files::extension;
use crate::io::welded::{NamedObject, Numbering, Welded, bits};
use crate::surface::CornerFrames;

/// A GLB starts with its signature, version and length.
const GLB_HEADER_BYTES: usize = 12;
/// A chunk starts with its length and type.
const CHUNK_HEADER_BYTES: usize = 8;

/// A whole document.
pub(in crate::io) struct Contents {
    pub(super) root: Value,
    /// The bytes of its one buffer.
    binary: Vec<u8>,
}

impl Contents {
    pub fn of(model: &Welded) -> io::Result<Self> {
        let mut writer = Writer::new(model);
        for NamedObject { name, triangles } in &model.objects {
            let mesh = writer.add_mesh(name, triangles, |_, _, _| {})?;
            writer.nodes.push(json!({"name": name, "mesh": mesh}));
        }
        Ok(writer.finish(Vec::from_iter(0..model.objects.len())))
    }

    /// As a GLB if the path's extension says so, and else as JSON with its buffer embedded.
    pub fn write_as(self, path: &Path, out: &mut dyn Write) -> io::Result<()> {
        if extension(path) == "glb" {
            write_glb(self, out)
        } else {
            write_gltf(self, out)
        }
    }
}

fn write_glb(Contents { root, binary }: Contents, out: &mut dyn Write) -> io::Result<()> {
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

fn write_gltf(Contents { mut root, binary }: Contents, out: &mut dyn Write) -> io::Result<()> {
    if !binary.is_empty() {
        root["buffers"][0]["uri"] = format!(
            "data:application/octet-stream;base64,{}",
            STANDARD.encode(binary)
        )
        .into();
    }
    writeln!(out, "{root:#}")
}

/// A document that is being put together.
pub(super) struct Writer<'a> {
    model: &'a Welded<'a>,
    /// One for each triangle of the model, or none if no tangents are written.
    frames: Vec<CornerFrames>,
    materials: Materials,
    pub buffer: Buffer,
    pub nodes: Vec<Value>,
    pub meshes: Vec<Value>,
}

/// What a primitive was made from.
pub(super) struct PrimitiveSource<'a> {
    pub triangles: &'a [usize],
    /// One for each of its vertices.
    pub corners: Vec<CornerId>,
}

/// A corner of one of the model's triangles.
#[derive(Clone, Copy)]
pub(super) struct CornerId {
    pub triangle: usize,
    pub corner: usize,
}

impl<'a> Writer<'a> {
    pub fn new(model: &'a Welded<'a>) -> Self {
        let frames = match &model.normals {
            Some(normals) if model.surface.has_uvs() => model.surface.frames(normals),
            _ => Vec::new(),
        };
        Self {
            model,
            frames,
            materials: Materials::default(),
            buffer: Buffer::default(),
            nodes: Vec::new(),
            meshes: Vec::new(),
        }
    }

    /// Adds a mesh, and gives its index. `extend` may add to the JSON of each of its primitives.
    pub fn add_mesh(
        &mut self,
        name: &str,
        triangles: &[usize],
        mut extend: impl FnMut(&mut Value, &PrimitiveSource, &mut Buffer),
    ) -> io::Result<usize> {
        let Self { model, buffer, .. } = self;
        let mut primitives = Vec::new();
        for triangles in group_into_primitives(model, triangles).values() {
            let has_normal_map = model.surface.material(triangles[0]).normal.is_some();
            let frames = if buffer.is_compact && !has_normal_map {
                &[]
            } else {
                &self.frames[..]
            };
            let (vertices, indices) = vertices(model, frames, triangles);
            let mut primitive = primitive(model, &vertices, &indices, !frames.is_empty(), buffer);
            if let Some(material) =
                self.materials
                    .of_triangle(model.surface, triangles[0], buffer)?
            {
                primitive["material"] = material.into();
            }
            let corners = vertices.iter().map(|vertex| vertex.source).collect();
            extend(
                &mut primitive,
                &PrimitiveSource { triangles, corners },
                buffer,
            );
            primitives.push(primitive);
        }
        Ok(push(
            &mut self.meshes,
            json!({"name": name, "primitives": primitives}),
        ))
    }

    /// `tops` are the nodes that have no parent.
    pub fn finish(self, tops: Vec<usize>) -> Contents {
        let mut scene = json!({});
        set_list(
            &mut scene,
            "nodes",
            tops.into_iter().map(Value::from).collect(),
        );
        let mut root = json!({"asset": {"version": "2.0", "generator": "tetskin"}, "scene": 0, "scenes": [scene]});
        self.materials.add_to(&mut root);
        set_list(&mut root, "nodes", self.nodes);
        set_list(&mut root, "meshes", self.meshes);
        set_list(&mut root, "accessors", self.buffer.accessors);
        set_list(&mut root, "bufferViews", self.buffer.views);
        let binary = self.buffer.bytes;
        if !binary.is_empty() {
            root["buffers"] = json!([{"byteLength": binary.len()}]);
        }
        Contents { root, binary }
    }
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
    /// The first corner that has it.
    source: CornerId,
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
    vertices: &[Vertex],
    indices: &[u32],
    has_tangents: bool,
    buffer: &mut Buffer,
) -> Value {
    let positions: Vec<_> = vertices.iter().map(|vertex| vertex.position).collect();
    let mut attributes = json!({"POSITION": buffer.add_positions(&positions)});
    let shading = model.surface.shading[vertices[0].source.triangle];
    if model.normals.is_some() {
        attributes["NORMAL"] = buffer
            .add_attribute(vertices.iter().map(|vertex| vertex.normal.to_array()))
            .into();
    }
    if has_tangents && shading.uvs.is_some() {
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
    json!({"attributes": attributes, "indices": buffer.add_indices(indices)})
}

/// The distinct vertices of some triangles, and each corner's index among them.
fn vertices(
    model: &Welded,
    frames: &[CornerFrames],
    triangles: &[usize],
) -> (Vec<Vertex>, Vec<u32>) {
    let mut numbering = Numbering::default();
    let mut vertices = Vec::new();
    let mut indices = Vec::new();
    let last_uv_set = model.surface.material(triangles[0]).last_uv_set();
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
                    source: CornerId {
                        triangle,
                        corner: i,
                    },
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
