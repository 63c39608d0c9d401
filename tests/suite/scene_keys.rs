//! The scene file's keys for props, sources, the time step, groups, forces and cuts of some bodies.

use std::fs;
use std::path::Path;

use tetskin::glam::DVec3;
use tetskin::{CollisionGroups, CutId, Scene, ScheduledCut, io};

use crate::cli::{folder_with, json_of};
use crate::common::*;
use crate::model_formats::{assert_is_the_box, copy_of_fixtures};

const CUBE: &str = "[[body]]\nmesh = 'builtin:cube'\n";
pub const WEIGHTLESS: &str = "[world]\nground = false\ngravity = [0, 0, 0]\n";

pub fn scene_of(parts: &[&str]) -> Scene {
    Scene::from_toml(&parts.concat(), "").unwrap()
}

#[track_caller]
pub fn assert_refused(parts: &[&str], mentions: &[&str]) {
    assert_mentions(Scene::from_toml(&parts.concat(), "").unwrap_err(), mentions);
}

/// Saves a scene as `s.toml`, opens that and saves it over itself, and opens it again.
fn reopened(scene: &mut Scene, folder: &Path) -> Scene {
    let path = folder.join("s.toml");
    scene.save(&path).unwrap();
    Scene::open(&path).unwrap().save(&path).unwrap();
    Scene::open(&path).unwrap()
}

fn saved_tables(folder: &Path) -> toml::Table {
    fs::read_to_string(folder.join("s.toml"))
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn a_scene_that_needs_no_optional_key_is_saved_with_none() {
    let folder = folder_with(&[]);
    reopened(&mut Scene::open("bowl").unwrap(), folder.path());
    let text = fs::read_to_string(folder.path().join("s.toml")).unwrap();
    for key in [
        "[[prop]]",
        "source",
        "time_step",
        "groups",
        "collides_with",
        "body.force",
        "bodies",
    ] {
        assert!(!text.contains(key), "{key}");
    }
}

#[test]
fn props_are_placed_saved_and_drawn_the_same() {
    let originals = copy_of_fixtures();
    let text =
        "[[prop]]\nmesh = 'textured.obj'\nscale = 0.1\nrotation = [0, 0, 90]\nposition = [1, 0, 0]";
    let mut scene = Scene::from_toml(text, originals.path()).unwrap();
    assert!(
        scene
            .bounds()
            .min
            .abs_diff_eq(DVec3::new(0.8, 0.0, 0.0), 1e-6)
    );
    assert!(
        scene
            .bounds()
            .max
            .abs_diff_eq(DVec3::new(1.0, 0.1, 0.3), 1e-6)
    );
    scene.show(&io::load_surface(originals.path().join("textured.glb")).unwrap());
    drop(originals);

    let folder = folder_with(&[]);
    let again = reopened(&mut scene, folder.path());
    assert_eq!(
        saved_tables(folder.path())["prop"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert!(again.bounds().max.abs_diff_eq(scene.bounds().max, 1e-6));
    let second = io::load_surface(folder.path().join("s_prop1.glb")).unwrap();
    assert_is_the_box(&second, "textured");

    #[cfg(feature = "render")]
    {
        let mut again = again;
        let mut renderer = tetskin::render::Renderer::new().unwrap();
        let before = renderer.render(&mut scene, 160, 100).unwrap();
        let after = renderer.render(&mut again, 160, 100).unwrap();
        let bytes = before.rgba().iter().zip(after.rgba());
        assert!(bytes.filter(|(a, b)| a.abs_diff(**b) > 2).count() < 50);
    }
}

#[test]
fn a_bad_prop_is_explained() {
    assert_refused(&["[[prop]]\nscale = 2"], &["`mesh` is missing"]);
    assert_refused(&["[[prop]]\nmesh = 'gone.obj'"], &["line 2", "gone.obj"]);
    assert_refused(
        &["[[prop]]\nmesh = 'builtin:bowl'\nscale = 0"],
        &["line 3", "`scale`"],
    );
}

#[test]
fn sources_outlast_their_files_and_are_saved_once() {
    let originals = copy_of_fixtures();
    let mesh = potato(2);
    io::save_tets(&mesh, originals.path().join("potato.msh")).unwrap();
    let body = |name| {
        format!("[[body]]\nmesh = '{name}'\ntets = 200\nscale = 0.125\nposition = [1, 2, 3]\n")
    };
    let text = ["plain.stl", "textured.obj", "potato.msh", "plain.stl"]
        .map(body)
        .concat();
    let mut scene = Scene::from_toml(&text, originals.path()).unwrap();
    drop(originals);

    let folder = folder_with(&[]);
    reopened(&mut scene, folder.path());
    let tables = saved_tables(folder.path());
    let source = |body: usize| {
        folder
            .path()
            .join(tables["body"][body]["source"].as_str().unwrap())
    };
    assert!(fs::read(source(0)).unwrap() == fs::read(fixture("models/plain.stl")).unwrap());
    assert!(fs::read(source(1)).unwrap() == fs::read(fixture("models/textured.obj")).unwrap());
    assert_is_the_box(&io::load_surface(source(1)).unwrap(), "textured");
    let copy = io::load_tets(source(2)).unwrap();
    assert_eq!(copy.positions(), mesh.positions());
    assert_eq!(tet_indices(&copy), tet_indices(&mesh));
    assert_eq!(source(3), source(0));

    let placement: [[f64; 3]; 4] = tables["body"][1]["source_placement"]
        .clone()
        .try_into()
        .unwrap();
    assert_eq!(placement[0], [0.125, 0.0, 0.0]);
    assert_eq!(placement[3], [1.0, 2.0, 3.0]);
}

#[test]
fn a_source_with_a_texture_outside_its_folder_is_saved_as_one_file() {
    let originals = copy_of_fixtures();
    let at = |name: &str| originals.path().join(name);
    fs::create_dir(at("textures")).unwrap();
    fs::rename(at("quarters.png"), at("textures/quarters.png")).unwrap();
    fs::create_dir(at("model")).unwrap();
    for name in ["textured.obj", "textured.mtl"] {
        fs::rename(at(name), at("model").join(name)).unwrap();
    }
    let text = "[[body]]\nmesh = 'model/textured.obj'\ntets = 200";
    let mut scene = Scene::from_toml(text, originals.path()).unwrap();
    drop(originals);

    let folder = folder_with(&[]);
    reopened(&mut scene, folder.path());
    let source = io::load_surface(folder.path().join("s_body0_source.glb")).unwrap();
    assert_eq!(source.textures().len(), 1);
    assert_is_the_box(&source, "textured");
}

#[test]
fn a_failed_save_leaves_no_folder_for_a_source() {
    let text = "[[body]]\nmesh = 'textured.obj'\ntets = 200";
    let mut scene = Scene::from_toml(text, fixture("models")).unwrap();
    let folder = folder_with(&[]);
    fs::create_dir(folder.path().join("s_body0_color.png")).unwrap();
    assert!(scene.save(folder.path().join("s.toml")).is_err());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn sources_follow_their_bodies_when_a_save_renumbers_them() {
    let folder = folder_with(&[]);
    io::save_tets(&beam(1), folder.path().join("a.msh")).unwrap();
    io::save_tets(&beam(2), folder.path().join("b.msh")).unwrap();
    let text = "[[body]]\nmesh = 'a.msh'\n[[body]]\nmesh = 'b.msh'";
    let mut scene = reopened(
        &mut Scene::from_toml(text, folder.path()).unwrap(),
        folder.path(),
    );

    let (first, _) = scene.world.bodies().next().unwrap();
    scene.world.remove(first);
    reopened(&mut scene, folder.path());
    let source = io::load_tets(folder.path().join("s_body0_source.vtu")).unwrap();
    assert_eq!(source.tet_count(), beam(2).tet_count());
}

#[test]
fn a_bad_source_is_explained() {
    assert_refused(
        &[CUBE, "source = 'a.obj'"],
        &["line 3", "only a saved body"],
    );
    assert_refused(
        &[CUBE, "source_placement = []"],
        &["line 3", "needs a `source`"],
    );
    for (keys, mentions) in [
        ("source = 'gone.obj'", ["line 3", "gone.obj"]),
        (
            "source = 'cube.msh'\nsource_placement = [[1, 0, 0]]",
            ["line 4", "four vectors"],
        ),
        (
            "source = 'cube.msh'\nsource_placement = [[1, 0, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]]",
            ["line 4", "flatten"],
        ),
    ] {
        let text = format!("[[body]]\nmesh = 'scene_body0.tetbody'\n{keys}");
        assert_mentions(
            Scene::from_toml(&text, fixture("version1")).unwrap_err(),
            &mentions,
        );
    }
}

/// A cube that a pin carries along X, and a ball far from it that moves along Z, both at 1 m/s.
const MOVERS: &str = "
[[body]]
mesh = 'builtin:cube'
pin = [{ min = [-1, -1, -1], max = [1, 1, 1], velocity = [1, 0, 0] }]
[[collider]]
shape = 'sphere'
position = [0, 5, 0]
velocity = [0, 0, 1]
";

#[track_caller]
fn assert_movers_have_gone(scene: &Scene, metres: f64) {
    assert_close(first_body(&scene.world).center_of_mass().x, metres, 1e-3);
    let (_, ball) = scene.world.colliders().next().unwrap();
    assert_close(ball.position().z, metres, 1e-9);
}

#[test]
fn steady_motions_keep_their_speed_when_the_time_step_is_changed_or_saved() {
    let mut scene = scene_of(&[WEIGHTLESS, "time_step = 0.01", MOVERS]);
    run_scene(&mut scene, 10);
    assert_movers_have_gone(&scene, 0.1);

    scene
        .world
        .configure(|settings| settings.time_step = 0.002)
        .unwrap();
    scene.step();
    assert_movers_have_gone(&scene, 0.102);

    let mut again = reopened(&mut scene, folder_with(&[]).path());
    assert_eq!(again.advance(0.004), 2);
    assert_movers_have_gone(&again, 0.106);
}

#[test]
fn a_run_counts_time_in_the_scenes_steps() {
    let folder = folder_with(&[(
        "s.toml",
        &[WEIGHTLESS, "time_step = 0.03125\n", CUBE].concat(),
    )]);
    json_of(
        &folder,
        "run s.toml --frames 2 --trace t.csv --export a.pvd --report -",
    );
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("t.csv"), "frame,time\n0,0.03125\n1,0.0625\n");
    assert_mentions(read("a.pvd"), &["\"0.03125\"", "\"0.0625\""]);
}

#[cfg(feature = "render")]
#[test]
fn a_gif_plays_in_real_time_at_any_time_step() {
    for (time_step, frames, delay) in [(0.004, 10, 2), (0.05, 2, 5)] {
        let text = format!("{WEIGHTLESS}time_step = {time_step}\n{CUBE}");
        let folder = folder_with(&[("s.toml", &text)]);
        json_of(
            &folder,
            &format!("run s.toml --frames {frames} --size 32x32 --render a.gif --report -"),
        );
        let file = fs::File::open(folder.path().join("a.gif")).unwrap();
        let pictures = gif::Decoder::new(file).unwrap().into_iter();
        let delays: Vec<_> = pictures.map(|picture| picture.unwrap().delay).collect();
        assert_eq!(delays, [delay; 3]);
    }
}

#[test]
fn the_warning_of_stiffness_does_not_depend_on_the_time_step() {
    for time_step in ["time_step = 0.0001\n", "time_step = 0.1\n"] {
        assert_eq!(scene_of(&[WEIGHTLESS, time_step, CUBE]).warnings(), [""; 0]);
        let stiff = scene_of(&[WEIGHTLESS, time_step, CUBE, "young = 1e10"]);
        assert_mentions(&stiff.warnings()[0], &["substeps"]);
    }
}

#[test]
fn a_time_step_out_of_range_is_refused() {
    for time_step in ["0", "9e-6", "0.11", "nan"] {
        assert_refused(
            &["[world]\ntime_step = ", time_step],
            &["line 2", "`time_step`"],
        );
    }
}

#[test]
fn frames_end_where_floats_cannot_tell_them_apart() {
    let last = 1_u64 << 53;
    let starting_at = |frame: u64| format!("[world]\nframe = {frame}\n{CUBE}");
    assert_refused(
        &[&starting_at(last + 1)],
        &["line 2", "`frame` must be at most"],
    );

    let folder = folder_with(&[("s.toml", &starting_at(last))]);
    json_of(
        &folder,
        "run s.toml --frames 2 --trace t.csv --export a.pvd --report -",
    );

    let mut scene = scene_of(&[&starting_at(last)]);
    scene.step();
    let refusal = scene.save(folder.path().join("late.toml")).unwrap_err();
    assert_mentions(refusal, &["`frame` must be at most"]);
}

#[test]
fn clones_of_a_scene_never_give_the_same_cut_id() {
    let mut scene = Scene::default();
    let mut clone = scene.clone();
    let cut = ScheduledCut::new(guillotine(0.0), 0);
    let id = scene.schedule_cut(cut.clone()).unwrap();
    assert_ne!(clone.schedule_cut(cut).unwrap(), id);
    assert_eq!(CutId::from_bits(id.to_bits()), id);
}

#[test]
fn groups_decide_what_touches_and_are_saved() {
    let ball = "[[collider]]\nshape = 'sphere'\nradius = 0.1\nposition = [-0.3, 0, 0]\nvelocity = [0.6, 0, 0]\n";
    for (collides_with, is_pushed) in [(6, true), (5, false)] {
        let keys = format!("groups = 8\ncollides_with = {collides_with}\n");
        let mut scene = scene_of(&[WEIGHTLESS, CUBE, "groups = 2\n", ball, &keys]);
        let mut again = reopened(&mut scene, folder_with(&[]).path());
        assert_eq!(
            first_body(&again.world).collision_groups(),
            CollisionGroups::new(2, u32::MAX)
        );
        let (_, collider) = again.world.colliders().next().unwrap();
        assert_eq!(
            collider.collision_groups(),
            CollisionGroups::new(8, collides_with)
        );

        run_scene(&mut again, 15);
        assert_eq!(
            first_body(&again.world).center_of_mass().x > 0.01,
            is_pushed
        );
    }
    assert_refused(&[CUBE, "groups = -1"], &["line 3", "`groups`", "0 or more"]);
}

#[test]
fn a_force_pushes_the_same_flesh_after_a_cut_and_a_save() {
    let force = "[[body.force]]\nforce = [0, 5, 0]\nat = [0, 0.15, 0]\nradius = 0.1";
    let mut scene = scene_of(&[WEIGHTLESS, CUBE, force]);
    run_scene(&mut scene, 6);
    assert_close(momentum(first_body(&scene.world)).y, 0.5, 0.02);
    scene
        .schedule_cut(ScheduledCut::new(guillotine(0.01), 6))
        .unwrap();
    scene.step();

    let again = reopened(&mut scene, folder_with(&[]).path());
    let middle_of_force = |scene: &Scene| {
        let body = first_body(&scene.world);
        let (id, newtons) = body.forces().next().unwrap();
        assert_eq!(newtons, DVec3::Y * 5.0);
        let total: f64 = body.force_weights(id).map(|(_, weight)| weight).sum();
        let places = body
            .force_weights(id)
            .map(|(particle, weight)| body.positions()[particle] * weight);
        places.sum::<DVec3>() / total
    };
    assert!(middle_of_force(&again).abs_diff_eq(middle_of_force(&scene), 1e-6));
}

#[test]
fn a_bad_force_is_explained() {
    for (keys, mentions) in [
        ("", ["line 3", "either"]),
        (
            "at = [0, 0, 0]\nradius = 1\nweights = [1]",
            ["line 5", "either"],
        ),
        ("at = [0, 0, 0]\nradius = nan", ["line 6", "above 0"]),
        ("particles = []\nweights = []", ["line 5", "empty"]),
        (
            "particles = [0, 1]\nweights = [1]",
            ["line 6", "each of the 2"],
        ),
        (
            "particles = [999999]\nweights = [1]",
            ["line 5", "no particle 999999"],
        ),
        ("particles = [1, 1]\nweights = [1, 2]", ["line 5", "twice"]),
        ("particles = [1]\nweights = [-1]", ["line 6", "above 0"]),
    ] {
        assert_refused(
            &[CUBE, "[[body.force]]\nforce = [0, 1, 0]\n", keys],
            &mentions,
        );
    }
}

#[test]
fn a_cut_keeps_to_its_bodies_when_a_save_renumbers_them() {
    let cut = "[[cut]]\nblade = [[0.01, 1, -2], [0.01, 1, 2], [0.01, -1, 2], [0.01, -1, -2]]\n";
    let cubes = [-1, 0, 1]
        .map(|z| format!("{CUBE}position = [0, 0, {z}]\n"))
        .concat();
    let pieces_after_a_step = |mut scene: Scene| -> Vec<_> {
        scene.step();
        scene
            .world
            .bodies()
            .map(|(_, body)| body.piece_count())
            .collect()
    };
    let mut scene = scene_of(&[WEIGHTLESS, &cubes, cut, "bodies = [0, 2]"]);
    assert_eq!(pieces_after_a_step(scene.clone()), [2, 1, 2]);

    let (first, _) = scene.world.bodies().next().unwrap();
    scene.world.remove(first);
    let again = reopened(&mut scene, folder_with(&[]).path());
    assert_eq!(pieces_after_a_step(again), [1, 2]);

    assert_refused(
        &[CUBE, cut, "bodies = [1]"],
        &["line 5", "`bodies` lists 1"],
    );
}

#[test]
fn the_keys_of_cutting_and_landing_are_saved() {
    let world = "[world]\nbounce = 0.25\nclean_up = false\n";
    let ball = "[[collider]]\nshape = 'sphere'\nradius = 0.1\nposition = [2, 0, 0]\nbounce = 0.5\n";
    let edges =
        "[[[0, 1, -1], [0, -1, -1]], [[0.02, 1, 0], [0.02, -1, 0]], [[0, 1, 1], [0, -1, 1]]]";
    let cut = format!("[[cut]]\nframe = 3\nedges = {edges}\nsnap = 0.002\npush = 0.5\n");
    let mut scene = scene_of(&[world, CUBE, ball, &cut]);
    let folder = folder_with(&[]);
    let again = reopened(&mut scene, folder.path());
    assert_eq!(again.world.settings().bounce, 0.25);
    assert!(!again.world.settings().clean_up);
    assert_eq!(
        again.world.colliders().next().unwrap().1.bounce(),
        Some(0.5)
    );

    let saved = &saved_tables(folder.path())["cut"][0];
    assert_eq!(saved["edges"][1][0][0].as_float(), Some(0.02));
    assert_eq!(saved["snap"].as_float(), Some(0.002));
    assert_eq!(saved["push"].as_float(), Some(0.5));
}
