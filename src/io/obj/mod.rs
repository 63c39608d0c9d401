//! Wavefront OBJ. It is read here, and not by a crate, for line numbers and for untidy text.

mod mtl;
mod write;
mod write_mtl;

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};

pub(super) use write::stage;

use super::find::Images;
use super::text::{Words, decode_text, opening, parse_number, quoted};
use crate::surface::{Corner, to_linear};
use crate::{Result, Surface};

pub(super) fn recognises(bytes: &[u8]) -> bool {
    opening(bytes).lines().any(|line| {
        let mut words = line.split_whitespace();
        words.next() == Some("v") && words.take(3).filter_map(parse_number).count() == 3
    })
}

#[derive(Default)]
struct Lists {
    positions: Vec<(DVec3, Option<Vec3>)>,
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

    let (mut materials, mut libraries) = (HashMap::new(), Vec::new());
    let (mut material, mut so_far, mut corners) = (0, [0; 3], Vec::new());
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
    materials
        .iter()
        .for_each(|(&name, &number)| surface.materials[number as usize].name = name.to_owned());
    mtl::read_libraries(&libraries, &materials, surface, images);
    Ok(())
}

/// The breaks that it takes out go after the line, so that later lines keep their numbers.
fn join_continued_lines(text: &str) -> String {
    let (mut joined, mut breaks) = (String::with_capacity(text.len()), 0);
    for line in text.lines() {
        let start = line
            .trim_end()
            .strip_suffix('\\')
            .filter(|_| !line.contains('#'));
        joined.push_str(start.unwrap_or(line));
        joined.push(' ');
        breaks += 1;
        if start.is_none() {
            joined.extend(std::iter::repeat_n('\n', std::mem::take(&mut breaks)));
        }
    }
    joined
}

/// Visits each line's keyword, in lower case.
fn each_statement<'a>(
    text: &'a str,
    mut visit: impl FnMut(&str, &mut Words<'a>) -> Result<()>,
) -> Result<()> {
    let (mut words, mut keyword) = (Words::by_line(text), String::new());
    while words.next_line() {
        keyword.replace_range(.., words.next().unwrap_or_default());
        keyword.make_ascii_lowercase();
        visit(&keyword, &mut words)?;
    }
    Ok(())
}

impl Lists {
    fn read(&mut self, keyword: &str, words: &mut Words) -> Result<()> {
        match keyword {
            "v" => {
                let position = words.point()?;
                let color = (words.left_on_line() >= 3)
                    .then(|| words.point())
                    .transpose()?;
                self.positions
                    .push((position, color.map(|color| color.as_vec3())));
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

    /// They are sRGB, from 0 to 1 or to 255.
    fn decode_colors(&mut self) {
        let is_bytes = self
            .positions
            .iter()
            .filter_map(|vertex| vertex.1)
            .any(|color| color.max_element() > 2.0);
        for color in self
            .positions
            .iter_mut()
            .filter_map(|vertex| vertex.1.as_mut())
        {
            *color = (*color / if is_bytes { 255.0 } else { 1.0 }).map(to_linear);
        }
    }

    /// A negative index counts back from those read so far.
    fn corner(&self, word: &str, so_far: [i64; 3]) -> Result<Corner, String> {
        let mut places = [None; 3];
        for ((place, part), so_far) in places
            .iter_mut()
            .zip(word.split('/'))
            .zip(so_far)
            .filter(|((_, part), _)| !part.is_empty())
        {
            let index: i64 = part
                .parse()
                .map_err(|_| format!("expected a face's indices, found {}", quoted(word)))?;
            *place = usize::try_from(if index < 0 { so_far + index } else { index - 1 }).ok();
        }
        let refuse = || {
            format!(
                "index {} is out of range: there are {} vertices",
                quoted(word),
                self.positions.len()
            )
        };
        let &(position, color) = places[0]
            .and_then(|place| self.positions.get(place))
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
