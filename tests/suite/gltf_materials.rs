//! The look that a glTF describes, seen in the glTF that we write for it.

use serde_json::{Value, json};
use tetskin::glam::{Vec2, Vec3, Vec4};

use crate::common::*;
use crate::gltf_builder::{Gltf, cube_corners};

const RED: [u8; 4] = [255, 0, 0, 255];
const FAINT_BLUE: [u8; 4] = [0, 0, 255, 64];

/// A cube with one texture, and UVs that are its x and y.
fn textured_cube() -> Gltf {
    let mut gltf = Gltf::cube();
    gltf.set_attribute("TEXCOORD_0", &cube_corners().map(|[x, y, _]| [x, y]));
    gltf.texture(&[RED, FAINT_BLUE]);
    gltf
}

#[test]
fn each_texture_keeps_the_set_of_uvs_that_it_names_even_in_a_mirror() {
    let mut gltf = textured_cube();
    gltf.set_attribute("TEXCOORD_1", &cube_corners().map(|[_, y, z]| [y, z]));
    gltf.set_attribute("TEXCOORD_2", &cube_corners().map(|[x, _, z]| [z, x]));
    let moved = json!({"KHR_texture_transform": {"texCoord": 2, "offset": [0.25, 0.0]}});
    gltf.set_material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 1}},
        "normalTexture": {"index": 0, "extensions": moved},
        "occlusionTexture": {"index": 0},
    }));
    gltf.json["nodes"][0]["scale"] = json!([1, -1, 1]);
    let model = gltf.load().unwrap();
    assert_eq!(model.warnings(), [""; 0]);

    let saved = Gltf::saved(&model);
    let material = &saved.json["materials"][0];
    let points = saved.corners::<Vec3>("POSITION");
    for (slot, [u, v]) in [
        (
            &material["pbrMetallicRoughness"]["baseColorTexture"],
            [1, 2],
        ),
        (&material["normalTexture"], [2, 0]),
        (&material["occlusionTexture"], [0, 1]),
    ] {
        let set = slot["texCoord"].as_u64().unwrap_or(0);
        let expected = points
            .iter()
            .map(|point| Vec2::new(point[u], point[v]).abs());
        assert_eq!(
            saved.corners::<Vec2>(&format!("TEXCOORD_{set}")),
            Vec::from_iter(expected)
        );
    }
    let transform = &material["normalTexture"]["extensions"]["KHR_texture_transform"];
    assert_eq!(transform["offset"], json!([0.25, 0.0]));
}

#[test]
fn the_first_set_of_uvs_stands_in_for_a_missing_one() {
    let mut gltf = textured_cube();
    gltf.set_material(
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 3}}}),
    );
    let model = gltf.load().unwrap();
    assert!(model.has_uvs());
    assert_mentions(model.warnings().concat(), &["TEXCOORD_3"]);
}

#[test]
fn a_textures_magnifying_filter_is_kept() {
    for filter in [9728, 9729] {
        let mut gltf = textured_cube();
        gltf.set_material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
        gltf.json["textures"][0]["sampler"] =
            gltf.push("samplers", json!({"magFilter": filter})).into();
        let saved = Gltf::saved(&gltf.load().unwrap());
        assert_eq!(saved.json["samplers"][0]["magFilter"], filter);
    }
}

#[test]
fn alpha_is_kept_from_the_factor_the_texture_and_the_vertices_unless_the_material_is_opaque() {
    for mode in ["BLEND", "MASK", "OPAQUE"] {
        let mut gltf = textured_cube();
        gltf.set_attribute("COLOR_0", &[[0.5, 1.0, 1.0, 0.2]; 8]);
        let pbr = json!({"baseColorFactor": [1, 1, 1, 0.75], "baseColorTexture": {"index": 0}});
        gltf.set_material(
            json!({"alphaMode": mode, "alphaCutoff": 0.25, "pbrMetallicRoughness": pbr}),
        );

        let saved = Gltf::saved(&gltf.load().unwrap());
        let material = &saved.json["materials"][0];
        let pbr = &material["pbrMetallicRoughness"];
        assert_eq!(material["alphaMode"].as_str().unwrap_or("OPAQUE"), mode);
        assert_eq!(
            material["alphaCutoff"].as_f64(),
            (mode == "MASK").then_some(0.25)
        );
        if mode == "OPAQUE" {
            assert_eq!(pbr["baseColorFactor"][3], 1.0);
            assert_eq!(
                saved.corners::<Vec3>("COLOR_0"),
                [Vec3::new(0.5, 1.0, 1.0); 36]
            );
        } else {
            assert_eq!(pbr["baseColorFactor"][3], 0.75);
            assert_eq!(
                saved.rgba(&pbr["baseColorTexture"]),
                [RED, FAINT_BLUE].concat()
            );
            assert_eq!(
                saved.corners::<Vec4>("COLOR_0"),
                [Vec4::new(0.5, 1.0, 1.0, 0.2); 36]
            );
        }
    }
}

fn glass(transmission: Value) -> Value {
    json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_transmission": transmission}})
}

#[test]
fn glass_is_clear_unless_there_is_nothing_else() {
    let mut gltf = textured_cube();
    let plain = gltf.json["meshes"][0].clone();
    gltf.set_material(glass(json!({"transmissionFactor": 1})));
    let alone = gltf.load().unwrap();
    assert_mentions(alone.warnings().concat(), &["all glass"]);
    assert!(Gltf::saved(&alone).json["materials"][0]["alphaMode"].is_null());

    let mesh = gltf.push("meshes", plain);
    gltf.push("nodes", json!({"mesh": mesh}));
    let model = gltf.load().unwrap();
    assert_mentions(
        model.warnings().concat(),
        &["KHR_materials_transmission", "approximated"],
    );
    let material = &Gltf::saved(&model).json["materials"][0];
    assert_eq!(material["alphaMode"], "BLEND");
    assert_eq!(material["pbrMetallicRoughness"]["baseColorFactor"][3], 0.0);
}

#[test]
fn a_transmission_textures_red_is_where_the_glass_is() {
    let mut gltf = textured_cube();
    gltf.set_material(glass(
        json!({"transmissionFactor": 0.8, "transmissionTexture": {"index": 0}}),
    ));
    let saved = Gltf::saved(&gltf.load().unwrap());
    let slot = &saved.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
    assert_eq!(saved.rgba(slot), [255, 255, 255, 51, 255, 255, 255, 255]);
}

#[test]
fn a_texture_takes_the_image_that_can_be_decoded() {
    let mut gltf = textured_cube();
    gltf.set_material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    let ktx = json!({"source": gltf.image(b"\xabKTX 20\xbb\r\n\x1a\n")});
    let mut webp = Vec::new();
    image::codecs::webp::WebPEncoder::new_lossless(&mut webp)
        .encode(&RED, 1, 1, image::ExtendedColorType::Rgba8)
        .unwrap();
    let webp = json!({"source": gltf.image(&webp)});
    gltf.json["extensionsRequired"] = json!(["KHR_texture_basisu", "EXT_texture_webp"]);

    for (texture, expected) in [
        (
            json!({"source": 0, "extensions": {"KHR_texture_basisu": ktx}}),
            &[RED, FAINT_BLUE][..],
        ),
        (
            json!({"extensions": {"KHR_texture_basisu": ktx, "EXT_texture_webp": webp}}),
            &[RED],
        ),
    ] {
        gltf.json["textures"][0] = texture;
        let model = gltf.load().unwrap();
        assert_eq!(model.textures()[0].rgba(), expected.concat());
        assert_eq!(model.warnings(), [""; 0]);
    }
    gltf.json["textures"][0] = json!({"extensions": {"KHR_texture_basisu": ktx}});
    assert_mentions(
        gltf.load().unwrap().warnings().concat(),
        &["KHR_texture_basisu"],
    );
}
