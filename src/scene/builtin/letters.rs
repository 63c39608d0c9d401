//! An atlas of the letters A to F, each on a colour of its own.

use std::sync::LazyLock;

use glam::{DVec3, Vec2, Vec3, vec2};

use crate::mesh::geometry::closest_on_segment;
use crate::skin::hex;
use crate::surface::Texture;

const CELL_PIXELS: u32 = 256;
/// A, B and C are in the top row.
const COLUMNS: usize = 3;
const ROWS: usize = 2;
const GRID: Vec2 = vec2(COLUMNS as f32, ROWS as f32);
const COLORS: [u32; 6] = [0xd9483b, 0x2f7fd1, 0x3aa757, 0xe8a825, 0x8e5bc9, 0x1fb0b0];
/// The part of a cell that a face uses, on each axis. The margin keeps mipmaps from bleeding.
const USED_FROM: f32 = 0.04;
const USED_TO: f32 = 0.96;

/// A cell's side, in the units of the strokes. Their origin is in its middle.
const CELL_UNITS: f32 = 100.0;
/// Half the width of a stroke.
const PEN_RADIUS: f64 = 5.5;
/// Nearly white, in linear light.
const INK: Vec3 = Vec3::splat(0.9);

enum Stroke {
    /// Straight lines through these points.
    Line(&'static [[f64; 2]]),
    /// Part of a circle, from the lesser angle to the greater.
    Arc {
        center: [f64; 2],
        radius: f64,
        degrees: [f64; 2],
    },
}

const LETTERS: [&[Stroke]; 6] = {
    use Stroke::{Arc, Line};
    [
        &[
            Line(&[[-23.0, -28.0], [0.0, 28.0], [23.0, -28.0]]),
            Line(&[[-15.0, -11.0], [15.0, -11.0]]),
        ],
        &[
            Line(&[[3.0, 28.0], [-17.0, 28.0], [-17.0, -28.0], [5.0, -28.0]]),
            Line(&[[-17.0, 2.0], [5.0, 2.0]]),
            Arc {
                center: [3.0, 15.0],
                radius: 13.0,
                degrees: [-90.0, 90.0],
            },
            Arc {
                center: [5.0, -13.0],
                radius: 15.0,
                degrees: [-90.0, 90.0],
            },
        ],
        &[Arc {
            center: [4.0, 0.0],
            radius: 28.0,
            degrees: [48.0, 312.0],
        }],
        &[
            Line(&[[-5.0, 28.0], [-20.0, 28.0], [-20.0, -28.0], [-5.0, -28.0]]),
            Arc {
                center: [-5.0, 0.0],
                radius: 28.0,
                degrees: [-90.0, 90.0],
            },
        ],
        &[
            Line(&[[18.0, 28.0], [-16.0, 28.0], [-16.0, -28.0], [18.0, -28.0]]),
            Line(&[[-16.0, 1.0], [12.0, 1.0]]),
        ],
        &[
            Line(&[[18.0, 28.0], [-14.0, 28.0], [-14.0, -28.0]]),
            Line(&[[-14.0, 1.0], [12.0, 1.0]]),
        ],
    ]
};

pub(super) static ATLAS: LazyLock<Texture> = LazyLock::new(|| {
    Texture::paint(
        COLUMNS as u32 * CELL_PIXELS,
        ROWS as u32 * CELL_PIXELS,
        color_at,
    )
});

fn color_at(uv: Vec2) -> Vec3 {
    let at = uv * GRID;
    let row = if at.y < 1.0 { 1 } else { 0 };
    let letter = row * COLUMNS + at.x as usize;
    let point = ((at.fract() - 0.5) * CELL_UNITS).as_dvec2().extend(0.0);
    let distance = LETTERS[letter]
        .iter()
        .map(|stroke| stroke.distance(point))
        .fold(f64::MAX, f64::min);
    // The edge of a stroke fades over one pixel.
    let pixels_inside = (PEN_RADIUS - distance) * f64::from(CELL_PIXELS) / f64::from(CELL_UNITS);
    let coverage = (pixels_inside + 0.5).clamp(0.0, 1.0);
    Vec3::from(hex(COLORS[letter])).lerp(INK, coverage as f32)
}

/// A letter's rectangle in the atlas: the least U and V, and then the greatest.
pub(super) fn cell(letter: usize) -> [f32; 4] {
    let corner = vec2(
        (letter % COLUMNS) as f32,
        (ROWS - 1 - letter / COLUMNS) as f32,
    );
    let low = (corner + USED_FROM) / GRID;
    let high = (corner + USED_TO) / GRID;
    [low.x, low.y, high.x, high.y]
}

impl Stroke {
    /// From a point in the XY plane to the stroke's centre line.
    fn distance(&self, point: DVec3) -> f64 {
        match *self {
            Self::Line(points) => points
                .windows(2)
                .map(|ends| closest_on_segment(point, [in_plane(ends[0]), in_plane(ends[1])]))
                .map(|nearest| nearest.distance(point))
                .fold(f64::MAX, f64::min),
            Self::Arc {
                center,
                radius,
                degrees: [least, greatest],
            } => {
                let offset = point - in_plane(center);
                // The angle is measured from the arc's middle, so that it clamps to the nearer end.
                let middle = least.midpoint(greatest);
                let angle = offset.y.atan2(offset.x).to_degrees();
                let from_middle = (angle - middle + 180.0).rem_euclid(360.0) - 180.0;
                let nearest = (middle + from_middle).clamp(least, greatest);
                let (sin, cos) = nearest.to_radians().sin_cos();
                offset.distance(in_plane([cos, sin]) * radius)
            }
        }
    }
}

fn in_plane([x, y]: [f64; 2]) -> DVec3 {
    DVec3::new(x, y, 0.0)
}
