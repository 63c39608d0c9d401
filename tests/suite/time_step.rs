//! What happens in a second is the same whatever the length of a step.

use tetskin::glam::{DVec3, dvec3};
use tetskin::{Body, Collider, FRAME, Material, Scene, Shape, World};

use crate::common::*;

const TIME_STEPS: [f64; 4] = [1.0 / 30.0, 1.0 / 50.0, 1.0 / 90.0, 0.001];

fn set_time_step(world: &mut World, time_step: f64) {
    world
        .configure(|settings| settings.time_step = time_step)
        .unwrap();
}

fn run_for(world: &mut World, seconds: f64) {
    let steps = (seconds / world.settings().time_step).round();
    run(world, steps as u32);
}

#[test]
fn a_beam_swings_and_sags_alike() {
    // How far its lowest point has dropped after a tenth of a second, in mid swing, and at rest.
    let drops = |time_step: f64| {
        let mut world = Scene::open("beam").unwrap().world;
        set_time_step(&mut world, time_step);
        let start = first_body(&world).bounds().min.y;
        [0.1, 1.9].map(|seconds| {
            run_for(&mut world, seconds);
            start - first_body(&world).bounds().min.y
        })
    };
    let [swing, sag] = drops(FRAME);
    for time_step in TIME_STEPS {
        let [own_swing, own_sag] = drops(time_step);
        println!(
            "{time_step:.4} s: {:+.2}% in mid swing, {:+.2}% at rest",
            100.0 * (own_swing / swing - 1.0),
            100.0 * (own_sag / sag - 1.0)
        );
        assert_close(own_swing, swing, 0.05);
        assert_close(own_sag, sag, 0.02);
    }
}

#[test]
fn a_body_falls_by_the_formula_and_a_table_bears_its_weight() {
    for time_step in TIME_STEPS {
        let cube = || {
            Body::new(
                moved(block([0.1; 3], [2; 3]), DVec3::Y * 0.1),
                Material::new(2e5, 0.4, 1000.0),
            )
            .unwrap()
        };
        let (mut world, id) = in_air(cube(), DVec3::NEG_Y * G);
        set_time_step(&mut world, time_step);
        run_for(&mut world, 0.6);
        assert_close(
            0.15 - world.body(id).center_of_mass().y,
            G * 0.6 * 0.6 / 2.0,
            0.005,
        );

        let mut world = World::default();
        set_time_step(&mut world, time_step);
        let table = world.add_collider(Collider::new(Shape::Box(dvec3(0.4, 0.2, 0.4))).unwrap());
        let id = world.add(cube());
        run_for(&mut world, 0.4);
        assert!(!world.body(id).is_asleep(), "{time_step}");
        run_for(&mut world, 1.6);
        assert!(world.body(id).is_asleep(), "{time_step}");
        assert_close(-world.collider(table).unwrap().force().y, G, 0.01);
    }
}

#[test]
fn advance_keeps_up_with_short_steps() {
    let mut world = World::default();
    assert_eq!(world.advance(0.016), 0);
    set_time_step(&mut world, 0.001);
    assert_eq!(world.advance(0.0), 0);
    assert_eq!(world.advance(0.0205), 20);
    assert_eq!(world.advance(0.0005), 1);
    // Four frames' worth of whole steps.
    assert_eq!(world.advance(10.0), 4 * 17);
}

#[test]
fn a_time_step_out_of_range_is_refused() {
    for time_step in [0.0, 9e-6, 0.11, f64::NAN] {
        let error = World::default()
            .configure(|settings| settings.time_step = time_step)
            .unwrap_err();
        assert_mentions(error, &["`time_step`"]);
    }
}
