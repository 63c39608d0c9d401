//! One cube in both UV storage modes: Per-Wedge on the left, Per-Particle on the right. Writes
//! `storage_modes.png`.

use tetskin::render::Renderer;
use tetskin::{Camera, Scene, UvStorage};

fn main() -> tetskin::Result<()> {
    let cube = |x: f64| {
        format!(
            "[[body]]\nmesh = 'builtin:cube'\nposition = [{x}, 0.15, 0]\nrotation = [0, -30, 0]\nsmooth = false\n"
        )
    };
    let mut scene = Scene::from_toml(&(cube(-0.25) + &cube(0.25)), "")?;
    let cubes: Vec<_> = scene.world.bodies().map(|(id, _)| id).collect();
    scene.look_mut(cubes[0]).uv_storage = UvStorage::PerWedge;
    scene.look_mut(cubes[1]).uv_storage = UvStorage::PerParticle;
    scene.camera = Some(Camera::new([0.0, 0.65, 1.1], [0.0, 0.13, 0.0]));
    Renderer::new()?
        .render(&mut scene, 1280, 720)?
        .save_png("storage_modes.png")
}
