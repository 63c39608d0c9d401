//! The shape that a glTF describes: its pose, its instances, and which of its nodes count.

use serde_json::{Value, json};
use tetskin::Surface;
use tetskin::glam::{DVec3, Mat4, Vec3, dvec3};

use crate::common::*;
use crate::gltf_builder::{Gltf, cube_corners};

#[track_caller]
pub fn assert_bounds(model: &Surface, min: [f64; 3], max: [f64; 3]) {
    let bounds = model.bounds();
    assert!(bounds.min.abs_diff_eq(min.into(), 1e-5), "{bounds:?}");
    assert!(bounds.max.abs_diff_eq(max.into(), 1e-5), "{bounds:?}");
}

/// Binds the whole cube to these joints, four to a set.
fn bind(gltf: &mut Gltf, sets: &[([u8; 4], [f32; 4])]) {
    for (set, &(joints, weights)) in sets.iter().enumerate() {
        let joints = gltf.bytes(&[joints; 8]);
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        gltf.set_attribute(&format!("WEIGHTS_{set}"), &[weights; 8]);
    }
}

#[test]
fn a_vertex_follows_the_joints_of_every_set_and_not_its_own_node() {
    let mut gltf = Gltf::cube();
    gltf.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [100, 0, 0]},
        {"children": [2], "translation": [0, 0, 8]},
        {"translation": [0, 5, 0]},
    ]);
    // The joints need not be in the scene.
    gltf.json["scenes"] = json!([{"nodes": [0]}]);
    let inverses = [Mat4::IDENTITY, Mat4::from_translation(-Vec3::Y)];
    let inverses = gltf.floats(&inverses.map(|matrix| matrix.to_cols_array()));
    gltf.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": inverses}]);
    // The weights add up to 2, and a joint with no weight may be anything.
    let first = ([0, 99, 0, 0], [1.5, 0.0, 0.0, 0.0]);
    let second = ([0, 1, 0, 0], [0.0, 0.5, 0.0, 0.0]);
    bind(&mut gltf, &[first, second]);
    assert_bounds(&gltf.load().unwrap(), [0.0, 1.0, 8.0], [1.0, 2.0, 9.0]);

    bind(&mut gltf, &[([1, 0, 0, 0], [0.0; 4]), ([0; 4], [0.0; 4])]);
    assert_bounds(&gltf.load().unwrap(), [0.0, 4.0, 8.0], [1.0, 5.0, 9.0]);

    bind(&mut gltf, &[([7, 0, 0, 0], [1.0; 4])]);
    assert_mentions(gltf.load().unwrap_err(), &["joint 7", "only 2"]);
}

#[test]
fn a_nodes_morph_weights_replace_its_meshs() {
    let mut gltf = Gltf::cube();
    let taller = gltf.floats(&cube_corners().map(|[_, y, _]| [0.0, y, 0.0]));
    // A sparse target with no view of its own, which moves only the last corner.
    let rows = gltf.view(&[7]);
    let values = gltf.view(bytemuck::cast_slice(&[4f32, 0.0, 0.0]));
    let sparse = json!({"count": 1, "indices": {"bufferView": rows, "componentType": 5121}, "values": {"bufferView": values}});
    let spike = gltf.push(
        "accessors",
        json!({"componentType": 5126, "type": "VEC3", "count": 8, "sparse": sparse}),
    );
    gltf.primitive()["targets"] = json!([{"POSITION": taller}, {"POSITION": spike}]);
    assert_bounds(&gltf.load().unwrap(), [0.0; 3], [1.0; 3]);

    gltf.json["meshes"][0]["weights"] = json!([1, 0.5]);
    assert_bounds(&gltf.load().unwrap(), [0.0; 3], [3.0, 2.0, 1.0]);

    gltf.json["nodes"][0]["weights"] = json!([-0.5, 0]);
    assert_bounds(&gltf.load().unwrap(), [0.0; 3], [1.0, 0.5, 1.0]);
}

#[test]
fn a_morph_turns_the_normals_whether_it_has_offsets_for_them_or_not() {
    let mut gltf = Gltf::cube();
    gltf.primitive()["indices"] = gltf.indices(&[0, 1, 2]).into();
    gltf.set_attribute("NORMAL", &[[0.0, 0.0, 1.0]; 8]);
    let tilt = gltf.floats(&cube_corners().map(|[x, _, _]| [0.0, 0.0, 2.0 * x]));
    let offsets = gltf.floats(&[[0.0, 2.0, 0.0]; 8]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    for (target, expected) in [
        (json!({"POSITION": tilt}), Vec3::new(-1.0, 0.0, 1.0)),
        (
            json!({"POSITION": tilt, "NORMAL": offsets}),
            Vec3::new(0.0, 1.0, 1.0),
        ),
    ] {
        gltf.primitive()["targets"] = json!([target]);
        for normal in Gltf::saved(&gltf.load().unwrap()).corners::<Vec3>("NORMAL") {
            assert!(normal.abs_diff_eq(expected.normalize(), 1e-6), "{normal}");
        }
    }
}

#[test]
fn instances_are_placed_within_their_node_and_count_against_the_limit() {
    let mut gltf = Gltf::cube();
    let attributes = json!({
        "TRANSLATION": gltf.floats(&[[0.0; 3], [3.0, 0.0, 0.0], [0.0, 5.0, 0.0]]),
        "ROTATION": gltf.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]]),
        "SCALE": gltf.floats(&[[1.0; 3], [1.0, 1.0, -2.0], [1.0; 3]]),
    });
    let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    gltf.json["nodes"][0] = json!({"mesh": 0, "scale": [2, 1, 1], "extensions": extensions});
    gltf.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    let model = gltf.load().unwrap();
    assert_eq!(model.triangles().len(), 36);
    assert_bounds(&model, [-2.0, 0.0, -2.0], [8.0, 5.0, 1.0]);
    assert_close(signed_volume(model.triangles()), 2.0 + 4.0 + 2.0, 1e-9);

    gltf.primitive()["indices"] = gltf.indices(&[0; 30_000]).into();
    let many = gltf.bytes(&[[0; 3]; 2001]);
    gltf.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
        json!({"TRANSLATION": many});
    assert_mentions(gltf.load().unwrap_err(), &["limit of 20000000 triangles"]);
}

/// Cubes in a row, each as far along x as its place in the list, with these members of its node.
fn row_of(nodes: impl IntoIterator<Item = Value>) -> Gltf {
    let mut gltf = Gltf::cube();
    gltf.set_material(json!({}));
    gltf.json["nodes"] = json!([]);
    for (place, mut node) in nodes.into_iter().enumerate() {
        node["mesh"] = 0.into();
        node["translation"] = json!([place, 0, 0]);
        gltf.push("nodes", node);
    }
    gltf
}

/// How far along x each of a model's unit cubes is.
pub fn places(model: &Surface) -> Vec<u32> {
    let cubes = model.triangles().chunks(12);
    let mut places: Vec<_> = cubes.map(|cube| cube[0][0].x.round() as u32).collect();
    places.sort();
    places
}

#[test]
fn hulls_and_coarser_levels_are_known_by_their_names() {
    const HULLS: &str = "collision hulls are left out";
    const LEVELS: &str = "coarser levels of detail are left out";
    for (names, kept, warning) in [
        (
            "Rock UCX_Rock_01 ubx_x USP_Rock_02 UCP_Rock.001",
            &[0][..],
            HULLS,
        ),
        (
            "a-colonly b_convcolonly Wall-col Wall-convcol",
            &[2, 3],
            HULLS,
        ),
        ("Rock Rock_collision hadron_collider", &[0, 2], HULLS),
        (
            "Rock_LOD2 Rock_LOD0 rock_lod1.001 Tree_LOD1 Tree_LOD10",
            &[1, 3],
            LEVELS,
        ),
        ("RockLOD0_moss RockLOD1_moss LOD_0 LOD_1", &[0, 2], LEVELS),
        (
            "Rock_LOD0 Rock_LOD0.001 Rock_LOD1",
            &[0, 1],
            "\"Rock_LOD1\"",
        ),
        ("UCX_a UCX_b", &[0, 1], "it has only collision hulls"),
        (
            "USP_Slide Bullet clod1 clod2 Town_LOD2",
            &[0, 1, 2, 3, 4],
            "",
        ),
    ] {
        let nodes = names.split(' ').map(|name| json!({"name": name}));
        let model = row_of(nodes).load().unwrap();
        assert_eq!(places(&model), kept, "{names}");
        assert_mentions(model.warnings().concat(), &[warning]);
        assert_eq!(model.warnings().is_empty(), warning.is_empty(), "{names}");
    }
}

#[test]
fn a_hidden_node_hides_its_children_unless_that_leaves_nothing() {
    let visible = |visible: bool| json!({"KHR_node_visibility": {"visible": visible}});
    let mut gltf = row_of([
        json!({"name": "Spare", "extensions": visible(false), "children": [1]}),
        json!({"extensions": visible(true)}),
        json!({"name": "Rock_LOD0", "extensions": visible(false)}),
        json!({"name": "Rock_LOD1"}),
    ]);
    let model = gltf.load().unwrap();
    assert_eq!(places(&model), [3]);
    assert_mentions(
        model.warnings().concat(),
        &["hidden", "\"Spare\" and 1 more"],
    );

    gltf.json["nodes"][3]["extensions"] = visible(false);
    assert_eq!(places(&gltf.load().unwrap()), [0, 1, 2]);
}

#[test]
fn only_the_finest_of_a_nodes_stated_levels_is_loaded() {
    let levels = json!({"extensions": {"MSFT_lod": {"ids": [1, 2]}}});
    let mut gltf = row_of([levels, json!({}), json!({})]);
    gltf.json["scenes"] = json!([{"nodes": [0, 1]}]);
    let model = gltf.load().unwrap();
    assert_eq!(places(&model), [0]);
    assert_eq!(
        model.warnings(),
        ["coarser levels of detail are left out: 2 with no name"]
    );
}

#[test]
fn the_default_scene_is_loaded_and_else_the_first() {
    let mut gltf = row_of([
        json!({"children": [1]}),
        json!({}),
        json!({"name": "Other"}),
    ]);
    // The first also lists a child, as some exporters do.
    gltf.json["scenes"] = json!([{"nodes": [0, 1]}, {"nodes": [2]}, {}]);
    let model = gltf.load().unwrap();
    assert_eq!(places(&model), [0, 1]);
    assert_mentions(model.warnings().concat(), &["not in its scene", "Other"]);

    gltf.json["scene"] = 1.into();
    assert_eq!(places(&gltf.load().unwrap()), [2]);
    gltf.json["scene"] = 2.into();
    assert_eq!(places(&gltf.load().unwrap()), [0, 1, 2]);
}

#[test]
fn strips_and_fans_face_one_way_and_points_and_lines_are_reported() {
    for (mode, indices) in [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])] {
        let mut gltf = Gltf::cube();
        let mut primitive = gltf.primitive().clone();
        primitive["mode"] = mode.into();
        primitive["indices"] = gltf.indices(&indices).into();
        gltf.primitive()["mode"] = 1.into();
        assert_mentions(gltf.load().unwrap_err(), &["only points or lines"]);

        gltf.json["meshes"][0]["primitives"] = json!([gltf.primitive(), primitive]);
        let model = gltf.load().unwrap();
        let areas = model
            .triangles()
            .iter()
            .map(|[a, b, c]| (b - a).cross(c - a));
        assert_eq!(Vec::from_iter(areas), [DVec3::Z; 2]);
        assert_eq!(model.warnings(), ["its points and lines are left out"]);
    }
}

#[test]
fn quantized_positions_are_scaled_only_if_they_are_normalized() {
    let mut gltf = Gltf::cube();
    // Each is padded to four bytes, and 128 is -128 as a signed byte.
    let corners = cube_corners()
        .map(|[x, y, z]| [x * 127.0, y * 128.0, z * 64.0, 0.0].map(|value| value as u8));
    let view = gltf.view(corners.as_flattened());
    gltf.json["bufferViews"][view]["byteStride"] = 4.into();
    gltf.json["accessors"][0] =
        json!({"bufferView": view, "componentType": 5120, "type": "VEC3", "count": 8});
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_bounds(
        &gltf.load().unwrap(),
        [0.0, -128.0, 0.0],
        [127.0, 0.0, 64.0],
    );

    gltf.json["accessors"][0]["normalized"] = true.into();
    assert_bounds(
        &gltf.load().unwrap(),
        [0.0, -1.0, 0.0],
        [1.0, 0.0, 64.0 / 127.0],
    );
}

fn write_numbers_as_reals(json: &mut Value) {
    match json {
        Value::Number(number) => *json = number.as_f64().into(),
        Value::Array(items) => {
            for item in items {
                write_numbers_as_reals(item);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                write_numbers_as_reals(member);
            }
        }
        _ => {}
    }
}

#[test]
fn a_lenient_exporters_reals_and_nulls_load() {
    let mut gltf = Gltf::cube();
    gltf.primitive()["mode"] = 4.into();
    gltf.json["nodes"][0]["translation"] = json!([0.5, -2, 0]);
    gltf.json["asset"]["version"] = 2.into();
    gltf.json["materials"] = Value::Null;
    write_numbers_as_reals(&mut gltf.json);
    assert_mentions(&gltf.json, &["\"count\":36.0"]);
    assert_eq!(gltf.load().unwrap().bounds().min, dvec3(0.5, -2.0, 0.0));

    gltf.primitive()["indices"] = 0.5.into();
    assert_mentions(gltf.load().unwrap_err(), &["damaged", "0.5"]);
}

#[test]
fn an_unknown_extension_is_refused_if_it_is_required_and_else_reported() {
    let mut gltf = Gltf::cube();
    gltf.json["extensionsUsed"] =
        json!(["ACME_twist", "KHR_lights_punctual", "KHR_materials_sheen"]);
    gltf.json["extensionsRequired"] = json!(["KHR_lights_punctual", "KHR_materials_sheen"]);
    assert_eq!(
        gltf.load().unwrap().warnings(),
        [
            "the extension ACME_twist is ignored",
            "the extension KHR_materials_sheen is ignored"
        ]
    );

    gltf.push("extensionsRequired", "ACME_twist".into());
    assert_mentions(gltf.load().unwrap_err(), &["requires", "ACME_twist"]);
}

#[test]
fn a_joint_that_mirrors_leaves_the_faces_outward() {
    let mut gltf = Gltf::cube();
    gltf.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {"scale": [1, -2, 1]}]);
    gltf.json["skins"] = json!([{"joints": [1]}]);
    bind(&mut gltf, &[([0; 4], [1.0, 0.0, 0.0, 0.0])]);
    assert_close(signed_volume(gltf.load().unwrap().triangles()), 2.0, 1e-9);
}
