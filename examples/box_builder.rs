//! A die: each side has its own part of one texture, and its own colour. Writes `box_builder.png`.

use tetskin::mesh::BoxBuilder;
use tetskin::render::Renderer;
use tetskin::{Body, Look, Material, Scene, Texture, UvStorage};

/// Six squares in a row, with one to six pips.
fn pips() -> tetskin::Result<Texture> {
    const PIPS: [u32; 6] = [0o020, 0o401, 0o421, 0o505, 0o525, 0o555];
    let pixel = |i: u32| {
        let (side, x, y) = (i % 1440 / 240, i % 240, i / 1440);
        let in_disc = (x % 80).abs_diff(40).pow(2) + (y % 80).abs_diff(40).pow(2) < 500;
        if in_disc && PIPS[side as usize] >> (y / 80 * 3 + x / 80) & 1 == 1 {
            [20, 20, 20, 255]
        } else {
            [255; 4]
        }
    };
    Texture::from_rgba(1440, 240, (0..1440 * 240).flat_map(pixel).collect())
}

fn main() -> tetskin::Result<()> {
    // Sides come in the order +Z, -Z, +X, -X, +Y, -Y, so that opposite ones add up to seven.
    let face_uv =
        [1, 6, 2, 5, 3, 4].map(|pips| [(pips - 1) as f32 / 6.0, 0.0, pips as f32 / 6.0, 1.0]);
    let [red, green, blue] = [
        [0.8, 0.2, 0.2, 1.0],
        [0.2, 0.7, 0.3, 1.0],
        [0.3, 0.4, 0.9, 1.0],
    ];
    let mesh = BoxBuilder::new([0.2; 3])
        .face_uv(face_uv)
        .face_colors([red, red, green, green, blue, blue])
        .build()?;

    let mut look = Look::default();
    (look.albedo, look.uv_storage, look.smooth) = (Some(pips()?), UvStorage::PerWedge, false);
    let mut scene = Scene::default();
    scene
        .world
        .configure(|settings| settings.ground = Some(-0.1))?;
    scene.add(Body::new(mesh, Material::new(1e4, 0.45, 1000.0))?, look);
    (0..60).for_each(|_| scene.step());
    Renderer::new()?
        .render(&mut scene, 1280, 720)?
        .save_png("box_builder.png")
}
