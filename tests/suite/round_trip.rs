//! Exporting a skin, unwrapping it elsewhere, and importing the UVs. tobj plays the editor's reader.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use proptest::prelude::*;
use tempfile::TempDir;
use tetskin::glam::{DVec2, DVec3, dvec2, dvec3};
use tetskin::uv::UvMap;
use tetskin::{CutMode, ErrorKind, Look, Scene, TetMesh, io};

use crate::common::*;
use crate::models::*;

/// Triangles, each with its UVs.
type Unwrapped = Vec<(Triangle, [DVec2; 3])>;

/// Exports skin.obj, and gives the mesh with what an editor would make of it: new UVs for every corner.
fn exported(is_cut: bool, frames: u32) -> (TempDir, TetMesh, Unwrapped) {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = Scene::default();
    let id = scene.add(body(moved(potato(3), DVec3::Y * 0.1)), Look::default());
    if is_cut {
        scene.world.cut(
            &plane(dvec3(0.01, 0.1, 0.0), dvec3(1.0, 0.2, 0.1)),
            CutMode::Exact,
        );
    }
    run(&mut scene.world, frames);
    scene.export(folder.path().join("skin.obj")).unwrap();
    let edited = unwrapped(&folder.path().join("skin.obj"));
    (folder, scene.world.body(id).mesh().clone(), edited)
}

/// The triangles of an OBJ file, with random UVs.
pub fn unwrapped(obj: &Path) -> Unwrapped {
    let mut random = Random(5);
    let mut triangles = Vec::new();
    for tobj::Model { mesh, .. } in tobj::load_obj(obj, &Default::default()).unwrap().0 {
        let corner = |index: u32| {
            DVec3::from([0, 1, 2].map(|axis| mesh.positions[3 * index as usize + axis].into()))
        };
        for indices in mesh.indices.as_chunks::<3>().0 {
            triangles.push((
                indices.map(corner),
                [(); 3].map(|()| random.vector().truncate().abs()),
            ));
        }
    }
    triangles
}

/// The text of an OBJ whose triangles have been welded, shuffled, turned and rounded to six decimals.
fn rewritten(triangles: &Unwrapped) -> String {
    let mut random = Random(9);
    let mut order = triangles.clone();
    order.sort_by_cached_key(|_| random.between(0.0, 1.0).to_bits());
    let mut numbers = BTreeMap::new();
    let mut text = String::new();
    for (turn, (corners, uvs)) in order.into_iter().enumerate() {
        let face = [0, 1, 2].map(|i| {
            let at = corners[(i + turn) % 3];
            let uv = uvs[(i + turn) % 3];
            let next = numbers.len() + 1;
            text += &format!("vt {:.6} {:.6}\n", uv.x, uv.y);
            let line = format!("v {:.6} {:.6} {:.6}\n", at.x, at.y, at.z);
            let number = numbers.entry(line).or_insert_with_key(|line| {
                text += line;
                next
            });
            format!("{number}/{}", 3 * turn + i + 1)
        });
        text += &format!("f {}\n", face.join(" "));
    }
    text
}

fn import(folder: &TempDir, mesh: &TetMesh, obj: String) -> tetskin::Result<TetMesh> {
    let path = folder.path().join("skin.obj");
    let mut mesh = mesh.clone();
    fs::write(&path, obj).unwrap();
    UvMap::beside(&path)?
        .import(&mesh, &io::load_surface(&path)?)?
        .apply(&mut mesh)?;
    Ok(mesh)
}

/// Checks that the mesh has the edited UVs. The OBJ has the old skin first, and then the exposed faces.
#[track_caller]
pub fn assert_has_uvs(mesh: &TetMesh, edited: &Unwrapped) {
    let mut faces: Vec<_> = mesh.boundary().collect();
    faces.sort_by_key(|&face| mesh.is_exposed(face));
    assert_eq!(faces.len(), edited.len());
    for (face, (_, uvs)) in faces.into_iter().zip(edited) {
        for (ours, theirs) in mesh.wedge_uvs(face).unwrap().iter().zip(uvs) {
            assert!(ours.as_dvec2().abs_diff_eq(*theirs, 1e-4));
        }
    }
}

#[test]
fn edited_uvs_come_back_whatever_the_editor_did_to_the_order() {
    // A fresh cut's two sides coincide, so welding joins them.
    for (is_cut, frames) in [(false, 0), (false, 20), (true, 0), (true, 20)] {
        let (folder, mesh, edited) = exported(is_cut, frames);
        let in_centimetres = edited
            .iter()
            .map(|(corners, uvs)| (corners.map(|at| at * 100.0 + 3.0), *uvs))
            .collect();
        for obj in [
            obj_text(edited.clone()),
            rewritten(&edited),
            rewritten(&in_centimetres),
        ] {
            assert_has_uvs(&import(&folder, &mesh, obj).unwrap(), &edited);
        }
    }
}

#[test]
fn triangles_that_were_joined_into_quads_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = Scene::default();
    let mesh = block([1.0, 2.0, 3.0], [1; 3]);
    scene.add(body(mesh.clone()), Look::default());
    scene.export(folder.path().join("skin.obj")).unwrap();
    let uv = |at: DVec3| dvec2(at.x + 0.1 * at.z, at.y);
    let corners: String = (0..8)
        .map(|i| dvec3(f64::from(i & 1), f64::from(i & 2), f64::from(i >> 2) * 3.0))
        .map(|at| {
            format!(
                "v {} {} {}\nvt {} {}\n",
                at.x,
                at.y,
                at.z,
                uv(at).x,
                uv(at).y
            )
        })
        .collect();
    for turn in 0..2 {
        let quads = [
            [1, 3, 4, 2],
            [5, 6, 8, 7],
            [1, 2, 6, 5],
            [3, 7, 8, 4],
            [1, 5, 7, 3],
            [2, 4, 8, 6],
        ];
        let faces = quads.map(|quad| {
            format!(
                "f {}\n",
                [0, 1, 2, 3]
                    .map(|i| format!("{0}/{0}", quad[(i + turn) % 4]))
                    .join(" ")
            )
        });
        let expected = skin_of(&mesh)
            .into_iter()
            .map(|corners| (corners, corners.map(uv)))
            .collect();
        // Each quad may have a copy that faces the other way, as the other side of a fresh cut does.
        let copies = quads.map(|quad| {
            format!(
                "f {}\n",
                [3, 2, 1, 0]
                    .map(|i| format!("{}/1", quad[(i + turn) % 4]))
                    .join(" ")
            )
        });
        for extra in [String::new(), copies.concat()] {
            assert_has_uvs(
                &import(&folder, &mesh, corners.clone() + &extra + &faces.concat()).unwrap(),
                &expected,
            );
        }
    }
}

#[test]
fn another_shape_another_mesh_and_a_missing_sidecar_are_refused() {
    let (folder, mesh, edited) = exported(false, 0);
    let squashed = edited
        .iter()
        .map(|(corners, uvs)| (corners.map(|at| at * dvec3(1.0, 0.9, 1.0)), *uvs));
    assert_mentions(
        import(&folder, &mesh, obj_text(squashed)).unwrap_err(),
        &["another shape", "triangles"],
    );
    assert_mentions(
        import(&folder, &mesh, obj_text(edited[1..].to_vec())).unwrap_err(),
        &["another shape: 1 of"],
    );
    assert_eq!(
        import(&folder, &potato(2), obj_text(edited.clone()))
            .unwrap_err()
            .kind(),
        ErrorKind::StampMismatch
    );

    let sidecar = folder.path().join("skin.uvmap");
    fs::write(
        &sidecar,
        fs::read_to_string(&sidecar)
            .unwrap()
            .replace("\"format\":1", "\"format\":2"),
    )
    .unwrap();
    assert_mentions(
        import(&folder, &mesh, obj_text(edited.clone())).unwrap_err(),
        &["skin.uvmap", "format 2"],
    );
    fs::remove_file(&sidecar).unwrap();
    let error = import(&folder, &mesh, obj_text(edited)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoUvMap);
    assert_mentions(error, &["skin.uvmap", "for each particle"]);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_mangled_uvmap_gives_uvs_or_an_error(damage in damage()) {
        thread_local!(static EXPORT: (TempDir, TetMesh, Unwrapped) = exported(false, 0));
        let is_sound = EXPORT.with(|(folder, mesh, _)| {
            let at = |name| folder.path().join(name);
            let bytes = fs::read(at("skin.uvmap")).unwrap();
            fs::write(at("mangled"), damage.done_to(&bytes)).unwrap();
            let coords = UvMap::load(at("mangled"))
                .and_then(|map| map.import(mesh, &io::load_surface(at("skin.obj"))?));
            coords.map_or(true, |coords| coords.apply(&mut mesh.clone()).is_ok())
        });
        prop_assert!(is_sound);
    }
}
