//! How materials are drawn: alpha, filters and sets of UVs. These need an adapter, and fail without one.

use serde_json::{Value, json};
use tempfile::TempDir;
use tetskin::glam::{DQuat, DVec3, Vec3, dvec3};
use tetskin::mesh::BoxBuilder;
use tetskin::render::View;
use tetskin::{Camera, Filter, Look, Progress, Scene, Texture, bake, io};

use crate::common::*;
use crate::pixels::{difference, floating, pixel, render};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];

/// A square of a glTF file, which faces along Z until it is turned.
#[derive(Clone)]
struct Square {
    z: f64,
    half_side: f64,
    turn: DQuat,
    /// Linear RGBA, for its vertices.
    color: [f32; 4],
    material: usize,
}

fn square(z: f64, half_side: f64, material: usize) -> Square {
    Square {
        z,
        half_side,
        turn: DQuat::IDENTITY,
        color: [1.0; 4],
        material,
    }
}

fn cube(half_side: f64, material: usize) -> Vec<Square> {
    let ways = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    ways.map(|way| Square {
        turn: DQuat::from_rotation_arc(DVec3::Z, way),
        ..square(half_side, half_side, material)
    })
    .collect()
}

/// A material of one linear colour.
fn plain(color: [f32; 4], mode: &str) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}, "alphaMode": mode})
}

/// A material with the image. Texture 0 blends its texels, and texture 1 takes the nearest.
fn textured(texture: usize, mode: &str) -> Value {
    let pbr = json!({"baseColorTexture": {"index": texture}, "metallicFactor": 0});
    json!({"pbrMetallicRoughness": pbr, "alphaMode": mode})
}

fn image(width: u32, texels: &[[u8; 4]]) -> Texture {
    Texture::from_rgba(width, texels.len() as u32 / width, texels.concat()).unwrap()
}

/// White on its left half, and clear black on its right.
fn half_clear() -> Texture {
    image(4, &[[255; 4], [255; 4], [0; 4], [0; 4]])
}

/// A folder with `m.gltf`. Each square has the whole image, and its second UVs mirror its first.
fn model(squares: &[Square], materials: &[Value], image: &Texture) -> TempDir {
    let mut floats: Vec<f32> = Vec::new();
    let mut accessors = Vec::new();
    let mut add = |kind: &str, values: Vec<f32>| {
        accessors.push(json!({"bufferView": 0, "byteOffset": 4 * floats.len(),
            "componentType": 5126, "count": 6, "type": kind}));
        floats.extend(values);
        accessors.len() - 1
    };
    let corners = [[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]];
    let corners = corners.map(|corner| corner.map(f64::from));
    let uvs = |way: f64| corners.map(|[x, y]| [way * x, -y].map(|at| 0.5 + 0.5 * at as f32));
    let mut primitives = Vec::new();
    for square in squares {
        let place = |[x, y]: [f64; 2]| {
            let flat = dvec3(x * square.half_side, y * square.half_side, square.z);
            (square.turn * flat).as_vec3().to_array()
        };
        let attributes = json!({
            "POSITION": add("VEC3", corners.map(place).concat()),
            "TEXCOORD_0": add("VEC2", uvs(1.0).concat()),
            "TEXCOORD_1": add("VEC2", uvs(-1.0).concat()),
        });
        let mut primitive = json!({"attributes": attributes, "material": square.material});
        if square.color != [1.0; 4] {
            primitive["attributes"]["COLOR_0"] = add("VEC4", square.color.repeat(6)).into();
        }
        primitives.push(primitive);
    }
    let bytes = 4 * floats.len();
    let clamp = 33071;
    let nearest = 9728;
    let file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": primitives}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": bytes}],
        "buffers": [{"uri": "m.bin", "byteLength": bytes}],
        "materials": materials,
        "textures": [{"source": 0, "sampler": 0}, {"source": 0, "sampler": 1}],
        "samplers": [{"wrapS": clamp, "wrapT": clamp}, {"magFilter": nearest, "minFilter": nearest}],
        "images": [{"uri": "m.png"}],
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.gltf"), file.to_string()).unwrap();
    std::fs::write(folder.path().join("m.bin"), bytemuck::cast_slice(&floats)).unwrap();
    image.save_png(folder.path().join("m.png")).unwrap();
    folder
}

/// A scene of these tables with no floor, seen along -Z.
fn staged(tables: &str, folder: &TempDir) -> Scene {
    let text = format!("[world]\nground = false\n{tables}");
    let mut scene = Scene::from_toml(&text, folder.path()).unwrap();
    scene.camera = Some(Camera::new(DVec3::Z * 4.0, DVec3::ZERO));
    scene
}

fn prop(squares: &[Square], materials: &[Value], image: &Texture) -> Scene {
    let folder = model(squares, materials, image);
    staged("[[prop]]\nmesh = 'm.gltf'", &folder)
}

/// Checks the unlit colour at each point.
#[track_caller]
fn assert_shows(scene: &mut Scene, expected: &[(DVec3, [u8; 3])]) {
    let picture = render(scene, View::Albedo);
    for &(point, color) in expected {
        let found = pixel(&picture, scene, point);
        assert!(
            difference(found, color) <= 3,
            "{found:?} at {point}, not {color:?}"
        );
    }
}

/// A linear colour as sRGB bytes. It must not be near black, unless it is black.
fn encoded(linear: Vec3) -> [u8; 3] {
    let curve = |value: f32| 1.055 * value.powf(1.0 / 2.4) - 0.055;
    linear
        .to_array()
        .map(|value| (255.0 * curve(value)).round() as u8)
}

#[test]
fn a_cut_out_shows_what_is_behind_it_as_a_prop_and_as_a_collider_and_once_saved() {
    let squares = [square(0.0, 1.0, 0), square(0.01, 1.0, 1)];
    let red = plain([1.0, 0.0, 0.0, 1.0], "OPAQUE");
    let expected = [(DVec3::X * -0.6, WHITE), (DVec3::X * 0.6, RED)];
    for mode in ["MASK", "BLEND"] {
        let folder = model(&squares, &[red.clone(), textured(0, mode)], &half_clear());
        for table in ["[[prop]]", "[[collider]]\nshape = 'mesh'"] {
            let mut scene = staged(&format!("{table}\nmesh = 'm.gltf'"), &folder);
            assert_shows(&mut scene, &expected);
            let saved = tempfile::tempdir().unwrap();
            let path = saved.path().join("saved.toml");
            scene.save(&path).unwrap();
            assert_shows(&mut Scene::open(&path).unwrap(), &expected);
        }
    }
}

#[test]
fn alphas_multiply_and_blend_in_linear_light() {
    let mut pane = textured(0, "BLEND");
    pane["pbrMetallicRoughness"]["baseColorFactor"] = json!([0, 0, 1, 0.8]);
    let front = Square {
        color: [1.0, 1.0, 1.0, 0.6],
        ..square(0.1, 1.0, 0)
    };
    // The pane comes first in the file, and must be drawn last.
    let materials = [pane, plain([1.0, 0.0, 0.0, 1.0], "OPAQUE")];
    let texel = image(1, &[[255, 255, 255, 191]]);
    let mut scene = prop(&[front, square(0.0, 1.0, 1)], &materials, &texel);
    let alpha = 0.8 * 0.6 * 191.0 / 255.0;
    let expected = encoded(Vec3::X.lerp(Vec3::Z, alpha));
    assert_shows(&mut scene, &[(DVec3::ZERO, expected)]);
}

#[test]
fn translucent_parts_blend_from_far_to_near_in_any_order() {
    let green = [0.0, 1.0, 0.0, 0.6];
    let blue = [0.0, 0.0, 1.0, 0.6];
    let expected = encoded(Vec3::X.lerp(Vec3::Y, 0.6).lerp(Vec3::Z, 0.6));
    let red = plain([1.0, 0.0, 0.0, 1.0], "OPAQUE");
    let wall = vec![square(-1.0, 1.0, 0)];

    // Two shells with one centre, of a material each.
    for [inner, outer] in [[1, 2], [2, 1]] {
        let mut materials = vec![red.clone(); 3];
        materials[inner] = plain(green, "BLEND");
        materials[outer] = plain(blue, "BLEND");
        let squares = [wall.clone(), cube(0.2, inner), cube(0.4, outer)].concat();
        let mut scene = prop(&squares, &materials, &half_clear());
        assert_shows(&mut scene, &[(DVec3::ZERO, expected)]);
    }

    // Two panes of one material, with the nearer first.
    let pane = |z, color| Square {
        color,
        ..square(z, 0.5, 1)
    };
    let squares = [wall, vec![pane(0.5, blue), pane(0.0, green)]].concat();
    let mut scene = prop(&squares, &[red, plain([1.0; 4], "BLEND")], &half_clear());
    assert_shows(&mut scene, &[(DVec3::ZERO, expected)]);
}

#[test]
fn the_colour_of_clear_texels_leaves_no_fringe_from_near_or_far() {
    let stripes = [[255; 4], [255; 4], [0; 4]].repeat(400);
    let squares = [square(0.0, 1.0, 0), square(0.01, 1.0, 1)];
    let across: Vec<_> = (-18..=18)
        .map(|step| (DVec3::X * 0.05 * f64::from(step), WHITE))
        .collect();
    for image in [half_clear(), image(1200, &stripes)] {
        for mode in ["MASK", "BLEND"] {
            let materials = [plain([1.0; 4], "OPAQUE"), textured(0, mode)];
            assert_shows(&mut prop(&squares, &materials, &image), &across);
        }
    }
}

#[test]
fn a_decal_does_not_fight_with_the_surface_that_it_lies_in() {
    let turn = DQuat::from_rotation_y(1.1) * DQuat::from_rotation_x(0.3);
    let turned = |half_side, material| Square {
        turn,
        ..square(0.0, half_side, material)
    };
    let steps = (-8..=8).map(|step| 0.05 * f64::from(step));
    let points = steps
        .clone()
        .flat_map(|x| steps.clone().map(move |y| turn * dvec3(x, y, 0.0)));
    for (wall, mode, alpha) in [
        ("OPAQUE", "MASK", 1.0),
        ("OPAQUE", "BLEND", 0.5),
        ("BLEND", "BLEND", 1.0),
    ] {
        let materials = [
            plain([0.0, 1.0, 0.0, alpha], mode),
            plain([1.0, 0.0, 0.0, 1.0], wall),
        ];
        let mut scene = prop(
            &[turned(0.53, 0), turned(1.0, 1)],
            &materials,
            &half_clear(),
        );
        let color = encoded(Vec3::X.lerp(Vec3::Y, alpha));
        let expected: Vec<_> = points.clone().map(|point| (point, color)).collect();
        assert_shows(&mut scene, &expected);
    }
}

#[test]
fn a_shadow_is_as_dark_as_what_casts_it_is_opaque() {
    // The sun is to the left of the eye, so the roof's shadow falls to the right, and away.
    let floor_under = |material: Value| {
        let roof = Square {
            turn: DQuat::from_rotation_arc(DVec3::Z, DVec3::Y),
            ..square(1.0, 1.0, 0)
        };
        let folder = model(&[roof], &[material], &half_clear());
        let mut scene = Scene::from_toml("[[prop]]\nmesh = 'm.gltf'", folder.path()).unwrap();
        scene.camera = Some(Camera::new(dvec3(0.5, 0.9, 4.0), DVec3::X * 0.5));
        let picture = render(&mut scene, View::Shaded);
        [0.05, 1.05].map(|x| pixel(&picture, &scene, dvec3(x, 0.0, -0.5))[1])
    };
    let [dark, _] = floor_under(plain([1.0; 4], "OPAQUE"));
    let [half, _] = floor_under(plain([1.0, 1.0, 1.0, 0.5], "BLEND"));
    let [lit, lit_right] = floor_under(plain([1.0, 1.0, 1.0, 0.0], "BLEND"));
    assert!(dark + 10 < half, "{dark} and {half}");
    assert!(half + 10 < lit, "{half} and {lit}");

    let [under_solid, under_hole] = floor_under(textured(0, "MASK"));
    assert!(under_solid.abs_diff(dark) <= 3, "{under_solid} for {dark}");
    assert!(
        under_hole.abs_diff(lit_right) <= 3,
        "{under_hole} for {lit_right}"
    );
}

#[test]
fn bodies_and_opaque_materials_ignore_the_alpha_of_their_images() {
    // It is fine enough to be drawn from its mipmaps.
    let stripes = |alpha| {
        image(
            2048,
            &[[200, 30, 30, 255], [30, 30, 200, alpha]].repeat(1024),
        )
    };
    let as_body = |alpha| {
        let (mut scene, id) = floating("cube");
        scene.look_mut(id).albedo = Some(stripes(alpha));
        render(&mut scene, View::Shaded)
    };
    let as_prop = |alpha| {
        let mut scene = prop(&cube(0.5, 0), &[textured(0, "OPAQUE")], &stripes(alpha));
        render(&mut scene, View::Shaded)
    };
    assert!(as_body(0).rgba() == as_body(255).rgba());
    assert!(as_prop(0).rgba() == as_prop(255).rgba());
}

#[test]
fn each_map_of_a_prop_has_its_own_uvs() {
    // As a normal map, its left half leans to the right. As occlusion, its right half is dark.
    let halves = image(2, &[[218, 128, 218, 255], [128, 128, 255, 255]]);
    for (slot, view) in [
        ("normalTexture", View::Normals),
        ("occlusionTexture", View::Shaded),
    ] {
        let sides = |set: usize| {
            let mut material = textured(1, "OPAQUE");
            material["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
                json!({"KHR_texture_transform": {"scale": [0.1, 0.1]}});
            material[slot] = json!({"index": 1, "texCoord": set});
            let mut scene = prop(&[square(0.0, 1.0, 0)], &[material], &halves);
            let picture = render(&mut scene, view);
            [-0.5, 0.5].map(|x| i32::from(pixel(&picture, &scene, DVec3::X * x)[0]))
        };
        let [left, right] = sides(0);
        assert!(left > right + 10, "{slot}: {left} and {right}");
        let [left, right] = sides(1);
        match view {
            // With u mirrored, the lean is mirrored too.
            View::Normals => assert!(left > right + 80, "{left} and {right}"),
            _ => assert!(left + 10 < right, "{left} and {right}"),
        }
    }
}

#[test]
fn a_nearest_texture_is_four_flat_squares_however_it_is_opened() {
    let quarters = image(
        2,
        &[RED, GREEN, BLUE, WHITE].map(|[r, g, b]| [r, g, b, 255]),
    );
    let folder = model(&cube(0.75, 0), &[textured(1, "OPAQUE")], &quarters);
    let path = |name: &str| folder.path().join(name);
    let mut expected = Vec::new();
    for (way, color) in [[-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
        .into_iter()
        .zip([RED, GREEN, BLUE, WHITE])
    {
        for reach in [0.06, 0.3, 0.62] {
            expected.push((dvec3(way[0] * reach, way[1] * reach, 0.75), color));
        }
    }
    let assert_flat = |tables: &str| {
        println!("{tables}");
        assert_shows(&mut staged(tables, &folder), &expected);
    };
    assert_flat("[[prop]]\nmesh = 'm.gltf'");
    assert_flat("[[body]]\nmesh = 'm.gltf'\ntets = 100");

    // With the model's own UVs and image.
    let mesh = BoxBuilder::new([1.5; 3]).cells([2; 3]).build().unwrap();
    let original = io::load_surface(path("m.gltf")).unwrap();
    let (texturing, _) = bake::keep_own_uvs(&mesh, &original, &Progress::default()).unwrap();
    let mut scene = staged("", &folder);
    let id = scene.add(body(mesh.clone()), Look::default());
    scene.assign(id, &texturing).unwrap();
    assert_eq!(scene.look_mut(id).filter, Filter::Nearest);
    assert_shows(&mut scene, &expected);

    // And from each kind of file that those can be written to.
    io::save_tets(&mesh, path("own.vtu")).unwrap();
    texturing.save_beside(path("own.vtu")).unwrap();
    assert_flat("[[body]]\nmesh = 'own.vtu'");
    for name in ["skin.glb", "skin.obj"] {
        scene.export(path(name)).unwrap();
        assert_flat(&format!("[[prop]]\nmesh = '{name}'"));
    }
    scene.save(path("saved.toml")).unwrap();
    assert_shows(&mut Scene::open(path("saved.toml")).unwrap(), &expected);
}
