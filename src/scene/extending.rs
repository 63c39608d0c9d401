//! Adding to a scene, and changing its bodies, in the words of a scene file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use toml::Spanned;

use super::contents::Scene;
use super::items::Item;
use super::tables::{BodyTable, SceneFile, Source};
use crate::error::Result;
use crate::io::Model;
use crate::progress::Progress;
use crate::world::BodyId;

/// Some of a scene file's text, with all that it refers to.
///
/// See [`Scene::add_tables`] for an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tables {
    /// As TOML.
    pub text: String,
    /// What its paths are relative to. At first it is the working directory.
    pub folder: PathBuf,
    /// Meshes and models that are in memory. A `mesh` or a `skin` with one of these names is that, and no file.
    pub models: BTreeMap<String, Model>,
    /// Whether errors and warnings give their lines, which is no help if a program wrote the text. It is on at first.
    pub has_lines: bool,
    /// Lets another thread cancel the meshing of a model.
    pub progress: Progress,
}

impl Tables {
    /// Text that refers only to files.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            folder: PathBuf::new(),
            models: BTreeMap::new(),
            has_lines: true,
            progress: Progress::default(),
        }
    }

    fn source(&self) -> Source<'_> {
        let mut source = Source::new(&self.text, &self.folder);
        source.given = Some(&self.models);
        source.has_lines = self.has_lines;
        source.progress = self.progress.clone();
        source
    }
}

impl Scene {
    /// Applies any of a scene file's tables to it, at any frame, and gives what they have added. Keys of `[world]`
    /// that are left out stay as they are. Bodies and colliders are counted among all that it has.
    ///
    /// If it fails, nothing has changed. For that it keeps a copy of the scene meanwhile, so it is not for every frame.
    ///
    /// ```
    /// use tetskin::{Item, Scene, Tables, io::Model, mesh::BoxBuilder};
    ///
    /// let mut scene = Scene::default();
    /// let mut tables = Tables::new("[[body]]\nmesh = 'block'\nmaterial = 'liver'\ncenter = [0, 1, 0]");
    /// tables.models.insert("block".into(), Model::Tets(BoxBuilder::new([0.2; 3]).build()?));
    /// let [Item::Body(block)] = scene.add_tables(&tables)?[..] else { unreachable!() };
    ///
    /// let added = scene.change_body(block, &Tables::new("young = 2e4\n[[pin]]\ntag = 5"))?;
    /// assert_eq!(scene.world.body(block).material().poisson, 0.48);
    /// scene.remove(added[0]);
    /// assert_eq!(scene.items(), [Item::Body(block)]);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn add_tables(&mut self, tables: &Tables) -> Result<Vec<Item>> {
        let source = tables.source();
        let file = SceneFile::parse(&source)?;
        self.all_or_nothing(|scene| file.apply(scene, &source))
    }

    /// Changes a body by keys of a `[[body]]`, which stand at the top of the text. What has no key stays as it is.
    /// Its `[[region]]`, `[[pin]]` and `[[force]]` tables are added, and are what this gives.
    ///
    /// It fails, as [`add_tables`](Self::add_tables) does, for a key that only a new body can have, such as `scale`.
    pub fn change_body(&mut self, id: BodyId, tables: &Tables) -> Result<Vec<Item>> {
        self.require(Item::Body(id))?;
        let source = tables.source();
        let table = Spanned::new(0..tables.text.len(), source.parse::<BodyTable>()?);
        self.all_or_nothing(|scene| BodyTable::change(&table, scene, id, &source))
    }

    fn all_or_nothing(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<Item>> {
        let before = self.clone();
        if let Err(error) = change(self) {
            *self = before;
            return Err(error);
        }
        let mut added = self.items();
        added.retain(|&item| !before.has(item));
        if added.iter().any(|item| matches!(item, Item::Body(_))) {
            self.measure_depths();
        }
        Ok(added)
    }

    /// Takes the [`warnings`](Self::warnings) so far, so that a program can tell of each once.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }
}
