//! The menu bar, the dialogs that it opens, and work that is not saved.

use eframe::egui::Key;

use super::driver::Driver;
use super::samples::app_with_cube;
use crate::app::session::Session;
use crate::scene::Scene;

fn app_with_an_edit() -> Driver {
    let mut app = app_with_cube();
    app.select("cube");
    app.enter("Poisson", "0.25");
    app
}

#[test]
fn the_view_and_help_menus_do_as_they_say() {
    let mut app = app_with_cube();
    app.menu("View > Wireframe");
    assert!(app.app().viewport.wireframe);
    app.assert_shows("Gravity");
    app.menu("View > Panel");
    assert!(!app.shows("Gravity"));
    app.menu("Help > Shortcuts");
    app.assert_shows("Step Back");
    app.click("Close");
    assert!(!app.shows("Step Back"));
}

#[test]
fn work_is_unsaved_whenever_it_is_not_as_it_was_saved() {
    let mut app = app_with_an_edit();
    let path = app.home.path().join("work.toml");
    app.assert_shows("not saved");
    app.menu("File > Save As…");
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
fn the_file_dialog_stays_open_on_a_mistake_and_says_what_it_was() {
    let mut app = app_with_an_edit();
    let folder = app.home.path().to_owned();
    app.menu("File > Save As…");
    app.choose_file(&folder.join("missing/work.toml"));
    app.assert_shows("There is no folder");
    app.choose_file(&folder.join("work.png"));
    app.assert_shows("must end in .toml");
    app.choose_file(&folder.join("work"));
    assert!(folder.join("work.toml").is_file());

    std::fs::write(folder.join("junk.toml"), "[[body]]\nmesh = 3").unwrap();
    app.menu("File > Open…");
    app.assert_shows("work.toml");
    app.choose_file(&folder.join("junk.toml"));
    app.wait_for("the mistake", |app| app.shows("junk.toml: line 2"));
    app.assert_shows("All files");
}

#[test]
fn another_scene_is_not_opened_over_unsaved_work_unasked() {
    let mut app = app_with_an_edit();
    for (answer, stays) in [("Cancel", true), ("Discard", false)] {
        app.menu("Scenes > cube");
        app.wait_for("the question", |app| app.shows("Save the scene first?"));
        app.click(answer);
        assert_eq!(app.body().material().poisson == 0.25, stays, "{answer}");
    }
    assert!(app.session().undo_name().is_none());
}

#[test]
fn quitting_asks_first() {
    let mut app = app_with_an_edit();
    app.menu("File > Quit");
    app.assert_shows("Save the scene first?");
    app.press(Key::Escape);
    assert!(!app.app().may_close);
    app.undo();
    app.menu("File > Quit");
    assert!(app.app().may_close);
}

fn recover(app: Driver) -> Driver {
    let mut app = app.crash_and_restart();
    app.click("Recover");
    app.wait_for("the work", |app| app.session().body_id().is_some());
    assert_eq!(app.body().material().poisson, 0.25);
    assert!(app.session().is_unsaved());
    app
}

#[test]
fn work_is_offered_after_a_crash_until_it_is_saved() {
    let mut app = app_with_an_edit();
    app.run_frames(200);
    let mut app = recover(recover(app));
    let path = app.home.path().join("work.toml");
    app.press_with_ctrl(Key::S);
    app.choose_file(&path);
    assert!(!app.crash_and_restart().shows("Recover"));
}

#[test]
fn work_is_rescued_from_under_a_preview_when_the_device_is_lost() {
    let mut app = app_with_an_edit();
    app.app_mut()
        .begin_preview(Session::preview(Scene::default()).unwrap());
    assert!(app.app_mut().rescue().starts_with("Your work is in"));
    recover(app);
}
