//! What the Tetrahedralize and Bake UVs windows draw and write.

use tetskin::bake::Texturing;
use tetskin::io;

use super::desktop::{Desktop, Screen};
use crate::baking::textured;
use crate::cli::folder_with;
use crate::models::{assert_well_meshed, globe, true_share};

const MAIN_BUTTON: [i32; 2] = [167, 578];
const ALSO_BAKE: [i32; 2] = [15, 230];

/// The default skin has no green, and the checker has some.
fn is_checkered(screen: &Screen) -> bool {
    let pixels = (340..560).flat_map(|x| (160..460).map(move |y| screen.at(x, y)));
    pixels
        .filter(|&[r, g, b]| g.saturating_sub(25) > r.max(b))
        .count()
        > 300
}

fn shows_main_button(screen: &Screen) -> bool {
    screen.at(30, 578)[0] > 150
}

#[test]
fn a_model_is_meshed_and_then_baked_with_a_preview_of_each() {
    let folder = folder_with(&[]);
    let model = globe(folder.path(), 0.0);
    let path = folder.path().join("globe.vtu");
    let scene = "[[body]]\nmesh = 'globe.obj'\ntets = 200\nposition = [0, 0.1, 0]";
    std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
    let mut desktop = Desktop::open(folder, &["scene.toml"]);
    desktop.xdotool("key space key ctrl+t");
    desktop.wait_for("clipped", |screen| {
        shows_main_button(screen) && !is_checkered(screen)
    });
    desktop.click(ALSO_BAKE);
    desktop.click(MAIN_BUTTON);
    desktop.wait_for("saved", |screen| {
        path.exists() && !shows_main_button(screen)
    });
    let mesh = io::load_tets(&path).unwrap();
    assert_well_meshed(&mesh, 10_000);
    assert!(!is_checkered(&desktop.screen()));

    desktop.xdotool("key space key ctrl+b");
    desktop.wait_for("previewed", |screen| {
        shows_main_button(screen) && is_checkered(screen)
    });
    desktop.click(MAIN_BUTTON);
    desktop.wait_for("baked", |_| {
        path.with_extension("tetuv").exists() && path.with_file_name("globe_Normal.png").exists()
    });
    let texturing = Texturing::beside(&path).unwrap();
    let albedo = texturing.albedo.as_ref().unwrap();
    assert!(true_share(&textured(&mesh, &texturing), albedo, &model) > 0.9);
}
