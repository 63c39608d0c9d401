//! A scene file's tables, and the edits that keep their references to each other right.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use toml::Value;

use super::entry::{Entry, EntryId, Kind};
use super::keys::Keys;
use crate::scene::contents::Scene;

/// The keys by which a tie names its colliders.
const COLLIDER_KEYS: [&str; 2] = ["from.collider", "to.collider"];

/// Clones share their tables, so it is cheap to keep one for each step of undo.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(super) entries: BTreeMap<EntryId, Arc<Entry>>,
    /// What its paths are relative to. It is absolute.
    pub(super) folder: PathBuf,
    /// The text that it was read from, until it is edited. A saved state goes on exactly only under its own text.
    pub(super) verbatim: Option<Arc<str>>,
    /// A scene that its tables are added to, as a window's preview is.
    pub base: Option<Arc<Scene>>,
}

impl Setup {
    /// One with no objects, whose paths are relative to a folder.
    pub fn new(folder: PathBuf) -> Self {
        let mut setup = Self {
            entries: BTreeMap::new(),
            folder,
            verbatim: None,
            base: None,
        };
        for kind in Kind::SETTINGS {
            setup.add(kind, None, Keys::default());
        }
        setup
    }

    /// Whether the two give the same scene.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_same = |((id, entry), (other_id, other)): ((_, &Arc<Entry>), (_, &Arc<Entry>))| {
            id == other_id && (Arc::ptr_eq(entry, other) || entry == other)
        };
        self.has_base_of(other)
            && self.verbatim.is_some() == other.verbatim.is_some()
            && self.entries.len() == other.entries.len()
            && self.entries.iter().zip(&other.entries).all(is_same)
    }

    pub(super) fn has_base_of(&self, other: &Self) -> bool {
        self.base.as_ref().map(Arc::as_ptr) == other.base.as_ref().map(Arc::as_ptr)
    }

    pub fn get(&self, id: EntryId) -> Option<&Entry> {
        self.entries.get(&id).map(Arc::as_ref)
    }

    pub fn entries(&self) -> impl Iterator<Item = (EntryId, &Entry)> {
        self.entries.iter().map(|(&id, entry)| (id, &**entry))
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = (EntryId, &Entry)> {
        self.entries().filter(move |(_, entry)| entry.kind == kind)
    }

    /// The table of one of [`Kind::SETTINGS`].
    pub fn settings(&self, kind: Kind) -> EntryId {
        let (id, _) = self
            .of_kind(kind)
            .next()
            .expect("settings are never removed");
        id
    }

    pub fn children(&self, body: EntryId) -> impl Iterator<Item = (EntryId, &Entry)> {
        self.entries()
            .filter(move |(_, entry)| entry.parent == Some(body))
    }

    /// Each table in the order that it is written, with a body's own after it.
    pub fn in_order(&self) -> Vec<(EntryId, &Entry)> {
        let mut entries: Vec<_> = self.entries().collect();
        entries.sort_by_key(|&(id, entry)| match entry.parent {
            Some(body) => (Kind::Body, body, entry.kind),
            None => (entry.kind, id, entry.kind),
        });
        entries
    }

    /// The body that a table is, is inside, or names.
    pub fn body_of(&self, id: EntryId) -> Option<EntryId> {
        let entry = self.get(id)?;
        let number = match entry.kind {
            Kind::Body => return Some(id),
            Kind::Ring | Kind::Grab => entry.keys.whole("body").unwrap_or(0),
            _ => return entry.parent,
        };
        let (body, _) = self.of_kind(Kind::Body).nth(number as usize)?;
        Some(body)
    }

    /// The number by which other tables name a body or a collider. A collider that appears later has none.
    pub fn number_of(&self, id: EntryId) -> Option<u64> {
        let kind = self.get(id)?.kind;
        let mut numbered = self
            .of_kind(kind)
            .filter(|(_, entry)| !entry.keys.has("frame"));
        Some(numbered.position(|(other, _)| other == id)? as u64)
    }

    /// A kind's word with the first number that makes a new name.
    pub fn fresh_name(&self, word: &str) -> String {
        let number_in = |name: &str| name.strip_prefix(word)?.trim().parse::<u64>().ok();
        let names = self
            .entries()
            .filter_map(|(_, entry)| entry.keys.text("name"));
        let greatest = names.filter_map(number_in).max().unwrap_or(0);
        format!("{word} {}", greatest.saturating_add(1))
    }
}

/// Edits.
impl Setup {
    pub fn add(&mut self, kind: Kind, parent: Option<EntryId>, keys: Keys) -> EntryId {
        let id = EntryId::next();
        self.entries
            .insert(id, Arc::new(Entry { kind, parent, keys }));
        self.verbatim = None;
        id
    }

    /// Changes a table, if it is there. What is on a body moves with it, and ties follow a collider's new name.
    pub fn change(&mut self, id: EntryId, edit: impl FnOnce(&mut Entry)) {
        let Some(before) = self.entries.get(&id).cloned() else {
            return;
        };
        let mut after = Entry::clone(&before);
        edit(&mut after);
        if after == *before {
            return;
        }
        match before.kind {
            Kind::Body => self.carry(id, &before.keys, &after.keys),
            Kind::Collider => self.follow_renaming(id, &before.keys, &after.keys),
            _ => {}
        }
        let is_renumbered = before.keys.has("frame") != after.keys.has("frame");
        self.entries.insert(id, Arc::new(after));
        self.verbatim = None;
        if before.kind == Kind::Collider && is_renumbered {
            self.follow_renumbering(id);
        }
    }

    pub fn change_keys(&mut self, id: EntryId, edit: impl FnOnce(&mut Keys)) {
        self.change(id, |entry| edit(&mut entry.keys));
    }

    /// Takes a table out, with all that is inside it or cannot do without it.
    pub fn remove(&mut self, id: EntryId) {
        let Some(entry) = self.entries.get(&id).cloned() else {
            return;
        };
        let number = self.number_of(id);
        match (entry.kind, number) {
            (kind, _) if Kind::SETTINGS.contains(&kind) => return,
            (Kind::Body, Some(number)) => self.forget_body(number),
            (Kind::Collider, Some(number)) => self.forget_collider(number, entry.keys.get("name")),
            _ => {}
        }
        self.entries
            .retain(|&other, entry| other != id && entry.parent != Some(id));
        self.verbatim = None;
    }

    pub fn remove_children(&mut self, body: EntryId, kinds: &[Kind]) {
        for &kind in kinds {
            for id in self.ids_of(kind) {
                if self.entries[&id].parent == Some(body) {
                    self.remove(id);
                }
            }
        }
    }

    /// Adds a copy of a table and of those inside it, each under a new name if it has one.
    pub fn duplicate(&mut self, id: EntryId) -> Option<EntryId> {
        let parent = self.get(id)?.parent;
        let children: Vec<_> = self.children(id).map(|(child, _)| child).collect();
        let copy = self.add_copy(id, parent);
        for child in children {
            self.add_copy(child, Some(copy));
        }
        Some(copy)
    }

    fn add_copy(&mut self, id: EntryId, parent: Option<EntryId>) -> EntryId {
        let Entry { kind, mut keys, .. } = Entry::clone(&self.entries[&id]);
        if let Some(name) = keys.text("name") {
            let word = name
                .trim_end_matches(|c: char| c.is_ascii_digit())
                .trim_end();
            keys.set("name", self.fresh_name(word));
        }
        self.add(kind, parent, keys)
    }

    pub(super) fn ids_of(&self, kind: Kind) -> Vec<EntryId> {
        self.of_kind(kind).map(|(id, _)| id).collect()
    }

    /// Removes the tables that cannot do without this body, and renumbers the references to later ones.
    fn forget_body(&mut self, number: u64) {
        for kind in [Kind::Ring, Kind::Grab] {
            for id in self.ids_of(kind) {
                let own = self.entries[&id].keys.whole("body").unwrap_or(0);
                self.renumber(id, "body", own, number);
            }
        }
        self.renumber_ties(["from.body", "to.body"], number);
        for id in self.ids_of(Kind::Cut) {
            self.change_keys(id, |keys| {
                if let Some(Value::Array(bodies)) = keys.0.get_mut("bodies") {
                    let numbers = bodies.iter().filter_map(Value::as_integer);
                    let others = numbers.filter(|&own| own != number as i64);
                    *bodies = others
                        .map(|own| (own - i64::from(own > number as i64)).into())
                        .collect();
                }
            });
        }
    }

    fn forget_collider(&mut self, number: u64, name: Option<&Value>) {
        self.renumber_ties(COLLIDER_KEYS, number);
        for id in self.ids_of(Kind::Tie) {
            let keys = &self.entries[&id].keys;
            if name.is_some() && COLLIDER_KEYS.iter().any(|key| keys.get(key) == name) {
                self.remove(id);
            }
        }
    }

    fn renumber_ties(&mut self, ends: [&str; 2], gone: u64) {
        for key in ends {
            for id in self.ids_of(Kind::Tie) {
                if let Some(own) = self.entries[&id].keys.whole(key) {
                    self.renumber(id, key, own, gone);
                }
            }
        }
    }

    /// Follows the removal of the thing numbered `gone`, in a table whose `key` names the one numbered `own`.
    fn renumber(&mut self, id: EntryId, key: &str, own: u64, gone: u64) {
        if own == gone {
            self.remove(id);
        } else if own > gone {
            self.change_keys(id, |keys| keys.set_whole(key, own - 1));
        }
    }

    /// Keeps ties on their colliders, once one has gained or lost its number.
    fn follow_renumbering(&mut self, changed: EntryId) {
        let had_number = |&id: &EntryId| self.number_of(id).is_some() != (id == changed);
        let numbered: Vec<_> = self
            .ids_of(Kind::Collider)
            .into_iter()
            .filter(had_number)
            .collect();
        for tie in self.ids_of(Kind::Tie) {
            for key in COLLIDER_KEYS {
                let old = self.entries[&tie].keys.whole(key);
                let Some(&collider) = old.and_then(|old| numbered.get(old as usize)) else {
                    continue;
                };
                // A collider that appears later cannot be tied. Its ties get a number that no collider has, so that
                // the build refuses the edit.
                let new = self.number_of(collider).unwrap_or(numbered.len() as u64);
                self.change_keys(tie, |keys| keys.set_whole(key, new));
            }
        }
    }

    fn follow_renaming(&mut self, collider: EntryId, before: &Keys, after: &Keys) {
        let old = before.get("name");
        let by_number = self
            .number_of(collider)
            .map(|number| Value::from(number as i64));
        let Some(new) = after.get("name").cloned().or(by_number) else {
            return;
        };
        for id in self.ids_of(Kind::Tie) {
            self.change_keys(id, |keys| {
                for key in COLLIDER_KEYS {
                    if old.is_some() && keys.get(key) == old {
                        keys.set(key, new.clone());
                    }
                }
            });
        }
    }
}
