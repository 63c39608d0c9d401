//! Slices a watermelon over a bowl, and prints the bowl's load as the slices pile up. Writes `bowl.png`.

use tetskin::Scene;
use tetskin::render::Renderer;

fn main() -> tetskin::Result<()> {
    let mut scene = Scene::open("bowl")?;
    for _ in 0..12 {
        for _ in 0..10 {
            scene.step();
        }
        let load = -scene.forces()["bowl"].y;
        println!("frame {:3}: {load:7.2} N", scene.world.frame());
    }
    let picture = Renderer::new()?.render(&mut scene, 1280, 720)?;
    picture.save_png("bowl.png")
}
