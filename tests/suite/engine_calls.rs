//! Sustained forces, collision groups, choosing bodies, and ids.

use tetskin::glam::{DVec3, dvec3};
use tetskin::mesh::ParticleId;
use tetskin::ring::Ring;
use tetskin::{
    Body, BodyId, Collider, CollisionGroups, CutMode, FRAME, History, Material, Noise, NoiseField,
    PinId, Ray, Shape, World,
};

use crate::common::*;

/// It weighs 1 kg.
fn cube(corner: DVec3) -> Body {
    Body::new(
        moved(block([0.1; 3], [3; 3]), corner),
        Material::new(2e5, 0.4, 1000.0),
    )
    .unwrap()
}

#[test]
fn a_force_adds_its_impulse_before_and_after_a_cut_and_none_once_removed() {
    let (mut world, id) = in_air(cube(DVec3::ZERO), DVec3::ZERO);
    let force = dvec3(0.5, 2.0, 0.0);
    let pull = world
        .body_mut(id)
        .add_force(dvec3(0.05, 0.1, 0.05), 0.08, force);
    run(&mut world, 10);
    world.cut(&guillotine(0.045), CutMode::Exact);
    run(&mut world, 10);
    world.body_mut(id).remove_force(pull);
    run(&mut world, 10);
    assert_eq!(world.body(id).piece_count(), 2);
    let expected = force * 20.0 * FRAME;
    assert!(
        momentum(world.body(id)).distance(expected) < 1e-3 * expected.length(),
        "{}",
        momentum(world.body(id))
    );
}

#[test]
fn a_pin_bears_a_force_even_where_that_is_on_its_own_particles() {
    let (mut world, id) = in_air(cube(DVec3::ZERO), DVec3::ZERO);
    let body = world.body_mut(id);
    let clamp = body.pin_where(|at| at.x < 1e-9);
    let pull = body.add_force(DVec3::ZERO, f64::INFINITY, DVec3::X);
    body.set_force(pull, DVec3::X * 20.0);
    body.set_force(pull, DVec3::NAN);
    run(&mut world, 90);
    assert_close(world.body(id).pin_force(clamp).x, 20.0, 0.01);
}

#[test]
fn things_touch_only_if_each_collides_with_the_other() {
    const GHOST: u32 = 1 << 3;
    let height_after_drop = |table_groups: CollisionGroups, lower_groups: CollisionGroups| {
        let mut world = World::default();
        let mut table = Collider::new(Shape::Box(dvec3(1.0, 0.2, 1.0))).unwrap();
        table.set_collision_groups(table_groups);
        world.add_collider(table);
        let mut lower = cube(DVec3::Y * 0.1);
        lower.set_collision_groups(lower_groups);
        world.add(lower);
        let mut upper = cube(DVec3::Y * 0.2);
        upper.set_collision_groups(CollisionGroups::new(GHOST, u32::MAX));
        let upper = world.add(upper);
        run(&mut world, 90);
        world.body(upper).center_of_mass().y
    };
    let all = CollisionGroups::default();
    let no_ghosts = CollisionGroups::new(1, !GHOST);
    assert_close(height_after_drop(all, all), 0.25, 0.03);
    assert_close(height_after_drop(all, no_ghosts), 0.15, 0.03);
    assert_close(height_after_drop(no_ghosts, no_ghosts), 0.05, 0.03);
}

#[test]
fn only_the_chosen_bodies_are_cut_or_picked() {
    let mut world = World::default();
    let [lower, upper] = [0.0, 0.5].map(|y| world.add(cube(DVec3::Y * y)));
    let ray = Ray {
        origin: dvec3(0.04, 1.0, 0.05),
        direction: DVec3::NEG_Y,
    };
    assert_eq!(world.raycast(ray).unwrap().0, upper);
    let (picked, hit) = world.raycast_where(ray, |id| id != upper).unwrap();
    assert_eq!(picked, lower);
    assert_close(hit.distance, 0.9, 1e-9);

    let cuts = world.cut_where(&guillotine(0.04), CutMode::Exact, |id| id == lower);
    assert_eq!(cuts.len(), 1);
    assert_eq!(world.body(lower).piece_count(), 2);
    assert_eq!(world.body(upper).piece_count(), 1);
}

/// Adds one of everything, and gives the ids as numbers.
fn add_one_of_each(world: &mut World, host: BodyId) -> [u64; 7] {
    let mut noise = Noise::default();
    noise.image_size = 2;
    let body = world.add(cube(DVec3::X));
    let collider = world.add_collider(Collider::new(Shape::Sphere(0.1)).unwrap());
    let field = world.add_field(NoiseField::new(noise).unwrap());
    let host = world.body_mut(host);
    let ring = host
        .add_ring(Ring::new(DVec3::splat(0.05), DVec3::Y, 0.04))
        .unwrap();
    let pin = host.pin_where(|at| at.y < 1e-9);
    let grab = host.grab(DVec3::ZERO, 0.05);
    let force = host.add_force(DVec3::ZERO, 0.05, DVec3::X);
    [
        body.to_bits(),
        collider.to_bits(),
        field.to_bits(),
        ring.to_bits(),
        pin.to_bits(),
        grab.to_bits(),
        force.to_bits(),
    ]
}

#[test]
fn no_id_is_given_again_after_an_undo() {
    let (mut world, host) = on_floor(cube(DVec3::ZERO));
    let mut history = History::default();
    history.record(world.clone());
    let undone = add_one_of_each(&mut world, host);
    assert!(history.undo(&mut world));
    let fresh = add_one_of_each(&mut world, host);
    for (undone, fresh) in undone.into_iter().zip(fresh) {
        assert_ne!(undone, fresh);
    }
    assert!(world.get(BodyId::from_bits(undone[0])).is_none());
    assert!(world.get(BodyId::from_bits(fresh[0])).is_some());
}

#[test]
fn one_bodys_pin_or_grab_does_nothing_on_another() {
    let mut world = World::default();
    let [first, second] = [0.0, 1.0].map(|x| world.add(cube(DVec3::X * x)));
    let hold = |body: &mut Body| {
        (
            body.pin_where(|at| at.y < 1e-9),
            body.grab(body.center_of_mass(), 0.05),
        )
    };
    let (pin, grab) = hold(world.body_mut(first));
    let (own_pin, _) = hold(world.body_mut(second));

    let mut meddled = world.clone();
    let body = meddled.body_mut(second);
    body.move_pin(pin, DVec3::Y);
    body.move_grab(grab, DVec3::Y);
    body.release_pin(pin);
    body.release_grab(grab);
    body.release_pin(PinId::from_bits(0));
    run(&mut world, 3);
    run(&mut meddled, 3);
    assert!(meddled.body(second).pins().eq([own_pin]));
    assert!(meddled.body(second).pinned_particles(pin).is_empty());
    assert_eq!(
        meddled.body(second).positions(),
        world.body(second).positions()
    );
}

#[test]
fn a_particle_is_found_by_its_index() {
    let body = cube(DVec3::ZERO);
    assert!(
        body.mesh()
            .particles()
            .eq((0..64).map(ParticleId::from_index))
    );
    assert!(!body.mesh().has_particle(ParticleId::from_index(usize::MAX)));
}

#[test]
fn a_pin_whose_flesh_is_all_removed_feels_nothing() {
    let (mut world, id) = in_air(cube(DVec3::ZERO), DVec3::NEG_Y * G);
    let pin = world.body_mut(id).pin_where(|at| at.y > 0.099);
    run(&mut world, 5);
    assert_ne!(world.body(id).pin_force(pin), DVec3::ZERO);
    let tets: Vec<_> = world.body(id).mesh().tets().collect();
    world.body_mut(id).remove_tets(tets);
    world.step();
    assert_eq!(world.body(id).pin_force(pin), DVec3::ZERO);
}
