//! The skins, series and recordings that other programs open.

use std::fs;

use gltf_json::validation::Validate;
use quick_xml::events::Event;
use serde_json::Value;
use tetskin::glam::{DVec3, Vec2, Vec3, Vec4};
use tetskin::{CutMode, Interior, Layer, Scene, io};

use crate::cli::{call, folder_with, json_of};
use crate::common::*;
use crate::formats::MEDIT;
use crate::models::{checker, color_at, uv_near};

const FALLING: &str = "[world]\nground = false\n[[body]]\nmesh = 'builtin:cube'\nsize = 0.1";

/// The two chunks of a `.glb` file, read with no help from the crate.
pub struct Glb {
    pub json: Value,
    binary: Vec<u8>,
}

impl Glb {
    pub fn of(scene: &mut Scene) -> Self {
        let folder = folder_with(&[]);
        scene.export(folder.path().join("a.glb")).unwrap();
        let bytes = fs::read(folder.path().join("a.glb")).unwrap();
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!(word(8), bytes.len());
        assert_eq!(word(12) % 4, 0);
        let (text, rest) = bytes[20..].split_at(word(12));
        Self {
            json: serde_json::from_slice(text).unwrap(),
            binary: rest.get(8..).unwrap_or_default().to_vec(),
        }
    }

    fn item(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    pub fn values<T: bytemuck::Pod>(&self, accessor: &Value) -> Vec<T> {
        let view = self.item(
            "bufferViews",
            &self.item("accessors", accessor)["bufferView"],
        );
        let start = view["byteOffset"].as_u64().unwrap() as usize;
        let length = view["byteLength"].as_u64().unwrap() as usize;
        self.binary[start..start + length]
            .chunks(size_of::<T>())
            .map(bytemuck::pod_read_unaligned)
            .collect()
    }
}

/// Two cubes of 0.1 m side by side, each cut in two.
fn cut_cubes() -> Scene {
    let mut scene = Scene::from_toml(
        &format!("{FALLING}\n[[body]]\nmesh = 'builtin:cube'\nsize = 0.1\nposition = [0, 0, 0.2]"),
        "",
    )
    .unwrap();
    let ids: Vec<_> = scene.world.bodies().map(|(id, _)| id).collect();
    for id in ids {
        scene.look_mut(id).crease_angle = 60.0;
    }
    scene.world.cut(&guillotine(0.01), CutMode::Exact);
    scene
}

/// Checks that a primitive's tangents follow its UVs, and gives its part of the enclosed volume.
fn check_primitive(glb: &Glb, primitive: &Value) -> f64 {
    let attributes = &primitive["attributes"];
    let points = glb.values::<Vec3>(&attributes["POSITION"]);
    let normals = glb.values::<Vec3>(&attributes["NORMAL"]);
    let uvs = glb.values::<Vec2>(&attributes["TEXCOORD_0"]);
    let tangents = glb.values::<Vec4>(&attributes["TANGENT"]);
    let mut volume = 0.0;
    for face in glb.values::<[u32; 3]>(&primitive["indices"]) {
        let [a, b, c] = face.map(|i| i as usize);
        volume += f64::from(points[a].dot(points[b].cross(points[c]))) / 6.0;
        // A normal map's red runs right in the image, and its green up.
        let right = tangents[a].truncate();
        let up = normals[a].cross(right) * tangents[a].w;
        let edge = points[b] - points[a];
        let by_tangents = Vec2::new(edge.dot(right), edge.dot(up));
        let in_image = (uvs[b] - uvs[a]) * Vec2::new(1.0, -1.0);
        assert!(by_tangents.normalize().dot(in_image.normalize()) > 0.9);
    }
    volume
}

#[test]
fn a_glb_has_a_textured_node_for_each_piece_with_tangents_that_follow_its_uvs() {
    let glb = Glb::of(&mut cut_cubes());
    let root: gltf_json::Root = serde_json::from_value(glb.json.clone()).unwrap();
    root.validate(&root, gltf_json::Path::new, &mut |path, error| {
        panic!("{}: {error}", path())
    });
    let names: Vec<_> = root
        .nodes
        .iter()
        .map(|node| node.name.as_deref().unwrap())
        .collect();
    assert_eq!(
        names,
        [
            "body0_piece0",
            "body0_piece1",
            "body1_piece0",
            "body1_piece1"
        ]
    );

    let mut volume = 0.0;
    for (number, mesh) in glb.json["meshes"].as_array().unwrap().iter().enumerate() {
        let names = [format!("skin{}", number / 2), "interior".to_owned()];
        for (part, name) in names.iter().enumerate() {
            let primitive = &mesh["primitives"][part];
            let material = glb.item("materials", &primitive["material"]);
            assert_eq!(material["name"], *name);
            assert!(material["pbrMetallicRoughness"]["baseColorTexture"].is_object());
            volume += check_primitive(&glb, primitive);
        }
    }
    assert_close(volume, 0.002, 1e-4);
}

#[test]
fn the_glb_of_an_empty_scene_has_no_empty_list() {
    let glb = Glb::of(&mut Scene::default());
    for (key, list) in glb.json.as_object().unwrap() {
        assert_ne!(list, &Value::Array(vec![]), "{key}");
    }
}

#[test]
fn each_body_brings_its_own_layers_and_regions_to_the_one_interior() {
    let mut scene = cut_cubes();
    let ids: Vec<_> = scene.world.bodies().map(|(id, _)| id).collect();
    scene.look_mut(ids[0]).interior.layers = vec![
        Layer::new(0.02, [0.0, 1.0, 0.0]),
        Layer::new(1.0, [0.0, 0.0, 1.0]),
    ];
    scene.look_mut(ids[1]).interior = Interior::watermelon();
    scene
        .look_mut(ids[1])
        .interior
        .region_colors
        .insert(0, [1.0, 0.0, 0.0]);
    let folder = folder_with(&[]);
    for path in ["a.obj", "a.glb", "a.ply"].map(|name| folder.path().join(name)) {
        scene.export(&path).unwrap();
        let model = io::load_surface(&path).unwrap();
        let interior = model.textures().pop().unwrap();
        for ([y, z], color) in [
            ([0.043, 0.003], DVec3::Y),
            ([0.002, 0.003], DVec3::Z),
            ([0.002, 0.203], DVec3::X),
        ] {
            let found = color_at(&interior, uv_near(&model, DVec3::new(0.01, y, z)));
            assert!(
                found.abs_diff_eq(255.0 * color, 12.0),
                "{path:?} has {found} for {color}"
            );
        }
    }
}

#[cfg(feature = "render")]
#[test]
fn an_exported_cut_face_looks_as_the_renderer_draws_it() {
    use tetskin::render::View;

    use crate::pixels::{difference, floating, halve, pixel, render};

    let mut random = Random(3);
    let folder = folder_with(&[]);
    let points: Vec<_> = (0..2000)
        .map(|_| (random.vector() * 0.085).with_x(0.02))
        .collect();
    for (interior, name) in [
        (Interior::watermelon(), "a.glb"),
        (Interior::flesh(), "a.obj"),
    ] {
        let (mut scene, id) = floating("watermelon");
        scene.look_mut(id).interior = interior;
        halve(&mut scene, id, CutMode::Exact, 0);
        scene.export(folder.path().join(name)).unwrap();
        let mut exported = Scene::from_toml("[world]\nground = false", "").unwrap();
        exported.show(&io::load_surface(folder.path().join(name)).unwrap());
        for view in [View::Albedo, View::Normals] {
            let [drawn, baked] = [&mut scene, &mut exported].map(|scene| {
                scene.camera = Some(tetskin::Camera::new([0.32, 0.0, 0.0], [0.02, 0.0, 0.0]));
                let picture = render(scene, view);
                points
                    .iter()
                    .map(|&point| pixel(&picture, scene, point))
                    .collect::<Vec<_>>()
            });
            let error = |shift| {
                let pairs = drawn.iter().zip(baked.iter().cycle().skip(shift));
                pairs
                    .map(|(&a, &b)| f64::from(difference(a, b)))
                    .sum::<f64>()
                    / points.len() as f64
            };
            println!(
                "{name}, {view:?}: off by {:.2} of 255, against {:.2} by chance",
                error(0),
                error(1)
            );
            assert!(error(0) < 4.0);
            assert!(error(0) < error(1) / 4.0);
        }
    }
}

#[test]
fn a_series_lists_each_kept_frame_at_its_time() {
    let folder = folder_with(&[("fall.toml", FALLING)]);
    json_of(
        &folder,
        "run fall.toml --frames 25 --every 10 --export <a&\"b>.pvd --report -",
    );
    let text = fs::read_to_string(folder.path().join("<a&\"b>.pvd")).unwrap();
    let mut reader = quick_xml::Reader::from_str(&text);
    let mut frames = Vec::new();
    while let event = reader.read_event().unwrap()
        && event != Event::Eof
    {
        let Event::Empty(step) = event else { continue };
        let attribute = |key| step.try_get_attribute(key).unwrap().unwrap().value;
        let time = attribute("timestep").parse::<f64>().unwrap();
        let file = attribute("file");
        let mesh = io::load_tets(folder.path().join(&*file)).unwrap();
        assert!((mesh.bounds().center().y + G * time * time / 2.0).abs() < 0.01);
        frames.push((60.0 * time).round());
    }
    assert_eq!(frames, [0.0, 10.0, 20.0, 25.0]);

    fs::create_dir(folder.path().join("b_00002.vtu")).unwrap();
    let before = fs::read_dir(folder.path()).unwrap().count();
    assert_eq!(
        call(&folder, "run fall.toml --frames 5 --export b.pvd")
            .status
            .code(),
        Some(1)
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), before);
}

/// A frame of a GIF, as a viewer shows it.
#[cfg(feature = "render")]
struct GifFrame {
    /// In hundredths of a second.
    delay: u16,
    rgba: Vec<u8>,
}

/// Plays a GIF whose frames all cover the whole picture. Transparent pixels keep their last colour.
#[cfg(feature = "render")]
fn play_gif(path: &std::path::Path, pixels: usize) -> Vec<GifFrame> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(fs::File::open(path).unwrap()).unwrap();
    let mut screen = vec![[0; 4]; pixels];
    let mut frames = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        for (old, new) in screen.iter_mut().zip(frame.buffer.as_chunks::<4>().0) {
            if new[3] > 0 {
                *old = *new;
            }
        }
        frames.push(GifFrame {
            delay: frame.delay,
            rgba: screen.concat(),
        });
    }
    frames
}

#[cfg(feature = "render")]
#[test]
fn a_gif_keeps_time_and_ends_on_the_last_frame_from_a_still_camera() {
    let camera = "[camera]\neye = [0.2, 0.1, 0.5]\ntarget = [0, -0.05, 0]\n";
    let folder = folder_with(&[
        ("free.toml", FALLING),
        ("aimed.toml", &format!("{camera}{FALLING}")),
    ]);
    let play = |scene: &str| {
        json_of(
            &folder,
            &format!("run {scene} --frames 10 --size 96x72 --render a.gif --report -"),
        );
        play_gif(&folder.path().join("a.gif"), 96 * 72)
    };
    let error = |a: &[u8], b: &[u8]| {
        a.iter()
            .zip(b)
            .map(|(a, b)| f64::from(a.abs_diff(*b)))
            .sum::<f64>()
            / (96.0 * 72.0 * 3.0)
    };

    let screens = play("aimed.toml");
    assert_eq!(
        screens
            .iter()
            .map(|screen| screen.delay)
            .collect::<Vec<_>>(),
        [3, 4, 3, 3, 4, 3]
    );
    json_of(
        &folder,
        "run aimed.toml --frames 10 --size 96x72 --render a.png --report -",
    );
    let still = tetskin::Texture::load(folder.path().join("a.png")).unwrap();
    let first = error(&screens[0].rgba, still.rgba());
    let last = error(&screens[5].rgba, still.rgba());
    println!("the first and last pictures are off the PNG by {first:.2} and {last:.2} of 255");
    assert!(last < 2.0);
    assert!(first > 6.0);

    // A camera that followed the cube would see it the same throughout.
    let screens = play("free.toml");
    assert!(error(&screens[0].rgba, &screens[5].rgba) > 3.0);
}

#[test]
fn no_output_replaces_a_texture_a_tetuv_or_a_buffer_that_was_read() {
    let scene = "[[body]]\nmesh = 'two.mesh'\nnormal_map = 'bumps.png'\n\
        [[body]]\nmesh = 'builtin:cube'\nalbedo = 'out_skin1.png'\n[[collider]]\nshape = 'mesh'\nmesh = 'textured.gltf'";
    let folder = crate::model_formats::copy_of_fixtures();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("scene.toml"), scene).unwrap();
    fs::write(at("two.mesh"), MEDIT).unwrap();
    let mut mesh = io::load_tets(at("two.mesh")).unwrap();
    for face in mesh.boundary().collect::<Vec<_>>() {
        mesh.set_wedge_uvs(face, [Vec2::ZERO, Vec2::X, Vec2::Y]);
    }
    tetskin::uv::WedgeCoords::of(&mesh)
        .save(at("two.tetuv"))
        .unwrap();
    for name in ["bumps.png", "out_skin1.png", "two_Albedo.png"] {
        checker().save_png(at(name)).unwrap();
    }

    for (output, input) in [
        ("--report bumps.png", "bumps.png"),
        ("--report two_Albedo.png", "two_Albedo.png"),
        ("--report two.tetuv", "two.tetuv"),
        ("--report textured.bin", "textured.bin"),
        ("--export out.obj", "out_skin1.png"),
    ] {
        let refusal = call(&folder, &format!("run scene.toml --frames 0 {output}")).stderr;
        assert_mentions(String::from_utf8_lossy(&refusal), &[input, "would be lost"]);
    }
    assert!(call(&folder, "export two.mesh -o two.glb").status.success());
    assert_eq!(
        io::load_surface(at("two.glb")).unwrap().textures()[0].rgba(),
        checker().rgba()
    );
}
