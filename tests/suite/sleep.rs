//! What sleeps, what must not, and what wakes it.

use tetskin::glam::{DVec3, dvec3};
use tetskin::{Body, BodyId, Collider, CutMode, Material, Noise, NoiseField, Shape, Skin, World};

use crate::common::*;

fn cube(corner: DVec3) -> Body {
    Body::new(
        moved(block([0.1; 3], [3; 3]), corner),
        Material::new(2e5, 0.4, 1000.0),
    )
    .unwrap()
}

/// One cube on another on a table, and a third far away on the floor.
fn sleepers() -> (World, [BodyId; 3]) {
    let mut world = World::default();
    world.add_collider(
        Collider::new(Shape::Box(dvec3(0.4, 0.1, 0.4)))
            .unwrap()
            .at([0.05, 0.05, 0.05]),
    );
    let ids = [
        dvec3(0.0, 0.1, 0.0),
        dvec3(0.0, 0.2, 0.0),
        dvec3(2.0, 0.0, 0.0),
    ]
    .map(|corner| world.add(cube(corner)));
    run(&mut world, 150);
    for (_, body) in world.bodies() {
        assert!(body.is_asleep());
        assert_eq!(body.max_speed(), 0.0);
    }
    (world, ids)
}

#[test]
fn a_sleeper_keeps_its_place_and_its_weight() {
    let (mut world, [_, top, _]) = sleepers();
    let before = world.body(top).positions().to_vec();
    run(&mut world, 100);
    assert_eq!(world.body(top).positions(), before);
    assert_close(
        -world.colliders().next().unwrap().1.force().y,
        2.0 * G,
        0.01,
    );
}

/// Does something to the stack, given its bottom cube.
type Act = fn(&mut World, BodyId);

const ACTS: [(&str, Act); 7] = [
    ("a grab", |world, id| {
        let grab = world.body_mut(id).grab(dvec3(0.0, 0.15, 0.05), 0.05);
        world.body_mut(id).move_grab(grab, dvec3(-0.1, 0.15, 0.05));
    }),
    ("an impulse", |world, id| {
        world
            .body_mut(id)
            .apply_impulse(dvec3(0.05, 0.15, 0.05), 1.0, DVec3::Y);
    }),
    ("a cut", |world, id| {
        let tets: Vec<_> = world.body(id).mesh().tets().collect();
        world.body_mut(id).remove_tets(tets);
    }),
    ("a softer material", |world, id| {
        world
            .body_mut(id)
            .set_material(Material::new(1e4, 0.3, 1000.0))
            .unwrap();
    }),
    ("a thrown body", |world, _| {
        let mut thrown = cube(dvec3(-0.4, 0.25, 0.0));
        thrown.set_motion(DVec3::X * 3.0, DVec3::ZERO);
        world.add(thrown);
    }),
    ("a moving table", |world, _| {
        let table = world.colliders().next().unwrap().0;
        world
            .collider_mut(table)
            .unwrap()
            .move_to(dvec3(0.05, 0.03, 0.05));
    }),
    ("a field", |world, _| {
        let mut noise = Noise::default();
        noise.size = DVec3::ONE;
        noise.force = 200.0;
        noise.image_size = 8;
        world.add_field(NoiseField::new(noise).unwrap());
    }),
];

#[test]
fn whatever_acts_on_a_stack_wakes_it_and_not_the_far_cube() {
    let (asleep, [bottom, top, far]) = sleepers();
    for (name, act) in ACTS {
        let mut world = asleep.clone();
        let mut sleepless = asleep.clone();
        sleepless
            .configure(|settings| settings.sleep = false)
            .unwrap();
        let mut skin = Skin::default();
        let drawn = skin.rebuild(world.body(top)).to_vec();
        let [found, expected] = [&mut world, &mut sleepless].map(|world| {
            act(world, bottom);
            run(world, 15);
            world.body(top).center_of_mass() - asleep.body(top).center_of_mass()
        });
        assert!(expected.length() > 1e-3, "{name}: {expected}");
        assert!(
            found.distance(expected) < 0.1 * expected.length(),
            "{name}: {found} for {expected}"
        );
        assert!(world.body(far).is_asleep(), "{name}");
        assert!(skin.rebuild(world.body(top)) != drawn, "{name}");
    }
}

#[test]
fn a_sleeper_falls_when_its_support_goes() {
    let (asleep, [bottom, top, _]) = sleepers();
    let table = asleep.colliders().next().unwrap().0;
    let changes: [&dyn Fn(&mut World); 4] = [
        &|world| {
            world.remove(bottom);
        },
        &|world| {
            world.remove_collider(table);
        },
        &|world| {
            world
                .collider_mut(table)
                .unwrap()
                .set_pose(DVec3::X * 9.0, Default::default());
        },
        &|world| {
            world
                .configure(|settings| settings.gravity.y = 9.81)
                .unwrap();
        },
    ];
    for change in changes {
        let mut world = asleep.clone();
        change(&mut world);
        run(&mut world, 6);
        // Flesh that was compressed springs back too.
        assert_close(
            world
                .body(top)
                .center_of_mass()
                .distance(asleep.body(top).center_of_mass()),
            G * 0.1 * 0.1 / 2.0,
            0.2,
        );
    }
}

#[test]
fn one_piece_sleeps_while_another_of_its_body_is_carried() {
    let mut world = World::default();
    let mut bar = Body::new(block([0.3, 0.05, 0.05], [12, 2, 2]), Material::default()).unwrap();
    let clamp = bar.pin_where(|p| p.x < 1e-9);
    let hook = bar.pin_where(|p| p.x > 0.299);
    let id = world.add(bar);
    world.configure(|settings| settings.ground = None).unwrap();
    world.cut(&guillotine(0.06), CutMode::Exact);
    let carry = |world: &mut World, frames: u32| {
        for _ in 0..frames {
            let offset = DVec3::X * 0.003 * world.frame() as f64;
            world.body_mut(id).move_pin(hook, offset);
            world.step();
        }
    };
    carry(&mut world, 150);
    let before = world.body(id).positions().to_vec();
    carry(&mut world, 5);
    let body = world.body(id);
    assert!(
        body.mesh()
            .particles()
            .all(|p| (body.positions()[p] == before[p]) == (body.piece_of(p) == 0))
    );
    assert_close(-body.pin_force(clamp).y, body.pieces()[0].mass * G, 0.01);
}

#[test]
fn what_drifts_or_falls_slowly_stays_awake() {
    for (velocity, gravity) in [(1e-5, 0.0), (0.0, 1e-5)] {
        let (mut world, id) = in_air(cube(DVec3::ZERO), DVec3::X * gravity);
        world.configure(|settings| settings.sleep = true).unwrap();
        world
            .body_mut(id)
            .set_motion(DVec3::X * velocity, DVec3::ZERO);
        run(&mut world, 120);
        assert_close(
            world.body(id).center_of_mass().x - 0.05,
            2.0 * velocity + 2.0 * gravity,
            0.05,
        );
    }
}
