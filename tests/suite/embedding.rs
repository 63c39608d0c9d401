//! What a program that owns the loop relies on.

use tetskin::glam::{DVec3, dvec3};
use tetskin::{Body, CutMode, FRAME, History, Material, Ray, Scene, World};

use crate::common::*;

#[test]
fn worlds_and_scenes_can_be_shared_between_threads() {
    fn snapshot_elsewhere<T: Clone + Send + Sync>(value: &T) -> T {
        std::thread::scope(|scope| scope.spawn(|| value.clone()).join().unwrap())
    }
    let (world, id) = on_floor(body(potato(2)));
    assert_eq!(
        snapshot_elsewhere(&world).body(id).positions(),
        world.body(id).positions()
    );
    assert!(snapshot_elsewhere(&Scene::default()).warnings().is_empty());
}

#[test]
fn advance_takes_whole_steps_keeps_the_rest_and_drops_a_stall() {
    let mut world = World::default();
    assert_eq!(
        [0.4, 0.4, 0.4, 2.0].map(|frames| world.advance(frames * FRAME)),
        [0, 0, 1, 2]
    );
    assert_eq!(
        [1e9, 0.0, f64::NAN, -1.0, f64::INFINITY].map(|seconds| world.advance(seconds)),
        [4, 0, 0, 0, 0]
    );
    for _ in 0..600 {
        assert_eq!(world.advance(FRAME), 1);
    }
}

#[test]
fn a_removed_body_leaves_the_others_and_their_ids_alone() {
    let (mut world, first) = on_floor(body(potato(2)));
    let second = world.add(body(beam(1)));
    assert!(world.remove(first).is_some());
    assert!(world.remove(first).is_none());
    let third = world.add(body(potato(2)));
    world.step();
    assert!(world.get(first).is_none());
    assert_eq!(
        world.bodies().map(|(id, _)| id).collect::<Vec<_>>(),
        [second, third]
    );
    assert_eq!(world.body(second).mesh().tet_count(), 24);
}

#[test]
fn a_ray_meets_the_nearest_skin() {
    let (mut world, _) = on_floor(body(block([0.1; 3], [2; 3])));
    let upper = world.add(body(moved(block([0.1; 3], [2; 3]), DVec3::Y)));
    // This goes straight through a particle, where six triangles meet.
    let origin = dvec3(0.05, 3.0, 0.05);
    let down = Ray {
        origin,
        direction: DVec3::NEG_Y * 7.0,
    };
    let (id, hit) = world.raycast(down).unwrap();
    assert_eq!(id, upper);
    assert_close(hit.distance, 1.9, 1e-12);
    assert!(hit.normal.abs_diff_eq(DVec3::Y, 1e-12));
    assert!(hit.point.abs_diff_eq(dvec3(0.05, 1.1, 0.05), 1e-12));
    let up = Ray {
        origin,
        direction: DVec3::Y,
    };
    assert!(world.raycast(up).is_none());
}

#[test]
fn an_impulse_adds_exactly_its_momentum() {
    for radius in [0.0, 0.05] {
        let mut body = body(potato(4));
        body.apply_impulse(dvec3(0.1, 0.0, 0.0), radius, dvec3(0.0, 0.3, 0.1));
        assert!(momentum(&body).abs_diff_eq(dvec3(0.0, 0.3, 0.1), 1e-12));
        assert!(
            body.mesh()
                .particles()
                .all(|p| body.positions()[p].x > 0.0 || body.velocities()[p] == DVec3::ZERO)
        );
    }
}

#[test]
fn a_material_out_of_range_is_refused_and_changes_nothing() {
    let mut body = body(potato(2));
    for (young, poisson, density, key) in [
        (-1.0, 0.3, 1.0, "young"),
        (1.0, 0.5, 1.0, "poisson"),
        (1.0, 0.3, f64::NAN, "density"),
    ] {
        assert_mentions(
            body.set_material(Material::new(young, poisson, density))
                .unwrap_err(),
            &[key],
        );
        assert!(Body::new(potato(2), Material::new(young, poisson, density)).is_err());
    }
    assert_eq!(body.material(), Material::default());
}

#[test]
fn history_forgets_its_oldest_states_to_stay_under_its_cap() {
    let (mut world, id) = on_floor(body(beam(3)));
    let mut one = History::default();
    one.record(world.clone());
    let cap = one.bytes() * 7 / 2;
    let mut history = History::with_max_bytes(cap);
    for x in [0.05, 0.11, 0.17, 0.23, 0.29] {
        history.record(world.clone());
        world.cut(&guillotine(x), CutMode::Split);
        assert!(history.bytes() <= cap);
    }
    let mut undone = 0;
    while history.undo(&mut world) {
        undone += 1;
    }
    assert!((1..=3).contains(&undone));
    assert_eq!(world.body(id).piece_count(), 6 - undone);
    assert!(history.redo(&mut world));
    assert_eq!(world.body(id).piece_count(), 7 - undone);
}
