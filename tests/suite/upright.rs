//! `up` and `--up`.

use std::fs;

use tetskin::glam::DVec3;
use tetskin::{Scene, Surface, Up, io};

use crate::cli::{call, folder_with, json_of};
use crate::common::*;
use crate::nothing_lost::succeed;

/// A box that is 0.1 by 0.2 by 0.4 m, with a corner at the origin.
fn folder_with_tower() -> tempfile::TempDir {
    let folder = folder_with(&[]);
    let size = DVec3::new(0.1, 0.2, 0.4);
    let mesh = block(size.into(), [1, 2, 4]);
    io::save_tets(&mesh, folder.path().join("tower.vtu")).unwrap();
    io::save_surface(
        &Surface::of_boundary(&mesh),
        folder.path().join("tower.obj"),
    )
    .unwrap();
    folder
}

/// Blender exports its point (x, y, z) as (x, z, -y).
#[track_caller]
fn assert_stands(min: DVec3, max: DVec3) {
    assert!(min.distance(DVec3::new(0.0, 0.0, -0.2)) < 2e-3, "{min}");
    assert!(max.distance(DVec3::new(0.1, 0.4, 0.0)) < 2e-3, "{max}");
}

#[test]
fn each_axis_is_turned_to_y_without_a_mirror() {
    for (up, axis) in [
        (Up::X, DVec3::X),
        (Up::Y, DVec3::Y),
        (Up::Z, DVec3::Z),
        (Up::MinusX, DVec3::NEG_X),
        (Up::MinusY, DVec3::NEG_Y),
        (Up::MinusZ, DVec3::NEG_Z),
    ] {
        assert_eq!(up.to_upright().transform_point3(axis), DVec3::Y);
        assert_eq!(up.to_upright().matrix3.determinant(), 1.0);
    }
}

#[test]
fn the_commands_stand_a_model_upright() {
    let folder = folder_with_tower();
    succeed(
        &folder,
        "tetrahedralize tower.obj --up z --tets 200 -o meshed.vtu",
    );
    succeed(&folder, "export tower.vtu --up Z -o exported.stl");
    succeed(&folder, "run tower.vtu --up z --frames 0 --export run.vtu");
    for arguments in [
        "tower.obj --up z",
        "tower.vtu --up z",
        "meshed.vtu",
        "exported.stl",
        "run.vtu",
    ] {
        let facts = json_of(&folder, &format!("info {arguments} --json"));
        let [min, max]: [[f64; 3]; 2] = serde_json::from_value(facts["bounds"].clone()).unwrap();
        assert_stands(min.into(), max.into());
    }
    let hanging = json_of(&folder, "info tower.obj --up -z --json");
    assert_eq!(hanging["bounds"][0][1], -0.4);

    let refusal = call(&folder, "run cube --up z").stderr;
    assert_mentions(
        String::from_utf8_lossy(&refusal),
        &["each body takes an `up`"],
    );
    assert_eq!(
        call(&folder, "info tower.obj --up w").status.code(),
        Some(2)
    );
}

#[test]
fn bodies_colliders_and_props_stand_upright_and_are_saved_so() {
    let folder = folder_with_tower();
    let saved = folder.path().join("saved.toml");
    for table in [
        "[[body]]\nmesh = 'tower.vtu'",
        "[[body]]\nmesh = 'tower.obj'\ntets = 200",
        "[[collider]]\nshape = 'mesh'\nmesh = 'tower.obj'",
        "[[prop]]\nmesh = 'tower.obj'",
    ] {
        let mut scene = Scene::from_toml(&format!("{table}\nup = 'z'"), folder.path()).unwrap();
        scene.save(&saved).unwrap();
        for bounds in [scene.bounds(), Scene::open(&saved).unwrap().bounds()] {
            assert_stands(bounds.min, bounds.max);
        }
        fs::remove_file(&saved).unwrap();
    }
}

#[test]
fn rotation_comes_after_up() {
    let folder = folder_with_tower();
    let text = "[[body]]\nmesh = 'tower.vtu'\nup = 'z'\nrotation = [0, 90, 0]";
    let size = Scene::from_toml(text, folder.path())
        .unwrap()
        .bounds()
        .size();
    assert!(size.distance(DVec3::new(0.2, 0.4, 0.1)) < 1e-12);
}
