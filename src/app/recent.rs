//! The files that were last opened or saved, kept in the user's configuration folder.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use crate::io;

/// The version of the list's file.
const FORMAT: u32 = 1;
const MAX_FILES: usize = 10;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Recent {
    format: u32,
    pub files: Vec<PathBuf>,
    /// The one that a file was last chosen in, and whether that was in this run of the app.
    pub folder: Option<PathBuf>,
    #[serde(skip)]
    pub has_chosen: bool,
    /// Where it is kept. A list that was not loaded is kept nowhere.
    #[serde(skip)]
    path: Option<PathBuf>,
}

fn list_path() -> Option<PathBuf> {
    Some(
        etcetera::choose_base_strategy()
            .ok()?
            .config_dir()
            .join("tetskin")
            .join("recent.toml"),
    )
}

impl Recent {
    /// A list that cannot be read is empty. It is only a convenience, and must never stop the app.
    pub fn load() -> Self {
        let path = list_path();
        let text = path
            .as_ref()
            .and_then(|path| io::read_file(path).ok())
            .unwrap_or_default();
        let list = toml::from_str(&io::decode_text(&text)).unwrap_or_default();
        Self { path, ..list }
    }

    /// Puts a file at the top of the list.
    pub fn add(&mut self, file: &Path) {
        if let Some(file) = storable(file).filter(|file| file.is_file()) {
            self.change(|recent| {
                recent.files.retain(|known| *known != file);
                recent.files.insert(0, file);
                recent.files.truncate(MAX_FILES);
            });
        }
    }

    pub fn set_folder(&mut self, folder: Option<&Path>) {
        self.has_chosen = true;
        self.change(|recent| recent.folder = folder.and_then(storable));
    }

    /// Gives `None` if the list was not saved. It is read again first, since another window may have added to it.
    fn change(&mut self, edit: impl FnOnce(&mut Self)) -> Option<()> {
        if self.path.is_some() {
            let stored = Self::load();
            self.format = stored.format;
            self.files = stored.files;
        }
        edit(self);
        // A later version's list is left as it is.
        if self.format > FORMAT {
            return None;
        }
        self.format = FORMAT;
        let path = self.path.as_ref()?;
        let text = toml::to_string(self).ok()?;
        std::fs::create_dir_all(path.parent()?).ok()?;
        io::write_whole(path, |out| out.write_all(text.as_bytes())).ok()
    }
}

fn storable(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path)
        .ok()
        .filter(|path| path.to_str().is_some())
}
