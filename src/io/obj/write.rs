//! Writing an OBJ. Positions are shared between faces, which keeps the surface closed.

use std::fmt::Write as _;
use std::hash::Hash;
use std::io::{self, Write};
use std::path::Path;

use super::write_mtl::Library;
use crate::Result;
use crate::io::FileTransaction;
use crate::io::welded::{Numbering, Welded, bits};
use crate::surface::to_srgb;

pub(in crate::io) fn stage(
    model: &Welded,
    path: &Path,
    transaction: &mut FileTransaction,
) -> Result<()> {
    // Before the companions, whose refusal would name a file that the user did not.
    transaction.check(path)?;
    let library = Library::stage(model.surface, path, transaction)?;
    transaction.add(path, |out| {
        library
            .iter()
            .try_for_each(|library| writeln!(out, "mtllib {}", library.file))?;
        let mut lists = Lists::default();
        for (name, triangles) in &model.objects {
            writeln!(out, "o {name}")?;
            let (colored, mut faces, mut current) =
                (model.has_colors(triangles), String::new(), None);
            for &triangle in triangles {
                let material = model.surface.shading[triangle].material;
                if let Some(library) = library
                    .as_ref()
                    .filter(|_| current.replace(material) != Some(material))
                {
                    _ = writeln!(faces, "usemtl {}", library.names[&material]);
                }
                lists.write_corners(model, triangle, colored, &mut faces, out)?;
            }
            out.write_all(faces.as_bytes())?;
        }
        Ok(())
    })
}

/// The positions, UVs and normals written so far.
#[derive(Default)]
struct Lists {
    positions: Numbering<(u32, [u32; 3])>,
    uvs: Numbering<[u32; 2]>,
    normals: Numbering<[u32; 3]>,
}

impl Lists {
    /// Writes what is new in a triangle, and adds its line to `faces`.
    fn write_corners(
        &mut self,
        model: &Welded,
        triangle: usize,
        colored: bool,
        faces: &mut String,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (uvs, colors) = (model.surface.uvs(triangle), model.colors(triangle));
        faces.push('f');
        for (i, at) in model.surface.triangles[triangle].into_iter().enumerate() {
            let position = number_of(
                &mut self.positions,
                (model.points[triangle][i], bits(colors[i])),
                || {
                    let ([x, y, z], [r, g, b]) = (at.to_array(), colors[i].to_array().map(to_srgb));
                    if colored {
                        writeln!(out, "v {x} {y} {z} {r} {g} {b}")
                    } else {
                        writeln!(out, "v {x} {y} {z}")
                    }
                },
            )?;
            _ = write!(faces, " {position}");
            if let Some([u, v]) = uvs.map(|uvs| uvs[i].to_array()) {
                _ = write!(
                    faces,
                    "/{}",
                    number_of(&mut self.uvs, bits([u, v]), || writeln!(out, "vt {u} {v}"))?
                );
            }
            if let Some([x, y, z]) = model
                .normals
                .as_ref()
                .map(|normals| normals[triangle][i].to_array())
            {
                let normal = number_of(&mut self.normals, bits([x, y, z]), || {
                    writeln!(out, "vn {x} {y} {z}")
                })?;
                _ = write!(faces, "{}{normal}", if uvs.is_some() { "/" } else { "//" });
            }
        }
        faces.push('\n');
        Ok(())
    }
}

fn number_of<K: Hash + Eq>(
    list: &mut Numbering<K>,
    key: K,
    write: impl FnOnce() -> io::Result<()>,
) -> io::Result<u32> {
    let (number, is_new) = list.number(key);
    if is_new {
        write()?;
    }
    Ok(number + 1)
}
