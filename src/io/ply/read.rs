//! From a PLY's elements to triangles.

use glam::{DVec3, Vec2, Vec3};

use super::elements::{Element, Header, Property};
use crate::error::{Error, Result};
use crate::io::fields::{DOUBLE, Fields, Scalar, unmarked};
use crate::io::find::Images;
use crate::io::text::{opening, parse_number};
use crate::surface::{Corner, Map, Surface, SurfaceMaterial, full_color_scale, to_linear};

/// What different programs call a colour's channels.
const COLOR_NAMES: [[&str; 3]; 3] = [
    ["red", "green", "blue"],
    ["r", "g", "b"],
    ["diffuse_red", "diffuse_green", "diffuse_blue"],
];
/// What different programs call a vertex's UV.
const UV_NAMES: [[&str; 2]; 4] = [
    ["s", "t"],
    ["u", "v"],
    ["texture_u", "texture_v"],
    ["texture_s", "texture_t"],
];
/// Elements that say how the model looks, but are not read.
const UNREAD_ELEMENTS: [&str; 2] = ["material", "multi_texture_face"];

pub(in crate::io) fn recognises(bytes: &[u8]) -> bool {
    Fields::new(opening(bytes).as_bytes(), None).word() == Some("ply")
}

pub(in crate::io) fn read(bytes: &[u8], surface: &mut Surface, images: &mut Images) -> Result<()> {
    let bytes = unmarked(bytes);
    let mut fields = Fields::new(&bytes, None);
    let Header {
        mut elements,
        textures,
    } = Header::read(&mut fields)?;
    // Too many faces are refused before any memory is spent on them.
    for faces in elements.iter().filter(|element| element.name == "face") {
        surface.check_room(faces.count)?;
    }
    for element in &mut elements {
        element.read_records(&mut fields)?;
    }
    warn_of_unread(&elements, &fields, surface);

    if !textures.is_empty() {
        let material = |name: &String| SurfaceMaterial {
            albedo: images.load(name, None).map(Map::new),
            ..Default::default()
        };
        surface.materials = textures.iter().map(material).collect();
    }

    let element = |name: &str| elements.iter().find(|element| element.name == name);
    let vertices = element("vertex").ok_or_else(|| Error::invalid("it has no `vertex` element"))?;
    let vertices = corners_of_vertices(vertices)?;
    if let Some(faces) = element("face") {
        add_faces(faces, &vertices, surface)?;
    }
    if let Some(strips) = element("tristrips") {
        add_strips(strips, &vertices, surface)?;
    }
    if surface.triangles.is_empty() {
        return Err(Error::invalid("it is a cloud of points, with no triangles"));
    }
    if !is_ours(&textures, &elements) {
        surface.let_textures_replace_colors();
    }
    Ok(())
}

/// Whether we wrote the file, by its textures' names and its precision. Our vertex colours multiply their textures.
fn is_ours(textures: &[String], elements: &[Element]) -> bool {
    let x = elements.first().and_then(|vertices| vertices.column("x"));
    textures
        .first()
        .is_some_and(|name| name.ends_with("_texture0.png"))
        && x.is_some_and(|x| x.kind == DOUBLE)
}

/// `fields` is after the last record.
fn warn_of_unread(elements: &[Element], fields: &Fields, surface: &mut Surface) {
    for element in elements {
        if element.count > 0 && UNREAD_ELEMENTS.contains(&element.name.as_str()) {
            surface.warn(format!("its element `{}` is left out", element.name));
        }
    }
    let is_padding = |byte: &u8| byte.is_ascii_whitespace() || *byte == 0;
    let has_more = match fields.binary {
        Some(_) => !fields.rest().iter().all(is_padding),
        None => fields
            .peek()
            .is_some_and(|word| parse_number(word).is_some()),
    };
    if has_more {
        surface.warn("it has more data than its header declares; the rest is left out".to_owned());
    }
}

fn corners_of_vertices(vertices: &Element) -> Result<Vec<Corner>> {
    let position = vertices
        .columns(&[["x", "y", "z"]])
        .ok_or_else(|| Error::invalid("its vertices have no x, y and z"))?;
    let normal = vertices.columns(&[["nx", "ny", "nz"]]);
    let color = Colors::of(vertices);
    let uv = vertices.columns(&UV_NAMES);
    let corner = |record: usize| Corner {
        position: DVec3::from(position.map(|column| column.values[record])),
        uv: uv.map(|columns| columns.map(|column| column.values[record] as f32).into()),
        normal: normal.map(|columns| columns.map(|column| column.values[record] as f32).into()),
        color: color.as_ref().map(|colors| colors.linear(record)),
    };
    Ok((0..vertices.count).map(corner).collect())
}

/// An element's colours, which are sRGB.
struct Colors<'a> {
    channels: [&'a Property; 3],
    /// The value of a channel at its brightest.
    scale: f32,
}

impl<'a> Colors<'a> {
    fn of(element: &'a Element) -> Option<Self> {
        let channels = element.columns(&COLOR_NAMES)?;
        let values = channels.iter().flat_map(|channel| &channel.values);
        let scale = match channels[0].kind {
            Scalar::Float(_) => full_color_scale(values.map(|&value| value as f32)),
            Scalar::Unsigned(2) => f32::from(u16::MAX),
            _ => f32::from(u8::MAX),
        };
        Some(Self { channels, scale })
    }

    fn linear(&self, record: usize) -> Vec3 {
        let value = |channel: &Property| match channel.kind {
            // Some programs declare `char`, and mean `uchar`.
            Scalar::Signed(1) => channel.values[record].rem_euclid(256.0),
            _ => channel.values[record],
        };
        self.channels
            .map(|channel| to_linear(value(channel) as f32 / self.scale))
            .into()
    }
}

fn vertex_indices(element: &Element) -> Result<&Property> {
    element
        .list_column("vertex_indices")
        .or_else(|| element.list_column("vertex_index"))
        .ok_or_else(|| Error::invalid("its faces have no list of `vertex_indices`"))
}

fn add_faces(faces: &Element, vertices: &[Corner], surface: &mut Surface) -> Result<()> {
    let uvs = faces.list_column("texcoord");
    let texture = faces.column("texnumber");
    let color = Colors::of(faces);
    // A polygon has two triangles fewer than it has corners.
    let corner_count = vertex_indices(faces).map_or(0, |indices| indices.values.len());
    surface.check_room(corner_count.saturating_sub(2 * faces.count))?;

    for face in 0..faces.count {
        let mut corners = resolve(vertex_indices(faces)?.list(face), vertices, face)?;
        // A face's UVs take the place of its vertices', while its colour is only for vertices that have none.
        if let Some(uvs) = uvs {
            for (corner, uv) in corners.iter_mut().zip(uvs.list(face).chunks_exact(2)) {
                corner.uv = Some(Vec2::new(uv[0] as f32, uv[1] as f32));
            }
        }
        let face_color = color.as_ref().map(|colors| colors.linear(face));
        for corner in &mut corners {
            corner.color = corner.color.or(face_color);
        }
        let material = texture.map_or(0, |texture| texture.values[face] as usize);
        let material = material.min(surface.materials.len() - 1);
        surface.add_polygon(&corners, material as u32);
    }
    Ok(())
}

/// A record may hold several strips, with an index of -1 between them.
fn add_strips(strips: &Element, vertices: &[Corner], surface: &mut Surface) -> Result<()> {
    for record in 0..strips.count {
        for strip in vertex_indices(strips)?
            .list(record)
            .split(|&index| index < 0.0)
        {
            surface.check_room(strip.len().saturating_sub(2))?;
            surface.add_strip(&resolve(strip, vertices, record)?, 0);
        }
    }
    Ok(())
}

/// The vertices at these indices. `face` is only for the error message.
fn resolve(indices: &[f64], vertices: &[Corner], face: usize) -> Result<Vec<Corner>> {
    let vertex = |&index: &f64| match vertices.get(index as usize) {
        Some(&corner) if index >= 0.0 => Ok(corner),
        _ => Err(Error::invalid(format_args!(
            "face {face}: index {index} is out of range for {} vertices",
            vertices.len()
        ))),
    };
    indices.iter().map(vertex).collect()
}
