//! A die: each side has its own part of one texture, and its own colour. Writes `box_builder.png`.

use tetskin::mesh::BoxBuilder;
use tetskin::render::Renderer;
use tetskin::{Body, Look, Material, Scene, Texture, UvStorage};

/// The pixels across one side, which is a grid of three by three cells.
const SIDE: u32 = 240;
const CELL: u32 = SIDE / 3;
const PIP_RADIUS_SQUARED: u32 = 500;
/// The cells that have a pip, for one to six. Each octal digit is a row, and each bit a cell.
const PIPS: [u32; 6] = [0o020, 0o401, 0o421, 0o505, 0o525, 0o555];

const INK: [u8; 4] = [20, 20, 20, 255];
const WHITE: [u8; 4] = [255; 4];
const RED: [f32; 4] = [0.8, 0.2, 0.2, 1.0];
const GREEN: [f32; 4] = [0.2, 0.7, 0.3, 1.0];
const BLUE: [f32; 4] = [0.3, 0.4, 0.9, 1.0];

/// Whether a pixel of a side is inside one of its pips.
fn is_in_pip(pips: u32, x: u32, y: u32) -> bool {
    let cell = y / CELL * 3 + x / CELL;
    let has_pip = (pips >> cell) & 1 == 1;
    let dx = (x % CELL).abs_diff(CELL / 2);
    let dy = (y % CELL).abs_diff(CELL / 2);
    has_pip && dx * dx + dy * dy < PIP_RADIUS_SQUARED
}

/// Six squares in a row, with one to six pips.
fn pips_texture() -> tetskin::Result<Texture> {
    let mut rgba = Vec::new();
    for y in 0..SIDE {
        for pips in PIPS {
            for x in 0..SIDE {
                rgba.extend(if is_in_pip(pips, x, y) { INK } else { WHITE });
            }
        }
    }
    Texture::from_rgba(6 * SIDE, SIDE, rgba)
}

fn main() -> tetskin::Result<()> {
    // Sides come in the order +Z, -Z, +X, -X, +Y, -Y, so that opposite ones add up to seven.
    let face_uv =
        [1, 6, 2, 5, 3, 4].map(|pips| [(pips - 1) as f32 / 6.0, 0.0, pips as f32 / 6.0, 1.0]);
    let mesh = BoxBuilder::new([0.2; 3])
        .face_uv(face_uv)
        .face_colors([RED, RED, GREEN, GREEN, BLUE, BLUE])
        .build()?;

    let mut look = Look::default();
    look.albedo = Some(pips_texture()?);
    // A particle on an edge needs a different UV for each side that meets there.
    look.uv_storage = UvStorage::PerWedge;
    look.smooth = false;

    let mut scene = Scene::default();
    scene
        .world
        .configure(|settings| settings.ground = Some(-0.1))?;
    scene.add(Body::new(mesh, Material::new(1e4, 0.45, 1000.0))?, look);
    for _ in 0..60 {
        scene.step();
    }
    let picture = Renderer::new()?.render(&mut scene, 1280, 720)?;
    picture.save_png("box_builder.png")
}
