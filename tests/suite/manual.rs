//! The tutorials' commands, run as they are written. Their Rust is run as doctests.

use std::path::Path;

use tempfile::TempDir;
use tetskin::io;

use crate::cli::{call, folder_with};

/// Saves each TOML block under the name in its first line, and runs each `sh` block.
fn follow(tutorial: &str) -> TempDir {
    let text = std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("docs/tutorials")
            .join(tutorial),
    )
    .unwrap();
    let folder = folder_with(&[]);
    for (language, block) in text
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'))
    {
        if language == "toml" {
            std::fs::write(
                folder
                    .path()
                    .join(block.lines().next().unwrap().strip_prefix("# ").unwrap()),
                block,
            )
            .unwrap();
        }
        for line in block.lines().filter(|_| language == "sh") {
            let output = call(
                &folder,
                line.split(" #")
                    .next()
                    .unwrap()
                    .strip_prefix("tetskin ")
                    .unwrap(),
            );
            let messages = String::from_utf8_lossy(&output.stderr);
            assert!(
                output.status.success() && !messages.contains("warning"),
                "{line}: {messages}"
            );
        }
    }
    folder
}

#[test]
fn the_artists_tutorial_ends_with_textured_pieces() {
    let pieces = io::load_surface(follow("artist.md").path().join("pieces.glb")).unwrap();
    assert_eq!(pieces.textures().len(), 2);
    assert!((0..pieces.triangles().len()).all(|triangle| pieces.uvs(triangle).is_some()));
}

#[test]
fn the_surgical_tutorial_ends_with_a_force_curve_and_an_incision() {
    let folder = follow("surgery.md");
    let mut trace = csv::Reader::from_path(folder.path().join("forces.csv")).unwrap();
    let column = trace
        .headers()
        .unwrap()
        .iter()
        .position(|name| name == "probe_y")
        .unwrap();
    let forces: Vec<f64> = trace
        .records()
        .map(|row| row.unwrap()[column].parse().unwrap())
        .collect();
    let [whole, lifted, incised] = [45, 100, 155].map(|frame| forces[frame]);
    assert!(
        lifted == 0.0 && 1.0 < incised && incised < whole,
        "{forces:?}"
    );
    let [first, last] = ["run_00000.vtu", "run_00030.vtu"]
        .map(|name| io::load_tets(folder.path().join(name)).unwrap());
    assert!(last.boundary().count() > first.boundary().count() && last.piece_count() == 1);
}
