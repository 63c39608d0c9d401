//! Playing, scrubbing, and the record of what is done by hand.

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, vec2};

use super::driver::Driver;
use super::samples::{CUBE, SLAB, app_with_cube};
use crate::scene::Scene;
use crate::sim::FRAME;

#[test]
fn the_buttons_play_pause_step_and_rewind_and_none_is_an_edit() {
    let mut app = app_with_cube();
    app.click("Step");
    assert_eq!(app.world().frame(), 1);
    app.click("Play");
    app.click("Pause");
    let frame = app.world().frame();
    assert!(frame > 2);
    app.run_frames(3);
    app.click("Back");
    assert_eq!(app.world().frame(), frame - 1);
    app.click_at(app.control(Role::Slider, "Playhead").rect().center());
    assert_eq!(app.world().frame(), 150);
    app.assert_shows("2.50 s");
    app.click("Rewind");
    assert_eq!(app.world().frame(), 0);
    assert!(!app.session().is_unsaved());
}

#[test]
fn long_steps_keep_to_the_clock_and_a_loop_keeps_to_the_range() {
    // One substep is quick enough to keep up on any machine.
    let mut app = Driver::new(&CUBE.replace("[world]", "[world]\nsubsteps = 1\ntime_step = 0.1"));
    app.press(Key::Space);
    let start = app.world().frame();
    app.run_frames((1.0 / FRAME).round() as usize);
    let steps = app.world().frame() - start;
    assert!((9..=11).contains(&steps), "{steps} steps in a second");

    app.enter("to", "4");
    app.click("Loop");
    app.run_frames(40);
    assert!(app.world().frame() <= 4);
}

/// Uses every tool while the scene plays, and gives the motion after each.
fn perform(app: &mut Driver) -> Vec<(u64, String)> {
    let top = |x, z| [x, 0.04, z];
    app.press(Key::Space);
    let mut moments = Vec::new();
    for (tool, from, to) in [
        (Key::G, top(0.04, 0.0), [0.04, 0.06, 0.0]),
        (Key::S, top(-0.04, 0.0), top(0.01, 0.003)),
        (Key::J, top(-0.02, 0.01), top(-0.02, 0.025)),
        (Key::X, top(-0.01, -0.008), top(-0.01, 0.01)),
        (Key::B, top(0.03, 0.0), top(0.035, 0.0)),
        (Key::P, top(-0.05, -0.03), top(-0.04, -0.03)),
        (Key::K, top(0.03, -0.07), top(0.035, 0.09)),
    ] {
        let version = app.session().version();
        app.stroke(tool, from, to);
        assert!(app.session().version() != version, "{tool:?} did nothing");
        app.run_frames(2);
        moments.push((app.world().frame(), Driver::motion_of(app.world())));
    }
    app.press(Key::Space);
    moments
}

#[test]
fn a_performance_is_the_same_to_the_bit_when_scrubbed_rebuilt_and_run_from_its_file() {
    let mut app = Driver::new(SLAB);
    let moments = perform(&mut app);
    assert!(app.body().piece_count() > 1);
    let check = |app: &mut Driver| {
        for index in [6, 0, 3, 1, 5, 2, 6, 4] {
            let (frame, motion) = &moments[index];
            app.go_to(*frame);
            assert_eq!(Driver::motion_of(app.world()), *motion);
        }
    };
    check(&mut app);
    app.select("slab");
    app.enter("Stiffness, kPa", "35");
    assert_ne!(Driver::motion_of(app.world()), moments[4].1);
    app.undo();
    check(&mut app);

    let path = app.home.path().join("performance.toml");
    app.press_with_ctrl(Key::S);
    app.choose_file(&path);
    let mut scene = Scene::open(&path).unwrap();
    for (frame, motion) in &moments {
        while scene.world.frame() < *frame {
            scene.step();
        }
        assert_eq!(Driver::motion_of(&scene.world), *motion);
    }
}

#[test]
fn an_event_is_dragged_to_another_time_and_deleted() {
    let mut app = Driver::new(SLAB);
    app.go_to(10);
    app.stroke(Key::K, [0.0, 0.04, -0.07], [0.003, 0.04, 0.09]);
    let pieces_at = |app: &mut Driver, frame| {
        app.go_to(frame);
        app.body().piece_count()
    };
    assert_eq!([pieces_at(&mut app, 10), pieces_at(&mut app, 12)], [1, 2]);

    let bar = app.only_named("Event ").rect().center();
    let frame_width = app.control(Role::Slider, "Playhead").rect().width() / 300.0;
    app.edit(|app| app.drag_by(bar, vec2(20.0 * frame_width, 0.0)));
    assert_eq!([pieces_at(&mut app, 30), pieces_at(&mut app, 32)], [1, 2]);
    app.edit(|app| app.press(Key::Delete));
    assert_eq!(pieces_at(&mut app, 32), 1);
}

#[test]
fn a_new_start_is_the_present_state_and_the_work_goes_on_as_it_was() {
    let mut app = Driver::new(SLAB);
    app.stroke(Key::K, [0.0, 0.04, -0.07], [0.003, 0.04, 0.09]);
    app.go_to(8);
    let path = app.home.path().join("later.toml");
    app.menu("File > Save This Frame as a New Start…");
    app.choose_file(&path);
    assert!(app.session().is_unsaved());

    let mut later = Driver::opening(&path);
    assert_eq!((later.world().frame(), later.body().piece_count()), (8, 2));
    later.go_to(15);
    app.go_to(15);
    assert_eq!(
        Driver::motion_of(later.world()),
        Driver::motion_of(app.world())
    );
}

#[test]
fn ten_thousand_frames_of_cutting_undoing_and_scrubbing_stay_under_the_cap() {
    const CAP: usize = 1 << 20;
    let mut app = Driver::new(&format!(
        "[world]\nsubsteps = 2\n{}",
        SLAB.replace("400", "100")
    ));
    app.select("Timeline");
    app.enter("Memory cap, MiB", "1");
    let mut most = 0;
    for round in 0..40 {
        let x = -0.05 + 0.0025 * round as f64;
        app.go_to(250 * round);
        app.stroke(Key::K, [x, 0.04, -0.07], [x, 0.04, 0.09]);
        if round % 8 != 0 {
            app.undo();
        }
        app.go_to((250 * round).saturating_sub(100));
        most = most.max(app.session().stage.playback.bytes());
    }
    app.go_to(10_000);
    assert_eq!(app.body().piece_count(), 6);
    assert!((CAP / 2..=CAP).contains(&most), "{most}");
}
