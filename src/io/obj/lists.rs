//! The lists of an OBJ that its faces index into.

use std::cell::Cell;

use glam::{DVec3, Vec2, Vec3};

use super::statements::each_statement;
use crate::error::Result;
use crate::io::text::{Words, quoted};
use crate::surface::{Corner, full_color_scale, to_linear};

pub(super) struct Vertex {
    position: DVec3,
    /// Linear RGB.
    pub color: Option<Vec3>,
}

#[derive(Default)]
pub(super) struct Lists {
    pub vertices: Vec<Vertex>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    pub triangle_count: usize,
    /// Whether a corner has named a UV beyond the end of the list.
    pub has_stray_uvs: Cell<bool>,
}

/// How much of each list comes before a face. A negative index counts back from there.
#[derive(Clone, Copy, Default)]
pub(super) struct Passed {
    pub vertices: i64,
    pub uvs: i64,
    pub normals: i64,
}

impl Lists {
    pub fn read(text: &str) -> Result<Self> {
        let mut lists = Self::default();
        each_statement(text, |keyword, words| lists.read_statement(keyword, words))?;
        lists.decode_colors();
        Ok(lists)
    }

    fn read_statement(&mut self, keyword: &str, words: &mut Words) -> Result<()> {
        match keyword {
            "v" => {
                let position = words.point()?;
                // A fourth number alone is a weight, which only free-form surfaces use.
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

    /// Makes the colours linear. In the file they are sRGB.
    fn decode_colors(&mut self) {
        let colors = self.vertices.iter().filter_map(|vertex| vertex.color);
        let scale = full_color_scale(colors.map(Vec3::max_element));
        for vertex in &mut self.vertices {
            vertex.color = vertex.color.map(|color| (color / scale).map(to_linear));
        }
    }

    /// Looks up a corner written as `position/uv/normal`.
    pub fn corner(&self, word: &str, passed: Passed) -> Result<Corner, String> {
        let mut parts = word.split('/');
        let mut next_place = |passed: i64| -> Result<Option<usize>, String> {
            let Some(part) = parts.next().filter(|part| !part.is_empty()) else {
                return Ok(None);
            };
            let index: i64 = part
                .parse()
                .map_err(|_| format!("expected a face's indices, found {}", quoted(word)))?;
            Ok(usize::try_from(if index < 0 { passed + index } else { index - 1 }).ok())
        };
        let vertex = next_place(passed.vertices)?;
        let uv = next_place(passed.uvs)?;
        let normal = next_place(passed.normals)?;

        let Some(&Vertex { position, color }) = vertex.and_then(|place| self.vertices.get(place))
        else {
            return Err(format!(
                "index {} is out of range: there are {} vertices",
                quoted(word),
                self.vertices.len()
            ));
        };
        // Some exporters write all three indices whatever they have, so an empty list is no fault.
        if !self.uvs.is_empty() && uv.is_some_and(|place| place >= self.uvs.len()) {
            self.has_stray_uvs.set(true);
        }
        Ok(Corner {
            uv: uv.and_then(|place| self.uvs.get(place).copied()),
            normal: normal.and_then(|place| self.normals.get(place).copied()),
            color,
            ..Corner::at(position)
        })
    }
}
