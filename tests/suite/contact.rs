//! Bodies against colliders, each other and themselves.

use tetskin::glam::{DAffine3, DQuat, DVec3, dvec3};
use tetskin::mesh::BoxBuilder;
use tetskin::{
    Body, BodyId, Collider, CutMode, FRAME, Material, Scene, Shape, Surface, TetMesh, World,
};

use crate::common::*;
use crate::models::{Triangle, ball, brick, closest};

const SIDE: f64 = 0.2;

fn placed(size: [f64; 3], cells: [u32; 3], center: DVec3, turn: DVec3) -> TetMesh {
    let mut mesh = BoxBuilder::new(size).cells(cells).build().unwrap();
    mesh.transform(DAffine3::from_rotation_translation(
        DQuat::from_scaled_axis(turn),
        center,
    ))
    .unwrap();
    mesh
}

fn cube(cells: u32, center: DVec3) -> Body {
    body(placed([SIDE; 3], [cells; 3], center, DVec3::ZERO))
}

fn stiff(mesh: TetMesh, young: f64) -> Body {
    let mut material = Material::default();
    material.young = young;
    Body::new(mesh, material).unwrap()
}

fn world_of(
    bodies: impl IntoIterator<Item = Body>,
    gravity: f64,
    ground: Option<f64>,
) -> (World, Vec<BodyId>) {
    let mut world = World::default();
    world.configure(|settings| settings.sleep = false).unwrap();
    world
        .configure(|settings| {
            (settings.gravity, settings.ground) = (DVec3::NEG_Y * gravity, ground)
        })
        .unwrap();
    let ids = bodies.into_iter().map(|body| world.add(body)).collect();
    (world, ids)
}

fn skins(world: &World) -> Vec<Vec<Triangle>> {
    let mut skins = Vec::new();
    for (_, body) in world.bodies() {
        let first = skins.len();
        skins.resize(first + body.piece_count(), Vec::new());
        for corners in body
            .mesh()
            .boundary()
            .map(|face| body.mesh().face_corners(face))
        {
            skins[first + body.piece_of(corners[0])].push(corners.map(|p| body.positions()[p]));
        }
    }
    skins
}

/// How far a point is inside a closed surface, by the solid angle that the surface covers.
fn depth_in(skin: &[Triangle], point: DVec3) -> f64 {
    let angle = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(|corner| (corner - point).normalize_or_zero());
        2.0 * a
            .dot(b.cross(c))
            .atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    if skin.iter().map(angle).sum::<f64>() > 7.0 {
        closest(skin, point).0
    } else {
        0.0
    }
}

/// The deepest that a vertex, or the middle of an edge, of one piece is in another.
fn overlap(world: &World) -> f64 {
    let (skins, mut deepest) = (skins(world), 0.0f64);
    for (i, skin) in skins.iter().enumerate() {
        let bounds = tetskin::mesh::Bounds::around(skin.as_flattened().iter().copied());
        let others = skins
            .iter()
            .enumerate()
            .filter(|(j, _)| *j != i)
            .flat_map(|(_, other)| other);
        let points = others
            .flat_map(|&[a, b, _]| [a, a.midpoint(b)])
            .filter(|&point| bounds.contains(point));
        deepest = points
            .map(|point| depth_in(skin, point))
            .fold(deepest, f64::max);
    }
    deepest
}

fn top_speed(world: &World) -> f64 {
    world
        .bodies()
        .map(|(_, body)| body.max_speed())
        .fold(0.0, f64::max)
}

#[test]
fn three_cubes_stack_and_come_to_rest() {
    // Exactly in line, where every edge meets an edge; and then askew, with unlike meshes.
    for (cells, shift, yaw) in [
        ([4, 4, 4], 0.0, 0.0),
        ([6, 6, 6], 0.0, 0.0),
        ([5, 3, 6], 0.01, 0.5),
    ] {
        let at = |i: usize| dvec3(shift * i as f64, 0.105 + 0.21 * i as f64, 0.0);
        let cubes = (0..3).map(|i| {
            stiff(
                placed([SIDE; 3], [cells[i]; 3], at(i), DVec3::Y * yaw * i as f64),
                2e5,
            )
        });
        let (mut world, ids) = world_of(cubes, G, Some(0.0));
        run(&mut world, 240);
        let settled = world.body(ids[2]).center_of_mass();
        run(&mut world, 120);
        let (top, overlap) = (world.body(ids[2]).center_of_mass(), overlap(&world) / SIDE);
        println!(
            "{cells:?}: top at {top:.4}, {:.3}% overlap, {:.2} mm/s",
            100.0 * overlap,
            1e3 * top_speed(&world)
        );
        assert!(
            (0.48..0.5).contains(&top.y)
                && top.distance(settled) < 5e-4
                && overlap < 0.02
                && top_speed(&world) < 0.005
        );
    }
}

#[test]
fn ten_slices_come_to_rest_in_the_bowl_which_bears_their_weight() {
    let mut scene = Scene::open("bowl").unwrap();
    (0..420).for_each(|_| scene.step());
    let (body, overlap) = (
        scene.world.bodies().next().unwrap().1,
        overlap(&scene.world) / 0.25,
    );
    println!(
        "{:.3}% overlap, {:.2} mm/s, {:.3} for {:.3} N",
        100.0 * overlap,
        1e3 * body.max_speed(),
        scene.forces()["bowl"],
        G * body.mass()
    );
    assert!(
        body.piece_count() == 10
            && overlap < 0.02
            && body.max_speed() < 0.01
            && body.bounds().min.y > 0.009
    );
    assert_close(scene.forces()["bowl"].y, -G * body.mass(), 0.02);
}

#[test]
fn bars_with_no_vertex_where_they_cross_still_rest_on_each_other() {
    let lower = stiff(
        placed([0.4, 0.05, 0.05], [1; 3], DVec3::Y * 0.025, DVec3::ZERO),
        1e6,
    );
    let upper = stiff(
        placed([0.05, 0.05, 0.4], [1; 3], DVec3::Y * 0.09, DVec3::ZERO),
        1e6,
    );
    let (mut world, ids) = world_of([lower, upper], G, Some(0.0));
    run(&mut world, 120);
    assert_close(world.body(ids[1]).center_of_mass().y, 0.075, 0.02);
}

#[test]
fn a_body_that_is_cut_at_rest_stays_put() {
    for (mode, mesh) in [CutMode::Exact, CutMode::Split]
        .into_iter()
        .flat_map(|mode| {
            [
                (mode, potato(6)),
                (mode, placed([SIDE; 3], [6; 3], DVec3::ZERO, DVec3::ZERO)),
            ]
        })
    {
        let (mut world, id) = in_air(body(mesh), DVec3::ZERO);
        world.body_mut(id).set_self_collision(true);
        for normal in [DVec3::X, dvec3(0.3, 1.0, 0.2)] {
            world.cut(&plane(DVec3::splat(0.01), normal), mode);
            run(&mut world, 150);
        }
        let body = world.body(id);
        let furthest = body
            .mesh()
            .particles()
            .map(|p| body.positions()[p].distance(body.mesh().positions()[p]))
            .fold(0.0, f64::max);
        println!("{mode:?}: {:.4} mm", 1e3 * furthest);
        assert!(body.piece_count() >= 4 && furthest < 0.002);
    }
}

#[test]
fn bodies_that_start_overlapped_part_gently() {
    let askew = dvec3(0.4, 0.3, 0.6);
    for (center, turn, side) in [
        (DVec3::X * 0.19, DVec3::ZERO, SIDE),
        (DVec3::X * 0.1, DVec3::ZERO, SIDE),
        (dvec3(0.07, 0.05, 0.02), askew, SIDE),
        (DVec3::Z * 0.01, askew, 0.08),
        (DVec3::ZERO, DVec3::ZERO, SIDE),
    ] {
        let (mut world, ids) = world_of(
            [
                cube(5, DVec3::ZERO),
                body(placed([side; 3], [5; 3], center, turn)),
            ],
            0.0,
            None,
        );
        let fastest = (0..240)
            .map(|_| (world.step(), top_speed(&world)).1)
            .fold(0.0, f64::max);
        let apart = world
            .body(ids[0])
            .center_of_mass()
            .distance(world.body(ids[1]).center_of_mass());
        println!("{center}: {fastest:.3} m/s, {apart:.3} m apart");
        assert!(fastest < 0.6 && overlap(&world) < 0.002 && apart > 0.99 * (SIDE + side) / 2.0);
    }
}

#[test]
fn a_strike_keeps_momentum_and_does_not_pass_through() {
    for (speed, cells, aside) in [
        (1.0, 5, 0.0),
        (10.0, 5, 0.0),
        (10.0, 8, 0.0),
        (10.0, 4, 0.03),
        (1.0, 8, 0.05),
    ] {
        let mut striker = cube(cells, dvec3(-0.33, aside, 0.0));
        striker.set_motion(DVec3::X * speed, DVec3::ZERO);
        let (before, (mut world, ids)) = (
            momentum(&striker),
            world_of([striker, cube(cells, DVec3::ZERO)], 0.0, None),
        );
        let deepest = (0..40)
            .map(|_| (world.step(), overlap(&world)).1)
            .fold(0.0, f64::max);
        let [striker, struck] = [0, 1].map(|i| world.body(ids[i]));
        let error = (momentum(striker) + momentum(struck) - before).length() / before.length();
        println!(
            "{speed} m/s: momentum off by {error:.1e}, the struck one has {:.2}, {:.1} mm deep",
            momentum(struck).x / before.x,
            1e3 * deepest
        );
        assert!(
            error < 0.01
                && momentum(struck).x > 0.5 * before.x
                && striker.center_of_mass().x < struck.center_of_mass().x
        );
        assert!(overlap(&world) < 0.02 * SIDE);
    }
}

#[test]
fn nothing_passes_through_a_thin_plate() {
    let size = [2.0, 0.005, 2.0];
    let square = [
        [-1.0, -1.0],
        [1.0, -1.0],
        [1.0, 1.0],
        [-1.0, -1.0],
        [1.0, 1.0],
        [-1.0, 1.0],
    ]
    .map(|[x, z]| dvec3(x, 0.0, z));
    let mesh = |triangles: Vec<Triangle>| Some(Shape::Mesh(Surface::new(triangles).unwrap()));
    let plates = [
        Some(Shape::Box(size.into())),
        mesh(brick(DVec3::ZERO, size)),
        mesh(square.as_chunks().0.to_vec()),
        None,
    ];
    for (kind, plate) in plates.into_iter().enumerate() {
        for (cells, side, turn) in [
            (5, SIDE, DVec3::ZERO),
            (8, 0.1, DVec3::ZERO),
            (5, SIDE, dvec3(0.5, 0.1, 0.4)),
        ] {
            let mut bullet = body(placed([side; 3], [cells; 3], DVec3::Y * 0.37, turn));
            bullet.set_motion(DVec3::NEG_Y * 10.0, DVec3::ZERO);
            let (mut world, id) = in_air(bullet, DVec3::ZERO);
            if let Some(shape) = plate.clone() {
                world.add_collider(Collider::new(shape).unwrap());
            } else {
                let soft = world.add(body(placed(size, [12, 1, 12], DVec3::ZERO, DVec3::ZERO)));
                world.body_mut(soft).pin_where(|_| true);
            }
            run(&mut world, 30);
            println!(
                "{kind}, {cells}: lowest {:.4}, rising at {:.2}",
                world.body(id).bounds().min.y,
                momentum(world.body(id)).y / world.body(id).mass()
            );
            assert!(world.body(id).bounds().min.y > 0.0 && momentum(world.body(id)).y > 0.0);
        }
    }
}

#[test]
fn each_shape_of_collider_bears_a_resting_bodys_weight() {
    let bowl = ball(DVec3::Y * 0.4, 0.4)
        .into_iter()
        .filter(|corners| corners[0].y < 0.3);
    let across = DQuat::from_rotation_x(90f64.to_radians());
    let rails = |shape: Shape, drop: f64| {
        [-0.063, 0.063]
            .map(|x| (shape.clone(), dvec3(x, -drop, 0.0), across))
            .to_vec()
    };
    let scenes = [
        vec![(
            Shape::Box(dvec3(1.0, 0.1, 1.0)),
            DVec3::NEG_Y * 0.05,
            DQuat::IDENTITY,
        )],
        vec![(Shape::Sphere(2.0), DVec3::NEG_Y * 2.0, DQuat::IDENTITY)],
        vec![(
            Shape::Mesh(Surface::new(bowl).unwrap()),
            DVec3::NEG_Y * 0.03,
            DQuat::IDENTITY,
        )],
        // These two are far thinner than the space between particles.
        rails(
            Shape::Capsule {
                radius: 0.004,
                height: 0.6,
            },
            0.004,
        ),
        rails(Shape::Box(dvec3(0.004, 0.6, 0.1)), 0.05),
    ];
    for (kind, colliders) in scenes.into_iter().enumerate() {
        let (mut world, id) = in_air(
            stiff(
                placed([SIDE, 0.08, SIDE], [5, 2, 5], DVec3::Y * 0.05, DVec3::ZERO),
                2e5,
            ),
            DVec3::NEG_Y * G,
        );
        for (shape, position, rotation) in colliders {
            let mut collider = Collider::new(shape).unwrap();
            collider.set_pose(position, rotation);
            world.add_collider(collider);
        }
        run(&mut world, 240);
        let (force, body) = (
            world
                .colliders()
                .map(|(_, collider)| collider.force())
                .sum::<DVec3>(),
            world.body(id),
        );
        println!(
            "{kind}: {force:.3} for {:.3} N, at {:.4}, {:.2} mm/s",
            G * body.mass(),
            body.center_of_mass().y,
            1e3 * body.max_speed()
        );
        assert!(
            force.abs_diff_eq(DVec3::NEG_Y * G * body.mass(), 0.02 * G * body.mass())
                && body.center_of_mass().y > 0.03
        );
    }
}

#[test]
fn a_slab_holds_on_a_gentle_slope_and_slides_down_a_steep_one() {
    for (degrees, is_soft) in [(20f64, false), (35.0, false), (20.0, true), (35.0, true)] {
        let (turn, size) = (DVec3::Z * degrees.to_radians(), [4.0, 0.1, 0.6]);
        let (tilt, (sin, cos)) = (DQuat::from_scaled_axis(turn), turn.z.sin_cos());
        let (mut world, id) = in_air(
            stiff(
                placed(
                    [SIDE, 0.04, SIDE],
                    [8, 2, 8],
                    tilt * dvec3(1.0, 0.07, 0.0),
                    turn,
                ),
                2e5,
            ),
            DVec3::NEG_Y * G,
        );
        if is_soft {
            let slope = world.add(body(placed(size, [40, 1, 6], DVec3::ZERO, turn)));
            world.body_mut(slope).pin_where(|_| true);
        } else {
            let mut slope = Collider::new(Shape::Box(size.into())).unwrap();
            slope.set_pose(DVec3::ZERO, tilt);
            world.add_collider(slope);
        }
        let [(start, early), (end, late)] = [30, 60].map(|frames| {
            run(&mut world, frames);
            (
                world.body(id).center_of_mass(),
                momentum(world.body(id)).length() / world.body(id).mass(),
            )
        });
        println!(
            "{degrees}: moved {:.2} mm, gained {:.4} for {:.4}",
            1e3 * start.distance(end),
            late - early,
            G * (sin - 0.5 * cos)
        );
        if degrees < 26.0 {
            assert!(start.distance(end) < 5e-4)
        } else {
            assert_close(late - early, G * (sin - 0.5 * cos), 0.1)
        }
    }
}

#[test]
fn a_moving_collider_carries_and_presses_and_a_pin_feels_what_rests_on_it() {
    let (mut world, id) = in_air(
        stiff(placed([0.1; 3], [4; 3], DVec3::Y * 0.1, DVec3::ZERO), 2e5),
        DVec3::NEG_Y * G,
    );
    let belt = world.add_collider(Collider::new(Shape::Box(dvec3(1.0, 0.1, 1.0))).unwrap());
    for frame in 1..=120 {
        world
            .collider_mut(belt)
            .unwrap()
            .move_to(dvec3(0.2, 0.1, 0.0) * f64::from(frame) * FRAME);
        world.step();
    }
    assert!(
        (momentum(world.body(id)) / world.body(id).mass()).abs_diff_eq(dvec3(0.2, 0.1, 0.0), 0.005)
    );

    // With no friction, a block that is squeezed by 2% pushes back with E A times that.
    let (mut world, _) = world_of([cube(4, DVec3::Y * 0.1)], 0.0, Some(0.0));
    world
        .configure(|settings| (settings.friction, settings.substeps) = (0.0, Some(40)))
        .unwrap();
    let ram = world.add_collider(
        Collider::new(Shape::Box(DVec3::ONE))
            .unwrap()
            .at([0.0, 0.7, 0.0]),
    );
    for frame in 1..=150 {
        world
            .collider_mut(ram)
            .unwrap()
            .move_to(DVec3::Y * (0.7 - 0.004 * (f64::from(frame) / 60.0).min(1.0)));
        world.step();
    }
    assert_close(
        world.collider(ram).unwrap().force().y,
        5e4 * SIDE * SIDE * 0.02,
        0.05,
    );

    let (mut world, ids) = world_of(
        [
            cube(3, DVec3::ZERO),
            stiff(placed([0.1; 3], [4; 3], DVec3::Y * 0.15, DVec3::ZERO), 2e5),
        ],
        G,
        None,
    );
    let pin = world.body_mut(ids[0]).pin_where(|_| true);
    run(&mut world, 180);
    assert_close(world.body(ids[0]).pin_force(pin).y, -G * 9.0, 0.01);
}

#[test]
fn a_piece_touches_itself_only_if_it_is_asked_to() {
    let [free, held] = [false, true].map(|self_collision| {
        // A C, whose upper arm droops onto the lower.
        let mut mesh = block([0.3, 0.1, 0.06], [15, 5, 3]);
        let middle = |mesh: &TetMesh, tet| {
            mesh.corners(tet)
                .map(|p| mesh.positions()[p])
                .into_iter()
                .sum::<DVec3>()
                / 4.0
        };
        let slot: Vec<_> = mesh
            .tets()
            .filter(|&tet| {
                middle(&mesh, tet).x > 0.04 && (0.04..0.08).contains(&middle(&mesh, tet).y)
            })
            .collect();
        mesh.remove_tets(slot);
        let tip = mesh
            .particles()
            .find(|&p| mesh.positions()[p].distance(dvec3(0.26, 0.08, 0.02)) < 1e-6)
            .unwrap();
        let (mut world, id) = on_floor(body(mesh));
        world.body_mut(id).set_self_collision(self_collision);
        run(&mut world, 180);
        world.body(id).positions()[tip].y
    });
    assert!(
        free < 0.01 && (0.038..0.042).contains(&held),
        "{free} {held}"
    );
}

#[test]
fn self_collision_does_not_stir_a_thin_body_with_uneven_triangles() {
    let mut mesh = placed([0.2, 0.004, 0.1], [8, 1, 4], DVec3::ZERO, DVec3::ZERO);
    let tets: Vec<_> = mesh
        .tets()
        .map(|tet| mesh.corners(tet).map(|p| p.index() as u32))
        .collect();
    let bunched = mesh
        .positions()
        .iter()
        .map(|at| dvec3((at.x + 0.1).powi(4) * 200.0, at.y + 3.0 * at.z * at.z, at.z));
    mesh = TetMesh::new(&bunched.collect::<Vec<_>>(), &tets).unwrap();
    let (mut world, id) = in_air(body(mesh), DVec3::ZERO);
    world.body_mut(id).set_self_collision(true);
    run(&mut world, 60);
    assert!(top_speed(&world) < 1e-4, "{}", top_speed(&world));
}

#[test]
fn contact_gives_the_same_bytes_on_any_number_of_threads_and_after_a_snapshot() {
    let play = |threads: usize, mut scene: Scene, frames: u32| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| (0..frames).for_each(|_| scene.step()));
        scene
    };
    let positions = |scene: Scene| scene.world.bodies().next().unwrap().1.positions().to_vec();
    let start = Scene::open("bowl").unwrap();
    assert!(
        positions(play(1, start.clone(), 45)) == positions(play(2, play(5, start, 25).clone(), 20))
    );
}
