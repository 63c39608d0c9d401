//! The scene file.

use tetskin::glam::{DVec3, dvec3};
use tetskin::{Body, Interior, Scene, UvStorage};

use crate::common::*;

fn scene(text: &str) -> Scene {
    Scene::from_toml(text, "").unwrap()
}

fn first(scene: &Scene) -> &Body {
    first_body(&scene.world)
}

const FLOATING_BEAM: &str =
    "[world]\ngravity = [0, 0, 0]\nground = false\n[[body]]\nmesh = 'builtin:beam'\n";

#[test]
fn every_built_in_scene_opens_without_warnings_and_does_what_it_says() {
    for name in Scene::builtin_names() {
        let mut scene = Scene::open(name).unwrap();
        run_scene(&mut scene, 70);
        assert!(
            scene.warnings().is_empty(),
            "{name}: {:?}",
            scene.warnings()
        );
        match name {
            "peach" | "rabbit" => assert_sound_but_for_mass(first(&scene)),
            _ => assert_sound(first(&scene)),
        }
        let pieces = match name {
            "slices" => 4,
            "tearing" | "peach" => 2,
            "bowl" => 10,
            _ => 1,
        };
        assert_eq!(first(&scene).piece_count(), pieces, "{name}");
    }
}

#[test]
fn a_body_is_scaled_then_turned_about_x_y_and_z_then_moved() {
    // The corner at (0.2, 0.05, 0.05) is doubled, and goes by (x, -z, y) and (z, y, -x) to (0.1, -0.1, -0.4).
    for size in ["scale = 2", "size = 0.8"] {
        let scene = scene(&format!(
            "{FLOATING_BEAM}{size}\nrotation = [90, 90, 0]\nposition = [1, 2, 3]"
        ));
        assert!(
            first(&scene)
                .positions()
                .last()
                .unwrap()
                .abs_diff_eq(dvec3(1.1, 1.9, 2.6), 1e-12)
        );
    }
}

#[test]
fn spin_is_in_degrees_about_the_centre_of_mass() {
    let scene = scene(&format!(
        "{FLOATING_BEAM}position = [5, 0, 0]\nvelocity = [1, 0, 0]\nspin = [0, 0, 180]"
    ));
    let expected = DVec3::X + std::f64::consts::PI * dvec3(-0.05, 0.2, 0.0);
    assert!(
        first(&scene)
            .velocities()
            .last()
            .unwrap()
            .abs_diff_eq(expected, 1e-9)
    );
}

#[test]
fn a_pin_follows_its_path_holds_its_end_and_lets_go() {
    let pin =
        "[[body.pin]]\nname = 'end'\ntag = 4\npath = [[2, 0, 0, 0], [6, 0, 0.02, 0]]\nuntil = 9";
    let mut scene = scene(&format!("{FLOATING_BEAM}{pin}"));
    for expected in [0.0, 0.0, 0.005, 0.01, 0.015, 0.02, 0.02, 0.02, 0.02] {
        scene.step();
        assert!((first(&scene).positions()[0].y + 0.05 - expected).abs() < 1e-12);
    }
    assert!(scene.forces()["end"].length() > 0.1);
    scene.step();
    assert_eq!(first(&scene).pins().count(), 0);
    assert_eq!(scene.forces()["end"], DVec3::ZERO);
}

#[test]
fn a_cut_is_made_before_its_frames_step_and_spreads_over_its_frames() {
    let blade = "blade = [[0.01, 0.06, -1], [0.01, 0.06, 1], [0.01, -0.06, 1], [0.01, -0.06, -1]]";
    for (frames, expected) in [(1, [1, 1, 2, 2, 2]), (3, [1, 1, 1, 1, 2])] {
        let mut scene = scene(&format!(
            "{FLOATING_BEAM}[[cut]]\nframe = 2\nframes = {frames}\n{blade}"
        ));
        for pieces in expected {
            scene.step();
            assert_eq!(first(&scene).piece_count(), pieces, "over {frames} frames");
        }
    }
}

#[test]
fn looks_and_layers_are_read_with_colours_in_srgb() {
    let layers =
        "[[body.layer]]\ncolor = '#ff8000'\nthickness = 0.01\n[[body.layer]]\ncolor = [0.5, 0, 1]";
    let region = "[[body.region]]\ntag = 0\ncolor = [0, 1, 0]";
    let mut scene = scene(&format!(
        "{FLOATING_BEAM}uv_storage = 'per-particle'\ninterior = 'watermelon'\n{layers}\n{region}"
    ));
    let id = scene.world.bodies().next().unwrap().0;
    let look = scene.look_mut(id);
    assert_eq!(look.uv_storage, UvStorage::PerParticle);
    assert_eq!(look.interior.seeds, Interior::watermelon().seeds);
    assert_eq!(look.interior.layers[0].thickness, 0.01);
    assert_eq!(look.interior.region_colors[&0], [0.0, 1.0, 0.0]);
    assert_close(look.interior.layers[0].color[1].into(), 0.21586, 1e-3);
    assert_close(look.interior.layers[1].color[0].into(), 0.21404, 1e-3);
}

#[test]
fn mistakes_are_reported_at_their_lines() {
    for (rest, parts) in [
        (
            "yuong = 1",
            &["line 6", "unknown key `yuong`", "nearest is `young`"][..],
        ),
        ("damping = 0\nyoung = -5", &["line 7", "`young`", "-5"]),
        ("poisson = 0.5", &["line 6", "`poisson`", "below 0.5"]),
        ("density = nan", &["line 6", "`density`", "NaN"]),
        ("young = 'soft'", &["line 6", "`young`", "a number"]),
        ("position = [0, nan, 0]", &["line 6", "`position`", "NaN"]),
        ("position = [0, 0, 0, 0]", &["line 6", "3 numbers, found 4"]),
        ("scale = -1", &["line 6", "`scale`"]),
        ("scale = 1e30", &["line 6", "`scale`", "the limit"]),
        ("size = 1\nscale = 1", &["line 7", "not both"]),
        (
            "uv_storage = 'wedge'",
            &["line 6", "nearest is `per-wedge`"],
        ),
        ("interior = 'melon'", &["line 6", "nearest is `watermelon`"]),
        (
            "albedo = 'gone.png'",
            &["line 6", "gone.png", "cannot read"],
        ),
        ("[[body.pin]]\nname = 'a'", &["line 6", "needs a box"]),
        ("[[body.pin]]\ntag = 77", &["line 7", "77"]),
        (
            "[[body.pin]]\ntag = 1\npath = [[5, 0, 0, 0], [5, 1, 0, 0]]",
            &["line 8", "must rise"],
        ),
        (
            "[[body.region]]\ntag = 0\nyoung = 0",
            &["line 8", "`young`"],
        ),
        ("[[body.region]]\ntag = 2", &["line 7", "no tet has"]),
        ("[[body]]\nyoung = 1", &["line 6", "`mesh` is missing"]),
        (
            "[[body]]\nmesh = 'builtin:cub'",
            &["line 7", "nearest is `cube`"],
        ),
        ("[[cut]]\nblade = [[0, 0, 0]]", &["line 7", "four corners"]),
        ("[[cuts]]", &["line 6", "nearest is `cut`"]),
        ("young = ", &["line 6"]),
    ] {
        assert_mentions(
            Scene::from_toml(&format!("{FLOATING_BEAM}{rest}"), "").unwrap_err(),
            parts,
        );
    }
    assert_mentions(Scene::from_toml(" \n", "").unwrap_err(), &["empty"]);
    assert_mentions(
        Scene::from_toml("format = 2\nnew_key = 1", "").unwrap_err(),
        &["line 1", "format 2"],
    );
    assert_mentions(
        Scene::from_toml("[world]\n\nsubsteps = 0", "").unwrap_err(),
        &["line 3", "`substeps`"],
    );
}

#[test]
fn odd_input_gets_a_warning() {
    let warnings = |rest: &str| {
        scene(&format!("[[body]]\nmesh = 'builtin:cube'\n{rest}"))
            .warnings()
            .join("\n")
    };
    assert_mentions(
        warnings("scale = 100"),
        &["30.0 m", "millimetres", "`scale"],
    );
    assert_mentions(warnings("young = 1e11"), &["substeps", "softer"]);
    assert_mentions(
        warnings("[[body.pin]]\nmin = [5, 5, 5]\nmax = [6, 6, 6]"),
        &["line 3", "holds nothing"],
    );
}
