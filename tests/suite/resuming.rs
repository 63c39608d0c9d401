//! A scene that is saved while it runs goes on as if it had not been.

use std::fs;

use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use tetskin::{Body, Scene};

use crate::cli::folder_with;
use crate::common::*;

pub fn reopened(scene: &mut Scene) -> Scene {
    let folder = folder_with(&[]);
    let path = folder.path().join("saved.toml");
    scene.save(&path).unwrap();
    let reopened = Scene::open(&path).unwrap();
    assert_eq!(reopened.warnings(), [""; 0]);
    reopened
}

fn bodies(scene: &Scene) -> impl Iterator<Item = &Body> {
    scene.world.bodies().map(|(_, body)| body)
}

pub fn assert_same(found: &Scene, expected: &Scene, label: &str) {
    assert_eq!(found.world.frame(), expected.world.frame(), "{label}");
    for (found, expected) in bodies(found).zip(bodies(expected)) {
        assert_eq!(found.piece_count(), expected.piece_count(), "{label}");
        assert_eq!(found.is_asleep(), expected.is_asleep(), "{label}");
        assert!(found.positions() == expected.positions(), "{label}");
    }
    assert_eq!(found.forces(), expected.forces(), "{label}");
    assert_eq!(found.tensions(), expected.tensions(), "{label}");
    assert_eq!(found.torques(), expected.torques(), "{label}");
    assert_eq!(found.world.tears(), expected.world.tears(), "{label}");
}

/// Saves a built-in scene before each of these frames, and follows each copy for so many steps.
fn assert_resumes(name: &str, frames: &[u64], steps: u32) {
    let mut scene = Scene::open(name).unwrap();
    // A skin takes its depths from the uncut body.
    _ = scene.rebuild_skins();
    for &frame in frames {
        while scene.world.frame() < frame {
            scene.step();
        }
        let label = format!("{name}, saved at frame {}", scene.world.frame());
        let mut copy = reopened(&mut scene);
        assert_same(&copy, &scene, &label);
        for _ in 0..steps {
            scene.step();
            copy.step();
            assert_eq!(
                copy.world.events().len(),
                scene.world.events().len(),
                "{label}"
            );
        }
        assert_same(&copy, &scene, &label);
    }
}

#[test]
fn every_builtin_scene_goes_on_to_the_last_digit() {
    for name in Scene::builtin_names() {
        assert_resumes(name, &[0, 14, 18, 30], 2);
    }
}

#[test]
fn strokes_that_were_saved_half_way_finish_their_cuts() {
    assert_resumes("slices", &[18], 12);
    assert_resumes("incision", &[45], 40);
}

#[test]
fn a_tear_that_was_saved_half_way_runs_the_same_way() {
    let mut scene = Scene::open("tearing").unwrap();
    while scene.world.tears() < 3 {
        scene.step();
    }
    let mut copy = reopened(&mut scene);
    run_scene(&mut scene, 100);
    run_scene(&mut copy, 100);
    assert!(first_body(&scene.world).piece_count() > 1);
    assert_same(&copy, &scene, "tearing");
}

#[test]
fn a_sleeper_whose_support_went_just_before_the_save_falls() {
    let cube = |height: f64| {
        format!(
            "[[body]]\nmesh = 'builtin:cube'\nsize = 0.1\nyoung = 1e5\ncenter = [0, {height}, 0]\n"
        )
    };
    let mut asleep = Scene::from_toml(&(cube(0.05) + &cube(0.15)), "").unwrap();
    while !bodies(&asleep).all(Body::is_asleep) {
        assert!(asleep.world.frame() < 600);
        asleep.step();
    }
    let (lower, body) = asleep.world.bodies().next().unwrap();
    let tets: Vec<_> = body.mesh().tets().collect();
    _ = asleep.rebuild_skins();
    let mut removed = asleep.clone();
    removed.world.remove(lower);
    let mut emptied = asleep;
    emptied.world.body_mut(lower).remove_tets(tets);
    for mut scene in [removed, emptied] {
        let mut copy = reopened(&mut scene);
        run_scene(&mut copy, 8);
        assert!(bodies(&copy).last().unwrap().center_of_mass().y < 0.1);
    }
}

/// This file is never made again. It has a rabbit in mid-hop, whose ears have just been cut off.
#[test]
fn the_first_version_of_a_scenes_bytes_opens_whole_with_its_rig() {
    let bytes = fs::read(fixture("scene_bytes/version1.bin")).unwrap();
    let scene = Scene::from_bytes(&bytes).unwrap();
    let rabbit = first_body(&scene.world);
    assert_eq!(scene.warnings(), [""; 0]);
    assert_eq!(scene.world.frame(), 23);
    assert_eq!(rabbit.animation().unwrap().0, "Hop");
    assert_ne!(rabbit.is_limp(0), rabbit.is_limp(1));
    assert_close(rabbit.center_of_mass().y, 0.184_096_745_64, 1e-9);

    let mut later = bytes.clone();
    later[8] = 2;
    let error = Scene::from_bytes(&later).unwrap_err().to_string();
    assert!(error.contains("format 2"), "{error}");
    let error = Scene::from_bytes(&bytes[..1000]).unwrap_err().to_string();
    assert!(error.contains("damaged"), "{error}");
}

/// The scene in `fixtures/version2`: one cube asleep on a table, and one half cut and partly removed.
fn version_2(
    edit_text: impl Fn(String) -> String,
    edit_body: impl Fn(Vec<u8>) -> Vec<u8>,
) -> tetskin::Result<Scene> {
    let folder = folder_with(&[]);
    for entry in fs::read_dir(fixture("version2")).unwrap() {
        let path = entry.unwrap().path();
        let bytes = fs::read(&path).unwrap();
        let bytes = if path.ends_with("scene_body1.tetbody") {
            edit_body(bytes)
        } else {
            bytes
        };
        fs::write(folder.path().join(path.file_name().unwrap()), bytes).unwrap();
    }
    let text = fs::read_to_string(fixture("version2/scene.toml")).unwrap();
    Scene::from_toml(&edit_text(text), folder.path())
}

/// These files are never made again: a later version must open them as they are.
#[test]
fn the_second_version_of_a_saved_body_opens_whole() {
    // Line endings are no change to the scene.
    let mut scene = version_2(|text| text.replace('\n', "\r\n"), |bytes| bytes).unwrap();
    assert_eq!(scene.warnings(), [""; 0]);
    assert!(first_body(&scene.world).is_asleep());
    assert_close(-scene.forces()["table"].y, G, 0.01);
    assert_eq!(bodies(&scene).last().unwrap().piece_count(), 1);
    run_scene(&mut scene, 10);
    assert!(first_body(&scene.world).is_asleep());
    assert_eq!(bodies(&scene).last().unwrap().piece_count(), 2);
}

#[test]
fn sleepers_wake_if_the_scene_file_has_been_edited() {
    let mut scene = version_2(|text| text.replace("-9.81", "9.81"), |bytes| bytes).unwrap();
    assert_mentions(scene.warnings().concat(), &["not as it was saved", "awake"]);
    let height = first_body(&scene.world).center_of_mass().y;
    run_scene(&mut scene, 6);
    assert_close(
        first_body(&scene.world).center_of_mass().y - height,
        G * 0.1 * 0.1 / 2.0,
        0.2,
    );
}

/// A chunk as `docs/formats.md` describes it.
#[derive(Deserialize, Serialize)]
struct Chunk {
    name: String,
    is_required: bool,
    bytes: Vec<u8>,
}

fn with_chunks(file: &[u8], edit: impl Fn(&mut Vec<Chunk>)) -> Vec<u8> {
    let mut chunks = postcard::from_bytes(&file[16..]).unwrap();
    edit(&mut chunks);
    let payload = postcard::to_stdvec(&chunks).unwrap();
    [
        &file[..12],
        &crc32fast::hash(&payload).to_le_bytes(),
        &payload,
    ]
    .concat()
}

#[test]
fn a_chunk_from_a_later_version_is_a_warning_unless_it_is_required() {
    let open = |is_required: bool| {
        let add = |chunks: &mut Vec<Chunk>| {
            chunks.insert(
                1,
                Chunk {
                    name: "plasticity".into(),
                    is_required,
                    bytes: vec![7; 9],
                },
            );
        };
        version_2(|text| text, |bytes| with_chunks(&bytes, add))
    };
    assert_mentions(
        open(false).unwrap().warnings().concat(),
        &["scene_body1.tetbody", "plasticity"],
    );
    assert_mentions(
        open(true).unwrap_err(),
        &["scene_body1.tetbody", "plasticity", "later version"],
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_damaged_chunk_never_panics(chunk in any::<prop::sample::Index>(), damage in damage()) {
        let spoil = |chunks: &mut Vec<Chunk>| {
            let chunk = chunk.get_mut(chunks);
            chunk.bytes = damage.done_to(&chunk.bytes);
        };
        match version_2(|text| text, |bytes| with_chunks(&bytes, spoil)) {
            Ok(mut scene) => {
                run_scene(&mut scene, 2);
                _ = scene.rebuild_skins();
            }
            Err(error) => assert_mentions(error, &["scene_body1.tetbody"]),
        }
    }
}
