//! Draws a curved incision 30 mm deep in stretched flesh, which gapes. Writes `incision.png`.

use tetskin::glam::{DVec3, dvec3};
use tetskin::mesh::BoxBuilder;
use tetskin::render::Renderer;
use tetskin::{Blade, Body, Camera, CutMode, Look, Material, Scene};

/// How long the stroke takes.
const FRAMES: u32 = 40;

/// A slab whose front and back are pinned and pulled apart.
fn stretched_slab() -> tetskin::Result<Body> {
    let mesh = BoxBuilder::new([0.2, 0.06, 0.14])
        .cells([16, 5, 12])
        .face_colors([[0.65, 0.33, 0.23, 1.0]; 6])
        .build()?;
    let mut body = Body::new(mesh, Material::default())?;
    for side in [-1.0, 1.0] {
        let pin = body.pin_where(|p| p.z * side > 0.069);
        body.move_pin(pin, dvec3(0.0, 0.0, 0.018 * side));
    }
    Ok(body)
}

/// The two ends of the scalpel's edge, which stands upright and follows a parabola.
fn edge_at(frame: u32) -> [DVec3; 2] {
    let x = 0.13 * (f64::from(frame) / f64::from(FRAMES) - 0.5);
    let z = 3.0 * x * x;
    [dvec3(x, 0.05, z), dvec3(x, 0.0, z)]
}

fn main() -> tetskin::Result<()> {
    let mut look = Look::default();
    look.crease_angle = 60.0;
    let mut scene = Scene::default();
    scene
        .world
        .configure(|settings| settings.ground = Some(-0.03))?;
    scene.add(stretched_slab()?, look);
    for _ in 0..30 {
        scene.step();
    }

    for frame in 0..FRAMES {
        let mut blade = Blade::sweep(edge_at(frame), edge_at(frame + 1));
        // Each sweep but the last says that the stroke goes on.
        if frame + 1 < FRAMES {
            blade = blade.unfinished();
        }
        scene.world.cut(&blade, CutMode::Exact);
        scene.step();
    }

    // Give the wound time to open.
    for _ in 0..30 {
        scene.step();
    }
    scene.camera = Some(Camera::new([0.08, 0.36, 0.2], [0.0, 0.0, 0.0]));
    let picture = Renderer::new()?.render(&mut scene, 1280, 720)?;
    picture.save_png("incision.png")
}
