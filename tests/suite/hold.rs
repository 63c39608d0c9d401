//! Flesh that keeps to a pose, or to its own shape.

use tetskin::glam::{DAffine3, DVec3, Vec3, dvec3};
use tetskin::{Blade, Body, BodyId, Collider, CutMode, Material, Scene, Shape};

use crate::cli::folder_with;
use crate::common::*;
use crate::rig_files::{FILES, FRAMES, animated, corners, furthest};

/// The fixture's arm, in its own skin, playing its clip.
fn arm(file: &str, world: &str, keys: &str) -> (Scene, BodyId) {
    let model = animated(file);
    let clip = model.rig().unwrap().clips().next().unwrap();
    let text = format!(
        "[world]\n{world}\n[[body]]\nmesh = '{file}'\nskin = 'model'\ntets = 400\nanimation = '{clip}'\n{keys}"
    );
    let scene = Scene::from_toml(&text, fixture("animated")).unwrap();
    let (id, _) = scene.world.bodies().next().unwrap();
    (scene, id)
}

fn across_arm(height: f64) -> Blade {
    let edge = |x: f64| [[x, height, -1.0], [x, height, 1.0]];
    Blade::sweep(edge(-0.1), edge(0.1))
}

fn skin_points(scene: &mut Scene) -> Vec<DVec3> {
    let (_, skin) = scene.rebuild_skins().next().unwrap();
    let vertices = skin.model().unwrap().vertices().iter();
    vertices
        .map(|vertex| Vec3::from(vertex.position).into())
        .collect()
}

#[test]
fn at_a_hold_of_one_the_skin_is_the_animation() {
    for file in FILES {
        // Neither the floor nor a collider may move it.
        let (mut scene, _) = arm(file, "ground = 0.02", "hold = 1");
        let ball = Collider::new(Shape::Sphere(0.03)).unwrap();
        scene.world.add_collider(ball.at([0.0, 0.2, 0.1]));
        for frame in FRAMES {
            let steps = 2 * frame - scene.world.frame() as u32;
            run_scene(&mut scene, steps);
            let shown = corners(&animated(&format!("frame{frame}.obj")));
            let error = furthest(&shown, &skin_points(&mut scene));
            assert!(error < 3e-4, "{file}, frame {frame}: {error}");
        }
    }
}

/// The root mean square of how far the skin is from the animation in a loop, as a share of the size.
fn lag(steps_per_second: u32, size: f64, keys: &str) -> f64 {
    let world = format!(
        "ground = -9\ntime_step = {}",
        1.0 / f64::from(steps_per_second)
    );
    let open = |keys: &str| {
        arm(
            FILES[0],
            &world,
            &format!("parts = ['Arm']\nsize = {size}\n{keys}"),
        )
        .0
    };
    let mut scenes = [open(keys), open("hold = 1")];
    let mut sum = 0.0;
    for _ in 0..30 {
        let [own, exact] = scenes.each_mut().map(|scene| {
            run_scene(scene, steps_per_second / 30);
            skin_points(scene)
        });
        let squares = own.iter().zip(&exact).map(|(a, b)| a.distance_squared(*b));
        sum += squares.sum::<f64>() / own.len() as f64;
    }
    (sum / 30.0).sqrt() / size
}

#[test]
fn a_hold_has_the_same_effect_at_any_time_step_size_and_stiffness() {
    let usual = lag(60, 0.3, "");
    assert!(usual > 0.004, "{usual}");
    for other in [
        lag(240, 0.3, ""),
        lag(60, 2.0, ""),
        lag(60, 0.3, "young = 5e3"),
        lag(60, 0.3, "young = 1e6"),
    ] {
        assert_close(other, usual, 0.2);
    }
    assert!(lag(60, 0.3, "hold = 0.3") > 2.0 * usual);
    assert!(lag(60, 0.3, "hold = 0.8") < 0.3 * usual);
}

#[test]
fn a_region_has_its_own_hold() {
    let region =
        "[[body.region]]\nshape = 'sphere'\nradius = 0.1\nposition = [0, 0.3, 0.07]\nhold = 1";
    let keys = format!("parts = ['Arm']\nhold = 0.3\n{region}");
    let (mut scene, _) = arm(FILES[0], "", &keys);
    run_scene(&mut scene, 22);
    let mut shown = corners(&animated("frame11.obj"));
    shown.retain(|at| at.x < 0.1);
    let skin = skin_points(&mut scene);
    let error_from = |range: std::ops::Range<f64>| {
        let mut part = shown.clone();
        part.retain(|at| range.contains(&at.length()));
        assert!(!part.is_empty());
        furthest(&part, &skin)
    };
    assert!(error_from(0.26..1.0) < 3e-4);
    assert!(error_from(0.0..0.14) > 1e-3);
}

/// The arm with no clip, which a program is to drive, and the particle at its tip.
fn driven_arm() -> (Scene, BodyId, usize) {
    let (mut scene, id) = arm(FILES[0], "ground = -9", "parts = ['Arm']");
    let body = scene.world.body_mut(id);
    let pose = body.rig().unwrap().rest_pose();
    body.set_pose(&pose).unwrap();
    let height = |particle: &usize| body.positions()[*particle].y;
    let tip = (0..body.positions().len()).max_by(|a, b| height(a).total_cmp(&height(b)));
    (scene, id, tip.unwrap())
}

fn shift_pose(body: &mut Body, shift: DVec3) {
    let mut pose = body.rig().unwrap().rest_pose();
    for joint in &mut pose.joints {
        *joint = DAffine3::from_translation(shift) * *joint;
    }
    body.set_pose(&pose).unwrap();
}

#[test]
fn a_tip_lags_behind_a_programs_pose_overshoots_it_and_sleeps_there() {
    let (mut scene, id, tip) = driven_arm();
    let start = scene.world.body(id).positions()[tip];
    let mut errors = Vec::new();
    for frame in 1..=200 {
        let shift = DVec3::X * 0.005 * f64::from(frame.min(20));
        shift_pose(scene.world.body_mut(id), shift);
        scene.step();
        errors.push(scene.world.body(id).positions()[tip].x - start.x - shift.x);
    }
    assert!(errors[3] < -0.003, "{errors:?}");
    assert!(errors[23] > 0.003, "{errors:?}");
    assert!(errors[199].abs() < 1e-4, "{errors:?}");
    assert!(scene.world.body(id).is_asleep());

    // A jump across the level takes the flesh along, and flings nothing.
    shift_pose(scene.world.body_mut(id), DVec3::Z * 50.0);
    scene.step();
    assert_close(
        scene.world.body(id).positions()[tip].z - start.z,
        50.0,
        1e-5,
    );
    assert!(scene.world.body(id).max_speed() < 0.01);
}

#[test]
fn a_pose_of_another_rig_is_refused() {
    let (mut scene, id, _) = driven_arm();
    let body = scene.world.body_mut(id);
    let mut pose = body.rig().unwrap().rest_pose();
    pose.morphs[0] = f64::NAN;
    assert_mentions(body.set_pose(&pose).unwrap_err(), &["finite"]);
    pose.joints.pop();
    assert_mentions(body.set_pose(&pose).unwrap_err(), &["3 joints", "has 4"]);
}

#[test]
fn held_flesh_gives_way_to_a_collider() {
    let (mut scene, id, tip) = driven_arm();
    let start = scene.world.body(id).positions()[tip];
    let ball = Collider::new(Shape::Sphere(0.05)).unwrap();
    let ball = scene
        .world
        .add_collider(ball.at(start + dvec3(-0.09, -0.02, 0.0)));
    for step in 1..=30 {
        let place = start + dvec3(-0.09 + 0.0016 * f64::from(step), -0.02, 0.0);
        scene.world.collider_mut(ball).unwrap().move_to(place);
        scene.step();
    }
    assert!(scene.world.body(id).positions()[tip].x - start.x > 0.003);
    assert!(scene.world.collider(ball).unwrap().force().x < -1.0);
}

#[test]
fn a_piece_that_is_cut_off_keeps_its_speed_falls_and_rests_while_the_rest_plays_on() {
    let (mut scene, id) = arm(FILES[0], "ground = -0.05\nbounce = 0", "damping = 0.3");
    run_scene(&mut scene, 12);
    // The larger part is the one that is cut off.
    scene.world.cut(&across_arm(0.11), CutMode::Exact);
    let body = scene.world.body(id);
    assert_sound_but_for_mass(body);
    for particle in body.mesh().particles() {
        assert_close(
            body.joint_weights(particle).map(|(_, weight)| weight).sum(),
            1.0,
            1e-5,
        );
    }
    // The box has a piece of its own, which was never joined to the root.
    let limp = Vec::from_iter((0..body.piece_count()).filter(|&piece| body.is_limp(piece)));
    let [tip] = limp[..] else {
        panic!("{limp:?}");
    };
    let center = |scene: &Scene| scene.world.body(id).pieces()[tip].center;
    let start = center(&scene);
    scene.step();
    assert!(start.y > 0.15);
    assert!((center(&scene).z - start.z) * 60.0 > 0.05);

    run_scene(&mut scene, 400);
    let fallen = center(&scene);
    scene.step();
    assert!(fallen.y < 0.0, "{fallen}");
    assert!(center(&scene).distance(fallen) * 60.0 < 0.01);
    assert!(scene.world.body(id).max_speed() > 0.05);
}

#[test]
fn a_saved_rig_goes_on_just_as_it_would_have() {
    let folder = folder_with(&[]);
    let (mut scene, id) = arm(FILES[2], "", "");
    run_scene(&mut scene, 12);
    scene.world.cut(&across_arm(0.24), CutMode::Exact);
    run_scene(&mut scene, 3);
    scene.save(folder.path().join("saved.toml")).unwrap();
    let mut saved = Scene::open(folder.path().join("saved.toml")).unwrap();
    assert_eq!(saved.warnings(), [""; 0]);
    for frames in [0, 60] {
        run_scene(&mut scene, frames);
        run_scene(&mut saved, frames);
        assert_eq!(
            first_body(&saved.world).positions(),
            scene.world.body(id).positions()
        );
        assert!(furthest(&skin_points(&mut scene), &skin_points(&mut saved)) < 1e-6);
    }
}

fn with_hold(mesh: tetskin::TetMesh, hold: f64) -> Body {
    let mut material = Material::new(2e3, 0.45, 1000.0);
    material.hold = hold;
    Body::new(mesh, material).unwrap()
}

#[test]
fn with_no_rig_a_soft_pillar_keeps_its_shape_at_any_size() {
    let shrinking = |size: f64, hold: f64| {
        let (mut world, id) = on_floor(with_hold(
            block([size / 3.0, size, size / 3.0], [3, 9, 3]),
            hold,
        ));
        run(&mut world, 120);
        1.0 - world.body(id).bounds().max.y / size
    };
    assert!(shrinking(0.3, 0.0) > 0.3);
    for size in [0.3, 3.0] {
        let held = shrinking(size, 0.5);
        assert!(held > 0.0 && held < 0.003, "{size} m: {held}");
    }
}

#[test]
fn with_no_rig_a_held_body_still_falls_and_tumbles() {
    let mut body = with_hold(potato(4), 0.5);
    body.set_motion(DVec3::X, DVec3::Z * 90.0);
    let mut rigid = body.clone();
    let mut material = rigid.material();
    material.hold = 0.0;
    material.rigid = true;
    rigid.set_material(material).unwrap();
    let start = body.center_of_mass();

    let [held, rigid] = [body, rigid].map(|body| {
        let (mut world, id) = in_air(body, DVec3::NEG_Y * G);
        run(&mut world, 60);
        world.body(id).clone()
    });
    let fall = held.center_of_mass() - start;
    assert!(fall.distance(dvec3(1.0, -G / 2.0, 0.0)) < 0.01, "{fall}");
    let apart = held
        .positions()
        .iter()
        .zip(rigid.positions())
        .map(|(a, b)| a.distance(*b));
    assert!(apart.fold(0.0, f64::max) < 0.01);
}

#[test]
fn a_pin_bears_the_weight_of_a_held_body() {
    let mut body = with_hold(beam(2), 0.5);
    let clamp = body.pin_where(|at| at.x < 1e-6);
    let (mut world, id) = in_air(body, DVec3::NEG_Y * G);
    run(&mut world, 120);
    let body = world.body(id);
    assert_close(body.pin_force(clamp).y, -G * body.mass(), 0.01);
    assert!(body.bounds().min.y > -0.01);
}
