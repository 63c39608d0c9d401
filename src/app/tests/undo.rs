//! What makes one undo step, and what an undo leaves alone.

use eframe::egui::Key;

use super::driver::Driver;
use super::samples::{app_with_cube, cube_scene};
use crate::render::View;
use crate::sim::Material;
use crate::skin::Overlay;

#[test]
fn two_drags_of_one_slider_are_two_steps_and_a_new_change_ends_redo() {
    let mut app = app_with_cube();
    app.drag("Damping", &[0.2, 0.3]);
    let first = app.body().material();
    app.drag("Damping", &[0.7, 0.8]);
    app.undo();
    assert_eq!(app.body().material(), first);
    app.undo();
    assert_eq!(app.body().material(), Material::default());
    assert!(!app.session().history.can_undo());
    app.click("Self-collision");
    assert!(!app.session().history.can_redo());
}

#[test]
fn a_drag_or_a_typed_number_is_one_step_while_the_scene_plays() {
    let mut app = app_with_cube();
    app.press(Key::Space);
    app.drag("Damping", &[0.2, 0.4, 0.6]);
    let dragged = app.body().material();
    app.enter("Young, kPa", "125");
    app.run_frames(5);
    app.undo();
    assert_eq!(app.body().material(), dragged);
    app.undo();
    assert_eq!(app.body().material(), Material::default());
    assert!(!app.session().history.can_undo());
    assert!(!app.session().is_unsaved());
}

#[test]
fn numbers_typed_in_two_boxes_are_two_steps() {
    let mut app = app_with_cube();
    app.menu("Add", "Collider: sphere");
    let position = |app: &Driver| app.world().colliders().next().unwrap().1.position();
    let start = position(&app);
    app.click_number("Position", 0);
    app.type_number("1.25", Key::Tab);
    app.type_number("2.5", Key::Enter);
    assert_eq!(position(&app), start.with_x(1.25).with_y(2.5));
    app.undo();
    assert_eq!(position(&app), start.with_x(1.25));
    app.undo();
    assert_eq!(position(&app), start);
}

#[test]
fn an_undo_leaves_the_view_and_the_camera() {
    let mut app = app_with_cube();
    app.drag("Damping", &[0.5]);
    for key in [Key::V, Key::N, Key::U, Key::H] {
        app.press(key);
    }
    app.session_mut().camera.eye *= 2.0;
    let camera = app.session().camera;
    let look = app.look().clone();
    app.undo();
    assert_eq!(app.body().material(), Material::default());
    assert_eq!(app.session().camera.eye, camera.eye);
    assert_eq!(app.app().viewport.view, View::Albedo);
    assert_eq!(app.look().overlay, Some(Overlay::Strain));
    assert_eq!(*app.look(), look);
}

#[test]
fn reset_keeps_the_settings_that_an_undo_has_left() {
    let mut app = app_with_cube();
    app.enter("Young, kPa", "125");
    app.enter("Young, kPa", "250");
    app.undo();
    app.click("Step");
    app.click("Reset");
    assert_eq!(app.world().frame(), 0);
    assert_eq!(app.body().material().young, 125e3);
}

#[test]
fn a_tear_is_undone_and_is_no_edit() {
    let mut scene = cube_scene();
    let (id, _) = scene.world.bodies().next().unwrap();
    let body = scene.world.body_mut(id);
    body.set_material(Material {
        tear_strain: Some(0.1),
        ..Material::default()
    })
    .unwrap();
    body.pin_where(|point| point.x < -0.09);
    let pulled = body.pin_where(|point| point.x > 0.09);
    body.move_pin(pulled, glam::DVec3::X * 0.15);

    let mut app = Driver::new(scene);
    app.press(Key::Space);
    app.run_frames(10);
    assert!(app.world().tears() > 0);
    assert!(!app.session().is_unsaved());
    app.undo();
    assert_eq!(app.world().tears(), 0);
    assert!(!app.session().playing);
}
