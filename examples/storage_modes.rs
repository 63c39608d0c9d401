//! One cube in both UV storage modes: Per-Wedge on the left, Per-Particle on the right. Writes
//! `storage_modes.png`.

use tetskin::render::Renderer;
use tetskin::{Camera, Scene, UvStorage};

const TWO_CUBES: &str = "
[[body]]
mesh = 'builtin:cube'
position = [-0.25, 0.15, 0]
rotation = [0, -30, 0]
smooth = false

[[body]]
mesh = 'builtin:cube'
position = [0.25, 0.15, 0]
rotation = [0, -30, 0]
smooth = false
";

fn main() -> tetskin::Result<()> {
    // The scene names no file, so it needs no folder to look in.
    let mut scene = Scene::from_toml(TWO_CUBES, "")?;
    let cubes: Vec<_> = scene.world.bodies().map(|(id, _)| id).collect();
    scene.look_mut(cubes[0]).uv_storage = UvStorage::PerWedge;
    scene.look_mut(cubes[1]).uv_storage = UvStorage::PerParticle;

    scene.camera = Some(Camera::new([0.0, 0.65, 1.1], [0.0, 0.13, 0.0]));
    let picture = Renderer::new()?.render(&mut scene, 1280, 720)?;
    picture.save_png("storage_modes.png")
}
