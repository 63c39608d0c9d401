//! The commands and scene keys that mesh, bake, export and import.

use std::fs;

use serde_json::json;
use tempfile::TempDir;
use tetskin::bake::Texturing;
use tetskin::glam::{DAffine3, DQuat, DVec3, dvec3};
use tetskin::uv::WedgeCoords;
use tetskin::{Scene, TetMesh, Texture, UvStorage, io};

use crate::baking::{coarse_ball, textured};
use crate::cli::{call, folder_with, json_of};
use crate::common::*;
use crate::formats::MEDIT;
use crate::models::*;
use crate::round_trip::{assert_has_uvs, unwrapped};

/// Runs the program, checks its exit status, and gives what it said on standard error.
#[track_caller]
fn expect(status: i32, folder: &TempDir, arguments: &str) -> String {
    let output = call(folder, arguments);
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{said}");
    said
}

/// The share of an exported OBJ's triangles that have the model's colours, as another program reads it.
fn true_share_of_obj(folder: &TempDir, name: &str, model: &tetskin::Surface) -> f64 {
    let (parts, materials) =
        tobj::load_obj(folder.path().join(name), &tobj::GPU_LOAD_OPTIONS).unwrap();
    let materials = materials.unwrap();
    let albedo_name = materials[0].diffuse_texture.as_ref().unwrap();
    let albedo = Texture::load(folder.path().join(albedo_name)).unwrap();
    let mesh = &parts[0].mesh;
    let original = &model.textures()[0];
    let is_true = |corners: &&[u32]| {
        let mean = |values: &[f32], size: usize, i: usize| {
            corners
                .iter()
                .map(|&c| values[size * c as usize + i])
                .sum::<f32>()
                / 3.0
        };
        let center = [0, 1, 2].map(|i| f64::from(mean(&mesh.positions, 3, i)));
        let uv = [0, 1].map(|i| mean(&mesh.texcoords, 2, i));
        let theirs = color_at(original, uv_near(model, center.into()));
        color_at(&albedo, uv.into()).abs_diff_eq(theirs, 16.0)
    };
    mesh.indices.chunks(3).filter(is_true).count() as f64 / (mesh.indices.len() / 3) as f64
}

#[test]
fn a_model_is_described_meshed_with_its_uvs_converted_and_exported() {
    let folder = folder_with(&[]);
    let model = globe(folder.path(), 0.0);
    let facts = json_of(&folder, "info globe.obj --json");
    assert_eq!(facts["kind"], json!("surface"));
    assert_eq!(facts["triangles"], json!(2304));
    assert_eq!(facts["has_uvs"], json!(true));
    assert_eq!(facts["textures"], json!(1));

    expect(
        0,
        &folder,
        "tetrahedralize globe.obj -o ball.msh --tets 3000 --wedge-uvs",
    );
    assert_well_meshed(
        &io::load_tets(folder.path().join("ball.msh")).unwrap(),
        3000,
    );
    expect(0, &folder, "export ball.msh -o copy.node");
    expect(0, &folder, "export copy.ele -o skin.obj");
    assert!(true_share_of_obj(&folder, "skin.obj", &model) > 0.8);

    assert_mentions(
        expect(
            0,
            &folder,
            "tetrahedralize globe.obj -o ball.msh --tets 500",
        ),
        &["ball.tetuv", "stamp mismatch"],
    );
    for command in ["run ball.msh --frames 0", "export ball.msh -o skin.obj"] {
        assert_mentions(
            expect(1, &folder, command),
            &["ball.tetuv", "stamp mismatch", "Bake it again"],
        );
    }
    fs::write(folder.path().join("ball.tetuv"), "TETUV").unwrap();
    assert_mentions(
        expect(1, &folder, "export ball.msh -o skin.obj"),
        &["ball.tetuv", "invalid payload"],
    );
    assert_mentions(
        expect(
            1,
            &folder,
            "export globe.obj -o skin.obj --wedge-coords copy.tetuv",
        ),
        &["globe.obj", "no simulation mesh"],
    );
}

#[test]
fn bake_moves_the_original_onto_the_mesh_and_a_failure_leaves_its_files() {
    let folder = folder_with(&[("plain.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")]);
    let turn = DQuat::from_rotation_y(0.5f64.atan()) * DQuat::from_rotation_x(-90f64.to_radians());
    let onto_mesh =
        DAffine3::from_scale_rotation_translation(DVec3::splat(2.0), turn, dvec3(-1.0, 2.0, 3.0));
    let mut model = globe(folder.path(), 0.0);
    let mut mesh = coarse_ball();
    model.transform(onto_mesh).unwrap();
    mesh.transform(onto_mesh).unwrap();
    io::save_tets(&mesh, folder.path().join("ball.mesh")).unwrap();
    let bake = "bake ball.mesh --original globe.obj --position -1,2,3 --rotation -90,26.565,0 --scale 2 --out-dir out";
    let good_bake = format!("{bake} --mapping triangle --resolution 512");
    assert_eq!(expect(0, &folder, &good_bake), "");
    expect(
        0,
        &folder,
        "export ball.mesh --wedge-coords out/ball.tetuv -o skin.obj",
    );
    assert!(true_share_of_obj(&folder, "skin.obj", &model) > 0.8);

    let files = || {
        ["ball.tetuv", "ball_Albedo.png", "ball_Normal.png"]
            .map(|name| fs::read(folder.path().join("out").join(name)).unwrap())
    };
    let before = files();
    assert_mentions(
        expect(1, &folder, &format!("{bake} --resolution 5000")),
        &["256 to 4096"],
    );
    assert_mentions(
        expect(
            1,
            &folder,
            &format!("{} --albedo squares.png", bake.replace("globe", "plain")),
        ),
        &["plain.obj", "no UVs"],
    );
    assert_mentions(
        expect(1, &folder, &format!("{bake} --albedo lost.png")),
        &["lost.png"],
    );
    assert_mentions(
        expect(2, &folder, &bake.replace("-1,2,3", "1,2")),
        &["three numbers"],
    );
    assert!(files() == before);
    expect(0, &folder, &good_bake);
    assert!(files() == before);
}

#[test]
fn uvs_are_imported_by_each_method_even_after_a_cut() {
    let scene = "[[body]]\nmesh = 'builtin:cube'\nposition = [0, 0.5, 0]\nspin = [0, 0, 200]\n\
        [[cut]]\nblade = [[0.02, 1, -1], [0, 1, 1], [0, -1, 1], [0.02, -1, -1]]";
    let folder = folder_with(&[("cut.toml", scene)]);
    expect(
        0,
        &folder,
        "run cut.toml --frames 10 --export cut.vtu --export skin.obj",
    );
    let at = |name| folder.path().join(name);
    let edited = unwrapped(&folder.path().join("skin.obj"));
    fs::write(at("skin.obj"), obj_text(edited.clone())).unwrap();
    let import_wedges = "import-uvs cut.vtu --from skin.obj --method wedge -o cut.tetuv";
    expect(0, &folder, import_wedges);
    let mesh = textured(
        &io::load_tets(at("cut.vtu")).unwrap(),
        &Texturing::beside(at("cut.vtu")).unwrap(),
    );
    let same_place = |corners: Triangle| {
        edited
            .iter()
            .find(|(theirs, _)| (0..3).all(|i| theirs[i].distance(corners[i]) < 1e-6))
    };
    assert_has_uvs(
        &mesh,
        &skin_of(&mesh)
            .into_iter()
            .map(|corners| *same_place(corners).unwrap())
            .collect(),
    );

    fs::remove_file(at("skin.uvmap")).unwrap();
    assert_mentions(
        expect(1, &folder, import_wedges),
        &["skin.uvmap", "barycentric"],
    );
    assert_mentions(
        expect(
            1,
            &folder,
            "import-uvs cut.vtu --from skin.obj --method nearest -o uvs.msh",
        ),
        &["uvs.msh", ".vtu"],
    );
    for method in ["nearest", "barycentric"] {
        expect(
            0,
            &folder,
            &format!("import-uvs cut.vtu --from skin.obj --method {method} -o uvs.vtu"),
        );
        let imported = io::load_tets(at("uvs.vtu")).unwrap();
        // Each particle on the skin must have the UV of one of the model's corners.
        let particle_uvs = imported.particle_uvs().unwrap();
        for p in imported
            .boundary()
            .flat_map(|face| imported.face_corners(face))
        {
            let mut corner_uvs = edited.iter().flat_map(|(_, uvs)| uvs);
            assert!(corner_uvs.any(|uv| uv.as_vec2().abs_diff_eq(particle_uvs[p], 1e-3)));
        }
    }
}

fn only_body(scene: &mut Scene) -> (TetMesh, tetskin::Look) {
    let (id, body) = scene.world.bodies().next().unwrap();
    (body.mesh().clone(), scene.look_mut(id).clone())
}

#[test]
fn a_model_in_a_scene_is_meshed_and_keeps_its_look() {
    let folder = folder_with(&[("two.mesh", MEDIT)]);
    let model = globe(folder.path(), 0.0);
    let read = |keys: &str| Scene::from_toml(&format!("[[body]]\n{keys}"), folder.path());
    let (mesh, look) = only_body(&mut read("mesh = 'globe.obj'\ntets = 1500").unwrap());
    assert_well_meshed(&mesh, 1500);
    assert_eq!(look.uv_storage, UvStorage::PerWedge);
    assert!(true_share(&mesh, &look.albedo.unwrap(), &model) > 0.9);

    io::save_tets(&mesh, folder.path().join("ball.vtu")).unwrap();
    WedgeCoords::of(&mesh)
        .save(folder.path().join("other.tetuv"))
        .unwrap();
    let (named, look) =
        only_body(&mut read("mesh = 'ball.vtu'\nwedge_coords = 'other.tetuv'\nsize = 2").unwrap());
    assert_eq!(look.uv_storage, UvStorage::PerWedge);
    assert!(WedgeCoords::of(&named) == WedgeCoords::of(&mesh));
    assert_mentions(
        read("mesh = 'two.mesh'\nwedge_coords = 'other.tetuv'").unwrap_err(),
        &["line 3", "stamp mismatch"],
    );
    assert_mentions(
        read("mesh = 'globe.obj'\nwedge_coords = 'other.tetuv'").unwrap_err(),
        &["line 3", "no simulation mesh"],
    );
    assert_mentions(
        read("mesh = 'globe.obj'\ntets = 5").unwrap_err(),
        &["line 3", "`tets`"],
    );
}

#[test]
fn regions_and_pins_take_gmsh_names() {
    let text = "[[body]]\nmesh = '4.1_ascii_order1.msh'\n[[body.region]]\ntag = 'bone'\ndensity = 3000\n[[body.pin]]\ntag = 'clamp'";
    let scene = Scene::from_toml(text, fixture("gmsh")).unwrap();
    let (_, body) = scene.world.bodies().next().unwrap();
    assert_close(
        body.center_of_mass().x,
        (0.5 * 1000.0 + 1.5 * 3000.0) / 4000.0,
        1e-9,
    );
    let pinned = body.pinned_particles(body.pins().next().unwrap());
    assert_eq!(pinned.len(), 5);
    assert!(pinned.iter().all(|&p| body.positions()[p].x == 0.0));
    let folder = folder_with(&[]);
    scene
        .clone()
        .export(folder.path().join("again.msh"))
        .unwrap();
    assert_eq!(
        io::load_tets(folder.path().join("again.msh"))
            .unwrap()
            .particles_named("clamp"),
        pinned
    );
    let error = Scene::from_toml(&text.replace("'bone'", "'bones'"), fixture("gmsh")).unwrap_err();
    assert_mentions(error, &["line 4", "`bones`", "`bone`"]);
}

#[test]
fn no_command_writes_over_what_it_read() {
    let folder = folder_with(&[
        ("two.mesh", MEDIT),
        ("scene.toml", "[[body]]\nmesh = 'globe.obj'\ntets = 100"),
        ("kept.vtu", ""),
    ]);
    globe(folder.path(), 0.0);
    let mut permissions = fs::metadata(folder.path().join("kept.vtu"))
        .unwrap()
        .permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path().join("kept.vtu"), permissions).unwrap();
    for (command, output, cause) in [
        (
            "run scene.toml --frames 0 --export",
            "globe.obj",
            "would be lost",
        ),
        (
            "run scene.toml --frames 0 --render",
            "squares.png",
            "would be lost",
        ),
        (
            "run scene.toml --frames 0 --trace",
            "globe.mtl",
            "would be lost",
        ),
        (
            "run scene.toml --frames 0 --report",
            "scene.toml",
            "would be lost",
        ),
        ("export two.mesh -o", "two.mesh", "would be lost"),
        ("tetrahedralize two.mesh -o", "two.mesh", "would be lost"),
        ("export two.mesh -o", "kept.vtu", "read-only"),
    ] {
        let before = fs::read(folder.path().join(output)).unwrap();
        assert_mentions(
            expect(1, &folder, &format!("{command} ./{output}")),
            &[output, cause],
        );
        assert_eq!(fs::read(folder.path().join(output)).unwrap(), before);
    }
}
