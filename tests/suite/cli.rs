//! The program, as a script sees it.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;
use tetskin::glam::DVec3;

use crate::common::*;
use crate::formats::{ELE, MEDIT, NODE};

/// The program, to be run in this folder with no display and none of the user's settings.
pub fn tetskin(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tetskin"));
    command
        .current_dir(folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env("TETSKIN_OWN_DIALOG", "1")
        .env("XDG_CONFIG_HOME", folder)
        .env("XDG_DATA_HOME", folder);
    command
}

pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// Runs the program with arguments that are parted by spaces.
pub fn call(folder: &TempDir, arguments: &str) -> Output {
    tetskin(folder.path())
        .args(arguments.split_whitespace())
        .output()
        .unwrap()
}

/// Runs the program, which must succeed, and reads what it prints as JSON.
#[track_caller]
pub fn json_of(folder: &TempDir, arguments: &str) -> Value {
    let output = call(folder, arguments);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn info_describes_a_mesh() {
    let facts = json_of(&folder_with(&[("two.mesh", MEDIT)]), "info two.mesh --json");
    let expected = json!({"kind": "tets", "particles": 5, "tets": 2, "boundary_triangles": 6, "pieces": 1,
        "bounds": [[0.0, 0.0, -0.3], [0.1, 0.2, 0.3]], "tags": [3, 7, 8], "unused_points": 1});
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&facts[key], value, "{key}");
    }
    assert_close(facts["volume"].as_f64().unwrap(), 0.002, 1e-12);
    // The slanted face has the normal (6, 3, 2) / 7.
    assert_close(
        facts["min_dihedral"].as_f64().unwrap(),
        (6f64 / 7.0).acos().to_degrees(),
        1e-9,
    );
}

#[test]
fn the_report_and_the_trace_give_the_clamps_force() {
    let scene = "[[body]]\nmesh = 'builtin:beam'\nyoung = 5e5\ndamping = 0.3\nposition = [0, 1, 0]\n\
        [[body.pin]]\nname = '=a,\"b'\ntag = 4";
    let folder = folder_with(&[("beam.toml", scene)]);
    let report = json_of(
        &folder,
        "run beam.toml --frames 60 --threads 3 --report - --trace forces.csv",
    );
    assert_eq!(report["frames"], 60);
    assert_eq!(report["threads"], 3);
    assert_eq!(report["bodies"][0]["tets"], 5184);
    assert!(report["step_ms_max"].as_f64() >= report["step_ms_median"].as_f64());
    assert!(report["rebuild_ms_median"].is_f64());
    let force = report["forces"]["=a,\"b"][1].as_f64().unwrap();
    assert_close(force, -4.0 * G, 0.02);

    let mut trace = csv::Reader::from_path(folder.path().join("forces.csv")).unwrap();
    assert_eq!(&trace.headers().unwrap()[3], "'=a,\"b_y");
    let rows: Vec<Vec<f64>> = trace.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 60);
    assert_eq!(rows[59][0], 59.0);
    assert_close(rows[59][3], force, 1e-12);
}

#[test]
fn exports_are_the_same_bytes_on_any_number_of_threads() {
    let scene = "[[body]]\nmesh = 'builtin:watermelon'\nposition = [0, 0.13, 0]\nspin = [90, 0, 40]\n\
        [[body]]\nmesh = 'builtin:sheet'\nposition = [1, 1, 0]\ntear_strain = 0.2\n\
        [[body.pin]]\ntag = 3\nvelocity = [1, 0, 0]\n[[body.pin]]\ntag = 4\n\
        [[cut]]\nframe = 3\nframes = 10\nblade = [[0, 0.4, -1], [0.03, 0.4, 1], [0.03, -0.1, 1], [0, -0.1, -1]]";
    let exports = [1, 2, 7].map(|threads| {
        let folder = folder_with(&[("scene.toml", scene)]);
        let outputs = "--export a.vtu --export a.obj --export a.glb --report -";
        let arguments = format!("run scene.toml --frames 30 --threads {threads} {outputs}");
        let report = json_of(&folder, &arguments);
        for body in [0, 1] {
            assert!(report["bodies"][body]["pieces"].as_u64() >= Some(2));
        }
        ["a.vtu", "a.obj", "a_interior.png", "a.glb"]
            .map(|name| std::fs::read(folder.path().join(name)).unwrap())
    });
    assert!(exports[0] == exports[1]);
    assert!(exports[0] == exports[2]);
}

#[test]
fn no_frames_exports_the_input_in_its_order() {
    let folder = folder_with(&[("two.node", NODE), ("two.ele", ELE)]);
    json_of(
        &folder,
        "run two.node --frames 0 --export out.vtu --report -",
    );
    let input = tetskin::io::load_tets(folder.path().join("two.ele")).unwrap();
    let output = tetskin::io::load_tets(folder.path().join("out.vtu")).unwrap();
    assert_eq!(input.positions(), output.positions());
    for tet in input.tets() {
        assert_eq!(input.corners(tet), output.corners(tet));
        assert_eq!(input.tet_tag(tet), output.tet_tag(tet));
    }
}

#[test]
fn another_reader_finds_the_obj_closed_and_textured_with_an_interior() {
    let scene = "[[body]]\nmesh = 'builtin:cube'\n[[cut]]\nblade = [[0.02, 1, -1], [0.02, 1, 1], [0.02, -1, 1], [0.02, -1, -1]]";
    let folder = folder_with(&[("cut.toml", scene)]);
    let name = "my #1\ncube.obj";
    let arguments = ["run", "cut.toml", "--frames", "1", "--export", name];
    let status = tetskin(folder.path()).args(arguments).status().unwrap();
    assert!(status.success());
    let (models, materials) =
        tobj::load_obj(folder.path().join(name), &tobj::GPU_LOAD_OPTIONS).unwrap();
    let materials = materials.unwrap();
    assert_eq!(
        models
            .iter()
            .map(|model| &materials[model.mesh.material_id.unwrap()].name)
            .collect::<Vec<_>>(),
        ["skin0", "interior"]
    );
    let texture = materials[0].diffuse_texture.as_ref().unwrap();
    assert!(tetskin::Texture::load(folder.path().join(texture)).is_ok());

    let [skin, interior] = [0, 1].map(|model| {
        let mesh = &models[model].mesh;
        assert_eq!(mesh.texcoords.len() * 3, mesh.positions.len() * 2);
        assert_eq!(mesh.normals.len(), mesh.positions.len());
        let point = |index: u32| {
            tetskin::glam::Vec3::from_slice(&mesh.positions[3 * index as usize..]).as_dvec3()
        };
        mesh.indices
            .as_chunks::<3>()
            .0
            .iter()
            .map(|face| face.map(point))
            .collect::<Vec<[DVec3; 3]>>()
    });
    assert_close(interior.iter().copied().map(area).sum(), 2.0 * 0.09, 0.01);
    assert_close(signed_volume(&[skin, interior].concat()), 0.027, 0.01);
}

#[test]
fn bad_input_exits_1_with_the_file_the_place_and_the_cause() {
    let folder = folder_with(&[
        ("lonely.node", NODE),
        ("short.mesh", &MEDIT[..MEDIT.len() - 9]),
        ("index.mesh", &MEDIT.replace("3 6 8", "3 66 8")),
        ("nan.mesh", &MEDIT.replace("0.2", "nan")),
        ("nested.toml", "\n[[body]]\nmesh = 'nan.mesh'"),
        (
            "modulus.toml",
            "[[body]]\nmesh = 'builtin:cube'\nyoung = -1",
        ),
        ("typo.toml", "[world]\ngravty = [0, 0, 0]"),
        ("empty.vtu", ""),
    ]);
    for (arguments, parts) in [
        ("info gone.mesh", &["gone.mesh", "cannot read"][..]),
        ("run gone.toml", &["gone.toml", "cannot read"]),
        ("gone.vtu", &["error"]),
        ("run melon", &["melon", "watermelon"]),
        ("info lonely.node", &["lonely.ele", "cannot read"]),
        ("info empty.vtu", &["empty.vtu", "empty"]),
        ("info short.mesh", &["short.mesh", "line 20", "cut short"]),
        (
            "run index.mesh",
            &["index.mesh", "line 20", "66", "out of range"],
        ),
        (
            "run nested.toml",
            &["nested.toml: line 3", "nan.mesh: line 8", "nan"],
        ),
        (
            "run modulus.toml",
            &["modulus.toml", "line 3", "young", "-1"],
        ),
        (
            "run typo.toml",
            &["typo.toml", "line 2", "gravty", "gravity"],
        ),
        ("run cube --export a.vtu --export a.xyz", &["a.xyz", ".vtu"]),
        (
            "run cube --export a.vtu --report no/where.json",
            &["where.json", "no folder"],
        ),
    ] {
        let output = call(&folder, arguments);
        assert_eq!(output.status.code(), Some(1), "{arguments}");
        assert_eq!(output.stdout.len(), 0, "{arguments}");
        assert_mentions(String::from_utf8_lossy(&output.stderr), parts);
    }
    assert!(!folder.path().join("a.vtu").exists());
}

#[test]
fn bad_usage_exits_2() {
    for arguments in [
        "run",
        "run cube --frames -1",
        "run cube --threads 0",
        "run cube --size 0x9",
        "--nonsense",
    ] {
        assert_eq!(
            call(&folder_with(&[]), arguments).status.code(),
            Some(2),
            "{arguments}"
        );
    }
}

#[test]
fn a_huge_mesh_gets_a_hint_about_units() {
    let folder = folder_with(&[(
        "mm.mesh",
        &MEDIT
            .replace("0.3", "300")
            .replace("0.2", "200")
            .replace("1.0e-1", "100"),
    )]);
    for arguments in ["info mm.mesh", "run mm.mesh --frames 1"] {
        let output = call(&folder, arguments);
        assert!(output.status.success());
        assert_mentions(
            String::from_utf8_lossy(&output.stderr),
            &["warning", "mm.mesh", "millimetres", "scale"],
        );
    }
}

#[cfg(all(feature = "app", target_os = "linux"))]
#[test]
fn with_no_display_or_adapter_it_says_what_to_do() {
    let folder = folder_with(&[]);
    let no_display = call(&folder, "cube");
    // No machine that runs this test has Metal.
    let no_adapter = tetskin(folder.path())
        .args(["run", "cube", "--render", "a.png"])
        .env("WGPU_BACKEND", "metal")
        .output()
        .unwrap();
    for (output, package) in [
        (no_display, "libxkbcommon"),
        (no_adapter, "mesa-vulkan-drivers"),
    ] {
        assert_eq!(output.status.code(), Some(1));
        assert_mentions(
            String::from_utf8_lossy(&output.stderr),
            &[package, "`tetskin run`"],
        );
    }
}
