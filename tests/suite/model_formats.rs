//! Surface models as they are saved, and as they are damaged.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;
use tetskin::glam::{DVec3, Vec2, dvec3};
use tetskin::{Surface, io};

use crate::cli::folder_with;
use crate::common::*;
use crate::formats::plain_respellings;
use crate::models::*;

/// Checks that a model is the box of `tests/fixtures/make.py`, with its colours where they belong.
#[track_caller]
pub fn assert_is_the_box(model: &Surface, name: &str) {
    // One of the files says that it is in centimetres.
    let unit = if name == "textured_ascii.fbx" {
        0.01
    } else {
        1.0
    };
    let size = dvec3(1.0, 2.0, 3.0) * unit;
    assert!(model.bounds().min.abs_diff_eq(DVec3::ZERO, 1e-6), "{name}");
    assert!(model.bounds().max.abs_diff_eq(size, 1e-6), "{name}");
    assert_close(
        signed_volume(model.triangles()),
        size.element_product(),
        1e-5,
    );
    assert_eq!(model.has_uvs(), name.starts_with("textured"), "{name}");
    assert_eq!(model.warnings(), [""; 0], "{name}");
    for texture in model.textures() {
        for (at, color) in [
            ([0.2, 0.2], DVec3::X),
            ([0.8, 0.2], DVec3::Y),
            ([0.2, 0.8], DVec3::Z),
        ] {
            let uv = uv_near(model, dvec3(at[0], at[1], 1.0) * size);
            assert!(
                color_at(&texture, uv).abs_diff_eq(color * 255.0, 1.0),
                "{name}"
            );
        }
    }
    assert_eq!(
        model.textures().len(),
        usize::from(model.has_uvs()),
        "{name}"
    );
}

pub fn copy_of_fixtures() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in fixtures("models") {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

pub fn is_model(name: &str) -> bool {
    ![".png", ".bin", ".mtl"]
        .iter()
        .any(|extension| name.ends_with(extension))
}

#[test]
fn every_format_gives_the_same_box_however_it_is_spelt_or_named() {
    let folder = copy_of_fixtures();
    for (name, bytes) in fixtures("models")
        .into_iter()
        .filter(|(name, _)| is_model(name))
    {
        let is_text = name.contains("ascii") || name.ends_with(".obj") || name.ends_with(".gltf");
        let spellings = if is_text {
            plain_respellings(std::str::from_utf8(&bytes).unwrap())
        } else {
            vec![bytes]
        };
        for (bytes, other_name) in spellings
            .iter()
            .zip([&name.to_uppercase(), "model.dat"].into_iter().cycle())
        {
            fs::write(folder.path().join(other_name), bytes).unwrap();
            assert_is_the_box(
                &io::load_surface(folder.path().join(other_name)).unwrap(),
                &name,
            );
        }
    }
}

#[test]
fn obj_takes_comments_fortran_exponents_continued_lines_and_concave_polygons() {
    let text = "# an L\nv 0 2.0D+00 0 # the top\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 \\\n 0\nv 1 2 0\n\nf 4 5 6 1 2 3\nl 1 2\n";
    let model = io::surface_from_bytes(text.as_bytes()).unwrap();
    assert!(
        model
            .triangles()
            .iter()
            .all(|[a, b, c]| (b - a).cross(c - a).z > 0.0)
    );
    assert_close(
        model.triangles().iter().copied().map(area).sum(),
        3.0,
        1e-12,
    );
}

#[test]
fn textures_are_found_as_other_tools_find_them() {
    for (named, lies_at) in [
        (".\\maps\\my skin.png", "maps/my skin.png"),
        ("SKIN.PNG", "skin.png"),
        ("C:\\Users\\artist\\Desktop\\skin.png", "skin.png"),
        ("/home/artist/skin.png", "Textures/skin.png"),
        ("-s 1 1 1 -clamp on skin.png", "textures/skin.png"),
        ("skin.tga", "skin.png"),
    ] {
        let folder = copy_of_fixtures();
        fs::write(
            folder.path().join("textured.mtl"),
            format!("newmtl quarters\nmap_Kd {named}\n"),
        )
        .unwrap();
        let missing = io::load_surface(folder.path().join("textured.obj")).unwrap();
        assert_mentions(
            missing.warnings().join("\n"),
            &[&named[named.len() - 8..], "not found"],
        );

        fs::create_dir_all(folder.path().join(lies_at).parent().unwrap()).unwrap();
        fs::rename(
            folder.path().join("quarters.png"),
            folder.path().join(lies_at),
        )
        .unwrap();
        assert_is_the_box(
            &io::load_surface(folder.path().join("textured.obj")).unwrap(),
            "textured",
        );
    }
}

fn edited_gltf(edit: impl FnOnce(&mut Value)) -> tetskin::Result<Surface> {
    let folder = copy_of_fixtures();
    let path = folder.path().join("textured.gltf");
    let mut document: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut document);
    fs::write(&path, document.to_string()).unwrap();
    io::load_surface(path)
}

#[test]
fn gltf_nodes_place_mirror_and_repeat_a_mesh() {
    let model = edited_gltf(|document| {
        let quarter_about_z = [0.0, 0.0, 0.5f64.sqrt(), 0.5f64.sqrt()];
        document["scenes"][0]["nodes"] = json!([0]);
        document["nodes"] = json!([
            {"children": [1, 2], "translation": [10, 0, 0], "rotation": quarter_about_z},
            {"mesh": 0, "scale": [2, 1, 1]},
            {"mesh": 0, "scale": [1, 1, -1]},
        ]);
    });
    let model = model.unwrap();
    assert!(model.bounds().min.abs_diff_eq(dvec3(8.0, 0.0, -3.0), 1e-5));
    assert!(model.bounds().max.abs_diff_eq(dvec3(10.0, 2.0, 3.0), 1e-5));
    assert_close(signed_volume(model.triangles()), 12.0 + 6.0, 1e-5);
}

#[test]
fn a_gltf_texture_transform_is_in_gltfs_own_terms() {
    let model = edited_gltf(|document| {
        let transform =
            json!({"KHR_texture_transform": {"offset": [0.25, 0.125], "scale": [0.5, 0.5]}});
        let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": transform}}});
        document["materials"].as_array_mut().unwrap().fill(material);
    });
    let model = model.unwrap();
    // The corner at (0, 2) has glTF's UV (0, 0), at the top, and the transform's offset runs down from there.
    assert!(uv_near(&model, dvec3(0.0, 2.0, 0.0)).abs_diff_eq(Vec2::new(0.25, 0.875), 1e-6));
}

#[test]
fn blenders_mapping_node_is_read_from_its_fbx() {
    let model = io::load_surface(fixture("other/mapped.fbx")).unwrap();
    let expected = Vec2::from_angle(0.5).rotate(Vec2::new(2.0, 3.0)) + Vec2::new(0.25, 0.125);
    assert!(uv_near(&model, dvec3(1.0, 2.0, 0.0)).abs_diff_eq(expected, 1e-5));
}

#[test]
fn damage_is_reported_with_its_file_and_cause() {
    let folder = folder_with(&[
        ("points.obj", "v 0 0 0\nv 1 0 0\n"),
        ("far.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n"),
        ("notes.txt", "hello"),
    ]);
    let error = |name: &str| io::load_surface(folder.path().join(name)).unwrap_err();
    assert_mentions(error("points.obj"), &["points.obj", "no triangles"]);
    assert_mentions(
        error("far.obj"),
        &["far.obj", "line 4", "9", "out of range"],
    );
    assert_mentions(error("notes.txt"), &["notes.txt", "not in a known format"]);
    for name in [
        "textured.glb",
        "textured.gltf",
        "textured.fbx",
        "colored.ply",
        "plain.stl",
        "plain_ascii.stl",
    ] {
        let bytes = fs::read(fixture("models").join(name)).unwrap();
        fs::write(folder.path().join(name), &bytes[..bytes.len() * 2 / 3]).unwrap();
        assert_mentions(error(name), &[name, "cut short"]);
    }
    assert_mentions(
        edited_gltf(|document| document["nodes"][0]["children"] = json!([0])).unwrap_err(),
        &["loop"],
    );
}

/// The model that reads this fixture, which may be the fixture itself.
fn model_reading(name: &str) -> &str {
    if is_model(name) {
        name
    } else if name.ends_with(".bin") {
        "textured.gltf"
    } else {
        "textured.obj"
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn a_mangled_model_gives_finite_triangles_or_an_error(
        which in any::<prop::sample::Index>(),
        damage in damage(),
    ) {
        thread_local! {
            static FOLDER: TempDir = copy_of_fixtures();
            static FILES: Vec<(String, Vec<u8>)> = fixtures("models");
        }
        let folder = FOLDER.with(|folder| folder.path().to_owned());
        let (name, bytes) = FILES.with(|files| which.get(files).clone());
        fs::write(folder.join(&name), damage.done_to(&bytes)).unwrap();
        let model = io::load_surface(folder.join(model_reading(&name)));
        // The next case shares the folder.
        fs::write(folder.join(&name), bytes).unwrap();
        if let Ok(model) = model {
            prop_assert!(model.triangles().as_flattened().iter().all(|corner| corner.is_finite()));
        }
    }
}
