//! Clicking, typing and dragging.

use std::path::Path;

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, Modifiers, Pos2, Vec2, vec2};
use egui_kittest::kittest::NodeT;
use glam::DVec3;

use super::finding::{name_of, role_of};
use super::running::Driver;
use crate::app::projection::Projection;

/// A stroke moves the pointer this many times, a frame for each.
const STROKE_MOVES: usize = 12;

impl Driver {
    /// Clicks a button, a tick box or a drop-down list.
    #[track_caller]
    pub fn click(&mut self, label: &str) {
        let is_clickable = |role| !matches!(role, Role::Label | Role::DisclosureTriangle);
        self.only(label, |node| {
            is_clickable(role_of(node)) && name_of(node) == label
        })
        .click();
        self.settle();
    }

    pub fn click_at(&mut self, point: Pos2) {
        self.drag_through(&[point]);
    }

    /// Clicks one of the buttons that follow a label on its row.
    #[track_caller]
    pub fn click_in_row(&mut self, row: &str, label: &str) {
        let buttons = self.row(row, Role::Button);
        buttons
            .iter()
            .find(|node| name_of(node) == label)
            .unwrap()
            .click();
        self.settle();
    }

    /// Clicks the first control of a kind that follows a label.
    #[track_caller]
    pub fn click_after(&mut self, row: &str, role: Role) {
        self.row(row, role)[0].click();
        self.settle();
    }

    /// Clicks an item of the menu, the list or the dialog that is open.
    #[track_caller]
    pub fn click_item(&mut self, name: &str) {
        self.item(name).click();
        self.settle();
    }

    #[track_caller]
    pub fn tick(&mut self, row: &str) {
        self.click_after(row, Role::CheckBox);
    }

    #[track_caller]
    pub fn choose(&mut self, row: &str, option: &str) {
        self.click_after(row, Role::ComboBox);
        self.click_item(option);
    }

    /// Clicks a name in the outliner.
    #[track_caller]
    pub fn select(&mut self, name: &str) {
        self.outliner_row(name).click();
        self.settle();
    }

    /// Folds or unfolds a section of the inspector.
    #[track_caller]
    pub fn toggle_section(&mut self, title: &str) {
        self.control(Role::DisclosureTriangle, title).click();
        self.settle();
    }

    pub fn unfold_all(&mut self) {
        let is_folded = |node: &egui_kittest::Node| {
            role_of(node) == Role::DisclosureTriangle
                && node.accesskit_node().data().is_expanded() == Some(false)
        };
        let folded: Vec<_> = self.nodes().filter(is_folded).collect();
        for section in folded {
            section.click_accesskit();
        }
        self.settle();
    }

    /// Follows a path such as "Add > Body > Box".
    #[track_caller]
    pub fn menu(&mut self, path: &str) {
        let mut names = path.split(" > ");
        self.click(names.next().unwrap());
        for name in names {
            self.click_item(name);
        }
    }

    #[track_caller]
    pub fn is_menu_item_enabled(&mut self, menu: &str, item: &str) -> bool {
        self.click(menu);
        let is_enabled = !self.item(item).accesskit_node().is_disabled();
        self.press(Key::Escape);
        is_enabled
    }

    /// Drags with the left button, a frame for each point.
    pub fn drag_through(&mut self, path: &[Pos2]) {
        self.harness.hover_at(path[0]);
        self.harness.drag_at(path[0]);
        for &point in path {
            self.harness.hover_at(point);
        }
        self.harness.drop_at(path[path.len() - 1]);
        self.settle();
    }

    /// Drags the slider after a label through these shares of its length.
    #[track_caller]
    pub fn drag(&mut self, row: &str, shares: &[f32]) {
        let rail = self.row(row, Role::Slider)[0].rect();
        let path: Vec<_> = shares
            .iter()
            .map(|&share| rail.lerp_inside(vec2(share, 0.5)))
            .collect();
        self.drag_through(&path);
    }

    pub fn drag_by(&mut self, from: Pos2, by: Vec2) {
        let point = |i| from + by * i as f32 / STROKE_MOVES as f32;
        self.drag_through(&(0..=STROKE_MOVES).map(point).collect::<Vec<_>>());
    }

    /// Where a point of the scene is on the screen.
    pub fn on_screen(&self, point: impl Into<DVec3>) -> Pos2 {
        let projection = Projection {
            camera: self.session().camera,
            rect: self.viewport(),
        };
        projection.project(point.into()).unwrap()
    }

    /// Takes a tool by its key, and drags it from one point of the scene to another.
    pub fn stroke(&mut self, tool: Key, from: [f64; 3], to: [f64; 3]) {
        self.press(tool);
        let [from, to] = [from, to].map(|point| self.on_screen(point));
        self.drag_by(from, to - from);
    }

    /// Types into the first number box that follows a label.
    #[track_caller]
    pub fn enter(&mut self, row: &str, text: &str) {
        self.enter_in_row(row, 0, text);
    }

    #[track_caller]
    pub fn enter_in_row(&mut self, row: &str, index: usize, text: &str) {
        self.row(row, Role::SpinButton)[index].click();
        self.retype(text, Key::Enter);
    }

    /// Replaces the text of the box that has the keyboard.
    pub fn retype(&mut self, text: &str, last_key: Key) {
        self.run_frames(2);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.root().type_text(text);
        self.press(last_key);
    }

    /// Types a path into the text box that follows a label on its row.
    #[track_caller]
    pub fn enter_path(&mut self, row: &str, path: &Path) {
        self.click_after(row, Role::TextInput);
        self.choose_file(path);
    }

    /// Answers the file dialog.
    pub fn choose_file(&mut self, path: &Path) {
        self.retype(path.to_str().unwrap(), Key::Enter);
    }

    pub fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.settle();
    }

    pub fn press_with_ctrl(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.settle();
    }

    pub fn undo(&mut self) {
        self.press_with_ctrl(Key::Z);
    }

    pub fn redo(&mut self) {
        self.press_with_ctrl(Key::Y);
    }
}
