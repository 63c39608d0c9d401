//! Commands never replace what they have read, or a file that the user did not name.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use tempfile::TempDir;
use tetskin::glam::DVec3;
use tetskin::{Blade, CutMode, Scene, ScheduledCut, io};

use crate::cli::{call, folder_with};
use crate::common::*;

/// So many frames that a test would never end if they were run.
const ENDLESS: &str = "--frames 10000000";

fn contents(folder: &TempDir) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder.path()).unwrap().map(Result::unwrap);
    entries
        .map(|entry| {
            let name = entry.file_name().into_string().unwrap();
            (name, fs::read(entry.path()).unwrap_or_default())
        })
        .collect()
}

#[track_caller]
pub fn succeed(folder: &TempDir, arguments: &str) {
    let output = call(folder, arguments);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{arguments}: {message}");
}

/// The command fails with these words, and changes nothing in the folder.
#[track_caller]
fn assert_refused(folder: &TempDir, arguments: &str, words: &[&str]) {
    let before = contents(folder);
    let output = call(folder, arguments);
    assert_eq!(output.status.code(), Some(1), "{arguments}");
    assert_mentions(String::from_utf8_lossy(&output.stderr), words);
    assert!(contents(folder) == before, "{arguments} changed a file");
}

/// The command works, and changes no file that was there but these.
#[track_caller]
fn assert_replaces_only(folder: &TempDir, arguments: &str, replaced: &[&str]) {
    let before = contents(folder);
    succeed(folder, arguments);
    let after = contents(folder);
    for (name, bytes) in &before {
        let is_kept = after.get(name) == Some(bytes);
        assert!(
            is_kept || replaced.contains(&name.as_str()),
            "{name} was lost"
        );
    }
}

fn folder_with_mesh(name: &str) -> TempDir {
    let folder = folder_with(&[]);
    io::save_tets(&block([0.2; 3], [2; 3]), folder.path().join(name)).unwrap();
    folder
}

fn lowest_point(scene: &Path) -> f64 {
    Scene::open(scene).unwrap().bounds().min.y
}

#[test]
fn a_save_spares_the_companions_of_a_copied_scene_file() {
    let folder = folder_with_mesh("m.vtu");
    let file = |name| folder.path().join(name);
    fs::write(
        file("s.toml"),
        "[[body]]\nmesh = 'm.vtu'\nposition = [0, 5, 0]",
    )
    .unwrap();
    succeed(&folder, "run s.toml --frames 0 --export saved.toml");
    fs::copy(file("saved.toml"), file("backup.toml")).unwrap();

    let again = format!("run backup.toml {ENDLESS} --export saved.toml");
    assert_refused(&folder, &again, &["saved_body0", "would be lost"]);

    // The library's save does likewise, but replaces the companions of the scene's own file.
    let mut backup = Scene::open(file("backup.toml")).unwrap();
    assert_mentions(
        backup.save(file("saved.toml")).unwrap_err(),
        &["would be lost"],
    );
    let names = |folder| contents(folder).into_keys().collect::<Vec<_>>();
    let before = names(&folder);
    let mut own = Scene::open(file("saved.toml")).unwrap();
    run_scene(&mut own, 12);
    own.save(file("saved.toml")).unwrap();
    assert_eq!(names(&folder), before);
    assert_close(
        5.0 - lowest_point(&file("saved.toml")),
        G * 0.2 * 0.2 / 2.0,
        0.05,
    );
}

#[test]
fn companions_take_other_names_than_unrelated_files() {
    let unrelated = [
        "a.mtl",
        "a_skin0.png",
        "a_texture0.png",
        "a_00000.vtu",
        "a_body0.tetbody",
    ];
    let folder = folder_with(&unrelated.map(|name| (name, "precious")));
    let command =
        "run cube --frames 1 --export a.obj --export a.ply --export a.pvd --export a.toml";
    assert_replaces_only(&folder, command, &[]);

    let file = |name| folder.path().join(name);
    let (_, materials) = tobj::load_obj(file("a.obj"), &tobj::LoadOptions::default()).unwrap();
    let image = materials.unwrap()[0].diffuse_texture.clone().unwrap();
    assert!(
        fs::read(folder.path().join(image))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
    assert_eq!(io::load_surface(file("a.ply")).unwrap().textures().len(), 1);
    assert_eq!(Scene::open(file("a.toml")).unwrap().world.frame(), 1);
    assert_mentions(
        fs::read_to_string(file("a.pvd")).unwrap(),
        &["a_00000_2.vtu"],
    );

    let first = contents(&folder);
    succeed(&folder, command);
    assert!(contents(&folder) == first);
}

#[test]
fn a_companion_leaves_its_name_to_another_output() {
    let folder = folder_with(&[]);
    succeed(&folder, "run cube --frames 1 --export a.obj --report a.mtl");
    let report = fs::read(folder.path().join("a.mtl")).unwrap();
    assert!(report.starts_with(b"{"));
    let model = io::load_surface(folder.path().join("a.obj")).unwrap();
    assert_eq!(model.textures().len(), 1);
}

#[test]
fn outputs_are_refused_before_the_run() {
    let folder = folder_with(&[("b.ele", "precious"), ("c.uvmap", "precious")]);
    let long_name = format!("--export {}.vtu", "n".repeat(300));
    for (flags, cause) in [
        ("--export a.vtu --export ./a.vtu", "two outputs"),
        ("--report a.txt --trace a.txt", "two outputs"),
        ("--export a.node --export a.ele", "two outputs"),
        ("--export a.obj --report a.uvmap", "two outputs"),
        ("--export a.pvd --export a.pvd", "two outputs"),
        ("--export b.node", "b.ele: cannot write it"),
        ("--export c.obj", "c.uvmap: cannot write it"),
        ("--export nowhere/a.glb", "no folder nowhere"),
        (&long_name, "cannot write it"),
    ] {
        let command = format!("run cube {ENDLESS} --every 1000 {flags}");
        assert_refused(&folder, &command, &[cause]);
    }
}

#[test]
fn a_scheduled_blade_must_be_in_range_and_a_direct_one_cuts_nothing() {
    let far = DVec3::splat(1e30);
    let before = [DVec3::new(-0.02, 0.16, -0.18), DVec3::new(0.01, 0.14, 0.13)];
    let blade = Blade::sweep(before, [far, DVec3::new(0.0, -0.15, 0.17)]);
    let (mut world, id) = in_air(body(potato(4)), DVec3::ZERO);
    assert!(world.cut(&blade, CutMode::Exact).is_empty());
    assert_eq!(world.body(id).piece_count(), 1);

    let refusal = Scene::default().schedule_cut(ScheduledCut::new(blade, 0));
    assert_mentions(refusal.unwrap_err(), &["`blade`", "1e9"]);
    let text = "[[cut]]\nframe = 0\nblade = [[0, 1, 0], [0, 1, 1], [0, 0, 1], [1e30, 0, 0]]";
    let refusal = Scene::from_toml(text, ".").unwrap_err();
    assert_mentions(refusal, &["line 3", "`blade`"]);
}

proptest::proptest! {
    #![proptest_config(seeded(200))]

    /// Rounding grows with the distance, so the far end of the range is the hardest.
    #[test]
    fn a_blade_with_far_corners_leaves_a_sound_body(
        directions in proptest::array::uniform12(-1.0..1.0f64),
        exponents in proptest::array::uniform4(proptest::sample::select(vec![-1, -1, 3, 6, 9])),
    ) {
        let corner = |i: usize| DVec3::from_slice(&directions[3 * i..]) * 10f64.powi(exponents[i]);
        let blade = Blade::sweep([corner(0), corner(1)], [corner(2), corner(3)]);
        let (mut world, id) = in_air(body(potato(3)), DVec3::ZERO);
        world.cut(&blade, CutMode::Exact);
        assert_sound(world.body(id));
    }
}

#[test]
fn maps_never_replace_an_artists_image_or_another_meshs_uvs() {
    let folder = crate::model_formats::copy_of_fixtures();
    let mesh = "tetrahedralize textured.obj --tets 100 --wedge-uvs -o";
    fs::write(folder.path().join("art_Albedo.png"), "precious").unwrap();
    let words = ["art_Albedo.png", "belongs to something else"];
    assert_refused(&folder, &format!("{mesh} art.vtu"), &words);

    succeed(&folder, "tetrahedralize textured.obj --tets 100 -o art.vtu");
    assert_refused(&folder, "bake art.vtu --original textured.obj", &words);

    succeed(&folder, &format!("{mesh} box.vtu"));
    succeed(&folder, &format!("{mesh} box.vtu"));
    assert_refused(&folder, "export box.vtu -o art.msh", &words);
    succeed(&folder, "tetrahedralize textured.obj --tets 300 -o box.msh");
    assert_refused(&folder, &format!("{mesh} box.msh"), &["box.tetuv"]);
    assert_refused(
        &folder,
        "bake box.msh --original textured.obj",
        &["box.tetuv"],
    );

    // Copies of one mesh may share their files.
    succeed(&folder, "export box.vtu -o copy.vtu");
    succeed(&folder, "export box.vtu -o copy.msh");
    succeed(
        &folder,
        "export box.vtu -o box.node --wedge-coords box.tetuv",
    );
    assert_refused(
        &folder,
        "export box.vtu -o box.mesh --albedo copy_Albedo.png",
        &["would be lost"],
    );
}

#[test]
fn no_command_writes_over_the_other_half_of_a_tetgen_pair() {
    let folder = folder_with_mesh("m.node");
    for command in [
        "tetrahedralize m.node --tets 100 -o",
        "export m.node -o",
        "run m.node --export",
    ] {
        assert_refused(&folder, &format!("{command} m.ele"), &["would be lost"]);
    }
}
