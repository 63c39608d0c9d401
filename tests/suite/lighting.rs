//! The `[lighting]` table, `.hdr` panoramas, and what the light does to flesh.

use std::fs;

use proptest::prelude::*;
use tempfile::TempDir;
use tetskin::{Environment, Lighting, Scene};

use crate::cli::folder_with;
use crate::common::*;
use crate::resuming::reopened;
use crate::scene_keys::{assert_refused, scene_of};

const BOX: &str = "[[body]]\nmesh = 'builtin:box'\ntets = 162\n";

/// A Radiance file with flat rows. A texel is three mantissas and an exponent: 128 with 129 is 1.
fn hdr(width: usize, height: usize, texel: impl Fn(usize, usize) -> [u8; 4]) -> Vec<u8> {
    let header = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n");
    let texels = (0..width * height).flat_map(|index| texel(index % width, index / width));
    header.bytes().chain(texels).collect()
}

/// Red toward -X, and blue toward +X.
fn red_and_blue() -> Vec<u8> {
    hdr(32, 16, |x, _| {
        if x < 16 {
            [128, 4, 4, 129]
        } else {
            [4, 4, 128, 129]
        }
    })
}

fn folder_with_sky(bytes: &[u8]) -> TempDir {
    let folder = folder_with(&[]);
    fs::write(folder.path().join("sky.hdr"), bytes).unwrap();
    folder
}

fn load(bytes: &[u8]) -> tetskin::Result<Environment> {
    Environment::load(folder_with_sky(bytes).path().join("sky.hdr"))
}

#[test]
fn every_key_is_read_and_saved_with_a_copy_of_the_panorama() {
    let keys = "[lighting]\nenvironment = 'sky.hdr'\nturn = 30\nambient = 0.5\nsun = [1, 2, 3]
        sun_strength = 2\nexposure = -1.5\nbackground = true\nfloor = false
        floor_color = '#ff0000'\ngrid = false";
    let folder = folder_with_sky(&red_and_blue());
    let mut scene = Scene::from_toml(&[BOX, keys].concat(), folder.path()).unwrap();
    drop(folder);
    let mut found = reopened(&mut scene).lighting;
    assert_eq!(
        format!("{:?}", found.environment.take()),
        "Some(Environment(32x16))"
    );

    let mut expected = Lighting::default();
    expected.turn = 30.0;
    expected.ambient = 0.5;
    expected.sun = Some([1.0, 2.0, 3.0].into());
    expected.sun_strength = 2.0;
    expected.exposure = -1.5;
    expected.background = true;
    expected.floor = false;
    expected.floor_color = [1.0, 0.0, 0.0];
    expected.grid = false;
    assert_eq!(found, expected);
    let studio = scene_of(&[BOX, "[lighting]\nenvironment = 'studio'"]);
    assert_eq!(studio.lighting, Lighting::default());
}

#[test]
fn mistakes_in_the_lighting_are_named() {
    for (key, value) in [
        ("turn", "inf"),
        ("ambient", "-1"),
        ("sun", "[0, 0, 0]"),
        ("sun_strength", "nan"),
        ("exposure", "21"),
        ("environment", "'missing.hdr'"),
    ] {
        let table = format!("[lighting]\n{key} = {value}");
        assert_refused(&[BOX, &table], &["line", &format!("`{key}`")]);
    }
}

#[test]
fn a_panorama_must_be_whole_and_twice_as_wide_as_it_is_high() {
    let good = red_and_blue();
    let grey = |_, _| [128; 4];
    assert!(load(&[b"#?RGBE", &good[10..]].concat()).is_ok());
    let large = load(&hdr(2048, 1024, grey)).unwrap();
    assert_eq!(format!("{large:?}"), "Environment(1024x512)");

    let huge = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 100000 +X 200000\n";
    for (bytes, mention) in [
        (&hdr(16, 16, grey)[..], "16x16"),
        (&hdr(0, 1, grey), "0x1"),
        (b"\x89PNG\r\n", "not a Radiance"),
        (&good[..good.len() / 2], "sky.hdr"),
        (huge, "limit"),
    ] {
        assert_mentions(load(bytes).unwrap_err(), &["sky.hdr", mention]);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_damaged_panorama_never_panics(damage in damage()) {
        if let Err(error) = load(&damage.done_to(&hdr(8, 4, |_, _| [128; 4]))) {
            assert_mentions(error, &["sky.hdr"]);
        }
    }
}

#[cfg(feature = "render")]
mod pictures {
    use tetskin::glam::{DVec3, dvec2, dvec3};
    use tetskin::render::{Quality, View};
    use tetskin::{Camera, CutMode, Texture};

    use super::*;
    use crate::pixels::{SIZE, difference, pixel, render_at};

    const QUALITIES: [Quality; 2] = [Quality::Fast, Quality::Good];

    fn quickly(scene: &mut Scene) -> Texture {
        render_at(scene, View::Shaded, Quality::Fast)
    }

    /// The light that a screen gives for a pixel, from 0 to 1.
    fn luminance(pixel: &[u8]) -> f64 {
        let linear =
            |channel: usize| ((f64::from(pixel[channel]) / 255.0 + 0.055) / 1.055).powf(2.4);
        0.2126 * linear(0) + 0.7152 * linear(1) + 0.0722 * linear(2)
    }

    /// The mean luminance of the cut faces that are below a height in the rest shape.
    fn brightness_of_cut(scene: &mut Scene, quality: Quality, below: f64) -> f64 {
        let picture = render_at(scene, View::Shaded, quality);
        let camera = scene.view(1.0);
        let body = first_body(&scene.world);
        let mut samples = Vec::new();
        // The wound runs across the middle of the picture.
        for y in SIZE * 2 / 5..SIZE * 3 / 5 {
            for x in (SIZE * 3 / 10..SIZE * 7 / 10).step_by(4) {
                let share = (dvec2(x.into(), y.into()) + 0.5) / f64::from(SIZE);
                let ray = camera.ray((share - 0.5) * dvec2(2.0, -2.0), 1.0);
                let hit = body.raycast(ray).unwrap();
                let corners = rest_triangle(body.mesh(), hit.face);
                let height: f64 = (0..3).map(|i| corners[i].y * hit.weights[i]).sum();
                if body.mesh().is_exposed(hit.face) && height < below {
                    samples.push(luminance(&picture.rgba()[4 * (y * SIZE + x) as usize..]));
                }
            }
        }
        assert!(samples.len() >= 40, "{}", samples.len());
        samples.iter().sum::<f64>() / samples.len() as f64
    }

    #[test]
    fn the_floor_of_a_deep_incision_is_at_most_half_as_bright_as_the_same_flesh_laid_open() {
        let slab = "[camera]\neye = [0, 0.3, 0.001]\ntarget = [0, 0.03, 0]
            [[body]]\nmesh = 'builtin:box'\nsides = [0.16, 0.06, 0.1]\ntets = 1500\n";
        let incision = "[[body.pin]]\nmin = [-1, 0.02, 0.049]\nmax = [1, 1, 1]
            path = [[20, 0, 0, 0.012]]
            [[body.pin]]\nmin = [-1, 0.02, -1]\nmax = [1, 1, -0.049]\npath = [[20, 0, 0, -0.012]]
            [[cut]]\nframe = 0
            blade = [[-0.06, 0.1, 0.001], [0.06, 0.1, 0.001], [0.06, 0.025, 0.001], [-0.06, 0.025, 0.001]]";
        let mut incised = scene_of(&[slab, incision]);
        run_scene(&mut incised, 40);

        // All that is above the wound's floor is taken off.
        let mut open = scene_of(&[slab]);
        let (id, _) = open.world.bodies().next().unwrap();
        open.world
            .cut(&plane(DVec3::Y * 0.029, DVec3::Y), CutMode::Exact);
        let pieces = open.world.body(id).pieces();
        let lid = pieces.into_iter().find(|piece| piece.center.y > 0.03);
        open.world.body_mut(id).remove_tets(lid.unwrap().tets);

        for quality in QUALITIES {
            let [floor, open] =
                [&mut incised, &mut open].map(|scene| brightness_of_cut(scene, quality, 0.034));
            println!("{quality:?}: {floor:.4} in the wound, {open:.4} laid open");
            assert!(floor <= 0.5 * open, "{quality:?}: {floor} against {open}");
        }
    }

    #[test]
    fn a_slice_of_2_mm_glows_against_the_light_and_one_of_50_mm_does_not() {
        let stage = "[camera]\neye = [0, 0.09, 0.36]\ntarget = [0, 0.05, 0]
            [lighting]\nsun = [-0.1, 0.45, -1]\n";
        let slice = |thickness: f64, x: f64| {
            format!(
                "[[body]]\nmesh = 'builtin:box'\nsides = [0.07, 0.1, {thickness}]\ntets = 200\n\
                 position = [{x}, 0.001, 0]\n"
            )
        };
        let middles = [dvec3(-0.055, 0.05, 0.001), dvec3(0.055, 0.05, 0.025)];
        for quality in QUALITIES {
            let brightness = |keys: &str| {
                let mut scene = scene_of(&[
                    stage,
                    &slice(0.002, -0.055),
                    keys,
                    &slice(0.05, 0.055),
                    keys,
                ]);
                let picture = render_at(&mut scene, View::Shaded, quality);
                middles.map(|middle| luminance(&pixel(&picture, &scene, middle)))
            };
            let flesh = brightness("");
            let opaque = brightness("scatter = 0\n");
            let [thin, thick] = [0, 1].map(|slice| flesh[slice] / opaque[slice]);
            println!("{quality:?}: {thin:.2} and {thick:.2} times as bright as if opaque");
            assert!(thin > 1.8, "{quality:?}: {thin}");
            assert_close(thick, 1.0, 0.05);
        }
    }

    const ON_BOX: DVec3 = dvec3(0.0, 0.05, 0.05);
    const ON_FLOOR: DVec3 = dvec3(-0.13, 0.0, 0.07);

    /// A grey box on the floor, seen from the front.
    fn stage() -> Scene {
        let mut scene = scene_of(&[BOX, "color = '#808080'\nroughness = 1\nscatter = 0"]);
        scene.camera = Some(Camera::new([0.0, 0.25, 0.6], [0.0, 0.05, 0.0]));
        scene
    }

    fn color_at(point: DVec3, edit: impl Fn(&mut Lighting)) -> [u8; 3] {
        let mut scene = stage();
        edit(&mut scene.lighting);
        pixel(&quickly(&mut scene), &scene, point)
    }

    #[test]
    fn a_stop_of_exposure_is_the_same_as_twice_the_light() {
        let usual = color_at(ON_BOX, |_| ());
        let exposed = color_at(ON_BOX, |lighting| lighting.exposure = 1.0);
        let doubled = color_at(ON_BOX, |lighting| {
            lighting.ambient = 2.0;
            lighting.sun_strength = 2.0;
        });
        assert!(difference(exposed, doubled) <= 1, "{exposed:?} {doubled:?}");
        assert_close(luminance(&exposed) / luminance(&usual), 2.0, 0.2);
        let unlit = color_at(ON_BOX, |lighting| {
            lighting.ambient = 0.0;
            lighting.sun_strength = 0.0;
        });
        assert_eq!(unlit, [0; 3]);
    }

    #[test]
    fn the_floor_can_be_painted_left_plain_or_left_out() {
        let [red, green, blue] = color_at(ON_FLOOR, |own| own.floor_color = [0.0, 0.5, 0.0]);
        assert!(green / 2 > red.max(blue), "{red} {green} {blue}");

        let picture = |edit: fn(&mut Scene)| {
            let mut scene = stage();
            edit(&mut scene);
            quickly(&mut scene).rgba().to_vec()
        };
        let usual = picture(|_| ());
        assert!(picture(|scene| scene.lighting.grid = false) != usual);
        let hidden = picture(|scene| scene.lighting.floor = false);
        assert!(hidden != usual);
        assert!(hidden == picture(|scene| scene.world.configure(|own| own.ground = None).unwrap()));
    }

    #[test]
    fn a_panorama_lights_each_side_with_its_own_colour_and_can_be_turned_and_shown() {
        let mut scene = stage();
        scene.lighting.environment = Some(load(&red_and_blue()).unwrap());
        scene.lighting.floor = false;
        scene.lighting.background = true;
        scene.camera = Some(Camera::new([0.5, 0.05, 0.0], [0.0, 0.05, 0.0]));
        let is_red = |[red, _, blue]: [u8; 3]| {
            assert!(red.abs_diff(blue) > 50, "{red} against {blue}");
            red > blue
        };
        for (turn, is_side_red) in [(0.0, false), (180.0, true)] {
            scene.lighting.turn = turn;
            let picture = quickly(&mut scene);
            let side = pixel(&picture, &scene, dvec3(0.05, 0.05, 0.0));
            let behind = pixel(&picture, &scene, dvec3(0.0, 0.15, 0.0));
            assert_eq!(is_red(side), is_side_red);
            assert_eq!(is_red(behind), !is_side_red);
        }
    }

    #[test]
    fn what_is_hidden_leaves_no_trace_in_a_picture() {
        let others = "name = 'block'\nposition = [0.12, 0, 0]
            [[collider]]\nname = 'ball'\nshape = 'sphere'\nradius = 0.03\nposition = [-0.1, 0.05, 0]
            [[tie]]\nname = 'thread'\nfrom = { body = 0, at = [0, 0.1, 0] }\nto = { at = [0, 0.2, 0] }";
        let mut scene = scene_of(&[BOX, BOX, others]);
        scene.camera = stage().camera;
        let mut earlier = quickly(&mut scene);
        for name in ["block", "ball", "thread"] {
            let item = scene.find(name).unwrap();
            let mut without = scene.clone();
            without.remove(item);
            scene.set_visible(item, false);
            let picture = quickly(&mut scene);
            assert!(picture.rgba() != earlier.rgba(), "{name}");
            let expected = quickly(&mut without);
            let pairs = picture.rgba().iter().zip(expected.rgba());
            let worst = pairs.map(|(a, b)| a.abs_diff(*b)).max().unwrap();
            assert!(worst <= 2, "{name}: {worst}");
            earlier = picture;
        }
    }
}
