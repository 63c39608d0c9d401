//! The menu bar, and the dialogs that it opens.

use eframe::egui::Key;

use super::samples::app_with_cube;
use crate::app::recent::Recent;
use crate::app::rescue::Rescued;
use crate::app::session::Session;
use crate::error::{Error, ErrorKind};
use crate::scene::Scene;
use crate::sim::Material;

#[test]
fn undo_and_redo_are_offered_only_when_there_is_a_step() {
    let mut app = app_with_cube();
    for item in ["Undo", "Redo", "Delete"] {
        assert!(!app.is_menu_item_enabled("Edit", item), "{item}");
    }
    app.enter("Poisson", "0.25");
    app.menu("Edit", "Undo");
    assert_eq!(app.body().material(), Material::default());
    app.menu("Edit", "Redo");
    assert_eq!(app.body().material().poisson, 0.25);
    assert!(!app.is_menu_item_enabled("Edit", "Redo"));
}

#[test]
fn the_view_and_help_menus_do_as_they_say() {
    let mut app = app_with_cube();
    app.menu("View", "Wireframe");
    assert!(app.app().viewport.wireframe);
    app.menu("View", "Panel");
    assert!(!app.shows("Material"));
    app.menu("Help", "Shortcuts");
    app.assert_shows("Knife tool");
    app.click("Close");
    assert!(!app.shows("Knife tool"));
}

#[test]
fn work_is_unsaved_whenever_it_is_not_as_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("work.toml");
    let mut app = app_with_cube();
    app.enter("Poisson", "0.25");
    app.assert_shows("Not saved");
    app.menu("File", "Save As…");
    app.choose_file(&path);
    assert!(!app.session().is_unsaved());
    let saved = Scene::open(&path).unwrap();
    let (_, body) = saved.world.bodies().next().unwrap();
    assert_eq!(body.material().poisson, 0.25);

    app.undo();
    assert!(app.session().is_unsaved());
    app.redo();
    assert!(!app.session().is_unsaved());
    app.undo();
    app.enter("Poisson", "0.3");
    assert!(app.session().is_unsaved());
}

#[test]
fn another_scene_is_not_opened_over_unsaved_work_unasked() {
    let mut app = app_with_cube();
    app.enter("Poisson", "0.25");
    for (answer, stays) in [("Cancel", true), ("Discard", false)] {
        app.menu("Scenes", "cube");
        app.wait_for("the question", |app| app.shows("Save the scene first?"));
        app.click(answer);
        assert_eq!(app.body().material().poisson == 0.25, stays, "{answer}");
    }
    assert!(!app.session().history.can_undo());
}

#[test]
fn quitting_asks_first() {
    let mut app = app_with_cube();
    app.click("Self-collision");
    app.menu("File", "Quit");
    app.assert_shows("Save the scene first?");
    app.press(Key::Escape);
    assert!(!app.app().may_close);
    app.undo();
    app.menu("File", "Quit");
    assert!(app.app().may_close);
}

#[test]
fn a_scene_is_rescued_from_under_a_preview_when_the_device_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = app_with_cube();
    app.enter("Poisson", "0.25");
    app.app_mut().begin_preview(Session::new(Scene::default()));

    let loss = Error::new(ErrorKind::Graphics, "the graphics device was lost");
    let mut recent = Recent::default();
    let message = Rescued::from_app(app.app_mut(), loss).save(folder.path(), &mut recent);
    let saved = &recent.files[0];
    assert!(
        message
            .to_string()
            .starts_with("the graphics device was lost")
    );
    assert!(message.to_string().contains(saved.to_str().unwrap()));
    let scene = Scene::open(saved).unwrap();
    assert_eq!(
        scene.world.bodies().next().unwrap().1.material().poisson,
        0.25
    );
}
