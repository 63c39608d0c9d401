//! Draws a curved incision 30 mm deep in stretched flesh, which gapes. Writes `incision.png`.

use tetskin::glam::dvec3;
use tetskin::mesh::BoxBuilder;
use tetskin::render::Renderer;
use tetskin::{Blade, Body, Camera, CutMode, Look, Material, Scene};

const FRAMES: u32 = 40;

fn main() -> tetskin::Result<()> {
    let mesh = BoxBuilder::new([0.2, 0.06, 0.14])
        .cells([16, 5, 12])
        .face_colors([[0.65, 0.33, 0.23, 1.0]; 6])
        .build()?;
    let mut body = Body::new(mesh, Material::default())?;
    for side in [-1.0, 1.0] {
        let pin = body.pin_where(|p| p.z * side > 0.069);
        body.move_pin(pin, dvec3(0.0, 0.0, 0.018 * side));
    }
    let (mut scene, mut look) = (Scene::default(), Look::default());
    look.crease_angle = 60.0;
    scene
        .world
        .configure(|settings| settings.ground = Some(-0.03))?;
    scene.add(body, look);
    (0..30).for_each(|_| scene.step());

    let edge = |frame: u32| {
        let x = 0.13 * (f64::from(frame) / f64::from(FRAMES) - 0.5);
        [0.05, 0.0].map(|y| dvec3(x, y, 3.0 * x * x))
    };
    for frame in 0..FRAMES {
        let blade = Blade::sweep(edge(frame), edge(frame + 1));
        scene.world.cut(
            &if frame + 1 < FRAMES {
                blade.unfinished()
            } else {
                blade
            },
            CutMode::Exact,
        );
        scene.step();
    }
    (0..30).for_each(|_| scene.step());
    scene.camera = Some(Camera::new([0.08, 0.36, 0.2], [0.0, 0.0, 0.0]));
    Renderer::new()?
        .render(&mut scene, 1280, 720)?
        .save_png("incision.png")
}
