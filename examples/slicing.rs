//! Slices a watermelon with a blade that moves a little each frame. Writes `slicing.png`.

use tetskin::render::Renderer;
use tetskin::{Blade, Camera, CutMode, Scene};

/// How long the stroke takes.
const FRAMES: u32 = 15;

fn main() -> tetskin::Result<()> {
    // Let the melon land.
    let mut scene = Scene::open("watermelon")?;
    for _ in 0..60 {
        scene.step();
    }

    let edge_before = [[0.03, 0.3, -0.3], [0.0, 0.3, 0.3]];
    let edge_after = [[0.03, -0.01, -0.3], [0.0, -0.01, 0.3]];
    let blade = Blade::sweep(edge_before, edge_after);
    for frame in 0..FRAMES {
        scene.world.cut(&blade.part(frame, FRAMES), CutMode::Exact);
        scene.step();
    }

    // Let the halves fall apart.
    for _ in 0..20 {
        scene.step();
    }
    scene.camera = Some(Camera::new([0.2, 0.6, 0.8], [0.0, 0.08, 0.0]));
    let picture = Renderer::new()?.render(&mut scene, 1280, 720)?;
    picture.save_png("slicing.png")
}
