//! One posed scene, as Blender and gltfpack save it, against what Blender shows. See `tests/fixtures/make_posed.py`.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};
use tetskin::glam::Vec3;
use tetskin::{Surface, io};

use crate::common::*;
use crate::gltf_builder::Gltf;

const COMPRESSED: [&str; 3] = ["draco.glb", "meshopt_ext.glb", "meshopt_khr.glb"];

fn read(name: &str) -> Vec<u8> {
    fs::read(fixture("posed").join(name)).unwrap()
}

#[derive(Clone, Copy, Debug)]
struct Corner {
    position: Vec3,
    normal: Vec3,
    color: Vec3,
}

fn corners(model: &Surface) -> Vec<Corner> {
    let saved = Gltf::saved(model);
    let [positions, normals, colors] =
        ["POSITION", "NORMAL", "COLOR_0"].map(|name| saved.corners::<Vec3>(name));
    let corner = |i: usize| Corner {
        position: positions[i],
        normal: normals[i],
        color: colors[i],
    };
    (0..positions.len()).map(corner).collect()
}

#[test]
fn a_mirrored_rig_with_shape_keys_and_instances_loads_as_blender_shows_it() {
    /// Blender works out new normals for the posed faces, where we turn those of the file.
    const MAX_DEGREES: f32 = 20.0;
    let shown = io::surface_from_bytes(&read("shown.obj")).unwrap();
    let expected = corners(&shown);
    // The scene is about 10 across. The larger tolerances are for quantized positions and weights.
    for (name, tolerance) in [
        ("plain.glb", 1e-4),
        ("y_up.fbx", 1e-4),
        ("z_up.fbx", 1e-4),
        ("draco.glb", 3e-3),
        ("quantized.glb", 1e-2),
        ("meshopt_ext.glb", 1e-2),
        ("meshopt_khr.glb", 1e-2),
    ] {
        let model = io::surface_from_bytes(&read(name)).unwrap();
        assert_eq!(model.warnings(), [""; 0], "{name}");
        assert_eq!(model.triangles().len(), shown.triangles().len(), "{name}");
        let volume = signed_volume(model.triangles());
        assert!(
            (volume / signed_volume(shown.triangles()) - 1.0).abs() < 0.01,
            "{name}: {volume}"
        );
        for corner in corners(&model) {
            let distance = |other: &&Corner| other.position.distance(corner.position);
            let nearest = expected
                .iter()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .unwrap();
            let place = format!("{name}: {corner:?} for {nearest:?}");
            assert!(distance(&nearest) < tolerance, "{place}");
            assert!(
                corner.normal.angle_between(nearest.normal).to_degrees() < MAX_DEGREES,
                "{place}"
            );
            assert!(corner.color.abs_diff_eq(nearest.color, 0.02), "{place}");
        }
    }
}

/// The two chunks of a GLB.
#[derive(Clone)]
struct Glb {
    json: Value,
    binary: Vec<u8>,
}

impl Glb {
    fn of(name: &str) -> Self {
        let bytes = read(name);
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Self {
            json: serde_json::from_slice(&bytes[20..20 + length]).unwrap(),
            binary: bytes[28 + length..].to_vec(),
        }
    }

    fn load(&self) -> tetskin::Result<Surface> {
        let word = |value: usize| (value as u32).to_le_bytes();
        let json = self.json.to_string().into_bytes();
        let total = 28 + json.len() + self.binary.len();
        let header = [*b"glTF", word(2), word(total), word(json.len()), *b"JSON"];
        let middle = [word(self.binary.len()), *b"BIN\0"];
        io::surface_from_bytes(
            &[
                header.as_flattened(),
                &json,
                middle.as_flattened(),
                &self.binary,
            ]
            .concat(),
        )
    }

    /// The error that the file gives with one value of its JSON replaced.
    fn error_with(&self, pointer: &str, value: u64) -> tetskin::Error {
        let mut edited = self.clone();
        *edited.json.pointer_mut(pointer).unwrap() = value.into();
        edited.load().unwrap_err()
    }
}

#[test]
fn a_meshopt_view_may_not_declare_more_than_the_limit_or_its_stream_holds() {
    let glb = Glb::of("meshopt_ext.glb");
    let stream = "/bufferViews/0/extensions/EXT_meshopt_compression";
    for (key, value, cause) in [
        ("count", 1 << 40, "limit of 2048 MiB"),
        ("count", 50_000_000, "cannot hold 50000000 elements"),
        ("byteStride", 6, "of 6 bytes"),
        ("byteLength", 40, "meshopt data is damaged or cut short"),
        ("byteOffset", 1 << 40, "past the end"),
    ] {
        assert_mentions(glb.error_with(&format!("{stream}/{key}"), value), &[cause]);
    }
}

#[test]
fn a_meshopt_fallback_need_not_exist() {
    let mut glb = Glb::of("meshopt_khr.glb");
    glb.json["buffers"][1]["uri"] = "missing.fallback.bin".into();
    assert_eq!(glb.load().unwrap().triangles().len(), 480);
}

#[test]
fn a_draco_stream_may_not_hold_more_than_is_declared_nor_declare_more_than_the_limit() {
    let glb = Glb::of("draco.glb");
    let primitive = &glb.json["meshes"][0]["primitives"][0];
    let indices = format!("/accessors/{}/count", primitive["indices"]);
    let positions = format!("/accessors/{}/count", primitive["attributes"]["POSITION"]);
    let view = &primitive["extensions"]["KHR_draco_mesh_compression"]["bufferView"];
    for (pointer, value, cause) in [
        (&indices, 30, "Draco data is damaged"),
        (&indices, 60_000_003, "limit of 20000000 triangles"),
        (&positions, 100_000_000, "limit of 250000000 numbers"),
        (
            &format!("/bufferViews/{view}/byteLength"),
            100,
            "Draco data is damaged",
        ),
    ] {
        assert_mentions(glb.error_with(pointer, value), &[cause]);
    }
}

/// Every number in some JSON.
fn numbers(json: &mut Value) -> Vec<&mut Value> {
    match json {
        Value::Number(_) => vec![json],
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(members) => members.values_mut().flat_map(numbers).collect(),
        _ => Vec::new(),
    }
}

/// The damage is too slight to make a much larger model.
fn is_sane(model: tetskin::Result<Surface>) -> bool {
    model.ok().is_none_or(|model| {
        let corners = model.triangles().as_flattened();
        corners.len() < 100_000 && corners.iter().all(|corner| corner.is_finite())
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_stream_gives_a_model_or_an_error(
        name in prop::sample::select(&COMPRESSED[..]),
        edits in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4),
    ) {
        let mut glb = Glb::of(name);
        for (at, byte) in edits {
            *at.get_mut(&mut glb.binary) = byte;
        }
        prop_assert!(is_sane(glb.load()));
    }

    #[test]
    fn a_wrong_number_in_the_json_gives_a_model_or_an_error(
        name in prop::sample::select([&COMPRESSED[..], &["plain.glb"]].concat()),
        edits in prop::collection::vec((any::<Index>(), prop_oneof![
            (0..20u64).prop_map(Value::from),
            (0..64u32).prop_map(|bits| json!(u64::MAX >> bits)),
            prop::sample::select(vec![json!(-1), json!(1e300), json!(5120), json!(5126), Value::Null]),
        ]), 1..3),
    ) {
        let mut glb = Glb::of(name);
        for (at, value) in edits {
            **at.get_mut(&mut numbers(&mut glb.json)) = value;
        }
        prop_assert!(is_sane(glb.load()));
    }

    #[test]
    fn a_damaged_rig_in_an_fbx_gives_a_model_or_an_error(damage in damage()) {
        prop_assert!(is_sane(io::surface_from_bytes(&damage.done_to(&read("y_up.fbx")))));
    }
}
