//! Bodies in motion, against the laws that they must keep.

use tetskin::glam::{DVec3, dvec3};
use tetskin::{Body, FRAME, Material, Simd, TetMesh};

use crate::common::*;

fn angular_momentum(body: &Body) -> DVec3 {
    let center = body.center_of_mass();
    body.mesh()
        .particles()
        .map(|p| (body.positions()[p] - center).cross(body.velocities()[p]) * body.masses()[p])
        .sum()
}

/// The largest change in the length of an edge, as a share of it.
fn distortion(body: &Body) -> f64 {
    let mesh = body.mesh();
    let now = body.positions();
    let edges = mesh
        .tets()
        .flat_map(|tet| tet.faces())
        .map(|face| mesh.face_corners(face));
    edges
        .map(|[a, b, _]| {
            (now[a].distance(now[b]) / mesh.positions()[a].distance(mesh.positions()[b]) - 1.0)
                .abs()
        })
        .fold(0.0, f64::max)
}

#[test]
fn a_tumbling_body_keeps_its_momenta() {
    for substeps in [Some(10), None] {
        let mut body = Body::new(beam(4), Material::new(5e5, 0.45, 1000.0)).unwrap();
        body.set_motion(dvec3(1.0, 0.5, -0.3), dvec3(100.0, 200.0, 290.0));
        let linear = momentum(&body);
        let angular = angular_momentum(&body);
        let (mut world, id) = in_air(body, DVec3::ZERO);
        world
            .configure(|settings| settings.substeps = substeps)
            .unwrap();
        run(&mut world, 300);
        let body = world.body(id);
        let linear_error = momentum(body).distance(linear) / linear.length();
        let angular_error = angular_momentum(body).distance(angular) / angular.length();
        println!("momenta change by {linear_error:e} and {angular_error:e}");
        assert!(linear_error < 1e-3);
        assert!(angular_error < 1e-3);
        assert!(
            body.center_of_mass()
                .abs_diff_eq(dvec3(0.2, 0.05, 0.05) + linear / 4.0 * 5.0, 5e-3)
        );
    }
}

#[test]
fn a_crushed_body_recovers_and_so_do_most_scrambled_ones() {
    let recovers = |mesh: &TetMesh, spoil: &mut dyn FnMut(DVec3) -> DVec3| {
        let mut body = body(mesh.clone());
        for p in mesh.particles() {
            body.set_particle(p, spoil(mesh.positions()[p]), DVec3::ZERO);
        }
        let (mut world, id) = in_air(body, DVec3::ZERO);
        run(&mut world, 300);
        assert_sound(world.body(id));
        (world.body(id).volume() / mesh.volume() - 1.0).abs() <= 0.01
            && distortion(world.body(id)) < 0.05
    };
    for mesh in [beam(3), potato(6)] {
        assert!(recovers(&mesh, &mut |rest| rest.with_y(0.0)));
        // About one scramble in four is a knot, which is a true minimum of the energy.
        let untangles = |seed: &u64| {
            let mut random = Random(*seed);
            recovers(&mesh, &mut |_| random.vector() * 0.1)
        };
        assert!((0..8).filter(untangles).count() >= 4);
    }
}

#[test]
fn a_fall_follows_gravity_and_drag_whatever_the_damping() {
    let mut material = Material::default();
    material.damping = 1.0;
    material.drag = 2.0;
    let mut body = Body::new(potato(2), material).unwrap();
    body.set_motion(DVec3::X, DVec3::Z * 90.0);
    let spin = angular_momentum(&body);
    let (mut world, id) = in_air(body, DVec3::NEG_Y * G);
    run(&mut world, 60);
    let body = world.body(id);
    let decay = (-2f64).exp();
    assert!(
        (momentum(body) / body.mass())
            .abs_diff_eq(dvec3(decay, -G / 2.0 * (1.0 - decay), 0.0), 0.01)
    );
    assert_close(angular_momentum(body).z, spin.z * decay, 1e-3);
}

#[test]
fn damping_takes_its_share_of_a_wobble_each_frame() {
    let wobble_after_a_frame = |damping| {
        let mut material = Material::new(1.0, 0.3, 1000.0);
        material.damping = damping;
        let mesh = potato(2);
        let mut body = Body::new(mesh.clone(), material).unwrap();
        let center = body.center_of_mass();
        for p in mesh.particles() {
            body.set_particle(p, mesh.positions()[p], mesh.positions()[p] - center);
        }
        let (mut world, id) = in_air(body, DVec3::ZERO);
        world.step();
        world.body(id).max_speed()
    };
    assert_close(
        wobble_after_a_frame(0.25),
        0.75 * wobble_after_a_frame(0.0),
        1e-3,
    );
}

#[test]
fn friction_holds_a_slab_on_a_gentle_slope_and_slows_it_on_a_steep_one() {
    for degrees in [20f64, 35.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let (mut world, id) = on_floor(body(block([0.2, 0.03, 0.2], [6, 1, 6])));
        world
            .configure(|settings| settings.gravity = dvec3(sin, -cos, 0.0) * G)
            .unwrap();
        run(&mut world, 60);
        let speed = momentum(world.body(id)).x / world.body(id).mass();
        assert!(
            (speed - G * (sin - 0.5 * cos).max(0.0)).abs() < 0.03,
            "{speed} m/s on {degrees} degrees"
        );
    }
}

#[test]
fn a_dropped_body_keeps_its_volume_and_comes_to_rest() {
    for substeps in [Some(4), None, Some(60)] {
        let (mut world, id) = on_floor(body(moved(potato(6), DVec3::Y * 0.4)));
        world
            .configure(|settings| settings.substeps = substeps)
            .unwrap();
        run(&mut world, 600);
        let body = world.body(id);
        assert_close(body.volume(), body.mesh().volume(), 0.03);
        assert!(body.max_speed() < 0.01, "{} m/s", body.max_speed());
        assert!(body.bounds().min.y.abs() < 1e-5);
    }
}

#[test]
fn slivers_and_flat_tets_do_not_buzz() {
    // Move inner particles almost onto a neighbour, and one right onto it.
    let whole = block([0.2; 3], [4; 3]);
    let mut points = whole.positions().to_vec();
    for (particle, gap) in [(31, 1e-3), (62, 1e-4), (93, 0.0), (43, 1e-2)] {
        points[particle].y -= 0.05 * (1.0 - gap);
    }
    let mesh = TetMesh::new(&points, &tet_indices(&whole)).unwrap();
    assert!(mesh.repairs().flat_tets > 0);
    let (mut world, id) = on_floor(body(moved(mesh, DVec3::Y * 0.2)));
    run(&mut world, 300);
    assert!(
        world.body(id).max_speed() < 1e-3,
        "{}",
        world.body(id).max_speed()
    );
}

#[test]
fn a_body_under_the_floor_rises_without_being_thrown() {
    for depth in [0.05, 2.0] {
        let (mut world, id) = on_floor(body(moved(block([0.1; 3], [3; 3]), DVec3::NEG_Y * depth)));
        for _ in 0..120 {
            world.step();
            assert!(world.body(id).bounds().min.y < 1e-3);
            assert!(world.body(id).max_speed() < 0.3);
        }
        assert!(world.body(id).bounds().min.y > -1e-4);
    }
}

#[test]
fn a_moving_pin_carries_a_body_and_feels_its_inertia() {
    let mut body = Body::new(block([0.1; 3], [3; 3]), Material::new(1e6, 0.3, 1000.0)).unwrap();
    let pin = body.pin_where(|p| p.y > 0.099);
    let (mut world, id) = in_air(body, DVec3::NEG_Y * G);
    for frame in 1..=60 {
        world.body_mut(id).move_pin(
            pin,
            DVec3::Y * 0.5 * 3.0 * (f64::from(frame) * FRAME).powi(2),
        );
        world.step();
    }
    assert_close(world.body(id).bounds().max.y, 1.6, 1e-9);
    assert_close(world.body(id).pin_force(pin).y, -(G + 3.0), 0.02);

    world.body_mut(id).release_pin(pin);
    run(&mut world, 60);
    assert_close(momentum(world.body(id)).y, 3.0 - G, 0.02);
    assert_eq!(world.body(id).pin_force(pin), DVec3::ZERO);
}

#[test]
fn a_grab_lifts_a_body_and_a_wild_one_breaks_nothing() {
    let (mut world, id) = on_floor(body(block([0.1; 3], [4; 3])));
    let grab = world.body_mut(id).grab(dvec3(0.05, 0.1, 0.05), 0.04);
    world.body_mut(id).move_grab(grab, dvec3(0.3, 0.5, 0.05));
    run(&mut world, 240);
    let center = world.body(id).center_of_mass();
    assert!(center.abs_diff_eq(dvec3(0.3, 0.44, 0.05), 0.02), "{center}");

    let mut random = Random(1);
    for _ in 0..60 {
        world.body_mut(id).move_grab(grab, random.vector() * 1e3);
        world.step();
    }
    world.body_mut(id).release_grab(grab);
    run(&mut world, 300);
    assert!(distortion(world.body(id)) < 0.05);
    assert!(world.body(id).bounds().min.y < 1e-3);
}

/// Swings a beam onto the floor. Gives its positions, and after them its clamp's force in kilonewtons.
fn swing(simd: Simd) -> Vec<DVec3> {
    let mut body = body(moved(beam(6), DVec3::Y * 0.1));
    let clamp = body.pin_where(|p| p.x < 1e-9);
    let (mut world, id) = on_floor(body);
    world.configure(|settings| settings.simd = simd).unwrap();
    run(&mut world, 20);
    let mut state = world.body(id).positions().to_vec();
    state.push(world.body(id).pin_force(clamp) * 1e-3);
    state
}

#[test]
fn every_instruction_set_agrees_with_the_portable_one() {
    let sets = Simd::available();
    let portable = *sets.last().unwrap();
    assert_eq!(portable.name(), "portable");
    let expected = swing(portable);
    for simd in sets {
        let error = swing(simd)
            .iter()
            .zip(&expected)
            .map(|(a, b)| a.distance(*b))
            .fold(0.0, f64::max);
        println!("{} differs by {error:.1e} m", simd.name());
        assert!(error < 2e-5);
    }
}
