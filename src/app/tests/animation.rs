//! Clips, hold, and recording a shot.

use eframe::egui::Key;

use super::driver::Driver;
use crate::io;
use crate::scene::builtin_model;

#[test]
fn a_rigged_model_stands_plays_a_clip_and_is_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("rabbit.glb");
    io::save_rigged(&builtin_model("rabbit").unwrap(), &file).unwrap();
    let mut app = Driver::opening(&file);
    assert_eq!(app.body().material().hold, 0.5);
    app.edit(|app| app.enter("Hold", "0.7"));

    app.edit(|app| {
        app.click("Clip");
        app.click("Hop");
    });
    assert_eq!(app.body().animation(), Some(("Hop", 0.0)));
    app.click("Step");
    app.click("Reset");
    assert_eq!(app.body().animation(), Some(("Hop", 0.0)));
    assert_eq!(app.body().material().hold, 0.7);

    let shot = folder.path().join("shot.glb");
    app.press_with_ctrl(Key::R);
    app.choose_file(&folder.path().join("cancelled.usda"));
    app.click("Cancel recording");
    app.press_with_ctrl(Key::R);
    app.choose_file(&shot);
    for _ in 0..3 {
        app.click("Step");
    }
    app.press_with_ctrl(Key::R);
    app.wait_for("the shot", |_| shot.exists());
    let duration = io::load_surface(&shot)
        .unwrap()
        .rig()
        .unwrap()
        .duration("simulation");
    assert!((duration.unwrap() - 3.0 / 60.0).abs() < 1e-6);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}
