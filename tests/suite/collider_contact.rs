//! Bodies against colliders, and against pinned bodies that stand in for them.

use tetskin::glam::{DQuat, DVec3, dvec3};
use tetskin::{Body, Collider, FRAME, Scene, Shape, Surface};

use crate::common::*;
use crate::contact::{SIDE, cube, placed, stiff, world_of};
use crate::models::{Triangle, ball, brick};

#[test]
fn nothing_passes_through_a_thin_plate() {
    let size = [2.0, 0.005, 2.0];
    let square = [
        [-1.0, -1.0],
        [1.0, -1.0],
        [1.0, 1.0],
        [-1.0, -1.0],
        [1.0, 1.0],
        [-1.0, 1.0],
    ]
    .map(|[x, z]| dvec3(x, 0.0, z));
    let mesh = |triangles: Vec<Triangle>| Some(Shape::Mesh(Surface::new(triangles).unwrap()));
    // `None` stands for a plate that is a pinned body rather than a collider.
    let plates = [
        Some(Shape::Box(size.into())),
        mesh(brick(DVec3::ZERO, size)),
        mesh(square.as_chunks().0.to_vec()),
        None,
    ];
    for (kind, plate) in plates.into_iter().enumerate() {
        for (cells, side, turn) in [
            (5, SIDE, DVec3::ZERO),
            (8, 0.1, DVec3::ZERO),
            (5, SIDE, dvec3(0.5, 0.1, 0.4)),
        ] {
            let mut bullet = body(placed([side; 3], [cells; 3], DVec3::Y * 0.37, turn));
            bullet.set_motion(DVec3::NEG_Y * 10.0, DVec3::ZERO);
            let (mut world, id) = in_air(bullet, DVec3::ZERO);
            if let Some(shape) = plate.clone() {
                world.add_collider(Collider::new(shape).unwrap());
            } else {
                let soft = world.add(body(placed(size, [12, 1, 12], DVec3::ZERO, DVec3::ZERO)));
                world.body_mut(soft).pin_where(|_| true);
            }
            run(&mut world, 30);
            println!(
                "{kind}, {cells}: lowest {:.4}, rising at {:.2}",
                world.body(id).bounds().min.y,
                momentum(world.body(id)).y / world.body(id).mass()
            );
            assert!(world.body(id).bounds().min.y > 0.0);
            assert!(momentum(world.body(id)).y > 0.0);
        }
    }
}

#[test]
fn each_shape_of_collider_bears_a_resting_bodys_weight() {
    let bowl = ball(DVec3::Y * 0.4, 0.4)
        .into_iter()
        .filter(|corners| corners[0].y < 0.3);
    let across = DQuat::from_rotation_x(90f64.to_radians());
    let rails = |shape: Shape, drop: f64| {
        [-0.063, 0.063]
            .map(|x| (shape.clone(), dvec3(x, -drop, 0.0), across))
            .to_vec()
    };
    let scenes = [
        vec![(
            Shape::Box(dvec3(1.0, 0.1, 1.0)),
            DVec3::NEG_Y * 0.05,
            DQuat::IDENTITY,
        )],
        vec![(Shape::Sphere(2.0), DVec3::NEG_Y * 2.0, DQuat::IDENTITY)],
        vec![(
            Shape::Mesh(Surface::new(bowl).unwrap()),
            DVec3::NEG_Y * 0.03,
            DQuat::IDENTITY,
        )],
        // These two are far thinner than the space between particles.
        rails(
            Shape::Capsule {
                radius: 0.004,
                height: 0.6,
            },
            0.004,
        ),
        rails(Shape::Box(dvec3(0.004, 0.6, 0.1)), 0.05),
    ];
    for (kind, colliders) in scenes.into_iter().enumerate() {
        let slab = placed([SIDE, 0.08, SIDE], [5, 2, 5], DVec3::Y * 0.05, DVec3::ZERO);
        let (mut world, id) = in_air(stiff(slab, 2e5), DVec3::NEG_Y * G);
        for (shape, position, rotation) in colliders {
            let mut collider = Collider::new(shape).unwrap();
            collider.set_pose(position, rotation);
            world.add_collider(collider);
        }
        run(&mut world, 240);
        let force = world
            .colliders()
            .map(|(_, collider)| collider.force())
            .sum::<DVec3>();
        let body = world.body(id);
        println!(
            "{kind}: {force:.3} for {:.3} N, at {:.4}, {:.2} mm/s",
            G * body.mass(),
            body.center_of_mass().y,
            1e3 * body.max_speed()
        );
        assert!(force.abs_diff_eq(DVec3::NEG_Y * G * body.mass(), 0.02 * G * body.mass()));
        assert!(body.center_of_mass().y > 0.03);
    }
}

#[test]
fn a_slab_holds_on_a_gentle_slope_and_slides_down_a_steep_one() {
    for (degrees, is_soft) in [(20f64, false), (35.0, false), (20.0, true), (35.0, true)] {
        let turn = DVec3::Z * degrees.to_radians();
        let size = [4.0, 0.1, 0.6];
        let tilt = DQuat::from_scaled_axis(turn);
        let (sin, cos) = turn.z.sin_cos();
        let slab = placed(
            [SIDE, 0.04, SIDE],
            [8, 2, 8],
            tilt * dvec3(1.0, 0.07, 0.0),
            turn,
        );
        let (mut world, id) = in_air(stiff(slab, 2e5), DVec3::NEG_Y * G);
        if is_soft {
            let slope = world.add(body(placed(size, [40, 1, 6], DVec3::ZERO, turn)));
            world.body_mut(slope).pin_where(|_| true);
        } else {
            let mut slope = Collider::new(Shape::Box(size.into())).unwrap();
            slope.set_pose(DVec3::ZERO, tilt);
            world.add_collider(slope);
        }
        let speed = |body: &Body| momentum(body).length() / body.mass();
        run(&mut world, 30);
        let start = world.body(id).center_of_mass();
        let early = speed(world.body(id));
        run(&mut world, 60);
        let end = world.body(id).center_of_mass();
        let late = speed(world.body(id));
        println!(
            "{degrees}: moved {:.2} mm, gained {:.4} for {:.4}",
            1e3 * start.distance(end),
            late - early,
            G * (sin - 0.5 * cos)
        );
        // With a friction of 0.5, sliding starts at 26.6 degrees.
        if degrees < 26.0 {
            assert!(start.distance(end) < 5e-4);
        } else {
            assert_close(late - early, G * (sin - 0.5 * cos), 0.1);
        }
    }
}

#[test]
fn a_moving_collider_carries_what_rests_on_it() {
    let (mut world, id) = in_air(
        stiff(placed([0.1; 3], [4; 3], DVec3::Y * 0.1, DVec3::ZERO), 2e5),
        DVec3::NEG_Y * G,
    );
    let belt = world.add_collider(Collider::new(Shape::Box(dvec3(1.0, 0.1, 1.0))).unwrap());
    for frame in 1..=120 {
        world
            .collider_mut(belt)
            .unwrap()
            .move_to(dvec3(0.2, 0.1, 0.0) * f64::from(frame) * FRAME);
        world.step();
    }
    assert!(
        (momentum(world.body(id)) / world.body(id).mass()).abs_diff_eq(dvec3(0.2, 0.1, 0.0), 0.005)
    );
}

#[test]
fn a_moving_collider_presses_with_the_force_of_elasticity() {
    // With no friction, a block that is squeezed by 2% pushes back with E A times that.
    let (mut world, _) = world_of([cube(4, DVec3::Y * 0.1)], 0.0, Some(0.0));
    world
        .configure(|settings| {
            settings.friction = 0.0;
            settings.substeps = Some(40);
        })
        .unwrap();
    let ram = world.add_collider(
        Collider::new(Shape::Box(DVec3::ONE))
            .unwrap()
            .at([0.0, 0.7, 0.0]),
    );
    for frame in 1..=150 {
        world
            .collider_mut(ram)
            .unwrap()
            .move_to(DVec3::Y * (0.7 - 0.004 * (f64::from(frame) / 60.0).min(1.0)));
        world.step();
    }
    assert_close(
        world.collider(ram).unwrap().force().y,
        5e4 * SIDE * SIDE * 0.02,
        0.05,
    );
}

#[test]
fn a_pin_feels_what_rests_on_its_body() {
    let (mut world, ids) = world_of(
        [
            cube(3, DVec3::ZERO),
            stiff(placed([0.1; 3], [4; 3], DVec3::Y * 0.15, DVec3::ZERO), 2e5),
        ],
        G,
        None,
    );
    let pin = world.body_mut(ids[0]).pin_where(|_| true);
    run(&mut world, 180);
    assert_close(world.body(ids[0]).pin_force(pin).y, -G * 9.0, 0.01);
}

#[test]
fn a_sphere_that_is_held_deep_in_soft_flesh_leaves_it_still() {
    let text = "[world]\ngravity = [0, 0, 0]\nsleep = false
        [[body]]\nmesh = 'builtin:box'\nsides = [0.1, 0.04, 0.06]\ntets = 4860\nmaterial = 'liver'
        region = [{ shape = 'sphere', radius = 0.012, position = [0.025, 0.022, 0], young = 2e5 }]
        pin = [{ name = 'base', min = [-1, -1, -1], max = [1, 0, 1] }]
        [[collider]]\nname = 'probe'\nshape = 'sphere'\nradius = 0.01\nposition = [0.025, 0.05, 0]
        path = [[60, 0, -0.008, 0]]";
    let mut scene = Scene::from_toml(text, "").unwrap();
    run_scene(&mut scene, 90);
    let held = scene.forces()["probe"].y;
    // With 120 substeps, where the order of the contacts matters little, it is 4.50 N.
    assert_close(held, 4.5, 0.05);
    for _ in 0..4 {
        let before = first_body(&scene.world).positions().to_vec();
        scene.step();
        for (before, after) in before.iter().zip(first_body(&scene.world).positions()) {
            assert!(before.distance(*after) < 2e-5, "{before} to {after}");
        }
        assert_close(scene.forces()["probe"].y, held, 1e-3);
        assert_close(-scene.forces()["base"].y, held, 0.01);
    }
}
