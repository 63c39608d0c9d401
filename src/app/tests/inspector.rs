//! The inspector's rows, and the toolbar's.

use std::collections::BTreeSet;

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, vec2};

use super::driver::Driver;
use super::samples::{EVERYTHING, app_with_cube, names_in};
use crate::app::inspector::schema;
use crate::cut::CutMode;
use crate::scene::setup::{Kind, Setup};
use crate::sim::{CollisionGroups, Material};
use crate::skin::Interior;

/// The keys of a kind's table, with those of the tables that it holds as `table.key`.
fn keys_in_files(kind: Kind) -> BTreeSet<String> {
    let name = kind.name();
    let opening = match kind {
        _ if Kind::SETTINGS.contains(&kind) => format!("[{name}]"),
        _ if Kind::OF_BODIES.contains(&kind) => format!("[[body]]\n[[body.{name}]]"),
        _ => format!("[[{name}]]"),
    };
    let mut keys = BTreeSet::new();
    for key in Setup::keys_taken_after(&opening) {
        match (kind, key.as_str()) {
            (Kind::Body, "layer" | "region" | "pin" | "force") => {}
            (Kind::Ring, "refine") | (Kind::Tie, "from" | "to") => {
                let inner = Setup::keys_taken_after(&format!("{opening}\n[{name}.{key}]"));
                keys.extend(inner.iter().map(|inner| format!("{key}.{inner}")));
            }
            _ => _ = keys.insert(key),
        }
    }
    keys
}

#[test]
fn every_key_of_a_scene_file_has_a_row_with_a_tip() {
    for kind in [&Kind::SETTINGS[..], &Kind::OF_BODIES, &Kind::OBJECTS].concat() {
        let rows: BTreeSet<_> = schema::keys_of(kind).map(|key| key.name.clone()).collect();
        assert_eq!(rows, keys_in_files(kind), "{kind:?}");
        for key in schema::keys_of(kind) {
            assert!(!key.tip.is_empty(), "{kind:?} {}", key.name);
        }
    }
}

#[test]
fn showing_every_table_changes_nothing() {
    let mut app = Driver::new(EVERYTHING);
    let before = app.description();
    for name in names_in(&app) {
        app.select(&name);
        app.unfold_all();
    }
    assert_eq!(app.description(), before);
    assert!(app.session().undo_name().is_none());
}

#[test]
fn values_are_typed_in_the_units_that_their_rows_name() {
    let mut app = app_with_cube();
    app.edit(|app| app.enter("Time step, ms", "2.5"));
    app.edit(|app| app.enter_in_row("Gravity, m/s²", 1, "-1.5"));
    assert_eq!(app.world().settings().time_step, 0.0025);
    assert_eq!(app.world().settings().gravity.y, -1.5);

    app.select("cube");
    app.unfold_all();
    app.edit(|app| app.enter("Stiffness, kPa", "125"));
    app.edit(|app| app.enter_in_row("Sides, mm", 2, "100"));
    app.edit(|app| app.tick("Tears at, %"));
    app.edit(|app| app.enter("Tears at, %", "30"));
    app.edit(|app| app.enter("Groups", "1A"));
    app.edit(|app| app.enter("Touches", "F0"));
    assert_eq!(app.body().material().young, 125e3);
    assert_eq!(app.body().material().tear_strain, Some(0.3));
    assert!((app.body().mass() - 4.0).abs() < 1e-9);
    assert_eq!(
        app.body().collision_groups(),
        CollisionGroups::new(0x1a, 0xf0)
    );
    app.edit(|app| app.click("Reset Stiffness"));
    assert_eq!(app.body().material().young, Material::default().young);
}

#[test]
fn a_value_that_cannot_be_is_refused_with_its_reason_and_leaves_no_step() {
    let mut app = app_with_cube();
    app.select("cube");
    app.enter("Poisson", "0.7");
    app.wait_for("the reason", |app| {
        app.shows("Set poisson of cube was not done")
    });
    assert_eq!(app.body().material(), Material::default());
    assert!(app.session().undo_name().is_none());
}

#[test]
fn a_preset_brings_its_layers_which_are_then_edited_one_by_one() {
    let mut app = app_with_cube();
    app.select("cube");
    app.toggle_section("Inside");
    app.edit(|app| app.choose("Inside preset", "watermelon"));
    let layers = Interior::watermelon().layers;
    assert_eq!(app.look().interior.layers, layers);
    app.edit(|app| app.click("Edit the layers"));
    app.select("layer 1");
    app.edit(|app| {
        app.click_after("Colour", Role::ColorWell);
        app.click_at(app.popup().lerp_inside(vec2(0.5, 0.5)));
        app.press(Key::Escape);
    });
    assert_ne!(app.look().interior.layers[0].color, layers[0].color);
    app.edit(|app| app.press(Key::Delete));
    assert_eq!(app.look().interior.layers[0].thickness, layers[1].thickness);
}

#[test]
fn each_tool_shows_its_own_settings_and_none_is_an_edit() {
    let mut app = app_with_cube();
    app.click("Split");
    app.enter("Push", "1.5");
    app.click("Probe");
    assert!(!app.shows("Push"));
    app.enter("Radius", "8");
    app.enter("Depth", "5");
    let settings = &app.app().tools.settings;
    assert_eq!((settings.mode, settings.push), (CutMode::Split, 1.5));
    assert_eq!(
        [settings.probe_radius_mm, settings.probe_depth_mm],
        [8.0, 5.0]
    );
    assert!(app.session().undo_name().is_none());
}
