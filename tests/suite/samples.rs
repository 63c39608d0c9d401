//! Other people's files, from the folder in `TETSKIN_SAMPLES`. Without that variable these are skipped.

use std::io::Write;
use std::path::PathBuf;

use tetskin::glam::{DAffine3, DVec3, dvec3};
use tetskin::{CutMode, Progress, Surface, TetMesh, bake, io, meshing};

use crate::baking::textured;
use crate::common::*;
use crate::layouts::{MAPPINGS, check_layout};
use crate::models::*;

/// With the particles, tets and volume that other readers find.
const SAMPLES: [(&str, usize, usize, f64); 16] = [
    ("beam.node", 1225, 5184, 0.004),
    ("caribou_liver_zlib.vtu", 537, 1923, 3119922.0),
    ("cube_41_binary_vol_gmshApp.msh", 14, 24, 1.0),
    ("liver.msh", 181, 596, 36.56085),
    ("microstructure_P2_41_binary.msh", 1585, 6414, 0.04672146),
    ("mmg_cube.mesh", 152, 373, 1.0),
    ("mmg_cube.vtk", 152, 373, 1.0),
    ("mmg_cube.vtu", 152, 373, 1.0),
    ("raptorTetra_8418.vtu", 2993, 8418, 27.25177),
    ("shark_22_ascii_fTetWild.msh", 425, 1070, 0.0001103055),
    ("shark_22_binary_fTetWild.msh", 429, 1073, 0.0001102561),
    ("sphere.mesh", 4505, 24013, 0.10038),
    ("spot_ftetwild.mesh", 3422, 12582, 0.716836),
    ("spot_tetgen.node", 10902, 38766, 0.7182589),
    ("torus_41_ascii.msh", 200, 491, 0.07265445),
    ("yellow_bell_pepper_no_stem_low.vtk", 667, 2519, 0.000258718),
];

const SPOT: &str = "spot/spot.obj";
const BOB: &str = "bob/bob_tri.obj";
const PEPPER: &str = "pepper/yellow_bell_pepper_no_stem_low.gltf";
/// With whether each is closed and in one part.
const MODELS: [(&str, bool); 13] = [
    (SPOT, true),
    (BOB, true),
    (PEPPER, true),
    ("blub/blub_triangulated.obj", true),
    ("boxtextured/BoxTextured.gltf", true),
    ("fbxbox/box.FBX", true),
    ("fox/Fox.glb", true),
    ("mug/mug_full.fbx", true),
    ("avocado/Avocado.gltf", false),
    ("milktruck/CesiumMilkTruck.glb", false),
    ("spider/spider.obj", false),
    ("suzanne/blender_282_suzanne.obj", false),
    ("teapot/teapot.stl", false),
];

fn path(folder: &str, name: &str) -> Option<PathBuf> {
    let samples = std::env::var_os("TETSKIN_SAMPLES");
    if samples.is_none() {
        // Straight to the stream, which the harness does not capture.
        _ = writeln!(
            std::io::stderr(),
            "skipped {name}: TETSKIN_SAMPLES is not set"
        );
    }
    Some(PathBuf::from(samples?).join(folder).join(name))
}

fn sample(name: &str) -> Option<TetMesh> {
    Some(io::load_tets(path("tets", name)?).unwrap())
}

fn model(name: &str) -> Option<Surface> {
    Some(io::load_surface(path("surfaces", name)?).unwrap())
}

/// As it is, and then with the checker.
fn both_looks(model: &Surface) -> [Surface; 2] {
    let mut checked = model.clone();
    checked.set_albedo(checker()).unwrap();
    [model.clone(), checked]
}

#[test]
fn samples_load_whole_and_come_to_rest_when_dropped() {
    for (name, particles, tets, volume) in SAMPLES {
        let Some(mut mesh) = sample(name) else {
            continue;
        };
        mesh.validate().unwrap();
        assert_eq!(
            (mesh.particle_count(), mesh.tet_count()),
            (particles, tets),
            "{name}"
        );
        assert_close(mesh.volume(), volume, 1e-5);

        mesh.transform(DAffine3::from_scale(DVec3::splat(
            0.5 / mesh.bounds().size().max_element(),
        )))
        .unwrap();
        let lift = DVec3::Y * (0.2 - mesh.bounds().min.y);
        let (mut world, id) = on_floor(body(moved(mesh, lift)));
        run(&mut world, 600);
        let (body, substeps) = (world.body(id), world.substeps());
        let change = body.volume() / body.mesh().volume() - 1.0;
        println!(
            "{name}: {substeps} substeps, volume {:+.2}%, {:.2} mm/s",
            100.0 * change,
            1e3 * body.max_speed()
        );
        assert!(change.abs() < 0.03 && body.max_speed() < 0.01);
    }
}

#[test]
fn spot_is_cut_in_two_with_nothing_lost() {
    let Some(spot) = sample("spot_ftetwild.mesh") else {
        return;
    };
    for mode in [CutMode::Exact, CutMode::Split] {
        for (point, normal) in [
            (dvec3(0.0, 0.0, 0.35), dvec3(0.1, 0.05, 1.0)),
            (DVec3::ZERO, DVec3::X),
        ] {
            let (mut world, id) = on_floor(body(spot.clone()));
            world.cut(&plane(point, normal), mode);
            let (body, on_blade) = (
                world.body(id),
                share_on_plane(&spot, world.body(id).mesh(), point, normal),
            );
            println!(
                "{mode:?}: volume {:+.1e}, {on_blade:.4} on the blade",
                body.mesh().volume() / spot.volume() - 1.0
            );
            assert_sound(body);
            assert_eq!(body.piece_count(), 2);
            assert_close(body.mass(), 1000.0 * spot.volume(), 1e-3);
            assert!(mode == CutMode::Split || on_blade >= 0.99);
        }
    }
}

#[test]
fn models_are_meshed_closely_come_to_rest_and_can_be_cut() {
    for (name, is_closed) in MODELS {
        let Some(model) = model(name) else { continue };
        let mut mesh = meshing::tetrahedralize(&model, &Default::default())
            .unwrap()
            .mesh;
        assert_well_meshed(&mesh, 10_000);
        let (skin, percent) = (skin_of(&mesh), 100.0 / model.bounds().size().length());
        let [there, back] = [
            distances(&skin, model.triangles(), 4000),
            distances(model.triangles(), &skin, 4000),
        ];
        print!(
            "{name}: {} tets, {:.1} degrees, ",
            mesh.tet_count(),
            mesh.min_dihedral()
        );
        if is_closed {
            let volume: f64 = model
                .triangles()
                .iter()
                .map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0)
                .sum();
            let [most, worst] = [3960, 3999].map(|rank| there[rank].max(back[rank]) * percent);
            print!(
                "volume {:+.2}%, 99% within {most:.2}%, all within {worst:.2}%, ",
                100.0 * (mesh.volume() / volume - 1.0)
            );
            assert_close(mesh.volume(), volume, 0.02);
            assert!(most <= 0.5 && worst <= 2.0);
        } else {
            print!("95% within {:.2}%, ", there[3800] * percent);
            assert!(there[3800] * percent <= 1.0);
        }

        mesh.transform(DAffine3::from_scale(DVec3::splat(
            0.3 / mesh.bounds().size().max_element(),
        )))
        .unwrap();
        let lift = DVec3::Y * (0.03 - mesh.bounds().min.y);
        let (mut world, id) = on_floor(body(moved(mesh, lift)));
        run(&mut world, 600);
        println!(
            "{} substeps, {:.2} mm/s",
            world.substeps(),
            1e3 * world.body(id).max_speed()
        );
        assert!(world.body(id).max_speed() < 0.01);
        let pieces = world.body(id).piece_count();
        world.cut(
            &plane(world.body(id).center_of_mass(), dvec3(1.0, 0.1, 0.2)),
            CutMode::Exact,
        );
        run(&mut world, 30);
        assert_sound(world.body(id));
        assert!(world.body(id).piece_count() > pieces);
    }
}

#[test]
fn meshed_models_keep_their_own_uvs() {
    for (name, model) in [SPOT, BOB, PEPPER]
        .into_iter()
        .filter_map(|name| Some((name, model(name)?)))
    {
        let mesh = meshing::tetrahedralize(&model, &Default::default())
            .unwrap()
            .mesh;
        // The UVs are chosen once, with no sight of the checker.
        let (texturing, note) = bake::keep_own_uvs(&mesh, &model, &Progress::default()).unwrap();
        let shares = both_looks(&model)
            .map(|model| true_share(&textured(&mesh, &texturing), &model.textures()[0], &model));
        println!("{name}: {shares:?}");
        assert!(note.is_none() && shares[0] >= 0.9 && shares[1] >= 0.8);
    }
}

#[test]
fn samples_have_tidy_layouts() {
    let skins: Vec<_> = SAMPLES
        .iter()
        .filter_map(|(name, ..)| sample(name))
        .map(|mesh| skin_of(&mesh))
        .collect();
    let [boxes, atlases] = MAPPINGS.map(|mapping| {
        skins
            .iter()
            .map(|skin| check_layout(skin, mapping))
            .collect::<Vec<_>>()
    });
    println!(
        "{boxes:.2?}, mean {:.3}\n{atlases:.2?}",
        boxes.iter().sum::<f64>() / boxes.len() as f64
    );
    assert!(boxes.iter().sum::<f64>() >= 0.5 * boxes.len() as f64);
}

#[test]
fn spot_and_the_pepper_bake_true() {
    for (mesh_name, name, degrees) in [
        ("spot_ftetwild.mesh", SPOT, 0.0),
        (SAMPLES[15].0, PEPPER, 90f64),
    ] {
        let Some((mesh, mut model)) = sample(mesh_name).zip(model(name)) else {
            continue;
        };
        model
            .transform(DAffine3::from_rotation_x(degrees.to_radians()))
            .unwrap();
        for mapping in MAPPINGS {
            let mut options = bake::Options::default();
            options.layout.mapping = mapping;
            let shares = both_looks(&model).map(|model| {
                let texturing = bake::bake(&mesh, &model, &options).unwrap().texturing;
                true_share(
                    &textured(&mesh, &texturing),
                    &texturing.albedo.unwrap(),
                    &model,
                )
            });
            println!("{name}, {mapping:?}: {shares:?}");
            assert!(shares[0] >= 0.95 && shares[1] >= 0.9);
        }
    }
}
