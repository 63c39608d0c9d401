//! The UVs and Textures section, and the dialogs that refuse wedge coords.

use std::path::Path;

use eframe::egui::Key;
use glam::Vec2;

use super::driver::Driver;
use super::samples::{app_with_cube, cube, write_model, write_picture};
use crate::skin::UvStorage;
use crate::uv::WedgeCoords;

fn app_with_section_open() -> Driver {
    let mut app = app_with_cube();
    app.toggle_section("UVs and Textures");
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

fn assign(app: &mut Driver, row: &str, path: &Path) {
    app.click_in_row(row, "Assign…");
    app.choose_file(path);
}

#[test]
fn a_texture_and_imported_uvs_are_a_step_each_and_earlier_steps_remain() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app_with_section_open();
    let plain = app.description();
    app.edit(|app| app.click("Self-collision"));
    app.edit(|app| assign(app, "Texture", &write_picture(folder.path())));
    assert_eq!(app.look().albedo.as_ref().unwrap().width(), 2);
    app.edit(|app| {
        app.click("Barycentric…");
        app.choose_file(&write_model(folder.path()));
    });
    for _ in 0..3 {
        app.undo();
    }
    assert_eq!(app.description(), plain);
}

#[test]
fn wedge_coords_are_assigned_and_cleared_and_reset_follows_the_undo() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cube.tetuv");
    write_coords(&path, 2);
    let mut app = app_with_section_open();
    app.click("Per-Particle");
    let plain = app.description();
    app.edit(|app| assign(app, "Wedge coords", &path));
    assert_eq!(app.look().uv_storage, UvStorage::PerWedge);
    let assigned = app.description();
    app.edit(|app| app.click("Clear"));
    assert_eq!(app.look().uv_storage, UvStorage::PerParticle);

    app.undo();
    app.click("Reset");
    assert_eq!(app.description(), assigned);
    while app.session().history.can_undo() {
        app.undo();
    }
    app.click("Reset");
    assert_eq!(app.description(), plain);
}

#[test]
fn bad_coords_get_dialogs_and_change_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    write_coords(&file("other.tetuv"), 1);
    std::fs::write(file("junk.tetuv"), "junk").unwrap();
    let mut app = app_with_section_open();
    let before = app.description();

    for (name, title) in [
        ("other.tetuv", "These UVs are for another mesh"),
        ("junk.tetuv", "These UVs cannot be read"),
    ] {
        assign(&mut app, "Wedge coords", &file(name));
        app.assert_shows(title);
        app.press(Key::Escape);
    }
    app.press_with_ctrl(Key::O);
    app.choose_file(&file("other.tetuv"));
    app.wait_for("a refusal", |app| app.app().dialog.is_some());
    app.assert_shows("No simulation mesh");
    app.press(Key::Escape);

    assert!(app.app().dialog.is_none());
    assert_eq!(app.description(), before);
    assert!(!app.session().history.can_undo());
}
