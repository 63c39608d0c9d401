//! Noise fields, and the scene keys of fields and colliders.

use tetskin::glam::{DQuat, DVec3, dvec3};
use tetskin::{FRAME, Noise, NoiseField, Scene};

use crate::common::*;

fn field(edit: impl FnOnce(&mut Noise)) -> NoiseField {
    let mut noise = Noise::default();
    edit(&mut noise);
    NoiseField::new(noise).unwrap()
}

fn points() -> impl Iterator<Item = DVec3> {
    let mut random = Random(2);
    (0..2000).map(move |_| random.vector() * 0.5)
}

#[test]
fn the_push_is_the_textures_direction_times_the_force_and_three_ramps() {
    let field = field(|noise| {
        noise.size = dvec3(2.0, 1.0, 4.0);
        noise.threshold = dvec3(0.5, 0.25, 0.0);
        noise.step = dvec3(1.0, 2.0, 0.5);
    });
    let along_x = [
        (-1.1, 0.0),
        (-1.0, 0.0),
        (-0.9, 0.2),
        (-0.75, 0.5),
        (-0.5, 1.0),
        (0.2, 1.0),
        (0.6, 0.8),
        (1.0, 0.0),
        (7.0, 0.0),
    ];
    let elsewhere = [
        (dvec3(0.75, 0.4, 1.99), 0.5 * 0.4),
        (dvec3(0.0, 0.6, 0.0), 0.0),
        (dvec3(0.0, 0.0, 2.01), 0.0),
    ];
    for (point, ramp) in along_x
        .map(|(x, ramp)| (DVec3::X * x, ramp))
        .into_iter()
        .chain(elsewhere)
    {
        let direction = 2.0 * field.color(point * dvec3(1.0, 2.0, 0.5)) - 1.0;
        assert!(direction.length() > 0.01, "{point}");
        assert!(
            field.push(point).abs_diff_eq(direction * 20.0 * ramp, 1e-5),
            "{point}"
        );
    }
}

#[test]
fn an_offset_moves_the_pattern_and_a_turned_box_turns_it() {
    let plain = field(|_| ());
    let shift = dvec3(0.11, -0.07, 0.2);
    let turn = DQuat::from_scaled_axis(dvec3(0.3, 1.0, -0.5));
    let shifted = field(|noise| noise.offset = shift);
    let turned = field(|noise| {
        noise.rotation = turn;
        noise.position = DVec3::ONE;
    });
    for point in points() {
        assert!(
            shifted
                .push(point)
                .abs_diff_eq(plain.push(point + shift), 1e-3)
        );
        assert!(
            turned
                .push(turn * point + 1.0)
                .abs_diff_eq(turn * plain.push(point), 1e-3)
        );
    }
}

/// The mean change from one texel to the next along x, over the mean length of a direction. With a column, only
/// the change from that column counts.
fn roughness(field: &NoiseField, column: Option<u32>) -> f64 {
    let texel = f64::from(field.noise().image_size).recip();
    let direction = |at: DVec3| 2.0 * field.color(at) - 1.0;
    let from =
        points().map(|at| column.map_or(at, |column| at.with_x((f64::from(column) + 0.5) * texel)));
    let mut change = 0.0;
    let mut size = 0.0;
    for at in from {
        change += direction(at).distance(direction(at + DVec3::X * texel));
        size += direction(at).length();
    }
    change / size
}

#[test]
fn more_octaves_and_a_smaller_scale_give_finer_detail() {
    let detail = |scale, frequency| {
        roughness(
            &field(|noise| {
                noise.scale = scale;
                noise.frequency = frequency;
                noise.image_size = 64;
            }),
            None,
        )
    };
    let by_octaves = [1, 2, 3, 4].map(|octaves| detail(0.5, octaves));
    assert!(
        by_octaves.is_sorted_by(|a, b| 1.05 * a < *b),
        "{by_octaves:?}"
    );
    assert_close(detail(0.125, 1), 2.0 * detail(0.25, 1), 0.15);
    assert_eq!(
        field(|noise| noise.frequency = 0).push(DVec3::ZERO),
        DVec3::ZERO
    );
}

#[test]
fn the_texture_tiles_with_no_seam_and_is_sampled_trilinearly() {
    for scale in [0.2, 0.3] {
        let field = field(|noise| {
            noise.scale = scale;
            noise.frequency = 2;
        });
        let inside = (0..31)
            .map(|column| roughness(&field, Some(column)))
            .fold(0.0, f64::max);
        assert!(roughness(&field, Some(31)) <= inside);
        assert!(points().all(|at| {
            field
                .color(at)
                .abs_diff_eq(field.color(at + dvec3(1.0, -3.0, 1e6)), 1e-4)
        }));
        let texel = |x: f64| field.color(dvec3(x, 4.5, 9.5) / 32.0);
        assert!(texel(-0.25).abs_diff_eq(texel(31.5) * 0.75 + texel(0.5) * 0.25, 1e-5));
    }
}

#[test]
fn a_seed_gives_one_texture_whose_channels_are_independent() {
    let directions = |seed| {
        let field = field(|noise| noise.seed = seed);
        points()
            .map(|at| 2.0 * field.color(at) - 1.0)
            .collect::<Vec<_>>()
    };
    let first = directions(1);
    let other = directions(2);
    assert_eq!(first, directions(1));
    let likeness = |a: &[DVec3], i: usize, b: &[DVec3], j: usize| {
        a.iter().zip(b).map(|(a, b)| a[i] * b[j]).sum::<f64>() / a.len() as f64
    };
    let power = likeness(&first, 0, &first, 0);
    assert!(power.sqrt() > 0.2);
    assert!(
        first
            .iter()
            .all(|direction| direction.abs().max_element() <= 1.0)
    );
    for unlike in [
        likeness(&first, 0, &first, 1),
        likeness(&first, 1, &first, 2),
        likeness(&first, 2, &first, 0),
        likeness(&first, 0, &other, 0),
    ] {
        assert!(unlike.abs() < 0.15 * power);
    }
}

#[test]
fn a_field_moves_only_free_particles_of_bodies_with_its_mask() {
    let body = |keys: &str| format!("[[body]]\nmesh = 'builtin:cube'\nsize = 0.1\n{keys}\n");
    let bodies = [
        "mask = 6",
        "mask = 1\nposition = [0.3, 0, 0]",
        "mask = 2\nposition = [3, 0, 0]",
        "mask = 2\nposition = [0, 0.3, 0]\npin = [{ tag = 6 }]",
    ];
    let text = format!(
        "[world]\nground = false\ngravity = [0, 0, 0]\n[[noise]]\nmask = 10\noffset_speed = [6, 0, 0]\n{}",
        bodies.map(body).concat()
    );
    let mut scene = Scene::from_toml(&text, "").unwrap();
    let start = scene.world.clone();
    let field = scene.world.fields().next().unwrap().1.clone();
    scene.step();
    let first = first_body(&start);
    let bodies = scene
        .world
        .bodies()
        .map(|(_, body)| body)
        .collect::<Vec<_>>();
    let pushes = || {
        first
            .positions()
            .iter()
            .zip(first.masses())
            .map(|(&at, mass)| (at, field.push(at) * mass * FRAME))
    };
    assert!(momentum(bodies[0]).abs_diff_eq(pushes().map(|(_, push)| push).sum(), 1e-5));
    let states = bodies[0]
        .positions()
        .iter()
        .zip(bodies[0].velocities())
        .zip(bodies[0].masses());
    let spin: DVec3 = states.map(|((at, v), mass)| at.cross(v * mass)).sum();
    let torque: DVec3 = pushes().map(|(at, push)| at.cross(push)).sum();
    assert!(spin.distance(torque) < 0.05 * torque.length());
    assert!(bodies[1].max_speed() < 1e-5);
    assert!(bodies[2].max_speed() < 1e-5);
    assert!(bodies[3].max_speed() > 0.01);
    let pinned = bodies[3].pinned_particles(bodies[3].pins().next().unwrap());
    assert!(
        pinned
            .iter()
            .all(|&p| bodies[3].positions()[p] == bodies[3].mesh().positions()[p])
    );
    assert_close(
        scene.world.fields().next().unwrap().1.noise().offset.x,
        0.1,
        1e-12,
    );
}

#[test]
fn values_out_of_range_name_their_key_and_line() {
    let noise = [
        "scale = 1.5",
        "frequency = 17",
        "frequency = -1",
        "image_size = 0",
        "image_size = 9999",
        "threshold = [2, 0, 0]",
        "size = [1, 0, 1]",
        "force = inf",
    ];
    let sphere = [
        "radius = 0",
        "radius = nan",
        "size = [1, 1, 1]",
        "friction = -1",
        "path = [[5, 0, 0, 0], [2, 0, 0, 0]]",
    ];
    let mut cases = noise.map(|keys| ("[[noise]]\n".to_owned(), keys)).to_vec();
    let collider = |shape: &str| format!("[[collider]]\nshape = '{shape}'");
    cases.extend(sphere.map(|keys| (collider("sphere"), keys)));
    cases.push((collider("box"), "size = [1, -1, 1]"));
    cases.push((collider("capsule"), "height = -2"));
    cases.push((collider("mesh"), "mesh = 'lost.obj'"));
    for (table, keys) in cases {
        let key = keys.split(' ').next().unwrap();
        assert_mentions(
            Scene::from_toml(&format!("{table}\n{keys}"), "").unwrap_err(),
            &["line 3", &format!("`{key}`")],
        );
    }
    assert_mentions(
        Scene::from_toml("[[collider]]\nshape = 'cube'", "").unwrap_err(),
        &["line 2", "`cube`"],
    );
}

#[test]
fn the_press_follows_its_path_and_its_two_forces_differ_by_the_weight() {
    let mut scene = Scene::open("press").unwrap();
    run_scene(&mut scene, 195);
    let body = first_body(&scene.world);
    let forces = scene.forces();
    assert_close(body.bounds().max.y, 0.3 - 0.13 - 0.015, 1e-3);
    assert_close(forces["ram"].y + forces["anvil"].y, -G * body.mass(), 0.02);
    assert!(forces["ram"].y > 5.0 * G * body.mass());
}
