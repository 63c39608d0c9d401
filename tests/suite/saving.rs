//! Saving a scene and opening it again, and the files that earlier versions saved.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use tetskin::glam::DVec3;
use tetskin::uv::{UvMap, WedgeCoords};
use tetskin::{Scene, io};

use crate::cli::{call, folder_with};
use crate::common::*;

/// One of everything, cut in all three ways, and with a cut, a pin and a collider still on their way.
const BUSY: &str = r##"
[camera]
eye = [0.5, 0.6, 1.1]
target = [0.15, 0.15, 0]
[[body]]
mesh = "builtin:cube"
center = [0, 0.16, 0]
interior = "watermelon"
[[body.region]]
tag = 0
young = 8e4
tear_strain = inf
[[body.pin]]
name = "say \"hi\"\n"
min = [-1, -1, -1]
max = [-0.14, 0.1, 1]
path = [[40, -0.04, 0, 0]]
[[body]]
mesh = "builtin:cylinder"
center = [0.4, 0.15, 0]
size = 0.2
material = "muscle"
[[ring]]
body = 1
mesh = "hoop.obj"
squeeze = 0.2
detail = 0.5
[[ring]]
body = 1
name = "cuff"
mode = "physical"
position = [0.4, 0.22, 0]
squeeze = 0.1
[[cut]]
blade = [[0.04, 1, -1], [0.04, 1, 1], [0.06, -1, 1], [0.06, -1, -1]]
[[cut]]
frame = 2
blade = [[-0.2, 0.4, 0.03], [-0.2, 0.2, 0.03], [0.2, 0.2, 0.03], [0.2, 0.4, 0.03]]
[[cut]]
frame = 4
mode = "remove"
blade = [[0.1, 0.29, -1], [0.1, 0.29, 1], [0.2, 0.29, 1], [0.2, 0.29, -1]]
[[cut]]
frame = 14
mode = "split"
blade = [[-0.07, 1, -1], [-0.07, 1, 1], [-0.07, -1, 1], [-0.07, -1, -1]]
[[collider]]
name = "dish"
shape = "mesh"
mesh = "builtin:bowl"
scale = 0.4
position = [0.25, 0, 0.35]
rotation = [10, 20, 30]
velocity = [0.1, 0, 0]
[[noise]]
rotation = [30, 0, 10]
force = 3
image_size = 8
offset_speed = [1, 0, 0]
seed = -5
"##;

fn busy_scene(folder: &Path) -> Scene {
    let corner = |i: u32, y: f64| {
        DVec3::new(
            (f64::from(i) * 45.0).to_radians().sin(),
            y,
            (f64::from(i) * 45.0).to_radians().cos(),
        )
    };
    let hoop = (0..8).flat_map(|i| {
        [
            [corner(i, 0.0), corner(i + 1, 0.0), corner(i, 0.4)],
            [corner(i + 1, 0.0), corner(i + 1, 0.4), corner(i, 0.4)],
        ]
    });
    io::save_surface(
        &tetskin::Surface::new(hoop).unwrap(),
        folder.join("hoop.obj"),
    )
    .unwrap();
    let mut scene = Scene::from_toml(BUSY, folder).unwrap();
    _ = scene.rebuild_skins();
    run_scene(&mut scene, 12);
    scene
}

#[test]
fn a_reopened_scene_gives_the_same_exports_and_picture_and_carries_on() {
    let folder = folder_with(&[]);
    let first = folder_with(&[]);
    let second = folder_with(&[]);
    let mut scene = busy_scene(folder.path());
    let path = folder.path().join("my scene.toml");
    scene.save(&path).unwrap();
    // Save it over itself, as a second Save does.
    Scene::open(&path).unwrap().save(&path).unwrap();
    let mut reopened = Scene::open(&path).unwrap();
    assert_eq!(reopened.warnings(), [""; 0]);
    for name in ["all.vtu", "all.msh", "all.obj", "all.glb"] {
        scene.export(first.path().join(name)).unwrap();
        reopened.export(second.path().join(name)).unwrap();
    }
    for name in fs::read_dir(first.path())
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
    {
        assert!(
            fs::read(first.path().join(&name)).unwrap()
                == fs::read(second.path().join(&name)).unwrap(),
            "{name:?} differs"
        );
    }
    #[cfg(feature = "render")]
    {
        let mut renderer = tetskin::render::Renderer::new().unwrap();
        let [before, after] =
            [&mut scene, &mut reopened].map(|scene| renderer.render(scene, 320, 200).unwrap());
        let changed = before
            .rgba()
            .iter()
            .zip(after.rgba())
            .filter(|(a, b)| a != b)
            .count();
        println!("{changed} bytes of the picture differ");
        assert!(changed < 50, "{changed}");
    }

    // Its tets are packed in another order, so the last digits drift.
    for _ in 0..6 {
        scene.step();
        reopened.step();
    }
    for ((_, ours), (_, theirs)) in scene.world.bodies().zip(reopened.world.bodies()) {
        assert_eq!(ours.piece_count(), theirs.piece_count());
        assert_eq!(ours.material(), theirs.material());
        assert!(ours.center_of_mass().distance(theirs.center_of_mass()) < 1e-3);
        assert!(ours.bounds().min.distance(theirs.bounds().min) < 2e-3);
    }
    assert!(scene.forces().keys().eq(reopened.forces().keys()));
    assert_close(reopened.tensions()["cuff"], scene.tensions()["cuff"], 0.05);
    let dish = |scene: &Scene| scene.world.colliders().next().unwrap().1.position();
    assert_eq!(dish(&scene), dish(&reopened));
}

/// These files are never made again: a later version must open them as they are.
#[test]
fn the_first_version_of_each_format_opens() {
    let mut scene = Scene::open(fixture("version1/scene.toml")).unwrap();
    let (id, body) = scene.world.bodies().next().unwrap();
    assert_eq!(scene.world.frame(), 5);
    assert_eq!(body.piece_count(), 2);
    assert_eq!(body.pins().count(), 1);
    assert_eq!(body.rings().count(), 1);
    assert_close(body.mass(), 0.1 * 0.1 * 0.1 * 1060.0, 1e-9);
    assert_close(
        exposed_triangles(body.mesh()).into_iter().map(area).sum(),
        2.0 * 0.1 * 0.1,
        1e-9,
    );
    assert_eq!(scene.world.colliders().count(), 1);
    assert_eq!(scene.world.fields().count(), 1);
    assert_eq!(scene.warnings().len(), 0);
    assert!(scene.look_mut(id).albedo.is_some());

    let mut mesh = io::load_tets(fixture("version1/cube.msh")).unwrap();
    let unwrapped = io::load_surface(fixture("version1/cube.obj")).unwrap();
    let imported = UvMap::beside(fixture("version1/cube.obj"))
        .unwrap()
        .import(&mesh, &unwrapped)
        .unwrap();
    let uvs = [
        WedgeCoords::load(fixture("version1/cube.tetuv")).unwrap(),
        imported,
    ]
    .map(|coords| {
        mesh.clear_wedge_uvs();
        coords.apply(&mut mesh).unwrap();
        mesh.boundary()
            .map(|face| mesh.wedge_uvs(face).unwrap())
            .collect::<Vec<_>>()
    });
    assert!(uvs[0] == uvs[1]);
    assert!(uvs[0].iter().any(|[a, b, _]| a != b));
}

#[test]
fn a_saved_body_from_the_future_or_a_failed_save_is_explained() {
    let folder = folder_with(&[("s.toml", "[[body]]\nmesh = 'b.tetbody'")]);
    let mut bytes = fs::read(fixture("version1/scene_body0.tetbody")).unwrap();
    bytes[8] = 3;
    fs::write(folder.path().join("b.tetbody"), bytes).unwrap();
    assert_mentions(
        String::from_utf8(call(&folder, "run s.toml").stderr).unwrap(),
        &["s.toml", "line 2", "b.tetbody", "format 3"],
    );

    fs::create_dir(folder.path().join("out_body0_color.png")).unwrap();
    assert_mentions(
        Scene::open("cube")
            .unwrap()
            .save(folder.path().join("out.toml"))
            .unwrap_err(),
        &["out_body0_color.png", "folder"],
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

proptest! {
    #![proptest_config(seeded(300))]

    /// The checksum is made right again, so that the damage reaches the reader.
    #[test]
    fn a_damaged_saved_body_never_panics(damage in damage()) {
        let mut bytes = damage.done_to(&fs::read(fixture("version1/scene_body0.tetbody")).unwrap());
        if bytes.len() > 16 {
            let checksum = crc32fast::hash(&bytes[16..]);
            bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
        }
        let folder = folder_with(&[]);
        fs::write(folder.path().join("b.tetbody"), bytes).unwrap();
        let text = "[world]\nsubsteps = 2\n[[body]]\nmesh = 'b.tetbody'";
        match Scene::from_toml(text, folder.path()) {
            Ok(mut scene) => {
                scene.step();
                _ = scene.rebuild_skins();
            }
            Err(error) => assert_mentions(error, &["b.tetbody"]),
        }
    }
}
