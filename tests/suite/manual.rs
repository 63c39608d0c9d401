//! The tutorials' commands, run as they are written. Their Rust is run as doctests.

use std::path::Path;

use tempfile::TempDir;
use tetskin::io;

use crate::cli::{call, folder_with};

/// Saves a TOML block under the name that the comment in its first line gives.
fn save_block(folder: &TempDir, block: &str) {
    let name = block.lines().next().unwrap().strip_prefix("# ").unwrap();
    std::fs::write(folder.path().join(name), block).unwrap();
}

/// Runs each line of an `sh` block. None may fail or warn.
fn run_block(folder: &TempDir, block: &str) {
    for line in block.lines() {
        let command = line.split(" #").next().unwrap();
        let output = call(folder, command.strip_prefix("tetskin ").unwrap());
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{line}: {messages}");
        assert!(!messages.contains("warning"), "{line}: {messages}");
    }
}

/// Follows a tutorial's blocks in order, and gives the folder that they leave.
fn follow(tutorial: &str) -> TempDir {
    let tutorials = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/tutorials");
    let text = std::fs::read_to_string(tutorials.join(tutorial)).unwrap();
    let folder = folder_with(&[]);
    for fenced in text.split("```").skip(1).step_by(2) {
        match fenced.split_once('\n') {
            Some(("toml", block)) => save_block(&folder, block),
            Some(("sh", block)) => run_block(&folder, block),
            _ => {}
        }
    }
    folder
}

#[test]
fn the_artists_tutorial_ends_with_pieces_whose_cut_faces_are_textured() {
    let folder = follow("artist.md");
    let model = io::load_surface(folder.path().join("model.glb")).unwrap();
    let pieces = io::load_surface(folder.path().join("pieces.glb")).unwrap();
    assert!(pieces.parts().len() >= 2);
    assert!(pieces.triangles().len() > model.triangles().len());
    assert_eq!(pieces.textures().len(), 1);

    let shot = io::load_surface(folder.path().join("shot.glb")).unwrap();
    assert_eq!(shot.rig().unwrap().duration("simulation").unwrap(), 1.5);
    assert!(folder.path().join("shot.usda").is_file());
}

fn column(folder: &TempDir, file: &str, name: &str) -> Vec<f64> {
    let mut trace = csv::Reader::from_path(folder.path().join(file)).unwrap();
    let headers = trace.headers().unwrap();
    let column = headers.iter().position(|own| own == name).unwrap();
    let rows = trace.records();
    rows.map(|row| row.unwrap()[column].parse().unwrap())
        .collect()
}

#[test]
fn the_surgical_tutorial_ends_with_force_curves_and_an_excision() {
    let folder = follow("surgery.md");
    let probe = column(&folder, "forces.csv", "probe_y");
    assert!(probe[69] > probe[19].max(probe[119]), "{probe:?}");
    assert!(column(&folder, "forces.csv", "scalpel_x")[190] < 0.0);
    assert!(column(&folder, "forces.csv", "stitch 1_tension")[719] > 0.0);
    let last = io::load_tets(folder.path().join("run_00012.vtu")).unwrap();
    assert_eq!(last.piece_count(), 2);

    let held = column(&folder, "palpation.csv", "probe_y");
    assert!(held[89] > 1.0, "{held:?}");
    assert!(held[89] < 0.8 * held[24], "{held:?}");
}
