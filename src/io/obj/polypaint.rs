//! ZBrush's vertex colours, which it writes as comments.
//!
//! A run of `#MRGB` lines follows the vertices that it paints. Each vertex has eight hexadecimal digits: its
//! mask, which is only a tool of sculpting, and then its red, green and blue.

use glam::Vec3;

use super::lists::Vertex;
use crate::surface::{Encoding, Surface};

const MARKER: &str = "#MRGB";
const DIGITS_PER_VERTEX: usize = 8;

/// Gives the vertices whatever polypaint the text has.
pub(super) fn apply(text: &str, vertices: &mut [Vertex], surface: &mut Surface) {
    if !text.contains(MARKER) {
        return;
    }
    let mut passed = 0;
    let mut digits = String::new();
    for line in text.lines().map(str::trim_start) {
        if let Some(rest) = line.strip_prefix(MARKER) {
            digits.extend(rest.split_whitespace());
        } else if line
            .split(char::is_whitespace)
            .next()
            .is_some_and(is_vertex)
        {
            paint_last(&mut vertices[..passed], &digits, surface);
            digits.clear();
            passed += 1;
        }
    }
    paint_last(vertices, &digits, surface);
}

fn is_vertex(keyword: &str) -> bool {
    keyword.eq_ignore_ascii_case("v")
}

/// Paints as many of the last vertices as there are colours.
fn paint_last(vertices: &mut [Vertex], digits: &str, surface: &mut Surface) {
    let groups = digits.as_bytes().chunks(DIGITS_PER_VERTEX);
    let colors: Option<Vec<Vec3>> = groups.map(decode).collect();
    let Some(colors) = colors.filter(|colors| colors.len() <= vertices.len()) else {
        surface.warn(format!(
            "its polypaint (`{MARKER}`) is damaged, and is left out"
        ));
        return;
    };
    let first = vertices.len() - colors.len();
    for (vertex, color) in vertices[first..].iter_mut().zip(colors) {
        vertex.color = Some(color);
    }
}

/// One vertex's digits, as a linear colour.
fn decode(digits: &[u8]) -> Option<Vec3> {
    if digits.len() != DIGITS_PER_VERTEX {
        return None;
    }
    let packed = u32::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()?;
    let [_mask, srgb @ ..] = packed.to_be_bytes();
    let linear = Encoding::Srgb.decoded();
    Some(srgb.map(|byte| linear[usize::from(byte)]).into())
}
