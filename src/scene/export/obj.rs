//! Wavefront OBJ and MTL, of the skins as they are drawn.

use std::collections::HashMap;
use std::hash::Hash;
use std::io::{self, Write};
use std::path::Path;

use crate::io::Drafts;
use crate::skin::{Skin, Vertex};
use crate::surface::to_srgb;
use crate::uv::UvMap;
use crate::{Body, Result, Texture};

pub(super) fn draft(bodies: &[(&Body, &Skin)], path: &Path, drafts: &mut Drafts) -> Result<()> {
    // OBJ has no quoting, so the names of the files beside it must be single plain words.
    let plain = |c: char| c.is_alphanumeric() || "_.".contains(c);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace(|c| !plain(c) && c != '-', "_");
    let stem = stem.trim_start_matches('-');
    drafts.add(path, |out| {
        writeln!(out, "mtllib {stem}.mtl")?;
        let mut lists = Lists::default();
        bodies.iter().enumerate().try_for_each(|(number, (body, skin))| lists.write_body(number, body, skin, out))
    })?;
    for (number, (_, skin)) in bodies.iter().enumerate() {
        for (_, name, image) in images(number, skin, stem) {
            drafts.add(&path.with_file_name(name), |out| image.write_png(out))?;
        }
    }
    drafts.add(&path.with_file_name(format!("{stem}.mtl")), |out| write_materials(bodies, stem, out))?;
    let map = UvMap::of(bodies.iter().map(|(body, skin)| (body.mesh(), body.positions(), skin.faces())));
    drafts.add(&path.with_extension("uvmap"), |out| map.write(out))
}

/// Each with its keyword and its file's name.
fn images<'a>(number: usize, skin: &'a Skin, stem: &str) -> impl Iterator<Item = (&'static str, String, &'a Texture)> {
    let maps = [("map_Kd", "", skin.look.albedo.as_ref()), ("norm", "_normal", skin.look.normal_map_in_use())];
    maps.into_iter()
        .filter_map(move |(key, suffix, image)| Some((key, format!("{stem}_skin{number}{suffix}.png"), image?)))
}

fn write_materials(bodies: &[(&Body, &Skin)], stem: &str, out: &mut dyn Write) -> io::Result<()> {
    for (number, (_, skin)) in bodies.iter().enumerate() {
        writeln!(out, "newmtl skin{number}\nKd 1 1 1")?;
        images(number, skin, stem).try_for_each(|(key, name, _)| writeln!(out, "{key} {name}"))?;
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
        let mut corners = Vec::new();
        for ((point, at), &Vertex { uv, normal, color: [r, g, b, _], .. }) in skin.points(body).zip(skin.vertices()) {
            let ([x, y, z], color) = (at.to_array(), if colored { [r, g, b] } else { [1.0; 3] });
            let position = number_of(&mut self.positions, (number, point, color.map(f32::to_bits)), || {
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
