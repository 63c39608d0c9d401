//! An atlas of the letters A to F, each on a colour of its own.

use std::sync::LazyLock;

use glam::{DVec3, Vec2, Vec3, vec2};

use crate::mesh::geometry::closest_on_segment;
use crate::skin::hex;
use crate::surface::Texture;

const CELL_PIXELS: u32 = 256;
const GRID: Vec2 = vec2(3.0, 2.0);
const COLORS: [u32; 6] = [0xd9483b, 0x2f7fd1, 0x3aa757, 0xe8a825, 0x8e5bc9, 0x1fb0b0];

/// Half the width of a stroke. A cell is 100 units a side, with its origin in the middle.
const PEN: f64 = 5.5;

enum Stroke {
    Line(&'static [[f64; 2]]),
    /// A centre, a radius, and the least and greatest angle in degrees.
    Arc([f64; 2], f64, [f64; 2]),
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
            Arc([3.0, 15.0], 13.0, [-90.0, 90.0]),
            Arc([5.0, -13.0], 15.0, [-90.0, 90.0]),
        ],
        &[Arc([4.0, 0.0], 28.0, [48.0, 312.0])],
        &[
            Line(&[[-5.0, 28.0], [-20.0, 28.0], [-20.0, -28.0], [-5.0, -28.0]]),
            Arc([-5.0, 0.0], 28.0, [-90.0, 90.0]),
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
    Texture::paint(3 * CELL_PIXELS, 2 * CELL_PIXELS, |uv| {
        let at = uv * GRID;
        let letter = at.x as usize + if at.y < 1.0 { 3 } else { 0 };
        let point = ((at.fract() - 0.5) * 100.0).as_dvec2().extend(0.0);
        let distance = LETTERS[letter]
            .iter()
            .map(|stroke| stroke.distance(point))
            .fold(f64::MAX, f64::min);
        let ink = ((PEN - distance) * f64::from(CELL_PIXELS) / 100.0 + 0.5).clamp(0.0, 1.0);
        Vec3::from(hex(COLORS[letter])).lerp(Vec3::splat(0.9), ink as f32)
    })
});

/// A letter's rectangle, a little inside its cell so that mipmaps do not bleed.
pub(super) fn cell(letter: usize) -> [f32; 4] {
    let corner = vec2((letter % 3) as f32, (1 - letter / 3) as f32);
    let (low, high) = ((corner + 0.04) / GRID, (corner + 0.96) / GRID);
    [low.x, low.y, high.x, high.y]
}

impl Stroke {
    fn distance(&self, point: DVec3) -> f64 {
        let flat = |[x, y]: [f64; 2]| DVec3::new(x, y, 0.0);
        match *self {
            Self::Line(points) => {
                let nearest = points
                    .windows(2)
                    .map(|ends| closest_on_segment(point, [flat(ends[0]), flat(ends[1])]));
                nearest
                    .map(|nearest| nearest.distance(point))
                    .fold(f64::MAX, f64::min)
            }
            Self::Arc(center, radius, [least, greatest]) => {
                let (offset, middle) = (point - flat(center), least.midpoint(greatest));
                let turn = (offset.y.atan2(offset.x).to_degrees() - middle + 180.0)
                    .rem_euclid(360.0)
                    - 180.0;
                let (sin, cos) = (middle + turn)
                    .clamp(least, greatest)
                    .to_radians()
                    .sin_cos();
                offset.distance(flat([cos, sin]) * radius)
            }
        }
    }
}
