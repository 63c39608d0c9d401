//! Placing a ring with a click, its handles, and before and after.

use super::desktop::{Desktop, Screen};
use crate::cli::folder_with;

/// The mean row of the strap's pixels, if it is drawn.
fn strap(screen: &Screen) -> Option<usize> {
    let dark = screen
        .region(265..280, 120..480)
        .into_iter()
        .filter(|(_, [r, g, b])| *r < 110 && r > b && r > g);
    let rows: Vec<_> = dark.map(|([_, y], _)| y).collect();
    (rows.len() > 100).then(|| rows.iter().sum::<usize>() / rows.len())
}

#[test]
fn a_ring_is_placed_dragged_hidden_and_undone() {
    let scene = "[world]\ngravity = [0, 0, 0]\nground = false\n[camera]\neye = [0, 0, 0.6]\ntarget = [0, 0, 0]\n\
                 [[body]]\nmesh = 'builtin:limb'";
    let mut desktop = Desktop::open(folder_with(&[("limb.toml", scene)]), &["limb.toml"]);
    desktop.xdotool("key t key space");
    desktop.click(305, 380);
    let placed = desktop.wait_for("placed", |screen| {
        strap(screen).is_some_and(|row| row.abs_diff(380) < 30)
    });
    let row = strap(&placed).unwrap();
    super::objects::drag_green_handle(&mut desktop, -90);
    desktop.wait_for("dragged", |screen| {
        strap(screen).is_some_and(|now| (70..125).contains(&row.saturating_sub(now)))
    });
    desktop.xdotool("key a");
    desktop.wait_for("before", |screen| strap(screen).is_none());
    desktop.xdotool("key a key ctrl+z");
    desktop.wait_for("back", |screen| {
        strap(screen).is_some_and(|now| now.abs_diff(row) < 5)
    });
    desktop.xdotool("key ctrl+z");
    desktop.wait_for("gone", |screen| strap(screen).is_none());
}
