//! Every way into the Bake UVs window leads to a result.

use std::fs;
use std::path::{Path, PathBuf};

use eframe::egui::Key;
use glam::{DAffine3, DVec3, Vec2};

use super::driver::Driver;
use super::samples::{write_model, write_picture};
use crate::io;
use crate::surface::{Surface, Texture};

/// The colour of the samples' picture.
const RED: [u8; 4] = [200, 40, 40, 255];

/// A red box that is twice as long in Z, and lies wholly above Z = 0.
fn write_tower(folder: &Path) -> PathBuf {
    let mut model = io::load_surface(write_model(folder)).unwrap();
    let stretch = DAffine3::from_scale(DVec3::new(1.0, 1.0, 2.0));
    model
        .transform(DAffine3::from_translation(DVec3::Z * 0.2) * stretch)
        .unwrap();
    model
        .set_albedo(Texture::load(write_picture(folder)).unwrap())
        .unwrap();
    let path = folder.join("tower.glb");
    io::save_surface(&model, &path).unwrap();
    path
}

/// Opens the window, and waits for a preview in which the original lies on the mesh.
fn open_window(app: &mut Driver) {
    app.press_with_ctrl(Key::B);
    app.click("256");
    app.wait_for("the preview", |app| app.shows("texels missed"));
    assert!(!app.shows("far apart"));
    assert!(!app.shows("of the rays missed"));
}

fn finish_bake(app: &mut Driver, destination: &str) {
    app.wait_for("the bake", |app| app.shows(destination));
    app.click("Close");
    let albedo = app.look().albedo.as_ref().unwrap();
    assert_eq!(albedo.width(), 256);
    assert!(albedo.pixels().iter().all(|&texel| texel == RED));
}

/// Meshes the tower upright, and opens `tower.vtu`.
fn tetrahedralize(folder: &Path) -> Driver {
    let mut app = Driver::new("[world]");
    app.press_with_ctrl(Key::T);
    app.enter("Budget", "100");
    app.click("z");
    app.enter_path("Model", &write_tower(folder));
    app.wait_for("the preview", |app| app.app().is_previewing());
    app.click("Save tower.vtu and open it");
    app.wait_for("the new scene", |app| app.app().window.is_none());
    app.go_to(0);
    assert_eq!(app.body().mesh().bounds().size().max_position(), 1);
    app
}

#[test]
fn a_model_that_was_opened_is_stood_upright_and_baked_with_no_file_written() {
    let folder = tempfile::tempdir().unwrap();
    write_tower(folder.path());
    let scene = folder.path().join("scene.toml");
    fs::write(
        &scene,
        "[[body]]\nmesh = 'tower.glb'\ntets = 100\nscale = 0.5\nposition = [1, 1, 0]",
    )
    .unwrap();
    let files = || fs::read_dir(folder.path()).unwrap().count();
    let before = files();

    let mut app = Driver::opening(&scene);
    app.select("tower");
    app.edit(|app| app.choose("File's up", "z"));
    let bounds = app.body().bounds();
    assert!(bounds.size().distance(DVec3::new(0.1, 0.2, 0.1)) < 1e-3);
    assert!((bounds.min.y - 0.95).abs() < 1e-3);

    app.edit(|app| {
        open_window(app);
        app.click("Bake");
        finish_bake(app, "Baked onto the body");
    });
    assert_eq!(files(), before);
}

#[test]
fn a_saved_mesh_knows_its_original_and_bake_asks_before_it_replaces_files() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = tetrahedralize(folder.path());
    let width_on_disk = || {
        Texture::load(folder.path().join("tower_Albedo.png"))
            .unwrap()
            .width()
    };
    open_window(&mut app);
    app.click("Bake");
    app.assert_shows("tower_Albedo.png");
    app.click("Bake without Writing");
    finish_bake(&mut app, "Baked onto the body");
    assert_eq!(width_on_disk(), 2);

    // The scene's own copy of the original serves when it is opened again.
    let saved = folder.path().join("saved.toml");
    app.app_mut().save_as(&saved).unwrap();
    let mut reopened = Driver::opening(&saved);
    open_window(&mut reopened);

    // The mesh alone has no record of it, but finds it by its stem.
    let mut alone = Driver::opening(&folder.path().join("tower.vtu"));
    open_window(&mut alone);
    alone.click("Bake");
    alone.click("Replace");
    finish_bake(&mut alone, "Baked beside the mesh");
    assert_eq!(width_on_disk(), 256);
}

#[test]
fn the_round_trip_needs_no_typed_path_and_keeps_the_new_uvs() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = tetrahedralize(folder.path());
    app.toggle_section("UVs and textures");
    app.click("Export OBJ…");
    app.click("Save");
    let exported = folder.path().join("tower_skin.obj");
    app.wait_for("the export", |app| app.shows("Wrote "));

    // An editor gives each triangle a cell of its own, and saves under another name.
    let mut model =
        Surface::new(io::load_surface(&exported).unwrap().triangles().to_vec()).unwrap();
    let side = model.triangles.len().isqrt() + 1;
    for (triangle, shading) in model.shading.iter_mut().enumerate() {
        let cell = Vec2::new((triangle % side) as f32, (triangle / side) as f32);
        shading.uvs =
            Some([Vec2::ZERO, Vec2::X, Vec2::Y].map(|uv| (cell + 0.1 + 0.8 * uv) / side as f32));
    }
    io::save_surface(&model, folder.path().join("edited.obj")).unwrap();
    app.click_in_row("Round trip", "Import…");
    app.click("edited.obj");
    app.click("Open");
    let uvs = |app: &Driver| {
        let mesh = app.body().mesh();
        mesh.boundary()
            .map(|face| mesh.wedge_uvs(face).unwrap())
            .collect::<Vec<_>>()
    };
    let imported = uvs(&app);
    assert!(
        imported[0]
            .iter()
            .any(|uv| uv.distance(Vec2::splat(0.1 / side as f32)) < 1e-6)
    );

    open_window(&mut app);
    app.click("Bake");
    app.click("Replace");
    finish_bake(&mut app, "Baked beside the mesh");
    assert_eq!(uvs(&app), imported);
    assert_eq!(
        uvs(&Driver::opening(&folder.path().join("tower.vtu"))),
        imported
    );
}
