//! Rigs and clips as files have them. Blender wrote those in `fixtures/animated`, and shows the frames there.

use std::f32::consts::FRAC_1_SQRT_2;

use serde_json::{Value, json};
use tetskin::glam::{DAffine3, DVec3, dvec3};
use tetskin::ring::Ring;
use tetskin::{Scene, Surface, io};

use crate::cli::{call, folder_with, json_of};
use crate::common::*;
use crate::gltf_builder::Gltf;

pub const FILES: [&str; 3] = ["linear.glb", "cubic.glb", "take.fbx"];
/// Blender's frames, at 30 a second.
pub const FRAMES: [u32; 3] = [0, 11, 24];

pub fn animated(name: &str) -> Surface {
    io::load_surface(fixture(&format!("animated/{name}"))).unwrap()
}

pub fn corners(model: &Surface) -> Vec<DVec3> {
    model.triangles().as_flattened().to_vec()
}

/// The furthest that one of the first points is from all of the second.
pub fn furthest(first: &[DVec3], second: &[DVec3]) -> f64 {
    let nearest = |at: &DVec3| {
        second
            .iter()
            .map(|other| other.distance_squared(*at))
            .fold(f64::MAX, f64::min)
    };
    first.iter().map(nearest).fold(0.0, f64::max).sqrt()
}

pub fn in_first_clip(model: &Surface, seconds: f64) -> Surface {
    let rig = model.rig().unwrap();
    let pose = rig.pose(rig.clips().next().unwrap(), seconds).unwrap();
    model.posed(&pose).unwrap()
}

#[track_caller]
fn assert_plays_as_blender_does(model: &Surface, placement: DAffine3) {
    for frame in FRAMES {
        let mut shown = animated(&format!("frame{frame}.obj"));
        shown.transform(placement).unwrap();
        let ours = in_first_clip(model, f64::from(frame) / 30.0);
        let error = furthest(&corners(&ours), &corners(&shown));
        assert!(
            error < 2e-4 * placement.x_axis.length(),
            "frame {frame}: {error}"
        );
        assert_close(
            signed_volume(ours.triangles()),
            signed_volume(shown.triangles()),
            0.01,
        );
    }
}

#[test]
fn joints_morphs_and_nodes_move_as_in_blender() {
    for name in FILES {
        let model = animated(name);
        let rig = model.rig().unwrap();
        assert_eq!(
            Vec::from_iter(rig.joints()),
            ["bone0", "bone1", "bone2", "Box"],
            "{name}"
        );
        assert_eq!(Vec::from_iter(rig.morphs()), ["Swell"]);
        assert_close(
            rig.duration(rig.clips().next().unwrap()).unwrap(),
            1.0,
            1e-6,
        );
        assert_eq!(model.warnings(), [""; 0]);
        assert_plays_as_blender_does(&model, DAffine3::IDENTITY);
    }
}

#[test]
fn a_saved_model_keeps_its_rig_wherever_it_is_placed() {
    let folder = folder_with(&[]);
    let mirrored = DAffine3::from_rotation_x(1.0) * DAffine3::from_scale(dvec3(-3.0, 3.0, 3.0));
    for (name, placement) in FILES
        .into_iter()
        .zip([mirrored, DAffine3::IDENTITY, mirrored])
    {
        let mut model = animated(name);
        model.transform(placement).unwrap();
        let path = folder.path().join("saved.glb");
        io::save_rigged(&model, &path).unwrap();
        let saved = io::load_surface(&path).unwrap();
        assert_eq!(saved.parts(), model.parts());
        assert!(
            saved
                .rig()
                .unwrap()
                .joints()
                .eq(model.rig().unwrap().joints())
        );
        assert!(saved.rig().unwrap().morphs().eq(["Swell"]));
        assert_plays_as_blender_does(&saved, placement);
    }
}

#[test]
fn a_ringed_model_plays_its_clip_with_the_groove_in_place() {
    let folder = folder_with(&[]);
    std::fs::copy(
        fixture("animated/linear.glb"),
        folder.path().join("arm.glb"),
    )
    .unwrap();
    let output = call(&folder, "ring arm.glb --at 0,0.1,0.02 --fit -o ringed.glb");
    assert!(output.status.success());
    let info = json_of(&folder, "info ringed.glb --json");
    assert_eq!(info["animations"], json!(["Animation"]));
    assert_eq!(
        info["parts"],
        json_of(&folder, "info arm.glb --json")["parts"]
    );

    let plain = animated("linear.glb");
    let ringed = io::load_surface(folder.path().join("ringed.glb")).unwrap();
    assert!(ringed.triangles().len() > 10 * plain.triangles().len());
    let bent = [&plain, &ringed].map(|model| in_first_clip(model, 0.5));
    let [before, after] = bent.each_ref().map(|model| model.bounds());
    assert!(
        before.max.distance(after.max) < 0.005,
        "{before:?} {after:?}"
    );
    // A new vertex with a wrong weight would be left behind, and would stretch the skin.
    let areas = [&ringed, &bent[1]].map(|model| model.triangles().iter().map(|&each| area(each)));
    let [at_rest, posed] = areas;
    assert!(
        at_rest
            .zip(posed)
            .all(|(at_rest, posed)| posed < 2.5 * at_rest + 1e-9)
    );

    let flat = call(&folder, "ring arm.glb --at 0,0.1,0.02 --fit -o ringed.obj");
    assert_mentions(String::from_utf8_lossy(&flat.stderr), &["warning", "rig"]);
}

#[test]
fn a_ring_on_one_leg_of_a_coarse_model_leaves_the_other_alone() {
    // An arch of unit cells, whose legs are at x from 0 to 1 and from 2 to 3.
    let mut arch = block([3.0, 4.0, 1.0], [3, 4, 1]);
    let is_between = |&tet: &_| {
        let middle = arch
            .corners(tet)
            .map(|p| arch.positions()[p.index()])
            .iter()
            .sum::<DVec3>()
            / 4.0;
        (1.0..2.0).contains(&middle.x) && middle.y < 3.0
    };
    let between: Vec<_> = arch.tets().filter(is_between).collect();
    arch.remove_tets(between);
    let model = Surface::of_boundary(&arch);
    let mut ring = Ring::around(&model, [0.5, 2.5, 0.5], DVec3::Y, 0.3).unwrap();
    ring.falloff = 1.0;
    let ringed = corners(&ring.apply(&model).unwrap());
    let other_leg: Vec<_> = corners(&model)
        .into_iter()
        .filter(|at| at.x >= 2.0)
        .collect();
    assert_eq!(furthest(&other_leg, &ringed), 0.0);
    assert!(furthest(&[dvec3(0.0, 2.0, 0.0)], &ringed) > 0.01);
}

/// The unit cube, with one channel of its node's.
fn cube_with<const N: usize>(path: &str, kind: &str, times: &[f32], values: &[[f32; N]]) -> Gltf {
    let mut gltf = Gltf::cube();
    let input = gltf.floats(times.as_chunks::<1>().0);
    let output = gltf.floats(values);
    let sampler = json!({"input": input, "output": output, "interpolation": kind});
    let channel = json!({"sampler": 0, "target": {"node": 0, "path": path}});
    gltf.push(
        "animations",
        json!({"name": "Go", "samplers": [sampler], "channels": [channel]}),
    );
    gltf
}

#[test]
fn tracks_are_sampled_by_the_formulas_of_the_specification() {
    let x_at = |gltf: &Gltf, seconds| in_first_clip(&gltf.load().unwrap(), seconds).bounds().min.x;
    let ends = [[1.0, 0.0, 0.0], [5.0, 0.0, 0.0]];
    let step = cube_with("translation", "STEP", &[1.0, 3.0], &ends);
    assert_eq!(
        [0.0, 2.9, 3.0, 9.0].map(|time| x_at(&step, time)),
        [1.0, 1.0, 5.0, 5.0]
    );
    let linear = cube_with("translation", "LINEAR", &[1.0, 3.0], &ends);
    assert_eq!(x_at(&linear, 1.5), 2.0);

    // These are the slopes and values of t³, which a cubic track must reproduce.
    let cubed = [3.0, 1.0, 3.0, 27.0, 27.0, 27.0].map(|x| [x, 0.0, 0.0]);
    let cubic = cube_with("translation", "CUBICSPLINE", &[1.0, 3.0], &cubed);
    assert_close(x_at(&cubic, 1.5), 3.375, 1e-12);

    // The second key has the sign that leads the long way round.
    let quarter_turn = [
        [0.0, 0.0, 0.0, 1.0],
        [0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2],
    ];
    let turn = cube_with("rotation", "LINEAR", &[0.0, 3.0], &quarter_turn);
    assert_close(x_at(&turn, 1.0), -0.5, 1e-6);
}

#[test]
fn a_damaged_track_is_left_out_with_a_warning() {
    let ends = [[0.0; 3], [1.0; 3]];
    let edited = |pointer: &str, value: Value| {
        let mut gltf = cube_with("scale", "LINEAR", &[0.0, 1.0], &ends);
        *gltf
            .json
            .pointer_mut(&format!("/animations/0/{pointer}"))
            .unwrap() = value;
        gltf
    };
    for (gltf, cause) in [
        (cube_with("scale", "LINEAR", &[1.0, 0.0], &ends), "backward"),
        (
            cube_with("scale", "LINEAR", &[0.0, f32::NAN], &ends),
            "no number",
        ),
        (
            cube_with("scale", "LINEAR", &[0.0, 1.0, 2.0], &ends),
            "2 values",
        ),
        (
            cube_with("scale", "CUBICSPLINE", &[0.0, 1.0], &ends),
            "need 6",
        ),
        (cube_with("scale", "BEZIER", &[0.0, 1.0], &ends), "BEZIER"),
        (
            cube_with("rotation", "LINEAR", &[0.0, 1.0], &ends),
            "0 values",
        ),
        (
            cube_with("scale", "LINEAR", &[0.0], &[[f32::INFINITY; 3]]),
            "not finite",
        ),
        (edited("channels/0/target/node", json!(7)), "no node 7"),
        (edited("channels/0/sampler", json!(3)), "sampler 3"),
        (edited("samplers/0/input", json!(99)), "accessor 99"),
    ] {
        let model = gltf.load().unwrap();
        assert_mentions(model.warnings().concat(), &["\"Go\"", cause]);
        assert_eq!(model.triangles().len(), 12);
    }
}

#[test]
fn a_clip_of_wild_values_leaves_the_body_finite() {
    for (path, value) in [
        ("scale", 0.0),
        ("scale", 1e30),
        ("translation", 1e30),
        ("translation", 1e6),
    ] {
        let gltf = cube_with(path, "LINEAR", &[0.0, 0.1], &[[1.0; 3], [value; 3]]);
        let folder = folder_with(&[("cube.gltf", &gltf.json.to_string())]);
        let text = "[[body]]\nmesh = 'cube.gltf'\nskin = 'model'\ntets = 100\nanimation = 'Go'";
        let mut scene = Scene::from_toml(text, folder.path()).unwrap();
        run_scene(&mut scene, 10);
        let (_, skin) = scene.rebuild_skins().next().unwrap();
        let mut numbers = skin
            .model()
            .unwrap()
            .vertices()
            .iter()
            .flat_map(|vertex| vertex.position);
        assert!(numbers.all(|number| number.abs() < 1e7), "{path} {value}");
    }
}

#[test]
fn an_unknown_clip_is_refused_with_a_list_of_the_clips() {
    let open = |mesh: &str| {
        Scene::from_toml(
            &format!("[[body]]\nmesh = '{mesh}'\ntets = 300\nanimation = 'Fly'"),
            "",
        )
    };
    assert_mentions(
        open("builtin:rabbit").unwrap_err(),
        &["line 4", "\"Fly\"", "\"Hop\", \"Look\""],
    );
    assert_mentions(open("builtin:cube").unwrap_err(), &["line 4", "no rig"]);
}
