//! Physical rings, which squeeze the tets.

use std::f64::consts::PI;

use tetskin::glam::{DVec3, dvec3};
use tetskin::mesh::CylinderBuilder;
use tetskin::ring::{Ring, RingMode};
use tetskin::{Blade, Body, BodyId, CutMode, Material, RingId, Scene, World};

use crate::common::*;

/// A weightless cylinder of radius 0.05, with a physical ring of this radius and height around its middle.
fn strapped(
    cells: [u32; 2],
    length: f64,
    material: Material,
    radius: f64,
    height: f64,
) -> (World, BodyId, RingId) {
    let mut limb = Body::new(
        CylinderBuilder::new(0.05, length)
            .cells(cells[0], cells[1])
            .build()
            .unwrap(),
        material,
    )
    .unwrap();
    let mut ring = Ring::new([0.0; 3], [0.0, 1.0, 0.0], radius);
    ring.mode = RingMode::Physical;
    ring.height = height;
    let ring = limb.add_ring(ring).unwrap();
    let (world, id) = in_air(limb, DVec3::ZERO);
    (world, id, ring)
}

/// The mean radius of each row of the side, from the bottom up.
fn profile(body: &Body, rows: u32, length: f64) -> Vec<f64> {
    let rest = body.mesh().positions();
    let row = |row: u32| {
        let y = length * (f64::from(row) / f64::from(rows) - 0.5);
        let is_on =
            |&p: &usize| (rest[p].y - y).abs() < 1e-9 && rest[p].with_y(0.0).length() > 0.0499;
        let radii: Vec<_> = (0..rest.len())
            .filter(is_on)
            .map(|p| body.positions()[p].with_y(0.0).length())
            .collect();
        radii.iter().sum::<f64>() / radii.len() as f64
    };
    (0..=rows).map(row).collect()
}

#[test]
fn squeezed_flesh_keeps_its_volume_rests_and_recovers() {
    let (mut world, id, ring) =
        strapped([8, 24], 0.24, Material::new(5e4, 0.49, 1000.0), 0.04, 0.02);
    let whole = world.body(id).volume();
    run(&mut world, 150);
    let body = world.body(id);
    let radii = profile(world.body(id), 24, 0.24);
    let groove: f64 = radii
        .iter()
        .map(|radius| PI * (0.05 * 0.05 - radius * radius).max(0.0) * 0.01)
        .sum();
    let lost = whole - body.volume();
    let bulge = radii.iter().copied().fold(0.0, f64::max);
    println!(
        "waist {:.4}, bulge {bulge:.4}, lost {:.3} of the groove, speed {:.1e}, {:.1} N",
        radii[12],
        lost / groove,
        body.max_speed(),
        body.ring_tension(ring)
    );
    assert_close(radii[12], 0.04, 0.03);
    assert!(lost > 0.0);
    assert!(lost < groove / 4.0);
    assert!(body.max_speed() < 1e-3);
    assert!(momentum(body).length() < 1e-4);

    world
        .body_mut(id)
        .configure_ring(ring, |ring| ring.tightness = 0.0)
        .unwrap();
    run(&mut world, 90);
    for radius in profile(world.body(id), 24, 0.24) {
        assert_close(radius, 0.05, 2e-3);
    }
    assert_eq!(world.body(id).ring_tension(ring), 0.0);
}

#[test]
fn flesh_that_cannot_lengthen_bulges_instead() {
    let (mut world, id, _) = strapped([6, 14], 0.14, Material::new(5e4, 0.49, 1000.0), 0.04, 0.02);
    world.body_mut(id).pin_where(|p| p.y.abs() > 0.069);
    run(&mut world, 60);
    let radii = profile(world.body(id), 14, 0.14);
    assert!(radii[3] > 0.0515, "{radii:.4?}");
    assert!(radii[11] > 0.0515, "{radii:.4?}");
    assert!(radii[7] < 0.041, "{radii:.4?}");
}

#[test]
fn a_sleeves_tension_is_what_elasticity_gives() {
    // Under an even pressure p with free ends, the radial strain is p (1 - ν) / E, and the tension p r h.
    let (mut world, id, ring) =
        strapped([8, 4], 0.05, Material::new(1e5, 0.3, 1000.0), 0.049, 0.05);
    world
        .configure(|settings| settings.substeps = Some(100))
        .unwrap();
    run(&mut world, 60);
    assert_close(
        world.body(id).ring_tension(ring),
        0.02 * 1e5 / 0.7 * 0.049 * 0.05,
        0.1,
    );
}

#[test]
fn a_ring_is_as_tight_as_with_many_substeps_and_closes_gently() {
    let tension_with = |substeps| {
        let (mut world, id, ring) = strapped([6, 14], 0.24, Material::default(), 0.042, 0.02);
        world
            .configure(|settings| settings.substeps = substeps)
            .unwrap();
        let fastest = run_for_peak(&mut world, 40, |world| world.body(id).max_speed());
        assert!(fastest < 0.3, "{fastest} m/s with {substeps:?}");
        world.body(id).ring_tension(ring)
    };
    assert_close(tension_with(None), tension_with(Some(200)), 0.03);
}

#[test]
fn a_cut_across_the_strap_lets_go_and_one_beside_it_does_not() {
    let (mut world, id, ring) = strapped([6, 14], 0.24, Material::default(), 0.042, 0.02);
    run(&mut world, 40);
    let tension = world.body(id).ring_tension(ring);
    world.cut(&plane(dvec3(0.0, 0.09, 0.0), DVec3::Y), CutMode::Exact);
    run(&mut world, 20);
    assert_close(world.body(id).ring_tension(ring), tension, 0.1);
    world.cut(&guillotine(0.03), CutMode::Exact);
    world.step();
    assert!(tension > 5.0);
    assert_eq!(world.body(id).ring_tension(ring), 0.0);
}

#[test]
fn a_scenes_ring_tightens_and_lets_go_on_time() {
    let text = "[world]\ngravity = [0, 0, 0]\nground = false\n[[body]]\nmesh = 'builtin:cube'\n\
                [[ring]]\nname = 'cuff'\nmode = 'physical'\nframe = 5\nframes = 40\nuntil = 50";
    let mut scene = Scene::from_toml(text, "").unwrap();
    let tensions: Vec<_> = (0..52)
        .map(|_| {
            scene.step();
            scene.tensions()["cuff"]
        })
        .collect();
    assert!(
        tensions[..5]
            .iter()
            .chain(&tensions[50..])
            .all(|&tension| tension == 0.0),
        "{tensions:?}"
    );
    assert!(
        [0.0, tensions[10], tensions[25], tensions[45]].is_sorted_by(|a, b| a < b),
        "{tensions:?}"
    );
}

/// Lets `prepare` work on a limb whose ring is slack, and gives the greatest speed once the ring closes.
fn speed_of_closing(prepare: impl FnOnce(&mut World, BodyId)) -> f64 {
    let (mut world, id, ring) = strapped([4, 8], 0.2, Material::default(), 0.035, 0.03);
    world
        .body_mut(id)
        .configure_ring(ring, |ring| ring.tightness = 0.0)
        .unwrap();
    prepare(&mut world, id);
    let mut again = world.body_mut(id).remove_ring(ring).unwrap();
    again.tightness = 1.0;
    let ring = world.body_mut(id).add_ring(again).unwrap();
    let fastest = run_for_peak(&mut world, 40, |world| world.body(id).max_speed());
    println!(
        "at most {fastest:.2} m/s, and then {:.1} N",
        world.body(id).ring_tension(ring)
    );
    assert!(world.body(id).ring_tension(ring) > 0.0);
    fastest
}

#[test]
fn a_ring_does_not_fling_the_slivers_that_incisions_leave() {
    let mut random = Random(3);
    let speed = speed_of_closing(|world, _| {
        for _ in 0..12 {
            let point = random.vector().with_y(0.0).normalize() * 0.05;
            world.cut(&random.incision(point, 0.03, 0.01), CutMode::Exact);
        }
    });
    assert!(speed < 3.0, "{speed}");
}

#[test]
fn a_ring_draws_a_gaping_wound_together_without_a_jolt() {
    let speed = speed_of_closing(|world, id| {
        let slit = |y: f64| [dvec3(0.003, y, -0.03), dvec3(0.003, y, 0.1)];
        world.cut(&Blade::sweep(slit(0.2), slit(-0.2)), CutMode::Exact);
        for side in [-1.0, 1.0] {
            let pin = world
                .body_mut(id)
                .pin_where(|p| p.x * side > 0.02 && p.z > 0.0 && p.y.abs() > 0.09);
            world.body_mut(id).move_pin(pin, DVec3::X * side * 0.05);
        }
        run(world, 60);
    });
    assert!(speed < 2.0, "{speed}");
}
