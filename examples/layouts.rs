//! Lays one mesh out in both ways, and draws the two atlases side by side in `layouts.png`.
//! Name a tet mesh, or it takes an ellipsoid.

use tetskin::glam::Vec2;
use tetskin::mesh::EllipsoidBuilder;
use tetskin::uv::{self, LayoutOptions, Mapping};
use tetskin::{Surface, Texture, io};

const SIDE: usize = 800;

fn main() -> tetskin::Result<()> {
    let mesh = match std::env::args_os().nth(1) {
        Some(path) => io::load_tets(path)?,
        None => EllipsoidBuilder::new([0.1, 0.15, 0.2]).build()?,
    };
    let (boundary, mut pixels) = (Surface::of_boundary(&mesh), vec![[255; 4]; 2 * SIDE * SIDE]);
    for (left, mapping) in [(0, Mapping::BoxProjection), (SIDE, Mapping::TriangleAtlas)] {
        let mut options = LayoutOptions::default();
        options.mapping = mapping;
        let layout = uv::layout(boundary.triangles(), &options)?;
        println!(
            "{mapping:?}: {} islands cover {:.0}%",
            layout.islands,
            100.0 * layout.coverage()
        );
        for [a, b, c] in layout
            .uvs
            .iter()
            .map(|uvs| uvs.map(|uv| Vec2::new(uv.x, 1.0 - uv.y) * (SIDE - 1) as f32))
        {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                for at in
                    (0..=from.distance(to) as u32).map(|step| from.move_towards(to, step as f32))
                {
                    pixels[at.y as usize * 2 * SIDE + left + at.x as usize] = [40, 50, 70, 255];
                }
            }
        }
    }
    Texture::from_rgba(2 * SIDE as u32, SIDE as u32, pixels.concat())?.save_png("layouts.png")
}
