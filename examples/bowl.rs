//! Slices a watermelon over a bowl, and prints the bowl's load as the slices pile up. Writes `bowl.png`.

use tetskin::Scene;
use tetskin::render::Renderer;

fn main() -> tetskin::Result<()> {
    let mut scene = Scene::open("bowl")?;
    for _ in 0..12 {
        (0..10).for_each(|_| scene.step());
        println!(
            "frame {:3}: {:7.2} N",
            scene.world.frame(),
            -scene.forces()["bowl"].y
        );
    }
    Renderer::new()?
        .render(&mut scene, 1280, 720)?
        .save_png("bowl.png")
}
