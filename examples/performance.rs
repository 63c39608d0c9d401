//! Schedules a cut and a grab that lifts the slice, and scrubs to and fro through them. Writes `performance_*.png`.

use tetskin::glam::dvec3;
use tetskin::mesh::BoxBuilder;
use tetskin::render::Renderer;
use tetskin::{
    Blade, Body, Camera, Look, Material, Motion, Patch, Playback, Scene, ScheduledCut,
    ScheduledGrab,
};

/// The block's front face is at z = 0.03, so the slice is 4 mm thick.
const CUT_Z: f64 = 0.026;

/// A pinned block of flesh, with all that is to happen to it.
fn performance() -> tetskin::Result<Scene> {
    let mesh = BoxBuilder::new([0.1, 0.06, 0.06])
        .cells([10, 6, 6])
        .face_colors([[0.65, 0.33, 0.23, 1.0]; 6])
        .build()?;
    let mut body = Body::new(mesh, Material::default())?;
    body.pin_where(|p| p.y < -0.029 && p.z < 0.0);
    let mut look = Look::default();
    look.crease_angle = 60.0;
    let mut scene = Scene::default();
    scene
        .world
        .configure(|settings| settings.ground = Some(-0.03))?;
    let block = scene.add(body, look);

    let edge_at = |y: f64| [dvec3(-0.1, y, CUT_Z), dvec3(0.1, y, CUT_Z)];
    let mut cut = ScheduledCut::new(Blade::sweep(edge_at(0.04), edge_at(-0.04)), 10);
    cut.frames = 20;
    scene.schedule_cut(cut)?;

    // A point of the rest shape names the same flesh wherever the cut has left it.
    let top_of_slice = Patch::at_rest([0.0, 0.03, 0.029], 0.04);
    let mut lift = ScheduledGrab::new(block, top_of_slice, 30);
    lift.motion = Motion::path([(30.0, [0.0; 3]), (70.0, [0.0, 0.08, 0.02])]);
    lift.until = Some(100);
    scene.schedule_grab(lift)?;
    Ok(scene)
}

fn main() -> tetskin::Result<()> {
    let mut scene = performance()?;
    scene.camera = Some(Camera::new([0.12, 0.08, 0.36], [0.0, 0.04, 0.02]));
    // The sun is behind the slice, which glows once it is lifted clear of the block.
    scene.lighting.sun = Some(dvec3(-0.2, 0.5, -1.0));
    scene.lighting.exposure = 0.3;
    scene.lighting.grid = false;
    // A skin measures its layers from the first shape that it sees, which must be the uncut one.
    _ = scene.rebuild_skins();

    // In whatever order the frames are visited, each is as it is in an unbroken run.
    let mut playback = Playback::new(&scene);
    let mut renderer = Renderer::new()?;
    for frame in [95, 20, 140, 50] {
        playback.seek(&mut scene, frame);
        let picture = renderer.render(&mut scene, 960, 720)?;
        picture.save_png(format!("performance_{frame:03}.png"))?;
    }
    println!("the snapshots take {} kB", playback.bytes() / 1000);
    Ok(())
}
