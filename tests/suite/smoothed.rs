//! The smoothed element against the true solid, its substeps by need, and stress.

use tetskin::glam::{DMat3, DVec3, dvec3};
use tetskin::mesh::BoxBuilder;
use tetskin::{
    Body, BodyId, Collider, CutMode, Element, Look, Material, Region, Scene, Shape, Simd, Stress,
    Surface, TetMesh, World, meshing,
};

use crate::common::*;

const STIFF_TAG: i32 = 2;

fn flesh(young: f64, poisson: f64) -> Material {
    let mut material = Material::new(young, poisson, 1000.0);
    material.damping = 0.3;
    material
}

/// Clamped where x is 0, under a tenth of gravity.
fn cantilever(mut body: Body) -> (World, BodyId) {
    body.pin_where(|at| at.x < 1e-4);
    in_air(body, DVec3::NEG_Y * G / 10.0)
}

fn tip_sag(world: &World) -> f64 {
    let body = first_body(world);
    let rest = body.mesh().positions();
    let end = body.mesh().bounds().max.x - 1e-4;
    let tip: Vec<_> = body
        .mesh()
        .particles()
        .filter(|&p| rest[p].x > end)
        .collect();
    tip.iter()
        .map(|&p| rest[p].y - body.positions()[p].y)
        .sum::<f64>()
        / tip.len() as f64
}

/// A body whose tets with their middles in some part are so many times as stiff as the rest.
fn with_stiff_part(
    mesh: &TetMesh,
    young: f64,
    factor: f64,
    is_inside: impl Fn(DVec3) -> bool,
) -> Body {
    let mut mesh = mesh.clone();
    for tet in mesh.tets().collect::<Vec<_>>() {
        let corners = mesh.corners(tet).map(|p| mesh.positions()[p]);
        let is_stiff = is_inside(corners.iter().sum::<DVec3>() / 4.0);
        mesh.set_tet_tag(tet, if is_stiff { STIFF_TAG } else { 1 });
    }
    let mut body = Body::new(mesh, flesh(young, 0.45)).unwrap();
    let mut region = Region::default();
    region.young = Some(young * factor);
    body.set_region(STIFF_TAG, region).unwrap();
    body
}

/// The sags are those of quadratic hexahedra, refined until they stop changing.
#[test]
fn a_beam_sags_as_the_true_solid_does_at_any_poissons_ratio() {
    let mut options = meshing::Options::default();
    options.tets = 2000;
    let mesh = meshing::tetrahedralize(&Surface::of_boundary(&beam(1)), &options)
        .unwrap()
        .mesh;
    for (poisson, truth) in [(0.3, 7.855e-3), (0.45, 7.680e-3), (0.499, 7.580e-3)] {
        let (mut world, _) = cantilever(Body::new(mesh.clone(), flesh(5e5, poisson)).unwrap());
        run(&mut world, 60);
        println!(
            "{poisson}: {:+.1}%",
            100.0 * (tip_sag(&world) / truth - 1.0)
        );
        assert_close(tip_sag(&world), truth, 0.05);
    }
}

/// On a regular mesh every node is as near to its limit as the neediest, so none makes up for another.
#[test]
fn a_regular_beam_of_compressible_flesh_gets_substeps_enough() {
    let (mut world, _) = cantilever(Body::new(beam(6), flesh(5e5, 0.3)).unwrap());
    run(&mut world, 60);
    assert_close(tip_sag(&world), 7.855e-3, 0.03);
}

/// Saint-Venant's torque is 0.1406 G a⁴ for each radian a metre. The clamps stop the ends from warping.
#[test]
fn a_twisted_beam_has_saint_venants_torque() {
    let angle = 0.05;
    let axis = dvec3(0.0, 0.05, 0.05);
    let mut bar = Body::new(beam(5), flesh(1e5, 0.45)).unwrap();
    bar.pin_where(|at| at.x < 1e-4);
    let mesh = bar.mesh().clone();
    let mut pins = Vec::new();
    for p in mesh.particles().filter(|&p| mesh.positions()[p].x > 0.3999) {
        let arm = mesh.positions()[p] - axis;
        let pin = bar.pin([p]);
        bar.move_pin(pin, DMat3::from_rotation_x(angle) * arm - arm);
        pins.push((pin, p));
    }
    let (mut world, id) = in_air(bar, DVec3::ZERO);
    run(&mut world, 40);
    let bar = world.body(id);
    let torques = pins
        .iter()
        .map(|&(pin, p)| (bar.positions()[p] - axis).cross(bar.pin_force(pin)).x);
    assert_close(
        -torques.sum::<f64>(),
        0.1406 * 1e5 / 2.9 * 1e-4 * angle / 0.4,
        0.1,
    );
}

/// One block of nodes then has more particles than its scratch array holds.
#[test]
fn a_particle_with_thousands_of_neighbours_bears_its_load() {
    let rim = 4200;
    let mut points = vec![DVec3::ZERO, DVec3::Y * 0.1];
    for step in 0..rim {
        let (sin, cos) = (f64::from(step) / f64::from(rim) * std::f64::consts::TAU).sin_cos();
        points.push(dvec3(cos, 0.0, sin) * 0.1);
    }
    let tets: Vec<_> = (0..rim)
        .map(|step| [0, 1, 2 + step, 2 + (step + 1) % rim])
        .collect();
    let mut cone = Body::new(TetMesh::new(&points, &tets).unwrap(), flesh(5e4, 0.0)).unwrap();
    cone.pin_where(|at| at.y < 0.05);
    let (mut world, id) = in_air(cone, DVec3::NEG_Y);
    world
        .configure(|settings| settings.substeps = Some(16))
        .unwrap();
    run(&mut world, 40);
    // The tip has a quarter of the mass, and strains every tet alike.
    let sag = 0.1 - world.body(id).positions()[1].y;
    assert_close(sag, 1000.0 / 4.0 * 0.1 * 0.1 / 5e4, 0.05);
}

#[test]
fn any_count_of_substeps_is_stable() {
    let is_core = |at: DVec3| (at.y - 0.03).abs() < 0.01 && (at.z - 0.03).abs() < 0.01;
    let limb = with_stiff_part(&block([0.1, 0.06, 0.06], [5, 3, 3]), 5e4, 2000.0, is_core);
    for substeps in [3, 30, 300, 900, 5000] {
        let (mut world, id) = cantilever(limb.clone());
        world
            .configure(|settings| settings.substeps = Some(substeps))
            .unwrap();
        run(&mut world, 30);
        let speed = world.body(id).max_speed();
        assert!(speed < 0.01, "{speed} m/s with {substeps}");
    }
}

#[test]
fn a_light_stiff_root_is_as_stiff_as_with_many_substeps_and_the_rest_takes_few() {
    let mesh = block([0.2, 0.06, 0.06], [20, 4, 4]);
    let mut body = with_stiff_part(&mesh, 1e5, 3.0, |at| at.x < 0.02);
    let mut root = Region::default();
    root.young = Some(3e5);
    root.density = Some(30.0);
    body.set_region(STIFF_TAG, root).unwrap();
    // How far the section at the root's end turns, up to a factor.
    let turn_with = |substeps| {
        let (mut world, id) = cantilever(body.clone());
        world
            .configure(|settings| settings.substeps = substeps)
            .unwrap();
        run(&mut world, 45);
        let moves = mesh.positions().iter().zip(world.body(id).positions());
        let section = moves.filter(|(rest, _)| (rest.x - 0.02).abs() < 1e-6);
        let turns = section.map(|(rest, now)| (now.x - rest.x) * (rest.y - 0.03));
        (turns.sum::<f64>(), world.substeps())
    };
    let (automatic, substeps) = turn_with(None);
    let (converged, _) = turn_with(Some(400));
    assert!(substeps < 50, "{substeps}");
    assert_close(automatic, converged, 0.05);
    let (without_levels, _) = turn_with(Some(substeps));
    assert!(
        without_levels > 1.2 * converged,
        "{without_levels} {converged}"
    );
}

fn block_with_lump() -> Body {
    let is_lump = |at: DVec3| (at - 0.05).abs().max_element() < 0.01;
    with_stiff_part(&block([0.12; 3], [6; 3]), 5e4, 100.0, is_lump)
}

#[test]
fn a_lump_leaves_the_substeps_and_a_free_fall_as_they_are() {
    let (plain, _) = in_air(
        Body::new(block([0.12; 3], [6; 3]), flesh(5e4, 0.45)).unwrap(),
        DVec3::ZERO,
    );
    let mut lumpy = block_with_lump();
    lumpy.set_motion(dvec3(3.0, 0.0, 0.0), dvec3(0.0, 90.0, 0.0));
    lumpy.apply_impulse(DVec3::splat(0.05), 0.03, dvec3(0.0, 0.0, 0.02));
    let (mut world, id) = in_air(lumpy, DVec3::NEG_Y * G);
    assert!(
        world.substeps() <= plain.substeps() * 3 / 2,
        "{}",
        world.substeps()
    );
    let before = momentum(world.body(id));
    run(&mut world, 30);
    let weight = DVec3::NEG_Y * G * world.body(id).mass();
    let error = momentum(world.body(id)) - before - weight * 0.5;
    assert!(error.length() < 1e-3 * weight.length(), "{error}");
    assert!(world.soft_parts(id).is_empty());
}

#[test]
fn a_part_beyond_the_budget_is_named_with_about_its_softness() {
    let mesh = block([0.2, 0.04, 0.04], [10, 2, 2]);
    let body = with_stiff_part(&mesh, 5e4, 2e4, |_| true);
    let (mut world, id) = cantilever(body);
    run(&mut world, 30);
    let [part] = world.soft_parts(id)[..] else {
        panic!("{:?}", world.soft_parts(id));
    };
    // Euler and Bernoulli's sag of a square beam under its own weight.
    let truth = 1.5 * 1000.0 * G / 10.0 * 0.2f64.powi(4) / (1e9 * 0.04 * 0.04);
    let ratio = part.softness * truth / tip_sag(&world);
    assert_eq!(part.tag, STIFF_TAG);
    assert!((0.5..2.0).contains(&ratio), "{ratio}");

    let text = "[[body]]\nmesh = 'builtin:cube'\nyoung = 1e11";
    let scene = Scene::from_toml(text, ".").unwrap();
    assert_mentions(&scene.warnings()[0], &["body 0", "times softer"]);
}

#[test]
fn crushed_foam_and_cork_come_back() {
    for poisson in [0.05, 0.2] {
        let cube = Body::new(block([0.1; 3], [4; 3]), flesh(3e4, poisson)).unwrap();
        let (mut world, id) = on_floor(cube);
        let plate = Collider::new(Shape::Box(dvec3(1.0, 0.1, 1.0))).unwrap();
        let plate = world.add_collider(plate.at(dvec3(0.05, 0.15, 0.05)));
        for step in (1..=30).chain((0..30).rev()) {
            let height = 0.15 - 0.003 * f64::from(step);
            world
                .collider_mut(plate)
                .unwrap()
                .move_to(dvec3(0.05, height, 0.05));
            world.step();
        }
        world.remove_collider(plate);
        run(&mut world, 60);
        assert_close(world.body(id).volume(), 1e-3, 0.03);
        assert_eq!(world.body(id).inverted_tets(), 0);
    }
}

#[test]
fn a_pulled_bar_has_the_stress_of_its_force_over_its_area() {
    // Each sweep leaves single tets a little to either side of the mean.
    for (element, scatter) in [(Element::Linear, 0.08), (Element::Smoothed, 0.03)] {
        let mut material = flesh(1e5, 0.45);
        material.element = element;
        let mut bar = Body::new(block([0.4, 0.05, 0.05], [16, 2, 2]), material).unwrap();
        let clamp = bar.pin_where(|at| at.x < 1e-4);
        let grip = bar.pin_where(|at| at.x > 0.3999);
        bar.move_pin(grip, DVec3::X * 0.002);
        let (mut world, id) = in_air(bar, DVec3::ZERO);
        run(&mut world, 60);

        let expected = world.body(id).pin_force(clamp).x / (0.05 * 0.05);
        let mesh = world.body(id).mesh();
        let stresses = world.stresses(id).unwrap();
        let is_midway =
            |p: &tetskin::mesh::ParticleId| (mesh.positions()[*p].x - 0.2).abs() < 0.051;
        let middle: Vec<_> = mesh
            .tets()
            .filter(|&tet| mesh.corners(tet).iter().all(is_midway))
            .collect();
        assert_eq!(middle.len(), 96);
        let mut mean = DMat3::ZERO;
        let mut von_mises = 0.0;
        for tet in middle {
            assert_close(stresses[tet.index()].von_mises(), expected, scatter);
            von_mises += stresses[tet.index()].von_mises() / 96.0;
            mean += stresses[tet.index()].cauchy / 96.0;
        }
        assert_close(von_mises, expected, 0.02);
        let uniaxial = DMat3::from_diagonal(DVec3::X * expected);
        assert!(
            mean.abs_diff_eq(uniaxial, 0.03 * expected),
            "{mean} {expected}"
        );
    }
}

#[test]
fn a_cut_body_gives_the_same_bytes_on_any_threads_and_after_a_save() {
    let start = || {
        let mesh = BoxBuilder::new([0.2, 0.1, 0.1])
            .cells([14, 7, 7])
            .build()
            .unwrap();
        let mut scene = Scene::default();
        scene.add(
            Body::new(moved(mesh, DVec3::Y * 0.06), flesh(5e4, 0.45)).unwrap(),
            Look::default(),
        );
        run_scene(&mut scene, 2);
        scene.world.cut(
            &plane(dvec3(0.01, 0.06, 0.0), dvec3(1.0, 0.3, 0.2).normalize()),
            CutMode::Exact,
        );
        run_scene(&mut scene, 3);
        scene
    };
    let finish = |mut scene: Scene| {
        run_scene(&mut scene, 4);
        assert_sound(first_body(&scene.world));
        first_body(&scene.world).positions().to_vec()
    };
    let mut scene = pool(1).install(start);
    assert_eq!(first_body(&scene.world).piece_count(), 2);
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("cut.toml");
    scene.save(&saved).unwrap();

    let alone = pool(1).install(|| finish(scene));
    assert!(pool(3).install(|| finish(start())) == alone);
    // The reopened body makes all its nodes afresh, so this also checks that the cut left none stale.
    assert!(finish(Scene::open(saved).unwrap()) == alone);
}

#[test]
fn every_instruction_set_rests_a_lumpy_block_alike_and_it_falls_asleep() {
    let heights: Vec<_> = Simd::available()
        .into_iter()
        .map(|simd| {
            let mut world = World::default();
            world.configure(|settings| settings.simd = simd).unwrap();
            let id = world.add(block_with_lump());
            run(&mut world, 100);
            assert!(world.body(id).is_asleep(), "{}", simd.name());
            0.06 - world.body(id).center_of_mass().y
        })
        .collect();
    for height in &heights {
        assert_close(*height, heights[0], 0.01);
    }
}

#[test]
fn the_report_and_the_tets_export_tell_of_stress_and_substeps() {
    let scene = "[[body]]\nmesh = 'builtin:cube'\noverlay = 'stress'";
    let folder = crate::cli::folder_with(&[("s.toml", scene)]);
    let report = crate::cli::json_of(&folder, "run s.toml --frames 9 --export a.vtu --report -");
    assert_eq!(report["bodies"][0]["substeps"], report["substeps"]);
    assert_eq!(report["bodies"][0]["inverted_tets"], 0);

    let mut scene = Scene::open(folder.path().join("s.toml")).unwrap();
    run_scene(&mut scene, 9);
    let (id, _) = scene.world.bodies().next().unwrap();
    let stresses = scene.world.stresses(id).unwrap();
    let text = std::fs::read_to_string(folder.path().join("a.vtu")).unwrap();
    let array = |name: &str| -> Vec<f64> {
        let (_, rest) = text.split_once(&format!("Name=\"{name}\"")).unwrap();
        let numbers = rest.split(['>', '<']).nth(1).unwrap();
        numbers
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect()
    };
    let first = stresses[0].cauchy;
    let expected = [
        first.x_axis.x,
        first.y_axis.y,
        first.z_axis.z,
        first.x_axis.y,
        first.y_axis.z,
        first.x_axis.z,
    ];
    for (written, expected) in array("stress").into_iter().zip(expected) {
        assert_close(written, expected, 1e-6);
    }
    let greatest = array("von_mises").into_iter().fold(0.0, f64::max);
    assert_close(
        greatest,
        stresses.iter().map(Stress::von_mises).fold(0.0, f64::max),
        1e-6,
    );

    let (_, skin) = scene.rebuild_skins().next().unwrap();
    let range = f64::from(skin.overlay_range());
    assert!(
        (0.2 * greatest..2.5 * greatest).contains(&range),
        "{range} {greatest}"
    );
}
