//! Writing an OBJ. Positions are shared between faces, which keeps the surface closed.

use std::io::{self, Write};
use std::path::Path;

use super::write_mtl::Library;
use crate::error::Result;
use crate::io::welded::{NamedObject, Numbering, Welded, bits};
use crate::io::whole_file::FileTransaction;
use crate::surface::to_srgb;

pub(in crate::io) fn stage(
    model: &Welded,
    path: &Path,
    transaction: &mut FileTransaction,
) -> Result<()> {
    // This comes first, since a companion's refusal would name a file that the user did not.
    transaction.check(path)?;
    let library = Library::stage(model.surface, path, transaction)?;
    transaction.add(path, |out| write(model, library.as_ref(), out))
}

fn write(model: &Welded, library: Option<&Library>, out: &mut dyn Write) -> io::Result<()> {
    if let Some(library) = library {
        writeln!(out, "mtllib {}", library.file)?;
    }
    let mut lists = Lists::default();
    for NamedObject { name, triangles } in &model.objects {
        writeln!(out, "o {name}")?;
        let colored = model.has_colors(triangles);
        // An object's faces are held back until all that they refer to has been written.
        let mut faces = Vec::new();
        let mut current_material = None;
        for &triangle in triangles {
            let material = model.surface.shading[triangle].material;
            if let Some(library) = library
                && current_material != Some(material)
            {
                writeln!(faces, "usemtl {}", library.names[&material])?;
                current_material = Some(material);
            }
            lists.write_triangle(model, triangle, colored, &mut faces, out)?;
        }
        out.write_all(&faces)?;
    }
    Ok(())
}

/// The positions, UVs and normals written so far.
#[derive(Default)]
struct Lists {
    positions: Numbering<PositionKey>,
    uvs: Numbering<[u32; 2]>,
    normals: Numbering<[u32; 3]>,
}

/// A colour is written on its position's line, so corners share a line only if they agree in both.
#[derive(PartialEq, Eq, Hash)]
struct PositionKey {
    point: u32,
    color: [u32; 3],
}

impl Lists {
    /// Writes whatever is new in a triangle to `out`, and adds its line to `faces`. OBJ counts from 1.
    fn write_triangle(
        &mut self,
        model: &Welded,
        triangle: usize,
        colored: bool,
        faces: &mut Vec<u8>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let uvs = model.surface.uvs(triangle);
        let colors = model.colors(triangle);
        faces.push(b'f');
        for (i, position) in model.surface.triangles[triangle].into_iter().enumerate() {
            let key = PositionKey {
                point: model.points[triangle][i],
                color: bits(colors[i]),
            };
            let (number, is_new) = self.positions.number(key);
            if is_new {
                let [x, y, z] = position.to_array();
                if colored {
                    let [r, g, b] = colors[i].to_array().map(to_srgb);
                    writeln!(out, "v {x} {y} {z} {r} {g} {b}")?;
                } else {
                    writeln!(out, "v {x} {y} {z}")?;
                }
            }
            write!(faces, " {}", number + 1)?;

            if let Some(uvs) = uvs {
                let [u, v] = uvs[i].to_array();
                let (number, is_new) = self.uvs.number(bits([u, v]));
                if is_new {
                    writeln!(out, "vt {u} {v}")?;
                }
                write!(faces, "/{}", number + 1)?;
            }

            if let Some(normals) = &model.normals {
                let [x, y, z] = normals[triangle][i].to_array();
                let (number, is_new) = self.normals.number(bits([x, y, z]));
                if is_new {
                    writeln!(out, "vn {x} {y} {z}")?;
                }
                let separator = if uvs.is_some() { "/" } else { "//" };
                write!(faces, "{separator}{}", number + 1)?;
            }
        }
        faces.push(b'\n');
        Ok(())
    }
}
