//! Surface models as we write them.

use std::collections::HashMap;
use std::fs;

use tetskin::glam::Vec3;
use tetskin::io;

use crate::cli::folder_with;
use crate::common::*;
use crate::model_formats::{assert_is_the_box, copy_of_fixtures, is_model};

/// Whether each edge is walked as often one way as the other.
pub fn is_closed<'a>(indices: impl IntoIterator<Item = &'a [u32; 3]>) -> bool {
    let mut walks = HashMap::new();
    for &[a, b, c] in indices {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *walks.entry((from.min(to), from.max(to))).or_insert(0) +=
                if from < to { 1 } else { -1 };
        }
    }
    walks.values().all(|&net| net == 0)
}

#[test]
fn a_model_of_any_format_is_saved_whole_in_every_other() {
    let folder = copy_of_fixtures();
    for (name, _) in fixtures("models")
        .into_iter()
        .filter(|(name, _)| is_model(name))
    {
        let model = io::load_surface(folder.path().join(&name)).unwrap();
        for extension in ["obj", "glb", "gltf", "ply", "stl"] {
            // It is saved in another folder, so that it cannot find the original's texture.
            let elsewhere = tempfile::tempdir().unwrap();
            let path = elsewhere.path().join("saved").with_extension(extension);
            io::save_surface(&model, &path).unwrap();
            let saved = io::load_surface(&path).unwrap();
            if extension == "stl" {
                assert_eq!(saved.triangles().len(), 12);
                assert!(saved.bounds().max.abs_diff_eq(model.bounds().max, 1e-6));
            } else {
                assert_is_the_box(&saved, &name);
            }
            if extension == "obj" {
                let (parts, _) = tobj::load_obj(&path, &Default::default()).unwrap();
                let mesh = &parts[0].mesh;
                assert_eq!(mesh.positions.len(), 3 * 8, "{name}");
                assert!(is_closed(mesh.indices.as_chunks().0), "{name}");
                assert_eq!(mesh.vertex_color.is_empty(), !name.starts_with("colored"));
            }
        }
    }
}

#[test]
fn names_colours_and_normals_survive_each_format_that_has_them() {
    let obj = "mtllib two.mtl\nv 0 0 0 1 0 0\nv 1 0 0 0 0.6 0\nv 0 1 0 0 0 1\nv 0 0 1 1 1 1\nvn 0 0.6 0.8\n\
        usemtl red \"<rubber>\"\nf 1//1 3//1 2//1\nusemtl steel\nf 1//1 2//1 4//1\n";
    let mtl =
        "newmtl red \"<rubber>\"\nKd 0.5 0 0\nnewmtl steel\nKd 0.25 0.5 0.75\nPr 0.125\nPm 1\n";
    let folder = folder_with(&[("two.obj", obj), ("two.mtl", mtl)]);
    let at = |name: &str| folder.path().join(name);
    for (from, to) in [
        ("two.obj", "a.glb"),
        ("a.glb", "b.gltf"),
        ("b.gltf", "c.obj"),
    ] {
        io::save_surface(&io::load_surface(at(from)).unwrap(), at(to)).unwrap();
    }
    let (parts, materials) = tobj::load_obj(at("c.obj"), &tobj::GPU_LOAD_OPTIONS).unwrap();
    let materials = materials.unwrap();
    let [rubber, steel] = [0, 1].map(|part| &materials[parts[part].mesh.material_id.unwrap()]);
    assert_eq!(rubber.name.as_str(), "red \"<rubber>\"");
    assert_eq!(rubber.diffuse, Some([0.5, 0.0, 0.0]));
    assert_eq!(steel.diffuse, Some([0.25, 0.5, 0.75]));
    assert_eq!(steel.unknown_param["Pr"].as_str(), "0.125");
    let mesh = &parts[1].mesh;
    assert!(Vec3::from_slice(&mesh.vertex_color[3..]).abs_diff_eq(Vec3::Y * 0.6, 1e-5));
    assert!(Vec3::from_slice(&mesh.normals).abs_diff_eq(Vec3::new(0.0, 0.6, 0.8), 1e-6));
}

#[test]
fn saving_spares_every_file_of_the_model_and_those_of_a_like_name() {
    let folder = copy_of_fixtures();
    let at = |name: &str| folder.path().join(name);
    fs::rename(at("textured.obj"), at("box.obj")).unwrap();
    let model = io::load_surface(at("box.obj")).unwrap();
    let files = || fs::read_dir(folder.path()).unwrap().count();
    let before = files();
    assert_mentions(
        io::save_surface(&model, at("box.obj")).unwrap_err(),
        &["box.obj", "would be lost"],
    );
    assert_mentions(
        io::save_surface(&model, at("textured.obj")).unwrap_err(),
        &["textured.mtl", "would be lost"],
    );
    assert_mentions(
        io::save_surface(&model, at("box.fbx")).unwrap_err(),
        &["box.fbx", ".glb"],
    );
    assert_eq!(files(), before);

    for name in ["a b.obj", "a_b.obj"] {
        io::save_surface(&model, at(name)).unwrap();
    }
    assert_eq!(files(), before + 6);
    assert_is_the_box(&io::load_surface(at("a b.obj")).unwrap(), "textured");
}
