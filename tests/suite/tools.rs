//! Tools that are thin, fast, sliding or turning.

use tetskin::glam::{DQuat, DVec3, dvec3};
use tetskin::{Body, BodyId, Collider, ColliderId, Element, FRAME, Material, Shape, World};

use crate::common::*;
use crate::contact::{depth_in, overlap, placed, stiff, world_of};
use crate::models::{Triangle, closest};

fn skin_now(body: &Body) -> Vec<Triangle> {
    let corners = |face| body.mesh().face_corners(face).map(|p| body.positions()[p]);
    body.mesh().boundary().map(corners).collect()
}

/// How far a ball reaches into a body.
fn reach_into(body: &Body, center: DVec3, radius: f64) -> f64 {
    let skin = skin_now(body);
    match depth_in(&skin, center) {
        0.0 => radius - closest(&skin, center).distance,
        depth => radius + depth,
    }
}

/// A pad whose top is at y = 0, and whose bottom is held.
fn pad(size: [f64; 3], cells: [u32; 3], material: Material) -> (World, BodyId) {
    let mesh = placed(size, cells, DVec3::NEG_Y * size[1] / 2.0, DVec3::ZERO);
    let mut pad = Body::new(mesh, material).unwrap();
    pad.pin_where(|at| at.y < 1e-6 - size[1]);
    in_air(pad, DVec3::ZERO)
}

fn add(world: &mut World, shape: Shape, position: DVec3) -> ColliderId {
    world.add_collider(Collider::new(shape).unwrap().at(position))
}

/// Moves a collider by so much in one step, and gives the force on it.
fn nudge(world: &mut World, id: ColliderId, stride: DVec3) -> DVec3 {
    let collider = world.collider_mut(id).unwrap();
    collider.move_to(collider.position() + stride);
    world.step();
    world.collider(id).unwrap().force()
}

#[test]
fn a_thin_rod_stays_outside_liver_and_its_force_never_falls_away() {
    let radius = 0.0015;
    let mut random = Random(3);
    let cases = std::env::var("PROPTEST_CASES").map_or(1, |cases| cases.parse().unwrap());
    // At these two, the flesh snaps sideways from under the tip, faster than it was going.
    let mut places = vec![
        dvec3(0.011_498_6, 0.1, -0.020_722_2),
        dvec3(0.023_414_1, 0.1, 0.000_131),
    ];
    places.extend((0..cases).map(|_| (random.vector() * 0.04).with_y(0.1)));
    let rods = [
        Shape::Capsule {
            radius,
            height: 0.2,
        },
        Shape::Box(dvec3(2.0 * radius, 0.2, 2.0 * radius)),
    ];
    for element in [Element::Smoothed, Element::Linear] {
        for (shape, &place) in rods
            .iter()
            .flat_map(|rod| std::iter::repeat(rod).zip(&places))
        {
            let mut liver = Material::new(1.2e4, 0.48, 1060.0);
            liver.element = element;
            let (mut world, id) = pad([0.12, 0.06, 0.12], [13, 6, 13], liver);
            let rod = add(&mut world, shape.clone(), place);
            let mut peak = 0.0f64;
            let mut deepest = 0.0f64;
            let mut least_share = 1.0f64;
            for frame in 0..60 {
                let stride = if frame < 44 { -0.0005 } else { 0.0 };
                let force = nudge(&mut world, rod, DVec3::Y * stride).y;
                peak = peak.max(force);
                least_share = least_share.min(force / peak);
                let tip = world.collider(rod).unwrap().position() - DVec3::Y * (0.1 - radius);
                deepest = deepest.max(reach_into(world.body(id), tip, radius));
            }
            println!(
                "{element:?} {shape:?}: {peak:.2} N, never under {least_share:.2} of its peak, {deepest:.5} m inside"
            );
            assert!(deepest < 1e-3);
            assert!(least_share > 0.6);
            assert!(peak > 1.0);
        }
    }
}

#[test]
fn a_small_fast_ball_pushes_a_block_ahead() {
    let mut random = Random(5);
    let mut stayed_out = 0;
    let mut carried = 0;
    for cells in [5, 10, 5, 8].repeat(3) {
        let block = body(placed([0.1; 3], [cells; 3], DVec3::ZERO, DVec3::ZERO));
        let (mut world, id) = in_air(block, DVec3::ZERO);
        let start = (random.vector() * 0.008).with_x(-0.093);
        let ball = add(&mut world, Shape::Sphere(0.005), start);
        let mut deepest = 0.0f64;
        for _ in 0..8 {
            nudge(&mut world, ball, DVec3::X * 10.0 * FRAME);
            let center = world.collider(ball).unwrap().position();
            deepest = deepest.max(reach_into(world.body(id), center, 0.005));
        }
        let speed = momentum(world.body(id)).x / world.body(id).mass();
        println!("{cells} cells: {deepest:.5} m inside, {speed:.1} m/s");
        stayed_out += usize::from(deepest < 1e-3);
        carried += usize::from(speed > 8.0);
    }
    // The ball draws the flesh out to over twice its length, and what follows is chaotic. In about one shot in
    // five it ends a frame deeper than that, and as often the flesh slips off it.
    assert!(stayed_out >= 8, "{stayed_out} of 12");
    assert!(carried >= 8, "{carried} of 12");
}

#[test]
fn blocks_that_are_pressed_to_half_their_height_stay_out_of_each_other() {
    for (shift, turn, side, height) in [
        (0.007, 0.4, 0.1, 0.1),
        (0.007, 0.4, 0.1, 0.05),
        (0.003, 0.3, 0.06, 0.05),
        (0.0, 0.0, 0.1, 0.1),
        (0.01, 0.8, 0.07, 0.06),
        (0.0, 0.1, 0.12, 0.06),
    ] {
        let mut lower = body(placed(
            [0.1, height, 0.1],
            [6, 4, 6],
            DVec3::Y * height / 2.0,
            DVec3::ZERO,
        ));
        lower.pin_where(|at| at.y < 1e-6);
        let center = dvec3(shift, 1.5 * height + 0.001, 0.0);
        let mut upper = body(placed(
            [side, height, side],
            [5, 3, 5],
            center,
            DVec3::Y * turn,
        ));
        let top = upper.pin_where(|at| at.y > 2.0 * height);
        let (mut world, ids) = world_of([lower, upper], 0.0, None);
        let mut deepest = 0.0f64;
        for frame in 1..=120 {
            let offset = -(height + 0.001) * (f64::from(frame) / 100.0).min(1.0);
            world.body_mut(ids[1]).move_pin(top, DVec3::Y * offset);
            world.step();
            if frame % 10 == 0 {
                deepest = deepest.max(overlap(&world));
            }
        }
        let force = world.body(ids[1]).pin_force(top).y;
        println!("{deepest:.5} m inside, {force:.0} N");
        assert!(deepest < 0.1 * 0.1 / 6.0);
    }
}

#[test]
fn a_sliding_sphere_has_a_smooth_force() {
    let radius = 0.02;
    for (depth, friction, heading) in [
        (0.005, 0.5, DVec3::X),
        (0.005, 0.0, DVec3::X),
        (0.01, 0.5, DVec3::X),
        (0.01, 0.0, DVec3::X),
        (0.0025, 0.0, DVec3::X),
    ] {
        let (mut world, _) = pad([0.18, 0.05, 0.12], [18, 5, 12], Material::default());
        world.configure(|all| all.friction = friction).unwrap();
        let sphere = add(
            &mut world,
            Shape::Sphere(radius),
            DVec3::Y * radius - heading * 0.04,
        );
        for _ in 0..10 {
            nudge(&mut world, sphere, DVec3::NEG_Y * depth / 10.0);
        }
        let slide = (0..120).map(|_| nudge(&mut world, sphere, heading * 0.0005).length());
        let forces = &slide.collect::<Vec<_>>()[50..];
        let mean = forces.iter().sum::<f64>() / forces.len() as f64;
        let ripple = (forces.iter())
            .map(|force| (force / mean - 1.0).abs())
            .fold(0.0, f64::max);
        println!("{depth} m deep, friction {friction}: {mean:.2} N, ripple {ripple:.3}");
        assert!(ripple < 0.05);
    }
}

#[test]
fn nothing_catches_on_the_seam_between_flush_colliders() {
    for (young, turn) in [(5e4, 0.0), (1e6, 0.0), (2e5, 0.5)] {
        let distance_over = |tiles: u32| {
            let center = dvec3(0.075, 0.02, 0.0);
            let mut slab = stiff(
                placed([0.1, 0.04, 0.1], [4, 2, 4], center, DVec3::Y * turn),
                young,
            );
            slab.set_motion(DVec3::X, DVec3::ZERO);
            let (mut world, id) = in_air(slab, DVec3::NEG_Y * G);
            world.configure(|all| all.friction = 0.1).unwrap();
            let length = 0.9 / f64::from(tiles);
            for tile in 0..tiles {
                let middle = dvec3((f64::from(tile) + 0.5) * length, -0.05, 0.0);
                add(&mut world, Shape::Box(dvec3(length, 0.1, 0.4)), middle);
            }
            run(&mut world, 70);
            world.body(id).center_of_mass().x - center.x
        };
        println!("{young}: {} {}", distance_over(6), distance_over(1));
        // It stops after v² / 2 μ g.
        assert_close(distance_over(6), 1.0 / (0.2 * G), 0.03);
    }
}

/// Saint-Venant's torque is 0.1406 G a⁴ for each radian a metre.
#[test]
fn a_pin_that_twists_a_beam_reports_saint_venants_torque() {
    let angle = 10f64.to_radians();
    let mut bar = body(beam(6));
    let root = bar.pin_where(|at| at.x < 1e-4);
    let end = bar.pin_where(|at| at.x > 0.3999);
    let (mut world, id) = in_air(bar, DVec3::ZERO);
    for frame in 1..=70 {
        let share = (f64::from(frame) / 30.0).min(1.0);
        world
            .body_mut(id)
            .turn_pin(end, DQuat::from_rotation_x(angle * share));
        world.step();
    }
    let expected = 0.1406 * 5e4 / 2.9 * 1e-4 * angle / 0.4;
    println!("{} for {expected}", world.body(id).pin_torque(end));
    assert_close(world.body(id).pin_torque(end).x, -expected, 0.1);
    assert_close(world.body(id).pin_torque(root).x, expected, 0.1);
}

#[test]
fn a_pin_reports_the_moment_of_a_weight_about_its_pivot() {
    let mut bar = stiff(beam(2), 2e6);
    let root = bar.pin_where(|at| at.x < 1e-4);
    bar.set_pin_pivot(root, dvec3(-0.1, 0.0, 0.05));
    let (mut world, id) = in_air(bar, DVec3::NEG_Y * G);
    run(&mut world, 150);
    let lever = world.body(id).center_of_mass().x + 0.1;
    assert_close(world.body(id).pin_torque(root).z, -4.0 * G * lever, 0.02);
}

#[test]
fn a_collider_reports_the_moment_of_a_weight_about_its_pivot() {
    let block = body(placed([0.1; 3], [3; 3], dvec3(0.2, 0.05, 0.0), DVec3::ZERO));
    let (mut world, _) = in_air(block, DVec3::NEG_Y * G);
    let shelf = add(
        &mut world,
        Shape::Box(dvec3(1.0, 0.1, 0.4)),
        DVec3::NEG_Y * 0.05,
    );
    run(&mut world, 60);
    assert_close(world.collider(shelf).unwrap().torque().z, -0.2 * G, 0.02);
    let shelf = world.collider_mut(shelf).unwrap();
    shelf.set_pivot(dvec3(0.5, 0.0, 0.0));
    assert_close(shelf.torque().z, 0.3 * G, 0.02);
}

#[test]
fn spinning_rollers_carry_a_block_at_their_surfaces_speed() {
    let radius = 0.02;
    let block = placed([0.2, 0.04, 0.08], [16, 3, 4], DVec3::Y * 0.02, DVec3::ZERO);
    let (mut world, id) = in_air(stiff(block, 5e5), DVec3::NEG_Y * G);
    let across = DQuat::from_rotation_x(90f64.to_radians());
    let mut rollers = Vec::new();
    for number in -2..5 {
        let shape = Shape::Capsule {
            radius,
            height: 0.3,
        };
        let place = dvec3(0.045 * f64::from(number), -radius, 0.0);
        let roller = add(&mut world, shape, place);
        world.collider_mut(roller).unwrap().set_pose(place, across);
        rollers.push(roller);
    }
    let mut places = Vec::new();
    for frame in 1..=60 {
        let rotation = DQuat::from_rotation_z(-5.0 * FRAME * f64::from(frame)) * across;
        for &roller in &rollers {
            let roller = world.collider_mut(roller).unwrap();
            roller.move_to_pose(roller.position(), rotation);
        }
        world.step();
        places.push(world.body(id).center_of_mass().x);
    }
    println!("{}", (places[59] - places[29]) / 0.5);
    assert_close((places[59] - places[29]) / 0.5, 5.0 * radius, 0.03);
}

#[test]
fn a_turntable_carries_a_block_round() {
    let center = dvec3(0.15, 0.02, 0.0);
    let block = body(placed([0.06, 0.04, 0.06], [3, 2, 3], center, DVec3::ZERO));
    let (mut world, id) = in_air(block, DVec3::NEG_Y * G);
    let table = add(
        &mut world,
        Shape::Box(dvec3(0.5, 0.1, 0.5)),
        DVec3::NEG_Y * 0.05,
    );
    let mut rotation = DQuat::IDENTITY;
    for frame in 0..=90 {
        rotation = DQuat::from_rotation_y(2.0 * (f64::from(frame) / 90.0).powi(2));
        let table = world.collider_mut(table).unwrap();
        table.move_to_pose(table.position(), rotation);
        world.step();
    }
    let miss = world.body(id).center_of_mass().distance(rotation * center);
    assert!(miss < 0.003, "{miss}");
}

/// Two jaws swing shut on a block, and rise. Gives their grip, and how far the block rose.
fn lift_with_jaws(friction: f64) -> (f64, f64) {
    let block = body(placed([0.04; 3], [4; 3], DVec3::Y * 0.02, DVec3::ZERO));
    let (mut world, id) = on_floor(block);
    let mut jaws = Vec::new();
    for side in [-1.0, 1.0] {
        let jaw = add(&mut world, Shape::Box(dvec3(0.01, 0.08, 0.06)), DVec3::ZERO);
        (world
            .collider_mut(jaw)
            .unwrap()
            .set_friction(Some(friction)))
        .unwrap();
        jaws.push((jaw, side));
    }
    let mut grip = 0.0;
    for frame in 0..=100 {
        let opening = 0.2 * (1.0 - f64::from(frame) / 30.0).max(0.0);
        let height = 0.05 * (f64::from(frame - 40) / 60.0).max(0.0).powi(2);
        for &(jaw, side) in &jaws {
            let hinge = dvec3(side * 0.0245, 0.07 + height, 0.0);
            let rotation = DQuat::from_rotation_z(side * opening);
            let position = hinge + rotation * DVec3::NEG_Y * 0.04;
            let jaw = world.collider_mut(jaw).unwrap();
            if frame == 0 {
                jaw.set_pose(position, rotation);
            }
            jaw.move_to_pose(position, rotation);
        }
        world.step();
        if frame == 55 {
            grip = world.collider(jaws[1].0).unwrap().force().x;
        }
    }
    (grip, world.body(id).center_of_mass().y - 0.02)
}

#[test]
fn jaws_lift_a_block_only_if_twice_friction_times_grip_exceeds_its_weight() {
    let weight = 0.064 * G;
    for (friction, should_lift) in [(0.17, true), (0.1, false)] {
        let (grip, rise) = lift_with_jaws(friction);
        let share = 2.0 * friction * grip / weight;
        println!("{grip:.2} N can bear {share:.2} of the weight; it rose {rise:.4} m");
        assert_eq!(share > 1.0, should_lift);
        assert!((0.6..1.5).contains(&share));
        assert!((rise - if should_lift { 0.05 } else { 0.0 }).abs() < 0.002);
    }
}
