//! Finding controls by what a screen reader would call them.

use std::cmp::Reverse;
use std::fmt::Write;

use eframe::egui::Rect;
use eframe::egui::accesskit::Role;
use egui_kittest::Node;
use egui_kittest::kittest::NodeT;

use super::running::Driver;
use crate::app::dock;

pub fn name_of(node: &Node) -> String {
    let node = node.accesskit_node();
    let name = if node.role() == Role::Label {
        node.value()
    } else {
        node.label()
    };
    name.unwrap_or_default()
}

pub fn role_of(node: &Node) -> Role {
    node.accesskit_node().role()
}

/// Whether a label is a name, perhaps with more after it, as a shortcut or a kind is.
fn starts_with_name(node: &Node, name: &str) -> bool {
    let label = name_of(node);
    let rest = label.strip_prefix(name);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', ':']))
}

impl Driver {
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let nodes: Vec<_> = self.harness.root().children_recursive().collect();
        nodes.into_iter().filter(|node| {
            role_of(node) != Role::TextRun && node.accesskit_node().bounding_box().is_some()
        })
    }

    /// All that is on the screen, for the message of a failure.
    pub fn listing(&self) -> String {
        let mut listing = String::new();
        for node in self
            .nodes()
            .filter(|node| role_of(node) != Role::GenericContainer)
        {
            let place = node.rect().center();
            write!(
                listing,
                "{:?} {:?} {place:.0}; ",
                role_of(&node),
                name_of(&node)
            )
            .unwrap();
        }
        listing
    }

    /// The only node that passes the test.
    #[track_caller]
    pub(super) fn only(&self, what: &str, test: impl Fn(&Node) -> bool) -> Node<'_> {
        let found: Vec<_> = self.nodes().filter(test).collect();
        assert!(
            found.len() == 1,
            "{} match {what:?}\n{}",
            found.len(),
            self.listing()
        );
        found[0]
    }

    #[track_caller]
    pub fn control(&self, role: Role, label: &str) -> Node<'_> {
        self.only(label, |node| {
            role_of(node) == role && name_of(node) == label
        })
    }

    /// The only control whose label starts so.
    #[track_caller]
    pub fn only_named(&self, start: &str) -> Node<'_> {
        self.only(start, |node| name_of(node).starts_with(start))
    }

    /// The room of the popup or the dialog that is on top.
    #[track_caller]
    pub fn popup(&self) -> Rect {
        let rect = self.harness.ctx.memory(|memory| {
            let layer = memory
                .areas()
                .top_layer_id(eframe::egui::Order::Foreground)?;
            memory.area_rect(layer.id)
        });
        rect.expect("no popup is open")
    }

    /// The item of the menu or the list that is on top.
    #[track_caller]
    pub(super) fn item(&self, name: &str) -> Node<'_> {
        let popup = self.popup();
        let is_named = |node: &Node| {
            role_of(node) != Role::Label
                && popup.contains_rect(node.rect())
                && starts_with_name(node, name)
        };
        // A name that is given in full is the shortest. An item is wider than a button that its menu covers.
        let rank = |node: &Node| (Reverse(name_of(node).len()), node.rect().width() as u32);
        let found = self.nodes().filter(is_named).max_by_key(rank);
        found.unwrap_or_else(|| panic!("no item {name:?}\n{}", self.listing()))
    }

    #[track_caller]
    pub(super) fn outliner_row(&self, name: &str) -> Node<'_> {
        let panel = self.viewport().right();
        let is_named = |node: &Node| {
            role_of(node) == Role::Button
                && node.rect().left() > panel
                && starts_with_name(node, name)
        };
        let found = self.nodes().find(is_named);
        found.unwrap_or_else(|| panic!("no row {name:?}\n{}", self.listing()))
    }

    pub fn viewport(&self) -> Rect {
        self.control(Role::Image, "Viewport").rect()
    }

    /// The controls that follow a label on its row, from left to right.
    #[track_caller]
    pub fn row(&self, label: &str, role: Role) -> Vec<Node<'_>> {
        let start = self.control(Role::Label, label).rect();
        let row = start.with_max_x(start.left() + dock::WIDTH);
        let is_in_row = |node: &Node| role_of(node) == role && row.contains(node.rect().center());
        let mut found: Vec<_> = self.nodes().filter(is_in_row).collect();
        assert!(
            !found.is_empty(),
            "no {role:?} after {label:?}\n{}",
            self.listing()
        );
        found.sort_by(|a, b| a.rect().left().total_cmp(&b.rect().left()));
        found
    }

    /// Whether any label has this text in it.
    pub fn shows(&self, text: &str) -> bool {
        self.nodes().any(|node| name_of(&node).contains(text))
    }

    #[track_caller]
    pub fn assert_shows(&self, text: &str) {
        assert!(
            self.shows(text),
            "{text:?} is not shown\n{}",
            self.listing()
        );
    }
}
