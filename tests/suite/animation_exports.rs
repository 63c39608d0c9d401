//! Whole runs as glTF, USD and numbered pictures.

use std::path::Path;

use tetskin::glam::{DVec3, Vec3};
use tetskin::{AnimationExport, ErrorKind, Object, Progress, Scene, io};

use crate::cli::{call, folder_with};
use crate::common::*;
use crate::rig_files::{corners, furthest, in_first_clip};

const SIZE: f64 = 0.2;

/// A ball that is dropped, cut at once at frame 20, and cut slowly from frame 40.
fn drop_and_cuts(skin: &str, mode: &str) -> String {
    format!(
        "[[body]]
        mesh = 'builtin:peach'
        parts = ['Stone']
        skin = '{skin}'
        tets = 200
        young = 1e4
        size = {SIZE}
        center = [0, 0.15, 0]
        [[cut]]
        frame = 20
        push = 0.2
        blade = [[0.01, 1, -1], [0.01, 1, 1], [0.01, -1, 1], [0.01, -1, -1]]
        [[cut]]
        frame = 40
        frames = 12
        mode = '{mode}'
        blade = [[-1, 0.2, 0.01], [1, 0.2, 0.01], [1, -0.01, 0.01], [-1, -0.01, 0.01]]"
    )
}

/// The corners of what is drawn: those of the outer skin, and those that cuts exposed.
fn drawn(scene: &mut Scene) -> [Vec<DVec3>; 2] {
    let (_, skin) = scene.rebuild_skins().next().unwrap();
    let place = |vertex: &tetskin::Vertex| DVec3::from(Vec3::from(vertex.position));
    let (mut outer, first_exposed): (Vec<_>, _) = match skin.model() {
        Some(model) => {
            let indices = model.indices().iter();
            let places = indices.map(|&index| place(&model.vertices()[index as usize]));
            (places.collect(), model.exposed().start)
        }
        None => (
            skin.vertices().iter().map(place).collect(),
            skin.exposed().start,
        ),
    };
    let exposed = outer.split_off(first_exposed);
    [outer, exposed]
}

/// Exports 60 frames, and gives what was drawn in every sixth.
fn export(text: &str, path: &Path) -> Vec<[Vec<DVec3>; 2]> {
    let mut scene = Scene::from_toml(text, "").unwrap();
    let mut export = AnimationExport::start(path, &scene).unwrap();
    let mut frames = Vec::new();
    for frame in 0..=60 {
        export.add(&mut scene).unwrap();
        if frame % 6 == 0 {
            frames.push(drawn(&mut scene));
        }
        scene.step();
    }
    assert!(!path.exists());
    export.finish(&Progress::default()).unwrap();
    frames
}

#[test]
fn a_gltf_plays_the_run_with_its_cuts() {
    let folder = folder_with(&[]);
    for (skin, mode) in [
        ("model", "exact"),
        ("boundary", "exact"),
        ("boundary", "remove"),
    ] {
        let path = folder.path().join(format!("{skin} {mode}.gltf"));
        let frames = export(&drop_and_cuts(skin, mode), &path);
        // A model is loaded in its rest pose, which would flatten the nodes that start hidden.
        let mut json: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        for node in json["nodes"].as_array_mut().unwrap() {
            node.as_object_mut().unwrap().remove("scale");
        }
        let shot = io::surface_from_bytes(json.to_string().as_bytes()).unwrap();
        assert_eq!(shot.warnings(), [""; 0]);
        for (number, [outer, exposed]) in frames.iter().enumerate() {
            let seconds = number as f64 / 10.0;
            let played = in_first_clip(&shot, seconds);
            let area_of =
                |triangles: &[[DVec3; 3]]| triangles.iter().map(|&each| area(each)).sum::<f64>();
            let all = [outer.as_slice(), exposed].concat();
            assert_close(
                signed_volume(played.triangles()),
                signed_volume(all.as_chunks().0),
                0.02,
            );
            // While a blade is on its way through a fine skin, the faces ahead of it lie hidden inside.
            if (7..=8).contains(&number) && skin == "model" {
                continue;
            }
            let error = furthest(&all, &corners(&played)).max(furthest(&corners(&played), &all));
            assert!(error < 0.005 * SIZE, "{skin}, {mode}, {seconds} s: {error}");
            assert_close(
                area_of(played.triangles()),
                area_of(all.as_chunks().0),
                0.02,
            );
        }

        // Blender clamps weights to this range.
        let rig = shot.rig().unwrap();
        let weights = (0..60).flat_map(|frame| {
            rig.pose("simulation", f64::from(frame) / 60.0)
                .unwrap()
                .morphs
        });
        let weights: Vec<_> = weights.collect();
        assert!(!weights.is_empty() && weights.iter().all(|weight| (0.0..=1.0).contains(weight)));
    }
}

/// The numbers of an attribute of a prim, at the last sample that is not after a frame.
fn sample(usd: &str, prim: &str, attribute: &str, frame: usize) -> Vec<f64> {
    let (_, prim) = usd.split_once(prim).unwrap();
    let (_, samples) = prim
        .split_once(&format!(" {attribute}.timeSamples = {{\n"))
        .unwrap();
    let samples: Vec<_> = samples
        .lines()
        .map_while(|line| line.trim().split_once(": "))
        .collect();
    let is_due = |(time, _): &&(&str, &str)| time.parse::<usize>().unwrap() <= frame;
    let (_, value) = samples.iter().rfind(is_due).unwrap_or(&samples[0]);
    let numbers = value
        .split(|c| "[](), ".contains(c))
        .filter(|word| !word.is_empty());
    numbers.map(|number| number.parse().unwrap()).collect()
}

#[test]
fn a_usd_has_every_frame_as_it_was_drawn() {
    let folder = folder_with(&[]);
    let path = folder.path().join("shot.usda");
    let frames = export(&drop_and_cuts("model", "exact"), &path);
    let usd = std::fs::read_to_string(&path).unwrap();
    assert_mentions(
        &usd,
        &[
            "endTimeCode = 60",
            "timeCodesPerSecond = 60",
            "@./shot_interior_color.png@",
        ],
    );
    assert!(folder.path().join("shot_interior_color.png").is_file());
    for (number, parts) in frames.iter().enumerate() {
        for (prim, drawn) in ["Mesh \"Stone\"", "Mesh \"interior\""]
            .into_iter()
            .zip(parts)
        {
            let points = sample(&usd, prim, "points", 6 * number);
            let indices = sample(&usd, prim, "faceVertexIndices", 6 * number);
            assert_eq!(indices.len(), drawn.len());
            for (&index, at) in indices.iter().zip(drawn) {
                assert!(DVec3::from_slice(&points[3 * index as usize..]).distance(*at) < 1e-6);
            }
        }
        let uvs = sample(&usd, "Mesh \"interior\"", "primvars:st:indices", 6 * number);
        assert_eq!(uvs.len(), parts[1].len());
    }
}

#[test]
fn colliders_move_in_both_and_their_names_stay_text() {
    let folder = folder_with(&[]);
    let text = "[[collider]]\nshape = 'box'\nsize = [1, 1, 1]\nvelocity = [6, 0, 0]";
    let mut scene = Scene::from_toml(text, "").unwrap();
    let (id, _) = scene.world.colliders().next().unwrap();
    scene
        .set_name(Object::Collider(id), "1 \"é\") {\\")
        .unwrap();
    let paths = ["a.usda", "a.gltf"].map(|name| folder.path().join(name));
    let mut exports = paths
        .each_ref()
        .map(|path| AnimationExport::start(path, &scene).unwrap());
    for _ in 0..3 {
        for export in &mut exports {
            export.add(&mut scene).unwrap();
        }
        run_scene(&mut scene, 5);
    }
    for export in exports {
        export.finish(&Progress::default()).unwrap();
    }

    let usd = std::fs::read_to_string(&paths[0]).unwrap();
    let prim = r#"def Xform "_1________" (displayName = "1 \"é\") {\\")"#;
    assert_close(sample(&usd, prim, "xformOp:transform", 10)[12], 1.0, 1e-9);
    let shot = io::load_surface(&paths[1]).unwrap();
    assert_close(in_first_clip(&shot, 0.125).bounds().center().x, 0.75, 1e-6);
}

#[test]
fn an_export_that_is_dropped_or_cancelled_leaves_nothing() {
    let folder = folder_with(&[]);
    let mut scene = Scene::from_toml(&drop_and_cuts("model", "exact"), "").unwrap();
    run_scene(&mut scene, 21);
    let cancelled = Progress::default();
    cancelled.cancel();
    for name in ["shot.usda", "shot.glb"] {
        let mut start = || {
            let mut export = AnimationExport::start(folder.path().join(name), &scene).unwrap();
            export.add(&mut scene).unwrap();
            assert_mentions(export.add(&mut scene).unwrap_err(), &["step"]);
            export
        };
        drop(start());
        assert_eq!(
            start().finish(&cancelled).unwrap_err().kind(),
            ErrorKind::Cancelled
        );
    }
    let refusal = AnimationExport::start(folder.path().join("shot.obj"), &scene).unwrap_err();
    assert_mentions(refusal, &["shot.obj", ".usda"]);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn the_command_thins_both_and_writes_the_same_bytes_on_any_threads() {
    let folder = folder_with(&[("drop.toml", &drop_and_cuts("boundary", "exact"))]);
    let written = [1, 2].map(|threads| {
        let flags = "--frames 25 --every 10 --export shot.usda --export shot.glb --animate";
        assert!(
            call(
                &folder,
                &format!("run drop.toml --threads {threads} {flags}")
            )
            .status
            .success()
        );
        ["shot.usda", "shot.glb"].map(|name| std::fs::read(folder.path().join(name)).unwrap())
    });
    assert!(written[0] == written[1]);
    let usd = String::from_utf8_lossy(&written[0][0]);
    assert_mentions(&usd, &[" 10: [(", " 20: [(", " 25: [("]);
    assert!(!usd.contains(" 11: [("));

    let refusal = call(&folder, "run drop.toml --animate --export shot.obj").stderr;
    assert_mentions(String::from_utf8_lossy(&refusal), &["--animate", ".glb"]);
}

#[cfg(feature = "render")]
#[test]
fn a_sequence_has_a_picture_for_each_frame_with_a_clear_background() {
    let folder = folder_with(&[]);
    let run = |frames: u32| {
        let flags = "--every 2 --render frames/shot_###.png --transparent --size 96x64";
        let output = call(&folder, &format!("run cube --frames {frames} {flags}"));
        assert!(output.status.success());
        String::from_utf8_lossy(&output.stderr).into_owned()
    };
    assert!(!run(4).contains("warning"));
    assert_eq!(
        std::fs::read_dir(folder.path().join("frames"))
            .unwrap()
            .count(),
        3
    );
    assert_mentions(run(2), &["warning", "shot_002.png", "earlier"]);

    let picture = tetskin::Texture::load(folder.path().join("frames/shot_002.png")).unwrap();
    let (pixels, _) = picture.rgba().as_chunks::<4>();
    assert_eq!(pixels[0][3], 0);
    assert_eq!(pixels[32 * 96 + 48][3], 255);
    // An edge that is partly covered must not be darker for it.
    let brightness = |alphas: std::ops::Range<u16>| {
        let chosen = pixels
            .iter()
            .filter(|pixel| alphas.contains(&pixel[3].into()));
        chosen.clone().map(|pixel| f64::from(pixel[1])).sum::<f64>() / chosen.count() as f64
    };
    assert_close(brightness(1..130), brightness(255..256), 0.35);
}
