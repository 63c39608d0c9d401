//! The tools, the views and the camera, as they are drawn.

use super::desktop::Desktop;
use crate::cli::folder_with;

#[test]
fn the_melon_is_sliced_mended_by_undo_and_lifted() {
    let mut desktop = Desktop::open(folder_with(&[]), &[]);
    let melon = desktop.wait_for("melon", |screen| {
        screen.rind().len() > 15_000 && screen.flesh() == 0
    });
    let top = melon.rind()[0];

    desktop.drag(1, [295, 90], [285, 450]);
    desktop.xdotool("mouseup 1");
    desktop.wait_for("sliced", |screen| screen.flesh() > 3000);
    desktop.xdotool("key ctrl+z");
    desktop.wait_for("undone", |screen| screen.flesh() == 0);

    desktop.xdotool("key g");
    desktop.drag(1, [290, 260], [290, 110]);
    desktop.wait_for("lifted", |screen| {
        screen.rind().first().is_some_and(|&row| row + 50 < top)
    });
}

#[test]
fn every_view_and_camera_move_changes_the_picture() {
    let scene =
        "[world]\ngravity = [0, 0, 0]\n[[body]]\nmesh = 'builtin:cube'\nposition = [0, 0.15, 0]";
    let mut desktop = Desktop::open(folder_with(&[("cube.toml", scene)]), &["cube.toml"]);
    let mut last = desktop.wait_until_still("open");
    let drag = |button| {
        format!("mousedown {button} sleep 0.2 mousemove_relative 40 20 sleep 0.2 mouseup {button}")
    };
    for (what, commands) in [
        ("per-particle", "mousemove 20 100 key u"),
        ("wireframe", "key w"),
        ("normals", "key v key v"),
        ("checker", "key v"),
        ("from the top", "key 7"),
        ("zoomed", "click --repeat 3 5"),
        ("orbited", &drag(3)),
        ("panned", &drag(2)),
        ("framed", "key Home"),
    ] {
        desktop.xdotool(commands);
        desktop.wait_for(what, |screen| screen.changes_from(&last) > 1000);
        last = desktop.wait_until_still(what);
    }

    let is_colorful = |[r, g, _]: [i32; 3]| (r - g).abs() > 15;
    // A window with no room for the picture, or out of sight, is no trouble.
    desktop.window("windowsize %1 1 1 sleep 0.5 windowunmap %1 sleep 0.5 windowmap %1 windowsize %1 900 600 sleep 0.5 windowfocus %1");
    desktop.wait_for("restored", |screen| {
        screen.shows_panel() && screen.rows_where(is_colorful).len() > 5000
    });
}
