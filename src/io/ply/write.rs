//! Writing a binary PLY. UVs go on the faces, so that seams split no vertex, and textures are named as MeshLab names them.

use std::io::{self, Write};
use std::path::Path;

use glam::Vec3;

use crate::error::Result;
use crate::io::companions::Companions;
use crate::io::welded::{Numbering, Welded, bits};
use crate::io::whole_file::FileTransaction;
use crate::surface::{Encoding, Texture};

const COLOR_PROPERTIES: &str = "property uchar red\nproperty uchar green\nproperty uchar blue";

/// The image that stands for a material.
struct TextureFile {
    material: u32,
    name: String,
}

/// Which optional properties a file has. The header and the records must agree on them.
struct Layout {
    vertex_colors: bool,
    /// Whether the materials' colours are written: multiplied into the vertices' colours, or else on the faces.
    tints: bool,
    uvs: bool,
    texture_numbers: bool,
}

impl Layout {
    fn has_face_colors(&self) -> bool {
        self.tints && !self.vertex_colors
    }
}

/// The encoded records, which are made before the header because it needs the number of vertices.
#[derive(Default)]
struct Records {
    vertex_count: usize,
    vertices: Vec<u8>,
    faces: Vec<u8>,
}

pub(in crate::io) fn stage(
    model: &Welded,
    path: &Path,
    transaction: &mut FileTransaction,
) -> Result<()> {
    // This comes first, since a texture's refusal would name a file that the user did not.
    transaction.check(path)?;
    let surface = model.surface;
    let mut companions = Companions::of(path, transaction);
    let mut textures = Vec::new();
    if surface.has_uvs() && !surface.textures().is_empty() {
        // Every face must have a texture if any has, so a plain material gets one of a single pixel.
        for number in surface.used_material_numbers() {
            let material = &surface.materials[number as usize];
            let plain = || Texture::paint(1, 1, |_| material.color.unwrap_or(Vec3::ONE));
            let image = material.tinted_albedo().unwrap_or_else(plain);
            let label = format!("texture{}", textures.len());
            let name = companions.image(&image, &label, "", transaction)?;
            textures.push(TextureFile {
                material: number,
                name,
            });
        }
    }
    transaction.add(path, |out| write(model, &textures, out))
}

fn write(model: &Welded, textures: &[TextureFile], out: &mut dyn Write) -> io::Result<()> {
    debug_assert!(textures.is_sorted_by_key(|texture| texture.material));
    let surface = model.surface;
    let triangles: Vec<_> = (0..surface.triangles.len()).collect();
    let layout = Layout {
        vertex_colors: model.has_colors(&triangles),
        tints: textures.is_empty() && surface.has_color(),
        uvs: surface.has_uvs(),
        texture_numbers: textures.len() > 1,
    };
    let records = encode_records(model, textures, &layout);

    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    for texture in textures {
        writeln!(out, "comment TextureFile {}", texture.name)?;
    }
    writeln!(out, "element vertex {}", records.vertex_count)?;
    writeln!(
        out,
        "property double x\nproperty double y\nproperty double z"
    )?;
    if layout.vertex_colors {
        writeln!(out, "{COLOR_PROPERTIES}")?;
    }
    writeln!(out, "element face {}", surface.triangles.len())?;
    writeln!(out, "property list uchar int vertex_indices")?;
    if layout.uvs {
        writeln!(out, "property list uchar float texcoord")?;
    }
    if layout.texture_numbers {
        writeln!(out, "property int texnumber")?;
    }
    if layout.has_face_colors() {
        writeln!(out, "{COLOR_PROPERTIES}")?;
    }
    writeln!(out, "end_header")?;
    out.write_all(&records.vertices)?;
    out.write_all(&records.faces)
}

fn encode_records(model: &Welded, textures: &[TextureFile], layout: &Layout) -> Records {
    let surface = model.surface;
    let mut numbering = Numbering::default();
    let mut records = Records::default();
    for (triangle, positions) in surface.triangles.iter().enumerate() {
        let tint = if layout.tints {
            surface.tint(triangle)
        } else {
            Vec3::ONE
        };
        // A list starts with its length. Corners share a vertex where they agree in point and colour.
        records.faces.push(3);
        for (i, color) in model.colors(triangle).into_iter().enumerate() {
            let color = layout.vertex_colors.then(|| color * tint);
            let (number, is_new) = numbering.number((model.points[triangle][i], color.map(bits)));
            records.faces.extend(number.to_le_bytes());
            if is_new {
                records.vertex_count += 1;
                records.vertices.extend(
                    positions[i]
                        .to_array()
                        .into_iter()
                        .flat_map(f64::to_le_bytes),
                );
                if let Some(color) = color {
                    records.vertices.extend(srgb_bytes(color));
                }
            }
        }
        if layout.uvs {
            // The list's length: a u and a v for each corner.
            records.faces.push(6);
            for uv in surface.uvs(triangle).unwrap_or_default() {
                records.faces.extend(uv.x.to_le_bytes());
                records.faces.extend(uv.y.to_le_bytes());
            }
        }
        if layout.texture_numbers {
            let material = surface.shading[triangle].material;
            let number = textures.partition_point(|texture| texture.material < material);
            records.faces.extend((number as u32).to_le_bytes());
        }
        if layout.has_face_colors() {
            records.faces.extend(srgb_bytes(tint));
        }
    }
    records
}

fn srgb_bytes(color: Vec3) -> [u8; 3] {
    let [r, g, b, _] = Encoding::Srgb.encode(color.into());
    [r, g, b]
}
