//! The jobs of the app's tutorial, by clicks alone. Meshing and baking are in `baking`.

use eframe::egui::Key;

use super::driver::Driver;
use super::samples::SLAB;
use crate::io;
use crate::mesh::ParticleId;
use crate::scene::builtin_model;

#[test]
fn a_character_plays_a_clip_loses_its_ears_and_is_exported_as_an_animation() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("rabbit.glb");
    io::save_rigged(&builtin_model("rabbit").unwrap(), &file).unwrap();
    let mut app = Driver::opening(&file);
    app.enter("Tets", "600");
    app.edit(|app| app.choose("Clip", "Hop"));
    app.enter("Frame", "6");
    let bounds = app.body().bounds();
    let ears = bounds
        .center()
        .with_y(bounds.max.y - 0.15 * bounds.size().y);
    let across = app.session().camera.axes().x_axis * 0.35 * bounds.size().max_element();
    app.edit(|app| app.stroke(Key::K, (ears - across).into(), (ears + across).into()));
    app.go_to(5);
    assert_eq!(app.body().piece_count(), 1);
    app.go_to(12);
    assert!(app.body().piece_count() > 1);

    let shot = folder.path().join("shot.glb");
    app.menu("File > Record a Shot…");
    app.enter_in_row("Frames", 1, "12");
    app.click("Record…");
    app.choose_file(&shot);
    app.wait_for("the shot", |app| app.shows("Wrote "));
    let model = io::load_surface(&shot).unwrap();
    let duration = model.rig().unwrap().duration("simulation").unwrap();
    assert!((duration - 0.2).abs() < 1e-6, "{duration}");
    assert_eq!(app.world().frame(), 12);
}

/// The last row of an exported plot, as its depth and its force.
fn export_last_sample(app: &mut Driver, name: &str) -> [f64; 2] {
    let path = app.home.path().join(name);
    app.go_to(30);
    app.click("Export CSV…");
    app.choose_file(&path);
    let mut table = csv::Reader::from_path(path).unwrap();
    let headers = table.headers().unwrap().clone();
    let row: csv::StringRecord = table.records().nth(29).unwrap().unwrap();
    ["depth_m", "sphere 1_force_N"].map(|column| {
        let place = headers.iter().position(|own| own == column);
        let place: usize = place.unwrap_or_else(|| panic!("{headers:?}"));
        row[place].parse::<f64>().unwrap()
    })
}

#[test]
fn a_probe_that_follows_keys_feels_a_lump_in_a_new_block_of_liver() {
    let mut app = Driver::new(SLAB);
    app.menu("File > New");
    app.menu("Add > Body > Box");
    app.enter("Tets", "1500");
    app.choose("Preset", "liver");
    app.click("Use the look of liver");
    app.menu("Add > Pin > Bottom");
    app.menu("Add > Collider > Sphere");
    app.enter("Frame", "30");
    app.click("Add a key at frame 30");
    app.enter_in_row("Key 1 at", 2, "-10");
    app.click("Plot it");
    app.click("Depth");
    let [depth, plain] = export_last_sample(&mut app, "plain.csv");
    // The probe starts 2.4 mm over the block, which sags by a little more.
    assert!((0.006..0.008).contains(&depth), "{depth}");

    app.menu("Add > Region > Sphere");
    app.enter_in_row("Position, mm", 1, "35");
    app.select("sphere 1");
    let [_, over_lump] = export_last_sample(&mut app, "lump.csv");
    assert!(
        over_lump > 1.3 * plain && plain > 0.1,
        "{plain} {over_lump}"
    );
}

/// How far the flesh has been moved from its rest shape, at most.
fn greatest_shift(app: &Driver) -> f64 {
    let body = app.body();
    let shift = |particle: ParticleId| {
        body.positions()[particle].distance(body.mesh().positions()[particle])
    };
    body.mesh().particles().map(shift).fold(0.0, f64::max)
}

#[test]
fn an_operation_is_played_again_in_stiffer_flesh() {
    let mut app = Driver::new(SLAB);
    let whole = app.body().mesh().particle_count();
    app.edit(|app| app.stroke(Key::S, [-0.04, 0.04, 0.0], [0.04, 0.04, 0.0]));
    app.press(Key::J);
    app.click("Keep hold");
    app.edit(|app| app.stroke(Key::J, [0.0, 0.04, 0.008], [0.0, 0.04, 0.02]));
    app.edit(|app| app.stroke(Key::X, [0.025, 0.04, -0.008], [0.025, 0.04, 0.01]));
    app.go_to(60);
    assert!(app.body().mesh().particle_count() > whole);
    assert!(greatest_shift(&app) > 0.008);
    let pull = |app: &Driver| {
        let retractor = app.body().pins().last().unwrap();
        app.body().pin_force(retractor).length()
    };
    let soft = pull(&app);

    app.select("slab");
    app.edit(|app| app.enter("Stiffness, kPa", "60"));
    assert_eq!(app.world().frame(), 60);
    assert_eq!(app.world().ties().count(), 1);
    let ratio = pull(&app) / soft;
    assert!((2.0..3.5).contains(&ratio), "{ratio}");
}
