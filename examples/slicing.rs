//! Slices a watermelon with a blade that moves a little each frame. Writes `slicing.png`.

use tetskin::render::Renderer;
use tetskin::{Blade, Camera, CutMode, Scene};

const FRAMES: u32 = 15;

fn main() -> tetskin::Result<()> {
    let mut scene = Scene::open("watermelon")?;
    (0..60).for_each(|_| scene.step());
    let blade = Blade::sweep(
        [[0.03, 0.3, -0.3], [0.0, 0.3, 0.3]],
        [[0.03, -0.01, -0.3], [0.0, -0.01, 0.3]],
    );
    for frame in 0..FRAMES {
        scene.world.cut(&blade.part(frame, FRAMES), CutMode::Exact);
        scene.step();
    }
    (0..20).for_each(|_| scene.step());
    scene.camera = Some(Camera::new([0.2, 0.6, 0.8], [0.0, 0.08, 0.0]));
    Renderer::new()?
        .render(&mut scene, 1280, 720)?
        .save_png("slicing.png")
}
