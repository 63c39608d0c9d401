//! A body's UVs and textures, in the inspector.

use std::path::Path;

use eframe::egui::Key;
use eframe::egui::accesskit::Role;
use glam::Vec2;

use super::driver::Driver;
use super::samples::{app_with_cube_file, cube, write_model, write_picture};
use crate::skin::UvStorage;
use crate::uv::WedgeCoords;

fn app_with_section_open(folder: &Path) -> Driver {
    let mut app = app_with_cube_file(folder);
    app.toggle_section("UVs and textures");
    app
}

/// Writes coords for a cube of so many cells a side.
fn write_coords(path: &Path, cells: u32) {
    let mut mesh = cube(cells);
    let faces: Vec<_> = mesh.boundary().collect();
    for face in faces {
        mesh.set_wedge_uvs(face, [Vec2::ZERO, Vec2::X, Vec2::Y]);
    }
    WedgeCoords::of(&mesh).save(path).unwrap();
}

fn assign_coords(app: &mut Driver, path: &Path) {
    app.click("Assign…");
    app.choose_file(path);
}

#[test]
fn a_texture_and_imported_uvs_are_a_step_each_and_earlier_steps_remain() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app_with_section_open(folder.path());
    let plain = app.description();
    app.edit(|app| app.enter("Poisson", "0.3"));
    app.edit(|app| {
        app.click_after("Texture", Role::Button);
        app.choose_file(&write_picture(folder.path()));
    });
    app.edit(|app| {
        app.click("Barycentric…");
        app.choose_file(&write_model(folder.path()));
    });
    assert_eq!(app.look().albedo.as_ref().unwrap().width(), 2);
    assert_eq!(app.body().material().poisson, 0.3);
    for _ in 0..3 {
        app.undo();
    }
    assert_eq!(app.description(), plain);
}

#[test]
fn wedge_coords_are_assigned_saved_with_the_scene_and_cleared() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("coords.tetuv");
    write_coords(&path, 2);
    let mut app = app_with_section_open(folder.path());
    app.edit(|app| assign_coords(app, &path));
    assert_eq!(app.look().uv_storage, UvStorage::PerWedge);
    let saved = folder.path().join("saved.toml");
    app.press_with_ctrl(Key::S);
    app.choose_file(&saved);
    app.edit(|app| app.click("Clear wedge UVs"));
    assert_eq!(app.look().uv_storage, UvStorage::PerParticle);

    // That takes its workspace with it.
    drop(app);
    let app = Driver::opening(&saved);
    let mesh = app.body().mesh();
    assert!(
        mesh.boundary()
            .all(|face| mesh.wedge_uvs(face) == Some([Vec2::ZERO, Vec2::X, Vec2::Y]))
    );
}

#[test]
fn bad_coords_are_refused_in_the_dialog_and_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    write_coords(&file("other.tetuv"), 1);
    std::fs::write(file("junk.tetuv"), "junk").unwrap();
    let mut app = app_with_section_open(folder.path());
    let before = app.description();
    for name in ["other.tetuv", "junk.tetuv"] {
        assign_coords(&mut app, &file(name));
        app.assert_shows(&format!("{name}: "));
        app.press(Key::Escape);
    }
    assert!(app.app().dialog.is_none());
    assert_eq!(app.description(), before);
    assert!(app.session().undo_name().is_none());
}
