//! Adding, placing, naming, copying, hiding and deleting each kind of thing.

use eframe::egui::{Key, vec2};
use glam::{DVec3, DVec4, dvec3};

use super::driver::Driver;
use super::samples::{CUBE, EVERYTHING, SLAB, app_with_cube, names_in};
use crate::app::tools::Tool;
use crate::mesh::geometry::mean;
use crate::ring::RingMode;
use crate::sim::{Collider, Shape};

fn collider(app: &Driver) -> &Collider {
    let (_, collider) = app.world().colliders().next().unwrap();
    collider
}

#[test]
fn a_collider_is_added_placed_resized_spun_and_deleted() {
    let mut app = app_with_cube();
    app.edit(|app| app.menu("Add > Collider > Sphere"));
    assert_eq!(app.app().tools.tool, Tool::Move);
    app.unfold_all();
    app.edit(|app| app.enter("Position, mm", "2000"));
    app.edit(|app| app.enter("Radius, mm", "250"));
    assert!(matches!(collider(&app).shape(), Shape::Sphere(0.25)));
    app.edit(|app| app.enter_in_row("Spin, °/s", 1, "90"));
    app.edit(|app| app.enter("Pivot, mm", "1000"));
    app.go_to(60);
    assert!(
        collider(&app)
            .position()
            .with_y(0.0)
            .distance(dvec3(1.0, 0.0, -1.0))
            < 1e-6
    );
    app.edit(|app| app.menu("Edit > Delete"));
    assert_eq!(app.world().colliders().count(), 0);
}

#[test]
fn a_body_is_renamed_copied_with_its_pin_hidden_and_deleted() {
    let mut app = Driver::new(SLAB);
    app.press(Key::M);
    app.click_at(app.on_screen([0.0, 0.04, 0.0]));
    app.edit(|app| {
        app.press(Key::F2);
        app.retype("liver", Key::Enter);
    });
    app.edit(|app| app.menu("Edit > Duplicate"));
    assert_eq!(names_in(&app)[4..], ["liver", "base", "liver 1", "base 1"]);
    assert!(app.body().bounds().min.x > 0.06);
    assert_eq!(app.body().pins().count(), 1);

    app.edit(|app| app.click("Show liver 1"));
    let copy = app.session().selected_item().unwrap();
    assert!(!app.session().scene().is_visible(copy));
    app.edit(|app| app.press(Key::Delete));
    assert_eq!(names_in(&app)[4..], ["liver", "base"]);
}

#[test]
fn handles_move_turn_and_scale_the_selection() {
    let mut app = app_with_cube();
    app.menu("Add > Collider > Box");
    app.press(Key::F);
    let handle = |app: &Driver, name| app.only_named(name).rect().center();
    let start = collider(&app).bounds();
    let above = start.center() + DVec3::Y * 0.02;
    let rise = app.on_screen(above) - app.on_screen(start.center());
    app.edit(|app| app.drag_by(handle(app, "Move handle 2"), rise));
    assert!(collider(&app).position().distance(above) < 3e-3);
    app.edit(|app| app.drag_by(handle(app, "Scale handle"), vec2(100.0, 0.0)));
    let growth = collider(&app).bounds().size().x / start.size().x;
    assert!((growth - 0.5_f64.exp()).abs() < 0.01, "{growth}");
    app.edit(|app| app.drag_by(handle(app, "Turn handle 2"), vec2(60.0, 0.0)));
    let turn = collider(&app).rotation().to_scaled_axis();
    assert!(
        turn.y.abs() > 0.1 && turn.with_y(0.0).length() < 1e-4,
        "{turn}"
    );
}

#[test]
fn a_click_puts_a_ring_around_a_limb() {
    let mut app = Driver::new("[world]");
    app.menu("Add > Body > Rod");
    app.enter("Tets", "800");
    app.press(Key::Num1);
    app.press(Key::T);
    app.edit(|app| app.click_at(app.on_screen([0.0, 0.06, 0.025])));
    let (_, ring) = app.body().rings().next().unwrap();
    assert!(
        ring.position.distance(dvec3(0.0, 0.06, 0.0)) < 5e-3,
        "{ring:?}"
    );
    assert!(
        ring.axis.y.abs() > 0.99 && (0.015..0.026).contains(&ring.radius),
        "{ring:?}"
    );
}

#[test]
fn deleting_a_body_takes_what_depends_on_it() {
    let mut app = Driver::new(EVERYTHING);
    app.select("slab");
    app.edit(|app| app.press(Key::Delete));
    assert_eq!(names_in(&app)[4..], ["ball", "wind", "dish", "slice"]);
}

#[test]
fn a_thread_keeps_its_collider_when_an_earlier_one_is_made_to_appear_later() {
    let colliders = "[[collider]]\nshape = 'sphere'\nposition = [5, 0, 0]\n".repeat(3);
    let tie = "[[tie]]\nfrom = { body = 0, at = [0, 0, 0] }\nto = { collider = 1, at = [5, 0, 0] }";
    let mut app = Driver::new(&format!("{CUBE}{colliders}{tie}"));
    app.select("collider 1");
    app.toggle_section("Timing");
    app.edit(|app| app.tick("From frame"));
    app.select("collider 3");
    app.press(Key::Delete);
    app.go_to(2);
    assert_eq!(app.world().ties().count(), 1);
    app.select("collider 2");
    app.press(Key::Delete);
    assert_eq!(app.world().ties().count(), 0);
}

#[test]
fn a_pinned_face_follows_its_keys() {
    let mut app = app_with_cube();
    let before = app.body().positions().to_vec();
    app.edit(|app| app.menu("Add > Pin > Top"));
    app.go_to(20);
    app.edit(|app| app.press(Key::I));
    app.edit(|app| app.enter_in_row("Key 1 at", 1, "300"));
    for (frame, shift) in [(10, 0.15), (25, 0.3)] {
        app.go_to(frame);
        for (start, now) in before.iter().zip(app.body().positions()) {
            assert!(
                start.y < 0.099 || now.abs_diff_eq(start + DVec3::X * shift, 1e-9),
                "{now}"
            );
        }
    }
}

#[test]
fn a_brush_pins_what_it_passes_and_a_click_lets_that_go() {
    let mut app = Driver::new(SLAB);
    app.edit(|app| app.stroke(Key::P, [-0.04, 0.04, 0.0], [0.04, 0.04, 0.0]));
    app.go_to(2);
    let pin = app.body().pins().last().unwrap();
    let held: Vec<_> = (app.body().pinned_particles(pin).iter())
        .map(|&p| app.body().positions()[p])
        .collect();
    assert!(held.len() >= 4);
    assert!(
        held.iter().all(|at| at.z.abs() < 0.02 && at.y > 0.01),
        "{held:?}"
    );
    app.edit(|app| app.click_at(app.on_screen([0.0, 0.04, 0.0])));
    app.go_to(4);
    assert_eq!(app.body().pins().count(), 1);
}

#[test]
fn a_force_a_field_a_ring_and_a_tie_are_edited() {
    let mut app = Driver::new(&format!("{CUBE}[[ring]]\nradius = 0.09\ndetail = 0"));
    app.edit(|app| app.menu("Add > Force"));
    app.edit(|app| app.enter_in_row("Force, N", 1, "200"));
    app.go_to(3);
    assert!(app.body().center_of_mass().y > 0.0, "200 N lifts 8 kg");

    app.edit(|app| app.menu("Add > Noise Field"));
    app.edit(|app| app.enter("Seed", "7"));
    assert_eq!(app.world().fields().next().unwrap().1.noise().seed, 7);

    app.select("ring 1");
    app.edit(|app| app.enter("Radius, mm", "80"));
    app.edit(|app| app.choose("Mode", "physical"));
    let (_, ring) = app.body().rings().next().unwrap();
    assert_eq!((ring.radius, ring.mode), (0.08, RingMode::Physical));

    let mut app = Driver::new(EVERYTHING);
    app.select("thread");
    app.edit(|app| app.tick("Breaks at, N"));
    app.edit(|app| app.enter("Breaks at, N", "500"));
    app.go_to(1);
    let tie = app.world().ties().next().unwrap();
    assert_eq!(app.world().tie(tie).unwrap().break_force, Some(500.0));
}

/// The volume of the region, and its centre at rest.
fn region_of(app: &Driver) -> (f64, DVec3) {
    let mesh = app.body().mesh();
    let tag = *app.body().regions().keys().next().unwrap();
    let tets = mesh.tets().filter(|&tet| mesh.tet_tag(tet) == tag);
    let moments = tets.map(|tet| mean(mesh.tet_points(tet)).extend(1.0) * mesh.tet_volume(tet));
    let sum: DVec4 = moments.sum();
    (sum.w, sum.project())
}

#[test]
fn a_region_is_placed_resized_and_carried_with_its_body() {
    let mut app = app_with_cube();
    app.edit(|app| app.menu("Add > Region > Sphere"));
    app.edit(|app| app.enter("Position, mm", "20"));
    app.edit(|app| app.enter("Radius, mm", "60"));
    app.select("cube");
    app.toggle_section("Place");
    app.edit(|app| app.enter("Position, mm", "1000"));
    let (volume, center) = region_of(&app);
    assert!((volume / 9.048e-4 - 1.0).abs() < 0.03, "{volume}");
    assert!(center.distance(dvec3(1.02, 0.0, 0.0)) < 1e-3, "{center}");
    app.edit(|app| app.enter("Scale", "2"));
    let (doubled, _) = region_of(&app);
    assert!((doubled / volume - 8.0).abs() < 0.1, "{doubled}");
}
