//! What makes one step of undo, and what an undo leaves alone.

use eframe::egui::Key;
use eframe::egui::accesskit::Role;

use super::driver::Driver;
use super::samples::app_with_cube;
use crate::render::View;
use crate::sim::Material;

fn app_with_cube_selected() -> Driver {
    let mut app = app_with_cube();
    app.select("cube");
    app
}

#[test]
fn two_drags_of_one_slider_are_two_named_steps_and_a_new_change_ends_redo() {
    let mut app = app_with_cube_selected();
    app.drag("Damping", &[0.2, 0.3]);
    let first = app.body().material();
    app.drag("Damping", &[0.7, 0.8]);
    app.menu("Edit > Undo: Set damping of cube");
    app.assert_shows("Undone: Set damping of cube");
    assert_eq!(app.body().material(), first);
    app.undo();
    assert_eq!(app.body().material(), Material::default());
    assert!(!app.is_menu_item_enabled("Edit", "Undo"));
    assert!(app.is_menu_item_enabled("Edit", "Redo"));
    app.tick("Rigid");
    assert!(!app.is_menu_item_enabled("Edit", "Redo"));
}

#[test]
fn a_drag_or_a_typed_number_is_one_step_while_the_scene_plays() {
    let mut app = app_with_cube_selected();
    app.press(Key::Space);
    app.drag("Damping", &[0.2, 0.4, 0.6]);
    let dragged = app.body().material();
    app.enter("Stiffness, kPa", "125");
    app.run_frames(5);
    app.undo();
    assert_eq!(app.body().material(), dragged);
    app.undo();
    assert_eq!(app.body().material(), Material::default());
    assert!(!app.session().is_unsaved());
}

#[test]
fn numbers_typed_in_two_boxes_are_two_steps() {
    let mut app = app_with_cube();
    app.menu("Add > Collider > Sphere");
    let position = |app: &Driver| app.world().colliders().next().unwrap().1.position();
    let start = position(&app);
    app.click_after("Position, mm", Role::SpinButton);
    app.retype("1250", Key::Tab);
    app.retype("2500", Key::Enter);
    assert_eq!(position(&app), start.with_x(1.25).with_y(2.5));
    app.undo();
    assert_eq!(position(&app), start.with_x(1.25));
    app.undo();
    assert_eq!(position(&app), start);
}

#[test]
fn an_undo_leaves_the_view_and_the_camera() {
    let mut app = app_with_cube_selected();
    app.drag("Damping", &[0.5]);
    app.press(Key::V);
    app.press(Key::Num7);
    let camera = app.session().camera;
    assert!(camera.axes().z_axis.y > 0.99);
    app.undo();
    assert_eq!(app.body().material(), Material::default());
    assert_eq!(app.session().camera.eye, camera.eye);
    assert_eq!(app.app().viewport.view, View::Albedo);
}
