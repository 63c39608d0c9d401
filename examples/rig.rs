//! Drives a rig as an engine would, with joint matrices in every frame, and cuts it. Writes `rig.glb`.
//!
//! The clip here stands for the engine's animation system, which also walks the character in a circle.

use tetskin::glam::{DAffine3, DVec3};
use tetskin::{AnimationExport, Blade, CutMode, Progress, Scene};

/// In radians a second.
const TURN_RATE: f64 = 1.2;
const CIRCLE_RADIUS: f64 = 0.3;

fn main() -> tetskin::Result<()> {
    let text = "[[body]]\nmesh = 'builtin:rabbit'\nskin = 'model'\ntets = 2000";
    let mut scene = Scene::from_toml(text, "")?;
    let (id, body) = scene.world.bodies().next().expect("the scene has a body");
    let rig = body.rig().expect("the rabbit is rigged").clone();
    let duration = rig.duration("Hop")?;

    let mut export = AnimationExport::start("rig.glb", &scene)?;
    for frame in 0..240 {
        let seconds = f64::from(frame) / 60.0;
        let on_circle = DAffine3::from_rotation_y(TURN_RATE * seconds)
            * DAffine3::from_translation(DVec3::Z * CIRCLE_RADIUS);
        let mut pose = rig.pose("Hop", seconds % duration)?;
        for joint in &mut pose.joints {
            *joint = on_circle * *joint;
        }
        scene.world.body_mut(id).set_pose(&pose)?;

        if frame == 135 {
            let at_ears = |x: f64| [[x, 0.2, -1.0], [x, 0.2, 1.0]];
            scene
                .world
                .cut(&Blade::sweep(at_ears(-1.0), at_ears(1.0)), CutMode::Exact);
        }
        scene.step();
        export.add(&mut scene)?;
    }

    let body = scene.world.body(id);
    let limp = (0..body.piece_count()).filter(|&piece| body.is_limp(piece));
    println!("{} of {} pieces are limp", limp.count(), body.piece_count());
    export.finish(&Progress::default())
}
