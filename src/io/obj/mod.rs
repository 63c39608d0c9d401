//! Wavefront OBJ. It is read here, and not by a crate, for line numbers and for untidy text.

mod mtl;
mod statements;
mod write;
mod write_mtl;

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};

pub(super) use write::stage;

use self::statements::each_statement;
use super::find::Images;
use super::text::{Words, decode_text, opening, parse_number, quoted};
use crate::error::Result;
use crate::surface::{Corner, Surface, to_linear};

pub(super) fn recognises(bytes: &[u8]) -> bool {
    opening(bytes).lines().any(|line| {
        let mut words = line.split_whitespace();
        words.next() == Some("v") && words.take(3).filter_map(parse_number).count() == 3
    })
}

/// Colours run from 0 to 255 if any channel is over this. It leaves room for a scale of 0 to 1 that is overshot.
const MAX_UNIT_COLOR: f32 = 2.0;

struct Vertex {
    position: DVec3,
    color: Option<Vec3>,
}

/// The lists that faces index into.
#[derive(Default)]
struct Lists {
    vertices: Vec<Vertex>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    triangle_count: usize,
}

pub(super) fn read(bytes: &[u8], surface: &mut Surface, images: &mut Images) -> Result<()> {
    let text = join_continued_lines(&decode_text(bytes));
    let mut lists = Lists::default();
    // The lists come first, since a face may use what is defined after it.
    each_statement(&text, |keyword, words| lists.read(keyword, words))?;
    surface.check_room(lists.triangle_count)?;
    lists.decode_colors();

    // Material 0 is for the faces that come before any `usemtl`.
    let mut materials = HashMap::new();
    let mut material = 0;
    let mut libraries = Vec::new();
    // How many positions, UVs and normals have been passed.
    let mut so_far = [0; 3];
    let mut corners = Vec::new();
    each_statement(&text, |keyword, words| {
        match keyword {
            "v" => so_far[0] += 1,
            "vt" => so_far[1] += 1,
            "vn" => so_far[2] += 1,
            "mtllib" => libraries.push(words.rest_of_line()),
            "usemtl" => {
                let next = materials.len() as u32 + 1;
                material = *materials.entry(words.rest_of_line()).or_insert(next);
            }
            "f" | "fo" => {
                corners.clear();
                while let Some(word) = words.next() {
                    corners.push(
                        lists
                            .corner(word, so_far)
                            .map_err(|cause| words.error(cause))?,
                    );
                }
                if corners.len() < 3 && !words.clone().next_line() {
                    return Err(words.error("the file is cut short in the middle of a face"));
                }
                surface.add_polygon(&corners, material);
            }
            _ => {}
        }
        Ok(())
    })?;
    surface
        .materials
        .resize(materials.len() + 1, Default::default());
    for (&name, &number) in &materials {
        surface.materials[number as usize].name = name.to_owned();
    }
    mtl::read_libraries(&libraries, &materials, surface, images);
    Ok(())
}

/// Joins each line that ends in a backslash to the next. The breaks that are taken out go after the joined line, so
/// that later lines keep their numbers.
fn join_continued_lines(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut breaks = 0;
    for line in text.lines() {
        // A backslash in a comment continues nothing.
        let continued = match line.trim_end().strip_suffix('\\') {
            Some(start) if !line.contains('#') => Some(start),
            _ => None,
        };
        joined.push_str(continued.unwrap_or(line));
        joined.push(' ');
        breaks += 1;
        if continued.is_none() {
            joined.extend(std::iter::repeat_n('\n', breaks));
            breaks = 0;
        }
    }
    joined
}

impl Lists {
    fn read(&mut self, keyword: &str, words: &mut Words) -> Result<()> {
        match keyword {
            "v" => {
                let position = words.point()?;
                let color = (words.left_on_line() >= 3)
                    .then(|| words.point())
                    .transpose()?;
                let color = color.map(|color| color.as_vec3());
                self.vertices.push(Vertex { position, color });
            }
            "vt" => {
                let u = words.number("a texture coordinate")?;
                let v = if words.left_on_line() > 0 {
                    words.number("a texture coordinate")?
                } else {
                    0.0
                };
                self.uvs.push(Vec2::new(u as f32, v as f32));
            }
            // Exporters write NaN in many ways for a normal that they could not make.
            "vn" => self
                .normals
                .push(words.point().unwrap_or_default().as_vec3()),
            "f" | "fo" => self.triangle_count += words.left_on_line().saturating_sub(2),
            _ => {}
        }
        Ok(())
    }

    /// Makes the colours linear. In the file they are sRGB, from 0 to 1 or to 255.
    fn decode_colors(&mut self) {
        let mut colors = self.vertices.iter().filter_map(|vertex| vertex.color);
        let is_bytes = colors.any(|color| color.max_element() > MAX_UNIT_COLOR);
        let scale = if is_bytes { 255.0 } else { 1.0 };
        for vertex in &mut self.vertices {
            vertex.color = vertex.color.map(|color| (color / scale).map(to_linear));
        }
    }

    /// Looks up a corner written as `position/uv/normal`. A negative index counts back from those read so far.
    fn corner(&self, word: &str, so_far: [i64; 3]) -> Result<Corner, String> {
        let mut places = [None; 3];
        for ((place, part), so_far) in places.iter_mut().zip(word.split('/')).zip(so_far) {
            if part.is_empty() {
                continue;
            }
            let index: i64 = part
                .parse()
                .map_err(|_| format!("expected a face's indices, found {}", quoted(word)))?;
            *place = usize::try_from(if index < 0 { so_far + index } else { index - 1 }).ok();
        }
        let refuse = || {
            format!(
                "index {} is out of range: there are {} vertices",
                quoted(word),
                self.vertices.len()
            )
        };
        let &Vertex { position, color } = places[0]
            .and_then(|place| self.vertices.get(place))
            .ok_or_else(refuse)?;
        let uv = places[1].and_then(|place| self.uvs.get(place).copied());
        Ok(Corner {
            position,
            color,
            uv,
            normal: places[2].and_then(|place| self.normals.get(place).copied()),
        })
    }
}
