//! Seeded random edits of every kind, all undone and then all redone.

use std::collections::BTreeSet;

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, vec2};
use egui_kittest::kittest::NodeT;
use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::driver::{Driver, name_of, role_of};
use super::samples::{EVERYTHING, names_in};

const EDITS: usize = 70;
/// The scenes are compared at this frame, by which the first events have acted.
const FRAME: u64 = 4;

const ADDITIONS: [&str; 8] = [
    "Add > Region > Box",
    "Add > Region > Layer Under the Skin",
    "Add > Pin > Left",
    "Add > Collider > Capsule",
    "Add > Collider > Sphere",
    "Add > Force",
    "Add > Noise Field",
    "Add > Body > Ball",
];
const TOOLS: [Key; 7] = [Key::K, Key::S, Key::G, Key::J, Key::X, Key::B, Key::P];

fn pick<T: Clone>(random: &mut impl Rng, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())].clone()
}

/// Uses one control of a role in the inspector, if it has any.
fn use_a_control(app: &mut Driver, role: Role, random: &mut impl Rng) -> Option<()> {
    app.unfold_all();
    let left = app.viewport().right();
    let is_usable = |node: &egui_kittest::Node| role_of(node) == role && node.rect().left() > left;
    let controls: Vec<_> = app.nodes().filter(is_usable).collect();
    let control = *controls.get(random.random_range(0..controls.len().max(1)))?;
    let rect = control.rect();
    let value = control.accesskit_node().numeric_value().unwrap_or_default();
    let is_costly = ["Tets", "Texels", "Time step"]
        .iter()
        .any(|row| name_of(&control).starts_with(row));
    match role {
        Role::Slider if is_costly => {}
        Role::Slider => app.drag_by(rect.center(), vec2(random.random_range(-30.0..10.0), 0.0)),
        Role::SpinButton => {
            app.click_at(rect.center());
            app.retype(&format!("{:.0}", 0.8 * value + 1.0), Key::Enter);
        }
        Role::ComboBox => {
            app.click_at(rect.center());
            app.click_at(
                app.popup()
                    .lerp_inside(vec2(0.3, random.random_range(0.15..0.85))),
            );
            app.press(Key::Escape);
        }
        _ => app.click_at(rect.center()),
    }
    Some(())
}

fn edit_at_random(app: &mut Driver, turn: usize, random: &mut impl Rng) {
    let name = pick(random, &names_in(app));
    app.select(&name);
    let mut on_top = || {
        [
            random.random_range(-0.05..0.05),
            0.04,
            random.random_range(-0.03..0.03),
        ]
    };
    let ends = [on_top(), on_top()];
    match turn % 10 {
        0 => app.menu(ADDITIONS[turn / 10 % ADDITIONS.len()]),
        1 => app.stroke(TOOLS[turn / 10 % TOOLS.len()], ends[0], ends[1]),
        2 | 3 => _ = use_a_control(app, Role::SpinButton, random),
        4 => _ = use_a_control(app, Role::Slider, random),
        5 => _ = use_a_control(app, Role::CheckBox, random),
        6 => _ = use_a_control(app, Role::ComboBox, random),
        7 if app.shows("Name") => {
            app.press(Key::F2);
            app.retype(&format!("thing \"{turn}\""), Key::Enter);
        }
        7 => app.enter("to", &format!("{}", 100 + turn)),
        8 => app.press_with_ctrl(pick(random, &[Key::D, Key::H])),
        _ if name == "slab" => {}
        _ => app.press(pick(random, &[Key::Delete, Key::I])),
    }
}

fn description_at_frame(app: &mut Driver) -> String {
    app.go_to(FRAME);
    app.description()
}

#[test]
fn random_edits_are_undone_and_redone_one_by_one() {
    let seed = std::env::var("TETSKIN_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut app = Driver::new(EVERYTHING);
    let mut states = vec![description_at_frame(&mut app)];
    let mut verbs = BTreeSet::new();
    for turn in 0..EDITS {
        let version = app.session().version();
        edit_at_random(&mut app, turn, &mut random);
        if app.session().version() != version {
            let name = app.session().undo_name().unwrap();
            println!("{turn}: {name}");
            verbs.extend(name.split(' ').next().map(str::to_owned));
            states.push(description_at_frame(&mut app));
        }
    }
    assert!(
        states.len() > EDITS / 2 && verbs.len() >= 6,
        "{} {verbs:?}",
        states.len()
    );

    for state in states.iter().rev().skip(1) {
        app.undo();
        assert_eq!(description_at_frame(&mut app), *state);
    }
    assert!(app.session().undo_name().is_none() && !app.session().is_unsaved());
    for state in &states[1..] {
        app.redo();
        assert_eq!(description_at_frame(&mut app), *state);
    }
    assert!(app.session().redo_name().is_none());
}
