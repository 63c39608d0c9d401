//! The scene that a setup gives, with its snapshots.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::document::Setup;
use super::entry::{EntryId, Kind};
use super::keys::Keys;
use crate::error::Result;
use crate::progress::Progress;
use crate::scene::asset::Asset;
use crate::scene::contents::Scene;
use crate::scene::items::Item;
use crate::scene::playback::Playback;
use crate::scene::tables::{Loaded, SceneFile, Source, editing};
use crate::world::World;

pub(crate) struct Stage {
    pub scene: Scene,
    pub playback: Playback,
    /// What it was made from.
    pub setup: Setup,
    /// What each table is in the scene. Settings, layers and props are no items.
    pub(super) items: BTreeMap<EntryId, Item>,
    pub(super) loaded: Arc<Loaded>,
}

impl Setup {
    /// A source for text that was made from this setup. The user has not seen that text, so errors give no lines.
    pub(super) fn source<'a>(&'a self, text: &'a str, loaded: &Arc<Loaded>) -> Source<'a> {
        let mut source = Source::new(text, &self.folder);
        source.has_lines = false;
        source.loaded = Arc::clone(loaded);
        source
    }

    /// A body's mesh with its look, before it is placed.
    pub fn asset(&self, keys: &Keys, loaded: &Arc<Loaded>, progress: Progress) -> Result<Asset> {
        let text = keys.0.to_string();
        let mut source = self.source(&text, loaded);
        source.progress = progress;
        editing::asset(&source)
    }
}

impl Stage {
    pub fn build(setup: Setup, loaded: Arc<Loaded>, progress: Progress) -> Result<Self> {
        let text = setup
            .verbatim
            .clone()
            .unwrap_or_else(|| setup.to_toml().into());
        let mut source = setup.source(&text, &loaded);
        source.has_lines = setup.verbatim.is_some();
        source.progress = progress;
        let mut scene = setup.base.as_deref().cloned().unwrap_or_default();
        SceneFile::parse(&source)?.apply(&mut scene, &source)?;
        scene.measure_depths();
        let items = match_items(&setup, source.made.into_inner().into_values());
        loaded.age();
        Ok(Self {
            playback: Playback::new(&scene),
            scene,
            setup,
            items,
            loaded,
        })
    }

    pub fn loaded(&self) -> &Arc<Loaded> {
        &self.loaded
    }

    pub fn start(&self) -> &World {
        self.playback.start()
    }

    /// A copy of the scene as it is at the start.
    pub fn start_scene(&self) -> Scene {
        let mut scene = self.scene.clone();
        scene.world = self.start().clone();
        scene
    }

    pub fn item(&self, entry: EntryId) -> Option<Item> {
        self.items.get(&entry).copied()
    }

    pub fn entry_of(&self, item: Item) -> Option<EntryId> {
        let (&entry, _) = self.items.iter().find(|&(_, &own)| own == item)?;
        Some(entry)
    }
}

/// The items are in the order of the text, so those of each kind are in the order of their tables.
fn match_items(setup: &Setup, made: impl Iterator<Item = Item>) -> BTreeMap<EntryId, Item> {
    let mut made: Vec<_> = made.collect();
    made.sort_by_key(|item| item.kind());
    let mut entries = setup.in_order();
    let has_no_item =
        |kind| Kind::SETTINGS.contains(&kind) || matches!(kind, Kind::Layer | Kind::Prop);
    entries.retain(|(_, entry)| !has_no_item(entry.kind));
    entries.sort_by_cached_key(|(_, entry)| entry.kind.name());
    debug_assert_eq!(entries.len(), made.len());
    entries.into_iter().map(|(id, _)| id).zip(made).collect()
}
