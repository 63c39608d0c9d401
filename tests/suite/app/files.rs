//! What the app writes, and what it keeps when it is killed.

use std::fs;

use tetskin::{Scene, Texture};

use super::desktop::{Desktop, Screen};
use crate::cli::{call, folder_with};
use crate::common::first_body;

const CUBE: &str = "[camera]\neye = [0, 0.25, 0.6]\ntarget = [0, 0.08, 0]\n\
                    [[body]]\nmesh = 'builtin:box'\nsides = [0.15, 0.15, 0.15]\ntets = 400\nlook = 'muscle'";
/// Where the buttons of the dialogs are.
const AS_GIF: [i32; 2] = [487, 273];
const LAST_FRAME: [i32; 2] = [408, 298];
const RECORD: [i32; 2] = [304, 373];
const RECOVER: [i32; 2] = [290, 322];

fn open_and_slice() -> Desktop {
    let desktop = Desktop::open(folder_with(&[("cube.toml", CUBE)]), &["cube.toml"]);
    desktop.drag(1, [295, 90], [285, 450]);
    desktop.xdotool("mouseup 1 sleep 0.3");
    desktop
}

#[test]
fn a_performance_is_not_lost_unasked_and_its_file_gives_the_bytes_that_the_app_exports() {
    let mut desktop = open_and_slice();
    desktop.xdotool("key g");
    desktop.drag(1, [250, 280], [200, 180]);
    desktop.xdotool("sleep 0.5 mouseup 1 sleep 0.3 key space key ctrl+q");
    desktop.wait_for("asked", |screen| !screen.shows_panel());
    desktop.xdotool("sleep 0.3 key Escape");
    desktop.wait_for("stayed", Screen::shows_panel);

    let live = desktop.write("key ctrl+e", "live.vtu");
    let state = Scene::open(desktop.write("key ctrl+shift+n", "state.toml")).unwrap();
    assert_eq!(first_body(&state.world).piece_count(), 2);
    let work = desktop.write("key ctrl+s", "work.toml");
    assert!(fs::read_to_string(work).unwrap().contains("[[grab]]"));
    let frames = state.world.frame();
    let run = call(
        &desktop.folder,
        &format!("run work.toml --frames {frames} --export run.vtu"),
    );
    assert!(run.status.success());
    assert!(fs::read(live.with_file_name("run.vtu")).unwrap() == fs::read(live).unwrap());

    desktop.xdotool("key ctrl+q");
    desktop.wait_for_exit();
    let recent = fs::read_to_string(desktop.folder.path().join("tetskin/recent.toml")).unwrap();
    assert!(recent.contains("work.toml"));
}

#[test]
fn work_is_recovered_after_a_kill_and_is_photographed_and_filmed() {
    let mut desktop = open_and_slice();
    let autosaves = desktop.folder.path().join("tetskin/autosave");
    let is_autosaved = || {
        let mut folders = fs::read_dir(&autosaves).into_iter().flatten().flatten();
        folders.any(|folder| folder.path().join("cube.toml").exists())
    };
    desktop.wait_for("the autosave", |_| is_autosaved());
    desktop.kill_and_restart();
    desktop.click(RECOVER);
    desktop.wait_for("the work", |screen| {
        screen.shows_panel() && screen.flesh() > 10_000
    });
    let work = Scene::open(desktop.write("key ctrl+s", "work.toml")).unwrap();
    assert_eq!(work.timeline().cuts().count(), 1);

    let picture = Texture::load(desktop.write("key F12", "shot.png")).unwrap();
    assert_eq!(picture.width(), 580);
    desktop.xdotool("key ctrl+r");
    desktop.wait_for("the shot's dialog", |screen| !screen.shows_panel());
    desktop.click(AS_GIF);
    desktop.click(LAST_FRAME);
    desktop.xdotool("key ctrl+a key 2 key Return");
    desktop.click(RECORD);
    let film = fs::File::open(desktop.write("sleep 0.1", "film.gif")).unwrap();
    let pictures = gif::DecodeOptions::new().read_info(film).unwrap();
    assert_eq!(pictures.into_iter().count(), 2);
}
