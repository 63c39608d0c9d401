//! Wavefront OBJ and MTL, of the skins as they are drawn.

use std::collections::HashMap;
use std::hash::Hash;
use std::io::{self, Write};
use std::path::Path;

use crate::io::write_whole;
use crate::skin::{Skin, Vertex};
use crate::surface::to_srgb;
use crate::{Body, Result};

pub(super) fn write(bodies: &[(&Body, &Skin)], path: &Path) -> Result<()> {
    // OBJ has no quoting, so the names of the files beside it must be single plain words.
    let plain = |c: char| c.is_alphanumeric() || "_.".contains(c);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace(|c| !plain(c) && c != '-', "_");
    let stem = stem.trim_start_matches('-');
    for (number, (_, skin)) in bodies.iter().enumerate() {
        if let Some(albedo) = &skin.look.albedo {
            albedo.save_png(path.with_file_name(format!("{stem}_skin{number}.png")))?;
        }
    }
    write_whole(&path.with_file_name(format!("{stem}.mtl")), |out| write_materials(bodies, stem, out))?;
    write_whole(path, |out| {
        writeln!(out, "mtllib {stem}.mtl")?;
        let mut lists = Lists::default();
        bodies.iter().enumerate().try_for_each(|(number, (body, skin))| lists.write_body(number, body, skin, out))
    })
}

fn write_materials(bodies: &[(&Body, &Skin)], stem: &str, out: &mut dyn Write) -> io::Result<()> {
    for (number, (_, skin)) in bodies.iter().enumerate() {
        writeln!(out, "newmtl skin{number}\nKd 1 1 1")?;
        if skin.look.albedo.is_some() {
            writeln!(out, "map_Kd {stem}_skin{number}.png")?;
        }
    }
    if let Some((_, skin)) = bodies.iter().find(|(_, skin)| !skin.exposed().is_empty()) {
        let [r, g, b] = skin.look.interior.layers.last().map_or([0.8; 3], |layer| layer.color);
        writeln!(out, "newmtl interior\nKd {r} {g} {b}")?;
    }
    Ok(())
}

/// The number of each position, UV and normal written so far. Sharing them keeps the surface closed.
#[derive(Default)]
struct Lists {
    positions: HashMap<(usize, usize, [u32; 3]), usize>,
    uvs: HashMap<[u32; 2], usize>,
    normals: HashMap<[u32; 3], usize>,
}

impl Lists {
    fn write_body(&mut self, number: usize, body: &Body, skin: &Skin, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "o body{number}")?;
        let colored = skin.vertices()[..skin.exposed().start].iter().any(|vertex| vertex.color != [1.0; 4]);
        let particles = skin.faces().iter().flat_map(|&face| body.mesh().face_corners(face));
        let mut corners = Vec::new();
        for (particle, &Vertex { uv, normal, color: [r, g, b, _], .. }) in particles.zip(skin.vertices()) {
            let ([x, y, z], color) =
                (body.positions()[particle].to_array(), if colored { [r, g, b] } else { [1.0; 3] });
            let position = number_of(&mut self.positions, (number, particle.index(), color.map(f32::to_bits)), || {
                let [r, g, b] = color.map(to_srgb);
                if colored { writeln!(out, "v {x} {y} {z} {r} {g} {b}") } else { writeln!(out, "v {x} {y} {z}") }
            })?;
            let ([u, v], [x, y, z]) = (uv, normal);
            let uv = number_of(&mut self.uvs, uv.map(f32::to_bits), || writeln!(out, "vt {u} {v}"))?;
            let normal = number_of(&mut self.normals, normal.map(f32::to_bits), || writeln!(out, "vn {x} {y} {z}"))?;
            corners.push(format!("{position}/{uv}/{normal}"));
        }
        let (old, exposed) = corners.split_at(skin.exposed().start);
        for (material, corners) in [(format!("skin{number}"), old), ("interior".to_owned(), exposed)] {
            if !corners.is_empty() {
                writeln!(out, "usemtl {material}")?;
                corners.chunks_exact(3).try_for_each(|face| writeln!(out, "f {}", face.join(" ")))?;
            }
        }
        Ok(())
    }
}

fn number_of<K: Hash + Eq>(
    list: &mut HashMap<K, usize>,
    key: K,
    write: impl FnOnce() -> io::Result<()>,
) -> io::Result<usize> {
    let next = list.len() + 1;
    let number = *list.entry(key).or_insert(next);
    if number == next {
        write()?;
    }
    Ok(number)
}
