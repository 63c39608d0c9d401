//! STL, in text or binary. It has only triangles.

use std::io::{self, Write};

use super::fields::{ByteOrder, FLOAT, Fields, Scalar, unmarked};
use super::find::Images;
use super::text::opening;
use crate::error::Result;
use crate::mesh::geometry::area_vector;
use crate::surface::{Corner, Surface};

/// A binary file has a header of this many bytes, then a four-byte count, then a record for each triangle.
const HEADER: usize = 80;
/// The bytes in a triangle's record: its normal, three corners and an attribute.
const RECORD: usize = 50;
/// The bytes of the normal, with which a record starts.
const NORMAL: usize = 12;
/// The bytes of the attribute, with which it ends.
const ATTRIBUTE: usize = 2;

/// A binary file may start with `solid` too, so its length decides.
fn has_binary_length(bytes: &[u8]) -> bool {
    let count = bytes
        .get(HEADER..HEADER + 4)
        .map(|count| Scalar::Unsigned(4).decode(count, ByteOrder::Little));
    count.is_some_and(|count| HEADER + 4 + RECORD * count as usize == bytes.len())
}

fn is_text(bytes: &[u8]) -> bool {
    let opening = opening(bytes);
    let first = Fields::new(opening.as_bytes(), None)
        .word()
        .unwrap_or_default();
    let starts_as_text = first.starts_with("solid") || first == "facet";
    starts_as_text && (opening.contains("facet") || !opening.contains('\0'))
}

pub(super) fn recognises(bytes: &[u8]) -> bool {
    has_binary_length(bytes) || is_text(bytes)
}

pub(super) fn read(bytes: &[u8], surface: &mut Surface, _: &mut Images) -> Result<()> {
    if !has_binary_length(bytes) && is_text(bytes) {
        read_text(Fields::new(&unmarked(bytes), None), surface)
    } else {
        read_binary(bytes, surface)
    }
}

fn read_binary(bytes: &[u8], surface: &mut Surface) -> Result<()> {
    let mut fields = Fields::new(bytes, Some(ByteOrder::Little));
    fields.take(HEADER, "the header")?;
    let declared = fields.count(Scalar::Unsigned(4), "triangles")?;
    let present = fields.rest().len() / RECORD;
    // A program that writes to a stream cannot go back to fill in the count.
    let is_uncounted = declared == 0 && fields.rest().len().is_multiple_of(RECORD);
    let count = if is_uncounted { present } else { declared };
    if present > count {
        surface.warn(format!(
            "it declares {count} triangles, but is long enough for {present}; the rest is left out"
        ));
    }
    surface.check_room(count)?;
    for _ in 0..count {
        fields.take(NORMAL, "a triangle")?;
        let corners = [
            fields.point(FLOAT)?,
            fields.point(FLOAT)?,
            fields.point(FLOAT)?,
        ];
        surface.add_polygon(&corners.map(Corner::at), 0);
        fields.take(ATTRIBUTE, "a triangle's attribute")?;
    }
    Ok(())
}

fn read_text(mut fields: Fields, surface: &mut Surface) -> Result<()> {
    let mut corners = Vec::new();
    // Whether there has been a facet since the last `endsolid`.
    let mut is_open = false;
    let mut part = 0;
    while let Some(word) = fields.word().map(str::to_ascii_lowercase) {
        match word.as_str() {
            "vertex" => corners.push(Corner::at(fields.point(FLOAT)?)),
            "endloop" | "endfacet" => {
                if matches!(corners.len(), 1 | 2) {
                    surface.warn("facets with fewer than three vertices are left out".to_owned());
                }
                surface.check_room(corners.len().saturating_sub(2))?;
                let first = surface.triangles.len();
                surface.add_polygon(&std::mem::take(&mut corners), 0);
                surface.set_part_from(first, part);
            }
            "facet" => is_open = true,
            // The rest of the line is a name, which may hold any keyword.
            "solid" => part = surface.add_part(fields.line().trim(), None),
            _ if word.starts_with("endsolid") || word == "end" => {
                is_open = false;
                fields.line();
            }
            _ => {}
        }
    }
    if is_open {
        Err(fields.error("the file is cut short: it has no `endsolid`"))
    } else {
        Ok(())
    }
}

/// Writes a binary STL.
pub(super) fn write(surface: &Surface, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{:HEADER$}", "Binary STL from tetskin")?;
    out.write_all(&(surface.triangles.len() as u32).to_le_bytes())?;
    for &triangle @ [a, b, c] in &surface.triangles {
        let normal = area_vector(triangle).normalize_or_zero();
        for vector in [normal, a, b, c] {
            for coordinate in vector.as_vec3().to_array() {
                out.write_all(&coordinate.to_le_bytes())?;
            }
        }
        out.write_all(&[0; ATTRIBUTE])?;
    }
    Ok(())
}
