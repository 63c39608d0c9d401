//! Writing a binary PLY, with UVs on the faces and textures named as MeshLab has them, so that seams split no vertex.

use std::io::{self, Write};
use std::path::Path;

use glam::Vec3;

use crate::Result;
use crate::io::FileTransaction;
use crate::io::companions::Companions;
use crate::io::welded::{Numbering, Welded, bits};
use crate::surface::{Encoding, Texture};

const COLOR: &str = "property uchar red\nproperty uchar green\nproperty uchar blue\n";

pub(in crate::io) fn stage(
    model: &Welded,
    path: &Path,
    transaction: &mut FileTransaction,
) -> Result<()> {
    transaction.check(path)?;
    let (surface, mut companions, mut textures) = (model.surface, Companions::of(path), Vec::new());
    if surface.has_uvs() && !surface.textures().is_empty() {
        // Every face must have a texture if any has.
        for number in surface.used_material_numbers() {
            let material = &surface.materials[number as usize];
            let plain = || Texture::paint(1, 1, |_| material.color.unwrap_or(Vec3::ONE));
            let image = material.tinted_albedo().unwrap_or_else(plain);
            textures.push((
                number,
                companions.image(
                    &image,
                    &format!("texture{}", textures.len()),
                    "",
                    transaction,
                )?,
            ));
        }
    }
    transaction.add(path, |out| write(model, &textures, out))
}

/// Takes each material's number, in order, with its texture's file.
fn write(model: &Welded, textures: &[(u32, String)], out: &mut dyn Write) -> io::Result<()> {
    let surface = model.surface;
    let triangles: Vec<_> = (0..surface.triangles.len()).collect();
    let (has_uvs, is_colored) = (surface.has_uvs(), model.has_colors(&triangles));
    let is_tinted = textures.is_empty() && surface.has_color();
    let tint = |triangle: usize| {
        if is_tinted {
            surface.tint(triangle)
        } else {
            Vec3::ONE
        }
    };
    let bytes = |color: Vec3| Encoding::Srgb.encode(color.into()).into_iter().take(3);

    let (mut numbering, mut count, mut vertices, mut faces) =
        (Numbering::default(), 0, Vec::new(), Vec::new());
    for triangle in triangles {
        faces.push(3);
        for (i, color) in model.colors(triangle).into_iter().enumerate() {
            let color = is_colored.then(|| color * tint(triangle));
            let (number, is_new) = numbering.number((model.points[triangle][i], color.map(bits)));
            faces.extend(number.to_le_bytes());
            if is_new {
                count += 1;
                vertices.extend(
                    surface.triangles[triangle][i]
                        .to_array()
                        .into_iter()
                        .flat_map(f64::to_le_bytes),
                );
                vertices.extend(color.into_iter().flat_map(bytes));
            }
        }
        if has_uvs {
            let uvs = surface.uvs(triangle).unwrap_or_default();
            faces.push(6);
            faces.extend(
                uvs.into_iter()
                    .flat_map(|uv| uv.to_array())
                    .flat_map(f32::to_le_bytes),
            );
        }
        if textures.len() > 1 {
            let place = textures
                .partition_point(|&(number, _)| number < surface.shading[triangle].material);
            faces.extend((place as u32).to_le_bytes());
        }
        if is_tinted && !is_colored {
            faces.extend(bytes(tint(triangle)));
        }
    }

    let only_if = |holds: bool, lines: &'static str| if holds { lines } else { "" };
    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    textures
        .iter()
        .try_for_each(|(_, file)| writeln!(out, "comment TextureFile {file}"))?;
    writeln!(
        out,
        "element vertex {count}\nproperty double x\nproperty double y\nproperty double z"
    )?;
    writeln!(
        out,
        "{}element face {}",
        only_if(is_colored, COLOR),
        surface.triangles.len()
    )?;
    writeln!(out, "property list uchar int vertex_indices")?;
    write!(
        out,
        "{}",
        only_if(has_uvs, "property list uchar float texcoord\n")
    )?;
    write!(
        out,
        "{}",
        only_if(textures.len() > 1, "property int texnumber\n")
    )?;
    writeln!(
        out,
        "{}end_header",
        only_if(is_tinted && !is_colored, COLOR)
    )?;
    out.write_all(&vertices)?;
    out.write_all(&faces)
}
