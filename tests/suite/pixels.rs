//! What the renderer draws. These need an adapter, and fail without one.

use std::sync::{LazyLock, Mutex, PoisonError};

use tetskin::bake::bake;
use tetskin::glam::{DVec2, DVec3, dvec2, dvec3};
use tetskin::mesh::BoxBuilder;
use tetskin::render::{Quality, Renderer, View};
use tetskin::{BodyId, Camera, CutMode, Interior, Layer, Look, Scene, Texture, UvStorage};

use crate::common::*;
use crate::models::globe;

pub const SIZE: u32 = 200;

pub fn render(scene: &mut Scene, view: View) -> Texture {
    render_at(scene, view, Quality::Good)
}

pub fn render_at(scene: &mut Scene, view: View, quality: Quality) -> Texture {
    static RENDERER: LazyLock<Mutex<Renderer>> =
        LazyLock::new(|| Mutex::new(Renderer::new().unwrap()));
    let mut renderer = RENDERER.lock().unwrap_or_else(PoisonError::into_inner);
    renderer.view = view;
    renderer.quality = quality;
    renderer.render(scene, SIZE, SIZE).unwrap()
}

/// The pixel where a point of the world is.
pub fn pixel(picture: &Texture, scene: &Scene, point: DVec3) -> [u8; 3] {
    let at =
        (scene.view(1.0).project(point, 1.0).unwrap() * dvec2(0.5, -0.5) + 0.5) * f64::from(SIZE);
    picture.rgba()[4 * (at.y as usize * SIZE as usize + at.x as usize)..][..3]
        .try_into()
        .unwrap()
}

pub fn difference(a: [u8; 3], b: [u8; 3]) -> u8 {
    (0..3).map(|i| a[i].abs_diff(b[i])).fold(0, u8::max)
}

/// A built-in mesh at the origin, with no floor and no gravity.
pub fn floating(mesh: &str) -> (Scene, BodyId) {
    let text =
        format!("[world]\nground = false\ngravity = [0, 0, 0]\n[[body]]\nmesh = 'builtin:{mesh}'");
    let scene = Scene::from_toml(&text, "").unwrap();
    let id = scene.world.bodies().next().unwrap().0;
    (scene, id)
}

/// Aims the camera at the origin along `direction`, and gives the picture's right and up.
fn look_along(scene: &mut Scene, direction: DVec3) -> [DVec3; 2] {
    // The eye is a hair off the vertical, so that up in the picture is well defined.
    let camera = Camera::new(-direction * 0.8 + DVec3::Z * 1e-6, DVec3::ZERO);
    scene.camera = Some(camera);
    [DVec2::X, DVec2::Y].map(|axis| {
        (camera.ray(axis, 1.0).direction - camera.ray(-axis, 1.0).direction).normalize()
    })
}

/// Points on a side, from -1 to 1, that tell the letters apart.
const PROBES: [[f64; 2]; 7] = [
    [0.0, 0.6],
    [0.0, -0.6],
    [0.0, 0.03],
    [0.0, -0.24],
    [-0.4, 0.3],
    [0.46, 0.0],
    [0.43, -0.28],
];
/// For A to F: the background, and whether there is ink at each probe.
const LETTERS: [([u8; 3], &str); 6] = [
    ([0xd9, 0x48, 0x3b], "#..#..#"),
    ([0x2f, 0x7f, 0xd1], "###.###"),
    ([0x3a, 0xa7, 0x57], "##..#.."),
    ([0xe8, 0xa8, 0x25], "##..###"),
    ([0x8e, 0x5b, 0xc9], "###.#.."),
    ([0x1f, 0xb0, 0xb0], "#.#.#.."),
];

/// Points just inside the edges of a side, where only its background should be.
const RIM: [[f64; 2]; 6] = [
    [0.93, 0.0],
    [-0.93, 0.0],
    [0.0, 0.93],
    [0.0, -0.93],
    [0.93, 0.93],
    [-0.93, -0.93],
];

/// How many sides of the built-in cube show their own letter on their own background.
fn whole_sides(scene: &mut Scene) -> usize {
    let normals = [
        DVec3::Z,
        DVec3::NEG_Z,
        DVec3::X,
        DVec3::NEG_X,
        DVec3::Y,
        DVec3::NEG_Y,
    ];
    let mut count = 0;
    for (normal, (background, ink)) in normals.into_iter().zip(LETTERS) {
        let [right, up] = look_along(scene, -normal);
        let picture = render(scene, View::Albedo);
        let at = |[x, y]: [f64; 2]| pixel(&picture, scene, (normal + right * x + up * y) * 0.15);
        let is_ink = |probe| at(probe).iter().all(|&channel| channel > 170);
        let found = String::from_iter(PROBES.map(|probe| if is_ink(probe) { '#' } else { '.' }));
        println!("{normal}: {found}");
        if found == ink
            && RIM
                .iter()
                .all(|&probe| difference(at(probe), background) <= 2)
        {
            count += 1;
        }
    }
    count
}

#[test]
fn per_wedge_shows_each_side_its_own_letter_and_per_particle_does_not() {
    let (mut scene, id) = floating("cube");
    scene.look_mut(id).uv_storage = UvStorage::PerWedge;
    assert_eq!(whole_sides(&mut scene), 6);
    // A particle on an edge can serve only one of its sides, so no two neighbours can both be whole.
    scene.look_mut(id).uv_storage = UvStorage::PerParticle;
    assert!(whole_sides(&mut scene) <= 2);
}

#[test]
fn smooth_shading_changes_the_light_and_not_the_outline_or_the_texture() {
    let (mut scene, id) = floating("watermelon");
    for storage in [UvStorage::PerParticle, UvStorage::PerWedge] {
        let [flat, smooth] = [false, true].map(|smooth| {
            scene.look_mut(id).smooth = smooth;
            scene.look_mut(id).uv_storage = storage;
            [View::Albedo, View::Checker, View::Normals, View::Shaded]
                .map(|view| render(&mut scene, view))
        });
        let same: Vec<_> = flat
            .iter()
            .zip(&smooth)
            .map(|(a, b)| a.rgba() == b.rgba())
            .collect();
        assert_eq!(same, [true, false, false, false]);
    }
}

/// Cuts at x = 0.02, and takes away one side, so that the other's face can be seen.
pub fn halve(scene: &mut Scene, id: BodyId, mode: CutMode, keep: usize) {
    _ = scene.rebuild_skins();
    scene.world.cut(&guillotine(0.02), mode);
    let body = scene.world.body_mut(id);
    let mut pieces = body.pieces();
    pieces.sort_by(|a, b| a.center.x.total_cmp(&b.center.x));
    body.remove_tets(pieces.swap_remove(1 - keep).tets);
}

#[test]
fn a_cuts_faces_show_in_the_frame_of_the_cut() {
    let (mut scene, id) = floating("cube");
    scene.look_mut(id).interior.layers = vec![Layer::new(1.0, [1.0, 0.0, 1.0])];
    look_along(&mut scene, dvec3(-0.3, 0.0, -1.0));
    let magenta = |scene: &mut Scene| {
        render(scene, View::Albedo)
            .rgba()
            .chunks(4)
            .filter(|p| p[0] > 200 && p[1] < 20)
            .count()
    };
    assert_eq!(magenta(&mut scene), 0);
    scene.world.cut(&guillotine(0.02), CutMode::Remove);
    assert!(magenta(&mut scene) > 500);
    assert_eq!(scene.world.frame(), 0);
}

#[test]
fn layers_lie_at_their_depths_and_a_region_has_its_own_colour() {
    let (mut scene, id) = floating("cube");
    scene.look_mut(id).interior.layers = vec![
        Layer::new(0.04, [0.0, 1.0, 0.0]),
        Layer::new(1.0, [0.0, 0.0, 1.0]),
    ];
    halve(&mut scene, id, CutMode::Exact, 0);
    look_along(&mut scene, DVec3::NEG_X);
    let strongest = |scene: &mut Scene| {
        let picture = render(scene, View::Albedo);
        [0.01, 0.028, 0.055, 0.14].map(|depth| {
            let color = pixel(&picture, scene, dvec3(0.02, 0.15 - depth, 0.0));
            (0..3).max_by_key(|&channel| color[channel]).unwrap()
        })
    };
    assert_eq!(strongest(&mut scene), [1, 1, 2, 2]);
    scene
        .look_mut(id)
        .interior
        .region_colors
        .insert(0, [1.0, 0.0, 0.0]);
    assert_eq!(strongest(&mut scene), [0; 4]);
}

#[test]
fn the_pattern_matches_on_the_two_sides_of_a_cut() {
    let mut random = Random(8);
    let points: Vec<_> = (0..500)
        .map(|_| (random.vector() * 0.08).with_x(0.02))
        .collect();
    for interior in [Interior::watermelon(), Interior::flesh()] {
        let [left, right] = [(0, 1.0), (1, -1.0)].map(|(keep, side)| {
            let (mut scene, id) = floating("watermelon");
            scene.look_mut(id).interior = interior.clone();
            halve(&mut scene, id, CutMode::Exact, keep);
            scene.camera = Some(Camera::new([0.02 + 0.3 * side, 0.0, 0.0], [0.02, 0.0, 0.0]));
            let picture = render(&mut scene, View::Albedo);
            points
                .iter()
                .map(|&point| pixel(&picture, &scene, point))
                .collect::<Vec<_>>()
        });
        let matching = |shift| {
            left.iter()
                .zip(right.iter().cycle().skip(shift))
                .filter(|(a, b)| difference(**a, **b) <= 6)
                .count()
        };
        println!(
            "{} of 500 match, against {} by chance",
            matching(0),
            matching(1)
        );
        assert!(matching(0) >= 475);
        assert!(matching(1) < 300);
    }
}

#[test]
fn cuts_leave_the_old_skins_pixels_as_they_were() {
    for mesh in ["cube", "watermelon"] {
        for storage in [UvStorage::PerParticle, UvStorage::PerWedge] {
            let (mut scene, id) = floating(mesh);
            scene.look_mut(id).uv_storage = storage;
            look_along(&mut scene, dvec3(-0.5, -0.5, -0.7) * 0.7);
            let before = render(&mut scene, View::Albedo);
            let mut random = Random(12);
            for _ in 0..3 {
                let blade = plane(random.vector() * 0.05, random.vector());
                scene.world.cut(&blade, CutMode::Exact);
            }
            let after = render(&mut scene, View::Albedo);
            let pairs = before.rgba().chunks(4).zip(after.rgba().chunks(4));
            let changed = pairs
                .filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > 2))
                .count();
            println!("{mesh} {storage:?}: {changed} pixels changed");
            // The body covers over half of the picture.
            assert!(changed <= (SIZE * SIZE / 200) as usize);
        }
    }
}

#[test]
fn textures_stand_upright_and_are_filtered_in_linear_light() {
    // The top half is a fine check of black and white; the bottom half is sRGB 100.
    let texel = |i: u32| {
        if i / 1024 >= 512 {
            100
        } else {
            255 * ((i + i / 1024) % 2) as u8
        }
    };
    let mut look = Look::default();
    let rgba = (0..1024 * 1024).flat_map(|i| [texel(i); 4]).collect();
    look.albedo = Some(Texture::from_rgba(1024, 1024, rgba).unwrap());
    look.uv_storage = UvStorage::PerWedge;
    let mut scene = Scene::default();
    scene.add(body(BoxBuilder::new([0.3; 3]).build().unwrap()), look);
    look_along(&mut scene, DVec3::NEG_Z);
    let picture = render(&mut scene, View::Albedo);
    assert!(difference(pixel(&picture, &scene, dvec3(0.0, 0.07, 0.15)), [188; 3]) <= 1);
    assert!(difference(pixel(&picture, &scene, dvec3(0.0, -0.07, 0.15)), [100; 3]) <= 1);
}

#[test]
fn a_body_casts_a_shadow_away_from_the_sun_even_far_from_the_origin() {
    for x in [0.0, 1000.0] {
        let mut scene = Scene::default();
        scene.add(
            body(moved(block([0.2; 3], [2; 3]), dvec3(x - 0.1, 0.4, -0.1))),
            Look::default(),
        );
        scene.camera = Some(Camera::new([x, 0.8, 2.5], [x, 0.0, 0.0]));
        let picture = render(&mut scene, View::Shaded);
        let [shaded, lit] =
            [1.0, -1.0].map(|side| pixel(&picture, &scene, dvec3(x + 0.26 * side, 0.0, -0.27))[0]);
        assert!(shaded + 20 < lit, "{shaded} against {lit}");
    }
}

#[test]
fn the_program_renders_a_png_of_the_size_asked_with_no_display() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = [
        "run",
        "watermelon",
        "--frames",
        "2",
        "--render",
        "a.png",
        "--size",
        "131x77",
    ];
    let status = crate::cli::tetskin(folder.path()).args(arguments).status();
    assert!(status.unwrap().success());
    let picture = Texture::load(folder.path().join("a.png")).unwrap();
    let green = picture
        .rgba()
        .chunks(4)
        .filter(|p| p[1] > p[0].saturating_add(15) && p[1] > p[2].saturating_add(15))
        .count();
    assert_eq!(picture.width(), 131);
    assert_eq!(picture.height(), 77);
    assert!(green > 600, "{green}");
}

/// The globe as it is, and a coarse ball baked from it, from the same place.
fn original_and_bake(distance: f64, edit: impl Fn(&mut Look)) -> [Scene; 2] {
    let folder = tempfile::tempdir().unwrap();
    let model = globe(folder.path(), 0.003);
    let mesh = crate::baking::coarse_ball();
    let camera = Camera::new(dvec3(0.5, 0.4, 0.77) * distance, DVec3::ZERO);
    let empty = || Scene::from_toml("[world]\nground = false", "").unwrap();

    let mut original = empty();
    original.show(&model);
    original.camera = Some(camera);

    let mut baked = empty();
    let id = baked.add(body(mesh.clone()), Look::default());
    let texturing = bake(&mesh, &model, &Default::default()).unwrap().texturing;
    baked.assign(id, &texturing).unwrap();
    edit(baked.look_mut(id));
    baked.camera = Some(camera);
    [original, baked]
}

/// The mean difference of a byte, over a square of this side in the middle.
fn mean_difference(scenes: [Scene; 2], view: View, side: usize) -> f64 {
    let [a, b] = scenes.map(|mut scene| render(&mut scene, view));
    let span = (SIZE as usize - side) / 2..(SIZE as usize + side) / 2;
    let bytes = span.clone().flat_map(|y| {
        span.clone()
            .flat_map(move |x| (0..3).map(move |c| 4 * (y * SIZE as usize + x) + c))
    });
    bytes
        .map(|i| f64::from(a.rgba()[i].abs_diff(b.rgba()[i])))
        .sum::<f64>()
        / (3 * side * side) as f64
}

#[test]
fn the_normal_map_brings_a_coarse_mesh_closer_to_its_original() {
    for (view, gain) in [(View::Normals, 4.0), (View::Shaded, 1.4)] {
        let with = mean_difference(original_and_bake(0.5, |_| ()), view, 80);
        let without = mean_difference(
            original_and_bake(0.5, |look| look.normal_map = None),
            view,
            80,
        );
        println!("{view:?}: {with:.2} with, {without:.2} without");
        assert!(gain * with < without);
    }
}

#[test]
fn a_bake_matches_its_original_from_near_and_far() {
    for (distance, side) in [(0.25, 150), (1.5, 26)] {
        let difference = mean_difference(original_and_bake(distance, |_| ()), View::Albedo, side);
        assert!(difference < 6.0, "{difference} at {distance}");
    }
}

#[test]
fn each_channel_of_the_orm_map_does_its_work() {
    let (mut scene, id) = floating("watermelon");
    scene.look_mut(id).albedo = None;
    let mut brightnesses = |[o, r, m]: [u8; 3]| {
        scene.look_mut(id).orm_map = Texture::from_rgba(1, 1, vec![o, r, m, 255]).ok();
        render(&mut scene, View::Shaded)
            .rgba()
            .iter()
            .map(|&byte| i64::from(byte))
            .collect::<Vec<_>>()
    };
    let matte = brightnesses([255, 255, 0]);
    let occluded = brightnesses([0, 255, 0]);
    let glossy = brightnesses([255, 50, 0]);
    let metal = brightnesses([255, 50, 255]);
    let brightening = |from: &[i64], to: &[i64]| {
        from.iter()
            .zip(to)
            .map(|(from, to)| to - from)
            .collect::<Vec<_>>()
    };
    // The smoothing of edges goes by contrast, so it may leave the outline one level brighter.
    assert!(brightening(&matte, &occluded).into_iter().max() <= Some(1));
    assert!(brightening(&matte, &occluded).into_iter().min() < Some(-50));
    // A highlight appears, and then the diffuse light goes.
    assert!(brightening(&matte, &glossy).into_iter().max() > Some(10));
    assert!(brightening(&glossy, &metal).into_iter().min() < Some(-50));
}

#[test]
fn a_texture_too_large_for_the_adapter_is_drawn_smaller_with_a_warning() {
    let (mut scene, id) = floating("cube");
    let mut renderer = Renderer::new().unwrap();
    let width = 1 << 17;
    let teal = [20, 160, 170, 255];
    scene.look_mut(id).albedo =
        Some(Texture::from_rgba(width, 1, teal.repeat(width as usize)).unwrap());
    renderer.view = View::Albedo;
    let picture = renderer.render(&mut scene, SIZE, SIZE).unwrap();
    assert!(difference(pixel(&picture, &scene, DVec3::ZERO), [20, 160, 170]) <= 2);
    assert_mentions(renderer.warnings().join("\n"), &["131072x1", "scaled down"]);
}
