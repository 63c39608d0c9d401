//! What a bake makes of glTF's materials: alpha, filters, sets of UVs, and the maps that are kept.

use std::fs;

use serde_json::{Value, json};
use tetskin::bake::{Texturing, bake, keep_own_uvs};
use tetskin::glam::{DVec3, Vec2, dvec3};
use tetskin::{Progress, Surface, TetMesh, Texture, io};

use crate::baking::{at_resolution, textured};
use crate::cli::folder_with;
use crate::common::*;
use crate::models::*;

const RED: DVec3 = dvec3(255.0, 0.0, 0.0);
const BLUE: DVec3 = dvec3(0.0, 0.0, 255.0);
/// Two points on the front of the unit cube, in its left and right halves.
const LEFT: DVec3 = dvec3(0.25, 0.4, 1.0);
const RIGHT: DVec3 = dvec3(0.75, 0.4, 1.0);

/// Triangles of one material.
struct Part {
    triangles: Vec<Triangle>,
    material: Value,
}

/// A cube about the middle of the unit cube.
fn cube(side: f64, material: Value) -> Part {
    Part {
        triangles: brick(DVec3::splat(0.5), [side; 3]),
        material,
    }
}

fn red_cube(side: f64) -> Part {
    let pbr = json!({"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0.2});
    cube(side, json!({"pbrMetallicRoughness": pbr}))
}

fn blue_coat(alpha: f64) -> Value {
    let pbr = json!({"baseColorFactor": [0, 0, 1, alpha], "metallicFactor": 1});
    json!({"alphaMode": "BLEND", "pbrMetallicRoughness": pbr})
}

/// An image whose left and right halves have these colours.
fn halves(left: [u8; 4], right: [u8; 4]) -> Texture {
    Texture::from_rgba(8, 1, [left.repeat(4), right.repeat(4)].concat()).unwrap()
}

/// Writes a glTF and loads it. Its first UVs are x and y, and its second have u reversed. Its one
/// texture is `image`, unfiltered.
fn model(parts: &[Part], image: &Texture) -> Surface {
    let mut bytes = Vec::new();
    let mut views = Vec::new();
    let mut accessors = Vec::new();
    let mut add = |values: Vec<f64>, kind: &str, count: usize| {
        views.push(json!({"buffer": 0, "byteOffset": bytes.len(), "byteLength": 4 * values.len()}));
        bytes.extend(values.iter().flat_map(|&x| (x as f32).to_le_bytes()));
        let view = views.len() - 1;
        accessors
            .push(json!({"bufferView": view, "componentType": 5126, "count": count, "type": kind}));
        view
    };
    let mut primitives = Vec::new();
    for (number, part) in parts.iter().enumerate() {
        let points = part.triangles.as_flattened().iter();
        let count = points.len();
        let attributes = json!({
            "POSITION": add(points.clone().flat_map(|at| at.to_array()).collect(), "VEC3", count),
            "TEXCOORD_0": add(points.clone().flat_map(|at| [at.x, at.y]).collect(), "VEC2", count),
            "TEXCOORD_1": add(points.flat_map(|at| [1.0 - at.x, at.y]).collect(), "VEC2", count),
        });
        primitives.push(json!({"attributes": attributes, "material": number}));
    }
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": primitives}],
        "materials": Vec::from_iter(parts.iter().map(|part| &part.material)),
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"magFilter": 9728}],
        "images": [{"uri": "a.png"}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": "a.bin", "byteLength": bytes.len()}],
    });
    let folder = folder_with(&[("a.gltf", &gltf.to_string())]);
    fs::write(folder.path().join("a.bin"), bytes).unwrap();
    image.save_png(folder.path().join("a.png")).unwrap();
    io::load_surface(folder.path().join("a.gltf")).unwrap()
}

fn plain_model(parts: &[Part]) -> Surface {
    model(parts, &halves([0; 4], [0; 4]))
}

/// The unit cube's tets, with what was made for them.
struct Dressed {
    mesh: TetMesh,
    texturing: Texturing,
}

impl Dressed {
    fn baked(original: &Surface) -> Self {
        let mut options = at_resolution(256);
        options.occlusion = Some(false);
        Self::by(|mesh| bake(mesh, original, &options).unwrap().texturing)
    }

    fn with_own_uvs(original: &Surface) -> Self {
        Self::by(|mesh| {
            keep_own_uvs(mesh, original, &Progress::default())
                .unwrap()
                .0
        })
    }

    fn by(make: impl Fn(&TetMesh) -> Texturing) -> Self {
        let mesh = block([1.0; 3], [2; 3]);
        let texturing = make(&mesh);
        Self {
            mesh: textured(&mesh, &texturing),
            texturing,
        }
    }

    fn uv(&self, point: DVec3) -> Vec2 {
        let nearest = closest(&skin_of(&self.mesh), point);
        let face = self.mesh.boundary().nth(nearest.triangle).unwrap();
        blended_uv(self.mesh.wedge_uvs(face).unwrap(), nearest.weights)
    }

    fn albedo(&self, point: DVec3) -> DVec3 {
        color_at(self.texturing.albedo.as_ref().unwrap(), self.uv(point))
    }

    fn normal(&self, point: DVec3) -> DVec3 {
        color_at(self.texturing.normal_map.as_ref().unwrap(), self.uv(point))
    }

    fn orm(&self, point: DVec3) -> DVec3 {
        color_at(self.texturing.orm_map.as_ref().unwrap(), self.uv(point))
    }

    fn is_all(&self, color: [u8; 4]) -> bool {
        let albedo = self.texturing.albedo.as_ref().unwrap();
        albedo.rgba().chunks(4).all(|texel| texel == color)
    }
}

#[track_caller]
fn assert_near(found: DVec3, expected: DVec3) {
    assert!(found.abs_diff_eq(expected, 1.5), "{found}, not {expected}");
}

#[test]
fn a_clear_shell_shows_what_is_under_it_however_deep() {
    // The last shell is further from the skin than rays go, so only closest points find it.
    for (inner, shell) in [(0.99, 1.0), (0.5, 1.0), (1.0, 1.02), (0.5, 0.8)] {
        let original = plain_model(&[red_cube(inner), cube(shell, blue_coat(0.0))]);
        let baked = Dressed::baked(&original);
        assert!(baked.is_all([255, 0, 0, 255]), "{inner} in {shell}");
        assert_near(baked.orm(LEFT), dvec3(255.0, 51.0, 0.0));
    }
    let original = plain_model(&[red_cube(0.9), cube(1.0, blue_coat(0.0))]);
    assert!(Dressed::with_own_uvs(&original).is_all([255, 0, 0, 255]));
}

#[test]
fn half_clear_coats_tint_in_linear_light_and_bare_glass_keeps_its_colour() {
    // A half is 188 in sRGB, a quarter 137, and three quarters 225.
    let mut parts = vec![red_cube(0.98), cube(1.0, blue_coat(0.5))];
    let baked = Dressed::baked(&plain_model(&parts));
    assert_near(baked.albedo(LEFT), dvec3(188.0, 0.0, 188.0));
    assert_near(baked.orm(LEFT), dvec3(255.0, 153.0, 127.5));

    parts.push(cube(1.01, blue_coat(0.5)));
    let baked = Dressed::baked(&plain_model(&parts));
    assert_near(baked.albedo(LEFT), dvec3(137.0, 0.0, 225.0));

    for alpha in [0.0, 0.3] {
        let glass = plain_model(&[cube(1.0, blue_coat(alpha))]);
        assert!(Dressed::baked(&glass).is_all([0, 0, 255, 255]));
    }
}

#[test]
fn a_decal_or_a_cut_out_shows_what_is_behind_it_even_where_the_two_coincide() {
    let image = halves([0, 0, 255, 255], [0, 255, 0, 0]);
    for mode in ["BLEND", "MASK"] {
        for side in [1.0, 1.01] {
            let texture = json!({"index": 0});
            let pbr = json!({"baseColorTexture": texture});
            let material =
                json!({"alphaMode": mode, "pbrMetallicRoughness": pbr, "normalTexture": texture});
            let baked = Dressed::baked(&model(&[red_cube(1.0), cube(side, material)], &image));
            assert_near(baked.albedo(LEFT), BLUE);
            assert_near(baked.albedo(RIGHT), RED);
            assert_near(baked.normal(RIGHT), dvec3(128.0, 128.0, 255.0));
            assert!(baked.normal(LEFT).z < 220.0);
        }
    }
}

#[test]
fn an_opaque_material_ignores_its_alpha_and_nearest_filtering_keeps_edges_sharp() {
    let image = halves([255, 0, 0, 0], [0, 0, 255, 0]);
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let baked = Dressed::baked(&model(&[red_cube(0.99), cube(1.0, material)], &image));
    // Both points are well within the blend between two of the image's texels.
    assert_near(baked.albedo(LEFT.with_x(0.47)), RED);
    assert_near(baked.albedo(LEFT.with_x(0.53)), BLUE);
}

#[test]
fn each_map_is_read_with_its_own_uvs() {
    let image = halves([255, 0, 0, 255], [0, 0, 255, 255]);
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "occlusionTexture": {"index": 0, "texCoord": 1},
    });
    let original = model(&[cube(1.0, material)], &image);
    for dressed in [Dressed::baked(&original), Dressed::with_own_uvs(&original)] {
        assert_near(dressed.albedo(LEFT), RED);
        assert_eq!(dressed.orm(LEFT).x, 0.0);
        assert_eq!(dressed.orm(RIGHT).x, 255.0);
    }
}

#[test]
fn own_uvs_keep_the_normal_and_orm_maps() {
    let image = halves([200, 100, 220, 255], [60, 150, 240, 255]);
    let texture = json!({"index": 0});
    let mut material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": texture, "metallicRoughnessTexture": texture, "metallicFactor": 0.5},
        "normalTexture": texture,
        "occlusionTexture": texture,
    });
    let kept = Dressed::with_own_uvs(&model(&[cube(1.0, material.clone())], &image));
    assert!(kept.texturing.normal_map.as_ref().unwrap().rgba() == image.rgba());
    assert_near(kept.orm(LEFT), dvec3(200.0, 100.0, 110.0));
    assert_near(kept.orm(RIGHT), dvec3(60.0, 150.0, 120.0));

    material["normalTexture"]["scale"] = json!(0);
    let flat = Dressed::with_own_uvs(&model(&[cube(1.0, material)], &image));
    assert_near(flat.normal(LEFT), dvec3(128.0, 128.0, 255.0));
}
