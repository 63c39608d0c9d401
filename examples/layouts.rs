//! Lays one mesh out in both ways, and draws the two atlases side by side in `layouts.png`.
//! Name a tet mesh, or it takes an ellipsoid.

use tetskin::glam::Vec2;
use tetskin::mesh::EllipsoidBuilder;
use tetskin::uv::{self, LayoutOptions, Mapping};
use tetskin::{Surface, Texture, io};

/// The pixels across one atlas.
const SIDE: usize = 800;
/// The pixels across the picture.
const WIDTH: usize = 2 * SIDE;
const INK: [u8; 4] = [40, 50, 70, 255];
const WHITE: [u8; 4] = [255; 4];

/// Outlines a triangle in the atlas that starts at the column `left`.
fn draw_triangle(pixels: &mut [[u8; 4]], left: usize, uvs: [Vec2; 3]) {
    // Rows run down the picture, and v runs up it.
    let [a, b, c] = uvs.map(|uv| Vec2::new(uv.x, 1.0 - uv.y) * (SIDE - 1) as f32);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        for step in 0..=from.distance(to) as u32 {
            let at = from.move_towards(to, step as f32);
            pixels[at.y as usize * WIDTH + left + at.x as usize] = INK;
        }
    }
}

fn main() -> tetskin::Result<()> {
    let mesh = match std::env::args_os().nth(1) {
        Some(path) => io::load_tets(path)?,
        None => EllipsoidBuilder::new([0.1, 0.15, 0.2]).build()?,
    };
    let boundary = Surface::of_boundary(&mesh);

    let mut pixels = vec![WHITE; WIDTH * SIDE];
    for (left, mapping) in [(0, Mapping::BoxProjection), (SIDE, Mapping::TriangleAtlas)] {
        let mut options = LayoutOptions::default();
        options.mapping = mapping;
        let layout = uv::layout(boundary.triangles(), &options)?;
        println!(
            "{mapping:?}: {} islands cover {:.0}%",
            layout.islands,
            100.0 * layout.coverage()
        );
        for &uvs in &layout.uvs {
            draw_triangle(&mut pixels, left, uvs);
        }
    }
    Texture::from_rgba(WIDTH as u32, SIDE as u32, pixels.concat())?.save_png("layouts.png")
}
