//! Nothing is cut off in a small window.

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, Pos2, Rect};

use super::driver::{Driver, name_of, role_of};
use super::samples::{EVERYTHING, names_in};
use crate::app::tools::Tool;

/// In points: the least that is promised, and 1280 x 800 pixels at twice the usual scale.
const SCREENS: [[f32; 2]; 2] = [[1024.0, 640.0], [640.0, 400.0]];

/// What is beside the viewport may scroll, and need only fit across. All else must fit both ways.
#[track_caller]
fn assert_all_fits(app: &Driver, size: [f32; 2], what: &str) {
    let screen = Rect::from_min_size(Pos2::ZERO, size.into()).expand(0.5);
    let viewport = app.viewport();
    assert!(viewport.size().min_elem() > 100.0, "{what}: {viewport}");
    for node in app
        .nodes()
        .filter(|node| role_of(node) != Role::GenericContainer)
    {
        let rect = node.rect();
        let is_beside = rect.left() >= viewport.right() || rect.right() <= viewport.left();
        let fits_across =
            screen.x_range().contains(rect.left()) && screen.x_range().contains(rect.right());
        let fits = if is_beside {
            fits_across
        } else {
            screen.contains_rect(rect)
        };
        assert!(
            fits,
            "{what} at {size:?}: {:?} is at {rect}",
            name_of(&node)
        );
    }
}

#[test]
fn every_tool_table_and_window_fits() {
    for size in SCREENS {
        let mut app = Driver::sized(EVERYTHING, size);
        let viewport = app.viewport();
        for tool in Tool::ALL {
            app.press(tool.key());
            assert_all_fits(&app, size, &format!("{tool:?}"));
        }
        let entries: Vec<_> = app.session().setup().entries().map(|(id, _)| id).collect();
        for (entry, name) in entries.into_iter().zip(names_in(&app)) {
            app.session_mut().selection = Some(entry);
            app.run_frames(2);
            app.unfold_all();
            assert_all_fits(&app, size, &name);
            assert_eq!(
                app.viewport().right(),
                viewport.right(),
                "{name} widens the panel"
            );
        }
        for key in [Key::T, Key::B] {
            app.press_with_ctrl(key);
            assert_all_fits(&app, size, &format!("the window of {key:?}"));
            app.click("Close");
        }
        app.click("Plot");
        assert_all_fits(&app, size, "the plot");
    }
}

#[test]
fn every_menu_and_dialog_fits() {
    for size in SCREENS {
        let screen = Rect::from_min_size(Pos2::ZERO, size.into());
        let mut app = Driver::sized(EVERYTHING, size);
        let menus = ["File", "Edit", "Add", "Make", "View", "Scenes", "Help"];
        let dialogs = [
            "File > Open…",
            "File > Save As…",
            "File > Record a Shot…",
            "Help > Shortcuts",
            "Help > Messages",
        ];
        for path in menus.into_iter().chain(dialogs) {
            app.menu(path);
            assert!(
                screen.contains_rect(app.popup()),
                "{path} at {size:?}: {}",
                app.popup()
            );
            app.press(Key::Escape);
        }
    }
}
