//! Saving, the question about unsaved work, recent files, screenshots and recordings.

use tetskin::{Scene, Texture, io};

use super::desktop::Desktop;
use crate::cli::folder_with;
use crate::common::first_body;

#[test]
fn a_cut_is_not_lost_unasked_and_is_saved_exported_and_recorded() {
    let mut desktop = Desktop::open(folder_with(&[]), &["cube"]);
    let folder = desktop.folder.path().to_owned();
    let write = |desktop: &mut Desktop, keys: &str, name: &str| {
        desktop.xdotool(keys);
        desktop.wait_for("picker", |screen| !screen.shows_panel());
        desktop.enter(name);
        desktop.wait_for("answered", |screen| screen.shows_panel());
    };
    write(&mut desktop, "key ctrl+r", "film");
    desktop.drag(1, [305, 60], [295, 560]);
    desktop.xdotool("mouseup 1 sleep 0.5 key ctrl+r key space key ctrl+q");
    desktop.wait_for("asked", |screen| !screen.shows_panel());
    desktop.xdotool("sleep 0.5 key Escape");
    desktop.wait_for("stayed", |screen| screen.shows_panel());

    for (keys, name) in [
        ("key F12", "shot.png"),
        ("key ctrl+e", "pieces.glb"),
        ("key ctrl+s", "work.toml"),
    ] {
        write(&mut desktop, keys, name);
        desktop.wait_for(name, |_| folder.join(name).exists());
    }
    assert_eq!(Texture::load(folder.join("shot.png")).unwrap().width(), 610);
    let pieces = io::load_surface(folder.join("pieces.glb")).unwrap();
    assert_eq!(pieces.textures().len(), 2);
    let work = Scene::open(folder.join("work.toml")).unwrap();
    assert_eq!(first_body(&work.world).piece_count(), 2);
    let film = gif::DecodeOptions::new()
        .read_info(std::fs::File::open(folder.join("film.gif")).unwrap())
        .unwrap();
    assert!(film.into_iter().count() > 1);
    desktop.xdotool("key ctrl+q");
    desktop.wait_for_exit();
    let recent = std::fs::read_to_string(folder.join("tetskin/recent.toml")).unwrap();
    assert!(recent.contains("work.toml"));
}
