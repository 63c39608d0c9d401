//! Bodies at rest, against finite elements and formulas.

use tetskin::glam::{DAffine3, DQuat, DVec3, dvec3};
use tetskin::{Body, Element, Material, Region};

use crate::common::*;

/// A clamped beam of linear tets that has come to rest, measured in its own frame.
struct Cantilever {
    sag: f64,
    clamp_force: DVec3,
    substeps: u32,
}

fn cantilever(
    across: u32,
    young: f64,
    poisson: f64,
    substeps: Option<u32>,
    pose: DAffine3,
) -> Cantilever {
    let level = beam(across);
    let mut mesh = level.clone();
    mesh.transform(pose).unwrap();
    let mut material = Material::new(young, poisson, 1000.0);
    material.element = Element::Linear;
    material.damping = 0.3;
    let mut body = Body::new(mesh, material).unwrap();
    let clamp = body.pin(level.particles().filter(|&p| level.positions()[p].x < 1e-9));
    let (mut world, id) = in_air(body, pose.transform_vector3(DVec3::NEG_Y * G));
    world
        .configure(|settings| settings.substeps = substeps)
        .unwrap();
    run(&mut world, 150);

    let body = world.body(id);
    let back = pose.inverse();
    assert!(
        body.max_speed() < 2e-3,
        "still moving at {}",
        body.max_speed()
    );
    let tip = level
        .particles()
        .filter(|&p| level.positions()[p].x > 0.3999);
    let sags: Vec<_> = tip
        .map(|p| level.positions()[p].y - back.transform_point3(body.positions()[p]).y)
        .collect();
    Cantilever {
        sag: sags.iter().sum::<f64>() / sags.len() as f64,
        clamp_force: back.transform_vector3(body.pin_force(clamp)),
        substeps: world.substeps(),
    }
}

/// Cells across, Young's modulus, Poisson's ratio, and the sag of the same mesh and energy by
/// Newton's method in double precision.
const NEWTON: [(u32, f64, f64, f64); 7] = [
    (6, 5e5, 0.45, 0.058041),
    (6, 1e5, 0.3, 0.257834),
    (4, 5e5, 0.45, 0.047031),
    (8, 5e5, 0.45, 0.063853),
    (4, 2e6, 0.3, 0.015596),
    (3, 2e5, 0.49, 0.048166),
    (5, 1e6, 0.0, 0.034712),
];

#[test]
fn beams_sag_as_finite_elements_say() {
    for (across, young, poisson, expected) in NEWTON {
        for substeps in [Some(100), None] {
            let Cantilever {
                sag,
                substeps: used,
                ..
            } = cantilever(across, young, poisson, substeps, DAffine3::IDENTITY);
            println!(
                "{across} across, E {young:e}, nu {poisson}, {used} substeps: {:+.1}%",
                100.0 * (sag / expected - 1.0)
            );
            assert_close(sag, expected, if substeps.is_some() { 0.05 } else { 0.1 });
        }
    }
}

#[test]
fn the_sag_is_the_same_in_any_direction_and_a_kilometre_away() {
    let turn = DQuat::from_axis_angle(dvec3(1.0, 2.0, 3.0).normalize(), 2.0);
    for offset in [DVec3::ZERO, dvec3(1000.0, -1000.0, 1000.0)] {
        let pose = DAffine3::from_rotation_translation(turn, offset);
        let Cantilever {
            sag,
            clamp_force: force,
            ..
        } = cantilever(6, 5e5, 0.45, None, pose);
        println!(
            "at {offset}: {:+.1}%, {force:.3} N",
            100.0 * (sag / 0.058041 - 1.0)
        );
        assert_close(sag, 0.058041, 0.05);
        assert!(
            force.abs_diff_eq(dvec3(0.0, -4.0 * G, 0.0), 0.002 * 4.0 * G),
            "the clamp feels {force}"
        );
    }
}

#[test]
fn a_hanging_bar_of_two_materials_stretches_by_the_formula() {
    let half = 0.2;
    let upper = Material::new(4e5, 0.3, 1000.0);
    let lower = Material::new(1e5, 0.3, 2500.0);
    let mut mesh = block([0.04, 2.0 * half, 0.04], [2, 20, 2]);
    for tet in mesh.tets().collect::<Vec<_>>() {
        let below = mesh
            .corners(tet)
            .iter()
            .any(|&p| mesh.positions()[p].y < half - 1e-9);
        mesh.set_tet_tag(tet, if below { 2 } else { 1 });
    }
    let mut body = Body::new(mesh, upper).unwrap();
    let mut region = Region::default();
    region.young = Some(lower.young);
    region.density = Some(lower.density);
    body.set_region(2, region).unwrap();
    let hook = body.pin_where(|p| p.y > 2.0 * half - 1e-9);
    // Gravity is weak, since the formula is for small strain.
    let g = 1.0;
    let (mut world, id) = in_air(body, DVec3::NEG_Y * g);
    run(&mut world, 150);

    let body = world.body(id);
    let expected = g
        * half
        * half
        * (lower.density / 2.0 / lower.young + (upper.density / 2.0 + lower.density) / upper.young);
    let end = body
        .mesh()
        .particles()
        .filter(|&p| body.mesh().positions()[p].y < 1e-9);
    let stretch = end.map(|p| -body.positions()[p].y).sum::<f64>() / 9.0;
    println!(
        "the bar stretches {:+.1}%",
        100.0 * (stretch / expected - 1.0)
    );
    assert_close(stretch, expected, 0.05);
    assert_close(
        -body.pin_force(hook).y,
        g * 0.04 * 0.04 * half * (upper.density + lower.density),
        0.005,
    );
}

#[test]
fn a_stretched_bar_pulls_by_youngs_modulus_and_narrows_by_poissons_ratio() {
    let mut body = Body::new(
        block([0.6, 0.04, 0.04], [30, 2, 2]),
        Material::new(1e5, 0.35, 1000.0),
    )
    .unwrap();
    let fixed = body.pin_where(|p| p.x < 1e-9);
    let pulled = body.pin_where(|p| p.x > 0.5999);
    body.move_pin(pulled, DVec3::X * 0.006);
    let (mut world, id) = in_air(body, DVec3::ZERO);
    run(&mut world, 120);

    let body = world.body(id);
    assert_close(body.pin_force(fixed).x, 1e5 * 0.01 * 0.04 * 0.04, 0.04);
    assert_close(body.pin_force(pulled).x, -body.pin_force(fixed).x, 0.005);
    let at = |rest: DVec3| {
        body.mesh()
            .particles()
            .find(|&p| body.mesh().positions()[p].abs_diff_eq(rest, 1e-9))
            .unwrap()
    };
    let width = body.positions()[at(dvec3(0.3, 0.04, 0.02))]
        .distance(body.positions()[at(dvec3(0.3, 0.0, 0.02))]);
    assert_close(1.0 - width / 0.04, 0.35 * 0.01, 0.05);
}

#[test]
fn with_no_load_a_body_keeps_its_shape() {
    for substeps in [1, 10, 200] {
        let (mut world, id) = in_air(body(potato(4)), DVec3::ZERO);
        world
            .configure(|settings| settings.substeps = Some(substeps))
            .unwrap();
        run(&mut world, 120);
        let body = world.body(id);
        let drift = body
            .positions()
            .iter()
            .zip(body.mesh().positions())
            .map(|(x, rest)| x.distance(*rest));
        assert!(drift.fold(0.0, f64::max) < 1e-6);
    }
}
