//! The events tell all that happens, once each.

use tetskin::glam::{DVec3, dvec3};
use tetskin::{
    Blade, Body, Collider, ContactPartner, CutMode, EventKind, Material, Scene, Shape, World,
};

use crate::common::*;

/// What a program knows of a body from its events alone.
struct Follower {
    rest_positions: Vec<DVec3>,
    pieces: usize,
    crumbs: usize,
    cuts: usize,
    tears: u64,
}

impl Follower {
    fn of(body: &Body) -> Self {
        Self {
            rest_positions: body.mesh().positions().to_vec(),
            pieces: body.piece_count(),
            crumbs: 0,
            cuts: 0,
            tears: 0,
        }
    }

    fn hear(&mut self, world: &World) {
        for event in world.events() {
            for (particle, from) in event
                .changes()
                .iter()
                .flat_map(|changes| &changes.particles_placed)
            {
                let parents = from.parents().iter();
                let blended = parents
                    .map(|(parent, share)| self.rest_positions[parent.index()] * *share)
                    .sum();
                let count = self.rest_positions.len().max(particle.index() + 1);
                self.rest_positions.resize(count, DVec3::NAN);
                self.rest_positions[particle.index()] = blended;
            }
            match event.kind {
                EventKind::Cut(_) => self.cuts += 1,
                EventKind::Tear(_) => self.tears += 1,
                EventKind::NewPiece(_) => self.pieces += 1,
                EventKind::Crumbs(crumbs) => self.crumbs += crumbs.count,
                _ => {}
            }
        }
    }
}

#[test]
fn scripted_cuts_and_tears_can_be_followed_from_the_events_alone() {
    let mut scene = Scene::open("tearing").unwrap();
    let mut follower = Follower::of(first_body(&scene.world));
    // Each call takes several steps, one, or none.
    for elapsed in [0.05, 0.001, 0.02].into_iter().cycle() {
        scene.advance(elapsed);
        follower.hear(&scene.world);
        if scene.world.frame() >= 170 {
            break;
        }
    }
    let body = first_body(&scene.world);
    assert_eq!(follower.cuts, 1);
    assert!(follower.tears > 3);
    assert_eq!(follower.tears, scene.world.tears());
    assert_eq!(follower.pieces, body.piece_count());
    assert!(follower.pieces > 1);
    assert_eq!(follower.crumbs, body.crumbs().count);
    assert_eq!(follower.rest_positions.len(), body.positions().len());
    for (found, expected) in follower.rest_positions.iter().zip(body.mesh().positions()) {
        assert!(found.distance(*expected) < 1e-12);
    }
}

#[test]
fn edits_through_the_body_and_cuts_are_told_in_order_without_a_step() {
    let (mut world, id) = on_floor(body(block([0.3, 0.1, 0.1], [6, 2, 2])));
    let first_tet = world.body(id).mesh().tets().next();
    world.body_mut(id).remove_tets(first_tet);
    world.cut(&guillotine(0.16), CutMode::Exact);
    assert_eq!(world.advance(0.0), 0);

    let kinds: Vec<_> = world.events().iter().map(|event| &event.kind).collect();
    let [
        EventKind::TetsRemoved(removal),
        EventKind::Cut(_),
        EventKind::NewPiece(particle),
    ] = kinds[..]
    else {
        panic!("{kinds:?}");
    };
    assert_eq!(removal.tets_removed, [first_tet.unwrap()]);
    assert_eq!(world.body(id).piece_of(*particle), 1);
    world.advance(0.0);
    assert!(world.events().is_empty());
}

#[test]
fn a_dropped_cube_tells_of_its_landing_its_sleep_and_its_waking() {
    let mut material = Material::new(2e5, 0.4, 1000.0);
    material.damping = 0.5;
    let mut world = World::default();
    let table = world.add_collider(Collider::new(Shape::Box(dvec3(1.0, 0.2, 1.0))).unwrap());
    let [on_table, on_floor] = [dvec3(0.0, 0.11, 0.0), dvec3(3.0, 0.01, 0.0)].map(|corner| {
        world.add(Body::new(moved(block([0.1; 3], [2; 3]), corner), material).unwrap())
    });
    let mut heard = Vec::new();
    for frame in 0..130 {
        if frame == 120 {
            world
                .body_mut(on_table)
                .apply_impulse(DVec3::ZERO, 1.0, DVec3::X * 0.01);
        }
        world.step();
        heard.extend(
            world
                .events()
                .iter()
                .filter(|event| event.frame == frame)
                .cloned(),
        );
    }
    let of = |id| {
        heard
            .iter()
            .filter(move |event| event.body == id)
            .collect::<Vec<_>>()
    };

    let [landing, sleep, waking] = of(on_table)[..] else {
        panic!("{:?}", of(on_table));
    };
    let EventKind::Contact(contact) = landing.kind else {
        panic!("{landing:?}");
    };
    // It falls 10 mm in 45 ms, which is in the third frame.
    assert_eq!(landing.frame, 2);
    assert_eq!(contact.other, ContactPartner::Collider(table));
    assert!(contact.point.distance(dvec3(0.05, 0.1, 0.05)) < 0.01);
    assert!(contact.impulse.normalize().y > 0.99);
    assert!(matches!(sleep.kind, EventKind::FellAsleep(_)));
    assert!(matches!(waking.kind, EventKind::Woke(_)));
    assert_eq!(waking.frame, 120);

    let [landing, _] = of(on_floor)[..] else {
        panic!("{:?}", of(on_floor));
    };
    assert!(
        matches!(landing.kind, EventKind::Contact(contact) if contact.other == ContactPartner::Floor)
    );
}

#[test]
fn a_body_that_is_replaced_in_mid_stroke_is_told_of_and_cut_afresh() {
    let large = body(block([0.3, 0.1, 0.1], [9, 3, 3]));
    let small = body(block([0.3, 0.1, 0.1], [2, 1, 1]));
    for (first, second) in [(&large, &small), (&small, &large), (&large, &large)] {
        let (mut world, id) = on_floor(first.clone());
        let stroke = Blade::sweep(
            [[0.16, 0.2, -1.0], [0.16, 0.2, 1.0]],
            [[0.16, -0.1, -1.0], [0.16, -0.1, 1.0]],
        );
        world.cut(&stroke.part(0, 2), CutMode::Exact);
        world.step();

        *world.body_mut(id) = second.clone();
        world.cut(&guillotine(0.22), CutMode::Exact);
        world.cut(&stroke.part(1, 2), CutMode::Exact);
        world.step();
        assert!(matches!(world.events()[0].kind, EventKind::Replaced));
        // The old stroke's first half is not in this body, so only the guillotine parts it.
        assert_eq!(world.body(id).piece_count(), 2);
        assert_sound(world.body(id));
    }
}

#[test]
fn a_piece_that_loses_its_first_particle_is_still_the_same_piece() {
    let mut world = World::default();
    let id = world.add(body(block([0.1; 3], [3; 3])));
    run(&mut world, 150);
    assert!(world.body(id).is_asleep());
    let mesh = world.body(id).mesh();
    let corner: Vec<_> = mesh.tets_around(mesh.particles().next().unwrap()).collect();
    world.body_mut(id).remove_tets(corner);
    world.step();
    let kinds: Vec<_> = world.events().iter().map(|event| &event.kind).collect();
    assert!(
        matches!(kinds[..], [EventKind::TetsRemoved(_), EventKind::Woke(_)]),
        "{kinds:?}"
    );
}

#[test]
fn a_fast_impact_tells_of_the_impulse_of_its_whole_step() {
    let mut material = Material::new(2e6, 0.4, 1000.0);
    material.damping = 0.0;
    let mut cube = Body::new(moved(block([0.1; 3], [4; 3]), DVec3::Y * 0.11), material).unwrap();
    cube.set_motion(DVec3::NEG_Y * 10.0, DVec3::ZERO);
    let (mut world, id) = in_air(cube, DVec3::ZERO);
    world.add_collider(Collider::new(Shape::Box(dvec3(1.0, 0.2, 1.0))).unwrap());
    let before = momentum(world.body(id));
    world.step();
    let EventKind::Contact(contact) = world.events()[0].kind else {
        panic!("{:?}", world.events());
    };
    assert_close(
        contact.impulse.y,
        (momentum(world.body(id)) - before).y,
        0.02,
    );
}
