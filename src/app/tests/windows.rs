//! The controls of the Tetrahedralize and Bake UVs windows.

use super::driver::Driver;
use super::samples::{app_with_cube, app_with_cube_file, write_model, write_picture};
use crate::io;
use crate::skin::UvStorage;

#[test]
fn the_meshing_window_meshes_clips_and_saves() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out.vtu");
    let mut app = app_with_cube();
    app.menu("Make > Tetrahedralize…");
    app.assert_shows("Choose a model");
    app.enter("Budget", "200");
    app.click("Also bake wedge UVs (.tetuv)");
    app.enter_path("Save as", &output);
    app.enter_path("Model", &write_model(folder.path()));
    app.wait_for("the preview", |app| app.app().is_previewing());

    let size = |app: &Driver| app.session().scene().bounds().size();
    assert!(size(&app).x < size(&app).y);
    app.click("Y");
    assert!(size(&app).y < size(&app).x);

    app.click("Save out.vtu and open it");
    app.wait_for("the new scene", |app| app.app().window.is_none());
    let tets = io::load_tets(&output).unwrap().tet_count();
    assert!((50..=400).contains(&tets), "{tets}");
    assert_eq!(app.body().mesh().tet_count(), tets);
    assert!(!output.with_extension("tetuv").exists());
}

#[test]
fn closing_a_window_brings_back_the_scene_and_its_history() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app_with_cube();
    app.select("cube");
    app.edit(|app| {
        app.enter("Poisson", "0.25");
        app.menu("Make > Tetrahedralize…");
        app.enter("Budget", "100");
        app.enter_path("Model", &write_model(folder.path()));
        app.wait_for("the preview", |app| app.app().is_previewing());
        app.click("Close");
    });
}

#[test]
fn the_bake_window_shows_the_rows_of_its_mapping_and_refuses_to_bake_nothing() {
    let mut app = app_with_cube();
    app.menu("Make > Bake UVs…");
    app.assert_shows("Chart Angle");
    app.click("Per-Triangle");
    app.assert_shows("Min Cell");
    assert!(!app.shows("Chart Angle"));
    app.click("Bake");
    app.wait_for("a refusal", |app| app.app().dialog.is_some());
    app.assert_shows("choose the Original Mesh");
}

#[test]
fn a_bake_is_previewed_outside_the_history_and_assigned_as_one_step() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = folder.path().join("cube.vtu");
    let mut app = app_with_cube_file(folder.path());
    let plain = format!("{:?}", app.look());
    app.menu("Make > Bake UVs…");
    app.click("256");
    app.enter_path("Source Albedo", &write_picture(folder.path()));
    app.enter_path("Original Mesh", &write_model(folder.path()));
    app.wait_for("the preview", |app| app.look().normal_map.is_some());
    assert!(app.app().is_previewing());
    assert!(app.session().undo_name().is_none());

    let ghost_width = |app: &Driver| app.session().scene().props[0].bounds().size().x;
    let shown = app
        .on_screen([0.0, 0.1, 0.0])
        .distance(app.on_screen([0.0, -0.1, 0.0]));
    assert!(
        shown > 0.25 * app.viewport().height(),
        "the body is not framed"
    );
    app.enter("Scale", "2");
    assert!((ghost_width(&app) - 0.4).abs() < 1e-6);
    app.click("Fit Bounds");
    assert!((ghost_width(&app) - 0.2).abs() < 1e-6);

    app.click("Show Preview");
    assert!(!app.app().is_previewing());
    assert!(app.look().normal_map.is_none());
    app.click("Bake");
    app.wait_for("the bake", |app| app.shows("Baked beside the mesh"));
    app.click("Close");
    app.undo();
    assert_eq!(format!("{:?}", app.look()), plain);
    app.redo();
    assert_eq!(app.look().albedo.as_ref().unwrap().width(), 256);
    assert_eq!(app.look().uv_storage, UvStorage::PerWedge);
    assert!(mesh.with_extension("tetuv").exists());
}

#[test]
fn a_part_that_is_not_ticked_stays_out_of_the_mesh() {
    let folder = tempfile::tempdir().unwrap();
    let path = write_model(folder.path());
    let cube = std::fs::read_to_string(&path).unwrap();
    let spike =
        "v .3 0 0\nv .5 0 0\nv .3 .2 0\nv .3 0 .2\nf 9 11 10\nf 9 10 12\nf 9 12 11\nf 10 11 12\n";
    std::fs::write(&path, format!("o Cube\n{cube}o Spike\n{spike}")).unwrap();
    let mut app = app_with_cube();
    app.menu("Make > Tetrahedralize…");
    app.enter("Budget", "200");
    app.enter_path("Model", &path);
    app.wait_for("the preview", |app| app.app().is_previewing());
    let width = |app: &Driver| app.session().scene().bounds().size().x;
    assert!(width(&app) > 0.19);
    app.click("Spike");
    app.wait_for("half of the cube alone", |app| width(app) < 0.19);
}

#[test]
fn a_model_is_meshed_and_opened_in_its_own_skin_which_one_switch_takes_off() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app_with_cube();
    app.menu("Make > Tetrahedralize…");
    app.enter("Budget", "200");
    app.click("Also bake wedge UVs (.tetuv)");
    app.click("Keep the model's own skin");
    app.enter_path("Model", &write_model(folder.path()));
    app.wait_for("the preview", |app| app.app().is_previewing());
    app.click("Save model.vtu and open it");
    app.wait_for("the new scene", |app| app.app().window.is_none());

    let shows_model = |app: &Driver| app.session().skin().unwrap().shown_model().is_some();
    assert!(shows_model(&app));
    assert!((app.body().mass() - 8.0).abs() < 1e-6);
    app.go_to(0);
    app.toggle_section("Look");
    app.edit(|app| app.tick("Show model"));
    assert!(!shows_model(&app));
}
