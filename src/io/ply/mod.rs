//! PLY, in text or binary: a header that lists elements and their properties, then the records.

mod write;

use glam::{DVec3, Vec2, Vec3};

pub(super) use write::stage;

use super::fields::{ByteOrder, DOUBLE, FLOAT, Fields, Scalar, unmarked};
use super::find::Images;
use super::text::{opening, quoted};
use crate::surface::{Corner, Map, SurfaceMaterial, to_linear};
use crate::{Error, Result, Surface};

pub(super) fn recognises(bytes: &[u8]) -> bool {
    Fields::new(opening(bytes).as_bytes(), None).word() == Some("ply")
}

struct Element {
    name: String,
    count: usize,
    properties: Vec<Property>,
}

struct Property {
    name: String,
    kind: Scalar,
    /// How a list's length is stored.
    length: Option<Scalar>,
    /// Every record's, one after another, and for a list where each record's end.
    values: Vec<f64>,
    ends: Vec<usize>,
}

pub(super) fn read(bytes: &[u8], surface: &mut Surface, images: &mut Images) -> Result<()> {
    let bytes = unmarked(bytes);
    let mut fields = Fields::new(&bytes, None);
    let (mut elements, textures) = read_header(&mut fields)?;
    elements
        .iter()
        .filter(|element| element.name == "face")
        .try_for_each(|faces| surface.check_room(faces.count))?;
    elements
        .iter_mut()
        .try_for_each(|element| element.read(&mut fields))?;
    if !textures.is_empty() {
        let material = |name: &String| SurfaceMaterial {
            albedo: images.load(name, None).map(Map::new),
            ..Default::default()
        };
        surface.materials = textures.iter().map(material).collect();
    }
    let element = |name: &str| elements.iter().find(|element| element.name == name);
    let vertices = element("vertex")
        .ok_or_else(|| Error::invalid("it has no `vertex` element"))?
        .vertices()?;
    element("face")
        .into_iter()
        .try_for_each(|faces| faces.add_faces(&vertices, surface))?;
    element("tristrips")
        .into_iter()
        .try_for_each(|strips| strips.add_strips(&vertices, surface))?;
    if surface.triangles.is_empty() {
        return Err(Error::invalid("it is a cloud of points, with no triangles"));
    }
    Ok(())
}

/// The elements, and the names of the textures as MeshLab gives them.
fn read_header(fields: &mut Fields) -> Result<(Vec<Element>, Vec<String>)> {
    let (mut elements, mut textures, mut binary) = (Vec::<Element>::new(), Vec::new(), None);
    loop {
        match fields
            .expect_word("`end_header`")?
            .to_ascii_lowercase()
            .as_str()
        {
            "ply" => {}
            "format" => {
                binary = match fields
                    .expect_word("the format")?
                    .to_ascii_lowercase()
                    .as_str()
                {
                    "ascii" => None,
                    "binary_little_endian" => Some(ByteOrder::Little),
                    "binary_big_endian" => Some(ByteOrder::Big),
                    other => {
                        return Err(
                            fields.error(format_args!("{} is not a known format", quoted(other)))
                        );
                    }
                };
                fields.line();
            }
            "element" => {
                let name = fields
                    .expect_word("an element's name")?
                    .to_ascii_lowercase();
                let count = fields.text_count(&format!("of the element {}", quoted(&name)))?;
                elements.push(Element {
                    name,
                    count,
                    properties: Vec::new(),
                });
            }
            "property" => {
                let length = fields.accept("list").then(|| scalar(fields)).transpose()?;
                let (kind, name) = (
                    scalar(fields)?,
                    fields
                        .expect_word("a property's name")?
                        .to_ascii_lowercase(),
                );
                let element = elements
                    .last_mut()
                    .ok_or_else(|| fields.error("a property comes before any element"))?;
                element.properties.push(Property {
                    name,
                    kind,
                    length,
                    values: Vec::new(),
                    ends: Vec::new(),
                });
            }
            "end_header" => {
                fields.line();
                fields.binary = binary;
                return Ok((elements, textures));
            }
            _ => {
                let line = fields.line();
                let (key, name) = line.split_once([' ', '\t']).unwrap_or_default();
                textures.extend(
                    key.eq_ignore_ascii_case("texturefile")
                        .then(|| name.trim().to_owned()),
                );
            }
        }
    }
}

fn scalar(fields: &mut Fields) -> Result<Scalar> {
    let name = fields.expect_word("a type")?.to_ascii_lowercase();
    let size = match name.trim_start_matches('u') {
        "float" | "float32" => return Ok(FLOAT),
        "double" | "float64" => return Ok(DOUBLE),
        "char" | "int8" => 1,
        "short" | "int16" => 2,
        "int" | "int32" => 4,
        "int64" => 8,
        _ => {
            return Err(fields.error(format_args!(
                "{} is not a known type of number",
                quoted(&name)
            )));
        }
    };
    Ok(if name.starts_with('u') {
        Scalar::Unsigned(size)
    } else {
        Scalar::Signed(size)
    })
}

impl Property {
    fn list(&self, record: usize) -> &[f64] {
        &self.values[record
            .checked_sub(1)
            .map_or(0, |earlier| self.ends[earlier])..self.ends[record]]
    }
}

impl Element {
    fn read(&mut self, fields: &mut Fields) -> Result<()> {
        let what = format!("a number of a {}", quoted(&self.name));
        for _ in 0..if self.properties.is_empty() {
            0
        } else {
            self.count
        } {
            for property in &mut self.properties {
                let length = property
                    .length
                    .map(|kind| fields.count(kind, "items in a list"))
                    .transpose()?;
                for _ in 0..length.unwrap_or(1) {
                    property.values.push(fields.value(property.kind, &what)?);
                }
                property.ends.extend(length.map(|_| property.values.len()));
            }
        }
        Ok(())
    }

    fn find(&self, name: &str, is_list: bool) -> Option<&Property> {
        self.properties
            .iter()
            .find(|property| property.name == name && property.length.is_some() == is_list)
    }

    /// The first of these sets of properties that it has.
    fn columns<const N: usize>(&self, choices: &[[&str; N]]) -> Option<[&Property; N]> {
        let all = |names: &[&str; N]| {
            names
                .iter()
                .map(|name| self.find(name, false))
                .collect::<Option<Vec<_>>>()
        };
        choices.iter().find_map(all)?.try_into().ok()
    }

    fn colors(&self) -> impl Fn(usize) -> Option<Vec3> {
        let names = [
            ["red", "green", "blue"],
            ["r", "g", "b"],
            ["diffuse_red", "diffuse_green", "diffuse_blue"],
        ];
        let columns = self.columns(&names);
        move |record| {
            let channel = |column: &Property| match column.kind {
                Scalar::Float(_) => column.values[record],
                Scalar::Unsigned(2) => column.values[record] / 65535.0,
                _ => column.values[record] / 255.0,
            };
            Some(
                columns?
                    .map(|column| to_linear(channel(column) as f32))
                    .into(),
            )
        }
    }

    fn vertices(&self) -> Result<Vec<Corner>> {
        let position = self
            .columns(&[["x", "y", "z"]])
            .ok_or_else(|| Error::invalid("its vertices have no x, y and z"))?;
        let (normal, color) = (self.columns(&[["nx", "ny", "nz"]]), self.colors());
        let uv = self.columns(&[
            ["s", "t"],
            ["u", "v"],
            ["texture_u", "texture_v"],
            ["texture_s", "texture_t"],
        ]);
        let vertex = |record: usize| Corner {
            position: DVec3::from(position.map(|column| column.values[record])),
            uv: uv.map(|columns| columns.map(|column| column.values[record] as f32).into()),
            normal: normal.map(|columns| columns.map(|column| column.values[record] as f32).into()),
            color: color(record),
        };
        Ok((0..self.count).map(vertex).collect())
    }

    fn indices(&self) -> Result<&Property> {
        let found = ["vertex_indices", "vertex_index"]
            .iter()
            .find_map(|name| self.find(name, true));
        found.ok_or_else(|| Error::invalid("its faces have no list of `vertex_indices`"))
    }

    fn add_faces(&self, vertices: &[Corner], surface: &mut Surface) -> Result<()> {
        let (uvs, texture, color) = (
            self.find("texcoord", true),
            self.find("texnumber", false),
            self.colors(),
        );
        surface.check_room(
            self.indices()
                .map_or(0, |indices| indices.values.len())
                .saturating_sub(2 * self.count),
        )?;
        for face in 0..self.count {
            let mut corners = resolve(self.indices()?.list(face), vertices, face)?;
            for (corner, uv) in corners
                .iter_mut()
                .zip(uvs.map_or(&[][..], |uvs| uvs.list(face)).chunks_exact(2))
            {
                corner.uv = Some(Vec2::new(uv[0] as f32, uv[1] as f32));
            }
            corners
                .iter_mut()
                .for_each(|corner| corner.color = corner.color.or(color(face)));
            let material = texture
                .map_or(0, |texture| texture.values[face] as usize)
                .min(surface.materials.len() - 1);
            surface.add_polygon(&corners, material as u32);
        }
        Ok(())
    }

    /// -1 ends a strip.
    fn add_strips(&self, vertices: &[Corner], surface: &mut Surface) -> Result<()> {
        for record in 0..self.count {
            for strip in self.indices()?.list(record).split(|&index| index < 0.0) {
                surface.check_room(strip.len().saturating_sub(2))?;
                surface.add_strip(&resolve(strip, vertices, record)?, 0);
            }
        }
        Ok(())
    }
}

fn resolve(indices: &[f64], vertices: &[Corner], face: usize) -> Result<Vec<Corner>> {
    let vertex = |&index: &f64| {
        let refuse = || {
            Error::invalid(format_args!(
                "face {face}: index {index} is out of range for {} vertices",
                vertices.len()
            ))
        };
        vertices
            .get(index as usize)
            .copied()
            .filter(|_| index >= 0.0)
            .ok_or_else(refuse)
    };
    indices.iter().map(vertex).collect()
}
