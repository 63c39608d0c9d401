//! Every text format, saved with another encoding, line ending or spacing.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use encoding_rs::{Encoding, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use tetskin::{Scene, io};

use crate::common::*;
use crate::formats::{ELE, MEDIT, NODE};
use crate::model_formats::copy_of_fixtures;

/// What a sample has where the format allows free text.
const REMARK: &str = "REMARK";
const REMARKS: [(&Encoding, &str); 3] = [
    (WINDOWS_1252, "Größe des Würfels, geändert für die Prüfung"),
    (WINDOWS_1251, "Модель печени для проверки"),
    (SHIFT_JIS, "肝臓のモデルを表示するソフト"),
];

/// Each is a fixture, a part of it, and what replaces that part.
const FIXTURES: [[&str; 3]; 15] = [
    ["models/textured.obj", "mtllib", "# REMARK\nmtllib"],
    ["models/textured.mtl", "newmtl", "# REMARK\nnewmtl"],
    [
        "models/colored_ascii.ply",
        "element",
        "comment REMARK\nelement",
    ],
    ["models/plain_ascii.stl", "solid", "solid REMARK"],
    [
        "models/textured.gltf",
        "\"asset\": {",
        "\"asset\": {\"copyright\": \"REMARK\",",
    ],
    ["models/textured_ascii.fbx", "\n", "\n; REMARK\n"],
    ["gmsh/2.2_ascii_order1.msh", "bone", REMARK],
    ["gmsh/4.1_ascii_order1.msh", "bone", REMARK],
    ["tets/vtk_42_ascii.vtk", "vtk output", REMARK],
    ["tets/vtk_51_ascii.vtk", "vtk output", REMARK],
    ["tets/vtk_ascii.vtu", "<Piece", "<!-- REMARK -->\n<Piece"],
    ["tets/vtk_base64.vtu", "<Piece", "<!-- REMARK -->\n<Piece"],
    ["solids/gmsh.inp", "\n*NODE", "\n** REMARK\n*NODE"],
    ["polydata/51_ascii.vtk", "3D Slicer output", REMARK],
    ["polydata/ascii.vtp", "<Piece", "<!-- REMARK -->\n<Piece"],
];
const SCENE: &str = "format = 1\n[[body]]\nmesh = \"a.mesh\"\nposition = [0, 1.5, 0]\n";

/// A text of each format, by its file's name.
fn samples() -> BTreeMap<&'static str, String> {
    let mut samples = BTreeMap::new();
    for [path, part, with_remark] in FIXTURES {
        let text = fs::read_to_string(fixture(path)).unwrap();
        assert!(text.contains(part), "{path}");
        let (_, name) = path.split_once('/').unwrap();
        samples.insert(name, text.replacen(part, with_remark, 1));
    }
    for (name, text) in [
        ("a.mesh", MEDIT),
        ("a.node", NODE),
        ("a.ele", ELE),
        ("a.toml", SCENE),
    ] {
        samples.insert(name, format!("# {REMARK}\n{text}"));
    }
    samples
}

/// A text as it might be saved, with what the way is called.
fn forms(text: &str, code_page: &'static Encoding) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = |unit: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(unit).collect();
    let spaced = |space: &str| {
        // The first line is often a signature, and a space in quotes is part of a name.
        let respace = |(number, line): (usize, &str)| {
            if number == 0 || line.contains('"') {
                line.to_owned()
            } else {
                line.replace(' ', space)
            }
        };
        text.split_inclusive('\n')
            .enumerate()
            .map(respace)
            .collect::<String>()
    };
    vec![
        ("a code page", code_page.encode(text).0.into()),
        (
            "a code page and CR LF",
            code_page.encode(&text.replace('\n', "\r\n")).0.into(),
        ),
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16 LE", wide(u16::to_le_bytes)),
        ("UTF-16 BE", wide(u16::to_be_bytes)),
        ("CR", text.replace('\n', "\r").into()),
        ("tabs", spaced("\t").into()),
        ("more spaces", spaced("   ").into()),
        ("trailing spaces", text.replace('\n', " \t\n").into()),
        ("indents", text.replace('\n', "\n  ").into()),
        ("no last line break", text.trim_end().into()),
        ("blank lines at the end", format!("{text}\n\n\n").into()),
    ]
}

/// All that was read from a file, as the bytes of a file that we write.
fn contents(path: &Path) -> tetskin::Result<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let saved = |name: &str| fs::read(folder.path().join(name)).unwrap();
    if path.ends_with("a.toml") {
        let positions = format!("{:?}", first_body(&Scene::open(path)?.world).positions());
        return Ok(positions.into());
    }
    if let io::Model::Tets(mesh) = io::load(path)? {
        io::save_tets(&mesh, folder.path().join("a.vtu"))?;
        return Ok(saved("a.vtu"));
    }
    let model = io::load_surface(path)?;
    io::save_surface(&model, folder.path().join("a.glb"))?;
    Ok([saved("a.glb"), model.warnings().concat().into()].concat())
}

#[test]
fn every_text_format_reads_the_same_in_any_encoding_line_ending_or_spacing() {
    let folder = copy_of_fixtures();
    let at = |name: &str| folder.path().join(name);
    let samples = samples();
    for (name, text) in &samples {
        fs::write(at(name), text).unwrap();
    }
    let mut faults = Vec::new();
    for (name, text) in samples {
        let opened_by = at(&name.replace(".mtl", ".obj"));
        for (code_page, remark) in REMARKS {
            let text = text.replace(REMARK, remark);
            fs::write(at(name), &text).unwrap();
            let expected = contents(&opened_by).unwrap();
            for (form, bytes) in forms(&text, code_page) {
                fs::write(at(name), bytes).unwrap();
                match contents(&opened_by) {
                    Ok(found) if found == expected => {}
                    Ok(_) => faults.push(format!("{name} with {form} is misread: {remark}")),
                    Err(error) => faults.push(format!("with {form}, {error}")),
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_windows_path_in_double_quotes_is_told_what_to_use() {
    // The last two are valid TOML, with a line break and a tab in them.
    for line in [
        r#"mesh = "C:\Users\me\liver.msh""#,
        r#"mesh = "meshes\liver.msh""#,
        r#"mesh = "C:\new\table.obj""#,
        r#"albedo = "maps\tan.png""#,
    ] {
        let other_key = if line.starts_with("mesh") {
            ""
        } else {
            "mesh = 'textured.obj'\ntets = 100"
        };
        let text = format!("format = 1\n[[body]]\n{line}\n{other_key}\n");
        let error = Scene::from_toml(&text, fixture("models"))
            .err()
            .unwrap()
            .to_string();
        let (key, _) = line.split_once(' ').unwrap();
        assert_mentions(&error, &["line 3", key, "`/`", "single quotes"]);
        assert!(!error.contains(char::is_control), "{error:?}");
    }
    let other_fault = Scene::from_toml("[[body]]\nmesh = \"a\\\\b.msh\" 3\n", "")
        .err()
        .unwrap();
    assert!(!other_fault.to_string().contains("single quotes"));
}

#[test]
fn a_scene_finds_its_mesh_whatever_the_encoding_of_its_name() {
    let folder = crate::cli::folder_with(&[("печень_больного.mesh", MEDIT), ("grün.mesh", MEDIT)]);
    let scene = |name: &str| format!("format = 1\n[[body]]\nmesh = '{name}.mesh'\n");
    for bytes in [
        WINDOWS_1251
            .encode(&scene("печень_больного"))
            .0
            .into_owned(),
        WINDOWS_1252.encode(&scene("grün")).0.into_owned(),
        scene("gru\u{308}n").into_bytes(),
    ] {
        fs::write(folder.path().join("a.toml"), bytes).unwrap();
        let scene = Scene::open(folder.path().join("a.toml")).unwrap();
        assert_eq!(first_body(&scene.world).mesh().tet_count(), 2);
    }
}
