//! Things that are far apart neither change each other's motion nor wake each other.

use tetskin::glam::{DQuat, DVec3, Quat, dvec3};
use tetskin::{
    Body, BodyId, Collider, ColliderId, CollisionGroups, CutMode, Material, Shape, World,
};

use crate::common::*;

fn cube(corner: DVec3, young: f64) -> Body {
    let mesh = moved(block([0.1; 3], [3; 3]), corner);
    Body::new(mesh, Material::new(young, 0.4, 1000.0)).unwrap()
}

fn table(x: f64) -> Collider {
    Collider::new(Shape::Box(dvec3(0.4, 0.1, 0.4)))
        .unwrap()
        .at([x, 0.05, 0.05])
}

#[test]
fn a_sliced_body_moves_exactly_as_it_does_alone_whatever_is_far_away() {
    let sliced_with = |neighbours: Vec<Body>| {
        let mut world = World::default();
        for neighbour in neighbours {
            world.add(neighbour);
        }
        let id = world.add(cube(dvec3(0.0, 0.05, 0.0), 2e4));
        for frame in 0..40 {
            if frame == 5 {
                world.cut(&guillotine(0.04), CutMode::Exact);
            }
            world.step();
        }
        (world, id)
    };
    let (alone, own) = sliced_with(Vec::new());

    // One is stiff, and two meet so fast that their island takes several passes.
    let mut thrown = cube(dvec3(5.0, 0.0, -1.0), 2e5);
    thrown.set_motion(DVec3::Z * 10.0, DVec3::ZERO);
    let neighbours = vec![
        cube(dvec3(2.0, 0.0, 0.0), 5e6),
        cube(dvec3(5.0, 0.0, 0.0), 2e5),
        thrown,
    ];
    let (crowded, id) = sliced_with(neighbours);

    assert_eq!(crowded.body(id).piece_count(), 2);
    assert_eq!(crowded.body(id).positions(), alone.body(own).positions());
    assert_eq!(crowded.substeps_of(id), Some(alone.substeps()));
    assert!(crowded.substeps() > 2 * alone.substeps());
}

#[test]
fn bodies_that_touch_take_the_substeps_of_the_stiffest() {
    let stack = |substeps: Option<u32>| {
        let mut world = World::default();
        world
            .configure(|settings| settings.substeps = substeps)
            .unwrap();
        world.add(cube(DVec3::ZERO, 2e6));
        let soft = world.add(cube(DVec3::Y * 0.1, 2e4));
        run(&mut world, 10);
        (world.substeps(), world.body(soft).positions().to_vec())
    };
    let (most, automatic) = stack(None);
    assert_eq!(stack(Some(most)).1, automatic);
}

/// Two tables that are far apart, each with a cube asleep on it.
struct Tables {
    world: World,
    tables: [ColliderId; 2],
    cubes: [BodyId; 2],
}

fn tables() -> Tables {
    let mut world = World::default();
    let tables = [0.05, 3.05].map(|x| world.add_collider(table(x)));
    let cubes = [0.0, 3.0].map(|x| world.add(cube(dvec3(x, 0.1, 0.0), 2e5)));
    run(&mut world, 120);
    assert!(world.bodies().all(|(_, body)| body.is_asleep()));
    Tables {
        world,
        tables,
        cubes,
    }
}

#[test]
fn a_collider_that_changes_wakes_only_what_is_near_it() {
    let Tables {
        world: asleep,
        tables,
        cubes,
    } = tables();
    type Change = fn(&mut World, ColliderId);
    let changes: [(_, Change); 5] = [
        ("removed", |world, id| drop(world.remove_collider(id))),
        ("taken away", |world, id| {
            world
                .collider_mut(id)
                .unwrap()
                .set_pose(DVec3::Z * 9.0, DQuat::IDENTITY);
        }),
        ("replaced", |world, id| {
            *world.collider_mut(id).unwrap() = table(-9.0);
        }),
        ("made slippery", |world, id| {
            world
                .collider_mut(id)
                .unwrap()
                .set_friction(Some(0.0))
                .unwrap();
        }),
        ("joined by another", |world, _| {
            world.add_collider(table(0.06));
        }),
    ];
    for (name, change) in changes {
        let mut world = asleep.clone();
        change(&mut world, tables[0]);
        world.step();
        assert!(!world.body(cubes[0]).is_asleep(), "{name}");
        assert!(world.body(cubes[1]).is_asleep(), "{name}");
        assert_close(-world.collider(tables[1]).unwrap().force().y, G, 0.01);
    }
}

#[test]
fn an_earlier_copy_of_a_collider_wakes_what_slept_on_the_later() {
    let Tables {
        mut world,
        tables,
        cubes,
    } = tables();
    let solid = world.collider(tables[0]).unwrap().clone();
    let mut ghostly = world.clone();
    ghostly
        .collider_mut(tables[0])
        .unwrap()
        .set_collision_groups(CollisionGroups::new(0, 0));
    ghostly.step();
    *world.collider_mut(tables[0]).unwrap() = ghostly.collider(tables[0]).unwrap().clone();
    assert_eq!(solid.bounds(), world.collider(tables[0]).unwrap().bounds());
    run(&mut world, 30);
    assert!(world.body(cubes[0]).center_of_mass().y < 0.08);
}

#[test]
fn a_sleeper_falls_when_one_short_step_takes_its_table_away() {
    let mut world = World::default();
    world
        .configure(|settings| settings.time_step = 2e-4)
        .unwrap();
    let table = world.add_collider(table(0.05));
    let id = world.add(cube(DVec3::Y * 0.1, 2e5));
    while !world.body(id).is_asleep() {
        assert!(world.frame() < 20_000);
        world.step();
    }
    world
        .collider_mut(table)
        .unwrap()
        .move_to(dvec3(0.05, -5.0, 0.05));
    run(&mut world, 500);
    assert_close(
        0.15 - world.body(id).center_of_mass().y,
        G * 0.1 * 0.1 / 2.0,
        0.1,
    );
}

#[test]
fn removing_a_body_leaves_a_far_one_asleep_with_its_weight() {
    let Tables {
        mut world,
        tables,
        cubes,
    } = tables();
    world.remove(cubes[0]);
    world.step();
    assert!(world.body(cubes[1]).is_asleep());
    assert_eq!(world.collider(tables[0]).unwrap().force(), DVec3::ZERO);
    assert_close(-world.collider(tables[1]).unwrap().force().y, G, 0.01);
}

#[test]
fn the_same_pose_from_single_precision_lets_a_body_sleep() {
    let mut world = World::default();
    let table = world.add_collider(table(0.05));
    let id = world.add(cube(DVec3::Y * 0.1, 2e5));
    let rotation = Quat::from_rotation_y(0.3).as_dquat();
    assert_ne!(rotation.normalize(), rotation);
    for _ in 0..120 {
        let position = DVec3::splat(0.05).as_vec3().as_dvec3();
        world
            .collider_mut(table)
            .unwrap()
            .set_pose(position, rotation);
        world.step();
    }
    assert!(world.body(id).is_asleep());
}

#[test]
fn turning_a_collider_keeps_the_move_that_it_was_given() {
    let mut world = World::default();
    let id = world.add_collider(table(0.0));
    let collider = world.collider_mut(id).unwrap();
    collider.move_to(DVec3::X);
    collider.set_pose(collider.position(), DQuat::from_rotation_y(1.0));
    world.step();
    assert_eq!(world.collider(id).unwrap().position(), DVec3::X);

    // With no move pending, it stays where it is put.
    world
        .collider_mut(id)
        .unwrap()
        .set_pose(DVec3::Z, DQuat::IDENTITY);
    world.step();
    assert_eq!(world.collider(id).unwrap().position(), DVec3::Z);
}
