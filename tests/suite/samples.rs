//! Other people's files, from the folder in `TETSKIN_SAMPLES`.
//!
//! `build.rs` sets `cfg(samples)` when that variable is set. Without it, these tests are reported as ignored.

use std::path::PathBuf;

use tetskin::glam::{DAffine3, DVec3, dvec3};
use tetskin::{BodyId, CutMode, Progress, Surface, TetMesh, World, bake, io, meshing};

use crate::baking::textured;
use crate::common::*;
use crate::layouts::{MAPPINGS, check_layout};
use crate::models::*;

/// A tet mesh, with the counts and the volume that other readers find.
struct Sample {
    name: &'static str,
    particles: usize,
    tets: usize,
    volume: f64,
}

impl Sample {
    const fn new(name: &'static str, particles: usize, tets: usize, volume: f64) -> Self {
        Self {
            name,
            particles,
            tets,
            volume,
        }
    }
}

const SAMPLES: [Sample; 16] = [
    Sample::new("beam.node", 1225, 5184, 0.004),
    Sample::new("caribou_liver_zlib.vtu", 537, 1923, 3119922.0),
    Sample::new("cube_41_binary_vol_gmshApp.msh", 14, 24, 1.0),
    Sample::new("liver.msh", 181, 596, 36.56085),
    Sample::new("microstructure_P2_41_binary.msh", 1585, 6414, 0.04672146),
    Sample::new("mmg_cube.mesh", 152, 373, 1.0),
    Sample::new("mmg_cube.vtk", 152, 373, 1.0),
    Sample::new("mmg_cube.vtu", 152, 373, 1.0),
    Sample::new("raptorTetra_8418.vtu", 2993, 8418, 27.25177),
    Sample::new("shark_22_ascii_fTetWild.msh", 425, 1070, 0.0001103055),
    Sample::new("shark_22_binary_fTetWild.msh", 429, 1073, 0.0001102561),
    Sample::new("sphere.mesh", 4505, 24013, 0.10038),
    Sample::new("spot_ftetwild.mesh", 3422, 12582, 0.716836),
    Sample::new("spot_tetgen.node", 10902, 38766, 0.7182589),
    Sample::new("torus_41_ascii.msh", 200, 491, 0.07265445),
    Sample::new("yellow_bell_pepper_no_stem_low.vtk", 667, 2519, 0.000258718),
];

const SPOT: &str = "spot/spot.obj";
const BOB: &str = "bob/bob_tri.obj";
const PEPPER: &str = "pepper/yellow_bell_pepper_no_stem_low.gltf";
/// Surface models, each with whether it is closed and in one part.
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

/// The path of a sample file, which must exist.
fn path(folder: &str, name: &str) -> PathBuf {
    let samples = std::env::var_os("TETSKIN_SAMPLES")
        .expect("TETSKIN_SAMPLES must name the folder of sample files");
    let path = PathBuf::from(samples).join(folder).join(name);
    assert!(
        path.is_file(),
        "the folder in TETSKIN_SAMPLES lacks {}",
        path.display()
    );
    path
}

fn sample(name: &str) -> TetMesh {
    io::load_tets(path("tets", name)).unwrap()
}

fn model(name: &str) -> Surface {
    io::load_surface(path("surfaces", name)).unwrap()
}

/// Scales a mesh so that its longest side is `size`, and puts it this high above the floor.
fn dropped(mut mesh: TetMesh, size: f64, height: f64) -> (World, BodyId) {
    let scale = size / mesh.bounds().size().max_element();
    mesh.transform(DAffine3::from_scale(DVec3::splat(scale)))
        .unwrap();
    let lift = DVec3::Y * (height - mesh.bounds().min.y);
    on_floor(body(moved(mesh, lift)))
}

/// The model as it is, and then with the checker for its texture.
fn both_looks(model: &Surface) -> [Surface; 2] {
    let mut checked = model.clone();
    checked.set_albedo(checker()).unwrap();
    [model.clone(), checked]
}

#[test]
#[cfg_attr(not(samples), ignore = "needs the files in TETSKIN_SAMPLES")]
fn samples_load_whole_and_come_to_rest_when_dropped() {
    for Sample {
        name,
        particles,
        tets,
        volume,
    } in SAMPLES
    {
        let mesh = sample(name);
        mesh.validate().unwrap();
        assert_eq!(mesh.particle_count(), particles, "{name}");
        assert_eq!(mesh.tet_count(), tets, "{name}");
        assert_close(mesh.volume(), volume, 1e-5);

        let (mut world, id) = dropped(mesh, 0.5, 0.2);
        run(&mut world, 600);
        let body = world.body(id);
        let substeps = world.substeps();
        let change = body.volume() / body.mesh().volume() - 1.0;
        println!(
            "{name}: {substeps} substeps, volume {:+.2}%, {:.2} mm/s",
            100.0 * change,
            1e3 * body.max_speed()
        );
        assert!(change.abs() < 0.03);
        assert!(body.max_speed() < 0.01);
    }
}

#[test]
#[cfg_attr(not(samples), ignore = "needs the files in TETSKIN_SAMPLES")]
fn spot_is_cut_in_two_with_nothing_lost() {
    let spot = sample("spot_ftetwild.mesh");
    for mode in [CutMode::Exact, CutMode::Split] {
        for (point, normal) in [
            (dvec3(0.0, 0.0, 0.35), dvec3(0.1, 0.05, 1.0)),
            (DVec3::ZERO, DVec3::X),
        ] {
            let (mut world, id) = on_floor(body(spot.clone()));
            world.cut(&plane(point, normal), mode);
            let body = world.body(id);
            let on_blade = share_on_plane(&spot, world.body(id).mesh(), point, normal);
            println!(
                "{mode:?}: volume {:+.1e}, {on_blade:.4} on the blade",
                body.mesh().volume() / spot.volume() - 1.0
            );
            assert_sound(body);
            assert_eq!(body.piece_count(), 2);
            assert_close(body.mass(), 1000.0 * spot.volume(), 1e-3);
            if mode == CutMode::Exact {
                assert!(on_blade >= 0.99);
            }
        }
    }
}

#[test]
#[cfg_attr(not(samples), ignore = "needs the files in TETSKIN_SAMPLES")]
fn models_are_meshed_closely_come_to_rest_and_can_be_cut() {
    for (name, is_closed) in MODELS {
        let model = model(name);
        let mesh = meshing::tetrahedralize(&model, &Default::default())
            .unwrap()
            .mesh;
        assert_well_meshed(&mesh, 10_000);
        let skin = skin_of(&mesh);
        let percent = 100.0 / model.bounds().size().length();
        let there = distances(&skin, model.triangles(), 4000);
        let back = distances(model.triangles(), &skin, 4000);
        print!(
            "{name}: {} tets, {:.1} degrees, ",
            mesh.tet_count(),
            mesh.min_dihedral()
        );
        if is_closed {
            let volume = signed_volume(model.triangles());
            let [most, worst] = [3960, 3999].map(|rank| there[rank].max(back[rank]) * percent);
            print!(
                "volume {:+.2}%, 99% within {most:.2}%, all within {worst:.2}%, ",
                100.0 * (mesh.volume() / volume - 1.0)
            );
            assert_close(mesh.volume(), volume, 0.02);
            assert!(most <= 0.5);
            assert!(worst <= 2.0);
        } else {
            print!("95% within {:.2}%, ", there[3800] * percent);
            assert!(there[3800] * percent <= 1.0);
        }

        let (mut world, id) = dropped(mesh, 0.3, 0.03);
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
#[cfg_attr(not(samples), ignore = "needs the files in TETSKIN_SAMPLES")]
fn meshed_models_keep_their_own_uvs() {
    for name in [SPOT, BOB, PEPPER] {
        let model = model(name);
        let mesh = meshing::tetrahedralize(&model, &Default::default())
            .unwrap()
            .mesh;
        // The UVs are chosen once, with no sight of the checker.
        let (texturing, note) = bake::keep_own_uvs(&mesh, &model, &Progress::default()).unwrap();
        let shares = both_looks(&model)
            .map(|model| true_share(&textured(&mesh, &texturing), &model.textures()[0], &model));
        println!("{name}: {shares:?}");
        assert!(note.is_none());
        assert!(shares[0] >= 0.9);
        assert!(shares[1] >= 0.8);
    }
}

#[test]
#[cfg_attr(not(samples), ignore = "needs the files in TETSKIN_SAMPLES")]
fn samples_have_tidy_layouts() {
    let skins = SAMPLES.map(|Sample { name, .. }| skin_of(&sample(name)));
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
#[cfg_attr(not(samples), ignore = "needs the files in TETSKIN_SAMPLES")]
fn spot_and_the_pepper_bake_true() {
    for (mesh_name, name, degrees) in [
        ("spot_ftetwild.mesh", SPOT, 0.0),
        ("yellow_bell_pepper_no_stem_low.vtk", PEPPER, 90f64),
    ] {
        let mesh = sample(mesh_name);
        let mut model = model(name);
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
            assert!(shares[0] >= 0.95);
            assert!(shares[1] >= 0.9);
        }
    }
}
